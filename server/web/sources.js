// Outside databases: adding one, and choosing its tables, its hidden columns and who may ask it.

import { call, get } from "./api.js";
import { h } from "./dom.js";
import { action, ask, checkbox, codeInput, destructive, field, isTicked, select } from "./forms.js";
import { badge, empty, loading, table } from "./parts.js";
import { t } from "./words.js";

const KINDS = /** @type {Record<string, string>} */ ({ postgresql: "PostgreSQL", mysql: "MySQL", sqlite: "SQLite" });

/** @returns {Promise<OfferedSource[]>} */
export const offeredSources = async () => (await get("sources")).sources;

/** Its value is empty for the entities. @type {(sources: OfferedSource[], chosen?: string, onchange?: (name: string) => unknown) => HTMLSelectElement} */
export function sourceSelect(sources, chosen = "", onchange) {
  // One that can no longer be asked stays, so that nothing is sent elsewhere unnoticed.
  const names = new Set([...sources.map(({ name }) => name), chosen].filter(Boolean));
  return select([["", t("our-data")], ...[...names].map((name) => [name, name])], chosen, onchange);
}

/** The keys of those that are ticked, or of those that are not. @type {(boxes: Map<string, HTMLElement>, wanted?: boolean) => string[]} */
const ticked = (boxes, wanted = true) => [...boxes].filter(([, box]) => isTicked(box) === wanted).map(([key]) => key);

const urlField = () =>
  h("input", {
    required: true,
    type: "password",
    autocomplete: "off",
    placeholder: "postgres://user:password@host/database",
  });

/** @param {string} name */
async function choose(name) {
  /** @type {[ManagedSource & {available: SourceTable[]}, {people: Person[]}]} */
  const [source, { people }] = await Promise.all([get(`admin/sources/${name}`), get("admin/people?limit=1000")]);
  const [tables, columns] = [new Map(), new Map()];
  const tableRow = (/** @type {SourceTable} */ { name, columns: own }) => {
    tables.set(name, checkbox(name, source.tables.includes(name)));
    const boxes = own.map((column) => {
      const full = `${name}.${column.name}`;
      return columns.set(full, checkbox(column.name, !source.hiddenColumns.includes(full))).get(full);
    });
    const lost = source.hiddenColumns.filter((full) => full.startsWith(`${name}.`) && !columns.has(full));
    const warning = t("the-hidden-column-lost", { lost: lost.join(", ") });
    const summary = h("summary", {}, t("columns-that-can-be"));
    return [
      tables.get(name),
      [
        lost.length > 0 && h("p", { class: "warning" }, warning),
        h("details", {}, summary, h("div", { class: "choices" }, boxes)),
      ],
    ];
  };
  const members = people.filter(({ administrator }) => !administrator);
  const chosen = new Map(members.map(({ _id, name }) => [_id, checkbox(name, source.people.includes(_id))]));
  const everyone = checkbox(t("every-member"), source.everyone);
  const save = () =>
    call("PUT", `admin/sources/${name}`, {
      tables: ticked(tables),
      hiddenColumns: ticked(columns, false),
      people: ticked(chosen),
      everyone: isTicked(everyone),
    });
  await ask(
    name,
    t("save"),
    save,
    table([t("table"), ""], source.available.map(tableRow)),
    h("h3", {}, t("who-may-ask-it")),
    h("div", { class: "choices" }, everyone, [...chosen.values()]),
  );
}

async function add() {
  const [name, url] = [codeInput(), urlField()];
  let added = "";
  const save = async () => {
    added = (await call("POST", "admin/sources", { name: name.value, url: url.value })).name;
  };
  const note = t("use-an-account-that");
  await ask(
    t("add-a-source"),
    t("connect"),
    save,
    field(t("name"), name),
    field("URL", url),
    h("p", { class: "quiet" }, note),
  );
  if (added) await choose(added);
}

/** @param {string} name */
function changeUrl(name) {
  const url = urlField();
  return ask(name, t("connect"), () => call("PUT", `admin/sources/${name}`, { url: url.value }), field("URL", url));
}

export const sourcesView = () =>
  loading(async (reload) => {
    /** @type {{sources: ManagedSource[]}} */
    const { sources } = await get("admin/sources");
    const row = (/** @type {ManagedSource} */ { name, kind, tables, people, everyone, warnings }) => [
      [name, " ", badge(KINDS[kind]), warnings.length > 0 && badge(t("its-account-can-write"), "bad")],
      tables.length,
      everyone ? t("every-member") : [t("administrators"), people.length > 0 && ` + ${people.length}`],
      h(
        "div",
        { class: "actions" },
        action(t("tables-and-people"), () => choose(name).then(reload)),
        action(t("change-the-url"), () => changeUrl(name).then(reload)),
        destructive(t("remove"), t("remove-this-source-its"), () =>
          call("DELETE", `admin/sources/${name}`).then(reload),
        ),
      ),
    ];
    const none = t("add-a-postgresql-or");
    return [
      sources.length
        ? table([t("source"), t("tables"), t("who-may-ask-it-sources"), ""], sources.map(row))
        : empty(none),
      h(
        "div",
        { class: "actions" },
        action(t("add-a-source"), () => add().then(reload), "primary"),
      ),
    ];
  });
