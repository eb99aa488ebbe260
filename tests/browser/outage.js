// The server is killed during a reply, and started again.

import { browse } from "./visitor.js";

const [url, token] = process.argv.slice(2);

await browse(async (visit) => {
  const { page, ask, press, see, gone, field } = await visit(`${url}/#token=${token}`);
  await ask("How many books are there?");
  await page.evaluate(() => {
    const check = () => document.querySelector(".reply") || reportError("The conversation was taken off the page");
    new MutationObserver(check).observe(document.querySelector(".log"), { childList: true });
  });
  await field("Message").fill("How many folders are there?");
  await press("Send");
  await see("The server cannot be reached");
  await gone("The server cannot be reached");
  await press("Try again");
  await see("Tables: folder");
});
