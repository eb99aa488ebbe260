// Lists and calls a tool with the official client, by each way of connecting, and then runs the conformance suite's general scenarios.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import http from "node:http";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [program, url, header, key, name, given, rows] = process.argv.slice(2);

const overHttp = (headers) => new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });
const bridge = (key) =>
  new StdioClientTransport({ command: program, args: ["mcp", url], env: { ABILINE_MCP_KEY: key } });
for (const transport of [overHttp({ [header]: key }), overHttp({ authorization: `Bearer ${key}` }), bridge(key)]) {
  const client = new Client({ name: "tests", version: "1" });
  await client.connect(transport);
  await client.ping();
  assert.ok((await client.listTools()).tools.some((tool) => tool.name === name));
  const result = await client.callTool({ name, arguments: JSON.parse(given) });
  assert.deepEqual(result.structuredContent.rows, JSON.parse(rows));
  assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
  await client.close();
}
await assert.rejects(
  new Client({ name: "tests", version: "1" }).connect(bridge("wrong")),
  /key is missing or not valid/,
);

// The suite cannot send a header, so a proxy adds the key.
const proxy = http.createServer((request, response) => {
  const options = { method: request.method, headers: { ...request.headers, [header]: key } };
  request.pipe(http.request(url, options, (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers))));
});
await once(proxy.listen(0, "127.0.0.1"), "listening");
const suite = path.resolve("node_modules/.bin/conformance");
const cwd = await mkdtemp(path.join(tmpdir(), "conformance-"));
for (const scenario of ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"]) {
  const options = ["server", "--url", `http://127.0.0.1:${proxy.address().port}/mcp`, "--scenario", scenario];
  const { stdout } = await promisify(execFile)(suite, options, { cwd });
  assert.match(stdout, /Passed: ([1-9]\d*)\/\1, 0 failed/);
}
await rm(cwd, { recursive: true });
proxy.close();
proxy.closeAllConnections();
