// A person in a browser of their own, for the scripts of tests/e2e/console.rs.

import assert from "node:assert/strict";
import { launch } from "./launch.js";

/** The pause between the two clicks of somebody's double click. */
const HUMAN_PAUSE_MS = 200;

export function using(page) {
  const button = (name) => page.getByRole("button", { name, exact: true }).last();
  const dialog = page.locator("dialog").last();
  return {
    page,
    dialog,
    press: (name) => button(name).click(),
    async pressTwice(name) {
      await button(name).click({ trial: true });
      // The page keeps the time: from outside, a busy machine would stretch the pause into two single clicks.
      await button(name).evaluate(async (first, pause) => {
        const { x, y, width, height } = first.getBoundingClientRect();
        first.click();
        await new Promise((done) => setTimeout(done, pause));
        document.elementFromPoint(x + width / 2, y + height / 2).click();
      }, HUMAN_PAUSE_MS);
    },
    follow: (name) => page.getByRole("link", { name, exact: true }).first().click(),
    see: (text) => page.getByText(text).filter({ visible: true }).first().waitFor(),
    gone: (text) => page.getByText(text).filter({ visible: true }).first().waitFor({ state: "detached" }),
    field: (label) => page.getByLabel(label, { exact: true }).last(),
    go: (address) => page.evaluate((hash) => location.assign(hash), address),
    async ask(text) {
      const replies = await page.locator(".reply").count();
      await page.getByLabel("Message").fill(text);
      await page.keyboard.press("Enter");
      await page.locator(".reply").nth(replies).waitFor();
      await button("Send").waitFor();
    },
  };
}

/** Calls the API of the database `library`, and fails if it refuses. */
export const client = (url, token) => async (path, body) => {
  const response = await fetch(`${url}/api/library/${path}`, {
    method: body ? "POST" : "GET",
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  assert.ok(response.ok, await response.clone().text());
  return response.json();
};

/** Runs `steps`, which is given a way to open an address. If it fails, each page's text is printed. */
export async function browse(steps) {
  const [browser, faults] = [await launch(), []];
  async function visit(address, options) {
    const context = await browser.newContext({ locale: "en-GB", timezoneId: "UTC", ...options });
    context.on("weberror", (error) => faults.push(error.error().stack));
    context.on("dialog", (dialog) => dialog.accept());
    const page = await context.newPage();
    await page.goto(address);
    // The console takes the token only once its words have loaded, and a step may leave that address at once.
    await page.waitForFunction(() => !location.hash.startsWith("#token="));
    return using(page);
  }
  try {
    await steps(visit);
    assert.deepEqual(faults, []);
  } catch (error) {
    for (const page of browser.contexts().flatMap((context) => context.pages())) {
      console.error(faults, page.url(), await page.locator("main, dialog").allInnerTexts());
    }
    throw error;
  } finally {
    await browser.close();
  }
}
