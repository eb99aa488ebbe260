// What a capable model's replies look like: several results, a table, a link, and a card that issues a key.

import assert from "node:assert/strict";
import { browse } from "./visitor.js";

const [url, token] = process.argv.slice(2);

await browse(async (visit) => {
  const { page, ask, press, see } = await visit(`${url}/#token=${token}`);
  await ask("Two charts, please");
  await see("As a pie");
  await see("No changes");
  assert.equal(await page.locator(".result img").count(), 2);
  await page.getByRole("cell", { name: "A | B" }).waitFor();
  assert.equal(await page.getByRole("link", { name: "away" }).count(), 0);

  await ask("Give the kiosk an API");
  await see("Give the app kiosk a new key");
  await press("Apply");
  await see("published/all");
  const [, key] = (await page.locator(".card").innerText()).match(/X-AppKey: (\S+)'/);
  assert.equal((await fetch(`${url}/api/library/published/all`, { headers: { "X-AppKey": key } })).status, 200);
  await page.reload();
  await see("The key was shown once");

  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export" }).click();
  assert.equal((await download).suggestedFilename(), "book.csv");
});
