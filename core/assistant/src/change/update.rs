//! `UPDATE`: values that are replaced, added to a list, taken away or computed, and moves.

use std::ops::Range;

use abiline_engine::internal::{parse_date, parse_datetime};
use abiline_engine::{Value, View, say};
use abiline_sql::{Place, fold};
use jiff::tz::TimeZone;
use serde_json::{Value as Json, json};

use super::insert::items;
use super::rows::Found;
use super::values::{Given, Trust};
use super::{Call, MAX_CHOICES, Verb};
use crate::check::{self, Finding};
use crate::retrieve::inert;
use crate::sql::{Expr, Op, Origin, Select};
use crate::stop::{Step, Stop};
use crate::work::Work;

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Replace,
    Append,
    Remove,
    /// Appends where the step before has removed something.
    Swap,
}

struct Assignment {
    place: Place,
    way: Way,
    /// With none, the property is cleared.
    values: Vec<Json>,
    /// In place of `values`, with the places of its inputs among a row's cells.
    computed: Option<(Expr, Range<usize>)>,
}

/// What happens to one entity.
#[derive(Default)]
struct Edit {
    added: Vec<Json>,
    removed: Vec<Json>,
    parent: Option<Json>,
}

/// What an expression does to a property, in whichever dialect the model has written it.
fn steps(expr: Expr, is_list: bool) -> Vec<(Way, Vec<Expr>)> {
    let parts = match (expr.as_call(), &expr) {
        (Some(("array_remove", [_, item])), _) if !is_list => return vec![(Way::Remove, vec![item.clone()])],
        (Some(("array_append", [_, item])), _) if !is_list => return vec![(Way::Replace, vec![item.clone()])],
        _ if !is_list => return vec![(Way::Replace, vec![expr])],
        (_, Expr::Field(_)) | (Some(("coalesce" | "ifnull", _)), _) => return Vec::new(),
        (Some(("array_remove" | "array_replace" | "replace", [list, old, new @ ..])), _) => {
            let own = [(Way::Remove, old)].into_iter().chain(new.iter().map(|new| (Way::Swap, new)));
            return steps(list.clone(), true)
                .into_iter()
                .chain(own.map(|(way, item)| (way, items(item.clone(), true))))
                .collect();
        }
        (Some(("array_append" | "array_cat" | "concat", parts)), _) => parts,
        (_, Expr::Apply(Op::Compute("||" | "+"), parts)) => &parts[..],
        _ => return vec![(Way::Replace, items(expr, true))],
    };
    let appended = |(way, items)| (if way == Way::Replace { Way::Append } else { way }, items);
    parts.iter().flat_map(|part| steps(part.clone(), true)).map(appended).collect()
}

fn is_same(stored: &Value, new: &Json, ignores_case: bool) -> bool {
    match new.as_str() {
        Some(id) if let Some(target) = stored.reference => target.to_string() == id,
        Some(day) if stored.date.is_some() => parse_date(day).ok() == stored.day(),
        Some(instant) if stored.datetime.is_some() => parse_datetime(instant, &TimeZone::UTC).ok() == stored.datetime,
        Some(text) if ignores_case => stored.string.as_deref().map(fold) == Some(fold(text)),
        Some(text) => stored.string.as_deref() == Some(text),
        None => (stored.number, stored.boolean) == (new.as_f64(), new.as_bool()),
    }
}

impl Work<'_, '_> {
    pub(super) async fn update(&mut self, mut rows: Select, mut written: Vec<(String, Expr)>) -> Step<Vec<Call>> {
        self.operation(Verb::Update)?;
        self.follow_name(&mut rows, &written);
        let Some(Origin::Named(table)) = rows.sources.first().map(|source| &source.origin) else {
            return Err(Finding::Invalid("Name the table to change.".into()).into());
        };
        let table = check::table(&self.schema, table)?;
        written.retain(|(name, expr)| expr.field().is_none_or(|own| own.name != *name));
        let trust = if written.len() == 1 { Trust::Alone } else { Trust::AmongOthers };
        let (mut assignments, mut invented) = (Vec::new(), Vec::new());
        for (name, expr) in written {
            let place = check::writable_column(&self.schema, table, &name)?;
            for (way, exprs) in steps(expr, self.schema.column(place).is_list) {
                match self.assignment(place, way, exprs, trust, &mut rows).await? {
                    Some(assignment) => assignments.push(assignment),
                    None => {
                        assignments.pop_if(|last| way == Way::Swap && last.way == Way::Remove);
                        invented.push(place);
                    }
                }
            }
        }
        // A guessed value beside an invented column shows a model that is lost.
        if !self.progress.has_inference {
            self.drop_stray_conditions(&mut rows);
        }
        let found = self.find_rows(rows).await?;
        if assignments.is_empty() {
            return Err(invented.first().map_or(Stop::Lost, |&place| self.ask_for(place)));
        }
        self.confirm_reach(&found).await?;
        if let ([only], [(entity, _)]) = (&mut assignments[..], &found.rows[..])
            && let Some(item) = self.item_to_remove(only, entity).await?
        {
            (only.way, only.values) = (Way::Remove, vec![item]);
        }
        for assignment in assignments.iter_mut().filter(|each| each.way == Way::Replace) {
            assignment.way = self.way_for_list(assignment, &found).await?;
        }
        let is_blank = |Assignment { place, computed, .. }: &&Assignment| {
            let lacks = |(expr, at): &(Expr, Range<usize>)| {
                found.rows.iter().any(|(_, cells)| self.computed(*place, expr, &cells[at.clone()]).is_none())
            };
            computed.as_ref().is_some_and(lacks)
        };
        let (language, blank) = (self.language(), assignments.iter().find(is_blank));
        let blank =
            blank.map(|each| say!(language, "not-computed", property = self.schema.column(each.place).label(language)));
        self.progress.remarks.extend(blank);
        let labels = invented.into_iter().map(|place| self.schema.column(place).label(language));
        self.progress.remarks.extend(labels.map(|label| say!(language, "left-alone", property = label)));
        self.calls(&assignments, &found)
    }

