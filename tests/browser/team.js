// A founder lets two colleagues in and locks one out, each in a browser of their own. tests/e2e/console.rs runs this.

import assert from "node:assert/strict";
import { launch } from "./launch.js";
import { startProvider } from "./provider.js";

const [firstInvitation, issuer] = process.argv.slice(2);
const url = new URL(firstInvitation).origin;
const accounts = {
  bo: { email: "Bo@example.org", email_verified: true },
  unverified: { email: "bo@example.org", email_verified: false },
  successor: { email: "bo@example.org", email_verified: true },
  // As Microsoft Entra ships, and as Keycloak does.
  silent: { email: "cy@other.example.org" },
  shared: { email: "cy@example.org", email_verified: false, inToken: { aud: ["abiline", "account"], azp: "abiline" } },
  forAnother: { inToken: { aud: ["abiline", "account"], azp: "account" } },
  forSeveral: { inToken: { aud: ["abiline", "account"] } },
  notForUs: { inToken: { aud: "account", azp: "abiline" } },
};
const [browser, provider] = await Promise.all([launch(), startProvider(issuer, `${url}/`, accounts)]);
const [faults, pages] = [[], []];

/** Counts a click for each control that is used, and two for a choice from a list. */
async function visitor(address) {
  const page = await (await browser.newContext({ locale: "en-GB" })).newPage();
  pages.push(page);
  page.on("pageerror", (error) => faults.push(error.message));
  await page.goto(address);
  const count = (clicks, step) => {
    person.clicks += clicks;
    return step;
  };
  const person = {
    page,
    clicks: 0,
    press: (name) => count(1, page.getByRole("button", { name }).last().click()),
    follow: (name) => count(1, page.getByRole("link", { name, exact: true }).first().click()),
    type: (label, text) => count(1, page.getByLabel(label).first().fill(text)),
    choose: (label, option) => count(2, page.getByLabel(label).selectOption(option)),
    see: (text) => page.getByText(text).filter({ visible: true }).first().waitFor(),
    token: () => page.evaluate(() => localStorage.getItem("token")),
  };
  return person;
}

async function accept(invitation) {
  const person = await visitor(invitation);
  await person.type("New password", "a long password");
  await person.press("Set the password");
  await person.see("New chat");
  return person;
}

async function throughProvider(address, account) {
  const person = await visitor(address);
  await person.press("Continue with");
  await person.type("Account", account);
  await person.page.keyboard.press("Enter");
  return person;
}

const api = (token, path, body) =>
  fetch(`${url}/api/${path}`, {
    method: body ? "POST" : "GET",
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
    body: JSON.stringify(body),
  }).then((response) => response.json());

async function add(person, type, name) {
  const operations = [{ op: "create_entity", params: { type, properties: [{ type: "name", string: name }] } }];
  return (await api(await person.token(), "other/ai/execute", { operations })).error?.statusCode ?? 200;
}

