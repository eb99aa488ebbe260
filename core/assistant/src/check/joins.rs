//! A join follows a reference, and does not multiply what is summed.

use std::collections::HashSet;

use abiline_engine::Kind;
use abiline_sql::{Place, Role};

use super::{Checked, Checker, Finding, try_rewrite};
use crate::sql::{Expr, Field, Op, Origin, Select, Source};

type Path = Vec<(Place, Place)>;

impl Checker<'_> {
    /// The one shortest way from some tables to another.
    pub(super) fn path(&self, starts: &[usize], end: usize) -> Checked<Path> {
        let schema = self.schema;
        let mut paths = schema.paths(starts, end);
        if paths.len() == 1 {
            return Ok(paths.remove(0));
        }
        let step = |&(from, to): &(Place, Place)| format!("{} = {}", schema.full_name(from), schema.full_name(to));
        let ways = paths.iter().map(|path| path.iter().map(step).collect::<Vec<_>>().join(" AND ")).collect();
        let start = starts.first().map(|&start| schema.tables[start].name.clone()).unwrap_or_default();
        Err(Finding::NoJoin(start, schema.tables[end].name.clone(), ways))
    }

    /// Joins a table to the query unless it is there, and returns its source.
    pub(super) fn bring(&mut self, select: &mut Select, table: usize) -> Checked<Source> {
        let path = self.path(&select.sources.iter().filter_map(Source::table).collect::<Vec<_>>(), table)?;
        let start = Some(path.first().map_or(table, |(from, _)| from.0));
        let mut last = select.sources.iter().position(|source| source.table() == start).unwrap_or_default();
        for (from, to) in path {
            // Looking up what a row refers to must not drop a row that refers to nothing.
            let mut source = Source { is_optional: to.1 == 0, ..self.source(to.0) };
            let link = self.field(&select.sources[last].alias, from).compare("=", self.field(&source.alias, to));
            if source.is_optional { &mut source.on } else { &mut select.filters }.push(link);
            last = select.sources.len();
            select.sources.push(source);
        }
        Ok(select.sources[last].clone())
    }

    /// Whether two columns hold the same kind of thing.
    fn can_link(&self, one: Place, other: Place) -> bool {
        let schema = self.schema;
        let stored =
            |place: Place| if let Role::Reference(target) = schema.column(place).role { (target, 0) } else { place };
        let overlap = || {
            let known: HashSet<&str> = schema.column(stored(one)).values.iter().map(|value| &*value.folded).collect();
            schema.column(stored(other)).values.iter().any(|value| known.contains(&*value.folded))
        };
        let is_reference = |place: Place| schema.column(place).target().is_some();
        // That two entities stand under the same parent says little where one refers to the other.
        let are_siblings = one.0 != other.0 && [one, other].iter().all(|&own| schema.column(own).property == "_parent");
        match (schema.identity(one), schema.identity(other)) {
            _ if are_siblings && schema.steps(one.0).iter().any(|(_, to)| to.0 == other.0) => false,
            (Some(one), Some(other)) => one == other,
            _ if is_reference(one) || is_reference(other) || schema.column(one).kind != schema.column(other).kind => {
                false
            }
            _ => schema.column(one).values.is_empty() && one.1 > 0 && other.1 > 0 || overlap(),
        }
    }

    pub(super) fn check_joins(&mut self, select: &mut Select) -> Checked {
        let aliases: Vec<String> = select.sources.iter().map(|source| source.alias.clone()).collect();
        let is_local = |field: &Field| aliases.contains(&field.source);
        let places = |condition: &Expr| condition.as_link().and_then(|(one, other)| one.place.zip(other.place));
        let is_sound = |condition: &&Expr| places(condition).is_some_and(|(one, other)| self.can_link(one, other));
        // Beside enough sound joins, two plain columns that are equal are a condition like any other.
        let is_joined = select.conditions().filter(is_sound).count() + 1 >= select.sources.len();
        let is_false = |condition: &Expr| {
            let is_plain = |place| self.schema.identity(place).is_none();
            let is_filter = |(one, other)| is_joined && is_plain(one) && is_plain(other);
            places(condition).is_some_and(|pair| !is_filter(pair)) && !is_sound(&condition)
        };
        let outward = select.conditions().filter(|condition| is_false(condition)).filter_map(Expr::as_link);
        if let Some((one, other)) =
            outward.filter(|(a, b)| !is_local(a) || !is_local(b)).find_map(|(a, b)| a.place.zip(b.place))
        {
            return Err(self.misjoined(one.0, other.0));
        }
        select.filters.retain(|filter| !is_false(filter));
        select.sources.iter_mut().for_each(|source| source.on.retain(|condition| !is_false(condition)));
        self.connect(select)?;
        try_rewrite(select, |expr| match expr {
            Expr::Apply(Op::In | Op::Compare("="), parts) => match &mut parts[..] {
                [Expr::Field(field), Expr::Query(query)] => self.check_membership(field, query),
                _ => Ok(()),
            },
            _ => Ok(()),
        })
    }

    fn misjoined(&self, one: usize, other: usize) -> Finding {
        let schema = self.schema;
        let step = |&(from, to): &(Place, Place)| format!("{} = {}", schema.full_name(from), schema.full_name(to));
        let paths = schema.paths(&[one], other);
        let ways = paths.iter().map(|path| path.iter().map(step).collect::<Vec<_>>().join(" AND "));
        let name = |table: usize| schema.tables[table].name.clone();
        Finding::NoJoin(name(one), name(other), ways.filter(|way| !way.is_empty()).collect())
    }

    /// Joins each table that no condition ties to the first, along the references.
    fn connect(&mut self, select: &mut Select) -> Checked {
        loop {
            let (tied, loose) = split_by_ties(select);
            let starts: Vec<usize> = tied.iter().filter_map(Source::table).collect();
            let candidates = loose.iter().filter_map(|source| Some((source.table()?, source)));
            let candidates = candidates.filter(|(table, _)| !starts.is_empty() && !starts.contains(table));
            let distance = |table| self.schema.paths(&starts, table).first().map_or(usize::MAX, Vec::len);
            let Some((table, source)) = candidates.min_by_key(|(table, _)| distance(*table)) else {
                let unjoined = loose.iter().find(|source| has_rows(source)).filter(|_| tied.iter().any(has_rows));
                return unjoined
                    .map_or(Ok(()), |source| Err(Finding::Invalid(format!("Join {} by a condition.", source.alias))));
            };
            let path = self.path(&starts, table)?;
            let start = tied.iter().find(|each| each.table() == Some(path[0].0.0));
            let mut last = start.map(|start| start.alias.clone()).unwrap_or_default();
            for (from, to) in path {
                let place = select.sources.iter().position(|each| each.alias == source.alias).unwrap_or_default();
                if to.0 != table {
                    select.sources.insert(place, Source { is_optional: source.is_optional, ..self.source(to.0) });
                }
                let next = &mut select.sources[place];
                let link = self.field(&last, from).compare("=", self.field(&next.alias, to));
                last.clone_from(&next.alias);
                if next.is_optional { &mut next.on } else { &mut select.filters }.push(link);
            }
        }
    }

    /// In `a IN (SELECT b …)`, the two must be the same kind of thing too.
    fn check_membership(&mut self, field: &mut Field, query: &mut Select) -> Checked {
        let inner = query.outputs.first().and_then(|output| output.expr.field()?.place);
        let (Some(outer), Some(inner)) = (field.place, inner) else { return Ok(()) };
        let (wanted, given) = (self.schema.identity(outer), self.schema.identity(inner));
        if self.can_link(outer, inner) || wanted.is_none() && given.is_none() {
            return Ok(());
        }
        // As with a false join, the one reference between the two tables is what was meant.
        let direct: Vec<_> = self.schema.steps(outer.0).into_iter().filter(|(_, to)| to.0 == inner.0).collect();
        if let ([(from, to)], Expr::Field(selected)) = (&direct[..], &query.outputs[0].expr)
            && query.groups.is_empty()
        {
            query.outputs = vec![self.field(&selected.source, *to).into()];
            (field.name, field.place) = (self.schema.column(*from).name.clone(), Some(*from));
            return Ok(());
        }
        let own = self.schema.places().filter(|&place| place.0 == outer.0 && given.is_some());
        let own: Vec<Place> = own.filter(|&place| self.schema.identity(place) == given).collect();
        match (wanted, &own[..]) {
            (_, &[place]) if wanted.is_none() || outer.1 == 0 => {
                (field.name, field.place) = (self.schema.column(place).name.clone(), Some(place));
            }
            (Some(table), _) if query.groups.is_empty() => {
                let source = self.bring(query, table)?;
                query.outputs = vec![self.field(&source.alias, (table, 0)).into()];
            }
            _ => return Err(self.misjoined(outer.0, inner.0)),
        }
        Ok(())
    }

    /// A join with many rows for each of a table's would add that table's values up many times.
    pub(super) fn check_repeats(&mut self, select: &mut Select) -> Checked {
        while let Some((summed, repeating)) = self.find_repeat(select) {
            if !fold_into_condition(select, &summed) {
                let table = select.source(&repeating).and_then(Source::table).unwrap_or_default();
                return Err(Finding::Repeated(summed.name, self.schema.tables[table].name.clone()));
            }
        }
        Ok(())
    }

    /// A column that is summed, and the alias of a source that repeats its rows.
    fn find_repeat(&self, select: &Select) -> Option<(Field, String)> {
        let own = select.exprs().flat_map(Expr::parts).filter_map(Expr::as_call);
        let mut sums = own.filter(|(name, _)| matches!(*name, "sum" | "total" | "avg"));
        sums.find_map(|(_, arguments)| {
            let summed = arguments.first()?.field().filter(|field| select.source(&field.source).is_some())?;
            let links = || select.conditions().filter_map(Expr::as_link).flat_map(|(a, b)| [(a, b), (b, a)]);
            let mut reached = vec![&summed.source];
            while let Some((_, to)) = links().find(|(from, to)| {
                reached.contains(&&from.source) && !reached.contains(&&to.source) && select.source(&to.source).is_some()
            }) {
                // Where the many have no amounts of their own, as sales of a product may not, each is meant to count.
                let has_amounts = |table: usize| {
                    let mut columns = self.schema.tables[table].columns.iter();
                    columns.any(|column| column.kind == Kind::Number && column.role == Role::Plain)
                };
                let is_many = to.place.is_some_and(|place| self.schema.repeats(place) && has_amounts(place.0));
                // In a group for each of the many, every row is there once.
                let is_apart = |key: &Expr| {
                    key.parts().into_iter().filter_map(Expr::field).any(|f| self.tells_apart(f, to, select))
                };
                if is_many && !select.groups.iter().any(is_apart) {
                    return Some((summed.clone(), to.source.clone()));
                }
                reached.push(&to.source);
            }
            None
        })
    }

    /// Whether grouping by a column separates the rows that share a value of `shared`. It does where their table
    /// only pairs two things, and the column is about the other one.
    fn tells_apart(&self, key: &Field, shared: &Field, select: &Select) -> bool {
        let Some((table, _)) = shared.place else { return false };
        let columns = &self.schema.tables[table].columns[1..];
        let is_pairing = columns.iter().all(|column| column.target().is_some());
        let is_linked = |(a, b): (&Field, &Field)| a.source == shared.source && a != shared && b.source == key.source;
        let mut links = select.conditions().filter_map(Expr::as_link).flat_map(|(a, b)| [(a, b), (b, a)]);
        key.source == shared.source && key != shared || is_pairing && links.any(is_linked)
    }
}

