// The cards that agents have left.

import { get } from "./api.js";
import { cardView } from "./card.js";
import { h, whileShown } from "./dom.js";
import { empty, loading, page } from "./parts.js";
import { t } from "./words.js";

/** @returns {Promise<Card[]>} */
export const waitingCards = async () => (await get("ai/cards?pending=true")).cards;

export function inboxPage() {
  const nothing = empty(t("nothing-is-waiting-when"));
  const [list, shown] = [h("div", { class: "region" }, nothing), new Set()];
  /** A new card goes after those that wait, so that it does not take the place of one that is being read. @param {Card[]} cards */
  const add = (cards) => {
    for (const card of cards) {
      if (shown.has(card._id)) continue;
      shown.add(card._id);
      nothing.remove();
      const lastWaiting = [...list.querySelectorAll('[data-status="pending"]')].at(-1);
      if (card.status !== "pending") list.append(cardView(card));
      else if (lastWaiting) lastWaiting.after(cardView(card));
      else list.prepend(cardView(card));
    }
  };
  const load = async () => {
    const [waiting, newest] = await Promise.all([waitingCards(), get("ai/cards")]);
    add([...waiting, ...newest.cards]);
    return list;
  };
  const view = page(t("inbox"), loading(load));
  // The frame asks for them, to show their number.
  whileShown(view, { on: "waiting" }, (event) => event instanceof CustomEvent && add(event.detail));
  return view;
}
