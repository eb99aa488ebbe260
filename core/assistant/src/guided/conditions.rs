//! Filters, for a question and for a change to many entities.

use abiline_engine::host::Mark;
use abiline_engine::{EntityType, Kind, Value};
use serde_json::{Map, Value as Json, json};

use super::edit::parameter;
use super::shape::Shape;
use super::values::Given;
use super::{Call, Guide, Step, Stop};
use crate::grounding::lexicon::Class;
use crate::grounding::{Span, overlap};

const LACKING: Class = Class("without no missing lack lacks", "ilma puudub pole");

pub(super) struct Condition<'a> {
    pub span: Span,
    property: &'a str,
    comparison: &'static str,
    value: Value,
    /// It could also be a value to set.
    pub as_given: Option<Given<'a>>,
}

impl Condition<'_> {
    pub fn property(&self) -> &str {
        self.property
    }
}

/// The conditions as the search tool and a bulk change take them.
pub(super) fn filter(conditions: &[Condition<'_>]) -> Json {
    let mut filter = Map::new();
    for Condition { property, comparison, value, .. } in conditions {
        let field = value.field().unwrap_or("string");
        let operand = value.day().map_or_else(|| json!(value)[field].take(), |day| day.to_string().into());
        let (field, comparison, operand) = match (*comparison, value.boolean) {
            ("exists", _) => ("_id", "exists", operand),
            // A yes-or-no property that was never set is not a yes.
            ("eq", Some(false)) => (field, "ne", true.into()),
            (comparison, _) => (field, comparison, operand),
        };
        let tests = filter.entry(format!("{property}.{field}")).or_insert_with(|| json!({}));
        match (comparison, tests.as_object_mut().and_then(|tests| tests.remove("eq").filter(|_| comparison == "eq"))) {
            ("eq", Some(first)) => tests["in"] = json!([first, operand]),
            _ => tests[comparison] = operand,
        }
    }
    filter.into()
}

impl<'a> Guide<'a, '_> {
    /// Fails with a question if a name in the message is nowhere in the type's entities.
    pub(super) async fn conditions(&mut self, entity_type: &'a EntityType) -> Step<Vec<Condition<'a>>> {
        let mut given = Vec::new();
        self.assign(entity_type, self.clues(entity_type, false), &mut given).await?;
        self.check_references(&given)?;
        let facts = &self.facts;
        let mut conditions: Vec<Condition> = Vec::new();
        for mut given in given {
            let is_ordered = matches!(given.definition.kind, Kind::Number | Kind::Date | Kind::Datetime);
            let before = |span: &Span| span.start.checked_sub(1).map_or("", |index| facts.words[index].folded.as_str());
            let ends_range = conditions
                .last()
                .filter(|first| before(&first.span) == "between" && first.span.end + 1 == given.span.start);
            if let Some(first) = ends_range.and_then(|first| entity_type.definition(first.property)) {
                given.definition = first;
            }
            let comparison = match facts.comparison(&given.span).filter(|_| is_ordered) {
                _ if ends_range.is_some() => "lte",
                Some((comparison, _)) => comparison,
                None if before(&given.span) == "between" => "gte",
                None if given.value.boolean.is_none() && facts.is_negated(&given.span) => "ne",
                None => "eq",
            };
            let as_given = (comparison == "eq" && given.definition.is_writable()).then(|| given.clone());
            conditions.push(Condition {
                span: given.span,
                property: &given.definition.name,
                comparison,
                value: given.value,
                as_given,
            });
        }
        let plain = |span: &Span, property, comparison, value| Condition {
            span: span.clone(),
            property,
            comparison,
            value,
            as_given: None,
        };
        for mention in &facts.entities {
            if !conditions.iter().any(|condition| mention.overlaps(&condition.span)) {
                let entity = self.only(mention)?;
                let known = self.known_as(entity_type, &mention.span, true).await?;
                conditions.push(match known {
                    Some((definition, stored)) => plain(&mention.span, &definition.name, "eq", stored.into()),
                    None => plain(&mention.span, "_parent", "eq", Value::from(entity.id())),
                });
            }
        }
        for mention in facts.properties(entity_type).into_iter().filter(|mention| mention.what.kind != Kind::Boolean) {
            if facts.words[..mention.span.start].iter().rev().take(2).any(|word| word.is(LACKING)) {
                conditions.push(plain(&mention.span, &mention.what.name, "exists", false.into()));
            }
        }
        for span in self.leftovers(Some(entity_type)).into_iter().filter(|span| span.start > 0) {
            let is_marked = facts.is_marked(&span);
            let known = match self.known_as(entity_type, &span, true).await? {
                None => self.known_as(entity_type, &span, false).await?.filter(|(definition, _)| {
                    is_marked || definition.kind == Kind::String && definition.name != "name"
                }),
                whole => whole,
            };
            match known {
                Some((definition, text)) => conditions.push(plain(
                    &span,
                    &definition.name,
                    if text.starts_with('/') { "regex" } else { "eq" },
                    text.into(),
                )),
                None if is_marked && !self.is_assigned(entity_type, &span) => return self.not_found(),
                None => {}
            }
        }
        conditions.sort_by_key(|condition| condition.span.start);
        Ok(conditions)
    }

    fn is_assigned(&self, entity_type: &'a EntityType, span: &Span) -> bool {
        !self.facts.is_question()
            && self.named_texts(entity_type, &[], false).iter().any(|text| overlap(&text.span, span))
    }

    pub(super) async fn change_many(&mut self, shape: &Shape) -> Step<Vec<Call>> {
        let entity_type = self.facts.types.first().ok_or(Stop::Lost)?.what;
        let mut conditions = self.conditions(entity_type).await?;
        // The new value is the one after "to" or "as", and otherwise the last that compares nothing.
        let is_assigned =
            |span: &Span| span.start > 0 && matches!(self.facts.words[span.start - 1].folded.as_str(), "to" | "as");
        let candidates = || conditions.iter().enumerate().filter(|(_, condition)| condition.as_given.is_some());
        let place = candidates()
            .find(|(_, condition)| is_assigned(&condition.span))
            .or(candidates().next_back())
            .map(|(place, _)| place);
        let given = place.and_then(|place| conditions.remove(place).as_given);
        let (Some(given), false) = (given, conditions.is_empty()) else {
            return self.say("Which of them should change, and to what?", "Milliseid neist tuleks muuta ja milleks?");
        };
        let values = json!([parameter(given.definition, &given.value, self.facts.language)]);
        Ok(vec![shape.call([
            (Mark::Type, json!(entity_type.name)),
            (Mark::Filter, filter(&conditions)),
            (Mark::PropertyValue, values),
        ])])
    }
}
