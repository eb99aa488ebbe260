//! One cell, as its file has it.

use std::borrow::Cow;

use abiline_engine::internal::{Amount, DateOrder, Decimal, Moment, Unit};
use jiff::civil::{Date, DateTime, Time};

/// In a CSV file, every cell is text or empty.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Cell {
    #[default]
    Empty,
    Text(Box<str>),
    Number(f64),
    /// A number that is shown with a currency or as a percentage. That of `15%` is 0.15.
    Amount(f64, Unit),
    Boolean(bool),
    Date(Date),
    /// On a clock, with no time zone.
    Moment(DateTime),
    /// It has no value, and this says why, as in "is an error".
    Fault(Box<str>),
}

/// Whether a spreadsheet would run it as a formula, once any apostrophes before it were gone.
pub(crate) fn looks_like_formula(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@'])
}

/// What a spreadsheet shows, and saves in a CSV file, where a formula has failed.
const ERRORS: [&str; 14] = [
    "#N/A",
    "#REF!",
    "#DIV/0!",
    "#VALUE!",
    "#NAME?",
    "#NUM!",
    "#NULL!",
    "#SPILL!",
    "#CALC!",
    "#FIELD!",
    "#BLOCKED!",
    "#CONNECT!",
    "#BUSY!",
    "#ERROR!",
];
/// What people and programs write where there is no number, date or truth value.
const PLACEHOLDERS: [&str; 14] =
    ["n/a", "na", "n.a.", "null", "nan", "nat", "nil", "\\n", "-", "--", "–", "—", "?", ".."];

pub(crate) fn is_placeholder(text: &str) -> bool {
    PLACEHOLDERS.iter().any(|own| own.eq_ignore_ascii_case(text))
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

    pub fn is_placeholder(&self) -> bool {
        self.as_text().is_some_and(is_placeholder)
    }

    /// Why it gives no value of any kind.
    pub fn fault(&self) -> Option<&str> {
        match self {
            Self::Fault(cause) => Some(cause),
            Self::Text(text) if ERRORS.contains(&&**text) => Some("is the mark of a formula that has failed"),
            _ => None,
        }
    }

    /// Whether it is a number or a date, as a heading seldom is.
    pub(crate) fn is_data_like(&self) -> bool {
        let Some(text) = self.as_text() else { return !self.is_empty() };
        Amount::read_any(text).is_some()
            || [DateOrder::Dmy, DateOrder::Mdy].into_iter().any(|order| Moment::read(text, Some(order)).is_ok())
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn text(&self) -> Cow<'_, str> {
        self.text_with(Decimal::Point)
    }

    pub fn text_with(&self, decimal: Decimal) -> Cow<'_, str> {
        match self {
            Self::Empty => "".into(),
            Self::Text(text) => text.as_ref().into(),
            Self::Number(number) => decimal.write(*number).into(),
            Self::Amount(value, unit) => {
                let space = if *unit == Unit::PERCENT { "" } else { " " };
                format!("{}{space}{unit}", decimal.write(Amount::of_value(*value, *unit).number)).into()
            }
            Self::Fault(_) => ERRORS[0].into(),
            Self::Boolean(truth) => truth.to_string().into(),
            Self::Date(day) => day.to_string().into(),
            Self::Moment(moment) if moment.time() == Time::MIN => moment.date().to_string().into(),
            Self::Moment(moment) => moment.strftime("%F %T").to_string().into(),
        }
    }
}
