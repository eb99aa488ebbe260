//! A text that is compared with a column is stored there. Otherwise the answer would be a confident "none".

use abiline_engine::Kind;
use abiline_sql::{Place, Role, Schema, fold, has_words, is_slip};

use super::{Checked, Checker, Finding, try_rewrite};
use crate::retrieve::examples;
use crate::sql::{Expr, Field, Op, Select};

/// With more values than this, a part of a name says too little.
const MAX_PARTIAL: usize = 12;
const SHOWN_VALUES: usize = 12;

/// A column that must have one of some texts or, if negated, none of them.
struct Comparison<'e> {
    field: &'e Field,
    place: Place,
    texts: Vec<String>,
    is_negated: bool,
    /// It is a `LIKE` with wildcards, and the text is what stands between them.
    is_pattern: bool,
}

impl<'e> Comparison<'e> {
    fn of(expr: &'e Expr, schema: &Schema) -> Option<Self> {
        let Expr::Apply(op @ (Op::Compare("=" | "<>" | "LIKE") | Op::In), parts) = expr else { return None };
        let field = match parts[0].as_call() {
            Some(("lower" | "upper" | "trim", [inner])) => inner.field()?,
            _ => parts[0].field()?,
        };
        let (place, is_like) = (field.place?, *op == Op::Compare("LIKE"));
        let column = schema.column(place);
        // Nobody types an `_id`, so a number in its place is a part of a name.
        let is_opaque = schema.identity(place).is_some_and(|table| schema.tables[table].key().property == "_id");
        let text = |part: &Expr| match part.as_call().map_or(part, |(_, inner)| inner.first().unwrap_or(part)) {
            _ if part.as_call().is_some_and(|(name, _)| !matches!(name, "lower" | "upper")) => None,
            Expr::Text(text) if !text.is_empty() => Some(text.clone()),
            Expr::Number(number) if is_opaque || column.is_text() => Some(number.to_string()),
            _ => None,
        };
        let mut texts: Vec<String> = parts[1..].iter().map(text).collect::<Option<_>>()?;
        let is_pattern = is_like && texts[0].contains(['%', '_']);
        if is_pattern {
            texts[0] = texts[0].trim_matches('%').to_owned();
        }
        let is_number = column.kind == Kind::Number && !is_opaque && texts.iter().all(|t| t.parse::<f64>().is_ok());
        let is_typed = is_number || matches!(column.kind, Kind::Date | Kind::Datetime | Kind::Boolean);
        (!is_typed).then_some(Self { field, place, texts, is_negated: *op == Op::Compare("<>"), is_pattern })
    }
}

/// The texts that a statement compares, each with the columns where it would first be looked for.
pub(crate) fn sought(select: &Select, schema: &Schema) -> Vec<(Place, String)> {
    let mut all = Vec::new();
    for comparison in select.parts().into_iter().filter_map(|part| Comparison::of(part, schema)) {
        for place in homes(schema, comparison.place).into_iter().filter(|_| !comparison.is_pattern) {
            all.extend(comparison.texts.iter().map(|text| (place, text.clone())));
        }
    }
    all
}

/// The column itself or, if it stands for rows, the columns that name those.
fn homes(schema: &Schema, place: Place) -> Vec<Place> {
    let rows = schema.identity(place).map(|table| (table, [vec![0], schema.tables[table].labels()].concat()));
    let named = rows.into_iter().flat_map(|(table, columns)| columns.into_iter().map(move |column| (table, column)));
    let holds_text =
        |&place: &Place| schema.column(place).is_text() && !matches!(schema.column(place).role, Role::Reference(_));
    [place].into_iter().chain(named).filter(holds_text).collect()
}

type Likeness = fn(&str, &str) -> bool;

fn is_same(stored: &str, typed: &str) -> bool {
    stored == typed
}

