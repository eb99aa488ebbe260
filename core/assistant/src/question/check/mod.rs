//! The checks between the model's statement and its run. What code can mend is mended, and the rest is a finding.
//!
//! They read the schema, stored values and the message's numbers and names. None knows a word of any language.

mod joins;
mod names;
mod pitfalls;
mod usage;
mod values;

use std::collections::HashSet;

use abiline_engine::host::Language;

use super::sql::{Expr, Field, Origin, Select, Source};
use crate::retrieve::{Place, Schema};

pub(super) use usage::{texts, unused};
pub(super) use values::sought;

/// Why a statement cannot be trusted.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Finding {
    /// It does not parse or run, for this reason.
    Invalid(String),
    /// A table or a column, and what there is instead.
    NoName(String, String),
    /// Two tables, and the joins to choose from.
    NoJoin(String, String, Vec<String>),
    /// A text, the column that lacks it, and some that it has.
    NoValue(String, String, Option<String>),
    /// A column that is summed, and a table that repeats its rows.
    Repeated(String, String),
    /// A column that must have two values at once.
    Contradiction(String),
    /// A text that came from the prompt's examples.
    Invented(String),
    /// Something in the message.
    Unused(String),
}

impl Finding {
    pub fn for_model(&self) -> String {
        match self {
            Self::Invalid(reason) => reason.clone(),
            Self::NoName(name, known) => format!("There is no {name}. There are only {known}."),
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
            Self::Invented(text) => format!("The question does not mention '{text}'. Leave that condition out."),
            Self::Unused(thing) => format!("The query does not use {thing}, which the question mentions."),
        }
    }

    pub fn for_person(&self, language: Language) -> String {
        let (english, estonian) = match self {
            Self::Invalid(_) | Self::Invented(_) => (
                "I could not write a query that fits your tables".to_owned(),
                "ma ei osanud koostada sinu tabelitele sobivat päringut".to_owned(),
            ),
            Self::NoName(name, _) => {
                (format!("I looked for {name}, and there is none"), format!("ma ei leidnud: {name}"))
            }
            Self::NoJoin(one, other, _) => (
                format!("I could not tell how {one} relates to {other}"),
                format!("pole selge, kuidas {one} ja {other} on seotud"),
            ),
            Self::NoValue(text, column, _) => {
                (format!("I found no \"{text}\" in {column}"), format!("väärtust \"{text}\" ei ole veerus {column}"))
            }
            Self::Repeated(column, _) => (
                format!("my query would count each {column} many times"),
                format!("päring loeks veergu {column} mitu korda"),
            ),
            Self::Contradiction(column) => (
                format!("I could not combine the values of {column}"),
                format!("ma ei osanud veeru {column} väärtusi ühendada"),
            ),
            Self::Unused(thing) => (
                format!("I could not work out what {thing} stands for"),
                format!("ma ei saanud aru, mida {thing} tähendab"),
            ),
        };
        language.pick(
            format!("I have no answer that I can trust: {english}. Try other words, or one part at a time."),
            format!("Mul ei ole usaldusväärset vastust: {estonian}. Proovi teiste sõnadega või osade kaupa."),
        )
    }
}

type Checked<T = ()> = Result<T, Finding>;

/// A text that is not stored, and what was taken in its place.
pub(super) type Substitute = (String, String);

pub(super) struct Checker<'a> {
    schema: &'a Schema,
    /// No two sources of a statement share one, so a column means the same wherever it is moved.
    aliases: HashSet<String>,
    substitutes: Vec<Substitute>,
}

impl<'a> Checker<'a> {
    /// Ties each table and column to the schema.
    pub fn resolve(select: &mut Select, schema: &'a Schema) -> Checked {
        Self::new(schema, &mut Select::default()).resolve_names(select, &[])
    }

    /// Mends a resolved statement. The schema has by now looked up the values that [`sought`] gave.
    pub fn mend(select: &mut Select, schema: &'a Schema) -> Checked<Vec<Substitute>> {
        let mut checker = Self::new(schema, select);
        for check in [Self::check_joins, Self::check_values, Self::check_pitfalls, Self::check_repeats] {
            let mut checked = Ok(());
            select.for_each(&mut |each| checked = checked.clone().and_then(|()| check(&mut checker, each)));
            checked?;
        }
        Ok(checker.substitutes)
    }

    fn new(schema: &'a Schema, select: &mut Select) -> Self {
        // The subqueries that are added after the checks have these.
        let mut aliases = HashSet::from(["item", "named", "target"].map(str::to_owned));
        select.for_each(&mut |each| aliases.extend(each.sources.iter().map(|source| source.alias.clone())));
        Self { schema, aliases, substitutes: Vec::new() }
    }

    fn fresh_alias(&mut self, wanted: &str) -> String {
        let wanted = if wanted.is_empty() { "part" } else { wanted };
        let mut choices = [wanted.to_owned()].into_iter().chain((2..).map(|number| format!("{wanted}_{number}")));
        choices.find(|alias| self.aliases.insert(alias.clone())).unwrap_or_default()
    }

    fn source(&mut self, table: usize) -> Source {
        Source::new(Origin::Table(table), self.fresh_alias(&self.schema.tables[table].name.to_lowercase()))
    }

    fn field(&self, source: &str, place: Place) -> Expr {
        field(self.schema, source, place)
    }
}

pub(super) fn field(schema: &Schema, source: &str, place: Place) -> Expr {
    Expr::Field(Field { source: source.to_owned(), name: schema.column(place).name.clone(), place: Some(place) })
}

/// Changes each of a query's own expressions, and stops at the first finding.
fn try_rewrite(select: &mut Select, mut change: impl FnMut(&mut Expr) -> Checked) -> Checked {
    let mut checked = Ok(());
    select.rewrite(&mut |expr| checked = checked.clone().and_then(|()| change(expr)));
    checked
}
