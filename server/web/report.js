// The call log's figures, as charts.

import { href } from "./address.js";
import { get } from "./api.js";
import { h } from "./dom.js";
import { reasonText } from "./errors.js";
import { bar, empty, loading, table } from "./parts.js";
import { day, duration, number, scenarioText, t } from "./words.js";

/** @type {(label: string, value: string, note?: string) => HTMLElement} */
const figure = (label, value, note) =>
  h("div", {}, h("span", { class: "quiet" }, label), h("b", {}, value), h("small", {}, note));

/** @param {CallReport} report */
function days({ from, to, tokens }) {
  const used = new Map(tokens.days.map(({ date, tokens }) => [date, tokens]));
  const most = Math.max(1, ...used.values());
  const columns = [];
  for (const next = new Date(from); next <= new Date(to); next.setUTCDate(next.getUTCDate() + 1)) {
    const date = next.toISOString().slice(0, 10);
    const [title, link] = [`${day(date)}: ${number(used.get(date) ?? 0)}`, href("admin/log", { from: date, to: date })];
    columns.push(h("a", { title, href: link, tabindex: !used.has(date) && -1 }, bar((used.get(date) ?? 0) / most)));
  }
  const axis = h(
    "div",
    { class: "axis quiet" },
    h("span", {}, day(from)),
    h("span", {}, `${t("highest")} ${number(most)}`),
    h("span", {}, day(to)),
  );
  return [h("div", { class: "columns" }, columns), axis];
}

/** @type {(title: string, all: Use[]) => Child} */
const uses = (title, all) =>
  all.length > 0 && [
    h("h2", {}, title),
    table(
      [t("name"), t("requests"), t("failures"), t("tokens")],
      all.map(({ _id, name, total, failed, tokens }) => [name ?? _id, number(total), number(failed), number(tokens)]),
      [false, true, true, true],
    ),
  ];

export const reportView = () =>
  loading(async () => {
    /** @type {CallReport} */
    const report = await get("admin/report");
    const { scenarios, failures, latencyMs, tokens, proposals, answers } = report;
    if (scenarios.length === 0) return empty(t("there-were-no-calls"));
    const rates = scenarios.map(({ scenario, successRate, succeeded, total }) => [
      h("a", { href: href("admin/log", { scenario: scenario ?? "", from: report.from }) }, scenarioText(scenario)),
      h("span", { class: "track" }, bar(successRate)),
      h("span", { class: "quiet" }, `${Math.round(100 * successRate)}% · ${succeeded}/${total}`),
    ]);
    const { proposed, confirmed, rejected, undone } = proposals;
    const causes = failures.map(({ scenario, reason, count }) => [
      scenarioText(scenario),
      h("a", { href: href("admin/log", { scenario: scenario ?? "", reason, from: report.from }) }, reasonText(reason)),
      count,
    ]);
    return [
      h(
        "div",
        { class: "figures" },
        figure(
          t("tokens-this-month"),
          number(tokens.thisMonth),
          tokens.limit === null ? t("no-limit") : `/ ${number(tokens.limit)}`,
        ),
        figure(
          t("median-reply"),
          latencyMs ? duration(latencyMs.p50) : "–",
          latencyMs ? `p95 ${duration(latencyMs.p95)}` : "",
        ),
        figure(t("answers"), number(answers.high + answers.low), t("answers-in-doubt", answers)),
        figure(
          t("proposals"),
          // A change by hand is counted only when it is confirmed.
          number(Math.max(proposed, confirmed + rejected)),
          t("confirmed-confirmed-rejected-discarded", { confirmed, rejected, undone }),
        ),
      ),
      h("h2", {}, t("success-rate-last-days")),
      h("div", { class: "rates" }, rates),
      h("h2", {}, t("tokens-by-day")),
      days(report),
      causes.length > 0 && [
        h("h2", {}, t("failures")),
        table([t("scenario"), t("reason"), t("count")], causes, [false, false, true]),
      ],
      uses(t("people"), report.people),
      uses(t("agents"), report.agents),
      uses(t("apps"), report.apps),
      uses(t("published-apis"), report.apis),
    ];
  });
