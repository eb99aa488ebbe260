// The People page: inviting, the grid of people by types, and locking somebody out.

import { call, get } from "./api.js";
import { action, ask, badge, entityLink, field, fill, form, h, page, pager, problem, select, table } from "./dom.js";
import { roleCell } from "./roles.js";
import { t, when } from "./words.js";

const PAGE = 50;

/** @param {Person & {invitation: {url: string, login: string, expiresAt: string}}} invited */
function invitationNotice({ name, invitation: { url, login, expiresAt } }) {
  const link = h("input", { value: url, readonly: true, "aria-label": t("Invitation link", "Kutse link") });
  const copy = action(t("Copy", "Kopeeri"), async () => {
    link.select();
    // There is no clipboard API on plain HTTP, where the selected link can be copied by hand.
    await navigator.clipboard?.writeText(url).then(() => fill(copy, t("Copied", "Kopeeritud")));
  });
  const text = t(
    `Send this link to ${name}, who will sign in as ${login}. It works once, until ${when(expiresAt)}, and is not shown again.`,
    `Saada see link: ${name} (kasutajanimi ${login}). See kehtib ühe korra, kuni ${when(expiresAt)}, ja seda enam ei näidata.`,
  );
  return h("div", { class: "warning invitation" }, h("span", {}, text), link, copy);
}

/** @param {Person} person */
function nameCell({ _id, name, email, login, status, administrator }) {
  const state = {
    active: null,
    invited: badge(t("Invited", "Kutsutud")),
    uninvited: badge(t("Not invited", "Kutsumata")),
    disabled: badge(t("Disabled", "Suletud"), "bad"),
  }[status];
  // What they sign in with, which editing the entity does not change.
  const address = login?.includes("@") ? login : email;
  return [
    entityLink(_id, name),
    " ",
    administrator && badge(t("Administrator", "Administraator"), "good"),
    state,
    address && h("div", { class: "quiet" }, address),
  ];
}

/** @type {(person: Person, heirs: Mention[], tell: (outcome: Child) => void) => Promise<void>} */
function askToDisable(person, heirs, tell) {
  const heir = select(
    heirs.map(({ _id, name }) => [_id, name]),
    heirs[0]._id,
  );
  const disable = async () => {
    const { handedOver } = await call("POST", `admin/people/${person._id}/disable`, { heir: heir.value });
    tell(
      t(
        `${person.name} is locked out. Entities that went to the heir: ${handedOver}.`,
        `${person.name} ei pääse enam sisse. Pärijale läks objekte: ${handedOver}.`,
      ),
    );
  };
  const effect = t(
    "Their sign-ins, keys, agents and apps stop at once. History keeps their name, and you can enable them again.",
    "Tema sisselogimised, võtmed, agendid ja rakendused lakkavad kohe töötamast. Ajalukku jääb nimi alles ja ligipääsu saab uuesti avada.",
  );
  return ask(
    t(`Lock out ${person.name}?`, `Kas sulgeda ligipääs: ${person.name}?`),
    t("Lock out", "Sulge ligipääs"),
    disable,
    h("p", {}, effect),
    field(t("What only they own goes, for good, to", "Selle, mille ainus omanik ta on, saab jäädavalt"), heir),
  );
}

/** @type {(person: Person, tell: (notice: Child) => void) => Promise<void>} */
function askToInvite({ _id, name, email, login }, tell) {
  const address = h("input", { type: "email", value: email ?? (login?.includes("@") ? login : "") });
  const invite = async () =>
    tell(invitationNotice(await call("POST", `admin/people/${_id}/invitation`, { email: address.value })));
  const effect = t(
    "With the link they choose a password. If they have one, it works until then.",
    "Lingi kaudu valib ta parooli. Senine parool kehtib seni.",
  );
  return ask(
    t(`Invite ${name}, or reset their password`, `Kutse või parooli lähtestamine: ${name}`),
    t("Make the link", "Loo link"),
    invite,
    h("p", {}, effect),
    field(t("They sign in with the e-mail address", "Sisselogimise e-post"), address),
  );
}

/** @param {Person} person */
function askToPromote({ _id, name, administrator }) {
  const title = administrator
    ? t(`Should ${name} no longer be an administrator?`, `Kas ${name} ei ole enam administraator?`)
    : t(`Make ${name} an administrator?`, `Kas ${name} saab administraatoriks?`);
  const meaning = t(
    "Administrators manage all people, can reset anybody's password, and see every type that has roles.",
    "Administraatorid haldavad kõiki inimesi, saavad lähtestada igaühe parooli ja näevad kõiki tüüpe, millel on rollid.",
  );
  const change = () => call("PUT", `admin/people/${_id}`, { administrator: !administrator });
  return ask(title, t("Apply", "Rakenda"), change, h("p", {}, meaning));
}

