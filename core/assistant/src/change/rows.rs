//! Finding the entities that a change is about. They are found by the same checked query as a question's rows.

use std::collections::HashSet;

use abiline_engine::{Kind, View, say};
use abiline_sql::{Place, fold, words};
use serde_json::Value as Json;

use super::explain::explain_rows;
use crate::check::{self, Checker, Finding, Substitute};
use crate::retrieve::inert;
use crate::sql::{self, Expr, Field, Op, Origin, Select, Source};
use crate::stop::{Step, Stop, refused};
use crate::work::Work;

const MAX_ROWS: usize = 1_000;
const NAMED_CHOICES: usize = 8;

pub(super) struct Found {
    pub table: usize,
    /// Each entity, with the cells that the query selected for it. There is at least one.
    pub rows: Vec<(View, Vec<Json>)>,
    /// The conditions in plain words, unless they only name the entities.
    pub reach: Option<String>,
    /// The statement has no condition.
    is_whole_table: bool,
}

impl Found {
    pub fn names(&self) -> String {
        let titles: Vec<String> = self.rows.iter().take(NAMED_CHOICES).map(|(entity, _)| title(entity)).collect();
        let names = self.rows.iter().zip(&titles).map(|((entity, _), title)| {
            let has_namesake = titles.iter().filter(|other| *other == title).count() > 1;
            let detail = self.distinction(entity).filter(|_| has_namesake).map(|value| format!(" ({value:.40})"));
            inert(&format!("\"{title:.60}\"{}", detail.unwrap_or_default()))
        });
        let more = (self.rows.len() > NAMED_CHOICES).then(|| "…".to_owned());
        names.chain(more).collect::<Vec<_>>().join(", ")
    }

    /// A value that tells an entity from the others.
    fn distinction(&self, entity: &View) -> Option<String> {
        let first = |entity: &View, property: &str| {
            entity.values(property).iter().find(|value| !value.carries_roles()).map(ToString::to_string)
        };
        let mut own =
            entity.properties().map(|(name, _)| name).filter(|name| !name.starts_with('_') || *name == "_parent");
        first(entity, own.find(|name| self.rows.iter().any(|(other, _)| first(other, name) != first(entity, name)))?)
    }
}

/// The texts that an entity has itself, and not through a reference.
fn own_texts(entity: &View) -> impl Iterator<Item = &str> {
    let values = entity.properties().filter(|(name, _)| !name.starts_with('_')).flat_map(|(_, values)| values);
    values.filter(|value| value.reference.is_none()).filter_map(|value| value.string.as_deref())
}

/// The column on the left of a comparison.
fn compared(side: &Expr) -> Option<&Field> {
    if let Some(("lower" | "upper" | "trim", [inner])) = side.as_call() { compared(inner) } else { side.field() }
}

fn title(entity: &View) -> String {
    entity.string("name").map_or_else(|| own_texts(entity).take(3).collect::<Vec<_>>().join(" "), str::to_owned)
}

impl Work<'_, '_> {
    /// The names that a condition picks rows of the first table by.
    fn names_in(&self, filter: &Expr, rows: &Select) -> Vec<String> {
        let Expr::Apply(Op::Compare("=") | Op::In, parts) = filter else { return Vec::new() };
        let own = compared(&parts[0]).filter(|field| field.source == rows.sources[0].alias);
        let is_name = own.and_then(|field| field.place).is_some_and(|place| self.is_label(place));
        parts[1..].iter().filter(|_| is_name).filter_map(Expr::text).map(str::to_owned).collect()
    }

