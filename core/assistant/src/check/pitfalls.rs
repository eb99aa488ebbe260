//! Statements that SQLite runs without a word, and that do not mean what their writer thought.

use abiline_engine::Kind;
use abiline_sql::{Column, Role};

use super::{Checked, Checker, Finding};
use crate::sql::{Expr, Field, Op, Select, Source};

const DAY_LENGTH: usize = "2026-01-31".len();

impl Checker<'_> {
    pub(super) fn check_pitfalls(&mut self, select: &mut Select) -> Checked {
        select.rewrite(&mut |expr| {
            self.mend_metric(expr);
            self.mend_function(expr);
            self.mend_comparison_of_kinds(expr);
        });
        select.order.iter_mut().for_each(|(key, _)| self.read_as_number(key));
        mend_grouping(select)?;
        mend_weeks(select);
        find_unknown_modifier(select)?;
        self.mend_contradiction(select)
    }

    fn column_of(&self, expr: &Expr) -> Option<&Column> {
        expr.field()?.place.map(|place| self.schema.column(place))
    }

    /// A metric is an aggregate already, so whichever one stands around it is one too many.
    fn mend_metric(&self, expr: &mut Expr) {
        let is_metric = |expr: &Expr| self.column_of(expr).is_some_and(|column| matches!(column.role, Role::Metric(_)));
        match expr.as_call() {
            None if is_metric(expr) => *expr = Expr::call("sum", vec![expr.clone()]),
            Some(("sum" | "total", [inner]))
                if inner.as_call().is_some_and(|(_, own)| own.first().is_some_and(is_metric)) =>
            {
                *expr = inner.clone();
            }
            _ => {}
        }
    }

    /// Other dialects' functions, and the year of what is a year already.
    fn mend_function(&self, expr: &mut Expr) {
        let part = |format: &str, date: &Expr| Expr::call("strftime", vec![Expr::Text(format.into()), date.clone()]);
        let is_number = |expr: &Expr| self.column_of(expr).is_some_and(|column| column.kind == Kind::Number);
        *expr = match expr.as_call() {
            Some(("year", [year]) | ("strftime", [_, year])) if is_number(year) => year.clone(),
            Some(("year", [date])) => part("%Y", date),
            Some(("month", [date])) => part("%m", date),
            Some(("day", [date])) => part("%d", date),
            Some(("date_format", [date, Expr::Text(format)])) => part(format, date),
            Some(("now" | "getdate", [])) => Expr::call("datetime", vec![Expr::Text("now".into())]),
            Some(("curdate", [])) => Expr::call("date", vec![Expr::Text("now".into())]),
            Some((name @ ("min" | "max" | "avg"), [only])) => {
                let mut only = only.clone();
                self.read_as_number(&mut only);
                Expr::call(name, vec![only])
            }
            _ => return,
        };
    }

    /// Numbers that are stored as text would sort 90 after 100.
    fn read_as_number(&self, expr: &mut Expr) {
        let holds_numbers = |column: &Column| {
            let numbers = column.values.iter().filter(|value| value.folded.parse::<f64>().is_ok()).count();
            column.kind == Kind::String && column.role == Role::Plain && numbers * 10 > column.values.len() * 9
        };
        if self.column_of(expr).is_some_and(holds_numbers) {
            *expr = Expr::Apply(Op::AsNumber, vec![expr.clone()]);
        }
    }

    fn mend_comparison_of_kinds(&self, expr: &mut Expr) {
        let Expr::Apply(op @ (Op::Compare(_) | Op::In | Op::Between), parts) = expr else { return };
        let (first, others) = parts.split_at_mut(1);
        let (first, is_equality) = (&mut first[0], matches!(op, Op::Compare("=" | "<>")));
        if let (Op::Compare("="), [Expr::Query(query)]) = (&*op, &*others)
            && query.limit != Some(1)
            && (!query.is_grouped() || !query.groups.is_empty())
        {
            // SQLite would compare with the first row alone.
            *op = Op::In;
            return;
        }
        let width = match first.as_call() {
            Some(("strftime", [Expr::Text(format), _])) => Some(if format == "%m" || format == "%d" { 2 } else { 1 }),
            _ => None,
        };
        match self.column_of(first).map(|column| column.kind) {
            Some(Kind::Boolean) if is_equality => {
                let said = match &others[0] {
                    Expr::Number(number) => Some(*number != 0.0),
                    Expr::Text(text) => text.to_lowercase().parse().ok().or(text.parse::<u8>().ok().map(|n| n != 0)),
                    _ => None,
                };
                if let Some(truth) = said {
                    // What nobody has ticked is not true.
                    let holds = first.clone().compare("=", Expr::Number(1.0));
                    *expr = if truth == (*op == Op::Compare("=")) { holds } else { holds.negated() };
                }
            }
            Some(kind @ (Kind::Date | Kind::Datetime)) if *op != Op::Compare("LIKE") => {
                mend_dates(kind, op, first, others)
            }
            _ if let Some(width) = width => {
                for other in others {
                    match other {
                        Expr::Number(number) => *other = Expr::Text(format!("{number:0width$}")),
                        Expr::Text(text) => *text = format!("{text:0>width$}"),
                        Expr::Apply(Op::Compute("+" | "-"), _) => {
                            *first = Expr::Apply(Op::Cast("INTEGER"), vec![first.clone()])
                        }
                        _ => {}
                    }
                }
            }
            _ if matches!(op, Op::Compare("<" | "<=" | ">" | ">=") | Op::Between)
                || is_equality && matches!(others[0], Expr::Query(_)) =>
            {
                self.read_as_number(first);
                if let Expr::Apply(Op::AsNumber, _) = first {
                    for other in others.iter_mut().filter(|other| !matches!(other, Expr::Number(_))) {
                        *other = Expr::Apply(Op::Cast("REAL"), vec![other.clone()]);
                    }
                }
            }
            _ => {}
        }
    }

    /// Two values for one column of a joined table mean that there is a row with each.
    fn mend_contradiction(&self, select: &mut Select) -> Checked {
        let fixed = select.filters.iter().enumerate().filter_map(|(place, filter)| match filter {
            Expr::Apply(Op::Compare("="), sides) if matches!(sides[1], Expr::Text(_) | Expr::Number(_)) => {
                let is_single = self.column_of(&sides[0]).is_some_and(|column| !column.is_list);
                Some((place, sides[0].field().filter(|_| is_single)?.clone(), sides[1].clone()))
            }
            _ => None,
        });
        let fixed: Vec<_> = fixed.collect();
        let clash = |(place, field, value): &(usize, Field, Expr)| {
            let (second, ..) = fixed.iter().find(|(_, same, other)| same == field && other != value)?;
            Some((*place, *second, field.clone()))
        };
        let Some((first, second, field)) = fixed.iter().find_map(clash) else { return Ok(()) };
        let is_shown = select.outputs.iter().any(|output| output.expr.reads(&field.source));
        let is_pair = fixed.iter().filter_map(clash).count() == 2;
        let links: Vec<_> =
            select.conditions().filter_map(Expr::as_link).flat_map(|(a, b)| [a.place, b.place]).collect();
        let is_asked = |source: &&Source| select.outputs.iter().any(|output| output.expr.reads(&source.alias));
        let owner = select.sources.iter().find(is_asked).or(select.sources.iter().find(|s| s.alias != field.source));
        let key = owner.and_then(|source| Some(self.field(&source.alias, (source.table()?, 0))));
        // The owner must be able to have several such rows, so something must refer to it.
        let table = owner.and_then(Source::table);
        let has_many =
            links.into_iter().flatten().any(|own| self.schema.repeats(own) && self.schema.identity(own) == table);
        let key = key.filter(|_| is_pair && has_many && !is_shown).ok_or(Finding::Contradiction(field.name))?;
        let (sources, filters) = (select.sources.clone(), select.filters.clone());
        let mut other = Select { outputs: vec![key.clone().into()], sources, filters, ..Select::default() };
        other.filters.remove(first);
        select.filters[second] = key.among([Expr::Query(other.into())]);
        Ok(())
    }
}

