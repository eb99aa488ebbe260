// The frame around every page, and which page an address means.

import { accountPage } from "./account.js";
import { address, isId } from "./address.js";
import { agentsView } from "./agents.js";
import { ApiError, account, auth, get } from "./api.js";
import { apisView } from "./apis.js";
import { appsView } from "./apps.js";
import { chatPage, forgetDrafts } from "./chat.js";
import { consentPage, consentsView } from "./consent.js";
import { dataPage } from "./data.js";
import { fill, h } from "./dom.js";
import { entityPage } from "./entity.js";
import { action, select } from "./forms.js";
import { importPage, importsPage } from "./import.js";
import { inboxPage } from "./inbox.js";
import { keysPage } from "./keys.js";
import { logView } from "./log.js";
import { clearNavigation, conversations, link, sections, showNavigation } from "./navigation.js";
import { empty, notFound, page, problem, toast, toasts } from "./parts.js";
import { peoplePage } from "./people.js";
import { pluginsView } from "./plugins.js";
import { reportView } from "./report.js";
import { savedPage } from "./saved.js";
import { semanticsView } from "./semantics.js";
import { invitationPage, providerToken, signInPage } from "./signin.js";
import { sourcesView } from "./sources.js";
import { webhooksView } from "./webhooks.js";
import { LANGUAGES, language, t } from "./words.js";

const INBOX_POLL_MS = 10_000;

/** @type {Me | undefined} */
let me;
const main = h("main");
const drawer = h("div", { class: "drawer" });

/** @type {(name: string, label: string, options: string[][], value: string) => HTMLElement} */
function preference(name, label, options, value) {
  const control = select(options, value, (chosen) => {
    localStorage.setItem(name, chosen);
    if (name === "theme") document.documentElement.dataset.theme = chosen;
    else location.reload();
  });
  control.ariaLabel = label;
  return control;
}

function preferences() {
  const themes = [
    ["system", t("system")],
    ["light", t("light")],
    ["dark", t("dark")],
  ];
  return h(
    "div",
    { class: "actions" },
    preference("language", t("language"), Object.entries(LANGUAGES), language),
    preference("theme", t("theme"), themes, localStorage.getItem("theme") ?? "system"),
    me &&
      account.databases.length > 1 &&
      preference(
        "database",
        t("database"),
        account.databases.map((name) => [name, name]),
        account.database,
      ),
  );
}

const refusal = () => empty(t("this-is-for-the"));

/** @type {(name: string, person: Me) => HTMLElement | undefined} */
function adminPage(name, person) {
  const tabs = [
    { key: "report", title: t("overview"), view: reportView },
    { key: "log", title: t("call-log"), view: logView },
    { key: "semantics", title: t("semantic-layer"), view: semanticsView },
    { key: "sources", title: t("sources"), view: sourcesView },
    {
      key: "access",
      title: t("agents-and-apps"),
      view: () => [agentsView(person), consentsView(true), apisView(), appsView(person)],
    },
    { key: "webhooks", title: t("webhooks"), view: webhooksView },
    { key: "plugins", title: t("plugins"), view: pluginsView },
  ];
  const current = name ? tabs.find(({ key }) => key === name) : tabs[0];
  if (!current) return;
  const links = h(
    "nav",
    { class: "tabs" },
    tabs.map((tab) => link(`#/admin/${tab.key}`, tab === current, tab.title)),
  );
  return page(t("administration"), person.administrator ? [links, current.view()] : refusal());
}

/** Nothing if the address means no page. @param {Me} person */
function addressedPage(person) {
  const { section, part, isWellFormed } = address();
  if (!isWellFormed || (!section && location.hash.length > 2)) return;
  if (section === "data") return dataPage(part, person);
  if (section === "admin") return adminPage(part, person);
  /** @type {Record<string, (() => HTMLElement) | undefined>} */
  const withId = {
    chat: () => chatPage(part),
    entity: () => entityPage(part, person),
    import: () => importPage(part),
    saved: () => savedPage(person, part),
  };
  /** @type {typeof withId} */
  const alone = {
    chat: () => chatPage(undefined),
    inbox: inboxPage,
    import: () => importsPage(person),
    saved: () => savedPage(person, ""),
    people: () => (person.administrator ? peoplePage(person) : page(t("people"), refusal())),
    keys: () => keysPage(person),
    account: accountPage,
    consent: consentPage,
  };
  const [pages, name] = [part ? withId : alone, section || "chat"];
  return (!part || isId(part)) && Object.hasOwn(pages, name) ? pages[name]?.() : undefined;
}

