//! The names of tables and columns, as an administrator types them.

use abiline_engine::closest;

use crate::error::{Error, Result};

fn unknown(what: &str, name: &str, known: impl Iterator<Item = String>) -> Error {
    let known: Vec<String> = known.collect();
    let hint = closest(name, known.iter().map(String::as_str)).map(|similar| format!("; did you mean `{similar}`?"));
    Error::invalid(format!("The source's account can read no {what} `{name:.200}`{}", hint.unwrap_or_default()))
}

/// Each name as the source spells it, and once.
pub(super) fn spelt(what: &str, given: &[String], known: impl Iterator<Item = String> + Clone) -> Result<Vec<String>> {
    let mut by_name = std::collections::HashMap::new();
    by_name.extend(known.clone().map(|name| (name.to_lowercase(), name)));
    by_name.extend(known.clone().map(|name| (name.clone(), name)));
    let find = |name: &str| by_name.get(name).or_else(|| by_name.get(&name.trim().to_lowercase())).cloned();
    let found = given.iter().map(|name| find(name).ok_or_else(|| unknown(what, name, known.clone())));
    let mut names = found.collect::<Result<Vec<_>>>()?;
    names.sort();
    names.dedup();
    Ok(names)
}
