//! Which type a new entity could be of.

use super::subject::{Named, any, can_refer, is_under};
use super::texts::name_parts;
use super::{Guide, Step};
use crate::grounding::lexicon::{COMMAND, Class};
use crate::grounding::{Facts, Mention, Span, overlap};
use abiline_engine::{EntityType, Kind, Query, View};

pub(super) fn refers_to(entity_type: &EntityType, mention: &Named) -> bool {
    mention.what.iter().any(|entity| entity_type.definitions.iter().any(|d| d.is_writable() && can_refer(d, entity)))
}

/// Whether an entity is only spoken of in a sentence before the one that brings the new one in.
pub(super) fn is_preamble(facts: &Facts, mention: &Named, introduced: Option<usize>) -> bool {
    introduced.is_some_and(|at| (mention.span.end..=at).any(|index| facts.words[index].starts_sentence))
}

impl<'a> Guide<'a, '_> {
    /// Whether entities of the type are kept under such an entity, or none is kept anywhere yet.
    pub(super) async fn may_go_under(&self, entity_type: &EntityType, parent: &View) -> Step<bool> {
        let sample = self.sample(entity_type).await?;
        let child = any(Query::of_type(&entity_type.name).filter("_parent.reference", &parent.id().to_string())?);
        Ok(sample.iter().any(|entity| is_under(entity, parent.type_name()))
            || sample.is_empty() && parent.type_name() != entity_type.name
            || self.reader.find(&child).await?.count > 0)
    }

    /// Where the message calls something new a thing of the type: by the type's name, by a role that such things have
    /// ("a customer" is a person), or by a value that only they have ("a cat" is an animal).
    pub(super) fn introduced_at(&self, entity_type: &'a EntityType) -> Option<usize> {
        let facts = &self.facts;
        let is_described = |span: &Span| self.description().is_some_and(|(_, noun)| noun.span == *span);
        let is_owned = |span: &Span| facts.follows(span.start, 1, Class("his her their", "")) && !facts.has(COMMAND);
        let is_new = |span: &&Span| !self.describes_entity(span) && !is_described(span) && !is_owned(span);
        let has_names = self.has_name(Some(entity_type));
        let is_meant = |m: &&Mention<&EntityType>| match self.is_plural(m) {
            true => {
                has_names || facts.literals.iter().any(|count| count.span.end == m.span.start) && facts.has(COMMAND)
            }
            false => {
                has_names || facts.has(COMMAND) || facts.has(Class("new a an", "uus")) || !facts.entities.is_empty()
            }
        };
        let by_name = facts.types.iter().filter(|m| m.what.id == entity_type.id).filter(is_meant).map(|m| &m.span);
        let roles = facts.data_types().flat_map(|other| facts.properties(other));
        let roles =
            roles.filter(|m| m.what.target_type().as_ref() == Some(&entity_type.name) && facts.entities.is_empty());
        let is_noun = |span: &&Span| facts.follows(span.start, 1, Class("a an new another", "uus"));
        let implied = roles.map(|m| &m.span).chain(facts.choices(entity_type).iter().map(|m| &m.span)).filter(is_noun);
        by_name.chain(implied).filter(is_new).map(|span| span.start).min()
    }

    /// The types of which a new entity would have a place for all that is named, the likeliest only.
    pub(super) async fn creatable(&self) -> Step<Vec<&'a EntityType>> {
        let (facts, mut ranked) = (&self.facts, Vec::new());
        let entities: Vec<&Named> = facts.entities.iter().filter(|mention| !facts.is_weak(mention)).collect();
        for entity_type in facts.data_types() {
            let introduced = self.introduced_at(entity_type);
            let phrases = self.leftovers(Some(entity_type));
            // "the Fender repair" is one that the person takes to be there.
            let is_new_name = |phrase: &&Span| match facts.is_marked(phrase) {
                true => !facts.follows(phrase.start, 1, Class("the", "")) || facts.words[phrase.start].quote.is_some(),
                false => {
                    facts.entities.is_empty()
                        && self.earlier.is_empty()
                        && facts.follows(phrase.start, 1, Class("add register create", ""))
                }
            };
            let has_name = phrases.iter().any(|phrase| is_new_name(&phrase));
            let mandatory = entity_type.definitions.iter().filter(|d| d.mandatory && d.kind == Kind::Reference);
            let is_complete = mandatory.clone().all(|d| facts.entities.iter().any(|m| can_refer(d, &m.what[0])));
            let needs_name = !name_parts(entity_type).is_empty();
            // What is named of an entity's own is a change to that entity.
            let own_types = facts.entities.iter().filter_map(|mention| facts.type_of(&mention.what[0]));
            let is_foreign = |span: &&Span| {
                !facts.spans_of_parts(entity_type).any(|other| overlap(span, other))
                    && facts.types_in(span).next().is_none()
            };
            let foreign = own_types.clone().flat_map(|own| facts.spans_of_parts(own)).filter(is_foreign).count();
            let is_about_another = foreign > 0 && foreign >= facts.spans_of_parts(entity_type).count()
                || facts.entities.iter().any(|m| {
                    m.what[0].type_name() == entity_type.name
                        && (!facts.is_weak(m) || m.span.len() > 1 || facts.entities.len() == 1)
                });
            let is_about_another =
                is_about_another || facts.has(Class("mark set change update rename remove delete off", "margi muuda"));
            let is_implied = is_complete
                && !is_about_another
                && self.description().is_none()
                && if needs_name {
                    has_name
                } else {
                    facts.entities.iter().filter(|m| refers_to(entity_type, m)).count() > 1
                };
            if introduced.is_none() && !is_implied {
                continue;
            }
            let has_room = match entities
                .iter()
                .filter(|m| !refers_to(entity_type, m) && !is_preamble(facts, m, introduced))
                .collect::<Vec<_>>()[..]
            {
                [] => true,
                [parent] => self.may_go_under(entity_type, &parent.what[0]).await?,
                _ => false,
            };
            let is_weakly_named = facts.entities.iter().any(|m| m.what[0].type_name() == entity_type.name)
                && phrases.iter().all(|phrase| facts.words[phrase.start].starts_sentence && !facts.is_marked(phrase));
            if has_room && !(is_weakly_named && needs_name) {
                let explained = facts.properties(entity_type).len() + self.clues(entity_type, true).len();
                ranked.push(((introduced.map(std::cmp::Reverse), explained), entity_type));
            }
        }
        let best = ranked.iter().map(|(rank, _)| *rank).max();
        Ok(ranked.into_iter().filter(|(rank, _)| Some(*rank) == best).map(|(_, entity_type)| entity_type).collect())
    }
}
