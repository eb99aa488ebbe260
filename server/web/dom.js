// Building elements. Nothing here parses HTML, so text can only ever be text.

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

/** Fills an element anew, and leaves the focus, the scrolling and any open editor as they were. @type {(element: Element, ...children: Child[]) => void} */
export function keepingFocus(element, ...children) {
  const focused = element.contains(document.activeElement) ? document.activeElement : null;
  const [scrolled, editors] = [element.querySelector(".scroll")?.scrollLeft ?? 0, element.querySelectorAll(".editing")];
  fill(element, children);
  for (const editor of editors) {
    editor.classList.add("outdated");
    document.getElementById(editor.id)?.replaceWith(editor);
  }
  element.querySelector(".scroll")?.scrollTo(scrolled, 0);
  const successor = focused?.isConnected ? focused : document.getElementById(focused?.id ?? "");
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}

/**
 * Does `work` on an event of the window, or at an interval while the tab is in view, until the element has gone.
 * @type {(element: Element, when: {on: string} | {every: number}, work: (event?: Event) => unknown) => void}
 */
export function whileShown(element, when, work) {
  const run = (/** @type {Event | undefined} */ event) => (element.isConnected ? work(event) : stop());
  const timer = "every" in when ? setInterval(() => document.hidden || run(undefined), when.every) : undefined;
  const stop = () => ("on" in when ? removeEventListener(when.on, run) : clearInterval(timer));
  if ("on" in when) addEventListener(when.on, run);
}
