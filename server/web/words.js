// The person's language, and values as they read them.

/** Each language that has a catalogue, as it calls itself. @type {Record<string, string>} */
export const LANGUAGES = { en: "English", et: "Eesti", de: "Deutsch", es: "Español", fr: "Français" };

const wanted = [localStorage.getItem("language") ?? "", ...navigator.languages].map((tag) => tag.slice(0, 2));
export const language = wanted.find((code) => Object.hasOwn(LANGUAGES, code)) ?? "en";
/** The browser's own form of that language, which knows the order of a date. */
const locale =
  navigator.languages.find((tag) => tag.startsWith(`${language}-`)) ?? (language === "en" ? "en-GB" : language);
export const decimalSign = (0.5).toLocaleString(locale)[1];

// The console's sentences have one line each, and nothing of Fluent but plain values.
const catalogue = await (await fetch(`console/words/${language}`)).text();
const sentences = new Map([...catalogue.matchAll(/^([\w-]+) = (.*)$/gm)].map(([, id, text]) => [id, text]));

/** A sentence of the catalogue, by its id. @type {(id: string, values?: Record<string, unknown>) => string} */
export const t = (id, values = {}) =>
  (sentences.get(id) ?? id).replace(/\{ \$(\w+) \}/g, (_, name) => `${values[name]}`);

/** A text of the API's, without its code marks and ids. @param {string} text */
export const plain = (text) => text.replace(/`([^`]*)`/g, "“$1”").replace(/ ?"?\b[0-9a-f]{24}\b"?/g, "");

/** @param {string} instant */
export const when = (instant) => new Date(instant).toLocaleString(locale, { dateStyle: "medium", timeStyle: "short" });

/** A day is the same in every time zone. @param {string} date */
export const day = (date) => new Date(date).toLocaleDateString(locale, { dateStyle: "medium", timeZone: "UTC" });

/** A year or a code has no separator, so only longer numbers get one. @type {(value: number, decimals?: number | null) => string} */
export function number(value, decimals) {
  const digits =
    typeof decimals === "number"
      ? { minimumFractionDigits: decimals, maximumFractionDigits: decimals }
      : { maximumSignificantDigits: Math.abs(value) < 1e13 ? 15 : 17 };
  return value.toLocaleString(locale, { ...digits, useGrouping: Math.abs(value) >= (decimals ? 1000 : 10_000) });
}

/** @param {number} milliseconds */
export const duration = (milliseconds) =>
  milliseconds < 1000 ? `${milliseconds} ms` : `${number(Math.round(milliseconds / 100) / 10)} s`;

/** @param {boolean} truth */
export const yesOrNo = (truth) => (truth ? t("yes") : t("no"));

/** @type {(value: Value, decimals?: number | null) => string} */
export function valueText(value, decimals) {
  if (value.string !== undefined) return value.string;
  if (value.number !== undefined) return number(value.number, decimals);
  if (value.boolean !== undefined) return yesOrNo(value.boolean);
  if (value.datetime) return when(value.datetime);
  return value.date ? day(value.date) : (value.filename ?? "");
}

/** @param {string} name */
export function propertyText(name) {
  /** @type {Record<string, string>} */
  const own = {
    _type: t("type-words"),
    _parent: t("under-words"),
    _owner: t("owner"),
    _editor: t("editor"),
    _expander: t("expander"),
    _viewer: t("viewer"),
    _noaccess: t("no-access"),
    _sharing: t("sharing"),
    _inheritrights: t("inherits-rights"),
    _disabled: t("disabled-words"),
    _managed_type: t("for-the-type"),
    _shared_by: t("shared-by"),
    _created: t("created"),
  };
  return Object.hasOwn(own, name) ? own[name] : name.replaceAll("_", " ");
}

/** @param {string} right */
export const rightText = (right) => (right === "none" ? t("no-role") : propertyText(`_${right}`));

/** @param {string | null | undefined} scenario */
export function scenarioText(scenario) {
  /** @type {Record<string, string>} */
  const names = {
    data_query: t("data-questions"),
    data_editing: t("data-editing"),
    schema_design: t("schema-design"),
    operations: t("operations"),
    api_development: t("api-development"),
  };
  return scenario ? (names[scenario] ?? scenario) : t("general");
}
