// Tables, editing by hand and an entity's page: as an owner, as somebody with few rights, and on a phone.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { browse, client } from "./visitor.js";

const [url, token, outsiders] = process.argv.slice(2);
const api = client(url, token);
const named = async (name) => (await api(`entity?name.string=${name}`)).entities[0];

async function table({ page, press, see, gone, field, go }) {
  const first = (name) => page.locator("tbody tr").first().getByRole("link", { name }).waitFor();
  await go("#/data/book");
  await see("1,200.00");
  assert.match(await page.title(), /^Books/);
  // The second click comes before the rows of the first.
  await page.route("**/entity?*", () => {}, { times: 1 });
  await press("Price");
  await press("Price");
  await first("Atlas of Lost Islands");
  await page.goBack();
  await first("A Keeper’s Diary");
  await page.goForward();
  await first("Atlas of Lost Islands");
  await press("Filter");
  await page.getByLabel("Property").selectOption("Price");
  await page.getByLabel("Condition").selectOption("lt");
  await page.getByLabel("Value").fill("24,95");
  await press("Add the filter");
  await first("Lantern Street");
  await page.reload();
  await first("Lantern Street");
  const [download] = await Promise.all([page.waitForEvent("download"), press("Export CSV")]);
  const exported = await readFile(await download.path(), "utf8");
  assert.ok(exported.includes("Small Tides") && !exported.includes("Atlas"));
  await page.goBack();
  await first("Atlas of Lost Islands");
  await press("Columns");
  await page.getByRole("checkbox", { name: "Price", exact: true }).uncheck();
  await press("Show these");
  await gone("1,200.00");

  // Its `title` names it, and only its `code` can be searched.
  await go("#/data/shelf");
  await see("North wall");
  await field("Search").fill("s-2");
  await gone("North wall");
  await see("South wall");
  await go("#/data/lending");
  await see(/\d\d? \w{3,4} 20\d\d/);
  for (const address of ["#/data/boook", "#/nowhere", "#/entity/1"]) {
    await go("#/inbox");
    await go(address);
    await see("There is nothing at this address");
  }
}

async function editing({ page, dialog, press, pressTwice, see, gone, field, go }) {
  const row = (name) => page.getByRole("row").filter({ hasText: name });
  const price = async () => (await named("Small Tides")).price[0];
  const typePrice = async (text) => {
    await row("Small Tides").getByRole("button", { name: "Edit Price" }).press("Enter");
    await page.keyboard.type(text);
  };
  await go("#/data/book");
  await typePrice("21,5");
  await page.keyboard.press("Enter");
  await see("21.50");
  // An open editor outlasts the change under it, and then gives way to the new value.
  await typePrice("1");
  await press("Undo");
  await page.locator(".outdated").waitFor();
  await press("Cancel");
  await gone("21.50");
  assert.equal((await price()).number, 20);

  await typePrice("23");
  const properties = [{ type: "price", number: 30, valueId: (await price())._id }];
  await api("ai/execute", {
    operations: [{ op: "update_entity", params: { _id: (await named("Small Tides"))._id, properties } }],
  });
  await page.keyboard.press("Enter");
  await see("Somebody has changed this meanwhile");
  assert.deepEqual([await field("Price").inputValue(), (await price()).number], ["23", 30]);
  await row("Lantern Street").getByRole("button", { name: "Edit Year" }).press("Enter");
  await page.keyboard.type("1999");
  await row("Small Tides").getByRole("button", { name: "Save" }).click();
  await see("23.00");
  assert.equal(await field("Year").inputValue(), "1999");
  await press("Cancel");

  await go("#/data/lending");
  await press("Add");
  // A whole name needs no choosing, however soon Save comes.
  await field("Book").fill("lantern street");
  await press("Save");
  await dialog.locator(".field", { hasText: "Borrower" }).getByText("This needs a value.").waitFor();
  await field("Book").fill("tides");
  await page.getByRole("option", { name: "Small Tides" }).click();
  await field("Borrower").fill("viivi");
  await page.getByRole("option", { name: "Viivi" }).waitFor();
  await page.keyboard.press("Enter");
  await field("Due").fill("2031-03-04");
  await pressTwice("Save");
  await see("Review this change");
  assert.equal(await named("Small Tides / Viivi Vaataja"), undefined);
  await press("Apply");
  await see("4 Mar 2031");

  await go("#/data/book");
  for (const name of ["Small Tides", "Graphs for Gardeners"]) await field(`Select ${name}`).check();
  await press("Change");
  await dialog.locator("select").first().selectOption("status");
  await field("Status").selectOption("lost");
  await press("Save");
  await press("Apply");
  await row("Graphs for Gardeners").getByText("lost").waitFor();
  await field("Select Small Tides").uncheck();
  await press("Delete");
  await press("Apply");
  await field("Select Graphs for Gardeners").waitFor({ state: "detached" });
}

async function references({ page, press, field, go }) {
  const row = page.getByRole("row").filter({ hasText: "South wall" });
  const edit = () => row.getByRole("button", { name: /Edit keeper/i }).press("Enter");
  await go("#/data/shelf");
  await edit();
  await field(/^keeper$/i).fill("Village Psalter");
  await page
    .getByRole("option", { name: /^Village Psalter/ })
    .first()
    .waitFor();
  // The button stays under the pointer while it is held.
  await row.getByRole("button", { name: "Save" }).click({ delay: 100 });
  await row.getByRole("link", { name: "Village Psalter" }).waitFor();
  await edit();
  await field(/^keeper$/i).fill("");
  await press("Save");
  await row.getByRole("button", { name: "Save" }).waitFor({ state: "detached" });
  assert.equal((await api("entity?_type.string=shelf&keeper.reference.exists=true")).count, 0);
}

async function entity({ page, press, follow, see, go }) {
  await follow("Small Tides");
  await see("Small Tides / Viivi Vaataja");
  const newest = page.locator("tbody tr", { has: page.locator("ins") }).first();
  assert.match(await newest.innerText(), /Olivia Omanik\s+Status\s+available\s+lost/);
  await page.getByRole("button", { name: "Edit Summary" }).waitFor();
  await go(`#/entity/${(await named("Finance"))._id}`);
  await see("1–10 / 15");
  await press("Next");
  await see("11–15 / 15");
}

await browse(async (visit) => {
  const owner = await visit(`${url}/#token=${token}`);
  for (const part of [table, editing, entity, references]) await part(owner);

  const outsider = await visit(`${url}/#token=${outsiders}`);
  await outsider.go("#/data/invoice");
  await outsider.see("There is none that you can see");
  await outsider.go("#/data/book");
  await outsider.follow("Village Psalter");
  await outsider.see("640");
  assert.equal(await outsider.page.getByRole("button", { name: /Edit|Delete/ }).count(), 0);
  await outsider.follow("Rare books");
  await outsider.press("Go back");
  await outsider.see("640");

  const phone = await visit(`${url}/#token=${token}`, { viewport: { width: 360, height: 700 }, colorScheme: "dark" });
  await phone.go("#/data/shelf");
  await phone.follow("North wall");
  const value = await phone.page.locator("dd", { hasText: "N-1" }).boundingBox();
  assert.ok(value.width > 200 && (await phone.page.evaluate(() => document.body.scrollWidth <= 360)));
});
