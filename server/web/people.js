// The People page: inviting, the grid of people by types, and locking somebody out.

import { call, get } from "./api.js";
import { fill, h } from "./dom.js";
import { action, ask, field, form, select } from "./forms.js";
import { badge, page, pager, problem, table } from "./parts.js";
import { roleCell } from "./roles.js";
import { entityLink } from "./values.js";
import { t, when } from "./words.js";

const PAGE = 50;

/** @param {Person & {invitation: {url: string, login: string, expiresAt: string}}} invited */
function invitationNotice({ name, invitation: { url, login, expiresAt } }) {
  const link = h("input", { value: url, readonly: true, "aria-label": t("invitation-link") });
  const copy = action(t("copy"), async () => {
    link.select();
    // There is no clipboard API on plain HTTP, where the selected link can be copied by hand.
    await navigator.clipboard?.writeText(url).then(() => fill(copy, t("copied")));
  });
  const text = t("send-this-link-to", { name, login, expiresAt: when(expiresAt) });
  return h("div", { class: "warning invitation" }, h("span", {}, text), link, copy);
}

/** @param {Person} person */
function nameCell({ _id, name, email, login, status, administrator }) {
  const state = {
    active: null,
    invited: badge(t("invited")),
    uninvited: badge(t("not-invited")),
    disabled: badge(t("disabled"), "bad"),
  }[status];
  // What they sign in with, which editing the entity does not change.
  const address = login?.includes("@") ? login : email;
  return [
    entityLink(_id, name),
    " ",
    administrator && badge(t("administrator"), "good"),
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
    tell(t("name-is-locked-out", { name: person.name, handedOver }));
  };
  const effect = t("their-sign-ins-keys");
  return ask(
    t("lock-out-name", { name: person.name }),
    t("lock-out"),
    disable,
    h("p", {}, effect),
    field(t("what-only-they-own"), heir),
  );
}

/** @type {(person: Person, tell: (notice: Child) => void) => Promise<void>} */
function askToInvite({ _id, name, email, login }, tell) {
  // Others may edit the entity's `email`, so it is offered only to somebody who has no login yet.
  const known = login ?? email ?? "";
  const address = h("input", { type: "email", value: known.includes("@") ? known : "", placeholder: login ?? "" });
  const invite = async () => {
    // The login may have changed since the list was read, and is then not changed back.
    const body = address.value === login ? {} : { email: address.value };
    tell(invitationNotice(await call("POST", `admin/people/${_id}/invitation`, body)));
  };
  const effect = [t("with-the-link-they"), login && ` ${t("another-address-counts-only")}`];
  return ask(
    t("invite-name-or-reset", { name }),
    t("make-the-link"),
    invite,
    h("p", {}, effect),
    field(t("they-sign-in-with"), address),
  );
}

/** @param {Person} person */
function askToPromote({ _id, name, administrator }) {
  const title = administrator ? t("should-name-no-longer", { name }) : t("make-name-an-administrator", { name });
  const meaning = t("administrators-manage-all-people");
  const change = () => call("PUT", `admin/people/${_id}`, { administrator: !administrator });
  return ask(title, t("apply"), change, h("p", {}, meaning));
}

/** @param {Me} me */
export function peoplePage(me) {
  const [link, outcome, grid] = [
    h("div", { role: "status" }),
    h("div", { role: "status" }),
    h("div", { class: "region" }),
  ];
  const search = h("input", { type: "search", placeholder: t("search"), "aria-label": t("search") });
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
        button(t("enable"), () => call("POST", `${path}/enable`).then(() => fill(outcome))),
      );
    const heirs = [me, ...people.filter(({ _id, disabled }) => !disabled && _id !== person._id && _id !== me._id)];
    const invite = () => askToInvite(person, (notice) => fill(link, notice));
    const disable = () => askToDisable(person, heirs, (text) => fill(outcome, text));
    return h(
      "div",
      { class: "actions" },
      button(t("new-invitation"), invite),
      person._id !== me._id && [
        button(person.administrator ? t("demote") : t("promote"), () => askToPromote(person)),
        button(t("disable"), disable, "danger"),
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
    fill(grid, table([t("person"), ...types.map(({ label }) => label)], rows), pager(skip, PAGE, count, go));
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
  const invite = form(t("invite"), add, field(t("name"), name), field(t("e-mail"), email));
  invite.classList.add("inline");
  search.addEventListener("input", () => {
    skip = 0;
    show();
  });
  const legend = t("a-viewer-reads-every");
  show();
  grid.classList.add("people");
  const heading = h("div", { class: "actions" }, h("h2", {}, t("roles")), h("span", { class: "end" }, search));
  return page(t("people"), invite, link, heading, grid, outcome, h("p", { class: "quiet" }, legend));
}
