//! Whether a database went from one state to another as a case expects, and in no other way.

use std::collections::{BTreeMap, BTreeSet};

use abiline_engine::internal::{Caller, ServerDraft, clock, is_protected, parse_datetime};
use abiline_engine::{Id, Kind, Query, Result, Value, View};
use abiline_query::Table;
use abiline_store::Database;
use jiff::SignedDuration;
use jiff::tz::TimeZone;
use serde_json::Value as Json;

use super::case::{Creation, Expectation, NewDefinition, Pattern, Reshape};

pub struct State {
    reader: ServerDraft,
    entities: BTreeMap<Id, View>,
}

impl State {
    pub async fn read(database: &Database) -> Result<Self> {
        database.finish(abiline_store::Rebuilds::Own).await?;
        let reader = ServerDraft::open(database.latest(), Caller::Operator).await?;
        let all = reader.find(&Query::default().limit(i32::MAX as usize)).await?.entities;
        Ok(Self { reader, entities: all.into_iter().map(|entity| (entity.id(), entity)).collect() })
    }

    pub fn id_of(&self, name: &str) -> Option<Id> {
        self.entities.values().find(|own| own.name() == name).map(View::id)
    }
}

/// The properties that somebody has given values, and the parent.
fn entered(entity: &View) -> impl Iterator<Item = &str> {
    let is_entered = |(name, values): &(&str, &[Value])| {
        (*name == "_parent" || !is_protected(name)) && values.iter().any(|value| value.id.is_some())
    };
    entity.properties().filter(is_entered).map(|(name, _)| name)
}

fn is_meant(stored: &Value, wanted: &Json) -> bool {
    let Some(text) = wanted.as_str() else {
        return stored.number == wanted.as_f64() && stored.boolean == wanted.as_bool();
    };
    let days =
        text.strip_prefix("today").and_then(|days| if days.is_empty() { Some(0) } else { days.parse::<i32>().ok() });
    match (stored.day(), stored.datetime, days) {
        (Some(day), _, Some(days)) => {
            TimeZone::UTC.to_datetime(clock::now() + SignedDuration::from_hours(24) * days).date() == day
        }
        (_, Some(instant), _) => parse_datetime(text, &TimeZone::UTC) == Ok(instant),
        _ => stored.to_string() == text,
    }
}

fn compare(entity: &View, property: &str, wanted: &[Json]) -> Result<(), String> {
    let stored = entity.values(property);
    if stored.len() == wanted.len() && wanted.iter().all(|wanted| stored.iter().any(|value| is_meant(value, wanted))) {
        return Ok(());
    }
    let stored: Vec<String> = stored.iter().map(Value::to_string).collect();
    Err(format!("{property} of {} is {stored:?}, not {}", entity.name(), Json::from(wanted)))
}

impl Creation {
    fn check(&self, entity: &View, after: &State) -> Result<(), String> {
        self.values.iter().try_for_each(|(property, wanted)| compare(entity, property, wanted))?;
        if let Some(parent) =
            self.parent.as_ref().filter(|name| !entity.values("_parent").iter().any(|p| p.to_string() == **name))
        {
            return Err(format!("{} is not under {parent}", entity.name()));
        }
        let is_automatic = |name: &str| {
            let definition = after.reader.catalogue().named(&self.entity_type).and_then(|t| t.definition(name));
            definition.is_some_and(|definition| {
                let default = definition.default_value(after.reader.now()).ok().flatten();
                let is_default = |value: &Value| default.as_ref().is_some_and(|d| d.to_string() == value.to_string());
                definition.kind == Kind::Counter || entity.values(name).iter().all(is_default)
            })
        };
        let extra =
            entered(entity).find(|name| *name != "_parent" && !self.values.contains_key(*name) && !is_automatic(name));
        extra.map_or(Ok(()), |name| compare(entity, name, &[]))
    }
}

