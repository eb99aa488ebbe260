// The call log's figures, as charts.

import { get } from "./api.js";
import { empty, h, loading, table } from "./dom.js";
import { duration, number, scenarioText, t } from "./words.js";

/** @type {(share: number) => HTMLElement} */
function bar(share) {
  const element = h("span", { class: "bar" });
  element.style.setProperty("--share", `${100 * share}%`);
  return element;
}

/** @type {(label: string, value: string, note?: string) => HTMLElement} */
const figure = (label, value, note) =>
  h("div", {}, h("span", { class: "quiet" }, label), h("b", {}, value), h("small", {}, note));

/** @param {CallReport} report */
function days({ from, to, tokens }) {
  const used = new Map(tokens.days.map(({ date, tokens }) => [date, tokens]));
  const most = Math.max(1, ...used.values());
  const columns = [];
  for (const day = new Date(from); day <= new Date(to); day.setUTCDate(day.getUTCDate() + 1)) {
    const date = day.toISOString().slice(0, 10);
    columns.push(h("span", { title: `${date}: ${number(used.get(date) ?? 0)}` }, bar((used.get(date) ?? 0) / most)));
  }
  const label = [...used].map(([date, tokens]) => `${date}: ${tokens}`).join(", ");
  const axis = h(
    "div",
    { class: "axis quiet" },
    h("span", {}, from),
    h("span", {}, `${t("highest", "suurim")} ${number(most)}`),
    h("span", {}, to),
  );
  return [h("div", { class: "columns", role: "img", "aria-label": label }, columns), axis];
}

export const reportView = () =>
  loading(async () => {
    /** @type {CallReport} */
    const report = await get("admin/report");
    const { scenarios, failures, latencyMs, tokens, proposals } = report;
    if (scenarios.length === 0)
      return empty(
        t(
          "There were no calls in the last 30 days. Ask something in the chat.",
          "Viimase 30 päeva jooksul päringuid ei olnud. Küsi midagi vestluses.",
        ),
      );
    const rates = scenarios.map(({ scenario, successRate, succeeded, total }) => [
      h("span", {}, scenarioText(scenario)),
      h("span", { class: "track" }, bar(successRate)),
      h("span", { class: "quiet" }, `${Math.round(100 * successRate)}% · ${succeeded}/${total}`),
    ]);
    const { proposed, confirmed, rejected, undone } = proposals;
    const causes = failures.map(({ scenario, reason, count }) => [
      scenarioText(scenario),
      h("code", {}, reason),
      count,
    ]);
    return [
      h(
        "div",
        { class: "figures" },
        figure(
          t("Tokens this month", "Tokeneid sel kuul"),
          number(tokens.thisMonth),
          tokens.limit === null ? t("no limit", "limiiti ei ole") : `/ ${number(tokens.limit)}`,
        ),
        figure(
          t("Median reply", "Vastuse mediaanaeg"),
          latencyMs ? duration(latencyMs.p50) : "–",
          latencyMs ? `p95 ${duration(latencyMs.p95)}` : "",
        ),
        figure(
          t("Proposals", "Ettepanekuid"),
          number(proposed),
          t(
            `${confirmed} confirmed, ${rejected} discarded, ${undone} undone`,
            `${confirmed} kinnitatud, ${rejected} loobutud, ${undone} tagasi võetud`,
          ),
        ),
      ),
      h("h2", {}, t("Success rate, last 30 days", "Õnnestumine, viimased 30 päeva")),
      h("div", { class: "rates" }, rates),
      h("h2", {}, t("Tokens by day", "Tokenid päevade kaupa")),
      days(report),
      causes.length > 0 && [
        h("h2", {}, t("Failures", "Tõrked")),
        table([t("Scenario", "Stsenaarium"), t("Reason", "Põhjus"), t("Count", "Arv")], causes, [false, false, true]),
      ],
    ];
  });
