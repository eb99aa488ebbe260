// Saved questions: pinning an answer, and the page that runs them again.

import { call, get, timeZone } from "./api.js";
import { h } from "./dom.js";
import { action, ask, checkbox, destructive, field, isTicked } from "./forms.js";
import { badge, empty, loading, notFound, page, toast } from "./parts.js";
import { result } from "./result.js";
import { t } from "./words.js";

/** With an `_id`, it changes one that is saved. @type {(question: Question, done: () => unknown) => Promise<void>} */
function editQuestion({ _id, title, sql, source, chart, shared }, done) {
  const name = h("input", { required: true, maxlength: 200, value: title.slice(0, 200) });
  const statement = h("textarea", { required: true, class: "code", spellcheck: "false" }, sql);
  const everyone = checkbox(t("show-it-to-every"), !!shared);
  const save = async () => {
    const body = { title: name.value, sql: statement.value, source, chart, shared: isTicked(everyone) };
    await call(_id ? "PUT" : "POST", `questions${_id ? `/${_id}` : ""}`, body);
    done();
  };
  const fields = [
    field(t("title"), name),
    h("details", {}, h("summary", {}, "SQL"), field("SQL", statement)),
    everyone,
  ];
  return ask(t("saved-question"), t("save"), save, fields);
}

/** @param {Question} question */
export function pinButton(question) {
  const tell = () => toast(h("a", { href: "#/saved" }, t("pinned-to-saved-questions")));
  return action(t("pin"), () => editQuestion(question, tell), "plain");
}

/** @type {(question: Question, me: Me, reload: () => Promise<void>) => HTMLElement} */
function savedView(question, me, reload) {
  const { _id, title, sql, source, chart, shared, user } = question;
  const answer = async () => {
    /** @type {Answer} */
    const found = await call("POST", "ai/query", { sql, source, timeZone, chart: true, chartKind: chart });
    return [found.rows.length === 0 && h("p", { class: "quiet" }, t("there-are-no-such")), result(found, { source })];
  };
  const remove = () => call("DELETE", `questions/${_id}`).then(reload);
  const own = (user === me._id || me.administrator) && [
    action(t("edit"), () => editQuestion(question, reload), "plain end"),
    destructive(t("remove"), t("remove-this-saved-question"), remove, "plain"),
  ];
  const heading = h("h2", {}, h("a", { href: `#/saved/${_id}` }, title));
  const header = h("div", { class: "actions" }, heading, source && badge(source), shared && badge(t("shared")), own);
  return h("section", { class: "region" }, header, loading(answer));
}

/** With an id, only that one. @type {(me: Me, id: string) => HTMLElement} */
export function savedPage(me, id) {
  const list = async (/** @type {() => Promise<void>} */ reload) => {
    /** @type {{questions: Question[]}} */
    const { questions } = await get("questions");
    const shown = questions.filter(({ _id }) => !id || _id === id);
    if (shown.length)
      return h(
        "div",
        { class: id ? "region" : "board" },
        shown.map((question) => savedView(question, me, reload)),
      );
    if (id) return notFound();
    return empty(t("ask-something-in-the"));
  };
  return page(t("saved-questions"), loading(list));
}
