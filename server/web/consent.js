// OAuth clients: the page on which a person lets one use an agent's tools, and the list of those that they have let.

import { address } from "./address.js";
import { account, auth, call, get } from "./api.js";
import { h } from "./dom.js";
import { checkbox, destructive, form, isTicked, notAtOnce } from "./forms.js";
import { badge, loading, page, section, table } from "./parts.js";
import { plain, t, when } from "./words.js";

/** @typedef {{name: string, description: string, writes: boolean}} Tool */
/** @typedef {{client: string, host: string, isLocal: boolean, database: string, tools: Tool[], declineUrl: string}} Question */
/** @typedef {{_id: string, name: string, host: string, personName: string | null, tools: string[], renewedAt: string}} Consent */

/** The first sentence of what a model is told. @param {Tool} tool */
export const toolSummary = ({ description }) =>
  h("div", { class: "quiet" }, plain(description.split(/\n|(?<=\.) /)[0]));

export function consentPage() {
  const { params } = address();
  const view = async () => {
    /** @type {Question} */
    const question = await auth("GET", `/consent?${params}`, { bearer: account.token });
    const { client, host, database, tools } = question;
    const boxes = tools.map(({ name, writes }) => checkbox(h("code", {}, name), !writes));
    const allow = async () => {
      const picked = tools.filter((_, place) => isTicked(boxes[place])).map(({ name }) => name);
      if (picked.length === 0) throw t("pick-at-least-one");
      const body = { request: Object.fromEntries(params), tools: picked };
      location.replace((await auth("POST", "/consent", { bearer: account.token, body })).url);
    };
    const rows = tools.map((tool, place) => [
      [boxes[place], toolSummary(tool)],
      badge(tool.writes ? t("proposes") : t("reads")),
    ]);
    const choice = form(t("allow"), allow, table([t("tool"), ""], rows));
    // The client opens this page, and could do so under a click that is meant for its own.
    notAtOnce(/** @type {HTMLButtonElement} */ (choice.querySelector("button[type=submit]")));
    const decline = () => location.replace(question.declineUrl);
    choice.lastElementChild?.append(h("button", { type: "button", onclick: decline }, t("decline")));
    return [
      h("p", {}, t("a-program-that-calls", { client, database }), " ", t("it-acts-with-your")),
      h(
        "p",
        { class: "warning" },
        question.isLocal ? t("the-access-goes-to-a", { host }) : t("the-access-goes-to", { host }),
      ),
      choice,
    ];
  };
  return page(t("connect-a-client"), loading(view));
}

/** @param {boolean} isEverybodys */
export const consentsView = (isEverybodys) =>
  loading(async (reload) => {
    /** @type {{consents: Consent[]}} */
    const { consents } = await get(isEverybodys ? "admin/consents" : "consents");
    const row = (/** @type {Consent} */ { _id, name, host, personName, tools, renewedAt }) => [
      [name, h("div", { class: "quiet" }, isEverybodys && personName && `${personName} · `, host)],
      tools.map((tool) => badge(tool)),
      when(renewedAt),
      destructive(t("revoke"), t("revoke-this-clients-access"), () => call("DELETE", `consents/${_id}`).then(reload)),
    ];
    const list = consents.length > 0 && table([t("client"), t("tools"), t("last-renewed"), ""], consents.map(row));
    return section(t("connected-clients"), null, list, t("an-ai-client-that"));
  }, "changed");
