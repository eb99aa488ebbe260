//! Telling a question from other messages, at the cost of a few tokens.
//!
//! The message stands first in its prompt, so a local model has read it already when it comes to write the query.

use abiline_llm::PromptMessage;

use crate::dialogue::{Dialogue, NONE};
use crate::stop::Step;

/// With an instruction in their place, Granite takes one change in six for a question.
const EXAMPLES: [(&str, &str); 8] = [
    ("The roof job is done, it took 3 hours", "UPDATE"),
    ("List the open jobs", "SELECT"),
    ("Could you let Ann see all orders?", "UPDATE"),
    ("Yes, thanks, go ahead", NONE),
    ("Which columns does a job have?", "TABLES"),
    ("Tom rief an, er will noch zwei Stück", "INSERT"),
    ("How often did the assistant fail, and which APIs are there?", NONE),
    ("Wer hat noch nicht bezahlt?", "SELECT"),
];
/// A model names a change by the verb that it would write for it.
const LABELS: [(&str, Kind); 9] = [
    ("SELECT", Kind::Question),
    ("TABLES", Kind::Structure),
    ("UPDATE", Kind::Change),
    ("INSERT", Kind::Change),
    ("DELETE", Kind::Change),
    ("ALTER", Kind::Change),
    ("CREATE", Kind::Change),
    ("PUBLISH", Kind::Change),
    (NONE, Kind::Other),
];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    /// About the data.
    Question,
    /// About the tables and their columns.
    Structure,
    Change,
    Other,
}

fn ask(message: &str) -> String {
    format!("{message}\n\nKind of message?")
}

impl Kind {
    /// They follow the tables in the opening.
    pub(super) fn examples() -> impl Iterator<Item = PromptMessage> {
        let pair = |(message, kind): (&str, &str)| {
            [PromptMessage::User(ask(message)), PromptMessage::Assistant(kind.to_owned(), Vec::new())]
        };
        EXAMPLES.into_iter().flat_map(pair)
    }

    pub(super) async fn of(message: &str, dialogue: &mut Dialogue<'_>) -> Step<Self> {
        Ok(dialogue.choose(&ask(message), &LABELS, |(label, _)| (*label).to_owned()).await?.1)
    }
}
