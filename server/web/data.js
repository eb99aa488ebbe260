// The types, each with its table and its definitions.

import { types } from "./api.js";
import { h } from "./dom.js";
import { gridView } from "./grid.js";
import { badge, empty, loading, notFound, page, table } from "./parts.js";
import { t } from "./words.js";

/** @param {EntityType} type */
function definitions({ properties }) {
  const row = (/** @type {Definition} */ { label, name, type, target, mandatory, list, set, formula }) => [
    label,
    h("code", {}, name),
    target ? `${type} → ${target}` : type,
    [mandatory && badge(t("mandatory")), list && badge(t("list")), set.join(", "), formula && h("code", {}, formula)],
  ];
  const headings = [t("property"), t("name"), t("kind"), t("rules")];
  return h(
    "details",
    {},
    h("summary", {}, `${t("definitions")}: ${properties.length}`),
    table(headings, properties.map(row)),
  );
}

/** With no name, the first type. @type {(name: string, me: Me) => HTMLElement} */
export function dataPage(name, me) {
  const view = async () => {
    const all = (await types()).toSorted((a, b) => a.plural.localeCompare(b.plural));
    const type = name ? all.find((type) => encodeURIComponent(type.name) === name) : all[0];
    if (all.length === 0) return empty(t("you-can-see-no"));
    const tab = (/** @type {EntityType} */ each) =>
      h("a", { href: `#/data/${encodeURIComponent(each.name)}`, "aria-current": each === type && "page" }, each.plural);
    const tabs = h("nav", { class: "tabs", "aria-label": t("types") }, all.map(tab));
    return [tabs, type ? [gridView(type, me), definitions(type)] : notFound()];
  };
  const whole = page(t("data"), loading(view));
  whole.classList.add("wide");
  return whole;
}
