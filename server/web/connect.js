// How a program reaches an agent's or an app's tools, or a published API: the address, the header, and a text to copy.

import { account } from "./api.js";
import { h } from "./dom.js";
import { copyable, tell } from "./forms.js";
import { newKey } from "./keys.js";
import { t } from "./words.js";

const SAMPLES = /** @type {Record<string, string>} */ ({
  string: "text",
  number: "1",
  integer: "1",
  boolean: "true",
  date: "2030-01-31",
});

const url = (/** @type {string} */ path) => new URL(path, location.href).href;
/** For a POSIX shell. @param {string} text */
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** @type {(code: string, path: string, header: string, key: string) => Child} */
function mcp(code, path, header, key) {
  const server = { type: "http", url: url(path), headers: { [header]: key } };
  return [
    copyable(t("mcp-address"), server.url),
    copyable(t("header"), `${header}: ${key}`),
    copyable(t("claude-code-mcp-json"), JSON.stringify({ mcpServers: { [code]: server } }, null, 2)),
    h(
      "details",
      {},
      h("summary", {}, "VS Code"),
      copyable(".vscode/mcp.json", JSON.stringify({ servers: { [code]: server } }, null, 2)),
    ),
  ];
}

/** @type {(api: PublishedApi, key: string) => Child} */
export function rest({ path, parameters, authentication }, key) {
  const query = new URLSearchParams(
    parameters.filter(({ required }) => required).map(({ name, type }) => [name, SAMPLES[type]]),
  );
  const [address, header] = [
    url(`api/${account.database}/published/${path}`),
    authentication === "jwt" ? "Authorization: Bearer TOKEN" : `X-AppKey: ${key}`,
  ];
  return copyable(path, `curl ${quoted(query.size ? `${address}?${query}` : address)} -H ${quoted(header)}`);
}

/** With no key, a placeholder stands in its place. @type {(code: string, key?: string) => Promise<void>} */
export const showAgent = (code, key) =>
  tell(
    code,
    key && newKey(key),
    mcp(code, `api/box/mcp/${code}`, "X-Agent-Key", key ?? "KEY"),
    h("p", { class: "quiet" }, t("a-client-with-oauth")),
  );

/** @type {(app: Application, apis: PublishedApi[], key?: string) => Promise<void>} */
export const showApp = ({ code, mcpEnabled }, apis, key) =>
  tell(
    code,
    key && newKey(key),
    apis.filter(({ protocols }) => protocols.includes("REST")).map((api) => rest(api, key ?? "KEY")),
    mcpEnabled
      ? mcp(code, `mcp/${code}`, "X-AppKey", key ?? "KEY")
      : copyable(t("header"), `X-AppKey: ${key ?? "KEY"}`),
  );

/** @param {PublishedApi} api */
export const showApi = (api) =>
  tell(
    api.path,
    api.protocols.includes("REST") && rest(api, "KEY"),
    api.protocols.includes("MCP") && copyable(t("its-name-as-an"), api.tool),
  );
