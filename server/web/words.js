// The person's language, and values as they read them.

export const language = localStorage.getItem("language") ?? (navigator.language.startsWith("et") ? "et" : "en");
const locale = language === "et" ? "et" : "en-GB";

/** @type {(english: string, estonian: string) => string} */
export const t = (english, estonian) => (language === "et" ? estonian : english);

/** @param {string} instant */
export const when = (instant) => new Date(instant).toLocaleString(locale, { dateStyle: "medium", timeStyle: "short" });

/** A year or a code has no separator, so only longer numbers get one. @param {number} value */
export const number = (value) =>
  value.toLocaleString(locale, {
    maximumSignificantDigits: Math.abs(value) < 1e13 ? 15 : 17,
    useGrouping: Math.abs(value) >= 10_000,
  });

/** @param {number} milliseconds */
export const duration = (milliseconds) =>
  milliseconds < 1000 ? `${milliseconds} ms` : `${number(Math.round(milliseconds / 100) / 10)} s`;

/** @param {boolean} truth */
export const yesOrNo = (truth) => (truth ? t("yes", "jah") : t("no", "ei"));

/** @param {Value} value */
export function valueText(value) {
  if (value.string !== undefined) return value.string;
  if (value.number !== undefined) return number(value.number);
  if (value.boolean !== undefined) return yesOrNo(value.boolean);
  if (value.datetime) return when(value.datetime);
  return value.date?.slice(0, 10) ?? value.filename ?? value.reference ?? "";
}

/** @param {string} name */
export function propertyText(name) {
  /** @type {Record<string, string>} */
  const own = {
    _type: t("type", "tüüp"),
    _parent: t("under", "ülemobjekt"),
    _owner: t("owner", "omanik"),
    _editor: t("editor", "muutja"),
    _expander: t("expander", "laiendaja"),
    _viewer: t("viewer", "vaataja"),
    _noaccess: t("no access", "keelatud"),
    _sharing: t("sharing", "jagamine"),
    _inheritrights: t("inherits rights", "pärib õigused"),
    _disabled: t("disabled", "suletud"),
    _managed_type: t("for the type", "tüübile"),
    _shared_by: t("shared by", "jagaja"),
    _created: t("created", "loodud"),
  };
  return Object.hasOwn(own, name) ? own[name] : name.replaceAll("_", " ");
}

/** @param {string} right */
export const rightText = (right) => (right === "none" ? t("no role", "rollita") : propertyText(`_${right}`));

/** @param {string | null | undefined} scenario */
export function scenarioText(scenario) {
  /** @type {Record<string, string>} */
  const names = {
    data_query: t("Data questions", "Andmeküsimused"),
    data_editing: t("Data editing", "Andmete muutmine"),
    schema_design: t("Schema design", "Struktuuri muutmine"),
    operations: t("Operations", "Käitus"),
    api_development: t("API development", "API arendus"),
  };
  return scenario ? (names[scenario] ?? scenario) : t("General", "Üldine");
}

/** What went wrong, and what to do about it. @param {Failure} failure */
export function explain({ code, statusMessage }) {
  const again = t("Try again in a moment.", "Proovi hetke pärast uuesti.");
  const model = t(
    "Try again, or have the operator run abiline doctor.",
    "Proovi uuesti või palu halduril käivitada abiline doctor.",
  );
  /** @type {Record<string, string>} */
  const advice = {
    unreachable: t("Check that it is running, and try again.", "Kontrolli, et see töötab, ja proovi uuesti."),
    database_unavailable: again,
    model_busy: again,
    model_failed: model,
    model_timeout: model,
    token_limit: t("Ask the operator to raise the limit.", "Palu halduril limiiti tõsta."),
    forbidden: t("Ask an owner for the right.", "Küsi õigust omanikult."),
    not_found: t(
      "It may have been deleted, or be hidden from you.",
      "See võib olla kustutatud või sinu eest peidetud.",
    ),
  };
  const invalid = t(
    "That key or token is not valid here. Check it, and try again.",
    "See võti või token siin ei kehti. Kontrolli ja proovi uuesti.",
  );
  /** @type {Record<string, string>} */
  const whole = {
    stopped: t("Stopped. Ask again when you like.", "Peatatud. Küsi uuesti, kui soovid."),
    token_expired: t(
      "Your sign-in has expired. Sign in again, and you are back where you were.",
      "Sinu sisselogimine on aegunud. Logi uuesti sisse ja jätkad sealt, kus olid.",
    ),
    token_revoked: t("You have been signed out. Sign in again.", "Sind on välja logitud. Logi uuesti sisse."),
    token_invalid: invalid,
    key_invalid: invalid,
    password_invalid: t(
      "The address or the password is wrong. Use the address that you were invited with, or your name if there was none.",
      "Aadress või parool on vale. Kasuta aadressi, millega sind kutsuti, või selle puudumisel oma nime.",
    ),
    person_disabled: t("An administrator has locked you out.", "Administraator on sinu ligipääsu sulgenud."),
  };
  return whole[code] ?? `${statusMessage.replace(/\.$/, "")}. ${advice[code] ?? ""}`.trim();
}
