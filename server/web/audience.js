// Who can see an entity, and why.

import { get } from "./api.js";
import { badge, entityLink, h, loading, table } from "./dom.js";
import { rightText, t } from "./words.js";

/** @type {(reason: Reason, isOnly: boolean) => Child} */
function reasonText({ kind, right, through }, isOnly) {
  const source = through && entityLink(through._id, through.name);
  const text = {
    direct: t("Given on this entity", "Antud sellel objektil"),
    administrator: t("Administrator", "Administraator"),
    role: [t("Role on the type ", "Roll tüübil "), through?.name],
    parent: [t("Inherited from ", "Päritud objektilt "), source],
  }[kind];
  return h("div", {}, text, !isOnly && h("small", {}, ` (${rightText(right)})`));
}

/** @param {string} id */
export const audienceView = (id) =>
  loading(async () => {
    /** @type {Audience} */
    const { people, sharing, denied } = await get(`entity/${id}/access`);
    const rows = people.map(({ _id, name, right, disabled, reasons }) => [
      [entityLink(_id, name), " ", disabled && badge(t("Disabled", "Suletud"), "bad")],
      rightText(right),
      reasons.map((reason) => reasonText(reason, reasons.length === 1)),
    ]);
    const hidden = denied.map(({ _id, name }) => [
      entityLink(_id, name),
      t("no access", "keelatud"),
      t("Hidden from them, whatever else they have", "Tema eest peidetud, muudest õigustest hoolimata"),
    ]);
    const others = {
      private: t(
        "Nobody else can see it, apart from its name where something refers to it.",
        "Keegi teine seda ei näe, välja arvatud nime seal, kus sellele viidatakse.",
      ),
      domain: t(
        "It is shared, so every other member sees its shared properties.",
        "See on jagatud, nii et kõik teised liikmed näevad selle jagatud parameetreid.",
      ),
      public: t(
        "It is public, so everybody else sees its public properties.",
        "See on avalik, nii et kõik teised näevad selle avalikke parameetreid.",
      ),
    }[sharing];
    return [
      table([t("Person", "Inimene"), t("Right", "Õigus"), t("Why", "Miks")], [...rows, ...hidden]),
      h("p", { class: "quiet" }, others),
    ];
  });