impl Checker<'_> {
    pub(super) fn check_values(&mut self, select: &mut Select) -> Checked {
        let around = select.clone();
        try_rewrite(select, |expr| {
            if let Some(mended) =
                Comparison::of(expr, self.schema).map(|each| self.mend_comparison(&each, expr, &around))
            {
                *expr = mended?;
            }
            Ok(())
        })
    }

    /// The stored spellings of every one of the texts, or nothing if one of them has none.
    fn spellings(&self, place: Place, texts: &[String], is_like: Likeness, most: usize) -> Option<Vec<String>> {
        let column = self.schema.column(place);
        let mut all = Vec::new();
        for typed in texts.iter().map(|text| fold(text)) {
            let found = |is_like: Likeness| {
                let stored: Vec<_> = column.values.iter().filter(|value| is_like(&value.folded, &typed)).collect();
                let mut own: Vec<&String> =
                    stored.iter().flat_map(|v| [&v.text].into_iter().chain(&v.translations)).collect();
                own.extend(column.allowed.iter().filter(|each| stored.is_empty() && is_like(&fold(each), &typed)));
                (stored.len(), own)
            };
            let same = Some(found(is_same)).filter(|(_, own)| !own.is_empty());
            let (_, own) = same.or(Some(found(is_like)).filter(|(count, own)| *count <= most && !own.is_empty()))?;
            all.extend(own.into_iter().cloned());
        }
        Some(all)
    }

    fn mend_comparison(&mut self, comparison: &Comparison<'_>, written: &Expr, select: &Select) -> Checked<Expr> {
        let (schema, Comparison { field, place, texts, .. }) = (self.schema, comparison);
        let own = homes(schema, *place);
        let start = schema.identity(*place).unwrap_or(place.0);
        if comparison.is_pattern {
            return self.mend_pattern(comparison, written, &own, select);
        }
        let texts_in =
            |table: usize| schema.places().filter(move |&p| p.0 == table && homes(schema, p).first() == Some(&p));
        let mut far: Vec<usize> = (0..schema.tables.len()).filter(|&table| table != start).collect();
        far.retain(|&table| schema.paths(&[start], table).len() == 1);
        far.sort_by_key(|&table| schema.paths(&[start], table)[0].len());
        let (near, far): (Vec<Place>, Vec<Place>) =
            (texts_in(start).collect(), far.into_iter().flat_map(texts_in).collect());
        // That no customer lives in a city is an answer, even if an employee does.
        let is_label = |(table, column): Place| column == 0 || schema.tables[table].labels().contains(&column);
        let names_rows = is_label(*place) || schema.identity(*place).is_some();
        let far: Vec<Place> = far.into_iter().filter(|&other| names_rows || is_label(other)).collect();
        let attempts: [(&[Place], Likeness, usize); 6] = [
            (&own, is_same, usize::MAX),
            (&near, is_same, usize::MAX),
            (&far, is_same, usize::MAX),
            (&own, has_words, MAX_PARTIAL),
            (&own, is_slip, 1),
            (&near, is_slip, 1),
        ];
        for (places, is_like, most) in attempts {
            let found = places.iter().find_map(|&home| Some((home, self.spellings(home, texts, is_like, most)?)));
            let Some((home, mut stored)) = found else { continue };
            let unstored =
                texts.iter().find(|text| self.spellings(home, std::slice::from_ref(text), is_same, 0).is_none());
            self.substitutes.extend(unstored.map(|typed| (typed.clone(), stored.clone())));
            let test = |column: Expr| match stored.len() {
                1 => column.compare("=", Expr::Text(stored.remove(0))),
                _ => column.among(stored.into_iter().map(Expr::Text)),
            };
            let condition = self.condition_on(field, home, select, test)?;
            return Ok(if comparison.is_negated { condition.negated() } else { condition });
        }
        if let Some(condition) = self.by_two_names(comparison, start, select).filter(|_| names_rows) {
            return condition;
        }
        let home = own.first().copied().unwrap_or(*place);
        let is_missing = |text: &&String| self.spellings(home, std::slice::from_ref(text), is_same, 0).is_none();
        let (missing, column) = (texts.iter().find(is_missing).unwrap_or(&texts[0]), schema.column(home));
        let known = examples(column, SHOWN_VALUES).filter(|_| column.is_category());
        Err(Finding::NoValue(missing.clone(), schema.full_name(home), known))
    }

    /// A whole name, where a table has it in two columns.
    fn by_two_names(&mut self, comparison: &Comparison<'_>, table: usize, select: &Select) -> Option<Checked<Expr>> {
        let ([first, last], [text]) = (&self.schema.tables[table].labels()[..], &comparison.texts[..]) else {
            return None;
        };
        let parts = text.match_indices(' ').find_map(|(at, _)| {
            let find = |column: usize, part: &str| {
                Some((column, self.spellings((table, column), &[part.into()], is_same, 0)?))
            };
            Some([find(*first, &text[..at])?, find(*last, &text[at..])?])
        })?;
        let both = parts.into_iter().map(|(column, stored)| {
            self.condition_on(comparison.field, (table, column), select, |own| {
                own.among(stored.into_iter().map(Expr::Text))
            })
        });
        let both = both.collect::<Checked<_>>().map(|both| Expr::Apply(Op::And, both));
        Some(if comparison.is_negated { both.map(Expr::negated) } else { both })
    }

    /// A pattern may rightly match nothing. But SQLite's `LIKE` knows the letter case of ASCII alone, and no accents.
    fn mend_pattern(
        &mut self,
        comparison: &Comparison<'_>,
        written: &Expr,
        own: &[Place],
        select: &Select,
    ) -> Checked<Expr> {
        let (Some(&home), Expr::Apply(_, parts)) =
            (own.last().filter(|_| own[0] != comparison.place).or(own.first()), written)
        else {
            return Ok(written.clone());
        };
        let Expr::Text(pattern) = &parts[1] else { return Ok(written.clone()) };
        let (core, folded) = (comparison.texts[0].to_ascii_lowercase(), fold(&comparison.texts[0]));
        let is_at = |stored: &str, core: &str| match (pattern.starts_with('%'), pattern.ends_with('%')) {
            (true, true) => stored.contains(core),
            (true, false) => stored.ends_with(core),
            _ => stored.starts_with(core),
        };
        let is_word = folded.chars().count() > 2;
        let values = self.schema.column(home).values.iter().filter(|value| is_word && is_at(&value.folded, &folded));
        let missed = values.filter(|value| !is_at(&value.text.to_ascii_lowercase(), &core));
        let missed: Vec<Expr> = missed.take(MAX_PARTIAL).map(|value| Expr::Text(value.text.clone())).collect();
        self.condition_on(comparison.field, home, select, |column| {
            let like = column.clone().compare("LIKE", parts[1].clone());
            if missed.is_empty() { like } else { Expr::Apply(Op::Or, vec![like, column.among(missed)]) }
        })
    }

    /// Applies a test to the column `home` of the rows that `field` leads to.
    fn condition_on(
        &mut self,
        field: &Field,
        home: Place,
        select: &Select,
        test: impl FnOnce(Expr) -> Expr,
    ) -> Checked<Expr> {
        let (schema, place) = (self.schema, field.place.unwrap_or(home));
        let mut path = match schema.column(place).target().filter(|_| place != home) {
            Some(target) => [vec![(place, (target, 0))], self.path(&[target], home.0)?].concat(),
            None if place.0 == home.0 => return Ok(test(self.field(&field.source, home))),
            None if let Some(source) = select.sources.iter().find(|source| source.table() == Some(home.0)) => {
                return Ok(test(self.field(&source.alias, home)));
            }
            None => self.path(&[place.0], home.0)?,
        };
        let mut source = self.source(home.0);
        let mut condition = test(self.field(&source.alias, home));
        while let Some((from, to)) = path.pop() {
            let (outputs, mut sources) = (vec![self.field(&source.alias, to).into()], vec![source.clone()]);
            source = if path.is_empty() { sources[0].clone() } else { self.source(from.0) };
            let alias = if path.is_empty() { &field.source } else { &source.alias };
            let query = Select {
                outputs,
                sources: std::mem::take(&mut sources),
                filters: vec![condition],
                ..Select::default()
            };
            condition = self.field(alias, from).among([Expr::Query(query.into())]);
        }
        Ok(condition)
    }
}
