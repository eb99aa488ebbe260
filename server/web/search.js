// What a search box asks of `GET /entity`.

import { titleOf } from "./values.js";

/** With the filters that a table may have beside them, these stay within what one query takes. */
const [MAX_PROPERTIES, MAX_WORDS] = [8, 4];

/** A filter's pattern for a text that stands anywhere, in any letter case. @param {string} text */
export const containing = (text) => `/${text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")}/i`;

/**
 * The search index knows only the searchable properties, so it serves if what names the entities is one of those.
 * @type {(type: EntityType | undefined, text: string, onlyTitle?: boolean) => string[][]}
 */
export function searchParams(type, text, onlyTitle = false) {
  const [words, title] = [text.split(/\s+/).filter(Boolean), type && titleOf(type)];
  if (words.length === 0) return [];
  if (title?.search) return [["q", text]];
  const texts = onlyTitle
    ? []
    : (type?.properties ?? []).filter((own) => ["string", "text", "counter", "reference"].includes(own.type));
  const names = new Set([
    title?.name ?? "name",
    ...texts.toSorted((a, b) => +b.search - +a.search).map(({ name }) => name),
  ]);
  const key = `${[...names].slice(0, MAX_PROPERTIES).join("|")}.string.regex`;
  return words.slice(0, MAX_WORDS).map((word) => [key, containing(word)]);
}
