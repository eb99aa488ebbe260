// The frame around every page, and which page an address means.

import { accessView, keysPage } from "./access.js";
import { ApiError, account, auth, get } from "./api.js";
import { chatPage } from "./chat.js";
import { dataPage } from "./data.js";
import { action, badge, empty, fill, h, page, problem, select } from "./dom.js";
import { entityPage } from "./entity.js";
import { importPage, importsPage } from "./import.js";
import { inboxPage, waitingCards } from "./inbox.js";
import { logView } from "./log.js";
import { peoplePage } from "./people.js";
import { reportView } from "./report.js";
import { semanticsView } from "./semantics.js";
import { invitationPage, providerToken, signInPage } from "./signin.js";
import { sourcesView } from "./sources.js";
import { language, t } from "./words.js";

const INBOX_POLL_MS = 15_000;

/** @type {Me | undefined} */
let me;
const main = h("main");
const sections = h("nav", { class: "sections", "aria-label": t("Sections", "Jaotised") });
const conversations = h("nav", { class: "conversations", "aria-label": t("Conversations", "Vestlused") });
const drawer = h("div", { class: "drawer" });

/** @type {(href: string, isCurrent: boolean, ...children: Child[]) => HTMLElement} */
const link = (href, isCurrent, ...children) => h("a", { href, "aria-current": isCurrent && "page" }, children);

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
    ["system", t("System", "Süsteemi")],
    ["light", t("Light", "Hele")],
    ["dark", t("Dark", "Tume")],
  ];
  return h(
    "div",
    { class: "actions" },
    preference(
      "language",
      t("Language", "Keel"),
      [
        ["en", "English"],
        ["et", "Eesti"],
      ],
      language,
    ),
    preference("theme", t("Theme", "Kujundus"), themes, localStorage.getItem("theme") ?? "system"),
    me &&
      account.databases.length > 1 &&
      preference(
        "database",
        t("Database", "Andmebaas"),
        account.databases.map((name) => [name, name]),
        account.database,
      ),
  );
}

const refusal = () =>
  empty(
    t(
      "This is for the database's administrators. Ask one of them.",
      "See on andmebaasi administraatoritele. Küsi neilt.",
    ),
  );

/** @param {string | undefined} name */
function adminPage(name) {
  const tabs = [
    { key: "report", title: t("Overview", "Ülevaade"), view: reportView },
    { key: "log", title: t("Call log", "Logi"), view: logView },
    { key: "semantics", title: t("Semantic layer", "Semantiline kiht"), view: semanticsView },
    { key: "sources", title: t("Sources", "Andmeallikad"), view: sourcesView },
    { key: "access", title: t("Agents and apps", "Agendid ja rakendused"), view: accessView },
  ];
  const current = tabs.find(({ key }) => key === name) ?? tabs[0];
  const links = h(
    "nav",
    { class: "tabs" },
    tabs.map((tab) => link(`#/admin/${tab.key}`, tab === current, tab.title)),
  );
  return page(t("Administration", "Haldus"), me?.administrator ? [links, current.view()] : refusal());
}

/** Waiting cards and conversations. If they cannot be had, the page itself says why. */
async function showNavigation() {
  if (!me) return;
  const [, section = "chat", id] = location.hash.split("/");
  /** @type {[Card[], {sessions: Conversation[]}]} */
  const [cards, { sessions }] = await Promise.all([waitingCards(), get("ai/sessions?limit=50")]).catch(() => [
    [],
    { sessions: [] },
  ]);
  const waiting = cards.length;
  const fresh = [
    [
      link("#/chat", section === "chat" && !id, t("New chat", "Uus vestlus")),
      link("#/inbox", section === "inbox", t("Inbox", "Postkast"), waiting > 0 && badge(`${waiting}`, "strong")),
      link("#/data", section === "data" || section === "entity", t("Data", "Andmed")),
      link("#/import", section === "import", t("Import", "Import")),
      me?.administrator && link("#/people", section === "people", t("People", "Inimesed")),
      me?.administrator && link("#/admin", section === "admin", t("Administration", "Haldus")),
    ],
    sessions.filter(({ title }) => title).map(({ _id, title }) => link(`#/chat/${_id}`, _id === id, title)),
  ];
  [sections, conversations].forEach((list, place) => {
    // Links that are replaced lose the keyboard's focus, so those that have not changed stay.
    const next = h("nav", {}, fresh[place]);
    if (next.innerHTML !== list.innerHTML) fill(list, [...next.children]);
  });
}

/** @param {Me} person */
function showPage(person) {
  const [, section, part] = location.hash.split("/");
  const id = /^[0-9a-f]{24}$/.test(part) ? part : undefined;
  /** @type {Map<string, () => HTMLElement>} */
  const pages = new Map([
    ["inbox", inboxPage],
    ["data", () => dataPage(part)],
    ["entity", () => (id ? entityPage(id) : dataPage(undefined))],
    ["people", () => (person.administrator ? peoplePage(person) : page(t("People", "Inimesed"), refusal()))],
    ["admin", () => adminPage(part)],
    ["import", () => (id ? importPage(id) : importsPage())],
    ["keys", () => keysPage(person)],
  ]);
  fill(main, pages.get(section)?.() ?? chatPage(id));
  drawer.classList.remove("open");
  main.tabIndex = -1;
  (main.querySelector("textarea[aria-label]") instanceof HTMLElement ? main.querySelector("textarea") : main)?.focus({
    preventScroll: true,
  });
  showNavigation();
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
  fill(document.body, signInPage(why, signIn, preferences()));
}

/** It fails if the server cannot be told, since the token would then stay valid. */
async function signOut() {
  await auth("DELETE", "", { bearer: account.token }).catch((error) => {
    if (error.failure?.statusCode !== 403) throw error;
  });
  showSignIn();
}

/** @param {Me} person */
function frame(person) {
  const onclick = () => {
    menu.ariaExpanded = `${drawer.classList.toggle("open")}`;
  };
  const menu = h("button", { type: "button", class: "menu", "aria-expanded": "false", onclick }, t("Menu", "Menüü"));
  const own = h(
    "div",
    { class: "actions" },
    link("#/keys", false, t("Your keys", "Sinu võtmed")),
    action(t("Sign out", "Logi välja"), signOut, "plain"),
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
  return h("div", { class: "frame" }, h("aside", {}, brand, drawer), main);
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
// Another tab has signed in or out.
addEventListener("storage", ({ key }) => key === "token" && location.reload());
addEventListener("changed", showNavigation);
setInterval(showNavigation, INBOX_POLL_MS);
providerToken().then((token) => (token ? signIn(token) : start()), showSignIn);
