// A confirmation card: what would change, the decision, and what came of it.

import { call } from "./api.js";
import { action, badge, entityLink, fill, h, table, valueList } from "./dom.js";
import { explain, propertyText, t, when } from "./words.js";

/** @type {(before: Child, after: Child, had: unknown, has: unknown) => Child[]} */
const sides = (before, after, had, has) => [had ? h("del", {}, before) : "–", has ? h("ins", {}, after) : "–"];

/** @type {(changes: Change[], made: Names) => HTMLElement} */
function diff(changes, made) {
  const rows = changes.map(({ entity, name, property, before, after }, place) => {
    const title = entityLink(made[entity] ?? entity, name ?? t("New entity", "Uus objekt"));
    const headings = [title, t("Before", "Enne"), t("After", "Pärast")].map((heading) =>
      h("th", { scope: "col" }, heading),
    );
    const cells = [propertyText(property), ...sides(valueList(before), valueList(after), before.length, after.length)];
    return [
      entity !== changes[place - 1]?.entity && h("tr", {}, headings),
      h(
        "tr",
        {},
        cells.map((cell) => h("td", {}, cell)),
      ),
    ];
  });
  return h("table", { class: "diff" }, h("tbody", {}, rows));
}

/** @type {(card: Card, index: number) => Child} */
function outcome({ outcome, status }, index) {
  if (!outcome || status === "undone") return null;
  if (index < outcome.results.length) return badge(t("Applied", "Tehtud"), "good");
  return outcome.error?.index === index
    ? badge(t("Failed", "Ebaõnnestus"), "bad")
    : badge(t("Skipped", "Vahele jäetud"));
}

/** @type {(card: Card, index: number, title: string, ...content: Child[]) => HTMLElement} */
function step(card, index, title, ...content) {
  const error = card.outcome?.error;
  const failure =
    error?.index === index &&
    h("p", { class: "problem" }, explain(error), t(" Ask again for a fresh proposal.", " Küsi uut ettepanekut."));
  return h("li", {}, h("p", { class: "step" }, h("span", {}, title), outcome(card, index)), failure, content);
}

/** @type {(card: Card, operation: Operation, index: number) => HTMLElement} */
function operationStep(card, { description, changes = [], effects = [], warnings = [], bulk }, index) {
  const results = card.status === "confirmed" ? (card.outcome?.results ?? []) : [];
  const made = Object.fromEntries(results.map(({ tempId, _id }) => [tempId, _id ?? tempId]));
  return step(
    card,
    index,
    description,
    changes.length > 0 && diff(changes, made),
    bulk &&
      h(
        "p",
        { class: "quiet" },
        t(`This is a sample. ${bulk.count} entities change.`, `See on valim. Muutub ${bulk.count} objekti.`),
      ),
    effects.length > 0 && [
      h("p", { class: "quiet" }, t("Knock-on effects", "Kaasnevad muutused")),
      diff(effects, made),
    ],
    warnings.map(({ message, hint }) => h("p", { class: "warning" }, `${message}; ${hint}`)),
  );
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
  const title = after
    ? `${t("Publish the API", "Avalda API")} ${after.path}`
    : `${t("Remove the API", "Eemalda API")} ${before?.path}`;
  return step(
    card,
    card.operations.length,
    title,
    table([t("Setting", "Seade"), t("Before", "Enne"), t("After", "Pärast")], rows),
  );
}

/** @param {Card} card */
function state({ status, outcome }) {
  if (status === "confirmed" && outcome?.error) {
    return outcome.results.length
      ? t("Partly applied", "Osaliselt tehtud")
      : t("Nothing was applied", "Midagi ei muudetud");
  }
  return {
    pending: t("Review this change", "Vaata muudatus üle"),
    confirming: t("Apply again to finish", "Lõpetamiseks rakenda uuesti"),
    confirmed: t("Change applied", "Muudatus tehtud"),
    rejected: t("Discarded", "Loobutud"),
    replaced: t("Replaced by a newer proposal", "Asendatud uuema ettepanekuga"),
    expired: t("Expired. Ask again if you still want it", "Aegunud. Küsi uuesti, kui seda veel soovid"),
    undone: t("Undone", "Tagasi võetud"),
  }[status];
}

/** @type {(card: Card, changed: (card: Card) => void) => Child} */
function controls(card, changed) {
  const atomic = h("input", { type: "checkbox", checked: true });
  const decide = (/** @type {string} */ decision) => async () =>
    changed((await call("POST", `ai/cards/${card._id}/${decision}`, { atomic: atomic.checked })).card);
  const undo = async () => {
    await call("POST", `ai/executions/${card.outcome?.executionId}/undo`);
    changed({ ...card, status: "undone" });
  };
  if (card.status === "confirmed" && card.outcome?.executionId)
    return h("div", { class: "actions" }, action(t("Undo", "Võta tagasi"), undo));
  if (card.status !== "pending" && card.status !== "confirming") return null;
  return h(
    "div",
    { class: "actions" },
    action(t("Apply", "Rakenda"), decide("confirm"), card.risk === "high" ? "primary danger" : "primary"),
    card.status === "pending" && action(t("Discard", "Loobu"), decide("reject")),
    card.operations.length > 1 && h("label", {}, atomic, t("All or nothing", "Kõik või mitte midagi")),
    h(
      "span",
      { class: "quiet end" },
      `${t("Nothing is applied yet. Waits until", "Midagi pole veel muudetud. Ootab kuni")} ${when(card.expiresAt)}`,
    ),
  );
}

/** @param {Card} first */
export function cardView(first) {
  const element = h("section", { class: "card", tabindex: -1 });
  const show = (/** @type {Card} */ card) => {
    element.dataset.status = card.status;
    const risk =
      card.risk === "high" ? badge(t("High risk", "Suur risk"), "bad") : badge(t("Normal risk", "Tavaline risk"));
    const from = card.agent && badge(`${t("Agent", "Agent")} ${card.agent}`);
    const revoked = card.agentRevoked && badge(t("This agent has been revoked", "See agent on tühistatud"), "bad");
    const steps = card.operations.map((operation, index) => operationStep(card, operation, index));
    const decided = (/** @type {Card} */ next) => {
      show(next);
      element.focus();
      dispatchEvent(new Event("changed"));
    };
    const header = h("header", {}, h("h2", {}, state(card)), from, revoked, risk);
    fill(element, header, h("ol", {}, steps, card.api && apiStep(card, card.api)), controls(card, decided));
  };
  show(first);
  return element;
}
