// A person's own API keys.

import { call, get } from "./api.js";
import { fill, h } from "./dom.js";
import { action, copyable, destructive } from "./forms.js";
import { empty, loading, page, table } from "./parts.js";
import { t, when } from "./words.js";

/** @type {(path: string, reload: () => Promise<void>) => HTMLElement} */
export const revoke = (path, reload) =>
  destructive(t("revoke"), t("revoke-this-key-what"), () => call("DELETE", path).then(reload));

/** @param {string} key */
export const newKey = (key) => [h("p", { class: "warning" }, t("copy-this-key-now")), copyable(t("key"), key)];

/** @param {Me} me */
export function keysPage(me) {
  const [path, shown] = [`entity/${me._id}/keys`, h("div", { role: "status", class: "region" })];
  const list = loading(async (reload) => {
    /** @type {{keys: {_id: string, created: string | null}[]}} */
    const { keys } = await get(path);
    const issue = async () => {
      fill(shown, newKey((await call("POST", path)).key));
      await reload();
    };
    const rows = keys.map(({ _id, created }) => [
      h("code", {}, _id),
      created && when(created),
      revoke(`${path}/${_id}`, reload),
    ]);
    const none = t("you-have-no-api");
    return [
      keys.length ? table(["Id", t("issued"), ""], rows) : empty(none),
      h("div", { class: "actions" }, action(t("issue-a-key"), issue, "primary")),
    ];
  });
  return page(t("your-keys"), list, shown);
}
