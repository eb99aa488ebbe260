// A change made by hand goes the same road as the assistant's: planned, shown, and executed as it was shown.

import { ApiError, call, get } from "./api.js";
import { operationDiff } from "./diff.js";
import { h } from "./dom.js";
import { failureText } from "./errors.js";
import { ALREADY_TOLD, action, notAtOnce, review } from "./forms.js";
import { toast } from "./parts.js";
import { valueList } from "./values.js";
import { plain, t } from "./words.js";

/** @typedef {import("./controls.js").PropertyField} PropertyField */

/** An operation that fails is answered with 200. @template {{error?: Failure}} T @param {T} reply */
export function succeeded(reply) {
  if (reply.error) throw new ApiError(reply.error);
  return reply;
}

/** @param {Operation[]} operations @returns {Promise<Executed>} */
async function execute(operations) {
  /** @type {Executed} */
  const executed = await call("POST", "ai/execute", { operations, atomic: true }).then(succeeded);
  const undo = async () => {
    await call("POST", `ai/executions/${executed.executionId}/undo`);
    toast(t("undone"));
    dispatchEvent(new Event("edited"));
  };
  const what = operations.length === 1 && h("span", { class: "quiet" }, operations[0].description);
  toast(t("saved"), what, notAtOnce(action(t("undo"), undo)));
  dispatchEvent(new Event("edited"));
  return executed;
}

/** At most one value goes, and one comes. @param {Change} change */
function isOneValue({ action, before, after }) {
  const [had, has] = [before, after].map((values) => values.map((value) => JSON.stringify(given("", value))));
  const [gone, come] = [had.filter((text) => !has.includes(text)), has.filter((text) => !had.includes(text))];
  return action === "update" && gone.length <= 1 && come.length <= 1;
}

/**
 * A change of one value is applied at once, and any other after its diff. It gives nothing if the person cancels.
 * @type {(requested: object[], type: EntityType | undefined) => Promise<Executed | undefined>}
 */
export async function submit(requested, type) {
  /** @type {{operations: Operation[]}} */
  const { operations } = await call("POST", "ai/plan", { operations: requested }).then(succeeded);
  const [changes, { warnings, bulk }] = [operations.flatMap(({ changes = [] }) => changes), operations[0]];
  if (changes.length <= 1 && changes.every(isOneValue) && !warnings?.length && !bulk) return execute(operations);
  const labels = Object.fromEntries(type?.properties.map(({ name, label }) => [name, label]) ?? []);
  const steps = operations.map((operation) =>
    h("div", { class: "region" }, h("p", {}, operation.description), operationDiff(operation, {}, labels)),
  );
  return review(t("review-this-change"), t("apply"), () => execute(operations), steps);
}

/** A value as an operation takes it. @type {(property: string, value: Value) => Record<string, unknown>} */
export function given(property, { reference, string, number, boolean, date, datetime, language }) {
  const content = reference ? { reference } : { string, number, boolean, date: date?.slice(0, 10), datetime };
  return { type: property, ...content, language };
}

/** What turns the stored values of a property into the wanted ones. @type {(property: string, stored: Value[], wanted: Value[]) => Edit} */
export function edit(property, stored, wanted) {
  const [old, text] = [[...stored], (/** @type {Value} */ value) => JSON.stringify(given(property, value))];
  const take = (/** @type {(value: Value) => boolean} */ fits) => old.splice(old.findIndex(fits) >>> 0, 1)[0];
  const added = wanted.filter((value) => !take((own) => text(own) === text(value)));
  const properties = added.map((value) => ({
    ...given(property, value),
    valueId: take((own) => own.language === value.language)?._id,
  }));
  return { properties, remove: old.map(({ _id }) => _id ?? "") };
}

/** The values of each field. What cannot be read is said beside it. @param {PropertyField[]} fields */
export async function readAll(fields) {
  for (const field of fields) field.refuse();
  const all = await Promise.all(fields.map((field) => field.read().catch((why) => field.refuse(failureText(why)))));
  if (all.includes(undefined)) throw ALREADY_TOLD;
  return /** @type {Value[][]} */ (all);
}

/** Like `submit`, with each refusal beside its field. @type {(operations: object[], type: EntityType, fields: PropertyField[]) => Promise<Executed>} */
export async function submitFields(operations, type, fields) {
  const executed = await submit(operations, type).catch((error) => {
    const problems = error instanceof ApiError ? (error.failure.problems ?? []) : [];
    const placed = problems.filter(({ code, property, message, hint }) => {
      const field = fields.find(({ definition }) => definition.name === property);
      field?.refuse(code === "mandatory" ? t("this-needs-a-value") : plain(`${message}; ${hint}`));
      return field;
    });
    if (placed.length === 0 || placed.length < problems.length) throw error;
  });
  if (!executed) throw ALREADY_TOLD;
  return executed;
}

/** What is stored now, with only the person's own changes to what the field first showed. @type {(field: PropertyField, typed: Value[]) => Value[]} */
function merged({ definition, shown, stored }, typed) {
  if (shown === stored) return typed;
  const text = (/** @type {Value} */ value) => JSON.stringify(given("", value));
  const without = (/** @type {Value[]} */ values, /** @type {Value[]} */ others) =>
    values.filter((value) => !others.map(text).includes(text(value)));
  const [added, removed] = [without(typed, shown), without(shown, typed)];
  const isReplaced = (/** @type {Value} */ { language }) =>
    !definition.list && [...added, ...removed].some((own) => own.language === language);
  return [...without(stored, [...added, ...removed]).filter((value) => !isReplaced(value)), ...added];
}

/**
 * Saves the fields that were changed. If somebody else has changed one meanwhile, that is said beside it, what was typed
 * stays, and saving again replaces their value. Their other languages and list items stay.
 * @type {(id: string, type: EntityType, fields: PropertyField[]) => Promise<void>}
 */
export async function saveFields(id, type, fields) {
  const edits = (await readAll(fields)).map((wanted, place) =>
    edit(fields[place].definition.name, fields[place].stored, merged(fields[place], wanted)),
  );
  const changed = fields.filter((_, place) => edits[place].properties.length + edits[place].remove.length > 0);
  if (changed.length === 0) return;
  /** @type {{entity: Entity}} */
  const { entity } = await get(`entity/${id}`);
  const ids = (/** @type {Value[]} */ values = []) => values.map(({ _id }) => _id).join();
  const overtaken = changed.filter(({ definition, stored }) => ids(entity[definition.name]) !== ids(stored));
  for (const field of overtaken) {
    field.stored = entity[field.definition.name] ?? [];
    const theirs = field.stored.length ? valueList(field.stored, field.definition) : "–";
    field.refuse(t("somebody-has-changed-this"), " ", h("b", {}, theirs));
  }
  if (overtaken.length) throw ALREADY_TOLD;
  const [properties, remove] = [edits.flatMap((own) => own.properties), edits.flatMap((own) => own.remove)];
  const operation = remove.length
    ? { op: "update_each", params: { entities: [{ _id: id, properties, remove }] } }
    : { op: "update_entity", params: { _id: id, properties } };
  await submitFields([operation], type, fields);
}
