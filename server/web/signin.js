// Signing in: with a password, through the operator's provider, with a key or a token, or by an invitation.

import { auth, claims } from "./api.js";
import { action, field, fill, form, h, loading, problem } from "./dom.js";
import { t } from "./words.js";

/** @typedef {(token: string) => unknown} SignedIn */

/** @type {(preferences: Child, ...content: Child[]) => HTMLElement} */
function panel(preferences, ...content) {
  const brand = h("h1", { class: "brand" }, h("img", { src: "console/icon.svg", alt: "" }), "Abiline");
  return h("main", { class: "signin" }, h("div", { class: "panel" }, brand, content), preferences);
}

/** The button, if the server has a provider. */
function providerButton() {
  const region = h("div", { class: "provider" });
  const leave = async () => {
    /** @type {{url: string, flow: string}} */
    const { url, flow } = await auth("POST", "/openid/start");
    const page = location.hash.startsWith("#/") ? location.hash : "";
    sessionStorage.setItem("openid", JSON.stringify({ flow, page }));
    location.assign(url);
  };
  const show = (/** @type {{openid: string | null}} */ { openid }) =>
    fill(region, openid && action(t(`Continue with ${openid}`, `Jätka teenusega ${openid}`), leave));
  // If the server is away, signing in says so.
  auth("GET", "/methods").then(show, () => {});
  return region;
}

/** The token for which the provider has just sent the browser back, if it has. @returns {Promise<string | undefined>} */
export async function providerToken() {
  const [answer, begun] = [new URLSearchParams(location.search), sessionStorage.getItem("openid")];
  if (!begun || !answer.has("state")) return;
  const { flow, page } = JSON.parse(begun);
  sessionStorage.removeItem("openid");
  history.replaceState(null, "", location.pathname + page);
  if (!answer.has("code")) {
    const cause = answer.get("error_description") ?? answer.get("error");
    throw `${t("The provider has not signed you in", "Teenus ei loginud sind sisse")}: ${cause}`;
  }
  const body = { flow, state: answer.get("state"), code: answer.get("code") };
  return (await auth("POST", "/openid/finish", { body })).token;
}

/** @param {SignedIn} signedIn */
function keyForm(signedIn) {
  const secret = h("input", { type: "password", required: true, autocomplete: "off" });
  const submit = async () => {
    const given = secret.value.trim().replace(/^bearer\s+/i, "");
    if (!/^[!-~]+$/.test(given)) throw t("That is neither a key nor a token.", "See ei ole võti ega token.");
    await signedIn(claims(given) ? given : (await auth("GET", "", { bearer: given })).token);
  };
  return h(
    "details",
    {},
    h("summary", {}, t("Use a key or a token", "Kasuta võtit või tokenit")),
    form(t("Use it", "Kasuta"), submit, field(t("API key or token", "API-võti või token"), secret)),
  );
}

/** `why` is what has ended the last sign-in. @type {(why: unknown, signedIn: SignedIn, preferences: Child) => HTMLElement} */
export function signInPage(why, signedIn, preferences) {
  const login = h("input", { required: true, autofocus: true, autocomplete: "username", autocapitalize: "none" });
  const password = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const submit = async () => {
    const body = { login: login.value, password: password.value };
    await signedIn((await auth("POST", "/password", { body })).token);
  };
  const help = h(
    "p",
    { class: "quiet" },
    t(
      "No password, or forgotten it? Ask an administrator for an invitation. The operator gets one with ",
      "Kas parooli ei ole või on see ununenud? Küsi administraatorilt kutset. Haldur saab selle käsuga ",
    ),
    h("code", {}, "abiline person invite DB PERSON"),
  );
  return panel(
    preferences,
    why ? problem(why) : null,
    form(
      t("Sign in", "Logi sisse"),
      submit,
      field(t("E-mail or name", "E-post või nimi"), login),
      field(t("Password", "Parool"), password),
    ),
    providerButton(),
    keyForm(signedIn),
    help,
  );
}

/** @type {(invitation: string, signedIn: SignedIn, preferences: Child) => HTMLElement} */
export function invitationPage(invitation, signedIn, preferences) {
  const view = async () => {
    /** @type {{database: string, login: string}} */
    const { database, login } = await auth("GET", "/invitation", { bearer: invitation });
    const password = h("input", { type: "password", required: true, minlength: 10, autocomplete: "new-password" });
    const submit = async () => {
      const { token } = await auth("POST", "/invitation", { bearer: invitation, body: { password: password.value } });
      localStorage.setItem("database", database);
      await signedIn(token);
    };
    return [
      h("p", {}, t(`You are invited to ${database}.`, `Sind on kutsutud andmebaasi ${database}.`)),
      form(
        t("Set the password and sign in", "Määra parool ja logi sisse"),
        submit,
        field(
          t("You will sign in as", "Sinu kasutajanimi"),
          h("input", { value: login, readonly: true, autocomplete: "username" }),
        ),
        field(t("New password, of at least 10 characters", "Uus parool, vähemalt 10 märki"), password),
      ),
      login.includes("@") && providerButton(),
    ];
  };
  const back = h("a", { href: "#/chat", class: "quiet" }, t("I have a password already", "Mul on parool juba olemas"));
  return panel(preferences, loading(view), back);
}