try {
  const founder = await accept(firstInvitation);
  const invite = async (name, email, type, right) => {
    founder.clicks = 0;
    await founder.follow("People");
    await founder.type("Name", name);
    await founder.type("E-mail", email);
    await founder.press("Invite");
    await founder.see(`Send this link to ${name}`);
    await founder.press("Copy");
    await founder.choose(`${name}: ${type}`, right);
    await founder.see("From now on only its editors can add one");
    await founder.press("Apply");
    await founder.see(`${name} · ${type}: ${right}`);
    assert.ok(founder.clicks < 10, `${founder.clicks} clicks`);
    return founder.page.getByLabel("Invitation link").inputValue();
  };
  const forAnn = await invite("Ann <b>Lee</b>", "ann@example.org", "customer", "editor");
  const forBo = await invite("Bo Berg", "bo@example.org", "invoice", "viewer");

  // A password.
  const ann = await accept(forAnn);
  await (await visitor(forAnn)).see("This invitation has been used");
  assert.equal(await add(ann, "customer", "Birch"), 200);
  const ended = await ann.token();
  await ann.press("Sign out");
  await ann.type("E-mail or name", "ANN@example.org");
  assert.equal((await api(ended, "other/me")).code, "token_revoked");
  await ann.type("Password", "not the password");
  await ann.press("Sign in");
  await ann.see("The address or the password is wrong");
  await ann.type("Password", "a long password");
  await ann.press("Sign in");
  await ann.follow("Data");
  await ann.follow("Acme");
  await ann.see("Role on the type customer");

  // She changes it, and stays signed in.
  const earlier = await ann.token();
  await ann.follow("Your account");
  await ann.type("Current password", "a long password");
  await ann.type("New password", "a longer password");
  await ann.press("Change the password");
  await ann.see("Your password has been changed");
  assert.equal((await api(earlier, "other/me")).code, "token_revoked");
  const { _id } = await api(await ann.token(), "other/me");
  assert.ok((await api("", "auth/password", { login: "ann@example.org", password: "a longer password" })).token);

  // A reset keeps the address that she signs in with, whatever her entity says by now.
  const [{ _id: valueId }] = (await api(await founder.token(), `other/entity/${_id}`)).entity.email;
  const params = { _id, properties: [{ type: "email", string: "edited@example.org", valueId }] };
  assert.ok(
    (await api(await founder.token(), "other/ai/execute", { operations: [{ op: "update_entity", params }] }))
      .executionId,
  );
  await founder.page.reload();
  await founder.page.getByRole("row", { name: "Ann" }).getByRole("button", { name: "New invitation" }).click();
  assert.equal(await founder.page.getByLabel("They sign in with").inputValue(), "ann@example.org");
  await founder.press("Make the link");
  await founder.see("who will sign in as ann@example.org");

  // The provider: a verified address is matched once, and then only the subject.
  await (await throughProvider(url, "unverified")).see("begin at the link of your invitation");
  const bo = await throughProvider(url, "bo");
  await bo.see("Bo Berg");
  assert.equal(await add(bo, "invoice", "Second bill"), 403);
  await bo.page.goto(`${url}/#/data/invoice`);
  await bo.see("First bill");
  await (await throughProvider(url, "successor")).see("There is no open invitation for");
  accounts.bo.email = "renamed@example.org";
  await (await throughProvider(url, "bo")).see("Bo Berg");

  await (await visitor(forBo)).see("This invitation has been used");

  // The link binds an account whatever its address, unless that is another person's, or its token another client's.
  const cy = await api(await founder.token(), "other/admin/people", { name: "Cy Cole" });
  await (await throughProvider(cy.invitation.url, "bo")).see("signs in as Bo Berg already");
  for (const account of ["forAnother", "forSeveral", "notForUs"]) {
    await (await throughProvider(cy.invitation.url, account)).see("The provider has not confirmed");
  }
  await (await throughProvider(cy.invitation.url, "silent")).see("Cy Cole");
  await (await visitor(cy.invitation.url)).see("This invitation has been used");
  const { invitation } = await api(await founder.token(), `other/admin/people/${cy._id}/invitation`, {});
  const before = await throughProvider(url, "silent");
  await before.follow("Your account");
  await before.see("You sign in without a password");
  await (await throughProvider(invitation.url, "shared")).see("Cy Cole");
  assert.equal((await api(await before.token(), "other/me")).code, "token_revoked");
  await (await throughProvider(url, "silent")).see("This account is not known here");

  // An answer counts only in the browser that asked for it.
  const { url: begun } = await api("", "auth/openid/start", {});
  const lured = await visitor(url);
  const { flow } = await api("", "auth/openid/start", {});
  await lured.page.evaluate((own) => sessionStorage.setItem("openid", own), JSON.stringify({ flow, page: "" }));
  await lured.page.goto(begun);
  await lured.type("Account", "bo");
  await lured.page.keyboard.press("Enter");
  await lured.see("The provider has not confirmed");

  // A role is taken and given back, and a colleague is locked out.
  await founder.choose("Bo Berg: invoice", "none");
  await founder.see("Bo Berg · invoice: no role");
  assert.equal((await api(await bo.token(), "other/entity?_type.string=invoice")).count, 0);
  await founder.press("Undo");
  await founder.page.locator('[aria-label="Bo Berg: invoice"][data-role="viewer"]').waitFor();
  await founder.page.getByRole("row", { name: "Ann" }).getByRole("button", { name: "Disable" }).click();
  await founder.press("Lock out");
  await founder.see("is locked out");
  await ann.page.evaluate(() => dispatchEvent(new Event("changed")));
  await ann.see("An administrator has locked you out");
  await founder.page.setViewportSize({ width: 360, height: 700 });
  assert.ok(await founder.page.evaluate(() => document.querySelector("main").scrollWidth <= 360));
  await founder.page.goto(`${url}/#/data/customer`);
  await founder.see("Birch");
  assert.deepEqual(faults, []);
} catch (error) {
  console.error(faults, await Promise.all(pages.map((page) => page.locator("body").innerText())));
  throw error;
} finally {
  await browser.close();
  provider.close();
}