impl NewDefinition {
    fn is(&self, entity: &View) -> bool {
        let text = |property| entity.string(property).unwrap_or_default();
        let has_formula =
            self.formula.as_ref().map_or(text("formula").is_empty(), |formula| formula.is_in(text("formula")));
        self.entity_type.is(text("_parent")) && self.name.is(text("name")) && self.kind.is(text("type")) && has_formula
    }
}

impl Reshape {
    /// Returns the definition's id, and its name afterwards.
    fn check(&self, before: &State, after: &State) -> Result<(Id, String), String> {
        let Self { entity_type, property, .. } = self;
        let old = before.reader.catalogue().named(entity_type).and_then(|own| own.definition(property)?.id());
        let id = old.ok_or_else(|| format!("the case names {property}, which is not in the database"))?;
        let (old, new) = match (before.entities.get(&id), after.entities.get(&id)) {
            (_, None) if self.removed => return Ok((id, property.clone())),
            (Some(old), Some(new)) if !self.removed => (old, new),
            _ => return Err(format!("{property} was {}removed", if self.removed { "not " } else { "" })),
        };
        for (field, pattern) in [("name", &self.name), ("type", &self.kind)] {
            let now = new.string(field).unwrap_or_default();
            if !pattern.as_ref().map_or(old.string(field) == Some(now), |pattern| pattern.is(now)) {
                return Err(format!("the {field} of {property} is {now}"));
            }
        }
        let is_mandatory = |entity: &View| entity.values("mandatory").iter().any(|own| own.boolean == Some(true));
        if is_mandatory(new) != self.mandatory.unwrap_or(is_mandatory(old)) {
            return Err(format!("mandatory of {property} is {}", is_mandatory(new)));
        }
        let allowed = || old.values("set").iter().map(|value| value.to_string().into()).collect();
        compare(new, "set", &self.allowed.clone().unwrap_or_else(allowed))?;
        Ok((id, new.name()))
    }
}

impl Expectation {
    pub fn changes_something(&self) -> bool {
        let of_entities = self.creates.len() + self.updates.len() + self.deletes.len() + self.merges.len();
        of_entities + self.defines.len() + self.types.len() + self.reshapes.len() > 0
    }

    /// The first way in which the outcome misses.
    pub fn check(&self, reply: &str, before: &State, after: &State) -> Result<(), String> {
        self.check_new(before, after)?;
        self.check_old(before, after)?;
        if reply.trim().is_empty() {
            return Err("the reply is empty".into());
        }
        if let Some(missing) = self.answer.iter().find(|pattern| !pattern.is_in(reply)) {
            return Err(format!("the reply lacks {}", missing.part));
        }
        self.without
            .iter()
            .find(|pattern| pattern.is_in(reply))
            .map_or(Ok(()), |found| Err(format!("the reply has {}", found.part)))
    }

    /// The result must have a row for each expected one and no more. Their order and further columns do not count.
    pub fn check_rows(&self, result: Option<&Table>) -> Result<(), String> {
        let Some(wanted) = &self.rows else { return Ok(()) };
        let mut rows: Vec<&Vec<Json>> = result.ok_or("no statement was run")?.rows.iter().collect();
        let is_same = |a: &Json, b: &Json| match (a.as_f64(), b.as_f64()) {
            (Some(a), Some(b)) => (a - b).abs() < 0.01,
            _ => Table::text(a) == Table::text(b),
        };
        for row in wanted {
            let place =
                rows.iter().position(|found| row.iter().all(|cell| found.iter().any(|other| is_same(cell, other))));
            rows.remove(place.ok_or_else(|| format!("the result lacks {}", Json::from(&row[..])))?);
        }
        rows.first().map_or(Ok(()), |extra| Err(format!("the result also has {}", Json::from(&extra[..]))))
    }

