// Who can see an entity, and why.

import { get } from "./api.js";
import { h } from "./dom.js";
import { badge, loading, table } from "./parts.js";
import { entityLink } from "./values.js";
import { rightText, t } from "./words.js";

/** @type {(reason: Reason, isOnly: boolean) => Child} */
function reasonText({ kind, right, through }, isOnly) {
  const source = through && entityLink(through._id, through.name);
  const text = {
    direct: t("given-on-this-entity"),
    administrator: t("administrator"),
    role: [`${t("role-on-the-type")} `, through?.name],
    parent: [`${t("inherited-from")} `, source],
  }[kind];
  return h("div", {}, text, !isOnly && h("small", {}, ` (${rightText(right)})`));
}

/** @param {string} id */
export const audienceView = (id) =>
  loading(async () => {
    /** @type {Audience} */
    const { people, sharing, denied } = await get(`entity/${id}/access`);
    const rows = people.map(({ _id, name, right, disabled, reasons }) => [
      [entityLink(_id, name), " ", disabled && badge(t("disabled"), "bad")],
      rightText(right),
      reasons.map((reason) => reasonText(reason, reasons.length === 1)),
    ]);
    const hidden = denied.map(({ _id, name }) => [
      entityLink(_id, name),
      t("no-access"),
      t("hidden-from-them-whatever"),
    ]);
    const others = {
      private: t("nobody-else-can-see"),
      domain: t("it-is-shared-so"),
      public: t("it-is-public-so"),
    }[sharing];
    return [table([t("person"), t("right"), t("why")], [...rows, ...hidden]), h("p", { class: "quiet" }, others)];
  });
