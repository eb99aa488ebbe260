// Failures in a person's words. The server's own are for programs, and have ids, code marks and a database's jargon.

import { ApiError } from "./api.js";
import { plain, t } from "./words.js";

/** @param {string} message */
function statementFault(message) {
  const find = (/** @type {RegExp} */ pattern) => message.match(pattern)?.slice(1).find(Boolean);
  const column = find(/no such column: "?([^\s;"]+)|column "?([^\s"]+)"? does not exist|Unknown column '([^']+)/);
  const table = find(/no such table: ([^\s;]+)/);
  const word = find(/near ["']([^"']{1,40})|found: (\S+)/);
  const similar = find(/did you mean `([^`]+)`/);
  const fault =
    (column && t("there-is-no-column", { column })) ||
    (table && t("there-is-no-table", { table })) ||
    (word && t("the-sql-cannot-be", { word })) ||
    (/incomplete input/.test(message) && t("the-sql-ends-too"));
  return fault && `${fault} ${similar ? t("did-you-mean-similar", { similar }) : ""}`.trim();
}

/** What went wrong, and what to do about it. @param {Failure} failure */
export function explain({ code, statusMessage, problems }) {
  const again = t("try-again-in-a");
  const model = t("try-again-or-have");
  /** @type {Record<string, string>} */
  const advice = {
    unreachable: t("check-that-it-is"),
    database_unavailable: again,
    model_busy: again,
    model_failed: model,
    model_timeout: model,
    token_limit: t("ask-the-operator-to"),
  };
  const invalid = t("that-key-or-token");
  /** @type {Record<string, string | false | undefined>} */
  const whole = {
    not_found: t("it-has-been-deleted"),
    invalid: problems?.[0]?.code === "sql_invalid" && statementFault(statusMessage),
    conflict: statusMessage.includes("changed since it was read") && t("somebody-has-changed-it"),
    stopped: t("stopped-ask-again-when"),
    token_expired: t("your-sign-in-has"),
    token_revoked: t("you-have-been-signed"),
    token_invalid: invalid,
    key_invalid: invalid,
    password_invalid: t("the-address-or-the"),
    person_disabled: t("an-administrator-has-locked"),
  };
  return whole[code] || `${plain(statusMessage).replace(/(?<![.?])$/, ".")} ${advice[code] ?? ""}`.trim();
}

/** The same for anything that was thrown. @param {unknown} error */
export const failureText = (error) => (error instanceof ApiError ? explain(error.failure) : String(error));

/** The class of a failure in the call log. @param {string | undefined} reason */
export function reasonText(reason = "") {
  /** @type {Record<string, string>} */
  const reasons = {
    unanswered: t("no-answer-could-be"),
    cancelled: t("stopped-before-the-reply"),
    invalid: t("the-request-was-not"),
    forbidden: t("a-right-was-missing"),
    not_found: t("missing-or-hidden"),
    conflict: t("the-data-had-changed"),
    sql_invalid: t("the-sql-had-a"),
    sql_not_read_only: t("the-sql-did-more"),
    sql_limit: t("the-sql-was-too"),
    model_failed: t("the-model-failed"),
    model_timeout: t("the-model-took-too"),
    model_busy: t("the-model-was-busy"),
    token_limit: t("the-months-tokens-were"),
    rate_limit: t("too-many-calls-in"),
    address_not_allowed: t("from-an-address-that"),
    database_unavailable: t("the-database-could-not"),
    source_unavailable: t("the-source-could-not"),
    plugin_failed: t("a-plugin-failed"),
    internal: t("the-server-failed"),
  };
  return reasons[reason] ?? reason.replaceAll("_", " ");
}
