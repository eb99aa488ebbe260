// Uses the console in Chromium as a person would. tests/e2e/console.rs starts the server and runs this.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { launch } from "./launch.js";

const [url, token, expired, key] = process.argv.slice(2);
const HOSTILE = "<img src=x onerror=alert(1)>";

const browser = await launch();
const page = await (await browser.newContext({ locale: "en-GB" })).newPage();
const faults = [];
page.on("console", (message) => ["error", "warning"].includes(message.type()) && faults.push(message.text()));
page.on("pageerror", (error) => faults.push(error.message));
page.on(
  "request",
  (request) => /^(data|blob):/.test(request.url()) || request.url().startsWith(url) || faults.push(request.url()),
);
page.on("dialog", (dialog) =>
  dialog.type() === "confirm" ? dialog.accept() : faults.push("an alert") && dialog.dismiss(),
);

const press = (name) => page.getByRole("button", { name, exact: true }).last().click();
const follow = (name) => page.getByRole("link", { name }).first().click();
const see = (text) => page.getByText(text).filter({ visible: true }).first().waitFor();
const api = async (path) =>
  (await fetch(`${url}/api/library/${path}`, { headers: { authorization: `Bearer ${token}` } })).json();
const price = async () => (await api("entity?name.string=Small Tides")).entities[0].price[0].number;

async function ask(text) {
  const replies = await page.locator(".reply").count();
  await page.getByLabel("Message").fill(text);
  await page.keyboard.press("Enter");
  await page.locator(".reply").nth(replies).waitFor();
  await page.getByRole("button", { name: "Send" }).waitFor();
}

try {
  const response = await page.goto(`${url}/#token=${token}`);
  assert.match(response.headers()["content-security-policy"], /^default-src 'none'; script-src 'self';/);
  await see("How many books are there per status?");
  assert.ok(!page.url().includes(token));

  // Ask, card, refresh, apply by keyboard, undo.
  await ask("Small Tides costs 22 now");
  await page.reload();
  await see("Review this change");
  assert.deepEqual(
    [await page.locator(".card del").first().innerText(), await page.locator(".card ins").first().innerText()],
    ["20", "22"],
  );
  assert.equal(await price(), 20);
  await page.getByRole("button", { name: "Apply" }).focus();
  await page.keyboard.press("Enter");
  await see("Change applied");
  assert.equal(await price(), 22);
  await press("Undo");
  await see("Undone");
  assert.equal(await price(), 20);

  // A chart, its SQL and its CSV.
  await ask("How many books are there per status?");
  assert.equal(
    await page.locator(".result img").evaluate((image) => image.decode().then(() => image.naturalWidth)),
    640,
  );
  await page.locator("figcaption").getByText("SQL").click();
  await see("GROUP BY");
  const [download] = await Promise.all([page.waitForEvent("download"), press("Download CSV")]);
  assert.match(await readFile(await download.path(), "utf8"), /"status","count"/);

  // A name stays text in a reply, a table, its own page and the list of its type.
  await ask("Which books are from 1234?");
  await follow(HOSTILE);
  await page.getByRole("heading", { name: HOSTILE }).waitFor();
  await page.locator("ins", { hasText: HOSTILE }).waitFor();
  await follow("Data");
  await page.getByLabel("Search").fill("onerror");
  await page.getByRole("link", { name: "Small Tides", exact: true }).waitFor({ state: "detached" });
  await see(HOSTILE);
  const rendered = await page.evaluate(async (text) => {
    const [{ markdown }, { h }] = await Promise.all([import("/console/markdown.js"), import("/console/dom.js")]);
    return [...h("div", {}, markdown(text)).querySelectorAll("*")].map((element) => element.localName);
  }, `**Hi** ![x](https://example.org/x.png) [y](javascript:alert(1)) ${HOSTILE}`);
  assert.deepEqual(rendered, ["p", "strong"]);

  // An agent's card, which is out of date by the time that it is applied.
  await follow("Inbox");
  await see("Agent helper");
  await press("Apply");
  await see("Nothing was applied");

  // An import with a question and a refused row, its export, and its undo.
  await follow("Import");
  const buffer = Buffer.from(`Name;Due;Price\n${HOSTILE};03/04/2027;1,5\nNut;05/06/2027;2\nPin;;lots\nBolt;;3;4\n`);
  await page.getByLabel("CSV, XLSX or SQLite file").setInputFiles({ name: "part.csv", mimeType: "text/csv", buffer });
  await press("Check the file");
  await see("could be more than one day");
  await press("month, day, year");
  await see("2027-03-04");
  await page.getByLabel("Price, row 4").fill("7,25");
  await press("Check again");
  await see("7.25");
  await see("more cells than the header");
  await press("Apply");
  await press("Import them");
  await follow("See the data");
  const [exported] = await Promise.all([page.waitForEvent("download"), press("Export CSV")]);
  assert.match(await readFile(await exported.path(), "utf8"), /"Nut","2027-05-06",2,/);
  await page.goBack();
  await press("Mend the refused rows");
  await see("no row that can be imported");
  await page.goBack();
  await press("Undo");
  await press("Undo it");
  await see("part.csv: Undone");

  await follow("Administration");
  await see("Tokens by day");
  await follow("Call log");
  await see("Small Tides costs 22 now");
  await follow("Semantic layer");
  await page.getByLabel("Name", { exact: true }).fill("dear");
  await page.getByLabel("Type").selectOption("book");
  await page.getByLabel("SQL").fill("price > 30");
  await press("Check and save");
  await page.getByRole("cell", { name: "price > 30" }).waitFor();
  await follow("Agents and apps");
  await press("Revoke");
  await see("An agent is an AI client");
  assert.deepEqual((await api("admin/agents")).agents, []);

  // An expired token, a key, Estonian, and the width of a phone.
  await page.setViewportSize({ width: 360, height: 700 });
  await page.goto(`${url}/#token=${expired}`);
  await see("Your sign-in has expired");
  await page.getByText("Use a key or a token").click();
  await page.getByLabel("API key or token").fill(key);
  await press("Use it");
  await press("Menu");
  await page.getByLabel("Language").selectOption("et");
  await press("Menüü");
  await follow("Small Tides costs 22 now");
  await see("Tagasi võetud");
  assert.ok(await page.locator(".log").evaluate((log) => log.scrollWidth <= 360 && document.body.scrollWidth <= 360));
  assert.deepEqual(faults, []);
} catch (error) {
  console.error(faults, await page.locator("body").innerText());
  throw error;
} finally {
  await browser.close();
}
