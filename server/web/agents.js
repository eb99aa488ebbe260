// Agents: AI clients that get some of the assistant's tools over MCP.

import { call, get } from "./api.js";
import { showAgent } from "./connect.js";
import { toolSummary } from "./consent.js";
import { h } from "./dom.js";
import { action, ask, codeInput, field, select } from "./forms.js";
import { revoke } from "./keys.js";
import { badge, loading, section, table } from "./parts.js";
import { t } from "./words.js";

const USUAL_TOOLS = ["get_entity_type", "get_entity", "search_entities", "run_query"];

/** @type {(agent: Agent | undefined, reload: () => Promise<void>) => Promise<void>} */
async function editAgent(agent, reload) {
  /** @type {{tools: import("./consent.js").Tool[]}} */
  const { tools } = await get("admin/tools");
  const [code, has] = [codeInput(), agent?.tools ?? USUAL_TOOLS];
  const controls = tools.map(({ name, writes }) => {
    const writing = [
      ["yes", t("proposes")],
      ["grant", t("writes-at-once")],
    ];
    const options = [["", "–"], ...(writes ? writing : [["yes", t("allowed")]])];
    const control = select(options, agent?.writeGrants.includes(name) ? "grant" : has.includes(name) ? "yes" : "");
    control.ariaLabel = name;
    return control;
  });
  const named = (/** @type {string[]} */ ...values) =>
    tools.filter((_, place) => values.includes(controls[place].value)).map(({ name }) => name);
  /** @returns {Promise<{code: string, key?: string}>} */
  const save = async () => {
    const body = {
      code: code.value,
      tools: named("yes", "grant"),
      writeGrants: named("grant"),
      version: agent?.version,
    };
    const reply = await call(agent ? "PUT" : "POST", `admin/agents${agent ? `/${agent.code}` : ""}`, body);
    await reload();
    return reply;
  };
  const rows = tools.map((tool, place) => [[h("code", {}, tool.name), toolSummary(tool)], controls[place]]);
  const note = t("it-acts-with-your");
  const saved = await ask(
    agent?.code ?? t("new-agent"),
    t("save"),
    save,
    !agent && field(t("code"), code),
    h("p", { class: "quiet" }, note),
    table([t("tool"), ""], rows),
  );
  if (saved?.key) await showAgent(saved.code, saved.key);
}

/** @param {Me} me */
export const agentsView = (me) =>
  loading(async (reload) => {
    /** @type {{agents: Agent[]}} */
    const { agents } = await get("admin/agents");
    const row = (/** @type {Agent} */ agent) => [
      agent.code,
      agent.tools.map((name) =>
        agent.writeGrants.includes(name) ? badge(`${name}: ${t("writes-at-once")}`, "bad") : badge(name),
      ),
      h(
        "div",
        { class: "actions" },
        action(t("connect"), () => showAgent(agent.code)),
        agent.creator === me._id && action(t("edit"), () => editAgent(agent, reload)),
        // The clients that were connected to it go too.
        revoke(`admin/agents/${agent.code}`, () => reload().then(() => void dispatchEvent(new Event("changed")))),
      ),
    ];
    const about = t("an-agent-is-an");
    const add = action(t("new-agent"), () => editAgent(undefined, reload));
    return section(t("agents"), add, agents.length > 0 && table([t("code"), t("tools"), ""], agents.map(row)), about);
  });
