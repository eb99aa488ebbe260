//! Values that an entity is given with no word of which property they are for.

use abiline_engine::{Definition, EntityType, Kind, Value, View};

use super::values::{Given, is_stored, is_text, prefer};
use super::{Guide, Step};
use crate::grounding::Span;
use crate::grounding::lexicon::{ADDITIVE, COMMAND, Class, NEGATION};

pub(super) const RENAMING: Class = Class("rename renamed retitle called named titled", "nimeta nimega");
const STATING: Class = Class("it that is be", "on");

impl<'a> Guide<'a, '_> {
    /// A phrase that is given to the subject without a word of which property it is for.
    pub(super) fn loose_text(&self, entity_type: &'a EntityType, subject: &View) -> Option<Span> {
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
        // "It's purple now" gives a value to the text that was just spoken of.
        let is_spoken_of = facts.entities.is_empty()
            && entity_type.definitions.iter().any(|d| is_text(d) && self.was_named(entity_type, d));
        let is_stated = |phrase: &Span| is_spoken_of && phrase.len() <= 2 && facts.follows(phrase.start, 1, STATING);
        (assigned.filter(|span| is_new(span) && (facts.is_marked(span) || span.len() <= 3)))
            .or(marked)
            .or_else(|| self.added_item(subject))
            .or_else(|| self.leftovers(Some(entity_type)).into_iter().rfind(is_stated))
    }

    /// What an entity that has a list of texts "also" has.
    pub(super) fn added_item(&self, subject: &View) -> Option<Span> {
        let (facts, own) = (&self.facts, self.facts.type_of(subject)?);
        let is_added = facts.has(Class("also too well", "")) && !facts.has(COMMAND) && !facts.has(NEGATION);
        let has_list = own.definitions.iter().any(|d| d.list && is_text(d)) && !self.names_part_of(subject);
        let is_object = |phrase: &Span| phrase.len() <= 3 && facts.follows(phrase.start, 2, Class("with has to", ""));
        self.leftovers(Some(own)).into_iter().rfind(is_object).filter(|_| is_added && has_list)
    }

    pub(super) async fn place_loose_text(
        &mut self,
        entity_type: &'a EntityType,
        span: Span,
        subjects: &[Span],
    ) -> Step<Given<'a>> {
        let may_hold =
            |d: &&Definition| d.is_writable() && (is_text(d) || d.kind == Kind::Reference) && !d.name.contains("mail");
        let mut options: Vec<_> = entity_type.definitions.iter().filter(may_hold).map(|d| (d, ())).collect();
        prefer(&mut options, |(d, ())| self.was_named(entity_type, d));
        prefer(&mut options, |(d, ())| d.list && is_text(d) && self.facts.has(ADDITIVE));
        // To be moved somewhere is not to be renamed.
        prefer(&mut options, |(d, ())| d.name != "name" || !self.facts.has(Class("move moved moving moves", "")));
        let (definition, ()) = self.which_property(entity_type, &span, &options).await?;
        let span = self.trim(span, definition, subjects);
        match definition.kind {
            Kind::Reference => self.not_found_at(&span),
            _ => Ok(Given { value: self.facts.text_of(&span).into(), span, definition }),
        }
    }

    /// A phrase that other entities of the type have as a value, and this one does not.
    pub(super) async fn known_value(&self, subject: &View) -> Step<Option<Given<'a>>> {
        let Some(entity_type) = self.facts.type_of(subject) else { return Ok(None) };
        for span in self.leftovers(Some(entity_type)).into_iter().filter(|span| span.len() <= 3).take(4) {
            if let Some((definition, stored)) =
                self.known_as(entity_type, &span).await?.filter(|(d, _)| d.name != "name" && d.is_writable())
            {
                let value = Value::from(stored);
                let is_new = !is_stored(subject, definition, &value);
                return Ok(is_new.then_some(Given { span, definition, value }));
            }
        }
        Ok(None)
    }

    /// What an entity could be marked as, if the message says that in words of its own: "it is fixed, tick it off".
    pub(super) fn states(&self, subject: &View) -> Vec<(&'a Definition, Value)> {
        let Some(own) = self.facts.type_of(subject).filter(|_| self.facts.has(Class("mark tick", "margi"))) else {
            return Vec::new();
        };
        let of = |d: &'a Definition| {
            let choices =
                d.set.iter().filter(move |_| d.name.contains("stat")).map(|choice| Value::from(choice.as_str()));
            choices.chain((d.kind == Kind::Boolean).then(|| true.into())).map(move |value| (d, value))
        };
        let is_new = |(d, value): &(&Definition, Value)| !is_stored(subject, d, value);
        let is_described = !self.leftovers(Some(own)).is_empty() && !self.facts.has(NEGATION);
        own.definitions
            .iter()
            .filter(|d| is_described && d.is_writable())
            .flat_map(of)
            .filter(is_new)
            .take(20)
            .collect()
    }

    pub(super) async fn choose_state(&mut self, entity_type: &EntityType, subject: &View) -> Step<Given<'a>> {
        let statement = |(d, value): &(&Definition, Value)| match value.boolean {
            Some(_) => format!("UPDATE {} SET {} = TRUE", entity_type.name, d.name),
            None => format!("UPDATE {} SET {} = '{value}'", entity_type.name, d.name),
        };
        let (definition, value) =
            self.dialogue.choose(&self.facts.for_model(), &self.states(subject), statement).await?;
        Ok(Given { span: 0..1, definition, value })
    }
}
