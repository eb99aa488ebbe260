// The answer to a question: how sure it is, each of its readings, and "Right" and "Wrong".

import { call, get } from "./api.js";
import { fill, h } from "./dom.js";
import { action } from "./forms.js";
import { markdown } from "./markdown.js";
import { result } from "./result.js";
import { pinButton } from "./saved.js";
import { t } from "./words.js";

/** @typedef {{question: string, names?: Names, source?: string, verdicts: Feedback[]}} Asked */

/** The person's own. A conversation is shown without them if they cannot be had. @returns {Promise<Feedback[]>} */
export const loadVerdicts = () =>
  get("ai/feedback").then(
    ({ feedback }) => feedback,
    () => [],
  );

/** Pressing the one that is in force takes it back. @type {(sql: string, asked: Asked, rightLabel: string) => HTMLElement} */
function verdictButtons(sql, { question, source, verdicts }, rightLabel) {
  const element = h("span", { class: "verdict" });
  /** @param {Feedback[]} all */
  const show = (all) => {
    const given = all.find((own) => own.sql === sql && own.question === question.trim() && own.source === source);
    const button = (/** @type {string} */ label, /** @type {string} */ verdict) => {
      const isPressed = given?.verdict === verdict;
      const press = async () => {
        if (isPressed) await call("DELETE", `ai/feedback/${given._id}`);
        else await call("POST", "ai/feedback", { question, sql, source, verdict });
        // A right answer replaces an earlier one, which may be on the page too.
        const detail = await loadVerdicts();
        for (const each of document.querySelectorAll(".verdict"))
          each.dispatchEvent(new CustomEvent("verdicts", { detail }));
        /** @type {HTMLElement | null} */ (element.querySelector(`[data-verdict=${verdict}]`))?.focus();
      };
      const own = action(label, press, "plain");
      Object.assign(own, { ariaPressed: String(isPressed) }).dataset.verdict = verdict;
      return own;
    };
    const note = given && (given.verdict === "right" ? t("remembered-as-an-example") : t("marked-as-wrong"));
    fill(
      element,
      button(rightLabel, "right"),
      button(t("wrong"), "wrong"),
      h("span", { class: "quiet", role: "status" }, note),
    );
  };
  element.addEventListener("verdicts", (event) => show(/** @type {CustomEvent} */ (event).detail));
  show(verdicts);
  return element;
}

/** @type {(answer: Answer, asked: Asked, rightLabel: string) => Child} */
function reading(answer, asked, rightLabel) {
  const { question, names, source } = asked;
  // A read tool's rows have no statement to keep or to judge.
  const actions = question &&
    answer.sql && [
      pinButton({ title: question, sql: answer.sql, source, chart: answer.chart?.kind }),
      verdictButtons(answer.sql, asked, rightLabel),
    ];
  return [
    result(answer, { names, source }, actions),
    answer.how && h("div", { class: "how quiet" }, markdown(answer.how)),
  ];
}

/** It stands above all else of a reply. @param {Answer} [answer] */
export const doubt = (answer) =>
  answer?.confidence === "low" &&
  h("p", { class: "warning" }, h("b", {}, answer.alternative ? t("two-readings") : t("not-sure")));

/** @type {(answer: Answer, asked: Asked) => Child} */
export function readings(answer, asked) {
  if (!answer.alternative) return reading(answer, asked, t("right-answer"));
  return [answer, answer.alternative].map((own, place) =>
    h(
      "section",
      { class: "reading" },
      h("h2", {}, t("reading-number", { number: place + 1 })),
      own.rows.length === 0 && h("p", { class: "quiet" }, t("there-are-no-such")),
      reading(own, asked, t("this-is-what-i-meant")),
    ),
  );
}
