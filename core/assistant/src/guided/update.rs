//! Filling in an operation that gives values to an existing entity.

use abiline_engine::host::Mark;
use abiline_engine::{Definition, EntityType, Kind, Value, View};
use serde_json::json;

use super::shape::{Form, Shape};
use super::subject::Named;
use super::texts::name_parts;
use super::values::{Clue, Given, is_same, is_text, parameter, prefer};
use super::{Call, Guide, Step, Stop};
use crate::grounding::lexicon::{ADDITIVE, ASSIGNING, Class};
use crate::grounding::{Literal, Span, overlap};

const RENAMING: Class = Class("rename renamed retitle called named titled", "nimeta nimega");
const MORE: Class = Class("another more extra additional", "juurde veel");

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

    /// A phrase that is given to the subject without a word of which property it is for.
    fn loose_text(&self, entity_type: &'a EntityType, subject: &View) -> Option<Span> {
        let facts = &self.facts;
        let end = self.spans_of(subject).last().map_or(0, |span| span.end);
        let is_to = |index: &usize| {
            *index >= end
                && facts.is_open(*index)
                && (facts.words[*index].folded == "to" || facts.words[*index].is(RENAMING))
        };
        let assigned = (0..facts.words.len()).find(is_to).and_then(|index| facts.assigned_after(index, &[]));
        let is_new =
            |span: &Span| !facts.words[span.start].is_grammatical && !facts.entities.iter().any(|m| m.overlaps(span));
        let marked = self.leftovers(Some(entity_type)).into_iter().find(|phrase| facts.is_marked(phrase));
        assigned.filter(|span| is_new(span) && (facts.is_marked(span) || span.len() <= 3)).or(marked)
    }

    /// A phrase that other entities of the type have as a value, and this one does not.
    pub(super) async fn known_value(&self, subject: &View) -> Step<Option<Given<'a>>> {
        let Some(entity_type) = self.facts.type_of(subject) else { return Ok(None) };
        for span in self.leftovers(Some(entity_type)).into_iter().filter(|span| span.len() <= 3).take(4) {
            if let Some((definition, stored)) =
                self.known_as(entity_type, &span).await?.filter(|(d, _)| d.name != "name" && d.is_writable())
            {
                let value = Value::from(stored);
                let is_new = !subject.values(&definition.name).iter().any(|stored| is_same(stored, &value));
                return Ok(is_new.then_some(Given { span, definition, value }));
            }
        }
        Ok(None)
    }

    /// Whether the message has a value for the entity that it does not have yet.
    pub(super) fn brings_value(&self, subject: &View) -> bool {
        let Some(entity_type) = self.facts.type_of(subject) else { return false };
        let is_stored =
            |d: &Definition, value: &Value| subject.values(&d.name).iter().any(|stored| is_same(stored, value));
        let texts = self.named_texts(entity_type, Some(subject));
        let clues = self.clues_for(entity_type, subject, &texts);
        let is_new = |clue: &Clue| {
            self.facts.comparison(&clue.span).is_none_or(|_| self.facts.follows(clue.span.start, 1, Class("to", "")))
                && (clue.options.iter().all(|(d, value)| !is_stored(d, value))
                    || clue.options[0].1.number.is_some() && self.is_relative(&clue.span))
        };
        let has_doubt = self.facts.literals.iter().any(|literal| matches!(literal.what, Literal::Doubt(..)));
        texts.iter().any(|text| !is_stored(text.definition, &text.value))
            || clues.iter().any(is_new)
            || has_doubt
            || texts.is_empty()
                && self.spelt_values(subject).is_empty()
                && self.loose_text(entity_type, subject).is_some()
    }

    /// Whether the message names a property of the entity, and neither a new value nor a stored one to take away.
    pub(super) fn lacks_value(&self, subject: &View) -> bool {
        let Some(entity_type) = self.facts.type_of(subject) else { return false };
        let names_part = self.facts.spans_of_parts(entity_type).any(|span| !self.describes_entity(span));
        let is_restated = !self.facts.choices(entity_type).is_empty() || !self.facts.literals.is_empty();
        (names_part || self.facts.has(RENAMING)) && (is_restated || self.spelt_values(subject).is_empty())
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

    async fn place_loose_text(
        &mut self,
        entity_type: &'a EntityType,
        span: Span,
        subjects: &[Span],
    ) -> Step<Given<'a>> {
        let may_hold =
            |d: &&Definition| d.is_writable() && (is_text(d) || d.kind == Kind::Reference) && !d.name.contains("mail");
        let options: Vec<_> = entity_type.definitions.iter().filter(may_hold).map(|d| (d, ())).collect();
        let (definition, ()) = self.which_property(entity_type, &span, &options).await?;
        let span = self.trim(span, definition, subjects);
        match definition.kind {
            Kind::Reference => self.not_found_at(&span),
            _ => Ok(Given { value: self.facts.text_of(&span).into(), span, definition }),
        }
    }

    /// Whether a number is how much a value changes by.
    pub(super) fn is_relative(&self, span: &Span) -> bool {
        let facts = &self.facts;
        // "We sold 3 drills".
        let counts_subject =
            facts.entities.iter().any(|m| m.span.start == span.end && facts.before(span.end).is_some())
                && !facts.has(Class("have has are left counted now instead", "on"));
        let is_set = facts.follows(span.start, 1, ASSIGNING);
        facts.follows(span.start, 1, Class("by", ""))
            || self.is_increase(span)
            || !is_set && (counts_subject || facts.has(Class("off", "")))
    }

    fn is_increase(&self, span: &Span) -> bool {
        let facts = &self.facts;
        let is_added_to =
            facts.follows(span.start, 1, Class("add", "")) && facts.words[span.end..].iter().any(|w| w.folded == "to");
        facts.follows(span.start, 1, MORE) || facts.words.get(span.end).is_some_and(|word| word.is(MORE)) || is_added_to
    }

    async fn moved(&mut self, current: f64, amount: f64, span: &Span) -> Step<Value> {
        let is_percent = self.facts.text[self.facts.words[span.end - 1].bytes.end..].trim_start().starts_with('%');
        let mut signs = vec![("increase", 1.0), ("decrease", -1.0)];
        prefer(
            &mut signs,
            |(_, sign)| if *sign < 0.0 { self.facts.has(Class("off", "")) } else { self.is_increase(span) },
        );
        let question = format!("\"{:.300}\"\nIs that an increase or a decrease?", self.facts.for_model());
        let (_, sign) = self.dialogue.choose(&question, &signs, |(word, _)| (*word).to_owned()).await?;
        let moved = current + sign * if is_percent { current * amount / 100.0 } else { amount };
        Ok(Value::from((moved * 1e6).round() / 1e6))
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
