//! Filling in an operation that takes one stored value.

use abiline_engine::host::{Mark, is_protected};
use abiline_engine::{Kind, Value, View};
use serde_json::json;

use super::shape::Shape;
use super::{Call, Guide, Step};
use crate::grounding::lexicon::{COMMAND, Class, NEGATION};

impl Guide<'_, '_> {
    /// The values that somebody has entered, of the properties that are named or of all.
    fn entered<'v>(&self, subject: &'v View, only_named: bool) -> impl Iterator<Item = &'v Value> {
        let named = self.facts.type_of(subject).map_or(&[][..], |own| self.facts.properties(own));
        let is_meant = move |name: &str| {
            !is_protected(name) && if only_named { named.iter().any(|m| m.what.name == name) } else { name != "name" }
        };
        subject
            .properties()
            .filter(move |(name, _)| is_meant(name))
            .flat_map(|(_, values)| values)
            .filter(|value| value.id.is_some())
    }

    /// The stored values that the message spells out.
    pub(super) fn spelt_values<'v>(&self, subject: &'v View) -> Vec<&'v Value> {
        let facts = &self.facts;
        let is_named = |value: &Value| {
            let others = facts.entities.iter().filter(|m| !facts.is_owner(&m.span) && !self.describes_entity(&m.span));
            others.flat_map(|mention| &mention.what).any(|entity| Some(entity.id()) == value.reference)
        };
        let is_spelt = |text: &String| {
            let found = facts.locate([((), vec![text.as_str()])].into_iter().filter(|_| text.len() < 200), false);
            found.iter().any(|mention| !self.describes_entity(&mention.span))
                || facts
                    .phrases(&[], true)
                    .iter()
                    .any(|phrase| facts.is_marked(phrase) && facts.text_of(phrase) == *text)
        };
        let is_meant = |value: &&Value| {
            is_named(value) || value.reference.is_none() && value.string.as_ref().is_some_and(is_spelt)
        };
        let of_named: Vec<&Value> = self.entered(subject, true).filter(is_meant).collect();
        // "child seat" is a value, although "seats" is a property.
        let is_longer = |value: &&Value| {
            self.entered(subject, true).next().is_none() || value.reference.is_none() && value.to_string().contains(' ')
        };
        if of_named.is_empty() {
            self.entered(subject, false).filter(is_meant).filter(is_longer).collect()
        } else {
            of_named
        }
    }

    /// Whether the message gives an order, or says no in the same breath as a property or a value. A remark does neither.
    fn takes_away(&self, subject: &View) -> bool {
        let (facts, values) = (&self.facts, self.spelt_values(subject));
        let texts = facts.locate(values.iter().filter_map(|value| Some(((), vec![value.string.as_deref()?]))), false);
        let others =
            facts.entities.iter().filter(|m| values.iter().any(|value| value.reference == Some(m.what[0].id())));
        let named = facts.type_of(subject).into_iter().flat_map(|own| facts.spans_of_parts(own));
        let starts: Vec<usize> =
            texts.iter().map(|m| &m.span).chain(others.map(|m| &m.span)).chain(named).map(|span| span.start).collect();
        let is_unbroken = |a: usize, b: usize| (a.min(b) + 1..=a.max(b)).all(|index| facts.before(index).is_some());
        let is_denial = |index: usize| {
            facts.words[index].is(NEGATION)
                || facts.words[index].is(Class("off out longer left stopped lost without blank empty", ""))
        };
        facts.has(COMMAND)
            || !starts.contains(&0)
                && facts.words.first().is_some_and(|verb| verb.is_plain() && !verb.is_grammatical && facts.is_open(0))
            || (0..facts.words.len())
                .any(|index| is_denial(index) && starts.iter().any(|&start| is_unbroken(start, index)))
    }

    /// The values that the message points at, by spelling them out or by naming their property.
    pub(super) fn stored_values<'v>(&self, subject: &'v View) -> Vec<&'v Value> {
        let named = self.facts.type_of(subject).map_or(&[][..], |own| self.facts.properties(own));
        let is_only_flag = !named.is_empty() && named.iter().all(|mention| mention.what.kind == Kind::Boolean);
        match self.spelt_values(subject) {
            // A message that brings a value of its own is not about taking one away.
            _ if self.brings_value(subject) || is_only_flag || !self.takes_away(subject) => Vec::new(),
            spelt if spelt.is_empty() && !named.is_empty() => self.entered(subject, true).collect(),
            spelt => spelt,
        }
    }

    pub(super) async fn pick_stored_values(&mut self, shape: &Shape) -> Step<Vec<Call>> {
        let (subjects, _) = self.certain_subjects().await?;
        let ids = subjects.iter().flat_map(|subject| self.stored_values(subject)).map(|value| value.id);
        Ok(ids.map(|id| shape.call([(Mark::Value, json!(id))])).collect())
    }
}