    fn check_new(&self, before: &State, after: &State) -> Result<(), String> {
        let mut new: Vec<&View> = after.entities.values().filter(|e| !before.entities.contains_key(&e.id())).collect();
        for creation in &self.creates {
            let of_type = new.iter().enumerate().filter(|(_, entity)| entity.type_name() == creation.entity_type);
            let best = of_type.map(|(place, entity)| creation.check(entity, after).map(|()| place)).min();
            new.remove(best.unwrap_or_else(|| Err(format!("no {} was created", creation.entity_type)))?);
        }
        for wanted in &self.defines {
            let place = new.iter().position(|entity| entity.type_name() == "property" && wanted.is(entity));
            new.remove(
                place.ok_or_else(|| format!("no {} of kind {} was defined", wanted.name.part, wanted.kind.part))?,
            );
        }
        for wanted in &self.types {
            let found = new.iter().find(|entity| entity.type_name() == "entity" && wanted.name.is(&entity.name()));
            let id = found.ok_or_else(|| format!("no type {} was created", wanted.name.part))?.id();
            let own: Vec<_> = new.extract_if(.., |e| e.id() == id || e.reference("_parent") == Some(id)).collect();
            let has = |field: &&Pattern| own.iter().any(|entity| entity.id() != id && field.is(&entity.name()));
            if let Some(missing) = wanted.fields.iter().find(|field| !has(field)) {
                return Err(format!("the type {} lacks {}", wanted.name.part, missing.part));
            }
        }
        new.first().map_or(Ok(()), |extra| Err(format!("the {} {} was not asked for", extra.type_name(), extra.name())))
    }

    fn check_old(&self, before: &State, after: &State) -> Result<(), String> {
        let is_called = |entity: &View, name: &str| entity.values("name").iter().any(|value| value.to_string() == name);
        let gone = || self.deletes.iter().chain(self.merges.iter().map(|merge| &merge.goes));
        let mut named = self.updates.iter().map(|update| &update.entity).chain(gone());
        if let Some(unknown) = named.find(|name| !before.entities.values().any(|entity| is_called(entity, name))) {
            return Err(format!("the case names {unknown}, which is not in the database"));
        }
        let reshaped: Vec<_> = self.reshapes.iter().map(|each| each.check(before, after)).collect::<Result<_, _>>()?;
        let id_of = |name: &str| before.entities.values().find(|entity| is_called(entity, name)).map(View::id);
        let merged: BTreeMap<Id, Id> =
            self.merges.iter().filter_map(|merge| id_of(&merge.goes).zip(id_of(&merge.stays))).collect();
        for old in before.entities.values().filter(|old| reshaped.iter().all(|(id, _)| *id != old.id())) {
            let new = match (after.entities.get(&old.id()), gone().any(|name| is_called(old, name))) {
                (None, true) => continue,
                (None, false) => return Err(format!("{} was deleted", old.name())),
                (Some(_), true) => return Err(format!("{} was not deleted", old.name())),
                (Some(new), false) => new,
            };
            let updates = self.updates.iter().filter(|update| is_called(old, &update.entity));
            let wanted: BTreeMap<&str, _> =
                updates.flat_map(|update| &update.values).map(|(k, v)| (k.as_str(), v)).collect();
            wanted.iter().try_for_each(|(property, values)| compare(new, property, values))?;
            // A reference goes with its target.
            let says = |entity: &View, property: &str| -> BTreeSet<String> {
                let said = |value: &Value| match value.reference.map(|id| merged.get(&id).copied().unwrap_or(id)) {
                    Some(id) => after.entities.contains_key(&id).then(|| id.to_string()),
                    None => Some(value.to_string()),
                };
                entity.values(property).iter().filter_map(said).collect()
            };
            // The one that stays of two duplicates takes values from the other, and values follow their definition.
            let follows = |property: &str| {
                let mut own =
                    self.reshapes.iter().zip(&reshaped).filter(|(each, _)| each.entity_type == old.type_name());
                merged.values().any(|&id| id == old.id())
                    || own.any(|(each, (_, name))| each.property == property || name == property)
            };
            let mut others = entered(old)
                .chain(entered(new))
                .filter(|property| !wanted.contains_key(property) && !follows(property));
            if let Some(changed) = others.find(|property| says(old, property) != says(new, property)) {
                return Err(format!("{changed} of {} was changed", old.name()));
            }
        }
        Ok(())
    }
}