/// SQLite has the start of a day, a month and a year, so a model expects that of a week too.
fn mend_weeks(select: &mut Select) {
    select.rewrite(&mut |expr| {
        let Expr::Apply(Op::Function(name), arguments) = expr else { return };
        let is_it = |own: &Expr| own.text().is_some_and(|text| text.eq_ignore_ascii_case("start of week"));
        if let ("date" | "datetime" | "strftime", Some(place)) = (&**name, arguments.iter().position(is_it)) {
            let monday = ["start of day", "-6 days", "weekday 1"];
            arguments.splice(place..=place, monday.map(|modifier| Expr::Text(modifier.into())));
        }
    });
}

/// SQLite gives NULL for the start of a period that it does not know, and no row then matches.
fn find_unknown_modifier(select: &Select) -> Checked {
    let calls = select.exprs().flat_map(Expr::parts).filter_map(Expr::as_call);
    let mut arguments =
        calls.filter(|(name, _)| matches!(*name, "date" | "datetime" | "strftime")).flat_map(|(_, all)| all);
    let is_unknown =
        |text: &str| text.contains(" of ") && !matches!(text, "start of day" | "start of month" | "start of year");
    match arguments.find(|argument| matches!(argument, Expr::Text(text) if is_unknown(&text.to_lowercase()))) {
        Some(Expr::Text(text)) => {
            Err(Finding::Invalid(format!("SQLite has no '{text}'. Use it only if it was asked for, as a date.")))
        }
        _ => Ok(()),
    }
}