    /// A model may take a buyer for a person. The name and the columns show which table it means.
    fn follow_name(&self, rows: &mut Select, written: &[(String, Expr)]) {
        let ([name], [source]) = (&check::texts(rows)[..], &rows.sources[..]) else { return };
        let has_columns =
            |table: usize| written.iter().all(|(name, _)| check::column(&self.schema, table, name).is_ok());
        if matches!(&source.origin, Origin::Named(own) if check::table(&self.schema, own).is_ok_and(has_columns)) {
            return;
        }
        if let Some((table, _)) = self.hints.entities.iter().find(|(table, own)| own == name && has_columns(*table)) {
            rows.sources[0].origin = Origin::Named(self.schema.tables[*table].name.clone());
        }
    }

    /// Whether it is a single reference to a table of which the message names an entity, as in "Ann gave it back".
    fn holds_named(&self, place: Place) -> bool {
        let column = self.schema.column(place);
        !column.is_list
            && self.hints.entities.iter().any(|(table, _)| Some(*table) == column.target() && *table != place.0)
    }

    /// Nothing if its value is invented. What a computed one needs is added to the outputs of `rows`.
    async fn assignment(
        &mut self,
        place: Place,
        way: Way,
        exprs: Vec<Expr>,
        trust: Trust,
        rows: &mut Select,
    ) -> Step<Option<Assignment>> {
        let (mut assignment, mut is_founded) =
            (Assignment { place, way, values: Vec::new(), computed: None }, exprs.is_empty());
        for expr in exprs {
            // What is taken away may be called anything, as long as the entity has it.
            if let Some(item) = expr.text().filter(|_| way == Way::Remove && trust == Trust::Alone)
                && self.schema.column(place).values.iter().any(|stored| stored.text == item)
            {
                assignment.values.push(item.into());
                is_founded = true;
                continue;
            }
            let is_stored_nowhere =
                |name: &str| self.schema.column(place).target().is_some() && self.schema.naming(name).is_none();
            let given = match expr.text() {
                // It may be the name in another language, so the model is then shown the entity's own items.
                Some(name) if way == Way::Remove && trust == Trust::Alone && is_stored_nowhere(name) => {
                    Given::Value(name.into())
                }
                _ => self.given(place, expr, trust).await?,
            };
            match given {
                Given::Value(value) => assignment.values.push(value),
                Given::Computed(expr) => {
                    let start = rows.outputs.len();
                    rows.outputs.extend(self.inputs(place, &expr).into_iter().map(Into::into));
                    assignment.computed = Some((expr, start..rows.outputs.len()));
                }
                Given::Empty
                    if self.is_named(place)
                        || trust == Trust::Alone && self.holds_named(place)
                        || self.part_removed(place.0).await? == Some(place) => {}
                Given::Empty | Given::Invented => continue,
            }
            is_founded = true;
        }
        Ok(is_founded.then_some(assignment))
    }

    /// For a statement that would leave a list or a reference as it is: one that adds an item again, or calls it by another word.
    async fn item_to_remove(&mut self, assignment: &Assignment, entity: &View) -> Step<Option<Json>> {
        let (column, [item]) = (self.schema.column(assignment.place), &assignment.values[..]) else { return Ok(None) };
        let stored = entity.values(&column.property);
        let same: Vec<&Value> = stored.iter().filter(|old| is_same(old, item, true)).collect();
        let choices: Vec<&Value> = match assignment.way {
            Way::Append => same,
            Way::Replace if column.target().is_some() && !column.is_list && !column.is_parent() => same,
            Way::Remove if same.is_empty() && column.is_list => stored.iter().take(MAX_CHOICES).collect(),
            _ => Vec::new(),
        };
        if choices.is_empty() {
            return Ok(None);
        }
        let names: Vec<String> = choices.iter().map(ToString::to_string).collect();
        if assignment.way == Way::Replace {
            let (name, property) = (inert(&names[0]), column.name.trim_end_matches("_id").replace('_', " "));
            if !self.agrees(&format!("Does that say that {name:.60} is no longer the {property}?")).await? {
                return Ok(None);
            }
        }
        let picked = self.what_is_removed(&names).await?.map(|place| choices[place]);
        Ok(picked
            .map(|old| old.reference.map(|id| json!(id)).or(old.number.map(Json::from)).unwrap_or(json!(old.string))))
    }

