// The semantic layer: terms, metrics and example questions.

import { address, remember } from "./address.js";
import { call, get, types } from "./api.js";
import { fill, h } from "./dom.js";
import { action, destructive, field, select } from "./forms.js";
import { badge, empty, loading, table } from "./parts.js";
import { offeredSources, sourceSelect } from "./sources.js";
import { t } from "./words.js";

const kinds = () => [
  ["term", t("term")],
  ["metric", t("metric")],
  ["example", t("example")],
];

/** An entry with no `_id` is new. @type {(all: EntityType[], sources: OfferedSource[], entry: Partial<SemanticEntry>, done: () => Promise<void>) => HTMLElement} */
function editor(all, sources, entry, done) {
  const [name, question] = [h("input", { value: entry.name }), h("input", { value: entry.question })];
  const [synonyms, type] = [h("input", { value: entry.synonyms?.join(", ") }), h("select")];
  const sql = h("textarea", { class: "code", spellcheck: "false" }, entry.condition ?? entry.expression ?? entry.sql);
  const fields = h("div", { class: "fields" });
  const show = () => {
    const tables = sources.find((own) => own.name === source.value)?.tables.map((own) => [own, own]);
    fill(type, [
      ...select(tables ?? all.map((own) => [own.name, own.label]), type.value || (entry.type ?? "")).children,
    ]);
    sql.placeholder = { term: "due < date('now')", metric: "sum(price)" }[kind.value] ?? "SELECT …";
    const own =
      kind.value === "example"
        ? field(t("question"), question)
        : [
            field(t("name"), name),
            field(t("synonyms-with-commas-between"), synonyms),
            field(tables ? t("table") : t("type"), type),
          ];
    fill(fields, own, field("SQL", sql));
  };
  const [kind, source] = [select(kinds(), entry.kind ?? "term", show), sourceSelect(sources, entry.source, show)];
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
    const body = kind.value === "example" ? { question: question.value, sql: sql.value } : { ...named, ...meaning };
    const whole = { kind: kind.value, source: source.value || undefined, version: entry.version, ...body };
    await call(entry._id ? "PUT" : "POST", `admin/semantics${entry._id ? `/${entry._id}` : ""}`, whole);
    await done();
  };
  show();
  return h(
    "section",
    { class: "panel" },
    h("h2", {}, entry._id ? t("edit-the-entry") : t("new-entry")),
    !entry._id &&
      entry.question &&
      h("p", { class: "warning" }, t("this-went-unanswered-question", { question: entry.question })),
    h("div", { class: "actions" }, field(t("kind"), kind), source.length > 1 && field(t("source"), source)),
    fields,
    h(
      "div",
      { class: "actions" },
      action(t("check-and-save"), save, "primary"),
      entry._id && action(t("cancel"), done),
    ),
  );
}

/** The answers that people have marked. A right one can be shared. @type {(all: Feedback[], entries: SemanticEntry[], reload: () => Promise<void>) => Child} */
function verdicts(all, entries, reload) {
  const row = (/** @type {Feedback} */ { _id, question, sql, source, verdict }) => {
    const isShared = entries.some((entry) => entry.question === question && entry.sql === sql);
    const share = action(t("share-with-everybody"), () => call("POST", `admin/feedback/${_id}/share`).then(reload));
    return [
      verdict === "right" ? badge(t("right-answer"), "good") : badge(t("wrong")),
      [question, " ", source && badge(source)],
      h("code", {}, sql),
      verdict === "right" && (isShared ? badge(t("shared")) : h("div", { class: "actions" }, share)),
    ];
  };
  return all.length > 0 && [h("h2", {}, t("marked-answers")), table(["", t("question"), "SQL", ""], all.map(row))];
}

export const semanticsView = () =>
  loading(async (reload) => {
    /** @type {[{entries: SemanticEntry[]}, EntityType[], OfferedSource[], {feedback: Feedback[]}]} */
    const [{ entries }, all, sources, { feedback }] = await Promise.all([
      get("admin/semantics"),
      types(),
      offeredSources(),
      get("admin/feedback"),
    ]);
    const done = () => {
      remember(new URLSearchParams(), true);
      return reload();
    };
    // A link from the log brings the question that is to be taught.
    const { kind, question, source } = Object.fromEntries(address().params);
    const form = h("div", {}, editor(all, sources, { kind, question, source }, done));
    const row = (/** @type {SemanticEntry} */ entry) => {
      const edit = async () => {
        fill(form, editor(all, sources, entry, done));
        form.querySelector("input")?.focus();
      };
      const remove = () => call("DELETE", `admin/semantics/${entry._id}`).then(reload);
      return [
        kinds().find(([key]) => key === entry.kind)?.[1],
        [entry.name ?? entry.question, h("div", { class: "quiet" }, entry.synonyms?.join(", "))],
        [entry.source && badge(entry.source), entry.type],
        h("code", {}, entry.condition ?? entry.expression ?? entry.sql),
        h(
          "div",
          { class: "actions" },
          action(t("edit"), edit),
          destructive(t("remove"), t("remove-this-entry"), remove),
        ),
      ];
    };
    const none = t("teach-the-assistant-your");
    const headings = [t("kind"), t("name"), t("type"), "SQL", ""];
    return [
      form,
      entries.length ? table(headings, entries.map(row)) : empty(none),
      verdicts(feedback, entries, reload),
    ];
  });
