// An entity's changes, newest first.

import { get } from "./api.js";
import { sides } from "./diff.js";
import { paged, table } from "./parts.js";
import { valueList } from "./values.js";
import { propertyText, t, when } from "./words.js";

const PAGE = 25;

/** @type {(id: string, type: EntityType | undefined) => HTMLElement} */
export const historyView = (id, type) =>
  paged(PAGE, async (skip) => {
    /** @type {{changes: {type: string, at?: string, by: string, byName?: string, old?: Value, new?: Value}[], count: number}} */
    const { changes, count } = await get(`entity/${id}/history?newestFirst=true&limit=${PAGE}&skip=${skip}`);
    // The rows that carry a type's roles are nobody's doing.
    const own = changes.filter((change) => !(change.new ?? change.old)?.abiline_role);
    const rows = own.map(({ type: name, at, by, byName, old, new: fresh }) => {
      const definition = type?.properties.find((own) => own.name === name);
      const shown = (/** @type {Value | undefined} */ value) =>
        value && valueList([value], value.language ? undefined : definition);
      const who = by === "entu" ? t("the-system") : (byName ?? t("no-name"));
      return [
        at && when(at),
        who,
        definition?.label ?? propertyText(name),
        ...sides(shown(old), shown(fresh), old, fresh),
      ];
    });
    const headings = [t("when"), t("who"), t("property"), t("before"), t("after")];
    return { count, content: table(headings, rows) };
  });
