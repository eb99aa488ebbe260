//! The reasoning that some models print before their answer.

use std::sync::LazyLock;

use regex::Regex;

/// Drops all up to a closing tag, whose opening may have been in the prompt, and all after an unclosed one.
pub(crate) fn without_reasoning(text: &str) -> String {
    static REASONING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?is)\A.*</(think|thinking|reasoning)>|<(think|thinking|reasoning)>.*\z").expect("a valid pattern")
    });
    REASONING.replace_all(text, "").trim().to_owned()
}
