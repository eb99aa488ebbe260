// Signing in: with a password, through the operator's provider, with a key or a token, or by an invitation.

import { auth, claims } from "./api.js";
import { fill, h } from "./dom.js";
import { action, field, form } from "./forms.js";
import { loading, problem } from "./parts.js";
import { t } from "./words.js";

/** @typedef {(token: string) => unknown} SignedIn */

/** @type {(preferences: Child, ...content: Child[]) => HTMLElement} */
function panel(preferences, ...content) {
  const brand = h("h1", { class: "brand" }, h("img", { src: "console/icon.svg", alt: "" }), "Abiline");
  return h("main", { class: "signin" }, h("div", { class: "panel" }, brand, content), preferences);
}

/**
 * The button, if the server has a provider. Whoever signs in there takes up the invitation.
 * @param {{invitation: string, database: string}} [invited]
 */
function providerButton(invited) {
  const region = h("div", { class: "provider" });
  const leave = async () => {
    /** @type {{url: string, flow: string}} */
    const { url, flow } = await auth("POST", "/openid/start");
    const page = location.hash.startsWith("#/") ? location.hash : "";
    sessionStorage.setItem("openid", JSON.stringify({ flow, page, ...invited }));
    location.assign(url);
  };
  const show = (/** @type {{openid: string | null}} */ { openid }) =>
    fill(region, openid && action(t("continue-with-openid", { openid }), leave));
  // If the server is away, signing in says so.
  auth("GET", "/methods").then(show, () => {});
  return region;
}

/** The token for which the provider has just sent the browser back, if it has. @returns {Promise<string | undefined>} */
export async function providerToken() {
  const [answer, begun] = [new URLSearchParams(location.search), sessionStorage.getItem("openid")];
  if (!begun || !answer.has("state")) return;
  const { flow, page, invitation, database } = JSON.parse(begun);
  sessionStorage.removeItem("openid");
  history.replaceState(null, "", location.pathname + page);
  if (!answer.has("code")) {
    const cause = answer.get("error_description") ?? answer.get("error");
    throw `${t("the-provider-has-not")}: ${cause}`;
  }
  const body = { flow, state: answer.get("state"), code: answer.get("code"), invitation };
  const { token } = await auth("POST", "/openid/finish", { body });
  if (database) localStorage.setItem("database", database);
  return token;
}

/** @param {SignedIn} signedIn */
function keyForm(signedIn) {
  const secret = h("input", { type: "password", required: true, autocomplete: "off" });
  const submit = async () => {
    const given = secret.value.trim().replace(/^bearer\s+/i, "");
    if (!/^[!-~]+$/.test(given)) throw t("that-is-neither-a");
    await signedIn(claims(given) ? given : (await auth("GET", "", { bearer: given })).token);
  };
  return h(
    "details",
    {},
    h("summary", {}, t("use-a-key-or")),
    form(t("use-it"), submit, field(t("api-key-or-token"), secret)),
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
    `${t("no-password-or-forgotten")} `,
    h("code", {}, "abiline person invite DB PERSON"),
  );
  return panel(
    preferences,
    why ? problem(why) : null,
    form(t("sign-in"), submit, field(t("e-mail-or-name"), login), field(t("password"), password)),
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
      h("p", {}, t("you-are-invited-to", { database })),
      form(
        t("set-the-password-and"),
        submit,
        field(t("you-will-sign-in"), h("input", { value: login, readonly: true, autocomplete: "username" })),
        field(t("new-password-of-at"), password),
      ),
      providerButton({ invitation, database }),
    ];
  };
  const back = h("a", { href: "#/chat", class: "quiet" }, t("i-have-a-password"));
  return panel(preferences, loading(view), back);
}
