// The semantic layer: terms, metrics and example questions.

import { call, get, types } from "./api.js";
import { action, destructive, empty, field, fill, h, loading, select, table } from "./dom.js";
import { t } from "./words.js";

const kinds = () => [
  ["term", t("Term", "Termin")],
  ["metric", t("Metric", "Mõõdik")],
  ["example", t("Example", "Näide")],
];

/** @type {(all: EntityType[], entry: SemanticEntry | undefined, saved: () => Promise<void>) => HTMLElement} */
function editor(all, entry, saved) {
  const name = h("input", { value: entry?.name ?? entry?.question });
  const synonyms = h("input", { value: entry?.synonyms?.join(", ") });
  const type = select(
    all.map(({ name, label }) => [name, label]),
    entry?.type ?? "",
  );
  const sql = h(
    "textarea",
    { class: "code", spellcheck: "false" },
    entry?.condition ?? entry?.expression ?? entry?.sql,
  );
  const fields = h("div", { class: "fields" });
  const show = () => {
    const isExample = kind.value === "example";
    sql.placeholder = { term: "due < date('now')", metric: "sum(price)" }[kind.value] ?? "SELECT …";
    const own = !isExample && [
      field(t("Synonyms, with commas between", "Sünonüümid, komadega"), synonyms),
      field(t("Type", "Objektitüüp"), type),
    ];
    fill(fields, field(isExample ? t("Question", "Küsimus") : t("Name", "Nimi"), name), own, field("SQL", sql));
  };
  const kind = select(kinds(), entry?.kind ?? "term", show);
  const save = async () => {
    const named = {
      name: name.value.trim(),
      synonyms: synonyms.value
        .split(",")
        .map((word) => word.trim())
        .filter(Boolean),
      type: type.value,
    };
    const meaning = { [kind.value === "term" ? "condition" : "expression"]: sql.value };
    const body = kind.value === "example" ? { question: name.value, sql: sql.value } : { ...named, ...meaning };
    await call(entry ? "PUT" : "POST", `admin/semantics${entry ? `/${entry._id}` : ""}`, { kind: kind.value, ...body });
    await saved();
  };
  show();
  const buttons = h(
    "div",
    { class: "actions" },
    action(t("Check and save", "Kontrolli ja salvesta"), save, "primary"),
    entry && action(t("Cancel", "Katkesta"), saved),
  );
  return h(
    "section",
    { class: "panel" },
    h("h2", {}, entry ? t("Edit the entry", "Muuda kirjet") : t("New entry", "Uus kirje")),
    field(t("Kind", "Liik"), kind),
    fields,
    buttons,
  );
}

export const semanticsView = () =>
  loading(async (reload) => {
    /** @type {[{entries: SemanticEntry[]}, EntityType[]]} */
    const [{ entries }, all] = await Promise.all([get("admin/semantics"), types()]);
    const form = h("div", {}, editor(all, undefined, reload));
    const row = (/** @type {SemanticEntry} */ entry) => {
      const edit = async () => {
        fill(form, editor(all, entry, reload));
        form.querySelector("input")?.focus();
      };
      const remove = () => call("DELETE", `admin/semantics/${entry._id}`).then(reload);
      return [
        kinds().find(([key]) => key === entry.kind)?.[1],
        [entry.name ?? entry.question, h("div", { class: "quiet" }, entry.synonyms?.join(", "))],
        entry.type,
        h("code", {}, entry.condition ?? entry.expression ?? entry.sql),
        h(
          "div",
          { class: "actions" },
          action(t("Edit", "Muuda"), edit),
          destructive(t("Remove", "Eemalda"), t("Remove this entry?", "Kas eemaldada see kirje?"), remove),
        ),
      ];
    };
    const none = t(
      "Teach the assistant your own words, such as “overdue”, by adding an entry below.",
      "Õpeta abilisele oma sõnu, näiteks „hilinenud“: lisa allpool kirje.",
    );
    return [
      entries.length
        ? table([t("Kind", "Liik"), t("Name", "Nimi"), t("Type", "Objektitüüp"), "SQL", ""], entries.map(row))
        : empty(none),
      form,
    ];
  });
