// The links to the sections and to the person's conversations.

import { address } from "./address.js";
import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { waitingCards } from "./inbox.js";
import { badge } from "./parts.js";
import { t } from "./words.js";

const MORE = 50;
const MAX_PAGE = 1000;

export const sections = h("nav", { class: "sections", "aria-label": t("sections") });
export const conversations = h("nav", { class: "conversations", "aria-label": t("conversations") });
let listed = MORE;

/** @type {(href: string, isCurrent: boolean, ...children: Child[]) => HTMLElement} */
export const link = (href, isCurrent, ...children) => h("a", { href, "aria-current": isCurrent && "page" }, children);

/** One more than are listed, if there is one. @returns {Promise<Conversation[]>} */
async function newest() {
  const pages = [];
  for (let skip = 0; skip <= listed; skip += MAX_PAGE)
    pages.push(get(`ai/sessions?skip=${skip}&limit=${Math.min(MAX_PAGE, listed + 1 - skip)}`));
  return (await Promise.all(pages)).flatMap(({ sessions }) => sessions);
}

/** Links that are replaced lose the keyboard's focus, so those that have not changed stay. @type {(list: HTMLElement, ...links: Child[]) => void} */
function renew(list, ...links) {
  const next = h("nav", {}, links);
  if (next.innerHTML !== list.innerHTML) fill(list, [...next.children]);
}

/** @type {(me: Me, waiting: number) => void} */
function showSections(me, waiting) {
  const { section, part } = address();
  renew(
    sections,
    link("#/chat", (section || "chat") === "chat" && !part, t("new-chat")),
    link("#/inbox", section === "inbox", t("inbox"), waiting > 0 && badge(`${waiting}`, "strong")),
    link("#/saved", section === "saved", t("saved-questions")),
    link("#/data", section === "data" || section === "entity", t("data")),
    link("#/import", section === "import", t("import")),
    me.administrator && link("#/people", section === "people", t("people")),
    me.administrator && link("#/admin", section === "admin", t("administration")),
  );
}

/** If the server is away, what is shown stays, and the page itself says why. @param {Me} me */
export async function showNavigation(me) {
  showSections(me, Number(sections.querySelector(".badge")?.textContent ?? 0));
  const [cards, sessions] = await Promise.all([waitingCards(), newest()]).catch(() => []);
  if (!cards || !sessions) return;
  dispatchEvent(new CustomEvent("waiting", { detail: cards }));
  showSections(me, cards.length);
  const onclick = () => {
    listed += MORE;
    showNavigation(me);
  };
  renew(
    conversations,
    sessions.slice(0, listed).map(({ _id, title }) => title && link(`#/chat/${_id}`, _id === address().part, title)),
    sessions.length > listed && h("button", { type: "button", class: "plain", onclick }, t("older-conversations")),
  );
}

/** So that the next person sees nothing of the last one's. */
export function clearNavigation() {
  listed = MORE;
  fill(sections);
  fill(conversations);
}
