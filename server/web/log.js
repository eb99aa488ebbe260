// The call log.

import { get } from "./api.js";
import { badge, empty, field, fill, h, loading, pager, select, table } from "./dom.js";
import { namesOf } from "./entity.js";
import { duration, scenarioText, t, when } from "./words.js";

const PAGE = 50;

/** Nothing, unless an entity cannot be rebuilt. */
async function failedJobs() {
  /** @type {{failed: {entity: string}[]}} */
  const { failed } = await get("admin/jobs");
  const text = t(
    "These entities cannot be brought up to date, and may be hidden until they can. The server's log has the cause: ",
    "Neid objekte ei õnnestu uuendada ja seni võivad need olla peidetud. Põhjus on serveri logis: ",
  );
  return (
    failed.length > 0 &&
    h("p", { class: "problem", role: "alert" }, text, failed.map(({ entity }) => entity).join(", "))
  );
}

export function logView() {
  const all = ["", t("All", "Kõik")];
  const kinds = [
    ["question", t("Question", "Küsimus")],
    ["tool", t("Tool", "Tööriist")],
    ["sql", "SQL"],
    ["execution", t("Execution", "Rakendamine")],
    ["undo", t("Undo", "Tagasivõtmine")],
    ["rejection", t("Rejection", "Loobumine")],
  ];
  const kind = select([all, ...kinds], "", () => go(0));
  const success = select([all, ["true", t("Succeeded", "Õnnestus")], ["false", t("Failed", "Ebaõnnestus")]], "", () =>
    go(0),
  );
  const results = h("div");
  /** @param {number} skip @returns {Promise<Child>} */
  const load = async (skip) => {
    const filters = Object.entries({ kind: kind.value, success: success.value, limit: `${PAGE}`, skip: `${skip}` });
    /** @type {{logs: Call[], count: number}} */
    const { logs, count } = await get(`admin/logs?${new URLSearchParams(filters.filter(([, value]) => value))}`);
    if (count === 0)
      return empty(
        t(
          "No calls match. Widen the filters, or ask something in the chat.",
          "Vasteid ei ole. Laienda filtreid või küsi midagi vestluses.",
        ),
      );
    const people = await namesOf(logs.map(({ user }) => user));
    const rows = logs.map((call) => [
      when(call.at),
      [people[call.user] ?? call.user, h("small", {}, ` ${call.via}`)],
      [
        kinds.find(([key]) => key === call.kind)?.[1],
        h("small", {}, ` ${scenarioText(call.scenario)}`),
        h("div", { class: "excerpt", title: call.input }, call.input ?? call.name),
      ],
      call.success ? badge("OK", "good") : badge(call.reason ?? "", "bad"),
      duration(call.latencyMs),
      call.tokens || "",
    ]);
    const headings = [
      t("When", "Millal"),
      t("Who", "Kes"),
      t("Call", "Päring"),
      t("Outcome", "Tulemus"),
      t("Time", "Aeg"),
      t("Tokens", "Tokenid"),
    ];
    return [table(headings, rows, [false, false, false, false, true, true]), pager(skip, PAGE, count, go)];
  };
  const go = (/** @type {number} */ skip) =>
    fill(
      results,
      loading(() => load(skip)),
    );
  go(0);
  return [
    loading(failedJobs),
    h("div", { class: "actions" }, field(t("Kind", "Liik"), kind), field(t("Outcome", "Tulemus"), success)),
    results,
  ];
}
