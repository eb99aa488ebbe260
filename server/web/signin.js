// Signing in with an API key or a token.

import { claims, exchange } from "./api.js";
import { field, fill, h, problem } from "./dom.js";
import { t } from "./words.js";

/** @type {(why: Failure | undefined, signedIn: () => unknown, preferences: Child) => HTMLElement} */
export function signInPage(why, signedIn, preferences) {
  const invalid = t(
    "That key or token is not valid here. Check it, and try again.",
    "See võti või token siin ei kehti. Kontrolli ja proovi uuesti.",
  );
  const expired = t(
    "Your sign-in has expired. Sign in again, and you are back where you were.",
    "Sinu sisselogimine on aegunud. Logi uuesti sisse ja jätkad sealt, kus olid.",
  );
  const notice = h("div", {}, why && problem(why.code === "token_expired" ? expired : invalid));
  const secret = h("input", { type: "password", required: true, autofocus: true, autocomplete: "current-password" });
  const onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    const given = secret.value.trim().replace(/^bearer\s+/i, "");
    if (!/^[!-~]+$/.test(given)) return fill(notice, problem(invalid));
    try {
      localStorage.setItem("token", claims(given) ? given : await exchange(given));
      signedIn();
    } catch (error) {
      fill(notice, problem(error));
    }
  };
  const help = h(
    "p",
    { class: "quiet" },
    t("Have none? The operator gets one with ", "Kas sul ei ole? Haldur saab selle käsuga "),
    h("code", {}, "abiline key issue DB PERSON"),
  );
  const form = h(
    "form",
    { class: "panel", onsubmit },
    h("h1", { class: "brand" }, h("img", { src: "console/icon.svg", alt: "" }), "Abiline"),
    notice,
    field(t("API key or token", "API-võti või token"), secret),
    h("button", { type: "submit", class: "primary" }, t("Sign in", "Logi sisse")),
    help,
  );
  return h("main", { class: "signin" }, form, preferences);
}
