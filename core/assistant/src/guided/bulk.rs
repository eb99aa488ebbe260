//! Filling in an operation that gives values to all that a filter finds.

use abiline_engine::EntityType;
use abiline_engine::host::Mark;
use serde_json::{Map, Value as Json, json};

use super::conditions::{Condition, Test};
use super::shape::Shape;
use super::values::{operand, parameter};
use super::{Call, Guide, Step, Stop};
use crate::grounding::lexicon::{ALL, Class};
use crate::grounding::{Literal, overlap};

fn filter(conditions: &[Condition<'_>]) -> Map<String, Json> {
    let mut filter = Map::new();
    for Condition { definition, test, .. } in conditions {
        let (field, comparison, operand) = match test {
            Test::Missing => ("_id", "exists", false.into()),
            Test::Contains(text) => ("string", "regex", format!("/{}/i", regex::escape(text)).into()),
            // A yes-or-no property that was never set is not a yes.
            Test::Compare("eq", value) if value.boolean == Some(false) => ("boolean", "ne", true.into()),
            Test::Compare(comparison, value) => (value.field().unwrap_or("string"), *comparison, operand(value)),
        };
        let tests = filter.entry(format!("{}.{field}", definition.name)).or_insert_with(|| json!({}));
        let earlier = |key: &str| tests.as_object_mut().filter(|_| comparison == "eq")?.remove(key);
        match ["eq", "in"].into_iter().find_map(earlier) {
            Some(Json::Array(earlier)) => tests["in"] = earlier.into_iter().chain([operand]).collect(),
            Some(first) => tests["in"] = json!([first, operand]),
            None => tests[comparison] = operand,
        }
    }
    filter
}

impl<'a> Guide<'a, '_> {
    /// The type of which many entities are meant, if the message has both something to pick them by and a value.
    pub(super) fn bulk_type(&self) -> Option<&'a EntityType> {
        let facts = &self.facts;
        let named =
            facts.types.iter().filter(|m| self.is_plural(m) || facts.follows(m.span.start, 5, ALL)).map(|m| m.what);
        let is_implied = |each: &&EntityType| facts.choices(each).iter().any(|m| facts.follows(m.span.start, 3, ALL));
        let has_enough = |each: &&'a EntityType| {
            let is_placed = facts.entities.iter().any(|mention| mention.what[0].type_name() != each.name);
            let clues =
                self.clues(each, false).len() + usize::from(self.has_name(Some(each)) || self.names_vocabulary());
            clues.max(usize::from(is_placed) + self.clues(each, true).len()) >= 2 || clues > 0 && facts.has(ALL)
        };
        let is_single =
            |each: &EntityType| facts.entities.iter().any(|m| m.what[0].type_name() == each.name && !facts.is_weak(m));
        named.chain(facts.data_types().filter(is_implied)).filter(|each| !is_single(each)).find(has_enough)
    }

    pub(super) async fn change_many(&mut self, shape: &Shape) -> Step<Vec<Call>> {
        let entity_type = self.bulk_type().ok_or(Stop::Lost)?;
        if self.names_vocabulary() {
            return self.say(
                "A term can be used in a question, and not yet in a change. Please spell out its condition.",
                "Terminit saab kasutada küsimuses, kuid mitte muudatuses. Palun kirjuta tingimus välja.",
            );
        }
        self.facts.keep_entities(|facts, m| !facts.is_weak(m) || m.what[0].type_name() != entity_type.name);
        if self
            .facts
            .literals
            .iter()
            .any(|literal| matches!(literal.what, Literal::Number(_)) && self.is_relative(&literal.span))
        {
            return self.say(
                "A change to many entities gives them all one value. To move each by an amount, name them.",
                "Hulgimuudatus annab kõigile sama väärtuse. Et igaüht mingi suuruse võrra muuta, nimeta need.",
            );
        }
        let is_assigned = |start: usize| self.facts.follows(start, 1, Class("to as", ""));
        let text = self.named_texts(entity_type, None).into_iter().find(|text| is_assigned(text.span.start));
        let mut conditions = self.conditions(entity_type, &Vec::from_iter(text.iter().map(|t| t.span.clone()))).await?;
        let facts = &self.facts;
        let mut used: Vec<_> =
            conditions.iter().map(|c| c.span.clone()).chain(text.iter().map(|t| t.span.clone())).collect();

        // The new value is the one after "to" or "as", and otherwise the last that compares nothing.
        let settable = conditions.iter().enumerate().filter_map(|(place, condition)| match &condition.test {
            Test::Compare("eq", value) => Some((place, condition.span.start, condition.definition, value.clone())),
            _ => None,
        });
        let settable = settable.max_by_key(|&(place, start, ..)| (facts.follows(start, 1, Class("to as", "")), place));
        let given = text.map(|text| (text.definition, text.value)).or_else(|| {
            settable.map(|(place, _, definition, value)| (conditions.remove(place), (definition, value)).1)
        });
        let mut filter = filter(&conditions);
        if let Some(place) = facts.entities.iter().find(|mention| !used.iter().any(|span| mention.overlaps(span))) {
            filter.insert("_parent.reference".into(), json!(self.only(place)?.id()));
            used.push(place.span.clone());
        }
        // A name that is passed over would make the change reach more entities than were meant.
        let unknown = self.leftovers(Some(entity_type)).into_iter().filter(|phrase| facts.is_marked(phrase));
        if let Some(phrase) = unknown.into_iter().find(|phrase| !used.iter().any(|span| overlap(span, phrase))) {
            return self.not_found_at(&phrase);
        }
        let (Some((definition, value)), false) = (given, filter.is_empty()) else {
            return self.say("Which of them should change, and to what?", "Milliseid neist tuleks muuta ja milleks?");
        };
        Ok(vec![shape.call([
            (Mark::Type, json!(entity_type.name)),
            (Mark::Filter, filter.into()),
            (Mark::PropertyValue, json!([parameter(definition, &value, facts.language)])),
        ])])
    }
}
