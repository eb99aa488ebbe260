// Outside databases: adding one, and choosing its tables, its hidden columns and who may ask it.

import { call, get } from "./api.js";
import { action, ask, badge, checkbox, destructive, empty, field, h, loading, table } from "./dom.js";
import { t } from "./words.js";

const KINDS = /** @type {Record<string, string>} */ ({ postgresql: "PostgreSQL", mysql: "MySQL", sqlite: "SQLite" });

/** @returns {Promise<OfferedSource[]>} */
export const offeredSources = async () => (await get("sources")).sources;

/** The keys of those that are ticked, or of those that are not. @type {(boxes: Map<string, HTMLElement>, isTicked?: boolean) => string[]} */
const ticked = (boxes, isTicked = true) =>
  [...boxes].filter(([, box]) => box.querySelector("input")?.checked === isTicked).map(([key]) => key);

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
    const warning = t(
      `The hidden column ${lost.join(", ")} is gone. Check whether it has another name now.`,
      `Peidetud veerg ${lost.join(", ")} on kadunud. Kontrolli, kas sellel on nüüd teine nimi.`,
    );
    const summary = h("summary", {}, t("Columns that can be read", "Loetavad veerud"));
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
  const everyone = checkbox(t("Every member", "Kõik liikmed"), source.everyone);
  const save = () =>
    call("PUT", `admin/sources/${name}`, {
      tables: ticked(tables),
      hiddenColumns: ticked(columns, false),
      people: ticked(chosen),
      everyone: everyone.querySelector("input")?.checked,
    });
  await ask(
    name,
    t("Save", "Salvesta"),
    save,
    table([t("Table", "Tabel"), ""], source.available.map(tableRow)),
    h("h3", {}, t("Who may ask it, besides administrators", "Kes peale administraatorite tohib küsida")),
    h("div", { class: "choices" }, everyone, [...chosen.values()]),
  );
}

async function add() {
  const [name, url] = [h("input", { required: true, pattern: "[\\w\\-]+", maxlength: 64 }), urlField()];
  let added = "";
  const save = async () => {
    added = (await call("POST", "admin/sources", { name: name.value, url: url.value })).name;
  };
  const note = t(
    "Use an account that can only read. The URL is stored encrypted, and not shown again.",
    "Kasuta kontot, mis saab ainult lugeda. URL salvestatakse krüpteeritult ja seda enam ei näidata.",
  );
  await ask(
    t("Add a source", "Lisa andmeallikas"),
    t("Connect", "Ühenda"),
    save,
    field(t("Name", "Nimi"), name),
    field("URL", url),
    h("p", { class: "quiet" }, note),
  );
  if (added) await choose(added);
}

/** @param {string} name */
function changeUrl(name) {
  const url = urlField();
  return ask(
    name,
    t("Connect", "Ühenda"),
    () => call("PUT", `admin/sources/${name}`, { url: url.value }),
    field("URL", url),
  );
}

export const sourcesView = () =>
  loading(async (reload) => {
    /** @type {{sources: ManagedSource[]}} */
    const { sources } = await get("admin/sources");
    const row = (/** @type {ManagedSource} */ { name, kind, tables, people, everyone, warnings }) => [
      [
        name,
        " ",
        badge(KINDS[kind]),
        warnings.length > 0 && badge(t("Its account can write", "Selle konto saab kirjutada"), "bad"),
      ],
      tables.length,
      everyone
        ? t("Every member", "Kõik liikmed")
        : [t("Administrators", "Administraatorid"), people.length > 0 && ` + ${people.length}`],
      h(
        "div",
        { class: "actions" },
        action(t("Tables and people", "Tabelid ja inimesed"), () => choose(name).then(reload)),
        action(t("Change the URL", "Muuda URL-i"), () => changeUrl(name).then(reload)),
        destructive(
          t("Remove", "Eemalda"),
          t(
            "Remove this source? Its database is not touched.",
            "Kas eemaldada see andmeallikas? Selle andmebaasi ei puudutata.",
          ),
          () => call("DELETE", `admin/sources/${name}`).then(reload),
        ),
      ),
    ];
    const none = t(
      "Add a PostgreSQL or MySQL database, and people can ask it questions. It is never changed.",
      "Lisa PostgreSQL-i või MySQL-i andmebaas, et sellelt saaks küsida. Seda ei muudeta kunagi.",
    );
    return [
      sources.length
        ? table(
            [t("Source", "Andmeallikas"), t("Tables", "Tabelid"), t("Who may ask it", "Kes tohib küsida"), ""],
            sources.map(row),
          )
        : empty(none),
      h(
        "div",
        { class: "actions" },
        action(t("Add a source", "Lisa andmeallikas"), () => add().then(reload), "primary"),
      ),
    ];
  });
