// Chat, plan, execute and undo through the types that openapi-typescript made of the OpenAPI document.

import assert from "node:assert/strict";
import createClient from "openapi-fetch";
import type { components, paths } from "./abiline.js";

type Operation = components["schemas"]["Operation"];

const { ABILINE_URL: baseUrl, ABILINE_DB: db, ABILINE_TOKEN: token } = process.env;
assert(baseUrl && db && token, "Set ABILINE_URL, ABILINE_DB and ABILINE_TOKEN");
const client = createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${token}` } });
const params = { path: { db } };

async function executeAndUndo(operations: Operation[]) {
  const executed = await client.POST("/api/{db}/ai/execute", { params, body: { operations } });
  assert(executed.data?.executionId && !executed.data.error, JSON.stringify(executed));
  const path = { ...params.path, id: executed.data.executionId };
  const undone = await client.POST("/api/{db}/ai/executions/{id}/undo", { params: { path } });
  assert(undone.data?.changes.length, JSON.stringify(undone));
}

const reply = await client.POST("/api/{db}/ai/chat", {
  params,
  body: { messages: [{ role: "user", content: "Books need a page count" }] },
});
assert(reply.data?.proposal, JSON.stringify(reply));
await executeAndUndo(reply.data.proposal.operations);

const walden: Operation = {
  op: "create_entity",
  params: { type: "book", properties: [{ type: "name", string: "Walden" }] },
};
// @ts-expect-error: `op` decides the type of `params`.
({ op: "delete_entity", params: walden.params }) satisfies Operation;

const planned = await client.POST("/api/{db}/ai/plan", { params, body: { operations: [walden] } });
assert(planned.data && !planned.data.error, JSON.stringify(planned));
const [first] = planned.data.operations;
assert(first.op === "create_entity" && first.params.type === "book");
await executeAndUndo(planned.data.operations);

console.log("chat, plan, execute and undo work");
