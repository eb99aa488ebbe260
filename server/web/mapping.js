// One sheet of an import: its type, its key and its columns, each of which can be corrected.

import { h } from "./dom.js";
import { field, select } from "./forms.js";
import { badge, table } from "./parts.js";
import { number, plain, t } from "./words.js";

const KINDS = ["string", "text", "number", "boolean", "date", "datetime", "reference"];

/** @typedef {(correction: object) => unknown} Correct */

/** @type {(label: string, options: string[][], value: string | null, change: (value: string) => unknown) => HTMLElement} */
function choice(label, options, value, change) {
  const control = select(value === null ? [["", "?"], ...options] : options, value ?? "", change);
  control.ariaLabel = label;
  return control;
}

/** How an answer reads on its button. @type {(field: string, value: string | number | null) => string} */
function answerText(field, value) {
  /** @type {Record<string, string>} */
  const known = {
    "decimal point": "1,234.5",
    "decimal comma": "1.234,5",
    "dateOrder dmy": t("day-month-year"),
    "dateOrder mdy": t("month-day-year"),
    "dateOrder ymd": t("year-month-day"),
    "percent fraction": `15% = ${number(0.15)}`,
    "percent whole": "15% = 15",
    "repeatedHour first": t("the-first-hour"),
    "repeatedHour second": t("the-second-hour"),
    "keyCase same": t("the-same-key"),
    "keyCase different": t("different-keys"),
    "headerRow 0": t("there-is-no-header"),
    "property null": t("leave-it-out"),
  };
  const other = { headerRow: `${t("row")} ${value}`, lastRow: `${t("row")} ${value}` }[field] ?? `${value}`;
  return known[`${field} ${value}`] ?? other;
}

/** Without the sentence that tells a program what to send. @type {(open: ImportQuestion, correct: Correct) => Child} */
function asked({ question, answers }, correct) {
  const button = (/** @type {ImportQuestion["answers"][0]} */ answer) =>
    h("button", { type: "button", onclick: () => correct(answer) }, answerText(...Object.entries(answer)[0]));
  return (
    question &&
    h(
      "div",
      { class: "warning" },
      question.replace(/ Give .*/, ""),
      h("div", { class: "actions" }, answers.map(button)),
    )
  );
}

/** How its cells are read, where there is more than one way. @type {(column: ImportColumn, types: string[][], correct: Correct) => Child} */
function reading(column, types, correct) {
  const { name, kind, target, targetKey, new: isNew } = column;
  const label = `${name}: ${t("reading")}`;
  const ways = { decimal: ["point", "comma"], percent: ["fraction", "whole"], dateOrder: ["dmy", "mdy", "ymd"] };
  const way = (/** @type {keyof ways} */ own) => {
    const options = ways[own].map((value) => [value, answerText(own, value)]);
    return column[own] && choice(label, options, column[own], (value) => correct({ [own]: value }));
  };
  if (kind === "number") return [way("decimal"), way("percent")];
  if (kind?.startsWith("date")) return way("dateOrder");
  if (kind !== "reference") return null;
  return [
    isNew ? choice(label, types, target, (target) => correct({ target })) : target,
    targetKey && h("small", {}, ` · ${targetKey}`),
  ];
}

/** With no `correct`, nothing can be changed. @type {(sheet: ImportSheet, sheets: ImportSheet[], known: EntityType[], correct?: Correct) => HTMLElement} */
export function sheetView(sheet, sheets, known, correct) {
  const change = (/** @type {object} */ fields) => correct?.({ sheets: [{ name: sheet.name, ...fields }] });
  const defined = known.find(({ name }) => name === sheet.type)?.properties.map(({ name }) => name) ?? [];
  const types = [...new Set([...sheets.map(({ type }) => type), ...known.map(({ name }) => name)])].map((name) => [
    name,
    name,
  ]);
  const row = (/** @type {ImportColumn} */ column) => {
    const own = (/** @type {object} */ fields) => change({ columns: [{ name: column.name, ...fields }] });
    /** @type {HTMLInputElement} */
    const property = h("input", {
      value: column.property ?? "",
      list: `properties-${sheet.type}`,
      placeholder: t("left-out"),
      "aria-label": `${column.name}: ${t("property-mapping")}`,
      onchange: () => own({ property: property.value.trim() || null }),
    });
    const kinds = KINDS.map((kind) => [kind, kind]);
    return [
      [column.name, column.note && h("p", { class: "quiet" }, plain(column.note)), asked(column, own)],
      [property, " ", column.new && badge(t("new"), "good"), column.ignored && badge(t("not-written"))],
      column.new || column.property === null
        ? choice(`${column.name}: ${t("kind-mapping")}`, kinds, column.kind, (kind) => own({ kind }))
        : column.kind,
      reading(column, types, own),
    ];
  };
  /** @type {HTMLInputElement} */
  const type = h("input", { value: sheet.type, onchange: () => change({ type: type.value }) });
  /** @type {HTMLInputElement} */
  const headerRow = h("input", {
    type: "number",
    min: 0,
    value: sheet.headerRow,
    onchange: () => change({ headerRow: +headerRow.value }),
  });
  const properties = [...new Set([sheet.key, ...sheet.columns.map(({ property }) => property)])].filter(
    (name) => name !== null,
  );
  const keys = [["", t("none-every-row-is")], ...properties.map((name) => [name, name])];
  /** @type {HTMLInputElement} */
  const wanted = h("input", {
    type: "checkbox",
    checked: !sheet.skip,
    onchange: () => change({ skip: !wanted.checked }),
  });
  const clashes = [
    ["", t("refuse-the-row")],
    ["file", t("the-files-value")],
    ["database", t("the-stored-value")],
  ].slice(sheet.clashes ? 1 : 0);
  const isExport = sheet.columns.some(({ property }) => property === "_version");
  return h(
    "fieldset",
    { class: "panel", disabled: !correct },
    sheets.length > 1 && h("label", {}, wanted, " ", h("b", {}, sheet.name)),
    !sheet.skip && [
      h(
        "div",
        { class: "actions" },
        field(sheet.new ? t("new-type") : t("type"), type),
        field(
          t("update-by-the-key"),
          select(keys, sheet.key ?? "", (key) => change({ key: key || null })),
        ),
        sheet.headerRow + sheet.leftOut.length !== 1 || sheet.question ? field(t("header-row"), headerRow) : null,
        isExport &&
          field(
            t("if-both-have-changed"),
            select(clashes, sheet.clashes ?? "", (clashes) => change({ clashes })),
          ),
      ),
      asked(sheet, change),
      sheet.notes.map((note) => h("p", { class: "quiet" }, plain(note))),
      sheet.leftOut.map((part) => h("p", { class: "quiet" }, `${t("left-out-mapping")}: ${part}`)),
      table([t("column"), t("property"), t("kind"), ""], sheet.columns.map(row)),
      h(
        "datalist",
        { id: `properties-${sheet.type}` },
        defined.map((name) => h("option", { value: name })),
      ),
    ],
  );
}