/** A tab is named after what it shows, once that has loaded. */
function nameTab() {
  const parts = [".tabs [aria-current]", "h1"].map(
    (selector) => document.querySelector(`main ${selector}`)?.textContent,
  );
  document.title = [...new Set([...parts, "Abiline"])].filter(Boolean).join(" · ");
}

function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

/** @param {Me} person */
function showPage(person) {
  closeDialogs();
  // Elsewhere its Undo would be out of context, and could cover Send.
  if (!["data", "entity"].includes(address().section)) toast();
  fill(main, addressedPage(person) ?? page(t("not-found"), notFound()));
  drawer.classList.remove("open");
  main.querySelector(".tabs [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
  main.tabIndex = -1;
  (main.querySelector("textarea[aria-label]") instanceof HTMLElement ? main.querySelector("textarea") : main)?.focus({
    preventScroll: true,
  });
  showNavigation(person);
}

/** @param {string} token */
function signIn(token) {
  localStorage.setItem("token", token);
  if (!location.hash.startsWith("#/")) history.replaceState(null, "", "#/chat");
  return start();
}

/** @param {unknown} [why] */
function showSignIn(why) {
  me = undefined;
  localStorage.removeItem("token");
  clearNavigation();
  toast();
  fill(document.body, signInPage(why, signIn, preferences()));
}

/** It fails if the server cannot be told, since the token would then stay valid. */
async function signOut() {
  await auth("DELETE", "", { bearer: account.token }).catch((error) => {
    if (error.failure?.statusCode !== 403) throw error;
  });
  forgetDrafts();
  showSignIn();
}

/** @param {Me} person */
function frame(person) {
  const onclick = () => {
    menu.ariaExpanded = `${drawer.classList.toggle("open")}`;
  };
  const menu = h("button", { type: "button", class: "menu", "aria-expanded": "false", onclick }, t("menu"));
  const own = h(
    "div",
    { class: "actions" },
    link("#/account", false, t("your-account")),
    link("#/keys", false, t("your-keys")),
    action(t("sign-out"), signOut, "plain"),
  );
  fill(drawer, sections, conversations, h("footer", {}, h("b", {}, person.name), own, preferences()));
  const brand = h(
    "div",
    { class: "brand" },
    h("img", { src: "console/icon.svg", alt: "" }),
    "Abiline",
    h("small", {}, account.database),
    menu,
  );
  return h("div", { class: "frame" }, h("aside", {}, brand, drawer), main, toasts);
}

/** @returns {Promise<void>} */
async function start() {
  const [, kind, secret] = location.hash.match(/^#(token|invitation)=([\w.-]+)/) ?? [];
  if (kind === "token") return signIn(secret);
  if (kind === "invitation") {
    me = undefined;
    return fill(document.body, invitationPage(secret, signIn, preferences()));
  }
  if (!account.database) return showSignIn();
  try {
    /** @type {Me} */
    const person = await get("me");
    me = person;
    clearNavigation();
    toast();
    fill(document.body, frame(person));
    showPage(person);
  } catch (error) {
    if (account.token || !(error instanceof ApiError))
      fill(document.body, h("main", { class: "signin" }, problem(error, start)));
  }
}

document.documentElement.lang = language;
document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "system";
addEventListener("hashchange", () => (me && !/^#\w+=/.test(location.hash) ? showPage(me) : start()));
addEventListener("signedout", (event) => event instanceof CustomEvent && showSignIn(event.detail));
// Another tab has signed in or out, or has chosen another database.
addEventListener("storage", ({ key }) => (key === "token" || key === "database") && location.reload());
for (const event of ["changed", "focus"]) addEventListener(event, () => me && showNavigation(me));
setInterval(() => me && !document.hidden && showNavigation(me), INBOX_POLL_MS);
new MutationObserver(nameTab).observe(document.body, { childList: true, subtree: true });
providerToken().then((token) => (token ? signIn(token) : start()), showSignIn);
