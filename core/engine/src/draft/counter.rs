//! A counter's next value.
//!
//! In Entu it follows the highest number under that name in the whole database. Any member can define a type, so they
//! could read a hidden maximum or move somebody else's sequence. Here only counters count, and two share a sequence
//! only if they start alike and those who defined them trust each other.

use super::Draft;
use crate::catalogue::{Definition, EntityType, Kind};
use crate::error::{Error, Result};
use crate::model::{Caller, Id, Right, Value, number_text};
use crate::query::Query;

/// Up to here, every whole number can be told from the next.
const MAX_COUNT: f64 = 9_007_199_254_740_991.0;

impl Draft {
    /// By the stamp of its `_type`, which stays when that person is deleted. Entu's own rows name nobody.
    fn definer(&self, definition: Id) -> Caller {
        let person = self.rows_of(definition, "_type").first().and_then(|row| row.created.by);
        person.map_or(Caller::Operator, Caller::Person)
    }

    fn share_a_sequence(&self, one: Id, other: Id) -> bool {
        let is_administrator = |caller| self.state.catalogue.is_administrator(caller);
        let may_edit = |caller, id| self.built(id).is_some_and(|entity| entity.right_of(caller) >= Some(Right::Editor));
        let (first, second) = (self.definer(one), self.definer(other));
        first == second
            || (is_administrator(first) && is_administrator(second))
            || (may_edit(first, other) && may_edit(second, one))
    }

    /// The types whose counters share a sequence with this one, its own among them.
    async fn sequence_of(&self, counter: &Definition) -> Result<Vec<Id>> {
        let first = |own: &Definition| own.default_value(self.now).ok().flatten();
        let is_alike = |other: &&Definition| other.kind == Kind::Counter && first(other) == first(counter);
        let namesake = |each: &EntityType| Some((each.id, each.definition(&counter.name).filter(is_alike)?.id()?));
        let mut counters: Vec<(Id, Id)> = self.state.catalogue.types().filter_map(namesake).collect();
        if counters.len() > 1 {
            self.base.load_rows(&counters.iter().map(|&(_, definition)| definition).collect::<Vec<_>>()).await?;
            counters.retain(|&(_, other)| counter.id().is_some_and(|own| self.share_a_sequence(own, other)));
        }
        Ok(counters.into_iter().map(|(entity_type, _)| entity_type).collect())
    }

    pub(super) async fn next_count(&self, entity_type: &EntityType, counter: &Definition) -> Result<Value> {
        let (name, types) = (counter.name.as_str(), self.sequence_of(counter).await?);
        let is_in_sequence = |entity| {
            self.rows_of(entity, "_type").iter().any(|row| row.value.reference.is_some_and(|id| types.contains(&id)))
        };
        let pending = self.state.journal.iter().filter(|entry| entry.added).map(|entry| &entry.row);
        let pending = pending.filter(|row| row.property == name && is_in_sequence(row.entity));
        let mut values: Vec<Value> = pending.map(|row| row.value.clone()).collect();
        values.extend(self.base.highest_count(name, &types).await?);
        if values.is_empty() {
            values = self.highest_plain_numbers(entity_type, name).await?;
        }
        let number = |value: &Value| value.number.unwrap_or(0.0);
        let highest = values.into_iter().max_by(|a, b| number(a).total_cmp(&number(b)));
        if highest.as_ref().is_some_and(|value| number(value) >= MAX_COUNT) {
            return Err(Error::conflict(format!("The counter `{name}` has reached {MAX_COUNT}, and cannot count on")));
        }
        let first = counter.default_value(self.now).ok().flatten().filter(|_| highest.is_none());
        Ok(first.unwrap_or_else(|| count_on(highest)))
    }

    /// A property that held numbers before it became a counter goes on from those that the caller can see.
    async fn highest_plain_numbers(&self, entity_type: &EntityType, name: &str) -> Result<Vec<Value>> {
        let numbered = Query::of_type(&entity_type.name).filter(&format!("{name}.number.exists"), "true");
        let Ok(query) = numbered.and_then(|query| query.sort_by(&format!("-{name}.number"))) else {
            return Ok(Vec::new());
        };
        let found = self.find(&query.limit(1)).await?.entities;
        Ok(found.iter().flat_map(|entity| entity.values(name)).cloned().collect())
    }
}

/// The next number, in the place and at the width of the last run of digits in the highest one's text.
fn count_on(highest: Option<Value>) -> Value {
    let highest = highest.unwrap_or_default();
    let number = highest.number.unwrap_or(0.0).floor().max(0.0) + 1.0;
    let text = highest.string.unwrap_or_default();
    let end = text.rfind(|c: char| c.is_ascii_digit()).map_or(text.len(), |last| last + 1);
    let before = text[..end].trim_end_matches(|c: char| c.is_ascii_digit());
    let string = format!("{before}{:0>width$}{}", number_text(number), &text[end..], width = end - before.len());
    Value { number: Some(number), ..string.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_counter_keeps_the_text_around_its_number() {
        let after = |text: &str, number| count_on(Some(Value { number: Some(number), ..text.into() })).to_string();
        assert_eq!(after("INV-1003", 1003.0), "INV-1004");
        assert_eq!(after("2026/0099 ä", 99.0), "2026/0100 ä");
        assert_eq!(count_on(None).to_string(), "1");
    }
}
