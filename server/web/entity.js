// One entity: its values, what is under it, what refers to it, who can see it, and its history.

import { ApiError, get, types } from "./api.js";
import { audienceView } from "./audience.js";
import { h } from "./dom.js";
import { addEntity, deleteEntities, editable, editEntity, writable } from "./editing.js";
import { action, ask, field, select } from "./forms.js";
import { historyView } from "./history.js";
import { empty, loading, notFound, page, paged, table } from "./parts.js";
import { entityLink, hasRight, nameOf, ownValues, valueList } from "./values.js";
import { propertyText, t } from "./words.js";

const PAGE = 10;
/** As many as one query takes. */
const MAX_PROPERTIES = 50;

/** The entities that a filter finds. It has a heading only if there are some. @type {(heading: string, filter: string, all: EntityType[]) => HTMLElement} */
const related = (heading, filter, all) =>
  paged(PAGE, async (skip) => {
    /** @type {{entities: Entity[], count: number}} */
    const { entities, count } = await get(
      `entity?${filter}&sort=name.string&collation=natural&limit=${PAGE}&skip=${skip}`,
    );
    const rows = entities.map((entity) => {
      const type = all.find(({ name }) => name === entity._type?.[0].string);
      return [entityLink(entity._id, nameOf(entity, type)), type?.label ?? entity._type?.[0].string];
    });
    return { count, content: count > 0 && [h("h2", {}, heading), table([t("name"), t("type")], rows)] };
  });

/** @type {(entity: Entity, all: EntityType[]) => Child} */
function referrers({ _id, _type }, all) {
  const mayRefer = (/** @type {Definition} */ { type, target }) =>
    type === "reference" && (target ?? _type?.[0].string) === _type?.[0].string;
  const names = [...new Set(all.flatMap(({ properties }) => properties.filter(mayRefer).map(({ name }) => name)))];
  const lists = [];
  while (names.length) lists.push(names.splice(0, MAX_PROPERTIES).join("|"));
  return lists.map((list) => related(t("referred-to-by"), `${encodeURIComponent(list)}.reference=${_id}`, all));
}

/** An editor sees the empty properties too, to fill them. @type {(entity: Entity, type: EntityType | undefined, mayEdit: boolean) => HTMLElement} */
function values(entity, type, mayEdit) {
  const defined = new Map(type?.properties.map((definition) => [definition.name, definition]));
  const names = new Set([
    ...defined.keys(),
    ...Object.keys(entity).filter((name) => !name.startsWith("_")),
    "_parent",
    "_sharing",
  ]);
  const line = (/** @type {string} */ name) => {
    const definition = defined.get(name);
    const own = definition ? (entity[name] ?? []) : ownValues(entity[name]);
    const content = own.length ? valueList(own, definition) : h("span", { class: "quiet" }, "–");
    const control = type && mayEdit && definition?.writable && editable(entity, type, definition, content);
    return (
      (control || own.length > 0) && [
        h("dt", {}, definition?.label ?? propertyText(name)),
        h("dd", {}, control || content),
      ]
    );
  };
  return h("dl", {}, [...names].map(line));
}

/** @type {(entity: Entity, name: string, all: EntityType[]) => Promise<void>} */
async function addChild({ _id }, name, all) {
  const control = select(
    all.map((type) => [type.name, type.label]),
    "",
  );
  const choose = async () => all.find((type) => type.name === control.value);
  const chosen = await ask(t("add-under-it"), t("go-on"), choose, field(t("type"), control));
  if (chosen) await addEntity(chosen, { reference: _id, string: name });
}

/** @type {(entity: Entity, all: EntityType[], me: Me) => HTMLElement} */
function view(entity, all, me) {
  const type = all.find((type) => type.name === entity._type?.[0].string);
  const [name, mayEdit, list] = [
    nameOf(entity, type),
    hasRight(entity, "editor", me),
    `#/data/${encodeURIComponent(type?.name ?? "")}`,
  ];
  const remove = async () => {
    if (await deleteEntities([entity._id], type)) location.hash = list;
  };
  const buttons = h(
    "span",
    { class: "actions end" },
    type && mayEdit && writable(type).length > 0 && action(t("edit"), () => editEntity(entity, type)),
    type && hasRight(entity, "expander", me) && action(t("add-under-it"), () => addChild(entity, name, all)),
    type && hasRight(entity, "owner", me) && action(t("delete"), remove, "danger"),
  );
  const forOthers = t("history-is-for-those");
  return page(
    name,
    h("div", { class: "actions" }, type && h("a", { href: list }, type.label), buttons),
    values(entity, type, mayEdit),
    related(t("under-it"), `_parent.reference=${entity._id}`, all),
    referrers(entity, all),
    h("h2", {}, t("history")),
    entity._viewer
      ? [historyView(entity._id, type), h("h2", {}, t("who-can-see-it")), audienceView(entity._id)]
      : empty(forOthers),
  );
}

/** @type {(id: string, me: Me) => HTMLElement} */
export function entityPage(id, me) {
  return loading(async () => {
    try {
      const [{ entity }, all] = await Promise.all([get(`entity/${id}`), types()]);
      return view(entity, all, me);
    } catch (error) {
      if (error instanceof ApiError && error.failure.statusCode === 404) return page(t("not-found"), notFound());
      throw error;
    }
  }, "edited");
}
