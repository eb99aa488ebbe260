//! Filling in an operation that gives values to an existing entity.

use abiline_engine::host::Mark;
use abiline_engine::{Definition, EntityType, Kind, Value, View};
use serde_json::json;

use super::shape::{Form, Shape};
use super::subject::Named;
use super::texts::name_parts;
use super::unnamed::RENAMING;
use super::values::{Clue, Given, is_same, is_stored, parameter, prefer};
use super::{Call, Guide, Step, Stop};
use crate::grounding::lexicon::{ADDITIVE, ASSIGNING, Class};
use crate::grounding::{Literal, Span, overlap};

impl<'a> Guide<'a, '_> {
    /// The values for `subject` that are not free text.
    fn clues_for(&self, entity_type: &'a EntityType, subject: &View, texts: &[Given<'a>]) -> Vec<Clue<'a>> {
        let facts = &self.facts;
        // A property that cannot be written is kept, so that the refusal says why.
        let mut clues = self.clues(entity_type, facts.properties(entity_type).iter().all(|m| m.what.is_writable()));
        let mention = Named { span: self.spans_of(subject).pop().unwrap_or(0..0), what: vec![subject.clone()] };
        let others = self.bystanders(&[mention]);
        let is_value =
            |span: &Span| facts.entities.iter().all(|m| m.span != *span) || others.iter().any(|m| m.span == *span);
        clues.retain(|clue| {
            is_value(&clue.span)
                && !self.describes_entity(&clue.span)
                && !texts.iter().any(|text| overlap(&text.span, &clue.span))
        });
        // "Today we sold it" says when, and sets no date.
        let is_aside = |clue: &Clue| {
            let is_named = |d: &Definition| facts.properties(entity_type).iter().any(|m| m.what.name == d.name);
            let is_day = facts.literals.iter().any(|m| m.span == clue.span && matches!(m.what, Literal::Day(..)));
            is_day
                && !facts.words[clue.span.clone()].iter().any(|word| word.has_digit())
                && !clue.options.iter().any(|(d, _)| is_named(d))
        };
        prefer(&mut clues, |clue| !is_aside(clue));
        clues
    }

    /// Whether the message has a value for the entity that it does not have yet.
    pub(super) fn brings_value(&self, subject: &View) -> bool {
        let Some(entity_type) = self.facts.type_of(subject) else { return false };
        let texts = self.named_texts(entity_type, Some(subject));
        let clues = self.clues_for(entity_type, subject, &texts);
        let is_new = |clue: &Clue| {
            self.facts.comparison(&clue.span).is_none_or(|_| self.facts.follows(clue.span.start, 1, Class("to", "")))
                && (clue.options.iter().all(|(d, value)| !is_stored(subject, d, value))
                    || clue.options[0].1.number.is_some() && self.is_relative(&clue.span))
        };
        let has_doubt = self.facts.literals.iter().any(|literal| matches!(literal.what, Literal::Doubt(..)));
        texts.iter().any(|text| !is_stored(subject, text.definition, &text.value))
            || clues.iter().any(is_new)
            || has_doubt
            || texts.is_empty()
                && self.spelt_values(subject).is_empty()
                && self.loose_text(entity_type, subject).is_some()
    }

    /// Whether a property or an allowed value of the entity's type is named.
    pub(super) fn names_part_of(&self, entity: &View) -> bool {
        let own = self.facts.type_of(entity);
        own.is_some_and(|own| self.facts.spans_of_parts(own).any(|span| !self.describes_entity(span)))
    }

    /// Whether the message names a property of the entity, and neither a new value nor a stored one to take away.
    pub(super) fn lacks_value(&self, subject: &View) -> bool {
        let Some(entity_type) = self.facts.type_of(subject) else { return false };
        let names_part = self.names_part_of(subject);
        let is_restated = !self.facts.choices(entity_type).is_empty() || !self.facts.literals.is_empty();
        (names_part || self.facts.has(RENAMING) || !self.states(subject).is_empty())
            && (is_restated || self.spelt_values(subject).is_empty())
    }

    pub(super) async fn update(&mut self, shape: &Shape) -> Step<Vec<Call>> {
        let (subjects, _) = self.certain_subjects().await?;
        let entity_type = self.facts.type_of(&subjects[0]).ok_or(Stop::Lost)?;
        let last = &subjects[subjects.len() - 1];
        let mut given = self.named_texts(entity_type, Some(last));
        let mut clues = self.clues_for(entity_type, last, &given);
        let spans: Vec<Span> = subjects.iter().flat_map(|subject| self.spans_of(subject)).collect();
        clues.retain(|clue| !spans.contains(&clue.span));
        let loose = self.loose_text(entity_type, last).filter(|_| given.is_empty());
        if let Some(name) = loose.clone().filter(|_| self.facts.has(RENAMING)) {
            let name = name_parts(entity_type).first().map_or(name.clone(), |part| self.trim(name, part, &spans));
            clues.retain(|clue| !overlap(&clue.span, &name));
            given = self.as_name(entity_type, &name);
        }
        self.assign(entity_type, Some(last), clues, &mut given).await?;
        if given.is_empty() && self.facts.properties(entity_type).is_empty() {
            given.extend(self.known_value(last).await?);
        }
        if given.is_empty() {
            match (self.facts.properties(entity_type).first(), loose) {
                (Some(named), Some(span)) if named.what.kind == Kind::Reference => return self.not_found_at(&span),
                (Some(named), _) => return self.ask_for(named.what),
                (None, None) if !self.states(last).is_empty() => {
                    given.push(self.choose_state(entity_type, last).await?)
                }
                (None, None) => return self.say("What should change, and to what?", "Mida tuleks muuta ja milleks?"),
                (None, Some(span)) => given.push(self.place_loose_text(entity_type, span, &spans).await?),
            }
        }
        let mut calls = Vec::new();
        for subject in &subjects {
            calls.extend(self.change_one(shape, subject, &given).await?);
        }
        if calls.is_empty() {
            return self.say(
                "That is how it is already, so there is nothing to change.",
                "See ongi juba nii, nii et muuta pole midagi.",
            );
        }
        Ok(calls)
    }

    /// Decides, for each value, between adding it and replacing a stored one.
    async fn change_one(&mut self, shape: &Shape, subject: &View, given: &[Given<'a>]) -> Step<Vec<Call>> {
        let language = self.facts.language;
        let (mut values, mut replaced, mut surplus) = (Vec::new(), Vec::new(), Vec::new());
        for (place, Given { span, definition, value }) in given.iter().enumerate() {
            let in_language = |stored: &&Value| {
                !definition.multilingual || stored.language.as_deref().is_none_or(|code| code == language.code())
            };
            let stored: Vec<&Value> = subject.values(&definition.name).iter().filter(in_language).collect();
            let value = match (subject.number(&definition.name), value.number) {
                (Some(current), Some(amount)) if self.is_relative(span) => self.moved(current, amount, span).await?,
                _ => value.clone(),
            };
            // The old value of "from 20 to 22" falls out here.
            let is_repeat =
                given[..place].iter().any(|other| other.definition.name == definition.name && other.value == value);
            if is_repeat || stored.iter().any(|stored| is_same(stored, &value)) {
                continue;
            }
            let is_kept = |stored: &Value| definition.list && given.iter().any(|other| is_same(stored, &other.value));
            let spelt = self.spelt_values(subject);
            let mut old: Vec<&Value> = stored.iter().copied().filter(|stored| spelt.contains(stored)).collect();
            // A list is replaced only where the message says what it is to be.
            let first =
                given.iter().find(|other| other.definition.name == definition.name).map_or(span, |first| &first.span);
            let replaces = self.facts.follows(first.start, 1, ASSIGNING)
                || self.facts.has(Class("instead replace not only over set change", "asemel"));
            if definition.list && (self.facts.has(ADDITIVE) || !replaces) {
                old.clear();
            } else if old.is_empty() {
                old = stored.into_iter().filter(|stored| !is_kept(stored)).collect();
            }
            let mut old: Vec<_> =
                old.iter().filter_map(|stored| stored.id).filter(|id| !replaced.contains(id)).collect();
            let mut parameter = parameter(definition, &value, language);
            if !old.is_empty() {
                parameter["valueId"] = json!(old[0]);
                replaced.push(old.remove(0));
            }
            surplus.extend(old);
            values.push(parameter);
        }
        surplus.sort();
        surplus.dedup();
        surplus.retain(|id| !replaced.contains(id));
        let remover = self.shapes.iter().find(|shape| shape.form() == Form::StoredValue);
        let removals = surplus.iter().filter_map(|id| Some(remover?.call([(Mark::Value, json!(id))])));
        let change = (!values.is_empty())
            .then(|| shape.call([(Mark::Entity, json!(subject.id())), (Mark::PropertyValue, values.into())]));
        Ok(change.into_iter().chain(removals).collect())
    }
}
