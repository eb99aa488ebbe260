// What an empty conversation offers.

import { types } from "./api.js";
import { h } from "./dom.js";
import { loading } from "./parts.js";
import { t } from "./words.js";

/** Questions and requests that this database can answer. @param {EntityType[]} all */
function starters(all) {
  const own = all.toSorted(
    (a, b) => Number(a.name === "person") - Number(b.name === "person") || b.properties.length - a.properties.length,
  );
  /** @type {(fits: (definition: Definition) => unknown, say: (things: string, property: string) => string) => string[]} */
  const about = (fits, say) =>
    own
      .flatMap((type) =>
        type.properties.filter(fits).map((property) => say(type.plural.toLowerCase(), property.label.toLowerCase())),
      )
      .slice(0, 1);
  const isAmount = (/** @type {Definition} */ { type, name }) => type === "number" && !name.includes("year");
  return [
    ...about(
      ({ set }) => set.length,
      (things, property) => t("how-many-things-are", { things, property }),
    ),
    ...about(isAmount, (things, property) => t("show-the-top-things", { things, property })),
    ...about(
      () => true,
      (things) => t("add-a-comment-field", { things }),
    ),
    t("keep-track-of-suppliers"),
  ];
}

/** @param {(text: string) => unknown} ask */
export function welcome(ask) {
  const offer = (/** @type {string} */ text) => h("button", { type: "button", onclick: () => ask(text) }, text);
  return h(
    "div",
    { class: "welcome" },
    h("h1", {}, t("ask-about-your-data")),
    h("p", { class: "quiet" }, t("you-see-every-change")),
    loading(async () => h("div", { class: "starters" }, starters(await types()).map(offer))),
  );
}
