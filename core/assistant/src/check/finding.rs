//! What a check has found, in words for the model and for the person.

use abiline_engine::internal::Language;
use abiline_engine::say;

/// Why a statement cannot be trusted.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Finding {
    /// It does not parse or run, for this reason.
    Invalid(String),
    /// A name, and what there is instead.
    NoTable(String, String),
    NoColumn(String, String),
    /// Two tables, and the joins to choose from.
    NoJoin(String, String, Vec<String>),
    /// A text, the column that lacks it, and some that it has.
    NoValue(String, String, Option<String>),
    /// A column that is summed, and a table that repeats its rows.
    Repeated(String, String),
    /// A column that must have two values at once.
    Contradiction(String),
    /// Something in the message.
    Unused(String),
    /// A new value, and those that are allowed.
    NotAllowed(String, String),
    /// A computed or read-only column, and those that can be set.
    Unwritable(String, String),
    /// The name of a new entity or property.
    Exists(String),
    /// The name of an entity that is only proposed.
    NotStoredYet(String),
    /// The names of the entities, and the column that may be meant instead.
    UnsureDeletion(String, Option<String>),
    /// The name of an entity, which a change of its whole table would pass over.
    OneRow(String),
    /// A new date is neither in the message nor an offset.
    CountedDays,
    /// The name of a property whose formula cannot be written.
    Formula(String),
}

impl Finding {
    pub fn for_model(&self) -> String {
        match self {
            Self::Invalid(reason) => reason.clone(),
            Self::NoTable(name, known) => format!("There is no table {name}. There are only {known}."),
            Self::NoColumn(name, known) => format!("There is no column {name}. There are only {known}."),
            Self::NoJoin(one, other, ways) if ways.is_empty() => format!("Nothing links {one} to {other}."),
            Self::NoJoin(one, other, ways) => {
                format!("Join {one} and {other} on exactly one of these: {}.", ways.join("; "))
            }
            Self::NoValue(text, column, Some(known)) => format!("{column} is never '{text}'. Its values: {known}."),
            Self::NoValue(text, column, None) => {
                format!("{column} is never '{text}'. It may be stored in another column, spelling or language.")
            }
            Self::Repeated(column, table) => {
                format!("The join with {table} repeats each {column}. Compute the figure from the columns of {table}.")
            }
            Self::Contradiction(column) => {
                format!("One row cannot have two values of {column}. Use OR for either, or INTERSECT for both.")
            }
            Self::Unused(thing) => format!("The query does not use {thing}, which the question mentions."),
            Self::NotAllowed(text, allowed) => format!("'{text}' is not allowed there. The values are: {allowed}."),
            Self::Unwritable(name, others) => format!("{name} is computed. Only these can be set: {others}."),
            Self::Exists(name) => format!("'{name}' exists already. Use UPDATE to change a value."),
            Self::OneRow(name) => format!("'{name}' is one row, and the table must stay as it is. Use UPDATE."),
            Self::NotStoredYet(name) => format!("'{name}' is not stored yet. INSERT it, with all of its values."),
            Self::UnsureDeletion(_, Some(column)) => format!("The row must stay. Use UPDATE to clear its {column}."),
            Self::UnsureDeletion(..) => "The row must stay. Use UPDATE to change or clear one of its values.".into(),
            Self::CountedDays => {
                "Do not work the date out. Write DATE(the column, '+N days') to shift it, or DATE('now', '+N days')."
                    .into()
            }
            Self::Formula(_) => "A computed column takes only + - * / on columns, or one COUNT, SUM or AVG.".into(),
        }
    }

    pub fn cause(&self, language: Language) -> String {
        match self {
            Self::Invalid(_) | Self::CountedDays => say!(language, "cause-invalid"),
            Self::NoTable(name, _) => say!(language, "cause-no-table", name = name),
            Self::NoColumn(name, _) => say!(language, "cause-no-column", name = name),
            Self::NoJoin(one, other, _) => say!(language, "cause-no-join", one = one, other = other),
            Self::NoValue(text, column, _) => say!(language, "cause-no-value", text = text, column = column),
            Self::Repeated(column, _) => say!(language, "cause-repeated", column = column),
            Self::Contradiction(column) => say!(language, "cause-contradiction", column = column),
            Self::Unused(thing) | Self::NotStoredYet(thing) => say!(language, "cause-unused", thing = thing),
            Self::NotAllowed(text, values) => say!(language, "cause-not-allowed", text = text, values = values),
            Self::Unwritable(name, _) => say!(language, "cause-unwritable", property = name),
            Self::OneRow(name) => say!(language, "cause-one-of-many", name = name),
            Self::Exists(name) => say!(language, "cause-exists", name = name),
            Self::UnsureDeletion(names, _) => say!(language, "cause-unsure-deletion", names = names),
            Self::Formula(name) => say!(language, "cause-formula", property = name),
        }
    }

    pub fn for_person(&self, language: Language, is_question: bool) -> String {
        say!(language, if is_question { "no-answer" } else { "no-change" }, cause = self.cause(language))
    }
}