/// Dates compare as text, so both sides must be equally long: 31 March at noon is not `<= '2026-03-31'`.
fn mend_dates(kind: Kind, op: &Op, first: &mut Expr, others: &mut [Expr]) {
    let mut lengths = Vec::new();
    for other in others {
        if let Expr::Number(year) = other {
            *other = Expr::Text(year.to_string());
        }
        match other {
            Expr::Text(text) => {
                *text = text.replacen(' ', "T", 1);
                if kind == Kind::Date || *op == Op::Compare("=") {
                    *text = text.trim_end_matches("T00:00:00").to_owned();
                }
                lengths.push(text.len());
            }
            _ if matches!(other.as_call(), Some(("date" | "current_date", _))) => lengths.push(DAY_LENGTH),
            _ if kind == Kind::Date && matches!(other.as_call(), Some(("datetime" | "current_timestamp", _))) => {
                *other = Expr::call("date", vec![other.clone()]);
            }
            _ => {}
        }
    }
    let format = match lengths.last() {
        _ if matches!(op, Op::Compare("<" | ">=")) => return,
        Some(4) => "%Y",
        Some(7) => "%Y-%m",
        Some(&DAY_LENGTH) if kind == Kind::Datetime => "%Y-%m-%d",
        _ => return,
    };
    *first = Expr::call("strftime", vec![Expr::Text(format.into()), first.clone()]);
}

/// An aggregate beside a plain column means one for each of that column's values.
fn mend_grouping(select: &mut Select) -> Checked {
    let aggregated: Vec<Expr> = select.filters.extract_if(.., |filter| filter.has_aggregate()).collect();
    let is_of_a_row = |side: &Expr| side.field().is_some();
    if aggregated.iter().any(|filter| matches!(filter, Expr::Apply(_, sides) if sides.iter().any(is_of_a_row))) {
        return Err(Finding::Invalid("An aggregate in WHERE needs a subquery of its own.".into()));
    }
    select.having.extend(aggregated);
    select.groups.retain(|key| !key.has_aggregate());
    let aggregates: Vec<&Expr> =
        select.outputs.iter().map(|output| &output.expr).filter(|e| e.has_aggregate()).collect();
    // Beside one extreme, SQLite gives the row that has it.
    let is_extreme = matches!(aggregates[..], [only] if matches!(only.as_call(), Some(("min" | "max", _))));
    let is_needed = !aggregates.is_empty() && !is_extreme
        || select.having.iter().chain(select.order.iter().map(|(key, _)| key)).any(Expr::has_aggregate);
    if select.groups.is_empty() && is_needed {
        let is_own =
            |expr: &&Expr| !expr.has_aggregate() && select.sources.iter().any(|source| expr.reads(&source.alias));
        select.groups = select.outputs.iter().map(|output| &output.expr).filter(is_own).cloned().collect();
    }
    if select.groups.is_empty() && !select.is_grouped() {
        select.filters.append(&mut select.having);
    }
    Ok(())
}
