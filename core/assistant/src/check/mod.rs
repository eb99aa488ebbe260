//! The checks of the query that picks a change's rows. What code can mend is mended, and the rest is a finding.
//!
//! They read the schema, stored values and the message's numbers and names. None knows a word of any language.

mod finding;
mod joins;
mod names;
mod pitfalls;
mod usage;
mod values;

use std::collections::HashSet;

use abiline_sql::{Place, Schema};

use crate::sql::{Expr, Field, Origin, Select, Source};

pub(crate) use finding::Finding;
pub(crate) use names::{column, table, writable_column};
pub(crate) use usage::{left_out, texts};
pub(crate) use values::sought;

type Checked<T = ()> = Result<T, Finding>;

/// A text that is not stored, and what was taken in its place.
pub(crate) type Substitute = (String, Vec<String>);

pub(crate) struct Checker<'a> {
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

pub(crate) fn field(schema: &Schema, source: &str, place: Place) -> Expr {
    Expr::Field(Field { source: source.to_owned(), name: schema.column(place).name.clone(), place: Some(place) })
}

/// Changes each of a query's own expressions, and stops at the first finding.
fn try_rewrite(select: &mut Select, mut change: impl FnMut(&mut Expr) -> Checked) -> Checked {
    let mut checked = Ok(());
    select.rewrite(&mut |expr| checked = checked.clone().and_then(|()| change(expr)));
    checked
}
