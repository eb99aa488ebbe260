// The plugins of the server: installing, upgrading and removing one, and its settings.

import { get } from "./api.js";
import { submit } from "./changes.js";
import { parseNumber } from "./controls.js";
import { h } from "./dom.js";
import { action, ask, checkbox, field, isTicked, select } from "./forms.js";
import { badge, loading, section, table } from "./parts.js";
import { t } from "./words.js";

/** @typedef {{type?: string, enum?: string[], description?: string}} SettingSchema */
/** @typedef {{name: string, available: number | null, installed: number | null, settings: Record<string, unknown> | null, settingsSchema: {properties: Record<string, SettingSchema>} | null}} PluginState */

/** An emptied field gives null, which is the default again. @type {(name: string, schema: SettingSchema, value: unknown) => {element: HTMLElement, read: () => Promise<unknown>}} */
function control(name, schema, value) {
  const label = name.replaceAll("_", " ");
  if (schema.type === "boolean") {
    const box = checkbox(label, value === true);
    return { element: box, read: async () => isTicked(box) };
  }
  const isJson = schema.type === "array" || schema.type === "object";
  const shown = isJson ? JSON.stringify(value) : String(value ?? "");
  const input = schema.enum
    ? select(
        schema.enum.map((own) => [own, own]),
        shown,
      )
    : h("input", { value: shown });
  const read = async () => {
    if (input.value === shown) return value;
    if (!input.value.trim()) return null;
    if (schema.type === "number" || schema.type === "integer") return parseNumber(input.value);
    return isJson ? JSON.parse(input.value) : input.value;
  };
  return { element: field(label, input), read };
}

/** @type {(plugin: PluginState, reload: () => Promise<void>) => Promise<void>} */
function configure({ name, settings, settingsSchema }, reload) {
  const controls = Object.entries(settingsSchema?.properties ?? {}).map(([key, schema]) => ({
    key,
    ...control(key, schema, settings?.[key]),
  }));
  const save = async () => {
    const all = await Promise.all(controls.map(async ({ key, read }) => [key, await read()]));
    const changed = all.filter(([key, value]) => value !== settings?.[String(key)]);
    if (changed.length)
      await submit([{ op: "configure_plugin", params: { name, settings: Object.fromEntries(changed) } }], undefined);
    await reload();
  };
  return ask(
    name,
    t("save"),
    save,
    controls.map(({ key, element }) => [
      element,
      h("p", { class: "quiet" }, settingsSchema?.properties[key].description),
    ]),
  );
}

export const pluginsView = () =>
  loading(async (reload) => {
    /** @type {{plugins: PluginState[]}} */
    const { plugins } = await get("admin/plugins");
    const row = (/** @type {PluginState} */ plugin) => {
      const { name, available, installed } = plugin;
      const run = (/** @type {string} */ op) => () => submit([{ op, params: { name } }], undefined).then(reload);
      const buttons = [
        (available ?? 0) > (installed ?? 0) && action(installed ? t("upgrade") : t("install"), run("install_plugin")),
        installed === available && plugin.settings && action(t("plugin-settings"), () => configure(plugin, reload)),
        installed !== null && action(t("uninstall"), run("uninstall_plugin"), "danger"),
      ];
      const state = installed === null ? "–" : badge(`${installed}`, installed === available ? "good" : "bad");
      return [h("code", {}, name), available ?? "–", state, h("div", { class: "actions" }, buttons)];
    };
    const list =
      plugins.length > 0 && table([t("plugin"), t("version-on-server"), t("version-installed"), ""], plugins.map(row));
    return section(t("plugins"), false, list, t("this-server-has-no-plugins"));
  });
