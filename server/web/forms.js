// Buttons, fields, forms and dialogs.

import { fill, h } from "./dom.js";
import { problem } from "./parts.js";
import { t } from "./words.js";

/** Longer than the two clicks of a double click are apart. */
const DOUBLE_CLICK_MS = 700;

/** Thrown by a form's work that has said beside the fields what is wrong, or that the person has cancelled. */
export const ALREADY_TOLD = Symbol();

/** When each guarded button opens again. @type {WeakMap<HTMLButtonElement, number>} */
const openings = new WeakMap();

/** For a button that has just appeared or changed under the pointer, which a second click must not hit. @param {HTMLButtonElement} button */
export function notAtOnce(button) {
  button.disabled = true;
  clearTimeout(openings.get(button));
  const opening = setTimeout(() => button.removeAttribute("disabled"), DOUBLE_CLICK_MS);
  openings.set(button, opening);
  return button;
}

/**
 * A button that is busy while its work runs, and shows a failure after its parent.
 * @type {(label: string, work: () => Promise<unknown>, look?: string) => HTMLButtonElement}
 */
export function action(label, work, look = "") {
  /** @type {HTMLElement | undefined} */
  let failure;
  const onclick = async () => {
    if (button.ariaDisabled === "true") return;
    button.ariaDisabled = "true";
    failure?.remove();
    await work().catch((error) => {
      failure = problem(error);
      (button.closest(".actions") ?? button).after(failure);
    });
    button.ariaDisabled = "false";
  };
  const button = h("button", { type: "button", class: look, onclick }, label);
  return button;
}

/** An action that cannot be taken back, and so asks first. @type {(label: string, question: string, work: () => Promise<unknown>, look?: string) => HTMLElement} */
export const destructive = (label, question, work, look = "") =>
  action(label, async () => confirm(question) && work(), `danger ${look}`);

/** @type {(label: string, control: HTMLElement) => HTMLElement} */
export const field = (label, control) => h("label", { class: "field" }, h("span", {}, label), control);

/** @type {(label: Child, checked: boolean) => HTMLElement} */
export const checkbox = (label, checked) =>
  h("label", { class: "check" }, h("input", { type: "checkbox", checked }), label);

/** @type {(options: string[][], value: string, onchange?: (value: string) => unknown) => HTMLSelectElement} */
export function select(options, value, onchange) {
  const items = options.map(([key, text]) => h("option", { value: key, selected: key === value }, text));
  /** @type {HTMLSelectElement} */
  const control = h("select", { onchange: () => onchange?.(control.value) }, items);
  return control;
}

/** @param {HTMLElement | undefined} box */
export const isTicked = (box) => box?.querySelector("input")?.checked ?? false;

/** For the short name of an agent, an app or a source. */
export const codeInput = () =>
  h("input", { required: true, pattern: "[\\w\\-]+", maxlength: 64, title: "a-z 0-9 _ -", autocapitalize: "none" });

/** @type {(label: string, text: string) => HTMLElement} */
export function copyable(label, text) {
  const shown = h("pre", {}, text);
  const copy = async () => {
    getSelection()?.selectAllChildren(shown);
    // There is no clipboard API on plain HTTP, where the selected text can be copied by hand.
    await navigator.clipboard?.writeText(text).then(() => fill(button, t("copied")));
  };
  const button = action(t("copy"), copy, "plain end");
  return h("div", {}, h("div", { class: "actions" }, h("span", { class: "quiet" }, label), button), shown);
}

/**
 * A form that is busy while its work runs, and shows a failure above its button.
 * @type {(label: string, work: () => Promise<unknown>, ...fields: Child[]) => HTMLFormElement}
 */
export function form(label, work, ...fields) {
  const [button, notice] = [h("button", { type: "submit", class: "primary" }, label), h("div", { class: "notice" })];
  const onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    if (button.ariaDisabled === "true") return;
    button.ariaDisabled = "true";
    fill(notice);
    await work().catch((error) => {
      if (error !== ALREADY_TOLD) fill(notice, problem(error));
      const refused = own.querySelector('[aria-invalid="true"]');
      if (refused instanceof HTMLElement) refused.focus();
    });
    button.ariaDisabled = "false";
  };
  const own = h("form", { class: "form", onsubmit }, fields, h("div", { class: "closing" }, notice, button));
  return own;
}

/** Resolves once the dialog has closed. @type {(title: string, content: (close: () => void) => Child) => Promise<void>} */
function dialog(title, content) {
  /** @type {HTMLDialogElement} */
  const element = h(
    "dialog",
    { "aria-label": title },
    h("h2", {}, title),
    content(() => element.close()),
  );
  // Once something is typed, a stray Escape does not discard it.
  element.addEventListener("input", () => element.addEventListener("cancel", (event) => event.preventDefault()), {
    once: true,
  });
  document.body.append(element);
  element.showModal();
  return new Promise((resolve) => element.addEventListener("close", () => resolve(element.remove())));
}

/**
 * Asks before doing `work`. Once the dialog has closed, it gives the work's result, or nothing if the work was not done.
 * @template T
 * @param {string} title @param {string} label @param {() => Promise<T>} work @param {Child[]} content
 */
export async function ask(title, label, work, ...content) {
  /** @type {Promise<T> | undefined} */
  let working;
  await dialog(title, (close) => {
    const start = () => {
      working = work();
      return working.then(close);
    };
    const question = form(label, start, content);
    question.lastElementChild?.append(h("button", { type: "button", onclick: close }, t("cancel")));
    return question;
  });
  // Closing the dialog does not stop a request that is on its way.
  return working?.catch(() => undefined);
}

/** The same for something that has to be read first. It opens where Save was just clicked. @type {typeof ask} */
export function review(title, label, work, ...content) {
  const closed = ask(title, label, work, content);
  const opened = document.body.lastElementChild;
  for (const button of opened?.querySelectorAll(".closing > button") ?? [])
    notAtOnce(/** @type {HTMLButtonElement} */ (button));
  opened?.querySelector("h2")?.setAttribute("tabindex", "-1");
  opened?.querySelector("h2")?.focus();
  return closed;
}

/** @type {(title: string, ...content: Child[]) => Promise<void>} */
export const tell = (title, ...content) =>
  dialog(title, (close) =>
    h("div", { class: "form" }, content, notAtOnce(h("button", { type: "button", onclick: close }, t("close")))),
  );
