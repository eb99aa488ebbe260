// An answer: its chart, its table, its SQL and its CSV.

import { request, save, timeZone } from "./api.js";
import { action, entityLink, h, table } from "./dom.js";
import { number, t } from "./words.js";

const SHOWN_ROWS = 200;

/** The statement is run again, because a conversation keeps only the first rows. @type {(sql: string, source?: string) => Promise<void>} */
const download = async (sql, source) =>
  save(await request("POST", "ai/query", { sql, source, timeZone }, "text/csv"), "result.csv");

/** @type {(answer: Answer, names?: Names, source?: string) => HTMLElement} */
export function result({ sql, columns, rows, truncated, chart }, names = {}, source) {
  const cell = (/** @type {Cell} */ value) => {
    if (typeof value === "number") return number(value);
    return value !== null && entityLink(Object.hasOwn(names, value) ? names[value] : undefined, value);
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
  const alt = `${t("Chart of", "Diagramm:")} ${headings.join(", ")}`;
  const picture =
    chart?.svg && h("img", { class: chart.kind, alt, src: `data:image/svg+xml,${encodeURIComponent(chart.svg)}` });
  const isCut = truncated || rows.length > SHOWN_ROWS;
  return h(
    "figure",
    { class: "result" },
    picture || grid,
    isCut &&
      h(
        "p",
        { class: "quiet" },
        t("These are the first rows. The CSV has all of them.", "Need on esimesed read. CSV-s on kõik."),
      ),
    h(
      "figcaption",
      {},
      picture && h("details", {}, h("summary", {}, t("Table", "Tabel")), grid),
      h("details", {}, h("summary", {}, "SQL"), h("pre", {}, sql)),
      action(t("Download CSV", "Laadi CSV alla"), () => download(sql, source), "plain"),
    ),
  );
}
