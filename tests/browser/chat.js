// Conversations and cards in the hands of somebody who double-clicks, has two devices and a bad connection.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { browse, client, using } from "./visitor.js";

const [url, token, viewers, agentKey] = process.argv.slice(2);
const api = client(url, token);
const book = async () => (await api("entity?name.string=Small Tides")).entities[0];
const price = async () => (await book()).price[0].number;
const CHANGE = "Small Tides costs 22 now";

async function correcting({ page, ask, follow, press, see }) {
  await ask(CHANGE);
  await press("Correct");
  const dialog = page.getByRole("dialog");
  await dialog.getByRole("checkbox").uncheck();
  await press("Preview again");
  await see("Nothing is left of the change. Discard it instead.");
  await dialog.getByRole("checkbox").check();
  await dialog.getByRole("textbox").fill("23.5");
  await press("Preview again");
  await page.locator("ins", { hasText: "23.5" }).waitFor();
  await press("Apply");
  await see("Change applied");
  assert.equal(await price(), 23.5);
  await press("Undo");
  await see("Undone");
  await page.reload();
  await see("Replaced by a newer proposal");
  await follow("New chat");
}

async function cards(desk, visit) {
  const { page, ask, press, pressTwice, see } = desk;
  await ask(CHANGE);
  const phone = await visit(`${url}/#token=${token}`);
  await phone.page.route("**/ai/cards/*", (route) => route.abort());
  await phone.follow(CHANGE);
  await phone.see("Review this change");
  await pressTwice("Apply");
  await see("Change applied");
  assert.equal(await price(), 22);
  await press("Undo");
  await see("Undone");
  await phone.press("Apply");
  await phone.see("Undone");
  assert.equal(await price(), 20);

  // The server applies it, and its answer is lost.
  await ask(CHANGE);
  await page.route("**/confirm", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await press("Apply");
  await see("Change applied");
  await press("Undo");
  await page.getByText("Undone", { exact: true }).nth(1).waitFor();

  // A card is applied during a slow reply.
  await ask(CHANGE);
  await page.getByLabel("Message").fill("Think hard");
  await pressTwice("Send");
  await press("Apply");
  await see("Change applied");
  await press("Stop");
  // This time Stop is pressed while the message is still on its way.
  const held = Promise.withResolvers();
  await page.route("**/messages", held.resolve, { times: 1 });
  await press("Try again");
  const again = await held.promise;
  assert.equal(again.request().postDataJSON().content, "Think hard");
  await press("Stop");
  await again.continue();
  await page.getByRole("button", { name: "Send", exact: true }).waitFor();
}

/** Send turns into Stop and back within a quick reply. The guard of the last turn is the one that counts. */
async function guard({ page }) {
  const isGuarded = await page.evaluate(async () => {
    const [{ notAtOnce }, button] = [await import("./console/forms.js"), document.createElement("button")];
    for (const _ of [1, 2]) {
      notAtOnce(button);
      await new Promise((done) => setTimeout(done, 400));
    }
    return button.disabled;
  });
  assert.ok(isGuarded);
}

async function answers({ page, ask, press, follow, see, field }, visit) {
  await follow("New chat");
  await ask("What do the books cost together?");
  await see("2003.59");
  const { _id, price } = await book();
  const properties = [{ type: "price", number: 20, valueId: price[0]._id }];
  await api("ai/execute", { operations: [{ op: "update_entity", params: { _id, properties } }] });
  const [download] = await Promise.all([page.waitForEvent("download"), press("Download CSV")]);
  assert.match(await readFile(await download.path(), "utf8"), /2003\.59/);

  await press("Pin");
  await field("Show it to every member, each with their own rights").check();
  await press("Save");
  await see("Pinned to");
  const [notice, composer] = await Promise.all([".toast", ".composer"].map((part) => page.locator(part).boundingBox()));
  assert.ok(notice.y + notice.height <= composer.y);
  await follow("Saved questions");
  await see("2001.59");
  const viewer = await visit(`${url}/#token=${viewers}`);
  await viewer.follow("Saved questions");
  await viewer.see("801.59");
  assert.equal(await viewer.page.getByRole("button", { name: "Remove" }).count(), 0);
}

async function inbox({ page, follow, see }) {
  await follow("Inbox");
  await see("Nothing is waiting");
  const params = { name: "delete_entity", arguments: { _id: (await book())._id } };
  await fetch(`${url}/api/box/mcp/helper`, {
    method: "POST",
    headers: {
      "x-agent-key": agentKey,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
  });
  await see("Agent helper");
  await page.reload();
  await see("Agent helper");
  assert.equal(await page.getByText("Agent helper").count(), 1);
}

async function signingIn({ page, press, follow, see, gone, field }) {
  await press("Older conversations");
  await see("Question 0");
  await follow("New chat");
  await field("Message").fill("Half a mess");
  await follow("Data");
  await follow("New chat");
  await page.clock.setSystemTime(new Date("2300-01-01"));
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await see("Your sign-in has expired");
  await page.clock.setSystemTime(new Date());
  await page.goto(`${url}/#token=${token}`);
  assert.equal(await field("Message").inputValue(), "Half a mess");

  const other = using(await page.context().newPage());
  await other.page.goto(`${url}/#/data/book`);
  await other.see("Atlas of Lost Islands");
  await press("Sign out");
  await gone("Olivia Omanik");
  await page.goto(`${url}/#token=${viewers}`);
  await other.see("Viivi Vaataja");
  await other.see("Small Tides");
  assert.doesNotMatch(await other.page.locator("body").innerText(), /Olivia|Atlas/);
}

await browse(async (visit) => {
  const desk = await visit(`${url}/#token=${token}`);
  for (const part of [correcting, cards, guard, answers, inbox, signingIn]) await part(desk, visit);
});
