// A conversation, and the box to write in.

import { loadVerdicts } from "./answer.js";
import { ApiError, account, call, events, get, request, timeZone } from "./api.js";
import { fill, h } from "./dom.js";
import { destructive, notAtOnce } from "./forms.js";
import { message } from "./message.js";
import { notFound, problem } from "./parts.js";
import { offeredSources, sourceSelect } from "./sources.js";
import { welcome } from "./welcome.js";
import { t } from "./words.js";

const POLL_MS = 1000;
const RETRY_MS = 3000;

/** What the assistant is doing, and for how long it has been. */
function progress() {
  const [text, clock, began] = [h("span", {}, t("thinking")), h("span", { "aria-hidden": "true" }), Date.now()];
  const element = h("p", { class: "waiting" }, text, clock);
  const timer = setInterval(() => {
    if (!element.isConnected) return clearInterval(timer);
    const seconds = Math.round((Date.now() - began) / 1000);
    const slow = t("a-small-machine-can");
    fill(clock, ` ${seconds} s`, seconds > 15 && ` · ${slow}`);
  }, 1000);
  const advance = (/** @type {string} */ stage) => fill(text, stage);
  return { element, advance };
}

/** The server's note of a decision stands among the person's messages. @param {Said} said */
const isQuestion = ({ role, card }) => role === "user" && !card;

class Chat {
  log = h("div", { class: "log", role: "log" });
  input = h("textarea", {
    rows: 1,
    maxlength: 8000,
    "aria-label": t("message"),
    placeholder: t("ask-or-describe-a"),
  });
  button = h("button", { type: "submit", class: "primary" }, t("send"));
  picker = h("span", { class: "picker" });
  /** Why the conversation cannot be read just now. What has been read stays above it. */
  outage = h("div");
  isBusy = false;
  /** Empty for the entities. */
  source = "";
  timer = 0;
  /** Until the server has taken the message, it has nothing to stop. @type {Promise<unknown>} */
  sending = Promise.resolve();

