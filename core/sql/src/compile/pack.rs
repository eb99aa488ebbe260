//! Giving writes to operations. A few get those that Entu's clients know, and many of a kind get one for them all.

use std::collections::{HashMap, HashSet};

use abiline_engine::internal::{MAX_OPERATIONS, OperationPlugin};
use abiline_engine::{Error, Id, Result};
use serde_json::{Value as Json, json};

use super::Verb;
use super::rows::MAX_ROWS;
use super::write::{Edit, Write};

/// More writes of a kind in a row than this become one operation.
const FEW: usize = 5;

type Numbered = (usize, Write);

#[derive(Clone)]
pub(super) struct Packer<'a> {
    offered: &'a [&'static OperationPlugin],
    room: usize,
    /// The number of the last tempId.
    number: usize,
    temp_ids: HashMap<Id, String>,
    operations: Vec<Json>,
}

/// The writes in runs that one operation could do.
fn runs(mut writes: &[Numbered]) -> Vec<&[Numbered]> {
    let mut runs = Vec::new();
    while let Some((_, first)) = writes.first() {
        let mut seen = HashSet::new();
        let fits = |(_, write): &&Numbered| match (first, write) {
            (Write::Create { entity_type, .. }, Write::Create { id, entity_type: own, values }) => {
                let references = values.added.iter().filter_map(|value| value["reference"].as_str()?.parse().ok());
                let needs_another = references.chain(values.parent).any(|target| seen.contains(&target));
                seen.extend(*id);
                entity_type == own && !needs_another
            }
            (Write::Edit { .. }, Write::Edit { id, .. }) => seen.insert(*id),
            _ => matches!((first, write), (Write::Delete { .. }, Write::Delete { .. })),
        };
        let (run, rest) = writes.split_at(writes.iter().take(MAX_ROWS).take_while(fits).count().max(1));
        runs.push(run);
        writes = rest;
    }
    runs
}

fn without_empty(mut params: Json) -> Json {
    if let Some(fields) = params.as_object_mut() {
        fields.retain(|name, field| name == "properties" || !field.is_null() && *field != json!([]));
    }
    params
}

/// A write as an item of the operation for many.
fn item(write: &Write) -> Json {
    match write {
        Write::Create { values, .. } => without_empty(json!({"parent": values.parent, "properties": values.added})),
        Write::Edit { id, edit: Edit { added, removed, cleared, parent } } => without_empty(
            json!({"_id": id, "properties": added, "remove": removed, "clear": cleared, "parent": parent}),
        ),
        Write::Delete { id } => json!(id),
        Write::Define { params, .. } | Write::Call { params, .. } => params.clone(),
    }
}

impl<'a> Packer<'a> {
    /// `earlier` stand before its own operations, and have made the entities of `temp_ids`.
    pub fn new(offered: &'a [&'static OperationPlugin], earlier: &[Json], temp_ids: HashMap<Id, String>) -> Self {
        let numbers = earlier.iter().filter_map(|each| each["tempId"].as_str()?.strip_prefix('$')?.parse().ok());
        let (room, number) = (MAX_OPERATIONS.saturating_sub(earlier.len()), numbers.max().unwrap_or(0));
        Self { offered, room, number, temp_ids, operations: Vec::new() }
    }

    pub fn pack(self, writes: &[Numbered]) -> Result<Vec<Json>> {
        for few in [FEW, 1] {
            let mut packer = self.clone();
            runs(writes).into_iter().try_for_each(|run| packer.add_run(run, few))?;
            if packer.operations.len() <= self.room {
                return Ok(packer.operations);
            }
        }
        Err(Error::invalid(format!(
            "A proposal has at most {MAX_OPERATIONS} operations; put the statements of one kind together, or ask for a part"
        )))
    }

    fn add_run(&mut self, run: &[Numbered], few: usize) -> Result<()> {
        let edits_values = |write: &Write| matches!(write, Write::Edit { edit, .. } if edit.has_values());
        let is_one_update = run.windows(2).any(|pair| pair[0].0 == pair[1].0 && edits_values(&pair[0].1));
        if run.len() > few || is_one_update {
            return self.add_many(run);
        }
        for one in run.chunks(1) {
            match &one[0].1 {
                write @ Write::Create { id, entity_type, .. } => {
                    let mut params = json!({"type": entity_type});
                    item(write)
                        .as_object()
                        .into_iter()
                        .flatten()
                        .for_each(|(name, field)| params[name] = field.clone());
                    let temp_id = self.add(Verb::Insert, params)?;
                    self.temp_ids.extend(id.map(|id| (id, temp_id)));
                }
                Write::Edit { edit, .. } if !edit.cleared.is_empty() || edit.removed.len() > few => {
                    self.add_many(one)?
                }
                Write::Edit { id, edit } => self.add_edit(*id, edit)?,
                Write::Delete { id } => drop(self.add(Verb::Delete, json!({"_id": id}))?),
                Write::Define { verb, params } => drop(self.add(*verb, params.clone())?),
                Write::Call { name, params } => drop(self.add_named(name, params.clone())),
            }
        }
        Ok(())
    }

    fn add_edit(&mut self, id: Id, edit: &Edit) -> Result<()> {
        if !edit.added.is_empty() {
            self.add(Verb::Update, json!({"_id": id, "properties": edit.added}))?;
        }
        for value in &edit.removed {
            self.add(Verb::RemoveValue, json!({"_id": value}))?;
        }
        edit.parent.into_iter().try_for_each(|to| self.add(Verb::Move, json!({"_id": id, "parent": to})).map(drop))
    }

    fn add_many(&mut self, run: &[Numbered]) -> Result<()> {
        let entities: Json = run.iter().map(|(_, write)| item(write)).collect();
        let temp_id = match &run[0].1 {
            Write::Create { entity_type, .. } => {
                self.add(Verb::InsertMany, json!({"type": entity_type, "entities": entities}))?
            }
            Write::Edit { .. } => self.add(Verb::UpdateMany, json!({"entities": entities}))?,
            _ => self.add(Verb::DeleteMany, json!({"entities": entities}))?,
        };
        for (place, (_, write)) in (1..).zip(run) {
            if let Write::Create { id: Some(id), .. } = write {
                self.temp_ids.insert(*id, format!("{temp_id}_{place}"));
            }
        }
        Ok(())
    }

    /// Returns its tempId.
    fn add(&mut self, verb: Verb, params: Json) -> Result<String> {
        let plugin = self.offered.iter().find(|plugin| Verb::of(plugin) == Some(verb));
        let plugin = plugin.ok_or_else(|| Error::forbidden(format!("{} is not offered here", verb.opening())))?;
        Ok(self.add_named(plugin.name, params))
    }

    fn add_named(&mut self, name: &str, mut params: Json) -> String {
        self.number += 1;
        self.name_new_entities(&mut params);
        let temp_id = format!("${}", self.number);
        self.operations.push(json!({"op": name, "tempId": temp_id, "params": params}));
        temp_id
    }

    /// A new entity gets another id when the proposal is executed.
    fn name_new_entities(&self, params: &mut Json) {
        match params {
            Json::String(text) if let Some(temp_id) = text.parse().ok().and_then(|id| self.temp_ids.get(&id)) => {
                text.clone_from(temp_id);
            }
            Json::Array(items) => items.iter_mut().for_each(|item| self.name_new_entities(item)),
            Json::Object(fields) => fields.values_mut().for_each(|field| self.name_new_entities(field)),
            _ => {}
        }
    }
}
