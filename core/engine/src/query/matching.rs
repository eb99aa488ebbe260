//! A query, run in memory. A property test holds this against MongoDB.

use super::{Comparison, Condition, Operand, Part, Query, Test};
use crate::model::{Caller, Entity, Sharing, Value, View, day_of};

pub(super) fn read(part: &Part, value: &Value) -> Option<Operand> {
    let text = |text: &Option<String>| text.clone().map(Operand::String);
    let extra = || value.extra.as_ref()?.get(part.name());
    match part {
        Part::Id => value.id.map(Operand::Id),
        Part::String => text(&value.string),
        Part::Number => value.number.map(Operand::Number),
        Part::Boolean => value.boolean.map(Operand::Boolean),
        Part::Reference => value.reference.map(Operand::Id),
        Part::Date => value.date.map(Operand::Instant),
        Part::Datetime => value.datetime.map(Operand::Instant),
        Part::Language => text(&value.language),
        Part::EntityType => text(&value.entity_type),
        Part::PropertyType => text(&value.property_type),
        Part::Filename | Part::Filetype => extra()?.as_str().map(|text| Operand::String(text.to_owned())),
        Part::Filesize => extra()?.as_f64().map(Operand::Number),
    }
}

impl Condition {
    fn holds(&self, view: &View) -> bool {
        let passes = |found: Operand| match (&self.test, &found) {
            (Test::Exists, _) => true,
            (Test::OneOf(choices), _) => choices.contains(&found),
            (Test::OnDays(days), Operand::Instant(instant)) => days.iter().any(|day| day_of(*day) == day_of(*instant)),
            (Test::Compare(Comparison::Greater, bound), _) => found > *bound,
            (Test::Compare(Comparison::AtLeast, bound), _) => found >= *bound,
            (Test::Compare(Comparison::Less, bound), _) => found < *bound,
            (Test::Compare(Comparison::AtMost, bound), _) => found <= *bound,
            (Test::Matches(pattern), Operand::String(text)) => pattern.is_match(text),
            _ => false,
        };
        let values = self.properties().flat_map(|property| view.values(property));
        values.filter_map(|value| read(&self.part, value)).any(passes) != self.negated
    }
}

impl Query {
    /// The type, if it finds all of one type and nothing else.
    #[doc(hidden)]
    pub fn whole_type(&self) -> Option<&str> {
        let [Condition { property, others, part: Part::String, test: Test::OneOf(choices), negated: false }] =
            &self.conditions[..]
        else {
            return None;
        };
        let [Operand::String(name)] = &choices[..] else { return None };
        let is_narrowed = !self.words.is_empty() || self.sample || self.rebuilt_since.is_some();
        (property == "_type" && others.is_empty() && !is_narrowed).then_some(name)
    }

    /// Only the entities that have one of these values, which are of one kind. Nothing for a kind that no filter tests.
    pub(crate) fn having_any(mut self, property: &str, values: &[&Value]) -> Option<Self> {
        let (_, part) =
            Part::NAMED.into_iter().find(|(name, _)| values.first().and_then(|own| own.field()) == Some(name))?;
        let test = Test::OneOf(values.iter().filter_map(|value| read(&part, value)).collect());
        self.conditions.push(Condition {
            property: property.to_owned(),
            others: Vec::new(),
            part,
            test,
            negated: false,
        });
        Some(self)
    }

    /// The caller's view of `entity`, if it passes the filters and has the search words.
    pub(crate) fn select(&self, entity: &Entity, caller: Caller) -> Option<View> {
        let view = entity.view(caller)?;
        let has_words = || {
            let level = entity.sharing.filter(|_| view.right().is_none()).unwrap_or(Sharing::Private);
            let (_, terms) = entity.search.terms().find(|(view, _)| *view == level).unwrap_or_default();
            self.words.iter().all(|word| terms.iter().any(|term| word.finds(term)))
        };
        let passes = self.conditions.iter().all(|condition| condition.holds(&view));
        (passes && (self.words.is_empty() || has_words())).then_some(view)
    }
}