/** @param {Me} me */
export function peoplePage(me) {
  const [link, outcome, grid] = [
    h("div", { role: "status" }),
    h("div", { role: "status" }),
    h("div", { class: "region" }),
  ];
  const search = h("input", { type: "search", placeholder: t("Search", "Otsi"), "aria-label": t("Search", "Otsi") });
  let [skip, latest] = [0, 0];

  /** @type {(person: Person, people: Person[]) => HTMLElement} */
  const actions = (person, people) => {
    const path = `admin/people/${person._id}`;
    /** @type {(label: string, work: () => Promise<unknown>, look?: string) => HTMLElement} */
    const button = (label, work, look = "") => action(label, () => work().then(show), `plain ${look}`);
    if (person.disabled)
      return h(
        "div",
        { class: "actions" },
        button(t("Enable", "Ava"), () => call("POST", `${path}/enable`).then(() => fill(outcome))),
      );
    const heirs = [me, ...people.filter(({ _id, disabled }) => !disabled && _id !== person._id && _id !== me._id)];
    const invite = () => askToInvite(person, (notice) => fill(link, notice));
    const disable = () => askToDisable(person, heirs, (text) => fill(outcome, text));
    return h(
      "div",
      { class: "actions" },
      button(t("New invitation", "Uus kutse"), invite),
      person._id !== me._id && [
        button(person.administrator ? t("Demote", "Alanda") : t("Promote", "Ülenda"), () => askToPromote(person)),
        button(t("Disable", "Sulge"), disable, "danger"),
      ],
    );
  };

  /** @returns {Promise<void>} */
  async function show() {
    const turn = ++latest;
    /** @type {{people: Person[], count: number, types: RoleType[]} | undefined} */
    const roster = await get(`admin/people?limit=${PAGE}&skip=${skip}&q=${encodeURIComponent(search.value)}`).catch(
      (error) => fill(grid, problem(error, show)),
    );
    if (!roster || turn !== latest) return;
    const { people, count, types } = roster;
    const cell = (/** @type {Person} */ person, /** @type {RoleType} */ type) => {
      const control = roleCell(person, type, async (told) => {
        fill(outcome, told);
        await show();
        document.getElementById(control.id)?.focus();
      });
      return control;
    };
    const rows = people.map((person) => [
      [nameCell(person), actions(person, people)],
      ...types.map((type) => cell(person, type)),
    ]);
    const go = (/** @type {number} */ next) => {
      skip = next;
      show();
    };
    const scrolled = grid.firstElementChild?.scrollLeft ?? 0;
    fill(grid, table([t("Person", "Inimene"), ...types.map(({ label }) => label)], rows), pager(skip, PAGE, count, go));
    grid.firstElementChild?.scrollTo(scrolled, 0);
  }

  const [name, email] = [
    h("input", { required: true, autocomplete: "off" }),
    h("input", { type: "email", autocomplete: "off" }),
  ];
  const add = async () => {
    fill(link);
    fill(link, invitationNotice(await call("POST", "admin/people", { name: name.value, email: email.value })));
    invite.reset();
    await show();
  };
  const invite = form(t("Invite", "Kutsu"), add, field(t("Name", "Nimi"), name), field(t("E-mail", "E-post"), email));
  invite.classList.add("inline");
  search.addEventListener("input", () => {
    skip = 0;
    show();
  });
  const legend = t(
    "A viewer reads every entity of a type. An editor also adds and changes them. An owner also deletes them, changes the type and gives roles. A role comes on top of the rights on single entities, such as those that a person has made.",
    "Vaataja loeb tüübi kõiki objekte. Muutja ka lisab ja muudab neid. Omanik ka kustutab neid, muudab tüüpi ja annab rolle. Roll lisandub üksikute objektide õigustele, näiteks nende, mille inimene on ise loonud.",
  );
  show();
  grid.classList.add("people");
  const heading = h(
    "div",
    { class: "actions" },
    h("h2", {}, t("Roles", "Rollid")),
    h("span", { class: "end" }, search),
  );
  return page(t("People", "Inimesed"), invite, link, heading, grid, outcome, h("p", { class: "quiet" }, legend));
}
