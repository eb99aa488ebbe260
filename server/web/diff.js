// What an operation changes, before and after.

import { get } from "./api.js";
import { h } from "./dom.js";
import { paged } from "./parts.js";
import { entityLink, valueList } from "./values.js";
import { plain, propertyText, t } from "./words.js";

/** A longer diff of something new starts folded, under the sentence that sums it up. */
const OPEN_ROWS = 8;
const PAGE = 50;
const DEFINING = ["create_entity_type", "add_property_definition"];

/** @type {(before: Child, after: Child, had: unknown, has: unknown) => Child[]} */
export const sides = (before, after, had, has) => [had ? h("del", {}, before) : "–", has ? h("ins", {}, after) : "–"];

/** @type {(changes: Change[], made: Names, labels: Names) => HTMLElement} */
function diff(changes, made, labels) {
  const rows = changes.map(({ entity, name, action, property, before, after }, place) => {
    const title = entityLink(made[entity] ?? entity, name ?? (action === "create" ? t("new-entity") : undefined));
    const headings = [title, t("before"), t("after")].map((heading) => h("th", { scope: "col" }, heading));
    const label = Object.hasOwn(labels, property) ? labels[property] : propertyText(property);
    const cells = [label, ...sides(valueList(before), valueList(after), before.length, after.length)];
    return [
      entity !== changes[place - 1]?.entity && h("tr", {}, headings),
      h(
        "tr",
        {},
        cells.map((cell) => h("td", {}, cell)),
      ),
    ];
  });
  return h("table", { class: "diff" }, h("tbody", {}, rows));
}

/** All of a bulk diff, of which the card itself has only a sample. @type {(card: Card, operation: number) => HTMLElement} */
export function wholeDiff({ _id }, operation) {
  const page = async (/** @type {number} */ skip) => {
    const { changes, count } = await get(`ai/cards/${_id}/changes?operation=${operation}&skip=${skip}&limit=${PAGE}`);
    return { count, content: diff(changes, {}, {}) };
  };
  const details = h("details", {}, h("summary", {}, t("show-all-changes")));
  details.addEventListener("toggle", () => details.append(paged(PAGE, page)), { once: true });
  return details;
}

/** What an operation returns. @param {Record<string, unknown>} result */
function resultList(result) {
  const text = (/** @type {unknown} */ value) => (typeof value === "object" ? JSON.stringify(value) : String(value));
  const given = Object.entries(result).filter(([, value]) => value !== null);
  return h(
    "p",
    { class: "returned" },
    given.map(([name, value]) => [name.replaceAll("_", " "), ": ", h("strong", {}, text(value)), h("br")]),
  );
}

/** `made` has the ids that tempIds have got. @type {(operation: Partial<Operation> & {op: string}, made?: Names, labels?: Names) => Child} */
export function operationDiff({ op, changes = [], effects = [], warnings = [], bulk, result }, made = {}, labels = {}) {
  const isFolded =
    DEFINING.includes(op) || (changes.length > OPEN_ROWS && changes.every(({ action }) => action === "create"));
  const own = changes.length > 0 && diff(changes, made, labels);
  return [
    result && resultList(result),
    own && isFolded ? h("details", {}, h("summary", {}, t("all-its-values")), own) : own,
    bulk && h("p", { class: "quiet" }, t("this-is-a-sample", { count: bulk.count })),
    effects.length > 0 && [h("p", { class: "quiet" }, t("knock-on-effects")), diff(effects, made, {})],
    warnings.map(({ message, hint }) => h("p", { class: "warning" }, plain(`${message}; ${hint}`))),
  ];
}
