// A conversation, and the box to write in.

import { ApiError, call, events, get, request, timeZone, types } from "./api.js";
import { destructive, fill, h, loading, problem, select } from "./dom.js";
import { message } from "./message.js";
import { offeredSources } from "./sources.js";
import { t } from "./words.js";

const POLL_MS = 1000;

/** Questions and requests that this database can answer. @param {EntityType[]} all */
function starters(all) {
  const own = all.toSorted(
    (a, b) => Number(a.name === "person") - Number(b.name === "person") || b.properties.length - a.properties.length,
  );
  /** @type {(fits: (definition: Definition) => unknown, say: (things: string, property: string) => string) => string[]} */
  const about = (fits, say) =>
    own
      .flatMap((type) =>
        type.properties.filter(fits).map((property) => say(type.plural.toLowerCase(), property.label.toLowerCase())),
      )
      .slice(0, 1);
  const isAmount = (/** @type {Definition} */ { type, name }) => type === "number" && !name.includes("year");
  return [
    ...about(
      ({ set }) => set.length,
      (things, property) => t(`How many ${things} are there per ${property}?`, `Näita: ${things}, ${property} kaupa`),
    ),
    ...about(isAmount, (things, property) =>
      t(`Show the top 5 ${things} by ${property}`, `Näita: ${things}, suurim ${property}`),
    ),
    ...about(
      () => true,
      (things) => t(`Add a comment field to ${things}`, `Lisa parameeter "kommentaar": ${things}`),
    ),
    t("Keep track of suppliers with a name and a phone", "Loo objektitüüp tarnija"),
  ];
}

/** @param {(text: string) => unknown} ask */
function welcome(ask) {
  const offer = (/** @type {string} */ text) => h("button", { type: "button", onclick: () => ask(text) }, text);
  return h(
    "div",
    { class: "welcome" },
    h("h1", {}, t("Ask about your data, or for a change", "Küsi oma andmete kohta või soovi muudatust")),
    h(
      "p",
      { class: "quiet" },
      t("You see every change before it is applied.", "Näed iga muudatust enne, kui see tehakse."),
    ),
    loading(async () => h("div", { class: "starters" }, starters(await types()).map(offer))),
  );
}

/** What the assistant is doing, and for how long it has been. */
function progress() {
  const [text, clock, began] = [
    h("span", {}, t("Thinking…", "Mõtlen…")),
    h("span", { "aria-hidden": "true" }),
    Date.now(),
  ];
  const element = h("p", { class: "waiting" }, text, clock);
  const timer = setInterval(() => {
    if (!element.isConnected) return clearInterval(timer);
    const seconds = Math.round((Date.now() - began) / 1000);
    const slow = t(
      "A small machine can take a minute. You may leave this page.",
      "Väikesel masinal võib kuluda minut. Võid lehelt lahkuda.",
    );
    fill(clock, ` ${seconds} s`, seconds > 15 && ` · ${slow}`);
  }, 1000);
  const advance = (/** @type {string} */ stage) => fill(text, stage);
  return { element, advance };
}

class Chat {
  log = h("div", { class: "log", role: "log" });
  input = h("textarea", {
    rows: 1,
    maxlength: 8000,
    "aria-label": t("Message", "Sõnum"),
    placeholder: t("Ask, or describe a change", "Küsi või kirjelda muudatust"),
  });
  button = h("button", { type: "submit", class: "primary" });
  isBusy = false;
  /** Empty for the entities. */
  source = "";
  picker = h("span", { class: "picker" });

