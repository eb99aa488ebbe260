// One message of a conversation.

import { doubt, readings } from "./answer.js";
import { ApiError } from "./api.js";
import { cardView } from "./card.js";
import { h } from "./dom.js";
import { markdown } from "./markdown.js";
import { badge, problem } from "./parts.js";
import { duration, t } from "./words.js";

/** @param {Trace[]} steps */
function trace(steps) {
  const kinds = /** @type {Record<string, string>} */ ({
    model: t("model"),
    tool: t("tool"),
    sql: "SQL",
    check: t("check"),
  });
  const line = (/** @type {Trace} */ { kind, name, latencyMs, success, summary, input }) =>
    h(
      "li",
      { class: !success && "failed" },
      h("b", {}, kinds[kind]),
      ` ${name} · ${duration(latencyMs)} · ${summary}`,
      input && h("pre", {}, input),
    );
  const total = duration(steps.reduce((sum, step) => sum + step.latencyMs, 0));
  return h(
    "details",
    { class: "trace" },
    h("summary", {}, `${t("steps")}: ${steps.length} · ${total}`),
    h("ol", {}, steps.map(line)),
  );
}

/** `question` is what a reply answers. @type {(said: Said, context?: {card?: Card, question?: string, verdicts?: Feedback[], retry?: () => unknown}) => Child} */
export function message(said, { card, question = "", verdicts = [], retry } = {}) {
  const { role, content, lead, entities, source, result: answer, earlierResults = [], trace: steps = [], error } = said;
  // The server's note of a decision is for the model. The card itself shows it.
  if (role === "user") return !said.card && h("article", { class: "mine" }, !!source && badge(source), content);
  // What the table or the card shows is left to it: a list, and the closing word that nothing is applied yet.
  let text = lead ?? content;
  if (card) text = content.replace(/^.*:(\n- .*)+/, "").replace(/\n\n.*$/, "");
  const shown = (/** @type {Answer} */ own) => [
    own.title && h("h2", {}, own.title),
    // One of several results is no answer to the whole message.
    readings(own, {
      question: earlierResults.length > 0 ? (own.title ?? "") : question,
      names: own.source ? {} : entities,
      source: own.source ?? source,
      verdicts,
    }),
  ];
  return h(
    "article",
    { class: "reply" },
    earlierResults.length === 0 && doubt(answer),
    markdown(text, entities),
    error && problem(new ApiError(error), retry),
    earlierResults.map((own) => [doubt(own), shown(own)]),
    answer && [earlierResults.length > 0 && doubt(answer), shown(answer)],
    // The text may be a model's own, and claim anything.
    card ? cardView(card) : said.changesNothing && h("div", {}, badge(t("no-changes"))),
    steps.length > 0 && trace(steps),
  );
}
