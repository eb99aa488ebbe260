//! Values that are free text, and so have no form that shows where they start and end.

use std::collections::hash_map::Entry;

use abiline_engine::{Definition, EntityType, Formula, Kind, Query, View};
use regex::Regex;

use super::subject::any;
use super::values::{Given, is_text};
use super::{Guide, Step};
use crate::grounding::lexicon::{ADDITIVE, ARTICLE, COMMAND, Class, PREPOSITION, TELLING};
use crate::grounding::{Literal, Mention, Span, Word, overlap, singular};

const SAMPLED: usize = 100;

/// The properties that an entity's name goes into: `name`, or those that its formula joins.
pub(super) fn name_parts(entity_type: &EntityType) -> Vec<&Definition> {
    let writable =
        |name: &str| entity_type.definition(name).filter(|definition| definition.is_writable() && is_text(definition));
    match entity_type.definition("name").map(|name| name.formula.as_deref().map(Formula::parse)) {
        Some(Some(formula)) => {
            formula.iter().flat_map(Formula::fields).filter_map(|field| writable(field.own_property()?)).collect()
        }
        Some(None) => writable("name").into_iter().collect(),
        None => entity_type.definitions.iter().filter_map(|definition| writable(&definition.name)).take(1).collect(),
    }
}

impl<'a> Guide<'a, '_> {
    /// A name as the values of its parts: the last word of a person's is the surname.
    pub(super) fn as_name(&self, entity_type: &'a EntityType, span: &Span) -> Vec<Given<'a>> {
        let (parts, text) = (name_parts(entity_type), self.facts.text_of(span));
        let words: Vec<&str> = text.rsplitn(parts.len(), ' ').collect();
        let given = |(definition, word): (_, &&str)| Given { span: span.clone(), definition, value: (*word).into() };
        parts.into_iter().zip(words.iter().rev()).map(given).collect()
    }

    /// The text that goes with each text property that is named: after "to" or a colon, or else the nearest phrase.
    pub(super) fn named_texts(&self, entity_type: &'a EntityType, subject: Option<&View>) -> Vec<Given<'a>> {
        let facts = &self.facts;
        let subjects = subject.map(|subject| self.spans_of(subject)).unwrap_or_default();
        let named = facts.properties(entity_type);
        let clues = self.clues(entity_type, true);
        let mut stops: Vec<Span> = facts.spans_of_parts(entity_type).cloned().collect();
        stops.extend(clues.iter().filter(|_| subject.is_none()).map(|clue| clue.span.clone()));
        let mut given: Vec<Given> = Vec::new();
        for Mention { span: at, what: definition } in named.iter().filter(|mention| is_text(mention.what)) {
            let is_contact = |clue: &super::values::Clue| {
                clue.options.iter().any(|(d, _)| d.name == definition.name)
                    && definition.kind == Kind::String
                    && facts.literals.iter().any(|m| m.span == clue.span && matches!(m.what, Literal::Contact(_)))
            };
            if given.iter().any(|other| overlap(&other.span, at) || other.definition.name == definition.name)
                || clues.iter().any(is_contact)
            {
                continue;
            }
            // The subject and what picks it out may stand between the property and its value.
            let is_lead = |index: usize| {
                let span = index..index + 1;
                facts.words[index].is_grammatical
                    || facts.types_in(&span).next().is_some()
                    || facts.entities.iter().any(|mention| mention.overlaps(&span))
            };
            let mut from = subjects.iter().fold(at.end, |from, subject| {
                if subject.start >= from && (from..subject.start).all(is_lead) { subject.end } else { from }
            });
            from = facts.types.iter().find(|m| m.span.start == from && from > at.end).map_or(from, |m| m.span.end);
            let mut taken: Vec<Span> = stops.iter().chain(given.iter().map(|other| &other.span)).cloned().collect();
            taken.retain(|span| span.start != from || facts.literals.iter().all(|literal| literal.span != *span));
            taken.extend(subjects.iter().chain(facts.types.iter().map(|mention| &mention.span)).cloned());
            let phrases = facts.phrases(&taken, definition.list);
            let is_next = |p: &Span| {
                p.start == from || p.start == from + 1 && facts.follows(p.start, 1, PREPOSITION) && definition.list
            };
            let is_entity = |p: &Span| facts.entities.iter().any(|mention| mention.overlaps(p));
            let follows =
                phrases.iter().find(|p| is_next(p) && (subject.is_none() || facts.is_marked(p) || definition.list));
            // A word in lower case is a list's new item or a quotation's neighbour, and seldom a value on its own.
            let may_be_value = |phrase: &&Span| {
                facts.is_marked(phrase) || definition.list && !facts.words[phrase.start].starts_sentence
            };
            // An item that the list has already is spoken of, and the words around it are no new one.
            let spells_item = definition.list
                && !facts.has(ADDITIVE)
                && subject.is_some_and(|subject| {
                    self.spelt_values(subject).iter().any(|value| subject.values(&definition.name).contains(value))
                });
            let nearest = phrases.iter().filter(may_be_value).filter(|phrase| !spells_item || facts.is_marked(phrase));
            let nearest = nearest
                .min_by_key(|phrase| (!facts.is_marked(phrase), is_entity(phrase), phrase.start.abs_diff(at.start)));
            let assigned =
                facts.assigned_after(from, &stops).filter(|span| !subjects.iter().any(|s| s.start == span.start));
            // "The note is out of date, clear it" remarks on the text, and gives none.
            let is_remark = |span: &Span| {
                let is_order = |[verb, object]: &[Word; 2]| verb.is(COMMAND) && object.is(Class("it that", ""));
                facts.follows(span.start, 1, Class("is are", ""))
                    && facts.words[span.start..].last_chunk().is_some_and(is_order)
            };
            let assigned = assigned.filter(|span| !is_remark(span)).map(|span| self.trim(span, definition, &subjects));
            let Some(span) = assigned.or(follows.cloned()).or(nearest.cloned()) else { continue };
            // In "it also contains celery" the first word is the verb.
            let has_verb = span.len() > 1
                && !facts.is_marked(&span)
                && (facts.follows(span.start, 1, Class("also", "")) || subjects.iter().any(|s| s.end == span.start));
            let verb = has_verb.then_some(span.start);
            let mut spans = vec![span.clone()];
            if definition.list {
                spans = phrases.iter().filter(|phrase| overlap(phrase, &span)).cloned().collect();
                let is_next = |p: &Span, s: &Span| {
                    if p.start > s.start { facts.are_listed(s, p) } else { facts.are_listed(p, s) }
                };
                while let Some(next) = phrases.iter().find(|p| {
                    !spans.contains(p)
                        && facts.is_marked(p) == facts.is_marked(&span)
                        && spans.iter().any(|s| is_next(p, s))
                }) {
                    spans.push(next.clone());
                }
                spans.sort_by_key(|span| span.start);
            }
            spans.iter_mut().filter(|span| Some(span.start) == verb).for_each(|span| span.start += 1);
            spans.retain(|span| !span.is_empty());
            given.extend(spans.into_iter().map(|span| Given { value: facts.text_of(&span).into(), span, definition }));
        }
        given
    }

    /// A value ends before "for" and its subject. A short one also ends with its sentence, or where a remark starts.
    pub(super) fn trim(&self, span: Span, definition: &Definition, subjects: &[Span]) -> Span {
        let words = &self.facts.words;
        if words[span.start].quote.is_some() {
            return span;
        }
        let is_short = definition.kind == Kind::String && !definition.name.contains("note");
        let ends_before = |index: &usize| {
            let word = &words[*index];
            let ends_name = definition.name == "name" && !word.is_proper;
            let is_remark =
                word.break_before.is_some() && (word.is_grammatical || ends_name) || word.folded == "because";
            let leads_to = |subject: &Span| {
                subject.start > *index && words[*index..subject.start].iter().all(|word| word.is_grammatical)
            };
            is_short && (word.starts_sentence || is_remark) || word.is(PREPOSITION) && subjects.iter().any(leads_to)
        };
        span.start..(span.start + 1..span.end).find(ends_before).unwrap_or(span.end)
    }

    /// Some of a type's entities, to learn from how they are kept. Looking through them all would make a turn as slow as
    /// the database is large.
    pub(super) async fn sample(&self, entity_type: &EntityType) -> Step<Vec<View>> {
        let query = any(Query::of_type(&entity_type.name)).limit(SAMPLED);
        Ok(match self.samples.lock().await.entry(entity_type.id) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(place) => place.insert(self.reader.find(&query).await?.entities).clone(),
        })
    }

    /// A text property in which other entities of the type already have this phrase, with the stored spelling.
    pub(super) async fn known_as(
        &self,
        entity_type: &'a EntityType,
        span: &Span,
    ) -> Step<Option<(&'a Definition, String)>> {
        let phrase = self.facts.text_of(span);
        // An Estonian case ending, or an English plural, is no part of the value.
        let stem = phrase.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(&phrase);
        self.holder(entity_type, span, &format!("^{}(e?s)?$", regex::escape(stem))).await
    }

    /// The end of a phrase in lower case that is a stored value, as in "plays the piano". Else the whole phrase.
    pub(super) async fn known_part(&self, entity_type: &'a EntityType, phrase: Span) -> Step<Span> {
        let is_loose = phrase.len() > 1 && !self.facts.is_marked(&phrase);
        for start in phrase.clone().take(4).filter(|&start| is_loose && !self.facts.words[start].is_grammatical) {
            if self.known_as(entity_type, &(start..phrase.end)).await?.is_some() {
                return Ok(start..phrase.end);
            }
        }
        Ok(phrase)
    }

    /// A text property in which some entity has this phrase among other words.
    pub(super) async fn known_within(
        &self,
        entity_type: &'a EntityType,
        span: &Span,
    ) -> Step<Option<(&'a Definition, String)>> {
        let stem = singular(&self.facts.text_of(span));
        let found = self.holder(entity_type, span, &format!("\\b{}(e?s)?\\b", regex::escape(&stem))).await?;
        Ok(found.map(|(definition, _)| (definition, stem)))
    }

    /// It looks in a sample and in the search index. Only a name in a question is worth looking through everything for.
    async fn holder(
        &self,
        entity_type: &'a EntityType,
        span: &Span,
        pattern: &str,
    ) -> Step<Option<(&'a Definition, String)>> {
        let Some(regex) =
            Some(pattern).filter(|pattern| pattern.len() < 100).and_then(|p| Regex::new(&format!("(?i){p}")).ok())
        else {
            return Ok(None);
        };
        let texts = || entity_type.definitions.iter().filter(|definition| is_text(definition));
        let among = |entities: &[View]| {
            texts().find_map(|definition| {
                let mut stored = entities
                    .iter()
                    .flat_map(|entity| entity.values(&definition.name))
                    .filter_map(|value| value.string.as_ref());
                Some((definition, stored.find(|text| regex.is_match(text))?.clone()))
            })
        };
        let sample = self.sample(entity_type).await?;
        let (all, mut found) = (any(Query::of_type(&entity_type.name)), among(&sample));
        let is_sought =
            self.facts.is_marked(span) && (self.facts.is_question() || self.facts.has(TELLING) || self.names_many());
        let scans = texts().filter(|definition| is_sought && !definition.search).take(8);
        let scans = scans.map(|definition| {
            all.clone().filter(&format!("{}.string.regex", definition.name), &format!("/{pattern}/i"))
        });
        let queries: Vec<_> =
            [all.clone().limit(SAMPLED).search(self.facts.typed(span))].into_iter().chain(scans).collect();
        for query in queries.into_iter().filter(|_| sample.len() == SAMPLED) {
            if found.is_none() {
                found = among(&self.reader.find(&query?).await?.entities);
            }
        }
        Ok(found)
    }

    /// Whether a phrase in lower case stands where a value would: after a comma, an article or "it's", and at a clause's end.
    pub(super) fn stands_alone(&self, span: &Span) -> bool {
        let words = &self.facts.words;
        let is_place = self.facts.follows(span.start, 2, Class("to on in", ""));
        let opens = words[span.start].break_before == Some(',')
            || self.facts.follows(span.start, 1, ARTICLE) && !is_place
            || self.facts.follows(span.start, 1, Class("it", "")) && self.facts.is_owner(&(span.start - 1..span.start));
        opens && span.len() <= 2 && words.get(span.end).is_none_or(|next| next.break_before.is_some())
    }
}
