//! Yes and no.

use super::locales::yes_or_no;
use crate::error::{Error, Result, excerpt};

/// What spreadsheets and forms write in place of a locale's own yes and no.
const TRUE: [&str; 12] = ["true", "tõene", "wahr", "vrai", "verdadero", "checked", "✓", "✔", "✔️", "☑", "☑️", "✅"];
const FALSE: [&str; 10] = ["false", "väär", "falsch", "faux", "falso", "unchecked", "✗", "✘", "☐", "❌"];

/// A word that can only be a truth value.
pub fn truth_word(text: &str) -> Option<bool> {
    match text.trim().to_lowercase().as_str() {
        word if TRUE.contains(&word) => Some(true),
        word if FALSE.contains(&word) => Some(false),
        word => yes_or_no(word),
    }
}

/// Where a truth value is expected, a digit or a letter does too.
pub fn parse_boolean(text: &str) -> Result<bool> {
    match text.trim() {
        "1" | "y" | "Y" | "t" | "T" | "x" | "X" => Ok(true),
        "0" | "n" | "N" | "f" | "F" => Ok(false),
        word => truth_word(word).ok_or_else(|| Error::invalid(format!("`{}` is not true or false", excerpt(text)))),
    }
}
