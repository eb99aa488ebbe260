// Importing a file: sending it, reviewing what it would do, and applying or undoing that.

import { call, get, request, save, timeZone, types } from "./api.js";
import { fill, h } from "./dom.js";
import { action, ask, field, form } from "./forms.js";
import { sheetView } from "./mapping.js";
import { badge, loading, page, pager, problem, table } from "./parts.js";
import { entityLink } from "./values.js";
import { number, plain, t, when } from "./words.js";

const PAGE = 25;
const POLL_MS = 700;

/** @param {Import} own */
const statusText = ({ status, counts, appliedRows }) =>
  ({
    checking: t("checking"),
    pending: appliedRows ? t("a-part-is-imported") : t("nothing-is-imported-yet"),
    applying: t("importing"),
    applied: counts.new + counts.changed ? t("imported") : t("no-row-has-changed"),
    failed: t("failed"),
    undoing: t("undoing"),
    undone: t("undone"),
    rejected: t("discarded"),
  })[status];

const place = (/** @type {{sheet: string, row: number}} */ { sheet, row }) => `${sheet} ${row}`.trim();

/** @param {Me} me */
export function importsPage({ administrator }) {
  const file = h("input", { type: "file", required: true, accept: ".csv,.tsv,.txt,.xlsx,.sqlite,.sqlite3,.db" });
  const [type, encoding] = [h("input", { placeholder: t("after-the-file") }), h("input", { placeholder: "UTF-8" })];
  const send = async () => {
    const [chosen] = file.files ?? [];
    const query = new URLSearchParams({ name: chosen.name, type: type.value, encoding: encoding.value, timeZone });
    location.hash = `#/import/${(await call("POST", `imports?${query}`, chosen))._id}`;
  };
  const upload = form(
    t("check-the-file"),
    send,
    field(t("csv-xlsx-or-sqlite"), file),
    field(t("type"), type),
    field(t("encoding-of-a-csv"), encoding),
  );
  upload.classList.add("inline");
  const earlier = loading(async () => {
    /** @type {{imports: Import[]}} */
    const { imports } = await get(administrator ? "admin/imports" : "imports");
    const rows = imports.map((own) => [
      h("a", { href: `#/import/${own._id}` }, own.fileName ?? own.type),
      [when(own.createdAt), own.byName && h("div", { class: "quiet" }, own.byName)],
      number(own.progress.total),
      statusText(own),
    ]);
    return rows.length > 0 && table([t("file"), t("when"), t("rows"), ""], rows);
  });
  const promise = t("you-see-every-change");
  return page(t("import"), h("p", { class: "quiet" }, promise), upload, earlier);
}

/** With `correct`, each refused cell can be typed anew. @type {(problems: Import["problems"], correct?: (correction: object) => unknown) => Child} */
function problemTable(problems, correct) {
  /** @type {Map<Import["problems"][0], string>} */
  const typed = new Map();
  const cell = (/** @type {Import["problems"][0]} */ own) => {
    if (!correct || own.cell === null || own.cell.includes("\n")) return own.cell;
    /** @type {HTMLInputElement} */
    const input = h("input", {
      value: own.cell,
      "aria-label": `${own.column}, ${t("row")} ${own.row}`,
      oninput: () => typed.set(own, input.value),
    });
    return input;
  };
  const rows = problems.map((own) => [place(own), own.column, cell(own), plain(`${own.message}; ${own.hint}`)]);
  const shown = table([t("row"), t("column"), t("cell"), t("problem")], rows);
  const mend = async () => {
    const sheets = [...typed].map(([{ sheet, row, column }, value]) => ({
      name: sheet,
      cells: [{ row, column, value }],
    }));
    await correct?.({ sheets });
  };
  return correct && problems.some((own) => own.cell !== null) ? form(t("check-again"), mend, shown) : shown;
}

/** @type {(own: Import, skip: number, go: (skip: number) => unknown, correct?: (correction: object) => unknown) => Child} */
function findings({ _id, status, fileName, counts, diff, problems, problemCount }, skip, go, correct) {
  const cell = (/** @type {ImportRow["changes"][0]} */ { property, before, after }) =>
    h("div", {}, h("small", {}, `${property} `), before && [h("del", {}, before), " "], after && h("ins", {}, after));
  const refused = (/** @type {string} */ sheet) =>
    request("GET", `imports/${_id}/refused?${new URLSearchParams({ sheet })}`);
  const download = (/** @type {string} */ sheet) =>
    action(`${t("download-the-refused-rows")} ${sheet}`.trim(), async () => save(await refused(sheet), "refused.csv"));
  // Once the others are in, the refused rows are an import of their own.
  const reopen = (/** @type {string} */ sheet) =>
    status === "applied" &&
    action(`${t("mend-the-refused-rows")} ${sheet}`.trim(), async () => {
      const file = new File([await (await refused(sheet)).blob()], "refused.csv");
      const query = new URLSearchParams({ name: fileName ?? file.name });
      location.hash = `#/import/${(await call("POST", `imports?${query}`, file))._id}`;
    });
  const sheets = [...new Set(problems.map(({ sheet }) => sheet))];
  return [
    problems.length > 0 && [
      h("h2", {}, t("problems")),
      problemTable(problems, correct),
      h("div", { class: "actions" }, sheets.map(reopen), sheets.map(download)),
    ],
    diff.length > 0 && [
      h("h2", {}, t("changes")),
      table(
        [t("row"), t("entity"), t("values")],
        diff.map((row) => [
          place(row),
          row.name ? entityLink(row._id, row.name) : badge(t("new"), "good"),
          row.changes.map(cell),
        ]),
      ),
    ],
    diff.length + problems.length > 0 && pager(skip, PAGE, Math.max(problemCount, counts.new + counts.changed), go),
  ];
}

