// An administrator publishes an API, lets an app and an agent in, reads the log, teaches a term, and adds a source and a webhook.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { browse, client } from "./visitor.js";

const [url, token, sourceUrl] = process.argv.slice(2);
const api = client(url, token);

async function access({ page, dialog, press, see, gone, field, go }) {
  await go("#/admin/access");
  await press("New API");
  await field("Path").fill("books/dearer");
  await field("SQL").fill("SELECT name FROM book WHERE cost > :least");
  await press("Check and save");
  await dialog.getByRole("alert").getByText("cost").waitFor();
  await field("SQL").fill("SELECT name FROM book WHERE price > :least");
  await press("Check and save");
  await dialog.waitFor({ state: "detached" });
  assert.equal((await api("admin/apis")).apis[0].parameters[0].type, "number");
  await press("New app");
  await field("Code").fill("shop");
  await press("Save");
  await press("New credential");
  await field("Label").fill("Web shop");
  await page.getByRole("checkbox", { name: "books/dearer" }).check();
  await press("Save");
  const [, address, key] = (await dialog.getByText("curl").innerText()).match(/curl '(.*)' -H 'X-AppKey: (.*)'/);
  const call = () => fetch(address, { headers: { "x-appkey": key } });
  assert.match(await (await call()).text(), /Atlas of Lost Islands/);
  await press("Close");
  await see("Web shop");
  await press("Revoke");
  await gone("Web shop");
  assert.equal((await call()).ok, false);

  await press("New agent");
  await field("Code").fill("helper");
  await press("Save");
  const { helper } = JSON.parse(await dialog.getByText("mcpServers").innerText()).mcpServers;
  await press("Close");
  await page.getByRole("row").filter({ hasText: "helper" }).getByRole("button", { name: "Edit" }).click();
  await field("update_entity").selectOption("Proposes");
  await press("Save");
  await dialog.waitFor({ state: "detached" });
  const listed = await fetch(helper.url, {
    method: "POST",
    headers: { ...helper.headers, "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" }),
  });
  assert.match(await listed.text(), /"name":"update_entity"/);
}

async function log({ page, ask, press, follow, see, gone, field, go }) {
  await follow("New chat");
  await ask("Which books are dear?");
  await go("#/admin/log");
  await see("App shop");
  await page.getByLabel("Text").fill("DEAR?");
  await gone("App shop");
  await follow("Teach a term");
  await see("This went unanswered: Which books are dear?");
  await field("Name").fill("dear");
  await page.getByLabel("Type").selectOption("book");
  await page.getByLabel("SQL").fill("price > 30");
  await press("Check and save");
  await page.getByRole("cell", { name: "price > 30" }).waitFor();
}

async function sources({ page, ask, press, follow, see, field, go }) {
  await go("#/admin/sources");
  // The name is free again after Cancel.
  for (const ending of ["Cancel", "Save"]) {
    await press("Add a source");
    await field("Name").fill("shop");
    await field("URL").fill(sourceUrl);
    await press("Connect");
    await field("Every member").check();
    await press(ending);
  }
  await page.getByRole("cell", { name: "Every member" }).waitFor();
  assert.equal((await api("admin/sources")).sources[0].everyone, true);
  // Access can be taken away while the source is down.
  const json = { statusCode: 503, code: "source_unavailable", statusMessage: "The source cannot be reached" };
  await page.route("**/admin/sources/shop", (route) => route.fulfill({ status: 503, json }), { times: 1 });
  await press("Tables and people");
  await field("Every member").uncheck();
  await press("Save");
  await page.getByRole("cell", { name: "Administrators" }).waitFor();
  await follow("New chat");
  await field("Source").selectOption("shop");
  await ask("How many parcels are there?");
  await see("Tables: parcel");
}

/** Another administrator changes each record while its dialog is open. */
async function staleDialogs({ page, dialog, press, see, field, go }) {
  const put = async (path, body) => {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    const response = await fetch(`${url}/api/library/${path}`, { method: "PUT", headers, body: JSON.stringify(body) });
    assert.ok(response.ok, await response.text());
  };
  const isRefused = async (button) => {
    await press(button);
    await see("Somebody has changed it meanwhile");
    await page.reload();
  };
  const edit = (text) =>
    page
      .locator("tr, section.panel")
      .filter({ hasText: text })
      .last()
      .getByRole("button", { name: "Edit" })
      .first()
      .click();

  await go("#/admin/access");
  await edit("books/dearer");
  await dialog.waitFor();
  const [published] = (await api("admin/apis")).apis;
  await put(`admin/apis/${published._id}`, { ...published, live: false });
  await isRefused("Check and save");
  await edit("shop");
  await put("admin/apps/shop", { mcpEnabled: true });
  await isRefused("Save");

  await go("#/admin/semantics");
  await edit("price > 30");
  const [entry] = (await api("admin/semantics")).entries;
  await put(`admin/semantics/${entry._id}`, { ...entry, condition: "price > 40" });
  await isRefused("Check and save");

  await go("#/admin/sources");
  await press("Tables and people");
  await dialog.waitFor();
  await put("admin/sources/shop", { hiddenColumns: ["parcel.id"] });
  await isRefused("Save");
  // The table is away when the dialog opens, and back when it is saved.
  const other = { name: "crate", columns: [{ name: "id" }] };
  const json = { ...(await api("admin/sources/shop")), available: [other] };
  await page.route("**/admin/sources/shop", (route) => route.fulfill({ json }), { times: 1 });
  await press("Tables and people");
  assert.ok(await field("Keep parcel.id hidden if it comes back").isChecked());
  await dialog.getByText("Columns that can be read").click();
  assert.equal(await field("id").isChecked(), false);
  const sent = page.waitForRequest((request) => request.method() === "PUT");
  await press("Save");
  assert.deepEqual((await sent).postDataJSON().hiddenColumns, ["crate.id", "parcel.id"]);
  await page.reload();
}

async function closingDuringSave({ page, press, field, go }) {
  await go("#/admin/sources");
  await press("Add a source");
  await field("Name").fill("late");
  await field("URL").fill(sourceUrl);
  await press("Connect");
  await field("Every member").check();
  const held = Promise.withResolvers();
  await page.route("**/admin/sources/late", held.resolve, { times: 1 });
  await press("Save");
  const saving = await held.promise;
  await press("Cancel");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await saving.continue();
  await page.getByRole("row", { name: /late.*Every member/ }).waitFor();
}

async function webhooks({ page, press, see, gone, field, go }) {
  const receiver = createServer((_, response) => response.end());
  await once(receiver.listen(0, "127.0.0.1").unref(), "listening");
  await go("#/admin/webhooks");
  await press("New webhook");
  await page.getByLabel("Type").selectOption("book");
  await field("URL").fill(`http://127.0.0.1:${receiver.address().port}/books`);
  await press("Save");
  await see("whsec_");
  await press("Close");
  const params = { type: "book", properties: [{ type: "name", string: "Walden" }] };
  await api("ai/execute", { operations: [{ op: "create_entity", params }] });
  while ((await api("admin/deliveries")).deliveries[0].status === "waiting") await page.waitForTimeout(100);
  await press("Refresh");
  await see("Delivered");
  await see("Walden");
  await press("Remove");
  await gone("/books");
  receiver.closeAllConnections();
}

await browse(async (visit) => {
  const administrator = await visit(`${url}/#token=${token}`);
  for (const part of [access, log, sources, staleDialogs, closingDuringSave, webhooks]) await part(administrator);
});
