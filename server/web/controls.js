// The control for each kind of value, and a property's field, which has one for each of its values.

import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { select } from "./forms.js";
import { referencePicker } from "./picker.js";
import { decimalSign, LANGUAGES, language, t, yesOrNo } from "./words.js";

/** The server reads it, as it does every number. @type {(text: string) => Promise<number>} */
export async function parseNumber(text) {
  const query = new URLSearchParams({ text, decimal: decimalSign === "," ? "comma" : "point" });
  const { number } = await get(`number?${query}`).catch((error) => {
    throw error.failure?.statusCode === 400 ? error.message : error;
  });
  return number;
}

/** As a `datetime-local` control has it. @param {string} instant */
function localTime(instant) {
  const moment = new Date(instant);
  return new Date(+moment - moment.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace(/:00$/, "");
}

/** @type {(definition: Definition, value?: Value) => Control} */
export function valueControl({ type, set, referenceQuery }, value) {
  if (type === "reference") return referencePicker(referenceQuery ?? "", value);
  /** @type {(input: Control["input"], parse: (text: string) => Value | Promise<Value>) => Control} */
  const control = (input, parse) => {
    const first = input.value;
    const read = async () => {
      if (input.validity.badInput) throw t("that-date-is-not");
      // A control may show less than is stored, such as no milliseconds.
      if (value && input.value === first) return value;
      return input.value.trim() ? parse(input.value.trim()) : undefined;
    };
    return { element: input, input, read };
  };
  const choice = (/** @type {string[][]} */ options, /** @type {unknown} */ own) =>
    select([["", "–"], ...options], `${own ?? ""}`);
  if (set.length && (type === "string" || type === "number")) {
    const own = value?.string ?? value?.number;
    const options = [...new Set([...set, ...(own === undefined ? [] : [`${own}`])])].map((text) => [text, text]);
    return control(choice(options, own), (text) => (type === "number" ? { number: Number(text) } : { string: text }));
  }
  switch (type) {
    case "boolean":
      return control(
        choice(
          [true, false].map((truth) => [`${truth}`, yesOrNo(truth)]),
          value?.boolean,
        ),
        (text) => ({ boolean: text === "true" }),
      );
    case "number":
      return control(
        h("input", { inputmode: "decimal", value: value?.number?.toString().replace(".", decimalSign) }),
        async (text) => ({ number: await parseNumber(text) }),
      );
    case "date":
      return control(h("input", { type: "date", value: value?.date?.slice(0, 10) }), (date) => ({ date }));
    case "datetime": {
      const own = value?.datetime && localTime(value.datetime);
      const input = h("input", { type: "datetime-local", step: own && own.length > 16 ? 1 : 60, value: own });
      return control(input, (text) => ({ datetime: new Date(text).toISOString() }));
    }
    default: {
      const isLong = type === "text" || value?.string?.includes("\n");
      return control(
        isLong ? h("textarea", { rows: 3 }, value?.string) : h("input", { value: value?.string }),
        (string) => ({ string }),
      );
    }
  }
}

export class PropertyField {
  rows = h("div", { class: "values" });
  refusal = h("p", { class: "refusal", role: "alert" });
  /** @type {Set<Control["read"]>} */
  readers = new Set();

  /** `stored` is what the person has seen, and what saving replaces. @param {Definition} definition @param {Value[]} stored */
  constructor(definition, stored = []) {
    this.definition = definition;
    /** What it began with. `stored` moves on if somebody else changes that. */
    this.shown = stored;
    this.stored = stored;
    for (const value of stored.length ? stored : [undefined]) this.addRow(value);
    const { label, list, multilingual, mandatory, hasDefault } = definition;
    const onclick = () => this.addRow().focus();
    const more =
      (list || multilingual) &&
      h("button", { type: "button", class: "plain", onclick }, list ? t("add-a-value") : t("add-a-language"));
    const caption = h(
      "span",
      { class: "caption" },
      label,
      mandatory && !hasDefault && h("span", { "aria-hidden": "true" }, " *"),
    );
    this.element = h("div", { class: "field" }, caption, this.rows, more, this.refusal);
  }

  /** @param {Value} [value] */
  addRow(value) {
    const { label, list, multilingual } = this.definition;
    const { element, input, read } = valueControl(this.definition, value);
    const own = value ? (value.language ?? "") : language;
    const codes = multilingual
      ? select(
          [...new Set([own, ...Object.keys(LANGUAGES)])].map((code) => [code, code || "–"]),
          own,
        )
      : undefined;
    const reader = async () => {
      const given = await read();
      return given && { ...given, language: codes ? codes.value || undefined : value?.language };
    };
    const remove = () => {
      this.readers.delete(reader);
      row.remove();
      if (this.readers.size === 0) this.addRow().focus();
    };
    input.ariaLabel = label;
    if (codes) codes.ariaLabel = t("language");
    const row = h(
      "div",
      {},
      element,
      codes,
      (list || multilingual) && h("button", { type: "button", "aria-label": t("remove"), onclick: remove }, "×"),
    );
    this.readers.add(reader);
    this.rows.append(row);
    return input;
  }

  /** Throws what is wrong with one of them. */
  async read() {
    const values = await Promise.all([...this.readers].map((reader) => reader()));
    return values.flatMap((value) => value ?? []);
  }

  /** With nothing, it takes the last refusal away. @param {Child[]} why */
  refuse(...why) {
    fill(this.refusal, why);
    for (const input of this.rows.querySelectorAll("input, select, textarea")) input.ariaInvalid = `${why.length > 0}`;
  }
}
