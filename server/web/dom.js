// Building elements. Nothing here parses HTML, so text can only ever be text.

import { ApiError } from "./api.js";
import { explain, t, valueText } from "./words.js";

/** @param {Child} child @returns {(Node | string)[]} */
function nodes(child) {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (child === false || child === null || child === undefined) return [];
  return [child instanceof Node ? child : String(child)];
}

/** @type {(element: Element, ...children: Child[]) => void} */
export const fill = (element, ...children) => element.replaceChildren(...nodes(children));

/**
 * An attribute that is a function is a listener, and one that is false is left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | undefined | ((event: Event) => unknown)>} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, children);
  return element;
}

/** @type {(error: unknown, retry?: () => unknown) => HTMLElement} */
export function problem(error, retry) {
  const text = error instanceof ApiError ? explain(error.failure) : String(error);
  const again = retry && h("button", { type: "button", onclick: retry }, t("Try again", "Proovi uuesti"));
  return h("p", { class: "problem", role: "alert" }, h("span", {}, text), again);
}

/** @type {(...children: Child[]) => HTMLElement} */
export const empty = (...children) => h("p", { class: "empty" }, children);

/** @type {(text: string, tone?: string) => HTMLElement} */
export const badge = (text, tone = "") => h("span", { class: `badge ${tone}` }, text);

/**
 * A region that shows what `load` gives, or that it is loading, or why it failed.
 * @param {(reload: () => Promise<void>) => Promise<Child>} load
 */
export function loading(load) {
  const region = h("div", { class: "region" }, h("p", { class: "waiting", role: "status" }, t("Loading…", "Laadin…")));
  /** @returns {Promise<void>} */
  const reload = () =>
    load(reload).then(
      (content) => fill(region, content),
      (error) => fill(region, problem(error, reload)),
    );
  reload();
  return region;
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

/** An action that cannot be taken back, and so asks first. @type {(label: string, question: string, work: () => Promise<unknown>) => HTMLElement} */
export const destructive = (label, question, work) => action(label, async () => confirm(question) && work(), "danger");

/** A cell that is a number is set to the right. @type {(headings: string[], rows: Child[][], numeric?: boolean[]) => HTMLElement} */
export function table(headings, rows, numeric = []) {
  const look = (/** @type {number} */ place) => numeric[place] && "number";
  const head = h(
    "tr",
    {},
    headings.map((heading, place) => h("th", { scope: "col", class: look(place) }, heading)),
  );
  const body = rows.map((row) =>
    h(
      "tr",
      {},
      row.map((cell, place) => h("td", { class: look(place) }, cell)),
    ),
  );
  return h("div", { class: "scroll", tabindex: 0 }, h("table", {}, h("thead", {}, head), h("tbody", {}, body)));
}

/** A new entity has only a tempId, and so no page yet. @type {(id: string | undefined, text: string) => Child} */
export const entityLink = (id, text) =>
  id && /^[0-9a-f]{24}$/.test(id) ? h("a", { href: `#/entity/${id}` }, text) : text;

/** @param {Value[] | undefined} values @returns {Child} */
export function valueList(values) {
  return (values ?? []).map((value, place) => [
    place > 0 && ", ",
    entityLink(value.reference, valueText(value)),
    value.language && h("small", {}, ` ${value.language}`),
    value.generated && h("small", {}, t(" (automatic)", " (automaatne)")),
  ]);
}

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

/** @type {(skip: number, limit: number, count: number, go: (skip: number) => unknown) => Child} */
export function pager(skip, limit, count, go) {
  const to = (/** @type {string} */ label, /** @type {number} */ next) =>
    h("button", { type: "button", disabled: next < 0 || next >= count, onclick: () => go(next) }, label);
  const range = h("span", { class: "quiet" }, `${skip + 1}–${Math.min(skip + limit, count)} / ${count}`);
  return (
    count > limit &&
    h(
      "div",
      { class: "actions" },
      to(t("Previous", "Eelmised"), skip - limit),
      range,
      to(t("Next", "Järgmised"), skip + limit),
    )
  );
}

/** @type {(title: Child, ...children: Child[]) => HTMLElement} */
export const page = (title, ...children) => h("div", { class: "page" }, h("h1", {}, title), children);

/**
 * A form that is busy while its work runs, and shows a failure under its button.
 * @type {(label: string, work: () => Promise<unknown>, ...fields: Child[]) => HTMLFormElement}
 */
export function form(label, work, ...fields) {
  const [button, notice] = [h("button", { type: "submit", class: "primary" }, label), h("div", { class: "notice" })];
  const onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    if (button.ariaDisabled === "true") return;
    button.ariaDisabled = "true";
    fill(notice);
    await work().catch((error) => fill(notice, problem(error)));
    button.ariaDisabled = "false";
  };
  return h("form", { class: "form", onsubmit }, fields, button, notice);
}

/**
 * Asks before doing `work`. Resolves once the dialog has closed, either way.
 * @type {(title: string, label: string, work: () => Promise<unknown>, ...content: Child[]) => Promise<void>}
 */
export function ask(title, label, work, ...content) {
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, t("Cancel", "Loobu"));
  const question = form(label, () => work().then(() => dialog.close()), content);
  question.querySelector("[type=submit]")?.after(cancel);
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { "aria-label": title }, h("h2", {}, title), question);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.remove())));
}
