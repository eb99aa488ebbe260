// An answer in doubt, its two readings, and what "Right" and "Wrong" lead to.

import assert from "node:assert/strict";
import { browse, client } from "./visitor.js";

const [url, token] = process.argv.slice(2);
const api = client(url, token);
const verdicts = async () =>
  (await api("ai/feedback")).feedback.map(({ verdict, sql }) => [verdict, sql.includes("lent")]);

await browse(async (visit) => {
  const { page, ask, press, see, gone, go } = await visit(`${url}/#token=${token}`);
  await ask("How many are out?");
  await see("Not sure: choose the reading that you meant");
  await see("Reading 2");
  await press("Wrong");
  await see("Marked as wrong.");
  assert.deepEqual(await verdicts(), [["wrong", true]]);
  await press("Wrong");
  await gone("Marked as wrong.");
  await page.getByRole("button", { name: "This is what I meant" }).first().click();
  await see("Kept as an example");
  await press("This is what I meant");
  await page.locator(".reading").first().getByText("Kept as an example").waitFor({ state: "detached" });
  await page.reload();
  await see("Kept as an example");
  assert.deepEqual(await verdicts(), [["right", true]]);

  await go("#/admin/semantics");
  await press("Share with everybody");
  await gone("Share with everybody");
  assert.ok((await api("admin/semantics")).entries.some((entry) => entry.question === "How many are out?"));
});
