// The official client is given only an agent's address, and a person consents in Chromium. tests/e2e/oauth.rs runs this.

import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { browse, client as rest } from "../browser/visitor.js";

const [url, ownerToken] = process.argv.slice(2);
const NAME = "<img src=x onerror=alert(1)>";

const callback = http.createServer((_, response) => response.end("Back at the client"));
await once(callback.listen(0, "127.0.0.1"), "listening");
const redirectUrl = `http://127.0.0.1:${callback.address().port}/back`;

/** A client that has been refused, has registered, and wants a browser opened at `kept.page`. */
async function begin(method) {
  const kept = {};
  const keep = (name) => (value) => {
    kept[name] = value;
  };
  const authProvider = {
    redirectUrl,
    clientMetadata: { client_name: NAME, redirect_uris: [redirectUrl], token_endpoint_auth_method: method },
    state: () => "a state & more",
    clientInformation: () => kept.client,
    saveClientInformation: keep("client"),
    tokens: () => kept.tokens,
    saveTokens: keep("tokens"),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: keep("verifier"),
    redirectToAuthorization: (page) => keep("page")(page.href),
    invalidateCredentials: () => keep("tokens")(undefined),
  };
  const transport = () => new StreamableHTTPClientTransport(new URL(`${url}/api/box/mcp/helper`), { authProvider });
  const [first, client] = [transport(), new Client({ name: "tests", version: "1" })];
  await assert.rejects(new Client({ name: "tests", version: "1" }).connect(first), UnauthorizedError);
  const finish = async (code) => {
    await first.finishAuth(code);
    await client.connect(transport());
    return client;
  };
  return { kept, finish };
}

async function answer(person, button) {
  await person.press(button);
  await person.see("Back at the client");
  const { searchParams } = new URL(person.page.url());
  assert.deepEqual([searchParams.get("state"), searchParams.get("iss")], ["a state & more", url]);
  return searchParams;
}

const names = async (client) => (await client.listTools()).tools.map(({ name }) => name);

try {
  await browse(async (visit) => {
    const { kept, finish } = await begin("none");
    const person = await visit(kept.page);
    await person.field("E-mail or name").fill("ed@example.org");
    await person.field("Password").fill("a long password");
    await person.press("Sign in");
    await person.see(`A program that calls itself “${NAME}” asks to use library.`);
    await person.see("a program on this computer, at 127.0.0.1");
    assert.equal((await answer(person, "Decline")).get("error"), "access_denied");

    // A faulty request sends the browser nowhere.
    await person.page.goto(kept.page.replace("%2Fback", "%2Felse"));
    await person.see("has not registered this redirect_uri");

    await person.page.goto(kept.page);
    await person.field("run_query").waitFor();
    assert.deepEqual(await person.page.locator(".check").allInnerTexts(), [
      "run_query",
      "create_entity",
      "update_entity",
    ]);
    await person.field("run_query").uncheck();
    await person.press("Allow");
    await person.see("Pick at least one tool");
    await person.field("run_query").check();
    await person.field("update_entity").check();
    await person.page.setViewportSize({ width: 360, height: 700 });
    assert.ok(await person.page.evaluate(() => document.querySelector("main").scrollWidth <= 360));
    await person.page.setViewportSize({ width: 1280, height: 720 });
    const client = await finish((await answer(person, "Allow")).get("code"));
    assert.deepEqual(await names(client), ["run_query", "get_proposal", "update_entity"]);

    const [book] = (await rest(url, ownerToken)("entity?name.string=Small Tides")).entities;
    const properties = [{ type: "price", number: 5, valueId: book.price[0]._id }];
    const card = await client.callTool({ name: "update_entity", arguments: { _id: book._id, properties } });
    assert.equal(card.structuredContent.status, "pending");
    await person.page.goto(`${url}/#/inbox`);
    await person.see(`Agent helper/${NAME}`);
    await person.press("Apply");
    await person.see("Undo");

    // A token that is refused is renewed with no word to the person.
    const { refresh_token } = kept.tokens;
    kept.tokens.access_token += "0";
    const sql = "SELECT price FROM book WHERE name = 'Small Tides'";
    assert.deepEqual((await client.callTool({ name: "run_query", arguments: { sql } })).structuredContent.rows, [[5]]);
    assert.notEqual(kept.tokens.refresh_token, refresh_token);

    await person.follow("Your account");
    await person.press("Revoke");
    await person.see("is listed here");
    kept.page = undefined;
    await assert.rejects(client.listTools(), UnauthorizedError);
    assert.ok(kept.page);

    const administrator = await visit(`${url}/#token=${ownerToken}`);
    for (const method of ["client_secret_basic", "client_secret_post"]) {
      const confidential = await begin(method);
      await person.page.goto(confidential.kept.page);
      const connected = await confidential.finish((await answer(person, "Allow")).get("code"));
      assert.deepEqual(await names(connected), ["run_query"]);
      await administrator.go("#/chat");
      await administrator.go("#/admin/access");
      await administrator.page.getByRole("row", { name: NAME }).getByRole("button", { name: "Revoke" }).click();
      await administrator.see("is listed here");
      await assert.rejects(connected.listTools(), UnauthorizedError);
    }
  });
} finally {
  callback.close();
}
