// Outside databases: adding one, and choosing its tables, its hidden columns and who may ask it.

import { call, get } from "./api.js";
import { h } from "./dom.js";
import { action, ask, checkbox, codeInput, destructive, field, isTicked, select } from "./forms.js";
import { badge, empty, loading, problem, table } from "./parts.js";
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

/** @param {string} [kind] */
const urlField = (kind) =>
  h("input", {
    required: true,
    type: "password",
    autocomplete: "off",
    placeholder: `${kind === "mysql" ? kind : "postgres"}://user:password@host/database`,
  });

/** @typedef {ManagedSource & {available?: SourceTable[], withheld?: {table: string, reason: string}[], failure?: unknown}} Details */

/** A source that cannot be read comes as it is stored, so that its people can still be chosen. @type {(name: string) => Promise<Details>} */
const details = (name) =>
  get(`admin/sources/${name}`).catch(async (failure) => {
    /** @type {{sources: ManagedSource[]}} */
    const { sources } = await get("admin/sources");
    const stored = sources.find((source) => source.name === name);
    if (!stored) throw failure;
    return { ...stored, failure };
  });

/**
 * The boxes for a source's tables and columns. A hidden column that the source does not have just now has no box, and
 * stays hidden.
 * @type {(source: Details, available: SourceTable[]) => {element: Child, read: () => object}}
 */
function tableChoices(source, available) {
  const present = new Set(available.flatMap(({ name, columns }) => columns.map((own) => `${name}.${own.name}`)));
  const gone = source.hiddenColumns.filter((full) => !present.has(full));
  const [tables, columns, reviewed] = [new Map(), new Map(), new Map()];
  const goneFrom = (/** @type {string} */ name) => gone.filter((full) => full.startsWith(`${name}.`));
  const strays = gone.filter((full) => !available.some(({ name }) => full.startsWith(`${name}.`)));
  /** A table that is not granted may be a hidden column's under a new name. @type {(name: string, column: string) => boolean} */
  const isHidden = (name, column) =>
    source.hiddenColumns.includes(`${name}.${column}`) ||
    (!source.tables.includes(name) && strays.some((full) => full.toLowerCase().endsWith(`.${column.toLowerCase()}`)));
  const row = (/** @type {SourceTable} */ { name, columns: own }) => {
    tables.set(name, checkbox(name, source.tables.includes(name)));
    const boxes = own.map((column) => {
      const full = `${name}.${column.name}`;
      return columns.set(full, checkbox(column.name, !isHidden(name, column.name))).get(full);
    });
    const reason = source.withheld?.find((withheld) => withheld.table === name)?.reason ?? "";
    if (reason === "changed") reviewed.set(name, checkbox(t("i-have-checked-its"), false));
    const warning = {
      changed: t("the-hidden-column-lost", { lost: goneFrom(name).join(", ") }),
      reads_hidden: t("it-is-withheld-since"),
      definition_unseen: t("it-is-withheld-until"),
    }[reason];
    const summary = h("summary", {}, t("columns-that-can-be"));
    return [
      tables.get(name),
      [
        warning && h("p", { class: "warning" }, warning),
        h("details", { open: reviewed.has(name) }, summary, h("div", { class: "choices" }, boxes)),
        reviewed.get(name),
      ],
    ];
  };
  const kept = new Map(gone.map((full) => [full, checkbox(t("keep-column-hidden-if", { column: full }), true)]));
  const read = () => {
    // Leaving one out tells the server that its table has been reviewed.
    const settled = ticked(reviewed).flatMap(goneFrom);
    const hiddenColumns = [...ticked(columns, false), ...gone.filter((full) => !settled.includes(full))];
    return { tables: ticked(tables), hiddenColumns, unhide: ticked(kept, false) };
  };
  const rows = table([t("table"), ""], available.map(row));
  return { element: [rows, kept.size > 0 && h("div", { class: "choices" }, [...kept.values()])], read };
}

/** Gives nothing unless the choices were saved. @param {Details} source */
async function choose(source) {
  const { name, version } = source;
  /** @type {{people: Person[]}} */
  const { people } = await get("admin/people?limit=1000");
  const readable = source.available && tableChoices(source, source.available);
  const members = people.filter(({ administrator }) => !administrator);
  const chosen = new Map(members.map(({ _id, name }) => [_id, checkbox(name, source.people.includes(_id))]));
  const everyone = checkbox(t("every-member"), source.everyone);
  const save = () =>
    call("PUT", `admin/sources/${name}`, {
      ...readable?.read(),
      people: ticked(chosen),
      everyone: isTicked(everyone),
      version,
    });
  return ask(
    name,
    t("save"),
    save,
    readable?.element ?? problem(source.failure),
    h("h3", {}, t("who-may-ask-it")),
    h("div", { class: "choices" }, everyone, [...chosen.values()]),
  );
}

async function add() {
  const [name, url] = [codeInput(), urlField()];
  /** @returns {Promise<ManagedSource>} */
  const save = () => call("POST", "admin/sources", { name: name.value, url: url.value });
  const note = t("use-an-account-that");
  const added = await ask(
    t("add-a-source"),
    t("connect"),
    save,
    field(t("name"), name),
    field("URL", url),
    h("p", { class: "quiet" }, note),
  );
  if (!added) return;
  // Connecting has stored it, with all its tables.
  const path = `admin/sources/${added.name}`;
  if (!(await get(path).then(choose))) await call("DELETE", path);
}

/** @param {ManagedSource} source */
function changeUrl({ name, kind, version }) {
  const url = urlField(kind);
  const save = () => call("PUT", `admin/sources/${name}`, { url: url.value, version });
  return ask(name, t("connect"), save, field("URL", url));
}

export const sourcesView = () =>
  loading(async (reload) => {
    /** @type {{sources: ManagedSource[]}} */
    const { sources } = await get("admin/sources");
    const row = (/** @type {ManagedSource} */ source) => [
      [
        source.name,
        " ",
        badge(KINDS[source.kind]),
        source.warnings.length > 0 && badge(t("its-account-can-write"), "bad"),
      ],
      source.tables.length,
      source.everyone
        ? t("every-member")
        : [t("administrators"), source.people.length > 0 && ` + ${source.people.length}`],
      h(
        "div",
        { class: "actions" },
        action(t("tables-and-people"), () => details(source.name).then(choose).then(reload)),
        action(t("change-the-url"), () => changeUrl(source).then(reload)),
        destructive(t("remove"), t("remove-this-source-its"), () =>
          call("DELETE", `admin/sources/${source.name}`).then(reload),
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