/// The sources that conditions tie to the first, and the others.
fn split_by_ties(select: &Select) -> (Vec<Source>, Vec<Source>) {
    let mut loose = select.sources.clone();
    let mut tied: Vec<Source> = loose.drain(..loose.len().min(1)).collect();
    let ties = |tied: &[Source], source: &Source| {
        let mut reading = select.conditions().filter(|condition| condition.reads(&source.alias));
        reading.any(|condition| tied.iter().any(|other| condition.reads(&other.alias)) && has_link(condition))
    };
    while let Some(place) = loose.iter().position(|source| ties(&tied, source)) {
        tied.push(loose.remove(place));
    }
    (tied, loose)
}

/// Whether it can have more than one row.
fn has_rows(source: &Source) -> bool {
    let Origin::Queries(queries) = &source.origin else { return true };
    let is_one = |query: &Select| {
        query.limit == Some(1) || query.sources.is_empty() || query.is_grouped() && query.groups.is_empty()
    };
    !matches!(&queries[..], [(_, only)] if is_one(only))
}

fn has_link(condition: &Expr) -> bool {
    condition.parts().into_iter().any(|part| match part {
        Expr::Apply(Op::Compare(_) | Op::In | Op::Between, sides) => {
            sides.iter().filter(|side| side.parts().into_iter().any(|part| part.field().is_some())).count() > 1
        }
        _ => false,
    })
}

