//! The forms of ids, names and language codes, as JSON Schemas give them.

pub(super) const ID: &str = "^[0-9a-fA-F]{24}$";
pub(super) const NAME: &str = "^[a-z][a-z0-9_]*$";
pub(super) const ID_OR_TEMP_ID: &str = "^([0-9a-fA-F]{24}|[$][A-Za-z0-9_]{1,32})$";
pub(super) const NAME_OR_TEMP_ID: &str = "^([a-z][a-z0-9_]*|[$][A-Za-z0-9_]{1,32})$";
pub(super) const LANGUAGE: &str = "^[a-z]{2}$";

pub(crate) fn is_temp_id(text: &str) -> bool {
    let is_word = |rest: &str| rest.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    text.strip_prefix('$').is_some_and(|rest| (1..=32).contains(&rest.len()) && is_word(rest))
}
