// The types, each with its definitions and a searchable table of its entities.

import { get, request, save, timeZone, types } from "./api.js";
import { action, badge, empty, entityLink, fill, h, loading, page, pager, table, valueList } from "./dom.js";
import { language, t } from "./words.js";

const PAGE = 50;
const COLUMNS = 6;

/** The values in the person's language, if there are any. @param {Value[] | undefined} values */
const own = (values = []) =>
  values.some((value) => value.language === language) ? values.filter((value) => value.language === language) : values;

/** @param {Entity} entity */
export const nameOf = (entity) => own(entity.name)[0]?.string ?? entity._id;

/** @param {EntityType} type */
function definitions({ properties }) {
  const row = (/** @type {Definition} */ { label, name, type, target, mandatory, list, set, formula }) => [
    label,
    h("code", {}, name),
    target ? `${type} → ${target}` : type,
    [
      mandatory && badge(t("mandatory", "kohustuslik")),
      list && badge(t("list", "loend")),
      set.join(", "),
      formula && h("code", {}, formula),
    ],
  ];
  const headings = [t("Property", "Parameeter"), t("Name", "Nimi"), t("Kind", "Liik"), t("Rules", "Reeglid")];
  return h(
    "details",
    {},
    h("summary", {}, `${t("Definitions", "Parameetrid")}: ${properties.length}`),
    table(headings, properties.map(row)),
  );
}

/** @type {(type: EntityType, words: string, skip: number, go: (skip: number) => unknown) => Promise<Child>} */
async function entities(type, words, skip, go) {
  const shown = type.properties
    .filter((property) => property.name !== "name" && property.type !== "text")
    .slice(0, COLUMNS);
  const props = ["name", ...shown.map(({ name }) => name)].join();
  const query = new URLSearchParams({
    "_type.string": type.name,
    props,
    sort: "name.string",
    collation: "natural",
    limit: `${PAGE}`,
    skip: `${skip}`,
  });
  // Words are found in searchable properties only, so a type that has none is searched by its names.
  if (words && type.properties.some(({ search }) => search)) query.set("q", words);
  else if (words) query.set("name.string.regex", `/${words.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")}/i`);
  /** @type {{entities: Entity[], count: number}} */
  const { entities, count } = await get(`entity?${query}`);
  if (count === 0 && words)
    return empty(t("Nothing matches. Try fewer or other words.", "Vasteid ei ole. Proovi vähem või teisi sõnu."));
  if (count === 0)
    return empty(
      t("There is none yet. ", "Ühtki veel ei ole. "),
      h("a", { href: "#/chat" }, t("Add one in the chat.", "Lisa vestluses.")),
    );
  const rows = entities.map((entity) => [
    entityLink(entity._id, nameOf(entity)),
    ...shown.map(({ name }) => valueList(own(entity[name]))),
  ]);
  const numeric = [false, ...shown.map(({ type }) => type === "number")];
  return [table([t("Name", "Nimi"), ...shown.map(({ label }) => label)], rows, numeric), pager(skip, PAGE, count, go)];
}

/** @param {EntityType} type */
function typeView(type) {
  const results = h("div");
  const go = (skip = 0) =>
    fill(
      results,
      loading(() => entities(type, search.value.trim(), skip, go)),
    );
  let timer = 0;
  const oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => go(), 250);
  };
  const search = h("input", {
    type: "search",
    maxlength: 100,
    oninput,
    placeholder: t("Search", "Otsi"),
    "aria-label": t("Search", "Otsi"),
  });
  go();
  const download = (/** @type {string} */ format) => async () =>
    save(
      await request("GET", `export/${type.name}?${new URLSearchParams({ format, timeZone })}`),
      `${type.name}.${format}`,
    );
  const files = [
    action(t("Export CSV", "Ekspordi CSV"), download("csv")),
    action(t("Export XLSX", "Ekspordi XLSX"), download("xlsx")),
  ];
  return [definitions(type), h("div", { class: "actions" }, search, files), results];
}

/** @param {string | undefined} name */
export function dataPage(name) {
  const view = async () => {
    const all = (await types()).toSorted((a, b) => a.plural.localeCompare(b.plural));
    const type = all.find((type) => type.name === name) ?? all[0];
    if (!type)
      return empty(
        t(
          "You can see no types yet. Describe one in the chat.",
          "Sa ei näe veel ühtki objektitüüpi. Kirjelda seda vestluses.",
        ),
      );
    const tab = (/** @type {EntityType} */ each) =>
      h("a", { href: `#/data/${encodeURIComponent(each.name)}`, "aria-current": each === type && "page" }, each.plural);
    return [h("nav", { class: "tabs", "aria-label": t("Types", "Objektitüübid") }, all.map(tab)), typeView(type)];
  };
  return page(t("Data", "Andmed"), loading(view));
}
