//! The short names of agents, apps and tools, which are a part of a URL.

use crate::error::{Error, Result};

pub(crate) fn is_code(text: &str) -> bool {
    (1..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

/// Returns it as it is stored.
pub(crate) fn check_code(code: &str) -> Result<String> {
    is_code(code)
        .then(|| code.to_lowercase())
        .ok_or_else(|| Error::invalid("A code is 1 to 64 of a-z, digits, _ and -"))
}
