// Entities and their values, as a person reads them.

import { isId } from "./address.js";
import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { language, t, valueText } from "./words.js";

/** The values in the person's language, if there are any. @param {Value[] | undefined} values */
export function ownValues(values = []) {
  // The link that carries the roles on a type is told of under "Who can see it".
  const shown = values.filter((value) => value.entity_type !== "abiline_roles");
  const has = (/** @type {string} */ code) => shown.some((value) => value.language === code);
  const code = [language, "en"].find(has);
  return code ? shown.filter((value) => !value.language || value.language === code) : shown;
}

/** The property that says what an entity is. @param {EntityType} type */
export const titleOf = ({ properties }) =>
  properties.find(({ name }) => name === "name") ??
  properties.find(({ name }) => name === "title") ??
  properties.find(({ type, list }) => (type === "string" || type === "counter") && !list);

/** @type {(entity: Entity, type?: EntityType) => string} */
export function nameOf(entity, type) {
  const others = Object.keys(entity).filter((name) => !name.startsWith("_"));
  const names = ["name", "title", (type && titleOf(type)?.name) ?? "name", ...others];
  const text = (/** @type {string} */ name) => ownValues(entity[name]).find((value) => !value.reference)?.string;
  return names.map(text).find(Boolean) ?? t("no-name");
}

/** The names that are being looked up. @type {Map<string, Promise<string>>} */
const lookups = new Map();

/** @param {string} id */
export function lookUpName(id) {
  const find = () =>
    get(`entity/${id}`)
      .then(
        ({ entity }) => nameOf(entity),
        () => t("hidden-or-deleted"),
      )
      .finally(() => lookups.delete(id));
  const lookup = lookups.get(id) ?? find();
  lookups.set(id, lookup);
  return lookup;
}

/**
 * A new entity has only a tempId, and so no page yet. The server gives an id in place of a `name` that is missing.
 * @type {(id: string | undefined, text?: string) => Child}
 */
export function entityLink(id, text) {
  if (!id || !isId(id)) return text;
  const link = h("a", { href: `#/entity/${id}` }, text && text !== id ? text : "…");
  if (!text || text === id) lookUpName(id).then((name) => fill(link, name));
  return link;
}

/** @type {(values: Value[] | undefined, definition?: Definition) => Child} */
export function valueList(values = [], definition) {
  const hasSeveralLanguages = !definition || values.some((value) => value.language !== values[0].language);
  const items = values.map((value) => [
    value.reference ? entityLink(value.reference, value.string) : valueText(value, definition?.decimals),
    value.language && hasSeveralLanguages && h("small", {}, ` ${value.language}`),
    value.generated && h("small", {}, " ", t("automatic")),
  ]);
  if (items.length < 2) return items;
  return h(
    "ul",
    { class: "items" },
    items.map((item) => h("li", {}, item)),
  );
}

/** Whether the person is among an entity's editors or owners. @type {(entity: Entity, right: string, me: Me) => boolean} */
export const hasRight = (entity, right, me) =>
  entity[`_${right}`]?.some(({ reference }) => reference === me._id) ?? false;
