// A person's own password, and the clients that they have connected.

import { auth, get } from "./api.js";
import { consentsView } from "./consent.js";
import { fill, h } from "./dom.js";
import { field, form } from "./forms.js";
import { empty, loading, page } from "./parts.js";
import { t } from "./words.js";

/** @param {string} login */
function passwordForm(login) {
  const old = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const chosen = h("input", { type: "password", required: true, minlength: 10, autocomplete: "new-password" });
  const outcome = h("div", { role: "status" });
  const change = async () => {
    fill(outcome);
    const body = { login, password: old.value, newPassword: chosen.value };
    localStorage.setItem("token", (await auth("PUT", "/password", { body })).token);
    own.reset();
    fill(outcome, t("your-password-has-been"));
    dispatchEvent(new Event("changed"));
  };
  const own = form(
    t("change-the-password"),
    change,
    field(t("e-mail-or-name"), h("input", { value: login, readonly: true, autocomplete: "username" })),
    field(t("present-password"), old),
    field(t("new-password-of-at"), chosen),
  );
  own.classList.add("inline");
  return [own, h("p", { class: "quiet" }, t("this-ends-your-other")), outcome];
}

export function accountPage() {
  const password = loading(async () => {
    /** @type {{login: string, hasPassword: boolean}} */
    const { login, hasPassword } = await get("me/login");
    return hasPassword ? passwordForm(login) : empty(t("you-sign-in-without"));
  });
  return page(t("your-account"), h("h2", {}, t("password")), password, consentsView(false));
}
