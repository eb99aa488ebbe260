// The forms for editing by hand: one value in its place, a whole entity, a new one, and several at once.

import { get } from "./api.js";
import { edit, given, readAll, saveFields, submit, submitFields } from "./changes.js";
import { PropertyField } from "./controls.js";
import { fill, h } from "./dom.js";
import { ask, field, form, select } from "./forms.js";
import { nameOf } from "./values.js";
import { t } from "./words.js";

/** @param {EntityType} type */
export const writable = ({ properties }) => properties.filter(({ writable }) => writable);

/** Shows `content`, with a button that puts the property's field in its place. @type {(entity: Entity, type: EntityType, definition: Definition, content: Child) => HTMLElement} */
export function editable(entity, type, definition, content) {
  const [element, { label }] = [
    h("div", { class: "editable", id: `value-${entity._id}-${definition.name}` }),
    definition,
  ];
  const close = () => {
    fill(element, h("div", { class: "shown" }, content), button);
    element.classList.remove("editing");
  };
  const leave = () => {
    close();
    button.focus();
  };
  function open() {
    const own = new PropertyField(definition, entity[definition.name]);
    const editor = form(t("save"), () => saveFields(entity._id, type, [own]).then(leave), own.element);
    const cancel = () => {
      leave();
      if (own.stored !== own.shown || element.matches(".outdated")) dispatchEvent(new Event("edited"));
    };
    editor.querySelector("[type=submit]")?.after(h("button", { type: "button", onclick: cancel }, t("cancel")));
    editor.addEventListener("keydown", (event) => event.key === "Escape" && cancel());
    fill(element, editor);
    element.classList.add("editing");
    const input = editor.querySelector("input, select, textarea");
    if (input instanceof HTMLElement) input.focus();
    if (input instanceof HTMLInputElement) input.select();
  }
  const id = `edit-${entity._id}-${definition.name}`;
  const button = h(
    "button",
    { type: "button", id, class: "pencil", "aria-label": t("edit-label", { label }), onclick: open },
    "✎",
  );
  element.addEventListener("dblclick", () => element.matches(".editing") || open());
  close();
  return element;
}

/** @type {(entity: Entity, type: EntityType) => Promise<void>} */
export function editEntity(entity, type) {
  const fields = writable(type).map((definition) => new PropertyField(definition, entity[definition.name]));
  return ask(
    nameOf(entity, type),
    t("save"),
    () => saveFields(entity._id, type, fields),
    fields.map(({ element }) => element),
  );
}

/** @type {(type: EntityType, under?: Value) => Promise<void>} */
export function addEntity(type, under) {
  const fields = writable(type).map((definition) => new PropertyField(definition));
  const place = { name: "_parent", label: t("under"), type: "reference", set: [], mandatory: false, list: false };
  const parent = new PropertyField(/** @type {Definition} */ (/** @type {unknown} */ (place)), under && [under]);
  const save = async () => {
    const [[above], ...values] = await readAll([parent, ...fields]);
    const properties = values.flatMap((own, place) => own.map((value) => given(fields[place].definition.name, value)));
    await submitFields(
      [{ op: "create_entity", params: { type: type.name, parent: above?.reference, properties } }],
      type,
      [parent, ...fields],
    );
  };
  const note = t("whoever-can-see-what");
  const { label } = type;
  return ask(
    t("new-label", { label }),
    t("save"),
    save,
    [...fields, parent].map(({ element }) => element),
    h("p", { class: "quiet" }, note),
  );
}

/** Gives one property the same values in each of them. @type {(ids: string[], type: EntityType) => Promise<void>} */
export function changeMany(ids, type) {
  const [choices, holder] = [writable(type), h("div")];
  let own = new PropertyField(choices[0]);
  const choose = (/** @type {string} */ name) => {
    own = new PropertyField(choices.find((definition) => definition.name === name) ?? choices[0]);
    fill(holder, own.element);
  };
  const save = async () => {
    // Another property may be chosen while this waits.
    const edited = own;
    const [[wanted], { name, multilingual }] = [await readAll([edited]), edited.definition];
    /** @type {{entity: Entity}[]} */
    const current = await Promise.all(ids.map((id) => get(`entity/${id}?props=${name}`)));
    const isReplaced = (/** @type {Value} */ { language }) =>
      !multilingual || wanted.length === 0 || wanted.some((value) => value.language === language);
    const edits = current.map(({ entity }) => ({
      _id: entity._id,
      ...edit(name, (entity[name] ?? []).filter(isReplaced), wanted),
    }));
    const entities = edits.filter(({ properties, remove }) => properties.length + remove.length > 0);
    if (entities.length) await submitFields([{ op: "update_each", params: { entities } }], type, [edited]);
  };
  choose(choices[0].name);
  const [property, count] = [
    select(
      choices.map(({ name, label }) => [name, label]),
      "",
      choose,
    ),
    ids.length,
  ];
  const note = h("p", { class: "quiet" }, t("leave-it-empty-to"));
  return ask(t("change-the-selected-count", { count }), t("save"), save, field(t("property"), property), holder, note);
}

/** @type {(ids: string[], type: EntityType | undefined) => Promise<Executed | undefined>} */
export const deleteEntities = (ids, type) =>
  submit(
    ids.map((_id) => ({ op: "delete_entity", params: { _id } })),
    type,
  );
