// One message of a conversation.

import { ApiError } from "./api.js";
import { cardView } from "./card.js";
import { badge, h, problem } from "./dom.js";
import { markdown } from "./markdown.js";
import { result } from "./result.js";
import { duration, t } from "./words.js";

/** @param {Trace[]} steps */
function trace(steps) {
  const kinds = /** @type {Record<string, string>} */ ({
    model: t("Model", "Mudel"),
    tool: t("Tool", "Tööriist"),
    sql: "SQL",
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
    h("summary", {}, `${t("Steps", "Samme")}: ${steps.length} · ${total}`),
    h("ol", {}, steps.map(line)),
  );
}

/** The lines that the server's own list of an answer's rows has at most. */
const LISTED_ROWS = 25;

/** @type {(said: Said, card: Card | undefined, retry?: () => unknown) => Child} */
export function message({ role, content, entities, source, result: answer, trace: steps = [], error }, card, retry) {
  // The server's note of a decision is for the model. The card itself shows it.
  if (role === "user") return !card && h("article", { class: "mine" }, content);
  // What the table or the card shows is left to it: a list, and the closing word that nothing is applied yet.
  const rowList = new RegExp(`(?<=:)(\\n- .*){${Math.min(answer?.rows.length ?? 0, LISTED_ROWS)}}$`);
  let text = content.replace(rowList, "");
  if (card) text = content.replace(/^.*:(\n- .*)+/, "").replace(/\n\n.*$/, "");
  return h(
    "article",
    { class: "reply" },
    markdown(text, entities),
    error && problem(new ApiError(error), retry),
    answer && result(answer, entities, source),
    // The text may be a model's own, and claim anything. A reply has its steps once it is stored, and its card too.
    card ? cardView(card) : !error && steps.length > 0 && h("div", {}, badge(t("No changes", "Muudatusi ei ole"))),
    steps.length > 0 && trace(steps),
  );
}