/// Turns a join that only narrows the rows into `IN (SELECT …)`, which repeats none. False if there is no such join.
fn fold_into_condition(select: &mut Select, summed: &Field) -> bool {
    let counts_rows = select.exprs().flat_map(Expr::parts).any(|part| matches!(part, Expr::Star(_)));
    for (place, source) in select.sources.iter().enumerate().filter(|(_, each)| each.alias != summed.source) {
        let reads = |expr: &&Expr| expr.reads(&source.alias);
        let is_shared = |expr: &&Expr| select.sources.iter().any(|s| s.alias != source.alias && expr.reads(&s.alias));
        let (shared, own): (Vec<&Expr>, Vec<&Expr>) = select.filters.iter().filter(reads).partition(is_shared);
        let is_shown = select.exprs().filter(reads).count() > shared.len() + own.len();
        let ([link], false) = (&shared[..], is_shown || counts_rows) else { continue };
        let Some((one, other)) = link.as_link() else { continue };
        let (inner, outer) = if one.source == source.alias { (one, other) } else { (other, one) };
        let (outputs, filters) = (vec![Expr::Field(inner.clone()).into()], own.into_iter().cloned().collect());
        let query = Select { outputs, sources: vec![source.clone()], filters, ..Select::default() };
        let (condition, alias) = (Expr::Field(outer.clone()).among([Expr::Query(query.into())]), source.alias.clone());
        select.filters.retain(|filter| !filter.reads(&alias));
        select.filters.push(condition);
        select.sources.remove(place);
        return true;
    }
    false
}
