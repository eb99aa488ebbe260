// The table of one type's entities. Its search, filters, order, columns and page are all in the address.

import { address, remember } from "./address.js";
import { get, request, save, timeZone } from "./api.js";
import { fill, h, keepingFocus, whileShown } from "./dom.js";
import { addEntity, changeMany, deleteEntities, editable, writable } from "./editing.js";
import { askForFilter, filterChip, partOf } from "./filters.js";
import { action, ask, checkbox, isTicked } from "./forms.js";
import { empty, pager, problem, table } from "./parts.js";
import { searchParams } from "./search.js";
import { entityLink, hasRight, nameOf, ownValues, titleOf, valueList } from "./values.js";
import { number, t } from "./words.js";

/** As many as one change can delete. */
const PAGE = 25;
const USUAL_COLUMNS = 7;
const PAUSE_MS = 250;

class Grid {
  params = address().params;
  chips = h("div", { class: "actions" });
  selection = h("div", { class: "actions selection", role: "status" });
  results = h("div", { class: "region grid" }, h("p", { class: "waiting" }, t("loading")));
  /** @type {Set<string>} */
  selected = new Set();
  /** How many loads have begun, so that a slow one cannot overwrite a newer. */
  loads = 0;

  /** @param {EntityType} type @param {Me} me */
  constructor(type, me) {
    this.type = type;
    this.me = me;
    this.title = titleOf(type);
    this.element = h("div", { class: "region" }, this.toolbar(), this.chips, this.results, this.selection);
    whileShown(this.element, { on: "edited" }, () => this.load());
    this.load();
    // The assistant links to an export in this way. It is taken out, or a reload would download the file again.
    const format = this.params.get("export");
    if (format) {
      this.params.delete("export");
      remember(this.params, true);
      this.download(format).catch((error) => this.chips.after(problem(error)));
    }
  }

  get filters() {
    return [...this.params].filter(([key]) => key.includes("."));
  }

  /** Besides the one that names the entities. */
  get columns() {
    const [others, chosen] = [
      this.type.properties.filter((own) => own !== this.title),
      this.params.get("columns")?.split(","),
    ];
    return chosen
      ? others.filter(({ name }) => chosen.includes(name))
      : others.filter(({ type }) => type !== "text").slice(0, USUAL_COLUMNS);
  }

  get conditions() {
    return new URLSearchParams([...this.filters, ...searchParams(this.type, this.params.get("q") ?? "")]);
  }

  get sorting() {
    const [, sign, name] = this.params.get("sort")?.match(/^(-?)(.*)/) ?? [];
    return { sign, key: this.type.properties.find((own) => own.name === name) ?? this.title };
  }

  get order() {
    const { sign, key } = this.sorting;
    const part = key && (key.type === "formula" ? "" : `.${key.type === "reference" ? "string" : partOf(key)}`);
    return { collation: "natural", sort: key ? `${sign ?? ""}${key.name}${part}` : "_id" };
  }

  /** Any change but one of the page goes back to the first. @param {Record<string, string>} changes */
  set(changes, replaces = false) {
    for (const [key, value] of Object.entries({ skip: "", ...changes })) {
      if (value) this.params.set(key, value);
      else this.params.delete(key);
    }
    remember(this.params, replaces);
    return this.load();
  }

  toolbar() {
    let timer = 0;
    const oninput = () => {
      clearTimeout(timer);
      timer = setTimeout(
        () => search.isConnected && this.set({ q: search.value.trim() }, this.params.has("q")),
        PAUSE_MS,
      );
    };
    const label = t("search");
    const search = h("input", {
      type: "search",
      maxlength: 80,
      value: this.params.get("q") ?? "",
      oninput,
      placeholder: label,
      "aria-label": label,
    });
    const addFilter = (/** @type {string} */ key, /** @type {string} */ value) => {
      this.params.append(key, value);
      this.set({});
    };
    return h(
      "div",
      { class: "actions toolbar" },
      search,
      this.type.properties.length > 0 && [
        action(t("filter"), () => askForFilter(this.type, addFilter)),
        action(t("columns"), () => this.askForColumns()),
      ],
      action(t("export-csv"), () => this.download("csv"), "end"),
      action(t("export-xlsx"), () => this.download("xlsx")),
      !this.type.guardedBy && action(t("add"), () => addEntity(this.type), "primary"),
    );
  }

  askForColumns() {
    const others = this.type.properties.filter((own) => own !== this.title);
    const boxes = others.map((own) => checkbox(own.label, this.columns.includes(own)));
    const chosen = () => others.filter((_, place) => isTicked(boxes[place])).map(({ name }) => name);
    const apply = () => this.set({ columns: chosen().join() || ",", skip: this.params.get("skip") ?? "" });
    return ask(t("columns"), t("show-these"), apply, h("div", { class: "choices" }, boxes));
  }