/** @type {(own: Import, show: () => Promise<void>) => Child} */
function controls({ _id, status, counts, questions, type, sheets, appliedRows }, show) {
  const step = (/** @type {string} */ name, body = {}) => call("POST", `imports/${_id}/${name}`, body).then(show);
  const without = t("the-refused-refused-rows", { refused: counts.refused });
  const apply = () =>
    counts.refused
      ? ask(
          t("import-the-other-rows"),
          t("import-them"),
          () => step("confirm", { skipRefused: true }),
          h("p", {}, without),
        )
      : step("confirm");
  const undo = () => ask(t("undo-this-import"), t("undo-it"), () => step("undo"));
  const checkAgain = () => call("PUT", `imports/${_id}`, {}).then(show);
  const hasRows = counts.new + counts.changed + counts.unchanged > 0;
  const obstacle = questions.length ? t("answer-the-questions-below") : !hasRows && t("no-row-can-be-imported");
  return h(
    "div",
    { class: "actions" },
    // An administrator is shown no sheets of another's import, and cannot decide on it.
    status === "pending" &&
      sheets.length > 0 && [
        obstacle ? h("span", {}, obstacle) : action(t("apply"), apply, "primary"),
        !appliedRows && action(t("discard"), () => step("reject")),
      ],
    status === "failed" &&
      sheets.length > 0 &&
      action(appliedRows ? t("check-the-rest") : t("check-again"), checkAgain, "primary"),
    status === "applied" && h("a", { href: `#/data/${type}` }, t("see-the-data")),
    (status === "applied" || status === "failed" || !!appliedRows) &&
      h("span", { class: "end" }, action(t("undo"), undo)),
  );
}

/** @param {string} id */
export function importPage(id) {
  const [region, notice] = [h("div", { class: "region" }), h("div", { class: "notice" })];
  let skip = 0;
  const go = (/** @type {number} */ next) => {
    skip = next;
    show();
  };
  const correct = async (/** @type {object} */ correction) => {
    fill(notice);
    await call("PUT", `imports/${id}`, correction).catch((error) => fill(notice, problem(error)));
    go(0);
  };

  /** @type {(own: Import, known: EntityType[]) => Child} */
  const view = (own, known) => {
    const { counts, sheets, status, failure } = own;
    const figure = (/** @type {[string, number]} */ [label, count]) =>
      h("div", {}, h("b", {}, number(count)), h("span", { class: "quiet" }, label));
    /** @type {[string, number][]} */
    const figures = [
      [t("new-import"), counts.new],
      [t("changed"), counts.changed],
      [t("unchanged"), counts.unchanged],
      [t("refused"), counts.refused],
      [t("values-removed"), counts.removed],
    ];
    const isOpen = (status === "pending" || status === "failed") && !own.appliedRows;
    return [
      h("h2", { role: "status" }, `${own.fileName ?? own.type}: ${statusText(own)}`),
      failure && problem(failure),
      !!own.appliedRows && h("p", {}, t("it-had-got-through", { ...own.progress, done: own.appliedRows })),
      h("div", { class: "figures" }, figures.map(figure)),
      controls(own, show),
      notice,
      sheets.map((sheet) => sheetView(sheet, sheets, known, isOpen ? correct : undefined)),
      findings(own, skip, go, isOpen ? correct : undefined),
    ];
  };

  /** @returns {Promise<void>} */
  async function show() {
    try {
      /** @type {[Import, EntityType[]]} */
      const [own, known] = await Promise.all([get(`imports/${id}?limit=${PAGE}&skip=${skip}`), types()]);
      if (!["checking", "applying", "undoing"].includes(own.status)) return fill(region, view(own, known));
      const { done, total } = own.progress;
      fill(
        region,
        h("p", { class: "waiting", role: "status" }, statusText(own)),
        h("progress", { value: done, max: total }),
      );
      setTimeout(() => region.isConnected && show(), POLL_MS);
    } catch (error) {
      fill(region, problem(error, show));
    }
  }
  show();
  return page(t("import"), region);
}
