// The parts that pages are made of.

import { fill, h, keepingFocus, whileShown } from "./dom.js";
import { failureText } from "./errors.js";
import { t } from "./words.js";

/** @type {(error: unknown, retry?: () => unknown) => HTMLElement} */
export function problem(error, retry) {
  const again = retry && h("button", { type: "button", onclick: retry }, t("try-again"));
  return h("p", { class: "problem", role: "alert" }, h("span", {}, failureText(error)), again);
}

/** @type {(...children: Child[]) => HTMLElement} */
export const empty = (...children) => h("p", { class: "empty" }, children);

/** @type {(text: string, tone?: string) => HTMLElement} */
export const badge = (text, tone = "") => h("span", { class: `badge ${tone}` }, text);

/** A cell that is a number is set to the right. @type {(headings: Child[], rows: Child[][], numeric?: boolean[]) => HTMLElement} */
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

/** @type {(skip: number, limit: number, count: number, go: (skip: number) => unknown, id?: string) => Child} */
export function pager(skip, limit, count, go, id = "pager") {
  const to = (/** @type {string} */ label, /** @type {number} */ next) =>
    h(
      "button",
      { type: "button", id: `${id}-${next < skip}`, disabled: next < 0 || next >= count, onclick: () => go(next) },
      label,
    );
  const range = h("span", { class: "quiet" }, `${skip + 1}–${Math.min(skip + limit, count)} / ${count}`);
  return (
    count > limit && h("div", { class: "actions" }, to(t("previous"), skip - limit), range, to(t("next"), skip + limit))
  );
}

/** @type {(title: Child, ...children: Child[]) => HTMLElement} */
export const page = (title, ...children) => h("div", { class: "page" }, h("h1", {}, title), children);

/**
 * A region that shows what `load` gives, or that it is loading, or why it failed. The event `on` loads it again.
 * @type {(load: (reload: () => Promise<void>) => Promise<Child>, on?: string) => HTMLElement}
 */
export function loading(load, on) {
  const region = h("div", { class: "region" }, h("p", { class: "waiting", role: "status" }, t("loading")));
  /** @returns {Promise<void>} */
  const reload = () =>
    load(reload).then(
      (content) => keepingFocus(region, content),
      (error) => fill(region, problem(error, reload)),
    );
  if (on) whileShown(region, { on }, reload);
  reload();
  return region;
}

let pagers = 0;

/** A region with one page of something, and buttons for the others. @type {(limit: number, load: (skip: number) => Promise<{count: number, content: Child}>) => HTMLElement} */
export function paged(limit, load) {
  const id = `pager-${++pagers}`;
  let skip = 0;
  return loading(async (reload) => {
    const { count, content } = await load(skip);
    const go = (/** @type {number} */ next) => {
      skip = next;
      reload();
    };
    return [content, pager(skip, limit, count, go, id)];
  });
}

/** With no content, it says what would be there. @type {(title: string, button: Child, content: Child, about: string) => Child} */
export const section = (title, button, content, about) => [
  h("div", { class: "actions" }, h("h2", {}, title), h("span", { class: "end" }, button)),
  content || empty(about),
];

/** What is hidden looks like what is missing, on purpose. */
export const notFound = () =>
  empty(
    h("span", {}, t("there-is-nothing-at")),
    h(
      "span",
      { class: "actions" },
      h("button", { type: "button", onclick: () => history.back() }, t("go-back")),
      h("a", { href: "#/data" }, t("see-the-data")),
    ),
  );

/** `share` is from 0 to 1. @param {number} share */
export function bar(share) {
  const element = h("span", { class: "bar" });
  element.style.setProperty("--share", `${100 * share}%`);
  return element;
}

export const toasts = h("div", { class: "toast", role: "status" });

/** Says what has just been done, until it is closed or the next one comes. @param {Child[]} content */
export function toast(...content) {
  const close = h(
    "button",
    { type: "button", class: "plain", "aria-label": t("close"), onclick: () => fill(toasts) },
    "×",
  );
  fill(toasts, content.length > 0 && h("div", { class: "actions" }, content, close));
}
