// The little Markdown that a model writes: paragraphs, lists, tables, emphasis and code. Images, and links that leave the
// console, stay the text that they are, since stored data could have a model write one that carries data away.

import { h } from "./dom.js";
import { table } from "./parts.js";
import { entityLink } from "./values.js";

/** @type {(text: string, names: Names) => Child} */
function linked(text, names) {
  const longestFirst = Object.keys(names).sort((a, b) => b.length - a.length);
  if (longestFirst.length === 0) return text;
  const any = longestFirst.map((name) => name.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("|");
  const parts = text.split(new RegExp(`(?<![\\p{L}\\d])(${any})(?![\\p{L}\\d])`, "u"));
  return parts.map((part, place) => (place % 2 ? entityLink(names[part], part) : part));
}

/** @type {(text: string, names: Names) => Child} */
function inline(text, names) {
  return text.split(/(`[^`]+`|\*\*[^*]+\*\*|\[[^[\]]+\]\(#\/[\w/?=&-]+\))/).map((part, place) => {
    if (place % 2 === 0) return linked(part, names);
    if (part[0] === "[") {
      const [label, href] = part.slice(1, -1).split("](");
      return h("a", { href }, label);
    }
    return part[0] === "`" ? h("code", {}, part.slice(1, -1)) : h("strong", {}, linked(part.slice(2, -2), names));
  });
}

/** @type {(text: string, names: Names) => Child} */
function prose(text, names) {
  /** @type {HTMLElement[]} */
  const blocks = [];
  for (const line of text.split("\n").filter((line) => line.trim())) {
    const [, marker, item] = line.match(/^\s*([-*]|\d+\.) (.*)$/) ?? [];
    const list = marker?.length > 1 ? "ol" : "ul";
    if (!marker) blocks.push(h("p", {}, inline(line.replace(/^#+ (.*)/, "**$1**"), names)));
    else if (blocks.at(-1)?.localName === list) blocks.at(-1)?.append(h("li", {}, inline(item, names)));
    else blocks.push(h(list, {}, h("li", {}, inline(item, names))));
  }
  return blocks;
}

/** A line of headings, a line of dashes, and the rows. */
const TABLE = /(^.*\|.*\n[ |:]*-[ |:-]*$(?:\n.*\|.*)*)/m;

/** @type {(text: string, names: Names) => Child} */
function grid(text, names) {
  const cells = (/** @type {string} */ line) =>
    line
      .trim()
      .replace(/^\||(?<!\\)\|$/g, "")
      .split(/(?<!\\)\|/)
      .map((cell) => cell.trim().replaceAll("\\|", "|"));
  const [headings, rules, ...rows] = text.split("\n").map(cells);
  const shown = (/** @type {string[]} */ row) => headings.map((_, place) => inline(row[place] ?? "", names));
  const numeric = rules.map((rule) => /^-+:$/.test(rule));
  return table(shown(headings), rows.map(shown), numeric);
}

/** @type {(text: string, names: Names) => Child} */
const withTables = (text, names) => text.split(TABLE).map((part, place) => (place % 2 ? grid : prose)(part, names));

/** @type {(text: string, names?: Names) => Child} */
export function markdown(text, names = {}) {
  return text
    .split(/^```\w*$/m)
    .map((part, place) => (place % 2 ? h("pre", {}, part.trim()) : withTables(part, names)));
}