  /** @param {string | undefined} id */
  constructor(id) {
    this.id = id;
    const onsubmit = (/** @type {Event} */ event) => {
      event.preventDefault();
      if (this.isBusy) this.stop();
      else this.send();
    };
    const form = h("form", { class: "composer", onsubmit }, this.picker, this.input, this.button);
    this.input.value = sessionStorage.getItem(this.draftKey) ?? "";
    this.input.addEventListener("input", () => this.keep(this.input.value));
    this.input.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      if (!this.isBusy) this.send();
    });
    this.element = h("div", { class: "chat" }, this.log, form);
    fill(this.log, id ? h("p", { class: "waiting" }, t("loading")) : welcome((text) => this.ask(text)));
    // The model reads the tables while the person reads the page.
    if (!id) call("POST", "ai/warm", { timeZone }).catch(() => {});
    (id ? this.load() : Promise.resolve()).then(() => this.showPicker());
  }

  /** A message that is half typed outlasts a link or a sign-in, for its own writer. */
  get draftKey() {
    return `draft ${this.writer} ${this.id ?? ""}`;
  }

  writer = `${account.database} ${account.person}`;

  /** @param {string} text */
  keep(text) {
    this.input.value = text;
    if (text) sessionStorage.setItem(this.draftKey, text);
    else sessionStorage.removeItem(this.draftKey);
  }

  async showPicker() {
    const control = sourceSelect(await offeredSources().catch(() => []), this.source, (name) => {
      this.source = name;
      this.element.dataset.source = name;
    });
    control.ariaLabel = t("source");
    fill(this.picker, control.length > 1 && control);
  }

  /** @param {boolean} isBusy */
  setBusy(isBusy) {
    if (isBusy === this.isBusy) return;
    this.isBusy = isBusy;
    fill(notAtOnce(this.button), isBusy ? t("stop") : t("send"));
  }

  /** @param {Child[]} children */
  show(...children) {
    fill(this.log, children);
    this.log.scrollTop = this.log.scrollHeight;
  }

  /** @type {(conversation: Conversation, verdicts: Feedback[]) => void} */
  showStored({ title, messages, cards, busy }, verdicts) {
    const questionBefore = (/** @type {number} */ place) => messages.slice(0, place).findLast(isQuestion)?.content;
    const last = messages.findLast((said) => said.role === "assistant" || isQuestion(said));
    const retry = () => this.ask(questionBefore(messages.length) ?? "");
    const all = messages.map((said, place) => {
      const card = cards.find(({ _id }) => _id === said.card);
      return message(said, {
        card,
        verdicts,
        question: questionBefore(place),
        retry: said === last && !busy ? retry : undefined,
      });
    });
    const sure = t("delete-this-conversation-applied");
    const header = h(
      "header",
      {},
      h("h1", {}, title),
      destructive(t("delete"), sure, () => this.delete()),
    );
    const isUnanswered = !busy && last?.role === "user";
    const unanswered = isUnanswered && problem(t("this-message-got-no"), retry);
    this.show(header, all, busy && progress().element, unanswered);
  }

  /** Shows what is stored, and keeps doing so while a turn is under way or the server is away. */
  async load() {
    const again = (/** @type {number} */ pause) => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.element.isConnected && this.load(), pause);
    };
    clearTimeout(this.timer);
    try {
      /** @type {Conversation} */
      const conversation = await get(`ai/sessions/${this.id}`);
      if (!this.picker.firstChild)
        this.source = conversation.messages.findLast(isQuestion)?.source ?? conversation.source ?? "";
      const hasAnswers = conversation.messages.some((said) => said.result);
      if (!conversation.busy || !this.isBusy) this.showStored(conversation, hasAnswers ? await loadVerdicts() : []);
      this.setBusy(conversation.busy);
      if (conversation.busy) again(POLL_MS);
    } catch (error) {
      this.setBusy(false);
      if (error instanceof ApiError && error.failure.statusCode === 404) return this.show(notFound());
      fill(
        this.outage,
        problem(error, () => this.load()),
      );
      this.show(this.said, this.outage);
      again(RETRY_MS);
    }
  }

  get said() {
    return [...this.log.children].filter((child) => child.matches("article, header"));
  }

  async delete() {
    await call("DELETE", `ai/sessions/${this.id}`);
    this.keep("");
    location.hash = "#/chat";
  }

  async stop() {
    await this.sending.catch(() => {});
    if (this.id) call("POST", `ai/sessions/${this.id}/stop`).catch((error) => this.log.append(problem(error)));
  }

  send() {
    const content = this.input.value.trim();
    this.keep("");
    this.ask(content);
  }

  /** @param {string} content */
  async post(content) {
    if (!this.id) {
      this.id = (await call("POST", "ai/sessions"))._id;
      if (this.element.isConnected) history.replaceState(null, "", `#/chat/${this.id}`);
    }
    const body = { content, timeZone, source: this.source || undefined };
    return request("POST", `ai/sessions/${this.id}/messages`, body, "text/event-stream");
  }

  /** @param {string} content */
  async ask(content) {
    if (!content || this.isBusy) return;
    const [earlier, asked, waiting] = [this.said, message({ role: "user", content, source: this.source }), progress()];
    clearTimeout(this.timer);
    this.setBusy(true);
    this.input.focus();
    this.show(earlier, asked, waiting.element);
    try {
      const sending = this.post(content);
      this.sending = sending;
      const response = await sending;
      dispatchEvent(new Event("changed"));
      /** A result may come before the words that go with it. @type {Said} */
      const reply = { role: "assistant", content: "", source: this.source || undefined };
      for await (const { name, data } of events(response)) {
        if (name === "progress") waiting.advance(data.text);
        if (name !== "text" && name !== "result") continue;
        const earlierResults = [...(reply.earlierResults ?? []), ...(reply.result ? [reply.result] : [])];
        Object.assign(reply, name === "text" ? data : { earlierResults, result: data });
        this.show(earlier, asked, message(reply), !reply.content && waiting.element);
      }
    } catch (error) {
      // A refused message is given back. A stream that broke off has a turn that goes on, and is read from the store.
      if (error instanceof ApiError) {
        this.setBusy(false);
        this.keep(this.input.value || content);
        return this.show(earlier, problem(error));
      }
    }
    await this.load();
  }
}

/** @param {string | undefined} id */
export const chatPage = (id) => new Chat(id).element;

/** For a sign-out, after which somebody else may use this tab. */
export function forgetDrafts() {
  for (const key of Object.keys(sessionStorage).filter((key) => key.startsWith("draft ")))
    sessionStorage.removeItem(key);
}
