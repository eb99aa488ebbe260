// Webhooks, and what has become of their events.

import { call, get, types } from "./api.js";
import { h } from "./dom.js";
import { action, ask, checkbox, copyable, destructive, field, isTicked, select, tell } from "./forms.js";
import { badge, loading, paged, section, table } from "./parts.js";
import { entityLink } from "./values.js";
import { t, when } from "./words.js";

const PAGE = 25;

const events = () => ({ add: t("added"), edit: t("edited"), delete: t("deleted") });

/** @param {Webhook} webhook */
const showSecret = ({ url, secret }) => tell(url ?? "", copyable(t("the-secret-with-which"), secret ?? ""));

/** @param {() => Promise<void>} reload */
async function add(reload) {
  const type = select(
    (await types()).map(({ name, label }) => [name, label]),
    "",
  );
  const url = h("input", { type: "url", required: true, maxlength: 2000, placeholder: "https://example.org/hook" });
  const boxes = Object.entries(events()).map(([event, label]) => ({ event, box: checkbox(label, true) }));
  /** @returns {Promise<Webhook>} */
  const save = async () => {
    const chosen = boxes.filter(({ box }) => isTicked(box)).map(({ event }) => event);
    const webhook = await call("POST", "admin/webhooks", { type: type.value, events: chosen, url: url.value });
    await reload();
    return webhook;
  };
  const note = t("it-is-told-only");
  const choices = h(
    "div",
    { class: "choices" },
    boxes.map(({ box }) => box),
  );
  const added = await ask(
    t("new-webhook"),
    t("save"),
    save,
    field(t("type"), type),
    choices,
    field("URL", url),
    h("p", { class: "quiet" }, note),
  );
  if (added) await showSecret(added);
}

/** @param {Delivery} delivery */
function outcome({ status, failure, dueAt }) {
  if (status === "delivered") return badge(t("delivered"), "good");
  const state = dueAt ? badge(t("next-attempt-dueat", { dueAt: when(dueAt) })) : badge(t("failed"), "bad");
  return [state, h("div", { class: "quiet" }, failure)];
}

/** A deleted entity has no page and no name. @param {Delivery} delivery */
const happening = ({ event, entity }) => [
  events()[event],
  " ",
  entity && (event === "delete" ? h("code", {}, entity) : entityLink(entity)),
];

/** @param {Webhook[]} webhooks @param {() => Promise<void>} reload */
const deliveries = (webhooks, reload) =>
  paged(PAGE, async (skip) => {
    /** @type {{deliveries: Delivery[], count: number}} */
    const { deliveries, count } = await get(`admin/deliveries?limit=${PAGE}&skip=${skip}`);
    const rows = deliveries.map((delivery) => [
      when(delivery.at),
      webhooks.find(({ _id }) => _id === delivery.to)?.url ?? h("code", {}, delivery.to),
      happening(delivery),
      outcome(delivery),
      delivery.attempts,
    ]);
    const headings = [t("when"), t("recipient"), t("event"), t("outcome"), t("attempts")];
    const list = count > 0 && table(headings, rows, [false, false, false, false, true]);
    const none = t("nothing-has-been-sent");
    return { count, content: section(t("deliveries"), action(t("refresh"), reload), list, none) };
  });

export const webhooksView = () =>
  loading(async (reload) => {
    /** @type {{webhooks: Webhook[]}} */
    const { webhooks } = await get("admin/webhooks");
    const row = (/** @type {Webhook} */ webhook) => {
      const remove = () => call("DELETE", `admin/webhooks/${webhook._id}`).then(reload);
      const removal = webhook.plugin
        ? entityLink(webhook._id, t("its-plugin-entity"))
        : destructive(t("remove"), t("remove-this-webhook-its"), remove);
      const toggle = () => call("PUT", `admin/webhooks/${webhook._id}`, { paused: !webhook.paused }).then(reload);
      const secret = webhook.secret && action(t("secret"), () => showSecret(webhook));
      return [
        [webhook.url ?? h("code", {}, webhook._id), " ", webhook.paused && badge(t("paused"), "bad")],
        webhook.type,
        webhook.events.map((event) => badge(events()[event])),
        h("div", { class: "actions" }, secret, action(webhook.paused ? t("resume") : t("pause"), toggle), removal),
      ];
    };
    const list = webhooks.length > 0 && table(["URL", t("type"), t("event"), ""], webhooks.map(row));
    const about = t("a-webhook-tells-another");
    return [
      section(
        t("webhooks"),
        action(t("new-webhook"), () => add(reload)),
        list,
        about,
      ),
      deliveries(webhooks, reload),
    ];
  });
