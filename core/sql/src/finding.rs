//! What a rule has found, in words for the statement's writer and for the person who asked.

use abiline_engine::internal::Language;
use abiline_engine::say;

use crate::text::{fold, is_slip};

#[derive(Debug, Clone, PartialEq)]
pub enum Finding {
    /// The database has refused it, for this reason.
    Refused(String),
    NoTable {
        name: String,
        known: Vec<String>,
    },
    /// `known` has the columns that may be meant, each with its table.
    NoColumn {
        name: String,
        known: Vec<String>,
    },
    /// `known` has some of the column's values, and `elsewhere` the columns that do have the text.
    NoValue {
        text: String,
        column: String,
        known: Vec<String>,
        elsewhere: Vec<String>,
    },
    /// Two columns that hold different things, and the joins that their tables do have.
    FalseJoin {
        one: String,
        other: String,
        ways: Vec<String>,
    },
    /// A column that is summed, and a table that repeats its rows.
    Multiplied {
        column: String,
        table: String,
    },
    /// A table whose rows are counted in groups of one.
    SingleRows {
        table: String,
    },
    /// A number of the question.
    Unused {
        number: String,
    },
    /// A date that the question does not give.
    UnaskedDate {
        written: String,
        today: String,
    },
    /// A date or a time that is compared with something else, so that rows are missed.
    Period {
        column: String,
        operand: String,
    },
    /// A step of the calendar that SQLite does not know.
    NoModifier {
        text: String,
    },
    /// A repair of a name or a join.
    Corrected {
        written: String,
        meant: String,
    },
    /// A repair of a text that is not stored.
    Substituted {
        typed: String,
        stored: Vec<String>,
    },
}

impl Finding {
    pub fn for_writer(&self) -> String {
        let list = |lead: &str, items: &[String]| match items {
            [] => String::new(),
            _ => format!(" {lead} {}.", items.join(", ")),
        };
        match self {
            Self::Refused(reason) => reason.clone(),
            Self::NoTable { name, known } => format!("There is no table {name}.{}", list("There are only", known)),
            Self::NoColumn { name, known } => format!("There is no column {name}.{}", list("There are", known)),
            Self::NoValue { text, column, known, elsewhere } => {
                format!(
                    "{column} is never '{text}'.{}{}",
                    list("Its values are", known),
                    list("That is a value of", elsewhere)
                )
            }
            Self::FalseJoin { one, other, ways } => {
                format!("{one} and {other} hold different things.{}", list("Their tables join on", ways))
            }
            Self::Multiplied { column, table } => format!("The join with {table} repeats each {column}."),
            Self::SingleRows { table } => {
                format!("Each group has one row of {table}. Join the table whose rows are to be counted.")
            }
            Self::Unused { number } => format!("The query does not use the number {number} of the question."),
            Self::UnaskedDate { written, today } => {
                format!(
                    "The question does not give '{written}'. Today is {today}. Compute a period from the current date."
                )
            }
            Self::Period { column, operand } => {
                format!("{column} cannot be compared with {operand} as it is. Compare whole days.")
            }
            Self::NoModifier { text } => format!("SQLite has no '{text}'. It has days, months and years."),
            Self::Corrected { written, meant } => format!("{written} should be {meant}."),
            Self::Substituted { typed, stored } => format!("'{typed}' is stored as '{}'.", stored.join("', '")),
        }
    }

    /// A repair as a sentence, and a fault as the rest of one.
    pub fn for_person(&self, language: Language) -> String {
        match self {
            Self::Refused(_) => say!(language, "cause-invalid"),
            Self::NoTable { name, .. } => say!(language, "cause-no-table", name = name),
            Self::NoColumn { name, .. } => say!(language, "cause-no-column", name = name),
            Self::NoValue { text, column, .. } => say!(language, "cause-no-value", text = text, column = column),
            Self::FalseJoin { one, other, .. } => say!(language, "cause-no-join", one = one, other = other),
            Self::Multiplied { column, .. } => say!(language, "cause-repeated", column = column),
            Self::SingleRows { table } => say!(language, "cause-single-rows", table = table),
            Self::Unused { number } => say!(language, "cause-unused", thing = number),
            Self::UnaskedDate { written, .. } => say!(language, "cause-unasked-date", date = written),
            Self::Period { column, .. } => say!(language, "cause-period", column = column),
            Self::NoModifier { text } => say!(language, "cause-unused", thing = format!("\"{text}\"")),
            Self::Corrected { written, meant } => say!(language, "corrected", written = written, meant = meant),
            Self::Substituted { typed, stored } => {
                say!(language, "substituted", typed = typed, stored = stored.join("\", \""))
            }
        }
    }

    /// Whether it may come of looking for when a row was added or edited, in a table that does not say.
    pub fn misses_time(&self) -> bool {
        matches!(self, Self::NoColumn { name, .. } if ["_at", "_on", "date", "time", "ed"].iter().any(|end| name.ends_with(end)))
    }

    pub fn is_repair(&self) -> bool {
        matches!(self, Self::Corrected { .. } | Self::Substituted { .. })
    }

    /// Whether a text was taken for a slip of another, as "Iceland" may be where only "Ireland" is stored.
    pub fn is_guess(&self) -> bool {
        let is_only_near = |typed: &str, stored: &str| typed != stored && is_slip(stored, typed);
        matches!(self, Self::Substituted { typed, stored } if stored.iter().any(|own| is_only_near(&fold(typed), &fold(own))))
    }
}
