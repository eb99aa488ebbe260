// A table's filters. Each stands in the address as `GET /entity` takes it, such as `price.number.gt=10`.

import { valueControl } from "./controls.js";
import { fill, h } from "./dom.js";
import { ask, field, select } from "./forms.js";
import { containing } from "./search.js";
import { valueList } from "./values.js";
import { t } from "./words.js";

/** The field of its values that a property is filtered and sorted by. @param {Definition} definition */
export const partOf = ({ type }) =>
  ({ text: "string", counter: "string", file: "filename", formula: "number" })[type] ?? type;

/** @param {Definition} definition */
function tests(definition) {
  const part = partOf(definition);
  const contains = ["regex", t("contains")];
  const equality = [
    ["eq", t("is")],
    ["ne", t("is-not")],
  ];
  const order = [
    ["gte", "≥"],
    ["lte", "≤"],
    ["gt", ">"],
    ["lt", "<"],
  ];
  const presence = [
    ["empty", t("is-empty")],
    ["exists", t("is-not-empty")],
  ];
  if (part === "datetime") return [...order, ...presence];
  if (part === "number" || part === "date") return [...equality, ...order, ...presence];
  const isText = (part === "string" || part === "filename") && definition.set.length === 0;
  return [...(isText ? [contains] : []), ...equality, ...presence];
}

/** @type {(type: EntityType, add: (key: string, value: string) => unknown) => Promise<void>} */
export function askForFilter(type, add) {
  // A formula may give texts or numbers.
  const properties = type.properties.flatMap((own) =>
    own.type === "formula"
      ? [
          { ...own, type: "string" },
          { ...own, type: "number", label: `${own.label} (123)` },
        ]
      : own,
  );
  const [testHolder, valueHolder] = [h("div"), h("div")];
  let save = async () => {};
  const choose = (/** @type {string} */ place) => {
    const definition = properties[Number(place)];
    const [{ name }, part] = [definition, partOf(definition)];
    const control = valueControl({ ...definition, type: part });
    const needsValue = () => !["empty", "exists"].includes(test.value);
    /** @type {HTMLSelectElement} */
    const test = select(tests(definition), "", () => valueHolder.toggleAttribute("hidden", !needsValue()));
    fill(testHolder, field(t("condition"), test));
    fill(valueHolder, field(t("value"), control.element));
    valueHolder.hidden = false;
    save = async () => {
      if (!needsValue()) return void add(`${name}.${part}.exists`, `${test.value === "exists"}`);
      const [value] = Object.values((await control.read()) ?? {});
      if (value === undefined) throw t("this-needs-a-value");
      add(`${name}.${part}.${test.value}`, test.value === "regex" ? containing(`${value}`) : `${value}`);
    };
  };
  choose("0");
  const property = select(
    properties.map(({ label }, place) => [`${place}`, label]),
    "",
    choose,
  );
  return ask(t("filter"), t("add-the-filter"), () => save(), field(t("property"), property), testHolder, valueHolder);
}

/** @type {(type: EntityType, key: string, text: string, remove: () => unknown) => HTMLElement} */
export function filterChip({ properties }, key, text, remove) {
  const [name, part, test = "eq"] = key.split(".");
  const definition = properties.find((own) => own.name === name);
  const own = test === "exists" && text !== "true" ? "empty" : test;
  const typed = test === "regex" ? text.replace(/^\/|\/i$/g, "").replace(/\\(.)/g, "$1") : text;
  const value = { [part]: { number: Number(typed), boolean: typed === "true" }[part] ?? typed };
  return h(
    "span",
    { class: "chip" },
    h(
      "span",
      {},
      definition?.label ?? name,
      " ",
      (definition && tests({ ...definition, type: part }).find(([id]) => id === own)?.[1]) ?? own,
      " ",
      test !== "exists" && h("b", {}, valueList([value])),
    ),
    h("button", { type: "button", class: "plain", "aria-label": t("remove-the-filter"), onclick: remove }, "×"),
  );
}
