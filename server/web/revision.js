// Correcting a waiting card by hand: its values are changed or an operation is taken out, and it is previewed again.

import { call } from "./api.js";
import { parseNumber } from "./controls.js";
import { h } from "./dom.js";
import { ask, checkbox, field, isTicked } from "./forms.js";
import { decimalSign, propertyText, t } from "./words.js";

/** An operation on more entities than this can only be taken out. */
const MAX_ENTITIES = 20;

/** @typedef {{element: Child, read: () => unknown}} Editor `read` writes what was typed back into the value. */

/** A reference has no editor, since its id means nothing to a person. @type {(value: Given, title: string) => Editor[]} */
function valueEditor(value, title) {
  const label = title + propertyText(value.type);
  if (value.boolean !== undefined) {
    const box = checkbox(label, value.boolean);
    return [{ element: box, read: () => Object.assign(value, { boolean: isTicked(box) }) }];
  }
  if (value.number !== undefined) {
    const input = h("input", {
      inputmode: "decimal",
      required: true,
      value: String(value.number).replace(".", decimalSign),
    });
    const first = input.value;
    const read = async () => input.value !== first && Object.assign(value, { number: await parseNumber(input.value) });
    return [{ element: field(label, input), read }];
  }
  const kinds = /** @type {const} */ (["string", "date", "datetime"]).filter((kind) => value[kind] !== undefined);
  return kinds.map((kind) => {
    const shown = value[kind] ?? "";
    const input = h(shown.includes("\n") ? "textarea" : "input", {
      required: true,
      ...(kind === "date" && { type: "date" }),
    });
    input.value = shown;
    const first = input.value;
    return {
      element: field(label, input),
      read: () => input.value !== first && Object.assign(value, { [kind]: input.value }),
    };
  });
}

/** @param {Operation} operation */
function operationEditor({ op, tempId, params: original, description, changes = [] }) {
  const params = structuredClone(original);
  const items = params.entities ?? [params];
  const nameOf = (/** @type {string | undefined} */ id, /** @type {number} */ place) =>
    changes.find(({ entity }) => entity === (id ?? `${tempId}.${place + 1}`))?.name ?? place + 1;
  const editors = (items.length > MAX_ENTITIES ? [] : items).flatMap((item, place) =>
    (item.properties ?? []).flatMap((value) =>
      valueEditor(value, items.length > 1 ? `${nameOf(item._id, place)}: ` : ""),
    ),
  );
  const kept = checkbox(description, true);
  const values = h(
    "fieldset",
    { class: "plain" },
    editors.map(({ element }) => element),
  );
  kept.addEventListener("change", () => values.toggleAttribute("disabled", !isTicked(kept)));
  const read = async () => {
    if (!isTicked(kept)) return [];
    for (const editor of editors) await editor.read();
    return [{ op, tempId, params }];
  };
  return { element: [kept, values], read };
}

/** Gives the card that has replaced it, or nothing if the dialog was cancelled. @type {(card: Card) => Promise<Card | undefined>} */
export function revise({ _id, operations }) {
  const editors = operations.map(operationEditor);
  const preview = async () => {
    const kept = (await Promise.all(editors.map(({ read }) => read()))).flat();
    if (kept.length === 0) throw t("nothing-is-left");
    return call("POST", `ai/cards/${_id}/revise`, { operations: kept });
  };
  return ask(
    t("correct-this-change"),
    t("preview-again"),
    preview,
    editors.map(({ element }) => element),
  );
}
