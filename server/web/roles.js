// One cell of the grid: a person's role on a type.

import { call } from "./api.js";
import { succeeded } from "./changes.js";
import { h } from "./dom.js";
import { action, ask, select } from "./forms.js";
import { problem } from "./parts.js";
import { rightText, t } from "./words.js";

/**
 * A role is applied at once, unless it is the first on its type, shares more entities, or is that of an owner.
 * `report` gets what came of it, and reads the grid anew.
 * @type {(person: Person, type: RoleType, report: (outcome: Child) => Promise<void>) => HTMLElement}
 */
export function roleCell(person, type, report) {
  const current = person.roles[type.name] ?? "none";
  const change = async (/** @type {string} */ right) => {
    const operations = [{ op: "set_type_access", params: { type: type.name, person: person._id, right } }];
    /** @type {{operations: Operation[], error?: Failure}} */
    const planned = succeeded(await call("POST", "ai/plan", { operations }));
    /** @type {Child} */
    let outcome = null;
    const apply = async () => {
      /** @type {{executionId: string, error?: Failure}} */
      const { executionId } = succeeded(await call("POST", "ai/execute", planned));
      const undo = () => call("POST", `ai/executions/${executionId}/undo`).then(() => report(null));
      const done = `${person.name} · ${type.label}: ${rightText(right)}`;
      outcome = h("p", { class: "actions" }, h("span", {}, done), action(t("undo"), undo));
    };
    const description = h("p", {}, `${planned.operations[0].description}.`);
    const shares = planned.operations[0].changes?.some(({ property }) => property === "_shared_by");
    if (type.managed && right !== "owner" && !shares) await apply();
    else await ask(t("give-this-role"), t("apply"), apply, description);
    return outcome;
  };
  if (person.administrator && !type.managed) return h("span", { class: "quiet" }, "–");
  const rights = new Set(["none", "viewer", "editor", "owner", current]);
  const control = select(
    [...rights].map((right) => [right, rightText(right)]),
    current,
    (right) => {
      control.disabled = true;
      change(right).catch(problem).then(report);
    },
  );
  control.id = `role-${person._id}-${type.name}`;
  control.ariaLabel = `${person.name}: ${type.label}`;
  control.disabled = !type.canGive || person.administrator || person.disabled;
  control.dataset.role = current;
  return control;
}
