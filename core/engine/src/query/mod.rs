//! One query type for REST filters, `reference_query`, the search tool and bulk changes.
//!
//! A query runs in MongoDB and, for a draft's pending changes, in memory. Either way it sees only the
//! reader's view.

mod accents;
mod matching;
mod order;
mod parse;
mod pattern;

use jiff::Timestamp;

pub use accents::SearchWord;

use crate::model::Id;

/// Which entities to find, and in what order.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Query {
    #[doc(hidden)]
    pub conditions: Vec<Condition>,
    /// All must match.
    #[doc(hidden)]
    pub words: Vec<SearchWord>,
    #[doc(hidden)]
    pub sort: Vec<SortKey>,
    /// Texts are sorted as people would, and not by their code points.
    #[doc(hidden)]
    pub sorts_naturally: bool,
    /// Any matches will do, and their count is not needed, so a common word costs no more than a rare one.
    #[doc(hidden)]
    pub sample: bool,
    /// A database may leave out the entities that it has not rebuilt since.
    #[doc(hidden)]
    pub rebuilt_since: Option<Timestamp>,
    pub limit: usize,
    pub skip: usize,
}

impl Default for Query {
    fn default() -> Self {
        Self {
            conditions: Vec::new(),
            words: Vec::new(),
            sort: Vec::new(),
            sorts_naturally: false,
            sample: false,
            rebuilt_since: None,
            limit: 100,
            skip: 0,
        }
    }
}

/// A test of one part of a property's values.
#[derive(Debug, Clone)]
pub struct Condition {
    pub property: String,
    /// Further properties, whose values count as if they were that one's.
    pub others: Vec<String>,
    pub part: Part,
    pub test: Test,
    /// Holds when no value passes, and not when any does.
    pub negated: bool,
}

impl Condition {
    pub fn properties(&self) -> impl Iterator<Item = &String> {
        [&self.property].into_iter().chain(&self.others)
    }
}

/// A field of a stored value.
#[derive(Debug, Clone, PartialEq)]
pub enum Part {
    Id,
    String,
    Number,
    Boolean,
    Reference,
    Date,
    Datetime,
    Language,
    EntityType,
    PropertyType,
    Filename,
    Filetype,
    Filesize,
}

impl Part {
    const NAMED: [(&str, Self); 13] = [
        ("string", Self::String),
        ("number", Self::Number),
        ("boolean", Self::Boolean),
        ("reference", Self::Reference),
        ("date", Self::Date),
        ("datetime", Self::Datetime),
        ("_id", Self::Id),
        ("language", Self::Language),
        ("entity_type", Self::EntityType),
        ("property_type", Self::PropertyType),
        ("filename", Self::Filename),
        ("filetype", Self::Filetype),
        ("filesize", Self::Filesize),
    ];

    pub fn name(&self) -> &'static str {
        Self::NAMED.iter().find(|(_, part)| part == self).map_or("", |(name, _)| name)
    }
}

#[derive(Debug, Clone)]
pub enum Test {
    Exists,
    OneOf(Vec<Operand>),
    /// Within one of the UTC days that start at these instants.
    OnDays(Vec<Timestamp>),
    Compare(Comparison, Operand),
    /// Its source, with the flags inline, means the same to MongoDB.
    Matches(regex::Regex),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Comparison {
    Greater,
    AtLeast,
    Less,
    AtMost,
}

#[derive(Debug, Clone, PartialEq, PartialOrd)]
pub enum Operand {
    Number(f64),
    String(String),
    Id(Id),
    Boolean(bool),
    Instant(Timestamp),
}

/// Orders by a property's least value, or by its greatest when descending. Entities without one come first.
#[derive(Debug, Clone)]
pub struct SortKey {
    /// Absent to sort by the entity's own id.
    pub field: Option<(String, Part)>,
    pub descending: bool,
}
