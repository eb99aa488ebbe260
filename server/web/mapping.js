// One sheet of an import: its type, its key and its columns, each of which can be corrected.

import { h } from "./dom.js";
import { field, select } from "./forms.js";
import { badge, table } from "./parts.js";
import { t } from "./words.js";

const KINDS = ["string", "text", "number", "boolean", "date", "datetime", "reference"];

/** @typedef {(correction: object) => unknown} Correct */

/** @type {(label: string, options: string[][], value: string | null, change: (value: string) => unknown) => HTMLElement} */
function choice(label, options, value, change) {
  const control = select(value === null ? [["", "?"], ...options] : options, value ?? "", change);
  control.ariaLabel = label;
  return control;
}

/** How its cells are read, where there is more than one way. @type {(column: ImportColumn, types: string[][], correct: Correct) => Child} */
function reading({ name, kind, decimal, dateOrder, target, targetKey, question, new: isNew }, types, correct) {
  const label = `${name}: ${t("reading")}`;
  const decimals = [
    ["point", "1,234.5"],
    ["comma", "1.234,5"],
  ];
  const orders = [
    ["dmy", t("day-month-year")],
    ["mdy", t("month-day-year")],
    ["ymd", t("year-month-day")],
  ];
  if (kind === "number" && (decimal || question))
    return choice(label, decimals, decimal, (decimal) => correct({ decimal }));
  if (kind?.startsWith("date") && (dateOrder || question))
    return choice(label, orders, dateOrder, (dateOrder) => correct({ dateOrder }));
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
      [
        column.name,
        column.note && h("p", { class: "quiet" }, column.note),
        column.question && h("p", { class: "warning" }, column.question.replace(/ Give .*/, "")),
      ],
      [property, " ", column.new && badge(t("new"), "good"), column.ignored && badge(t("not-written"))],
      column.new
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
  const isHeader = h("button", { type: "button", onclick: () => change({ headerRow: sheet.headerRow }) }, t("it-is"));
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
      ),
      sheet.question && h("p", { class: "warning" }, sheet.question.replace(/ Give .*/, ""), isHeader),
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
