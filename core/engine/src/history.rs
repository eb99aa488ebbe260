//! An entity's history, in the shape of Entu's API.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::catalogue::PERSON;
use crate::draft::{ServerDraft, order};
use crate::error::{Error, Result};
use crate::model::{Caller, Id, Right, Row, Value, View, instant_text, is_protected, mask};
use crate::snapshot::Snapshot;

#[derive(Debug, Serialize, JsonSchema)]
pub struct History {
    pub changes: Vec<Event>,
    count: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Event {
    #[serde(rename = "type")]
    pub property: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
    /// A person's id, or `entu` for the system.
    pub by: String,
    /// That person's name, or the last that they had.
    #[serde(rename = "byName", skip_serializing_if = "Option::is_none")]
    pub by_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new: Option<Value>,
}

/// When, by whom, and to which property and language.
type Occasion<'a> = (Option<Timestamp>, Option<Id>, &'a str, Option<&'a str>);

/// Which events to read.
#[derive(Clone, Copy)]
pub struct HistoryPage {
    pub skip: usize,
    pub limit: usize,
    pub newest_first: bool,
}

/// The name of each of these people, or the last that a deleted one had. Like a reference, a change shows whose it is.
pub async fn names_of_people(snapshot: &dyn Snapshot, people: BTreeSet<Id>) -> Result<HashMap<Id, String>> {
    let living = snapshot.entities(&Vec::from_iter(people.clone())).await?;
    let mut names: HashMap<Id, String> =
        living.iter().filter_map(|person| Some((person.id, person.name()?.to_owned()))).collect();
    let gone: Vec<Id> = people.into_iter().filter(|&id| living.iter().all(|person| person.id != id)).collect();
    let rows = if gone.is_empty() { Vec::new() } else { snapshot.rows_of(&gone, false).await? };
    names.extend(gone.into_iter().filter_map(|person| Some((person, last_name(&rows, person)?))));
    Ok(names)
}

/// Of a deleted entity. A person's name is usually a formula, which has no row.
fn last_name(rows: &[Row], entity: Id) -> Option<String> {
    let text =
        |property: &str| rows.iter().find(|row| row.entity == entity && row.property == property)?.value.string.clone();
    let parts = ["forename", "surname"].into_iter().filter_map(text).reduce(|first, last| format!("{first} {last}"));
    text("name").or(parts)
}

impl History {
    /// A value that replaced another is one event. Needs a right: sharing is not enough.
    pub async fn read(snapshot: &dyn Snapshot, caller: Caller, id: Id, wanted: HistoryPage) -> Result<Self> {
        let view = snapshot.entities(&[id]).await?.pop().and_then(|entity| entity.view(caller));
        let view = view.ok_or_else(|| Error::not_found(format!("Entity {id} not found")))?;
        if view.right().is_none() {
            return Err(Error::forbidden(format!("You need the viewer right on \"{}\"", view.name())));
        }
        let mut rows = snapshot.rows_of(&[id], true).await?;
        rows.retain(|row| !matches!(row.property.as_str(), "_created" | "_mid"));
        rows.sort_by_key(order);

        let mut occasions: BTreeMap<Occasion, [Vec<&Row>; 2]> = BTreeMap::new();
        for row in &rows {
            for (side, stamp) in [row.deleted, Some(row.created)].into_iter().enumerate() {
                let Some(stamp) = stamp else { continue };
                occasions.entry((stamp.at, stamp.by, &row.property, row.value.language.as_deref())).or_default()[side]
                    .push(row);
            }
        }
        let events = occasions.iter().flat_map(|(occasion, [old, new])| {
            (0..old.len().max(new.len())).map(move |place| (occasion, [old.get(place), new.get(place)]))
        });
        let mut events: Vec<_> = events.collect();
        if wanted.newest_first {
            events.reverse();
        }
        let count = events.len();
        let page: Vec<_> = events.into_iter().skip(wanted.skip).take(wanted.limit).collect();
        let names = names_of_people(snapshot, page.iter().filter_map(|(occasion, _)| occasion.1).collect()).await?;

        let targets: Vec<Id> =
            page.iter().flat_map(|(_, sides)| sides).filter_map(|row| (*row)?.value.reference).collect();
        let living: HashMap<Id, _> = snapshot.entities(&targets).await?.into_iter().map(|e| (e.id, e)).collect();
        let gone: Vec<Id> = targets.into_iter().filter(|target| !living.contains_key(target)).collect();
        let gone = if gone.is_empty() { Vec::new() } else { snapshot.rows_of(&gone, false).await? };
        // Of any other type, the rows may not be what its name was made of.
        let catalogue = if gone.is_empty() { Default::default() } else { snapshot.catalogue().await? };
        let is_person = |entity| {
            let own = gone.iter().find(|row| row.entity == entity && row.property == "_type");
            own.and_then(|row| catalogue.get(row.value.reference?)).is_some_and(|own| own.name == PERSON)
        };
        let show = |row: &&Row| {
            let mut value = Value { id: Some(row.id), ..row.value.clone() };
            // A reference that is gone no longer entitles the caller to its target's present name.
            if let Some(target) = value.reference.and_then(|target| living.get(&target)) {
                let name = if row.deleted.is_none() { target.view(Caller::Operator) } else { target.view(caller) };
                value.string = name.and_then(|view| view.string("name").map(str::to_owned));
            }
            // A right shows whose it was, and a reference that lasted until its person was deleted has shown their last name.
            let ended_it = |end: &&Row| {
                end.property == "_deleted"
                    && Some(end.entity) == value.reference
                    && (Right::is_stored_in(&row.property) || row.deleted.is_none_or(|own| own.at >= end.created.at))
            };
            if let Some(end) = gone.iter().find(ended_it).filter(|end| is_person(end.entity)) {
                value.string = last_name(&gone, end.entity);
            }
            mask(&row.property, &mut value);
            value
        };
        let changes = page.into_iter().map(|(&(at, by, property, _), [old, new])| Event {
            property: property.to_owned(),
            at: at.map(instant_text),
            by: by.map_or_else(|| "entu".to_owned(), |person| person.to_string()),
            by_name: by.and_then(|person| names.get(&person).cloned()),
            old: old.map(show),
            new: new.map(show),
        });
        Ok(Self { changes: changes.collect(), count })
    }
}

pub struct LastEdit {
    /// The name of its person. The system has none.
    pub by: Option<String>,
    /// The names of all who have made or edited the entity.
    pub editors: BTreeSet<String>,
    /// Without rights and credentials.
    pub properties: Vec<String>,
}

/// Of each entity on which the caller has a right.
pub async fn last_edits_in_detail(draft: &ServerDraft, entities: &[View]) -> Result<HashMap<Id, LastEdit>> {
    let ids: Vec<Id> = entities.iter().filter(|entity| entity.right().is_some()).map(View::id).collect();
    let mut rows = draft.snapshot().rows_of(&ids, true).await?;
    rows.retain(|row| row.value.role_mark().is_none());
    let stamp = |row: &Row| row.deleted.unwrap_or(row.created);
    let people = |row: &Row| [row.created.by, row.deleted.and_then(|own| own.by)].into_iter().flatten();
    rows.sort_by_key(|row| (row.entity, stamp(row).at));
    let of_each = || rows.chunk_by(|one, other| one.entity == other.entity).map(|own| (own, &own[own.len() - 1]));
    let names =
        names_of_people(draft.snapshot(), rows.iter().flat_map(people).collect::<BTreeSet<Id>>().into_iter().collect())
            .await?;
    let edit = |(own, last): (&[Row], &Row)| {
        let edited = own.iter().filter(|row| stamp(row).at == stamp(last).at).map(|row| row.property.clone());
        let properties: BTreeSet<String> = edited.filter(|name| name == "_parent" || !is_protected(name)).collect();
        let by = stamp(last).by.and_then(|person| names.get(&person).cloned());
        let editors = own.iter().flat_map(people).filter_map(|person| names.get(&person).cloned()).collect();
        (last.entity, LastEdit { by, editors, properties: properties.into_iter().collect() })
    };
    Ok(of_each().map(edit).collect())
}

/// The newest `count` events of an entity's history, oldest first.
pub async fn last_changes(draft: &ServerDraft, id: Id, count: usize) -> Result<History> {
    let newest = HistoryPage { skip: 0, limit: count, newest_first: true };
    let mut history = History::read(draft.snapshot(), draft.reader(), id, newest).await?;
    history.changes.reverse();
    Ok(history)
}