  /** The rows that the table finds, in its order, with all their properties unless columns have been chosen. @param {string} format */
  async download(format) {
    const filter = new URLSearchParams([...this.conditions, ...Object.entries(this.order)]);
    const query = new URLSearchParams({ format, timeZone, filter: `${filter}` });
    if (this.params.has("columns")) query.set("props", [this.title, ...this.columns].map((own) => own?.name).join());
    await save(await request("GET", `export/${this.type.name}?${query}`), `${this.type.name}.${format}`);
  }

  /** @returns {Promise<void>} */
  async load() {
    const [turn, query, skip] = [
      ++this.loads,
      this.conditions,
      Math.max(0, Math.trunc(Number(this.params.get("skip"))) || 0),
    ];
    const { sign, key } = this.sorting;
    const props = ["_editor.reference", "name", ...[this.title, ...this.columns].flatMap((own) => own?.name ?? [])];
    const page = {
      "_type.string": this.type.name,
      props: props.join(),
      ...this.order,
      limit: `${PAGE}`,
      skip: `${skip}`,
    };
    for (const [own, value] of Object.entries(page)) query.set(own, value);
    const chip = (/** @type {string[]} */ [key, value]) =>
      filterChip(this.type, key, value, () => {
        this.params.delete(key, value);
        this.set({});
      });
    fill(this.chips, this.filters.map(chip));
    try {
      /** @type {{entities: Entity[], count: number}} */
      const { entities, count } = await get(`entity?${query}`);
      if (turn !== this.loads) return;
      if (entities.length === 0 && count > 0) return await this.set({}, true);
      this.selected = new Set(entities.map(({ _id }) => _id).filter((id) => this.selected.has(id)));
      const footer =
        pager(skip, PAGE, count, (next) => this.set({ skip: next ? `${next}` : "" })) ||
        h("p", { class: "quiet" }, t("in-all-count", { count: number(count) }));
      keepingFocus(this.results, count ? [this.table(entities, key, sign === "-"), footer] : this.nothing());
      this.showSelection();
    } catch (error) {
      if (turn === this.loads)
        fill(
          this.results,
          problem(error, () => this.load()),
        );
    }
  }

  nothing() {
    if (this.conditions.size) return empty(t("nothing-matches-try-fewer"));
    return empty(t("there-is-none-that"));
  }

  /** @param {Entity[]} entities @param {Definition | undefined} key @param {boolean} descends */
  table(entities, key, descends) {
    const { type, title, columns, selected } = this;
    /** @type {(label: string, ids: string[]) => HTMLInputElement} */
    const box = (label, ids) => {
      const onchange = () => {
        for (const id of ids) selected[own.checked ? "add" : "delete"](id);
        for (const [place, each] of boxes.entries()) each.checked = selected.has(entities[place]._id);
        this.showSelection();
      };
      const own = h("input", {
        type: "checkbox",
        "aria-label": label,
        checked: ids.every((id) => selected.has(id)),
        onchange,
      });
      return own;
    };
    const boxes = entities.map((entity) => box(t("select-name", { name: nameOf(entity, type) }), [entity._id]));
    const heading = (/** @type {Definition} */ own) => {
      // By the order that was last asked for, whose rows may not have come yet.
      const ascends = () => (this.params.get("sort") ?? title?.name) === own.name;
      const onclick = () => this.set({ sort: `${ascends() ? "-" : ""}${own.name}` });
      return h("button", { type: "button", class: "sort", id: `sort-${own.name}`, onclick }, own.label);
    };
    /** @type {(entity: Entity, own: Definition | undefined, content: Child) => Child} */
    const cell = (entity, own, content) =>
      own?.writable && hasRight(entity, "editor", this.me)
        ? editable(entity, type, own, content)
        : h("div", { class: "shown" }, content);
    const rows = entities.map((entity, place) => [
      boxes[place],
      cell(entity, title, entityLink(entity._id, nameOf(entity, type))),
      ...columns.map((own) => cell(entity, own, valueList(ownValues(entity[own.name]), own))),
    ]);
    const all = box(
      t("select-all-on-this"),
      entities.map(({ _id }) => _id),
    );
    const view = table([all, title ? heading(title) : t("name"), ...columns.map(heading)], rows, [
      false,
      false,
      ...columns.map((own) => partOf(own) === "number"),
    ]);
    view
      .querySelector(`[id="sort-${key?.name}"]`)
      ?.closest("th")
      ?.setAttribute("aria-sort", descends ? "descending" : "ascending");
    return view;
  }

  showSelection() {
    const ids = [...this.selected];
    const count = ids.length;
    fill(
      this.selection,
      count > 0 && [
        h("b", {}, t("selected-count", { count })),
        writable(this.type).length > 0 && action(t("change"), () => changeMany(ids, this.type)),
        !this.type.guardedBy && action(t("delete"), () => deleteEntities(ids, this.type), "danger"),
      ],
    );
  }
}

/** @type {(type: EntityType, me: Me) => HTMLElement} */
export const gridView = (type, me) => new Grid(type, me).element;
