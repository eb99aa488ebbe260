// Apps, which call published APIs, and their credentials.

import { call, get } from "./api.js";
import { showApp } from "./connect.js";
import { h } from "./dom.js";
import { action, ask, checkbox, codeInput, destructive, field, isTicked } from "./forms.js";
import { revoke } from "./keys.js";
import { badge, loading, section, table } from "./parts.js";
import { t, when } from "./words.js";

/** @type {(app: Application | undefined, reload: () => Promise<void>) => Promise<void>} */
function editApp(app, reload) {
  const [code, mcp] = [codeInput(), checkbox(t("its-apis-are-mcp"), app?.mcpEnabled ?? false)];
  const save = () =>
    call(app ? "PUT" : "POST", `admin/apps${app ? `/${app.code}` : ""}`, {
      code: code.value,
      mcpEnabled: isTicked(mcp),
      version: app?.version,
    }).then(reload);
  return ask(app?.code ?? t("new-app"), t("save"), save, !app && field(t("code"), code), mcp);
}

/** @type {(app: Application, old: AppCredential | undefined, all: PublishedApi[], reload: () => Promise<void>) => Promise<void>} */
async function editCredential(app, old, all, reload) {
  const [label, rate] = [
    h("input", { required: true, maxlength: 100, value: old?.label }),
    h("input", { type: "number", required: true, min: 1, value: old?.rateLimit ?? 60 }),
  ];
  const networks = h("input", { value: old?.ipAllowlist.join(", "), placeholder: "10.0.0.0/8" });
  const apis = all.filter(({ authentication }) => authentication === "app_key");
  const boxes = apis.map(({ _id, path }) => checkbox(path, old?.apis.includes(_id) ?? false));
  const granted = () => apis.filter((_, place) => isTicked(boxes[place]));
  /** @returns {Promise<string | undefined>} */
  const save = async () => {
    const body = {
      label: label.value.trim(),
      apis: granted().map(({ _id }) => _id),
      rateLimit: Number(rate.value),
      ipAllowlist: networks.value.split(/[\s,;]+/).filter(Boolean),
      version: old?.version,
    };
    const { key } = await call(
      old ? "PUT" : "POST",
      `admin/apps/${app.code}/credentials${old ? `/${old._id}` : ""}`,
      body,
    );
    await reload();
    return key;
  };
  const key = await ask(
    old?.label ?? t("new-credential"),
    t("save"),
    save,
    field(t("label"), label),
    h("div", { class: "choices" }, boxes.length ? boxes : t("publish-an-api-first")),
    field(t("calls-in-a-minute"), rate),
    field(t("only-from-these-addresses"), networks),
  );
  if (key) await showApp(app, granted(), key);
}

/** @type {(app: Application, all: PublishedApi[], me: Me, reload: () => Promise<void>) => HTMLElement} */
function appView(app, all, me, reload) {
  const [path, isOwn] = [`admin/apps/${app.code}`, app.creator === me._id];
  const row = (/** @type {AppCredential} */ credential) => {
    const apis = all.filter(({ _id }) => credential.apis.includes(_id));
    return [
      [
        credential.label ?? t("no-name"),
        h("div", { class: "quiet" }, `${when(credential.createdAt)} · ${credential.rateLimit}/min`),
      ],
      apis.map((api) => badge(api.path)),
      h(
        "div",
        { class: "actions" },
        action(t("connect"), () => showApp(app, apis)),
        isOwn && action(t("edit"), () => editCredential(app, credential, all, reload)),
        revoke(`${path}/credentials/${credential._id}`, reload),
      ),
    ];
  };
  const buttons = h(
    "span",
    { class: "actions end" },
    isOwn && action(t("new-credential"), () => editCredential(app, undefined, all, reload)),
    action(t("edit"), () => editApp(app, reload)),
    destructive(t("remove"), t("remove-this-app-and"), () => call("DELETE", path).then(reload)),
  );
  return h(
    "section",
    { class: "panel" },
    h("div", { class: "actions" }, h("h3", {}, app.code), app.mcpEnabled && badge("MCP"), buttons),
    app.credentials.length > 0 && table([t("credential"), "API", ""], app.credentials.map(row)),
  );
}

/** @param {Me} me */
export const appsView = (me) =>
  loading(async (reload) => {
    /** @type {[{apps: Application[]}, {apis: PublishedApi[]}]} */
    const [{ apps }, { apis }] = await Promise.all([get("admin/apps"), get("admin/apis")]);
    const about = t("an-app-is-a");
    const add = action(t("new-app"), () => editApp(undefined, reload));
    return section(t("apps"), add, apps.length > 0 && apps.map((app) => appView(app, apis, me, reload)), about);
  }, "published");
