// The call log. Its filters are in the address, so that the report can link to them.

import { address, href, remember } from "./address.js";
import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { reasonText } from "./errors.js";
import { field, select } from "./forms.js";
import { badge, empty, loading, paged, table } from "./parts.js";
import { entityLink } from "./values.js";
import { duration, scenarioText, t, when } from "./words.js";

const PAGE = 50;
const PAUSE_MS = 300;

const kinds = () => [
  ["question", t("question")],
  ["tool", t("tool")],
  ["sql", "SQL"],
  ["execution", t("execution")],
  ["undo", t("undo")],
  ["rejection", t("rejection")],
];

/** Nothing, unless an entity cannot be rebuilt. */
async function failedJobs() {
  /** @type {{failed: {entity: string}[]}} */
  const { failed } = await get("admin/jobs");
  const text = t("these-entities-cannot-be");
  return (
    failed.length > 0 &&
    h(
      "p",
      { class: "problem", role: "alert" },
      text,
      failed.map(({ entity }) => entityLink(entity)),
    )
  );
}

/** @param {Call} call */
function wayIn({ via, source = "" }) {
  /** @type {Record<string, string>} */
  const ways = {
    agent: t("agent-source", { source }),
    app: t("app-source", { source }),
    session: t("conversation"),
  };
  return ways[via] ?? "API";
}

/** @param {Call} call */
function teaching({ kind, success, input, dataSource }) {
  const to = (/** @type {string} */ kind) => href("admin/semantics", { kind, question: input, source: dataSource });
  return (
    kind === "question" &&
    !success &&
    input &&
    h(
      "div",
      { class: "actions" },
      h("a", { href: to("term") }, t("teach-a-term")),
      h("a", { href: to("example") }, t("teach-an-example")),
    )
  );
}

/** @param {URLSearchParams} filters */
const entries = (filters) =>
  paged(PAGE, async (skip) => {
    /** @type {{logs: Call[], people: Names, count: number}} */
    const { logs, people, count } = await get(`admin/logs?${filters}&limit=${PAGE}&skip=${skip}`);
    const rows = logs.map((call) => [
      when(call.at),
      [people[call.user] ?? t("no-name"), h("div", { class: "quiet" }, wayIn(call))],
      [
        kinds().find(([key]) => key === call.kind)?.[1],
        " ",
        call.name && h("code", {}, call.name),
        " ",
        call.dataSource && badge(call.dataSource),
        call.input && h("details", { class: "excerpt" }, h("summary", {}, call.input), h("pre", {}, call.input)),
      ],
      call.success
        ? call.confidence === "low"
          ? badge(t("not-sure"))
          : badge("OK", "good")
        : [
            h("span", { class: "refusal" }, reasonText(call.reason)),
            h("div", { class: "quiet" }, call.cause),
            teaching(call),
          ],
      duration(call.latencyMs),
      call.tokens || "",
    ]);
    const headings = [t("when"), t("who"), t("call"), t("outcome"), t("time"), t("tokens")];
    const none = t("no-calls-match-widen");
    return { count, content: count ? table(headings, rows, [false, false, false, false, true, true]) : empty(none) };
  });

export const logView = () =>
  loading(async () => {
    /** @type {{people: Person[]}} */
    const { people } = await get("admin/people?limit=1000");
    const [filters, results, all] = [address().params, h("div"), ["", t("all")]];
    /** @type {(key: string, value: string) => void} */
    const set = (key, value) => {
      const replaces = key === "q" && filters.has(key);
      if (value) filters.set(key, value);
      else filters.delete(key);
      remember(filters, replaces);
      fill(results, entries(filters));
    };
    /** @type {(label: string, key: string, options: string[][]) => HTMLElement} */
    const choice = (label, key, options) =>
      field(
        label,
        select([all, ...options], filters.get(key) ?? "", (value) => set(key, value)),
      );
    /** @type {(label: string, key: string, type: string) => HTMLElement} */
    const input = (label, key, type) => {
      let timer = 0;
      const oninput = () => {
        clearTimeout(timer);
        timer = setTimeout(() => own.isConnected && set(key, own.value.trim()), PAUSE_MS);
      };
      const own = h("input", { type, value: filters.get(key) ?? "", oninput });
      return field(label, own);
    };
    // These come only with a link from the report.
    const [reason, scenario] = [filters.get("reason"), filters.get("scenario")];
    fill(results, entries(filters));
    const controls = h(
      "div",
      { class: "actions" },
      input(t("text"), "q", "search"),
      input(t("from"), "from", "date"),
      input(t("to"), "to", "date"),
      choice(
        t("person"),
        "user",
        people.map(({ _id, name }) => [_id, name]),
      ),
      choice(t("kind"), "kind", kinds()),
      choice(t("outcome"), "success", [
        ["true", t("succeeded")],
        ["false", t("failed")],
      ]),
      choice(t("confidence"), "confidence", [
        ["high", t("sure")],
        ["low", t("not-sure")],
      ]),
      reason && choice(t("reason"), "reason", [[reason, reasonText(reason)]]),
      scenario && choice(t("scenario"), "scenario", [[scenario, scenarioText(scenario)]]),
    );
    return [loading(failedJobs), controls, results];
  });
