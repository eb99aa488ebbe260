//! A new proposal takes the place of the card that is waiting, so it keeps what still stands of that.

use std::collections::HashSet;

use abiline_engine::internal::{Action, Change, Proposed, ServerDraft};
use abiline_sql::{Compiler, fold};
use serde_json::Value as Json;

use crate::asked::Asked;
use crate::dialogue::Dialogue;
use crate::outcome::outcome;
use crate::stop::Step;

const PARENT: &str = "_parent";
const QUESTION: &str = "What does the last message do";
const WAYS: [&str; 2] = ["add to that", "correct that"];
const EXAMPLES: [(&str, &str); 3] = [
    (
        "Earlier: Emma costs 7 | Now: Ulysses too |  | What does the last message do: add to that, correct that or none?",
        WAYS[0],
    ),
    (
        "Earlier: Rex is 4 kg | Now: nein, Rexi |  | What does the last message do: add to that, correct that or none?",
        WAYS[1],
    ),
    (
        "Earlier: Tom is in Oslo | Now: same city for Ann |  | What does the last message do: add to that, correct that or none?",
        WAYS[0],
    ),
];

/// The operations that still pass a preview, and the data that a message can speak of. That has what they make, and
/// also what they delete.
pub(super) async fn lay_over(reader: &ServerDraft, waiting: &[Proposed]) -> Step<(Vec<Proposed>, ServerDraft)> {
    let applied = async |operations: &[Proposed]| -> Step<Option<ServerDraft>> {
        let mut draft = reader.branch();
        Ok(outcome(Compiler::lay_over(&mut draft, operations).await)?.ok().map(|_| draft))
    };
    let (mut sound, mut draft) = (waiting.to_vec(), applied(waiting).await?);
    if draft.is_none() {
        sound.clear();
        for operation in waiting {
            sound.push(operation.clone());
            match applied(&sound).await? {
                None => drop(sound.pop()),
                own => draft = own,
            }
        }
    }
    if sound.iter().any(is_deletion) {
        let others: Vec<Proposed> = sound.iter().filter(|own| !is_deletion(own)).cloned().collect();
        draft = applied(&others).await?.or(draft);
    }
    Ok((sound, draft.unwrap_or_else(|| reader.branch())))
}

fn is_deletion(operation: &Proposed) -> bool {
    changes(operation).any(|own| own.action == Action::Delete)
}

pub(super) fn new_names(waiting: &[Proposed]) -> Vec<String> {
    waiting
        .iter()
        .flat_map(changes)
        .filter(|own| own.action == Action::Create)
        .flat_map(|own| own.name.as_deref().map(fold))
        .collect()
}

/// Each turn's operations have a `proposalId` of their own.
fn is_of_last_turn(operation: &Proposed, waiting: &[Proposed]) -> bool {
    waiting.last().is_some_and(|last| last.proposal_id == operation.proposal_id)
}

/// Whether the message, which has come to the `new` operations, corrects the one before it. A small model is poor at
/// telling, so it is asked only where the operations leave that open.
pub(super) async fn is_correction(
    waiting: &[Proposed],
    new: &[Proposed],
    asked: &Asked,
    dialogue: &mut Dialogue<'_>,
) -> Step<bool> {
    let last = || waiting.iter().filter(|own| is_of_last_turn(own, waiting));
    // Asking for a part of what is proposed already would add nothing.
    let known: HashSet<&Json> = last().flat_map(|own| items(&own.params)).collect();
    if new.iter().flat_map(|own| items(&own.params)).all(|item| known.contains(item)) {
        return Ok(true);
    }
    // A new value for one of several entities that were each named says nothing of the others.
    let named: Vec<_> = last().filter(|own| own.params.get("entities").is_none()).flat_map(cells).collect();
    if new.iter().all(|own| !cells(own).is_empty() && cells(own).iter().all(|cell| named.contains(cell))) {
        return Ok(false);
    }
    let is_related = |old: &Change| {
        let shares = |own: &Change| own.entity == old.entity || own.property == old.property;
        new.iter().flat_map(changes).any(|own| own.action == old.action && shares(own))
    };
    if !last().flat_map(changes).any(is_related) {
        return Ok(false);
    }
    let earlier = asked.requests.lines().nth(1).unwrap_or_default();
    let question = format!("Earlier: {earlier:.300}\nNow: {}\n\n{QUESTION}", asked.message);
    Ok(dialogue.pick(&EXAMPLES, &question, &WAYS).await? == Some(1))
}

fn changes(operation: &Proposed) -> impl Iterator<Item = &Change> {
    operation.changes.iter().flatten()
}

/// The parameters for each entity that it has.
fn items(params: &Json) -> &[Json] {
    params["entities"].as_array().map_or(std::slice::from_ref(params), Vec::as_slice)
}

