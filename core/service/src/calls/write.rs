//! Adding entries. An execution's own is committed with its data, by the store.

use std::sync::LazyLock;

use abiline_store::records::Call;
use regex::Regex;

use crate::error::{Error, Result};
use crate::member::Member;

/// People paste tokens, keys and the URLs of databases into a chat.
pub(crate) fn without_secrets(text: &str) -> String {
    static SECRET: LazyLock<Regex> = LazyLock::new(|| {
        let named =
            r"\b(bearer\s|(password|passwd|parool|secret|token|api[ _-]?key)(\s+(is|to|on)\b|\W{0,3}[:=]))\W{0,3}\S+";
        Regex::new(&format!(
            r"(?i)eyJ[\w-]+\.[\w-]+\.[\w-]*|\b[0-9a-f]{{40,}}|\bsk-[\w-]{{16,}}|\b\w+://[^\s/:@]+:\S+@\S+|{named}"
        ))
        .expect("a valid pattern")
    });
    format!("{:.4000}", SECRET.replace_all(text, "[secret]"))
}

/// A failure is logged by the store, and is no reason to fail the call.
pub(crate) async fn record(member: &Member, calls: Vec<Call>) {
    let _ = member.database.call_log().add(calls).await;
}

/// Logs how a call ended, with the `count` of what it gave.
pub(crate) async fn logged<T>(
    member: &Member,
    call: Call,
    outcome: Result<T>,
    count: impl FnOnce(&T) -> usize,
) -> Result<T> {
    let call =
        Call { cause: call.cause.or_else(|| outcome.as_ref().err()?.cause()).map(|own| without_secrets(&own)), ..call };
    record(member, vec![call.end(outcome.as_ref().map(count).map_err(Error::reason))]).await;
    outcome
}

/// For a write, which logs itself as it commits, and so needs an entry only if it never got that far.
pub(crate) async fn logged_if_failed<T>(member: &Member, call: Call, outcome: Result<T>) -> Result<T> {
    match outcome {
        Err(error) if error.reason() != "database_unavailable" => logged(member, call, Err(error), |_| 0).await,
        outcome => outcome,
    }
}
