//! One cell, as its file has it.

use std::borrow::Cow;

use abiline_engine::internal::number_text;
use jiff::civil::{Date, DateTime, Time};

/// In a CSV file, every cell is text or empty.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Cell {
    #[default]
    Empty,
    Text(Box<str>),
    Number(f64),
    Boolean(bool),
    Date(Date),
    /// On a clock, with no time zone.
    Moment(DateTime),
}

/// Whether a spreadsheet would run it as a formula, once any apostrophes before it were gone.
pub(crate) fn looks_like_formula(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@'])
}

/// The values of a list, which stand in one cell.
pub fn list_parts(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split([';', '\n']).map(str::trim).filter(|part| !part.is_empty())
}

impl Cell {
    /// Without the spaces around it, and with one kind of line end.
    pub fn of_text(text: &str) -> Self {
        match text.trim() {
            "" => Self::Empty,
            text if text.contains('\r') => Self::Text(text.replace("\r\n", "\n").replace('\r', "\n").into()),
            text => Self::Text(text.into()),
        }
    }

    pub(crate) fn of_moment(moment: DateTime) -> Self {
        if moment.time() == Time::MIN { Self::Date(moment.date()) } else { Self::Moment(moment) }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::Empty
    }

    pub(crate) fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Empty => "".into(),
            Self::Text(text) => text.as_ref().into(),
            Self::Number(number) => number_text(*number).into(),
            Self::Boolean(truth) => truth.to_string().into(),
            Self::Date(day) => day.to_string().into(),
            Self::Moment(moment) if moment.time() == Time::MIN => moment.date().to_string().into(),
            Self::Moment(moment) => moment.strftime("%F %T").to_string().into(),
        }
    }
}
