// Published APIs: saved statements that programs call.

import { call, get } from "./api.js";
import { showApi } from "./connect.js";
import { h } from "./dom.js";
import { action, ask, checkbox, destructive, field, isTicked, select } from "./forms.js";
import { badge, loading, section, table } from "./parts.js";
import { offeredSources, sourceSelect } from "./sources.js";
import { t } from "./words.js";

const TYPES = ["string", "number", "integer", "boolean", "date"];

/** A row for each `:name` of the statement, which follows as that is typed. @type {(sql: HTMLTextAreaElement, known: Parameter[]) => {element: HTMLElement, read: () => Partial<Parameter>[]}} */
function parameterRows(sql, known) {
  /** @type {Map<string, {element: HTMLElement, read: () => Partial<Parameter>}>} */
  const rows = new Map();
  const row = (/** @type {string} */ name) => {
    const old = known.find((parameter) => parameter.name === name);
    const [type, required] = [
      select([["", t("as-in-the-sql")], ...TYPES.map((own) => [own, own])], old?.type ?? ""),
      checkbox(t("mandatory"), old?.required ?? true),
    ];
    const description = h("input", {
      value: old?.description,
      placeholder: t("description"),
      "aria-label": t("description"),
    });
    type.ariaLabel = name;
    const read = () => ({
      name,
      type: type.value || undefined,
      required: isTicked(required),
      description: description.value,
    });
    return { element: h("div", { class: "actions" }, h("code", {}, `:${name}`), type, required, description), read };
  };
  const current = () => {
    const names = new Set(sql.value.replace(/'[^']*'|"[^"]*"|--.*/g, "").match(/(?<=(?<!:):)[a-z]\w*/gi));
    return [...names].map((name) => {
      const own = rows.get(name) ?? row(name);
      rows.set(name, own);
      return own;
    });
  };
  const element = h("div", { class: "region" });
  const show = () => element.replaceChildren(...current().map((own) => own.element));
  sql.addEventListener("input", show);
  show();
  return { element, read: () => current().map((own) => own.read()) };
}

/** @param {PublishedApi | undefined} api */
async function editApi(api) {
  const [path, documentation] = [
    h("input", { required: true, value: api?.path, placeholder: "books/dearer" }),
    h("input", { value: api?.documentation }),
  ];
  const sql = h(
    "textarea",
    { required: true, class: "code", spellcheck: "false", placeholder: "SELECT name FROM book WHERE price > :price" },
    api?.sql,
  );
  const [parameters, source] = [
    parameterRows(sql, api?.parameters ?? []),
    sourceSelect(await offeredSources(), api?.source),
  ];
  const protocols = ["REST", "MCP"].map((name) => ({
    name,
    box: checkbox(name, api?.protocols.includes(name) ?? true),
  }));
  const callers = [
    ["app_key", t("apps-with-their-key")],
    ["jwt", t("members-with-their-own")],
  ];
  const [authentication, cache] = [
    select(callers, api?.authentication ?? ""),
    h("input", { type: "number", min: 0, max: 3600, value: api?.cacheSeconds ?? 0 }),
  ];
  const [live, isProduction] = [
    checkbox(t("live"), api?.live ?? true),
    checkbox(t("in-production-which-mcp"), api?.environment !== "dev"),
  ];
  const save = async () => {
    await call(api ? "PUT" : "POST", `admin/apis${api ? `/${api._id}` : ""}`, {
      ...api,
      path: path.value,
      documentation: documentation.value,
      sql: sql.value,
      source: source.value || undefined,
      parameters: parameters.read(),
      protocols: protocols.filter(({ box }) => isTicked(box)).map(({ name }) => name),
      authentication: authentication.value,
      environment: isTicked(isProduction) ? "prod" : "dev",
      live: isTicked(live),
      cacheSeconds: Number(cache.value),
    });
    dispatchEvent(new Event("published"));
  };
  return ask(
    api?.path ?? t("new-api"),
    t("check-and-save"),
    save,
    field(t("path"), path),
    field(t("description"), documentation),
    source.length > 1 && field(t("source"), source),
    field("SQL", sql),
    parameters.element,
    field(t("who-calls-it"), authentication),
    field(t("seconds-for-which-a"), cache),
    h(
      "div",
      { class: "choices" },
      protocols.map(({ box }) => box),
      live,
      isProduction,
    ),
  );
}

export const apisView = () =>
  loading(async () => {
    /** @type {{apis: PublishedApi[]}} */
    const { apis } = await get("admin/apis");
    const remove = (/** @type {PublishedApi} */ { _id }) =>
      call("DELETE", `admin/apis/${_id}`).then(() => dispatchEvent(new Event("published")));
    const row = (/** @type {PublishedApi} */ api) => [
      [api.path, h("div", { class: "quiet" }, api.documentation)],
      [
        api.live ? badge(t("live"), "good") : badge(t("off")),
        [...api.protocols, api.environment, ...(api.source ? [api.source] : [])].map((word) => badge(word)),
      ],
      h(
        "div",
        { class: "actions" },
        action(t("connect"), () => showApi(api)),
        action(t("edit"), () => editApi(api)),
        destructive(t("remove"), t("remove-this-api-what"), () => remove(api)),
      ),
    ];
    const about = t("a-published-api-is");
    const add = action(t("new-api"), () => editApi(undefined));
    return section(
      t("published-apis"),
      add,
      apis.length > 0 && table([t("path"), t("access"), ""], apis.map(row)),
      about,
    );
  }, "published");