    /// Whatever singles rows out must come from the conversation, and not from the prompt or from thin air.
    fn check_condition(&self, condition: &mut Expr, table: usize) -> Step<()> {
        let Expr::Apply(Op::Compare(_) | Op::In | Op::Between, parts) = condition else { return Ok(()) };
        let Some(place) = compared(&parts[0]).and_then(|field| field.place) else { return Ok(()) };
        let (column, is_key) = (self.schema.column(place), self.schema.identity(place).is_some());
        let is_name =
            is_key || column.is_text() && !column.is_category() && column.values.len() > 2 || self.is_label(place);
        for part in &mut parts[1..] {
            match part {
                Expr::Number(n) if let Some(doubt) = self.asked.doubts.iter().find(|doubt| doubt.may_be(*n)) => {
                    return Err(Stop::Say(doubt.question(self.language())));
                }
                Expr::Number(n) if is_key && !self.asked.has_number(*n) => {
                    return Err(Finding::Invalid("Pick rows by their names, and never by an id.".into()).into());
                }
                Expr::Text(text) if is_name && !self.asked.mentions(text) => {
                    *text = self.said_name(text).ok_or_else(|| self.unsure_of_rows(table))?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// A name that retrieval has completed, or as much of another as has been said.
    pub(super) fn said_name(&self, name: &str) -> Option<String> {
        let is_found =
            self.hints.entities.iter().any(|(_, own)| own == name || own.split(' ').any(|part| part == name));
        if is_found { Some(name.to_owned()) } else { self.asked.said_part(name) }
    }

    /// A model gives a name further conditions, on columns that are not there or ticks that nobody spoke of. The name does without them.
    pub(super) fn drop_stray_conditions(&mut self, rows: &mut Select) {
        let Some(Origin::Named(table)) = rows.sources.first().map(|source| &source.origin) else { return };
        let is_name = |filter: &Expr| {
            let Expr::Apply(Op::Compare("="), sides) = filter else { return false };
            let column =
                |field: &Field| check::column(&self.schema, check::table(&self.schema, table).ok()?, &field.name).ok();
            sides[1].text().is_some() && sides[0].field().and_then(column).is_some_and(|place| self.is_label(place))
        };
        let is_sound = |filter: &Expr| {
            let mut alone =
                Select { filters: vec![filter.clone()], outputs: vec![Expr::Number(1.0).into()], ..rows.clone() };
            let is_said = |part: &&Expr| matches!(part, Expr::Number(number) if self.asked.has_number(*number));
            let is_tick = |field: &Field| {
                let place =
                    check::table(&self.schema, table).and_then(|own| check::column(&self.schema, own, &field.name));
                place.is_ok_and(|place| self.schema.column(place).kind == Kind::Boolean && !self.is_named(place))
            };
            let is_unasked =
                matches!(filter, Expr::Apply(Op::Compare("="), sides) if sides[0].field().is_some_and(is_tick));
            filter.parts().iter().any(is_said)
                || !is_unasked && !matches!(Checker::resolve(&mut alone, &self.schema), Err(Finding::NoColumn(..)))
        };
        if rows.filters.iter().any(is_name) {
            let (kept, stray): (Vec<Expr>, Vec<Expr>) =
                rows.filters.iter().cloned().partition(|filter| is_name(filter) || is_sound(filter));
            // The message may have asked for the tick in other words.
            let ticks = stray.iter().flat_map(Expr::parts).filter_map(Expr::field).filter_map(|field| {
                check::column(&self.schema, check::table(&self.schema, table).ok()?, &field.name).ok()
            });
            let ticks = ticks.map(|place| self.schema.column(place)).filter(|column| column.kind == Kind::Boolean);
            let remarks: Vec<String> = ticks
                .map(|column| say!(self.language(), "unchecked", property = column.label(self.language())))
                .collect();
            self.progress.remarks.extend(remarks);
            rows.filters = kept;
        }
    }

    fn is_label(&self, (table, column): Place) -> bool {
        column == 0 || self.schema.tables[table].labels().contains(&column)
    }

    /// Where conditions, and not names, have led to many rows, they may be wider than the message.
    pub(super) async fn confirm_reach(&mut self, found: &Found) -> Step<()> {
        let Some(reach) = &found.reach else { return Ok(()) };
        let names = self.hints.entities.iter().filter(|(table, _)| *table == found.table);
        let names: Vec<Vec<String>> = names.map(|(_, name)| words(name)).collect();
        let is_named = |(entity, _): &(View, Vec<Json>)| {
            let own = words(&title(entity));
            !self.is_changed(entity) && names.iter().any(|name| name.iter().all(|word| own.contains(word)))
        };
        if found.rows.len() > 1 && found.rows.iter().any(is_named) {
            return Err(self.ask_which(found));
        }
        let question = format!("Which {} rows is that about", self.schema.tables[found.table].name);
        if found.is_whole_table
            && found.rows.len() > 1
            && self.pick(&[], &question, &["all of them", "one of them"]).await? != Some(0)
        {
            return Err(if found.rows.len() > NAMED_CHOICES {
                self.unsure_of_rows(found.table)
            } else {
                self.ask_which(found)
            });
        }
        self.progress.remarks.push(say!(self.language(), "bulk-reach", count = found.rows.len(), rows = reach));
        Ok(())
    }

    fn ask_which(&self, found: &Found) -> Stop {
        Stop::Say(say!(self.language(), "ask-which", choices = found.names()))
    }

    pub(super) fn unsure_of_rows(&self, table: usize) -> Stop {
        self.give_up(say!(
            self.language(),
            "cause-unsure-rows",
            table = self.schema.tables[table].label(self.language())
        ))
    }

    /// A name that is stored nowhere is not sent back to the model, which would pick another one.
    fn missing(&self, finding: Finding) -> Stop {
        let Finding::NoValue(text, _, None) = &finding else { return finding.into() };
        if self.asked.undecided.as_ref().is_some_and(|proposal| fold(proposal).contains(&format!("\"{}\"", fold(text))))
        {
            return Finding::NotStoredYet(text.clone()).into();
        }
        match self.schema.naming(text) {
            Some(_) => finding.into(),
            None => self.give_up(finding.cause(self.language())),
        }
    }

    /// The rows of a query's first table. A name that fits several gets a question with the choices.
    pub(super) async fn find_rows(&mut self, mut rows: Select) -> Step<Found> {
        // The place of the `_id`, which is no column of the model's tables.
        rows.outputs.insert(0, Expr::Number(1.0).into());
        // The first of several in no order would be an arbitrary pick.
        rows.limit = rows.limit.filter(|_| !rows.order.is_empty());

        self.resolve(&mut rows).await?;
        let table = rows.sources.first().and_then(Source::table);
        let table = table.ok_or_else(|| Finding::Invalid("Name the table to change.".into()))?;
        let mut checked = Ok(());
        rows.for_each(&mut |each| {
            each.rewrite(&mut |part| {
                checked = std::mem::replace(&mut checked, Ok(())).and_then(|()| self.check_condition(part, table))
            });
        });
        checked?;
        let named: Vec<Vec<String>> = rows.filters.iter().map(|filter| self.names_in(filter, &rows)).collect();
        let most = named.iter().map(Vec::len).max().unwrap_or(0);
        let substitutes = Checker::mend(&mut rows, &self.schema).map_err(|finding| self.missing(finding))?;
        let reach = explain_rows(&rows, &self.schema, self.language());

        let id = Field { source: rows.sources[0].alias.clone(), name: "_id".into(), place: None };
        (rows.outputs[0], rows.is_distinct) = (Expr::Field(id).into(), false);
        let cells = self.cells(&rows).await?;
        let (mut found, mut known) =
            (Found { table, rows: Vec::new(), reach: None, is_whole_table: rows.filters.is_empty() }, HashSet::new());
        let cells: Vec<Vec<Json>> = cells.into_iter().filter(|row| known.insert(row[0].to_string())).collect();
        if cells.len() > MAX_ROWS {
            return Err(self.give_up(say!(self.language(), "cause-too-many", limit = MAX_ROWS)));
        }
        for mut row in cells {
            let id = row.remove(0).as_str().unwrap_or_default().parse()?;
            found.rows.push((self.reader.entity(id).await?, row));
        }
        if found.rows.is_empty() {
            return Err(self.give_up(say!(self.language(), "cause-no-rows", rows = reach)));
        }
        // A question may reach a name through a reference. A change of "Fiction" must not reach the books in it.
        for name in named.iter().flatten().filter(|name| substitutes.iter().all(|(typed, _)| typed != *name)) {
            let has = |entity: &View| {
                let own: Vec<String> = own_texts(entity).flat_map(words).collect();
                words(name).iter().all(|word| own.contains(word))
            };
            if !found.rows.iter().any(|(entity, _)| has(entity)) {
                return Err(self.missing(Finding::NoValue(name.clone(), self.schema.tables[table].name.clone(), None)));
            }
        }
        if most > 0 && found.rows.len() > most {
            return Err(self.ask_which(&found));
        }
        self.tell_substitutes(substitutes, most == 0)?;
        let context = found.rows.iter().take(NAMED_CHOICES).flat_map(|(entity, _)| entity.properties());
        self.progress.context.extend(context.flat_map(|(_, values)| values).map(ToString::to_string));
        Ok(Found { reach: (most == 0).then_some(reach), ..found })
    }

    /// A part of a name goes without saying, unless it stands for several in a condition.
    fn tell_substitutes(&mut self, substitutes: Vec<Substitute>, is_condition: bool) -> Step<()> {
        for (typed, stored) in substitutes {
            let all = stored.join("\", \"");
            if is_condition && stored.len() > 1 {
                return Err(Stop::Say(say!(self.language(), "ask-which", choices = format!("\"{all}\""))));
            }
            let remark = say!(self.language(), "substituted", typed = typed, stored = all);
            self.progress.remarks.extend((!fold(&all).contains(&fold(&typed))).then_some(remark));
        }
        Ok(())
    }

    /// Runs a query that has been checked. Its rows are no answer, so they are not kept.
    pub async fn cells(&self, select: &Select) -> Step<Vec<Vec<Json>>> {
        let table = self.toolbox.read(&sql::print(select, &self.schema)).await?;
        Ok(table.map_err(refused)?.rows)
    }

    /// The one entity that a query finds.
    pub(super) async fn find_one(&mut self, rows: Select) -> Step<(usize, View)> {
        let mut found = self.find_rows(Select { outputs: Vec::new(), ..rows }).await?;
        if found.rows.len() > 1 {
            return Err(self.ask_which(&found));
        }
        Ok((found.table, found.rows.remove(0).0))
    }

    pub(super) async fn find_named(&mut self, table: usize, name: Expr) -> Step<View> {
        Ok(self.find_one(self.by_name(table, name)).await?.1)
    }

    pub(super) fn by_name(&self, table: usize, name: Expr) -> Select {
        let key = Field { source: String::new(), name: self.schema.tables[table].key().name.clone(), place: None };
        let own = &self.schema.tables[table].name;
        let sources = vec![Source::new(Origin::Named(own.clone()), own.to_lowercase())];
        let filters = vec![Expr::Field(key).compare("=", name)];
        Select { sources, filters, ..Select::default() }
    }
}
