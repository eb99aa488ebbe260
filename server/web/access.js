// Keys: one's own, and those of agents and apps.

import { call, get } from "./api.js";
import { action, badge, destructive, empty, fill, h, loading, page, table } from "./dom.js";
import { t, when, yesOrNo } from "./words.js";

/** @type {(path: string, reload: () => Promise<void>) => HTMLElement} */
const revoke = (path, reload) =>
  destructive(
    t("Revoke", "Tühista"),
    t(
      "Revoke this key? What uses it stops working.",
      "Kas tühistada see võti? Seda kasutav programm lakkab töötamast.",
    ),
    () => call("DELETE", path).then(reload),
  );

/** @param {Me} me */
export function keysPage(me) {
  const [path, shown] = [`entity/${me._id}/keys`, h("div", { role: "status" })];
  const list = loading(async (reload) => {
    /** @type {{keys: {_id: string, created: string | null}[]}} */
    const { keys } = await get(path);
    const issue = async () => {
      const { key } = await call("POST", path);
      fill(
        shown,
        h(
          "p",
          { class: "warning" },
          t("Copy this key now. It is not shown again.", "Kopeeri võti kohe. Seda enam ei näidata."),
        ),
        h("pre", {}, key),
      );
      await reload();
    };
    const rows = keys.map(({ _id, created }) => [
      h("code", {}, _id),
      created && when(created),
      revoke(`${path}/${_id}`, reload),
    ]);
    const none = t(
      "You have no API key. Issue one to sign in with later.",
      "Sul ei ole API-võtit. Loo see, et hiljem sisse logida.",
    );
    return [
      keys.length ? table(["Id", t("Issued", "Loodud"), ""], rows) : empty(none),
      h("div", { class: "actions" }, action(t("Issue a key", "Loo võti"), issue, "primary")),
    ];
  });
  return page(t("Your keys", "Sinu võtmed"), list, shown);
}

export const accessView = () =>
  loading(async (reload) => {
    /** @type {[{agents: Agent[]}, {apps: Application[]}, {apis: PublishedApi[]}]} */
    const [{ agents }, { apps }, { apis }] = await Promise.all([
      get("admin/agents"),
      get("admin/apps"),
      get("admin/apis"),
    ]);
    const tool = (/** @type {Agent} */ agent) =>
      agent.tools.map((name) =>
        agent.writeGrants.includes(name)
          ? badge(`${name}: ${t("writes at once", "kirjutab kohe")}`, "bad")
          : badge(name),
      );
    const agentRows = agents.map((agent) => [agent.code, tool(agent), revoke(`admin/agents/${agent.code}`, reload)]);
    const appRows = apps.flatMap(({ code, mcpEnabled, credentials }) => {
      const rows = credentials.map(({ _id, createdAt, apis: granted, rateLimit }) => [
        `${when(createdAt)} · ${rateLimit}/min`,
        apis.filter((api) => granted.includes(api._id)).map((api) => badge(api.path)),
        revoke(`admin/apps/${code}/credentials/${_id}`, reload),
      ]);
      return (rows.length ? rows : [["–", "", ""]]).map((row) => [code, yesOrNo(mcpEnabled), ...row]);
    });
    const apiRows = apis.map((api) => [
      [api.path, h("div", { class: "quiet" }, api.documentation)],
      h("code", {}, api.tool),
      [...api.protocols, api.authentication, api.environment].map((word) => badge(word)),
      yesOrNo(api.live),
    ]);
    /** @type {(title: string, headings: string[], rows: Child[][], ...none: Child[]) => Child} */
    const section = (title, headings, rows, ...none) => [
      h("h2", {}, title),
      rows.length ? table(headings, rows) : empty(none),
    ];
    const makeWith = (/** @type {string} */ route) => [
      t("There is none. Make one with ", "Ühtki ei ole. Loo päringuga "),
      h("code", {}, `POST /api/{db}/admin/${route}`),
    ];
    const publish = t(
      "There is none. Ask a question in the chat, and then say “publish this query as an API”.",
      "Ühtki ei ole. Küsi vestluses midagi ja ütle siis „avalda see API-na“.",
    );
    return [
      section(t("Agents", "Agendid"), [t("Code", "Kood"), t("Tools", "Tööriistad"), ""], agentRows, makeWith("agents")),
      section(
        t("Apps", "Rakendused"),
        [t("Code", "Kood"), "MCP", t("Credential", "Võti"), "API", ""],
        appRows,
        makeWith("apps"),
      ),
      section(
        t("Published APIs", "Avaldatud API-d"),
        [t("Path", "Tee"), t("Tool", "Tööriist"), t("Access", "Ligipääs"), t("Live", "Töös")],
        apiRows,
        publish,
      ),
    ];
  });
