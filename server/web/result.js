// An answer: its chart, its table, its SQL and its CSV.

import { request, save, timeZone } from "./api.js";
import { h } from "./dom.js";
import { action } from "./forms.js";
import { bar, table } from "./parts.js";
import { entityLink } from "./values.js";
import { number, t } from "./words.js";

const XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
const SHOWN_ROWS = 200;

/** These very rows, since the statement might give others by now. @param {Answer} answer */
function csv({ columns, rows }) {
  const field = (/** @type {Cell} */ cell) => {
    if (typeof cell !== "string") return cell ?? "";
    // A spreadsheet would run it as a formula. A long number is text only to keep its digits.
    const isFormula = /^'*([\t\r]|\s*[=+@-])/.test(cell) && !/^-[\d.]{15,}$/.test(cell);
    return `"${isFormula ? "'" : ""}${cell.replaceAll('"', '""')}"`;
  };
  return new Response(`\uFEFF${[columns, ...rows].map((row) => `${row.map(field).join(",")}\r\n`).join("")}`);
}

/** A picture is too small to read on a phone, so there a bar chart is made of text. @param {Answer} answer */
function narrowBars({ columns, rows, chart }) {
  const [label, ...amounts] = chart?.columns.map((name) => columns.indexOf(name)) ?? [];
  const all = rows.flatMap((row) => amounts.map((place) => Number(row[place])));
  if (chart?.kind !== "bar" || amounts.length !== 1 || all.some((amount) => amount < 0)) return null;
  const lines = rows.map((row, place) => [
    h("span", {}, row[label]),
    h("span", { class: "track" }, bar(all[place] / Math.max(...all))),
    h("span", { class: "quiet" }, row[amounts[0]] === null ? "–" : number(all[place])),
  ]);
  return h("div", { class: "rates narrow" }, lines);
}

/** @type {(answer: Answer, context: {names?: Names, source?: string}, ...actions: Child[]) => HTMLElement} */
export function result(answer, { names = {}, source }, ...actions) {
  const { sql, columns, rows, truncated, chart } = answer;
  const cell = (/** @type {Cell} */ value) => {
    if (typeof value === "number") return number(value);
    return value !== null && (Object.hasOwn(names, value) ? entityLink(names[value], value) : value);
  };
  const headings = columns.map((name) => name.replaceAll("_", " "));
  const numeric = columns.map((_, place) => rows.some((row) => typeof row[place] === "number"));
  const grid =
    rows.length > 0 &&
    table(
      headings,
      rows.slice(0, SHOWN_ROWS).map((row) => row.map(cell)),
      numeric,
    );
  const subject = headings.join(", ");
  const alt = t("chart-of-subject", { subject });
  const picture =
    chart?.svg && h("img", { class: chart.kind, alt, src: `data:image/svg+xml,${encodeURIComponent(chart.svg)}` });
  const runAgain = (/** @type {string} */ mediaType, /** @type {string} */ name) => async () =>
    save(await request("POST", "ai/query", { sql, source, timeZone }, mediaType), name);
  const count = number(Math.min(rows.length, SHOWN_ROWS));
  const isOneNumber = chart?.kind === "figure";
  const drawing = isOneNumber
    ? h(
        "p",
        { class: "figure" },
        h("b", {}, cell(rows[0][columns.indexOf(chart.columns[0])])),
        h("span", { class: "quiet" }, subject),
      )
    : [narrowBars(answer), h("div", { class: "picture" }, picture)];
  return h(
    "figure",
    { class: "result" },
    picture ? drawing : grid,
    (truncated || rows.length > SHOWN_ROWS) && h("p", { class: "quiet" }, t("these-are-the-first", { count })),
    h(
      "figcaption",
      {},
      picture && h("details", {}, h("summary", {}, t("table")), grid),
      sql && h("details", {}, h("summary", {}, "SQL"), h("pre", {}, sql)),
      truncated && sql
        ? action(t("download-all-rows-as"), runAgain("text/csv", "result.csv"), "plain")
        : action(t("download-csv"), () => save(csv(answer), "result.csv"), "plain"),
      sql && action(t("download-for-excel"), runAgain(XLSX, "result.xlsx"), "plain"),
      actions,
    ),
  );
}
