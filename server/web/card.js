// A confirmation card: what would change, the decision, and what came of it.

import { ApiError, call, get } from "./api.js";
import { rest } from "./connect.js";
import { operationDiff, sides, wholeDiff } from "./diff.js";
import { fill, h, whileShown } from "./dom.js";
import { explain } from "./errors.js";
import { action, notAtOnce } from "./forms.js";
import { newKey } from "./keys.js";
import { badge, loading, problem, table } from "./parts.js";
import { revise } from "./revision.js";
import { t, when } from "./words.js";

const POLL_MS = 4000;

/** The keys that confirmations on this page have brought, by card and step. @type {Map<string, (string | undefined)[]>} */
const keys = new Map();

/** @type {(card: Card, index: number) => boolean} */
const isDone = ({ status, outcome }, index) => status === "confirmed" && index < (outcome?.results.length ?? 0);

/** @type {(card: Card, index: number) => Child} */
function outcome({ outcome, status }, index) {
  if (!outcome || status === "undone") return null;
  if (index < outcome.results.length) return badge(t("applied"), "good");
  return outcome.error?.index === index ? badge(t("failed"), "bad") : badge(t("skipped"));
}

/** @type {(card: Card, index: number, title: string, ...content: Child[]) => HTMLElement} */
function step(card, index, title, ...content) {
  const error = card.outcome?.error;
  const failure = error?.index === index && h("p", { class: "problem" }, explain(error), " ", t("ask-again-for-a"));
  return h("li", {}, h("p", { class: "step" }, h("span", {}, title), outcome(card, index)), failure, content);
}

/** @type {(card: Card, operation: Operation, index: number) => HTMLElement} */
function operationStep(card, operation, index) {
  const results = card.status === "confirmed" ? (card.outcome?.results ?? []) : [];
  const made = Object.fromEntries(results.map(({ tempId, _id }) => [tempId, _id ?? tempId]));
  const whole = card.status === "pending" && operation.bulk && wholeDiff(card, index);
  const result = results[index]?.result ?? operation.result;
  return step(card, index, operation.description, operationDiff({ ...operation, result }, made), whole);
}

/** @type {(card: Card, api: NonNullable<Card["api"]>) => HTMLElement} */
function apiStep(card, { before, after }) {
  const texts = (/** @type {object} */ api = {}) =>
    new Map(
      Object.entries(api).map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)]),
    );
  const [had, has] = [texts(before), texts(after)];
  const changed = [...new Set([...has.keys(), ...had.keys()])].filter(
    (name) => name !== "_id" && had.get(name) !== has.get(name),
  );
  const rows = changed.map((name) => [name, ...sides(had.get(name), has.get(name), had.has(name), has.has(name))]);
  const path = (after ?? before)?.path ?? "";
  const title = after ? t("publish-the-api-path", { path }) : t("remove-the-api-path", { path });
  const isLive = isDone(card, card.operations.length) && after?.live && after.protocols.includes("REST");
  const call = isLive && !card.tasks?.some(({ app }) => app) && rest(after, "KEY");
  return step(card, card.operations.length, title, table([t("setting"), t("before"), t("after")], rows), call);
}

/** The key is there only in the reply to the confirmation. @type {(ids: string[], key?: string) => Child} */
const issued = (ids, key) => [
  key ? newKey(key) : h("p", { class: "quiet" }, t("key-was-shown")),
  loading(async () => {
    /** @type {{apis: PublishedApi[]}} */
    const { apis } = await get("admin/apis");
    const own = apis.filter(({ _id, protocols }) => ids.includes(_id) && protocols.includes("REST"));
    return own.map((api) => rest(api, key ?? "KEY"));
  }),
];

/** @type {(card: Card, task: Task, place: number) => HTMLElement} */
function taskStep(card, { op, description, entry, question, grants, changes, bulk }, place) {
  const index = card.operations.length + (card.api ? 1 : 0) + place;
  const settings = Object.entries(entry ?? question ?? { ...grants, apis: undefined });
  const rows = settings.map(([name, value]) => [name, `${value ?? ""}`]).filter(([, text]) => text);
  return step(
    card,
    index,
    description,
    changes ? operationDiff({ op, changes, bulk }) : rows.length > 0 && table([t("setting"), t("value")], rows),
    op === "issue_key" && grants && isDone(card, index) && issued(grants.apis, keys.get(card._id)?.[index]),
  );
}

/** @param {Card} card */
function state({ status, outcome }) {
  if (status === "confirmed" && outcome?.error) {
    return outcome.results.length ? t("partly-applied") : t("nothing-was-applied");
  }
  return {
    pending: t("review-this-change"),
    confirming: t("apply-again-to-finish"),
    confirmed: t("change-applied"),
    rejected: t("discarded"),
    replaced: t("replaced-by-a-newer"),
    expired: t("expired-ask-again-if"),
    undone: t("undone"),
  }[status];
}

