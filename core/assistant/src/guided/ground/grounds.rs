//! What a statement is held to.

use abiline_engine::internal::Language;
use abiline_engine::say;
use abiline_sql::Schema;
use jiff::civil::Date;

use crate::asked::Asked;
use crate::retrieve::Hints;
use crate::stop::Stop;

/// Where a value or a name comes from. The best comes last.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub(crate) enum Source {
    Nowhere,
    /// The message may have it in other words, as it may a status or "tomorrow".
    Implied,
    EarlierTurn,
    Message,
}

#[derive(Clone)]
pub(crate) struct Grounds<'a> {
    pub asked: &'a Asked,
    pub hints: &'a Hints,
    /// It learns the names of the entities that the statements make.
    pub schema: Schema,
    /// The names, folded, of those that they update.
    pub updated: Vec<String>,
    /// The tables that they make or alter.
    pub defined: Vec<String>,
    /// The names, folded, of the entities that the waiting card makes.
    pub waiting_names: Vec<String>,
    pub today: Date,
    pub language: Language,
    /// The languages that new labels are given in, besides the person's own.
    pub label_languages: &'a [String],
}

impl Grounds<'_> {
    pub fn give_up(&self, cause: String) -> Stop {
        Stop::Say(say!(self.language, "no-change", cause = cause))
    }

    pub fn unfounded(&self, cause: String) -> Stop {
        Stop::Unfounded(say!(self.language, "no-change", cause = cause))
    }

    pub fn table(&self, name: &str) -> Option<usize> {
        self.schema.tables.iter().position(|table| table.name.eq_ignore_ascii_case(name))
    }

    pub fn question(&self, question: &str) -> String {
        format!("{}\n\n{question}", self.asked.for_model())
    }
}