/// Each entity and property that an operation gives another value. Adding to a list leaves what is there alone.
fn cells(operation: &Proposed) -> Vec<(&str, &str)> {
    let replaces = |own: &&Change| {
        own.action != Action::Create && !own.before.iter().all(|old| own.after.contains(old))
            || own.action == Action::Update && own.before.is_empty()
    };
    let shown = changes(operation).filter(replaces).map(|own| (own.entity.as_str(), own.property.as_str()));
    // A bulk diff is only a sample.
    let given = items(&operation.params).iter().filter(|_| operation.bulk.is_some()).flat_map(|item| {
        let values = item["properties"].as_array().into_iter().flatten();
        values.filter_map(|value| item["_id"].as_str().zip(value["type"].as_str()))
    });
    shown.chain(given).collect()
}

/// Takes what is redone out of one entity's parameters, and tells whether anything is left. A value that is removed is
/// given by its id alone, so it is known only to be of one of the properties that its operation has `changed`.
fn strip_item(item: &mut Json, changed: &[String], is_redone: &dyn Fn(&str, &str) -> bool) -> bool {
    let Some(id) = item["_id"].as_str().or(item.as_str()).map(str::to_owned) else { return true };
    let is_redone = |property: &str| is_redone(&id, property);
    let Some(fields) = item.as_object_mut() else { return !changed.iter().any(|own| is_redone(own)) };
    fields.retain(|name, field| match field {
        Json::Array(values) if name != "remove" => {
            values.retain(|own| !is_redone(own["type"].as_str().or(own.as_str()).unwrap_or_default()));
            true
        }
        _ if name == "remove" => !changed.iter().all(|own| own == PARENT || is_redone(own)),
        _ => name != "parent" || !is_redone(PARENT),
    });
    fields.iter().any(|(name, field)| name != "_id" && field.as_array().is_none_or(|all| !all.is_empty()))
}

/// The same for an operation.
fn strip(operation: &mut Proposed, is_redone: &dyn Fn(&str, &str) -> bool) -> bool {
    let stored = || changes(operation).filter(|own| own.action != Action::Create);
    let is_touched = stored().any(|own| is_redone(&own.entity, &own.property));
    let changed: Vec<String> = stored().map(|own| own.property.clone()).collect();
    let params = &mut operation.params;
    if let Some(all) = params.get_mut("entities").and_then(Json::as_array_mut) {
        all.retain_mut(|item| strip_item(item, &changed, is_redone));
        return !all.is_empty();
    }
    if params.get("properties").is_some() { strip_item(params, &changed, is_redone) } else { !is_touched }
}

/// For each entity that an operation makes: its type, its parent, and its name or else all its values.
fn made(operation: &Proposed) -> Vec<[&Json; 3]> {
    let is_creation = changes(operation).next().is_some_and(|own| own.action == Action::Create);
    let new = items(&operation.params).iter().filter(|_| is_creation).map(|item| {
        let values = item.get("properties").unwrap_or(item);
        let name = values.as_array().into_iter().flatten().find(|own| own["type"] == "name");
        [&operation.params["type"], &item["parent"], name.unwrap_or(values)]
    });
    new.collect()
}

/// The waiting operations without what the new ones do again. A correction also takes back what the last turn did to
/// the same properties of other entities or, if it did nothing to those, all that it did.
pub(super) fn still_standing(waiting: &[Proposed], new: &[Proposed], is_correction: bool) -> Vec<Proposed> {
    let redone: Vec<(&str, &str)> = new.iter().flat_map(cells).collect();
    let written: Vec<&str> = new
        .iter()
        .flat_map(changes)
        .filter(|own| own.action == Action::Update)
        .map(|own| own.property.as_str())
        .collect();
    let is_last = |own: &Proposed| is_of_last_turn(own, waiting);
    let overlaps = |own: &Proposed| {
        changes(own).any(|own| own.action == Action::Update && written.contains(&own.property.as_str()))
    };
    let is_overlapped = waiting
        .iter()
        .any(|own| overlaps(own) && (is_last(own) || cells(own).iter().any(|cell| redone.contains(cell))));
    // The same tempId stands for different parents in two proposals.
    let is_stored = |parent: &Json| !parent.as_str().is_some_and(|own| own.starts_with('$'));
    let made_anew: Vec<_> = new.iter().flat_map(made).filter(|[_, parent, _]| is_stored(parent)).collect();
    let mut rest = waiting.to_vec();
    rest.retain_mut(|own| {
        let is_corrected = is_correction && is_last(own);
        let is_made_again = !made(own).is_empty() && made(own).iter().all(|own| made_anew.contains(own));
        let deletes = is_deletion(own);
        let is_redone = |entity: &str, property: &str| {
            let stays = || new.iter().flat_map(changes).any(|own| own.entity == entity);
            redone.contains(&(entity, property)) || is_corrected && written.contains(&property) || deletes && stays()
        };
        !is_made_again && (is_overlapped || !is_corrected) && strip(own, &is_redone)
    });
    rest
}
