// The cards that agents have left.

import { get } from "./api.js";
import { cardView } from "./card.js";
import { empty, loading, page } from "./dom.js";
import { t } from "./words.js";

/** @returns {Promise<Card[]>} */
export const waitingCards = async () => (await get("ai/cards?pending=true")).cards;

export function inboxPage() {
  const nothing = t(
    "Nothing is waiting. When an agent of yours asks for a change over MCP, you review it here.",
    "Midagi ei oota. Kui sinu agent soovib MCP kaudu muudatust, vaatad selle siin üle.",
  );
  const list = async () => {
    /** @type {[Card[], {cards: Card[]}]} */
    const [waiting, newest] = await Promise.all([waitingCards(), get("ai/cards")]);
    const cards = [...waiting, ...newest.cards.filter(({ status }) => status !== "pending")];
    return cards.length ? cards.map(cardView) : empty(nothing);
  };
  return page(t("Inbox", "Postkast"), loading(list));
}
