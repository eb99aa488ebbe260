// One entity, with what is under it and its history.

import { get, types } from "./api.js";
import { audienceView } from "./audience.js";
import { nameOf } from "./data.js";
import { empty, entityLink, fill, h, loading, page, pager, table, valueList } from "./dom.js";
import { propertyText, t, when } from "./words.js";

const PAGE = 50;

/** A person whom the reader cannot see stays an id. @param {string[]} ids @returns {Promise<Names>} */
export async function namesOf(ids) {
  const people = [...new Set(ids)].filter((id) => /^[0-9a-f]{24}$/.test(id));
  if (people.length === 0) return {};
  /** @type {{entities: Entity[]}} */
  const { entities } = await get(`entity?_type.string=person&props=name&limit=1000`);
  return Object.fromEntries(entities.map((person) => [person._id, nameOf(person)]));
}

/** @param {string} id */
function history(id) {
  const region = h("div");
  const load = async (/** @type {number} */ skip) => {
    /** @type {{changes: {type: string, at?: string, by?: string, old?: Value, new?: Value}[], count: number}} */
    const { changes, count } = await get(`entity/${id}/history?limit=${PAGE}&skip=${skip}`);
    if (count === 0)
      return empty(
        t(
          "No history is visible to you. An owner can give you a right.",
          "Ajalugu ei ole sulle nähtav. Omanik saab anda õiguse.",
        ),
      );
    const people = await namesOf(changes.map(({ by }) => by ?? ""));
    // The rows that carry a type's roles are nobody's doing.
    const own = changes.filter((change) => !(change.new ?? change.old)?.abiline_role);
    const rows = own.map((change) => [
      change.at && when(change.at),
      change.by && entityLink(people[change.by] && change.by, people[change.by] ?? change.by),
      propertyText(change.type),
      change.old ? h("del", {}, valueList([change.old])) : "–",
      change.new ? h("ins", {}, valueList([change.new])) : "–",
    ]);
    const headings = [
      t("When", "Millal"),
      t("Who", "Kes"),
      t("Property", "Parameeter"),
      t("Before", "Enne"),
      t("After", "Pärast"),
    ];
    return [table(headings, rows), pager(skip, PAGE, count, go)];
  };
  const go = (/** @type {number} */ skip) =>
    fill(
      region,
      loading(() => load(skip)),
    );
  go(0);
  return region;
}

/** @param {string} id */
export function entityPage(id) {
  const view = async () => {
    /** @type {[{entity: Entity}, {entities: Entity[], count: number}, EntityType[]]} */
    const [{ entity }, under, all] = await Promise.all([
      get(`entity/${id}`),
      get(`entity?_parent.reference=${id}&props=name&limit=${PAGE}`),
      types(),
    ]);
    const type = all.find((type) => type.name === entity._type?.[0].string);
    const labels = new Map(type?.properties.map(({ name, label }) => [name, label]));
    const names = new Set([
      ...labels.keys(),
      ...Object.keys(entity).filter((name) => !name.startsWith("_")),
      "_parent",
      "_sharing",
    ]);
    const line = (/** @type {string} */ name) => {
      // The link that carries the roles on its type is told of under "Who can see it".
      const values = entity[name]?.filter((value) => value.entity_type !== "abiline_roles") ?? [];
      return values.length > 0 && [h("dt", {}, labels.get(name) ?? propertyText(name)), h("dd", {}, valueList(values))];
    };
    const children = under.entities.map((child, place) => [place > 0 && ", ", entityLink(child._id, nameOf(child))]);
    return page(
      nameOf(entity),
      type && h("p", { class: "quiet" }, h("a", { href: `#/data/${encodeURIComponent(type.name)}` }, type.label)),
      h(
        "dl",
        {},
        [...names].map(line),
        under.count > 0 && [h("dt", {}, t("contains", "sisaldab")), h("dd", {}, children, under.count > PAGE && " …")],
      ),
      entity._viewer && [h("h2", {}, t("Who can see it", "Kes seda näeb")), audienceView(id)],
      h("h2", {}, t("History", "Ajalugu")),
      entity._viewer
        ? history(id)
        : empty(
            t(
              "History is for those with a right on it. Ask an owner.",
              "Ajalugu näevad need, kel on õigus. Küsi omanikult.",
            ),
          ),
    );
  };
  return loading(view);
}