const isUndecided = (/** @type {Card} */ { status }) => status === "pending" || status === "confirming";

class CardView {
  element = h("section", { class: "card", tabindex: -1 });
  /** A decision was sent, and no answer came. */
  isInDoubt = false;
  /** How many readings have begun, so that a slow one cannot overwrite a newer. */
  readings = 0;

  /** @param {Card} card */
  constructor(card) {
    this.card = card;
    this.show();
    // It may be decided on, undone or expire elsewhere.
    const poll = () => (isUndecided(this.card) || this.isInDoubt) && this.refresh();
    whileShown(this.element, { every: POLL_MS }, poll);
    whileShown(
      this.element,
      { on: "focus" },
      () => (isUndecided(this.card) || this.card.status === "confirmed") && this.refresh(),
    );
  }

  /** Says whether the card is now known to be another than was shown. */
  async refresh() {
    const reading = ++this.readings;
    /** @type {Card | undefined} */
    const card = await get(`ai/cards/${this.card._id}`).catch(() => undefined);
    if (!card || reading !== this.readings) return false;
    const differs = card.status !== this.card.status;
    if (differs || this.isInDoubt) this.become(card);
    return differs;
  }

  /** @param {Card} card */
  become(card) {
    const hadFocus = this.element.contains(document.activeElement);
    const brought = card.outcome?.results.map(({ key }) => key);
    if (brought?.some(Boolean)) keys.set(card._id, brought);
    this.readings++;
    this.card = card;
    this.isInDoubt = false;
    this.show(true);
    if (hadFocus) this.element.focus();
    dispatchEvent(new Event("changed"));
  }

  /** A refusal often means that the card has moved on, and then that is what is shown. @param {() => Promise<Card>} request */
  async decide(request) {
    try {
      this.become(await request());
    } catch (error) {
      if (error instanceof ApiError && (error.failure.code === "unreachable" || error.failure.statusCode >= 500)) {
        this.isInDoubt = true;
        this.show();
      }
      if (!(await this.refresh()) && !this.isInDoubt) this.element.append(problem(error));
    }
  }

  controls() {
    const { _id, status, outcome, risk, operations, expiresAt } = this.card;
    const atomic = h("input", { type: "checkbox", checked: true });
    const decide = (/** @type {string} */ decision) => () =>
      this.decide(async () => (await call("POST", `ai/cards/${_id}/${decision}`, { atomic: atomic.checked })).card);
    const undo = () =>
      this.decide(async () => {
        await call("POST", `ai/executions/${outcome?.executionId}/undo`);
        return { ...this.card, status: "undone" };
      });
    const correct = async () => {
      const card = await revise(this.card);
      if (card) this.become(card);
    };
    if (this.isInDoubt) return h("span", { class: "waiting" }, t("no-answer-came-finding"));
    if (status === "confirmed" && outcome?.executionId) return h("span", { class: "end" }, action(t("undo"), undo));
    if (!isUndecided(this.card)) return null;
    const until = when(expiresAt);
    return [
      action(t("apply"), decide("confirm"), risk === "high" ? "primary danger" : "primary"),
      status === "pending" && operations.length > 0 && action(t("correct"), correct),
      status === "pending" && action(t("discard"), decide("reject")),
      operations.length > 1 && h("label", { class: "check" }, atomic, t("all-or-nothing")),
      status === "pending" && h("span", { class: "quiet end" }, t("nothing-is-applied-yet", { until })),
    ];
  }

  show(hasJustChanged = false) {
    const { card } = this;
    this.element.dataset.status = card.status;
    const risk = card.risk === "high" ? badge(t("high-risk"), "bad") : badge(t("normal-risk"));
    const from = card.agent && badge(t("agent-source", { source: card.agent }));
    const revoked = card.agentRevoked && badge(t("this-agent-has-been"), "bad");
    const steps = card.operations.map((operation, index) => operationStep(card, operation, index));
    const [header, controls] = [h("header", {}, h("h2", {}, state(card)), from, revoked, risk), this.controls()];
    fill(
      this.element,
      header,
      h(
        "ol",
        {},
        steps,
        card.api && apiStep(card, card.api),
        card.tasks?.map((task, place) => taskStep(card, task, place)),
      ),
      controls && h("div", { class: "actions" }, controls),
    );
    if (hasJustChanged) this.element.querySelectorAll("button").forEach(notAtOnce);
  }
}

/** @param {Card} card */
export const cardView = (card) => new CardView(card).element;
