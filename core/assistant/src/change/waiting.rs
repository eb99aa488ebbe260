//! A new proposal takes the place of the card that is waiting, so it keeps what still stands of that.

use abiline_engine::internal::{Action, Change, Proposed};
use abiline_engine::say;
use serde_json::Value as Json;

use crate::stop::Step;
use crate::work::Work;

fn changes(operation: &Proposed) -> impl Iterator<Item = &Change> {
    operation.changes.iter().flatten()
}

/// Whether a later operation does the same again, or makes an entity that has been given the same name.
fn is_repeated(old: &Proposed, new: &[Proposed]) -> bool {
    let made = |own: &Proposed| {
        let name = own.params["properties"].as_array()?.iter().find(|value| value["type"] == "name")?;
        Some((own.params.get("type")?.clone(), name.clone()))
    };
    let is_same = |new: &Proposed| old.params == new.params || made(old).is_some() && made(old) == made(new);
    new.iter().any(|new| new.op == old.op && is_same(new))
}

/// Takes out of the parameters for one entity what the new operations set, and says whether anything is left.
fn strip(params: &mut Json, new: &[Proposed]) -> bool {
    let own: Vec<&Change> = new.iter().flat_map(changes).filter(|change| params["_id"] == change.entity).collect();
    let is_redone =
        |value: &Json| own.iter().any(|each| value["type"] == each.property || each.action == Action::Delete);
    let has_removals = params["remove"].as_array().is_some_and(|ids| !ids.is_empty());
    let Some(values) = params.get_mut("properties").and_then(Json::as_array_mut) else { return false };
    values.retain(|value| !is_redone(value));
    has_removals || !values.is_empty()
}

/// The waiting operations without the values that the new ones set.
fn without_redone(old: &[Proposed], new: &[Proposed]) -> Vec<Proposed> {
    let is_redone = |change: &Change| {
        let mut later = new.iter().flat_map(changes);
        later
            .any(|own| own.entity == change.entity && (own.property == change.property || own.action == Action::Delete))
    };
    let mut rest = old.to_vec();
    rest.retain_mut(|operation| match operation.params.get_mut("entities").and_then(Json::as_array_mut) {
        Some(entities) => {
            entities.retain_mut(|params| strip(params, new));
            !entities.is_empty()
        }
        None => !changes(operation).any(is_redone) || strip(&mut operation.params, new),
    });
    rest
}

impl Work<'_, '_> {
    pub async fn keep_waiting(&mut self) -> Step<()> {
        let (new, waiting) = (self.toolbox.proposal().to_vec(), &self.conversation.waiting);
        // A model takes "yes" for the request once more.
        let is_waiting = |own: &Proposed| waiting.iter().any(|old| old.op == own.op && old.params == own.params);
        if !new.is_empty() && new.iter().all(is_waiting) {
            self.toolbox.withdraw_all();
            self.progress.remarks.push(say!(self.language(), "how-to-confirm"));
            return Ok(());
        }
        let old: Vec<Proposed> = waiting.iter().filter(|old| !is_repeated(old, &new)).cloned().collect();
        if new.is_empty() || old.is_empty() {
            return Ok(());
        }
        let is_correction = self.agrees("Is the last message a correction of a mistake in the earlier one?").await?;
        // Two values for one property fail their preview, which shows a correction too.
        if !is_correction && self.toolbox.put_first(&old).await?.is_ok() {
            return Ok(());
        }
        let (mut rest, language) = (without_redone(&old, &new), self.language());
        if rest.iter().map(|each| &each.params).eq(old.iter().map(|each| &each.params)) {
            // Another entity or property was meant.
            rest.retain(|old| new.iter().all(|new| new.op != old.op));
        }
        if self.toolbox.put_first(&rest).await?.is_err() {
            rest.clear();
        }
        let gone = waiting.iter().filter(|each| rest.iter().all(|kept| kept.temp_id != each.temp_id));
        let gone = gone
            .filter(|each| new.iter().all(|own| own.params != each.params))
            .filter_map(|each| each.description.as_ref());
        self.progress.remarks.extend(gone.map(|line| say!(language, "waiting-dropped", change = line)));
        Ok(())
    }
}
