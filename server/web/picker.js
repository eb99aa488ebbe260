// Choosing an entity by typing a part of its name.

import { get, types } from "./api.js";
import { fill, h } from "./dom.js";
import { problem } from "./parts.js";
import { searchParams } from "./search.js";
import { lookUpName, nameOf } from "./values.js";
import { t } from "./words.js";

const CHOICES = 8;
const PAUSE_MS = 150;
let pickers = 0;

/** @type {(among: string, words: string) => Promise<{_id: string, name: string, kind?: string}[]>} */
async function find(among, words) {
  const [query, all] = [new URLSearchParams(among), await types()];
  const type = all.find(({ name }) => name === query.get("_type.string"));
  if (!query.has("_type.string") && !query.has("_type.string.in"))
    query.set("_type.string.in", all.map(({ name }) => name).join());
  for (const [key, value] of searchParams(type, words, true)) query.append(key, value);
  query.set("limit", `${CHOICES}`);
  /** @type {{entities: Entity[]}} */
  const { entities } = await get(`entity?${query}`);
  const kind = (/** @type {Entity} */ entity) =>
    type ? undefined : all.find(({ name }) => name === entity._type?.[0].string)?.label;
  return entities.map((entity) => ({ _id: entity._id, name: nameOf(entity, type), kind: kind(entity) }));
}

/** `among` is a query string of `GET /entity`. @type {(among: string, first?: Value) => Control} */
export function referencePicker(among, first) {
  const id = `choices-${++pickers}`;
  const input = h("input", {
    role: "combobox",
    autocomplete: "off",
    "aria-controls": id,
    "aria-expanded": "false",
    maxlength: 60,
    placeholder: t("type-to-search"),
  });
  const list = h("ul", { id, role: "listbox", class: "options", hidden: true });
  let [chosen, timer, searches] = [first?.reference, 0, 0];
  input.value = first?.string ?? "";
  if (chosen && !first?.string)
    lookUpName(chosen).then((name) => {
      if (chosen === first?.reference) input.value = name;
    });

  const open = (/** @type {boolean} */ isOpen) => {
    searches++;
    list.hidden = !isOpen;
    input.ariaExpanded = `${isOpen}`;
  };
  const highlight = (/** @type {Element | null | undefined} */ option) => {
    for (const each of list.children) each.ariaSelected = `${each === option}`;
    input.setAttribute("aria-activedescendant", option?.id ?? "");
  };
  const search = async () => {
    const turn = ++searches;
    const found = await find(among, chosen ? "" : input.value).catch((error) =>
      fill(list, h("li", {}, problem(error))),
    );
    if (turn !== searches || document.activeElement !== input) return;
    const options = found?.map(({ _id, name, kind }, place) => {
      const onclick = (/** @type {Event} */ event) => {
        event.preventDefault();
        [chosen, input.value] = [_id, name];
        open(false);
      };
      return h("li", { role: "option", id: `${id}-${place}`, onclick }, name, kind && h("small", {}, ` ${kind}`));
    });
    if (options) fill(list, options.length ? options : h("li", { class: "quiet" }, t("nothing-matches")));
    highlight(chosen ? undefined : options?.[0]);
    open(true);
  };
  input.addEventListener("click", search);
  // Closing the list moves what is below it, so that waits until the click that took the focus has landed.
  input.addEventListener("blur", () => addEventListener("click", () => open(false), { once: true, capture: true }));
  // The input keeps the focus.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("input", () => {
    chosen = undefined;
    open(false);
    clearTimeout(timer);
    if (input.value) timer = setTimeout(search, PAUSE_MS);
  });
  input.addEventListener("keydown", (event) => {
    const current = list.querySelector('[aria-selected="true"]');
    if (event.key === "Tab") return open(false);
    if (event.key === "ArrowDown" && list.hidden) search();
    else if (list.hidden) return;
    else if (event.key === "ArrowDown") highlight(current?.nextElementSibling ?? list.querySelector("[role=option]"));
    else if (event.key === "ArrowUp") highlight(current?.previousElementSibling ?? current);
    else if (event.key === "Enter" && current instanceof HTMLElement) current.click();
    else if (event.key === "Escape") open(false);
    else return;
    event.preventDefault();
    event.stopPropagation();
  });
  const read = async () => {
    if (chosen) return { reference: chosen };
    const typed = input.value.trim();
    if (!typed) return undefined;
    // A whole name that only one entity has is as good as a choice.
    const found = await find(among, typed);
    const named = found.filter(({ name }) => name.toLowerCase() === typed.toLowerCase());
    if (named.length !== 1 || found.length === CHOICES) throw t("choose-one-from-the");
    return { reference: named[0]._id };
  };
  return { element: h("span", { class: "combobox" }, input, list), input, read };
}