    /// `SET tags = 'new'` would drop the other tags, which is seldom meant.
    async fn way_for_list(&mut self, assignment: &Assignment, found: &Found) -> Step<Way> {
        let column = self.schema.column(assignment.place);
        let mut stored = found.rows.iter().flat_map(|(entity, _)| entity.values(&column.property));
        if assignment.values.is_empty() && stored.clone().count() <= 1 {
            return Ok(Way::Replace);
        }
        if !column.is_list || stored.all(|old| assignment.values.iter().any(|new| is_same(old, new, true))) {
            return Ok(Way::Replace);
        }
        let (name, is_cleared) = (column.name.clone(), assignment.values.is_empty());
        let question =
            format!("Does that ask to drop {} values of \"{name}\"?", if is_cleared { "all" } else { "the other" });
        match self.agrees(&question).await? {
            true => Ok(Way::Replace),
            false if is_cleared => Err(Finding::Invalid(format!("Use ARRAY_REMOVE({name}, 'item').")).into()),
            false => Ok(Way::Append),
        }
    }

    fn edit(&self, assignments: &[Assignment], entity: &View, cells: &[Json]) -> Edit {
        let (mut edit, mut has_removed) = (Edit::default(), false);
        for Assignment { place, way, values, computed } in assignments {
            let values = match computed {
                _ if *way == Way::Swap && !has_removed => continue,
                Some((expr, at)) if let Some(value) = self.computed(*place, expr, &cells[at.clone()]) => vec![value],
                Some(_) => continue,
                None => values.clone(),
            };
            let column = self.schema.column(*place);
            let is_own = |old: &&Value| {
                values.is_empty()
                    || !column.is_multilingual
                    || old.language.as_deref().is_none_or(|code| code == self.language().code())
            };
            let stored: Vec<&Value> = entity.values(&column.property).iter().filter(is_own).collect();
            let is_it = |old: &Value, new: &Json| is_same(old, new, column.is_list || *way == Way::Remove);
            let mut new = values.iter().filter(|new| *way != Way::Remove && !stored.iter().any(|old| is_it(old, new)));
            if column.is_parent() {
                edit.parent = new.next().cloned();
                continue;
            }
            let goes = |old: &&&Value| {
                matches!(way, Way::Replace | Way::Remove)
                    && values.iter().any(|new| is_it(old, new)) == (*way == Way::Remove)
            };
            has_removed = stored.iter().any(|old| goes(&old));
            let mut old = stored.iter().filter(goes).filter_map(|old| old.id);
            for value in new {
                let mut given = self.property_value(*place, value.clone());
                old.next().into_iter().for_each(|id| given["valueId"] = json!(id));
                edit.added.push(given);
            }
            edit.removed.extend(old.map(|id| json!(id)));
        }
        edit
    }

    /// One entity gets the operations that Entu's clients know, and many get one for them all.
    fn calls(&self, assignments: &[Assignment], found: &Found) -> Step<Vec<Call>> {
        let (mut calls, mut many) = (Vec::new(), Vec::new());
        for (entity, cells) in &found.rows {
            let (Edit { added, removed, parent }, id) = (self.edit(assignments, entity, cells), entity.id());
            if found.rows.len() > 1 {
                let is_changed = !added.is_empty() || !removed.is_empty();
                many.extend(is_changed.then(|| json!({"_id": id, "properties": added, "remove": removed})));
            } else {
                if !added.is_empty() {
                    calls.push((self.operation(Verb::Update)?, json!({"_id": id, "properties": added})));
                }
                for value in removed {
                    calls.push((self.operation(Verb::RemoveValue)?, json!({"_id": value})));
                }
            }
            if let Some(parent) = parent {
                calls.push((self.operation(Verb::Move)?, json!({"_id": id, "parent": parent})));
            }
        }
        if !many.is_empty() {
            calls.insert(0, (self.operation(Verb::UpdateMany)?, json!({"entities": many})));
        }
        let is_open = |each: &&Assignment| {
            each.computed.is_some() || self.schema.column(each.place).is_parent() && each.values.is_empty()
        };
        match assignments.iter().find(is_open) {
            _ if !calls.is_empty() => Ok(calls),
            Some(open) => Err(self.ask_for(open.place)),
            None => Err(Stop::Say(say!(self.language(), "unchanged", names = found.names()))),
        }
    }
}
