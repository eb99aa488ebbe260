//! What some models print around their answer.

use std::sync::LazyLock;

use regex::Regex;

/// Drops all up to a closing tag, whose opening may have been in the prompt, and all after an unclosed one.
pub fn without_reasoning(text: &str) -> String {
    static REASONING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?is)\A.*</(think|thinking|reasoning)>|<(think|thinking|reasoning)>.*\z").expect("a valid pattern")
    });
    REASONING.replace_all(text, "").trim().to_owned()
}

/// Also without a code fence, which from 0.30 on Ollama allows around a constrained reply.
pub fn without_wrapping(text: &str) -> String {
    static FENCED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?s)```(?:[a-zA-Z]*\r?\n|sql )?(.*?)(?:```|\z)").expect("a valid pattern"));
    let text = without_reasoning(text);
    let fenced = FENCED.captures(&text).filter(|_| !text.starts_with(['"', '{', '[']));
    fenced.map_or(text.clone(), |found| found[1].trim().to_owned())
}