  /** @param {string | undefined} id */
  constructor(id) {
    this.id = id;
    const onsubmit = (/** @type {Event} */ event) => {
      event.preventDefault();
      if (this.isBusy) this.stop();
      else this.ask(this.input.value.trim());
    };
    const form = h("form", { class: "composer", onsubmit }, this.picker, this.input, this.button);
    this.input.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      if (!this.isBusy) form.requestSubmit();
    });
    this.element = h("div", { class: "chat" }, this.log, form);
    this.setBusy(false);
    fill(this.log, id ? progress().element : welcome((text) => this.ask(text)));
    (id ? this.load() : Promise.resolve()).then(() => this.showPicker());
  }

  async showPicker() {
    const names = (await offeredSources().catch(() => [])).map(({ name }) => [name, name]);
    const control = select([["", t("Our data", "Meie andmed")], ...names], this.source, (name) => {
      this.source = name;
      this.element.dataset.source = name;
    });
    this.source = control.value;
    control.ariaLabel = t("Source", "Andmeallikas");
    fill(this.picker, names.length > 0 && control);
  }

  /** @param {boolean} isBusy */
  setBusy(isBusy) {
    this.isBusy = isBusy;
    fill(this.button, isBusy ? t("Stop", "Peata") : t("Send", "Saada"));
  }

  /** @param {Child[]} children */
  show(...children) {
    fill(this.log, children);
    this.log.scrollTop = this.log.scrollHeight;
  }

  /** Shows what is stored, and keeps doing so while a turn is under way. */
  async load() {
    try {
      /** @type {Conversation} */
      const { title, messages, cards, busy } = await get(`ai/sessions/${this.id}`);
      this.source = messages.findLast(({ role }) => role === "assistant")?.source ?? this.source;
      const retry = (/** @type {number} */ place) =>
        place === messages.length - 1 ? () => this.ask(messages[place - 1].content) : undefined;
      const all = messages.map((said, place) =>
        message(
          said,
          cards.find((card) => card._id === said.card),
          retry(place),
        ),
      );
      const question = t(
        "Delete this conversation? Applied changes stay.",
        "Kas kustutada see vestlus? Tehtud muudatused jäävad.",
      );
      const header = h(
        "header",
        {},
        h("h1", {}, title),
        destructive(t("Delete", "Kustuta"), question, () => this.delete()),
      );
      if (!busy || !this.isBusy) this.show(header, all, busy && progress().element);
      this.setBusy(busy);
      if (busy) setTimeout(() => this.element.isConnected && this.load(), POLL_MS);
    } catch (error) {
      this.setBusy(false);
      this.show(problem(error, () => this.load()));
    }
  }

  async delete() {
    await call("DELETE", `ai/sessions/${this.id}`);
    location.hash = "#/chat";
  }

  stop() {
    if (this.id) call("POST", `ai/sessions/${this.id}/stop`).catch((error) => this.log.append(problem(error)));
  }

  /** @param {string} content */
  async ask(content) {
    if (!content || this.isBusy) return;
    const earlier = [...this.log.children].filter((child) => child.matches("article, header"));
    const [asked, waiting] = [message({ role: "user", content }, undefined), progress()];
    this.setBusy(true);
    this.input.value = "";
    this.input.focus();
    this.show(earlier, asked, waiting.element);
    try {
      if (!this.id) {
        this.id = (await call("POST", "ai/sessions"))._id;
        if (this.element.isConnected) history.replaceState(null, "", `#/chat/${this.id}`);
      }
      const response = await request(
        "POST",
        `ai/sessions/${this.id}/messages`,
        { content, timeZone, source: this.source || undefined },
        "text/event-stream",
      );
      dispatchEvent(new Event("changed"));
      for await (const { name, data } of events(response)) {
        if (name === "progress") waiting.advance(data.text);
        if (name === "text") this.show(earlier, asked, message({ role: "assistant", ...data }, undefined));
      }
    } catch (error) {
      // A refused message is given back. A stream that broke off has a turn that goes on, and is read from the store.
      if (error instanceof ApiError) {
        this.setBusy(false);
        this.input.value ||= content;
        return this.show(earlier, problem(error));
      }
    }
    await this.load();
  }
}

/** @param {string | undefined} id */
export const chatPage = (id) => new Chat(id).element;
