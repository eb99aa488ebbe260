//! Which type a question is about.

use abiline_engine::{EntityType, Kind, Query};

use super::measure::PER;
use crate::grounding::lexicon::{AVERAGE, COUNT, Class, SUM};
use crate::grounding::{Mention, Span};
use crate::guided::subject::{any, can_refer};
use crate::guided::{Guide, Step, Stop};

const OFFERED: usize = 12;

impl<'a> Guide<'a, '_> {
    /// How much of the question is about the type. The first type that is named counts most.
    fn weight(&self, each: &'a EntityType) -> usize {
        let facts = &self.facts;
        let mut nouns = facts.types.iter().filter(|m| !self.describes_entity(&m.span) && !self.is_grouper(&m.span));
        let first = nouns.next().map(|mention| mention.what);
        let refers =
            |target: &EntityType| each.definitions.iter().any(|d| d.target_type().as_ref() == Some(&target.name));
        let part = |span: &Span| match self.is_grouper(span) {
            // In "who has borrowed the most books" the rows are loans.
            true if self.pivot().is_some() && facts.types.iter().any(|mention| refers(mention.what)) => 9,
            true => 2 * usize::from(facts.types_in(span).next().is_none()),
            false if facts.types_in(span).next().is_some() => 0,
            false if span.len() == 1 && facts.words[span.start].is(SUM) => 1,
            false => 4,
        };
        let is_own = |mention: &&Mention<Vec<abiline_engine::View>>| mention.what[0].type_name() == each.name;
        let is_value = |m: &Mention<Vec<_>>| {
            each.definitions.iter().any(|d| d.reference_query.is_some() && can_refer(d, &m.what[0]))
        };
        let terms = facts.terms(self.vocabulary).into_iter().filter(|m| m.what.entity_type() == Some(&each.name));
        let parts: Vec<usize> = facts.spans_of_parts(each).map(part).collect();
        let is_first = first.is_some_and(|first| first.id == each.id);
        20 * usize::from(is_first && !parts.is_empty()).min(usize::from(facts.entities.is_empty()))
            + 8 * usize::from(is_first)
            + usize::from(facts.mentions_type(each))
            + parts.iter().sum::<usize>()
            + terms.map(|term| if matches!(term.what, abiline_query::Entry::Metric(_)) { 40 } else { 6 }).sum::<usize>()
            + facts.entities.iter().find(is_own).map_or(0, |mention| {
                match facts.words[mention.span.start].is(Class("he his him she her", "")) {
                    true => 7,
                    false => 3 - usize::from(facts.is_weak(mention)),
                }
            })
            + usize::from(!parts.is_empty() && facts.entities.iter().any(is_value))
    }

    pub(super) async fn choose_table(&mut self) -> Step<&'a EntityType> {
        self.recall_entity();
        let facts = &self.facts;
        let weights: Vec<(usize, &EntityType)> = facts.data_types().map(|each| (self.weight(each), each)).collect();
        let best = weights.iter().map(|(weight, _)| *weight).max().unwrap_or(0);
        let mut options: Vec<&EntityType> =
            weights.iter().filter(|(weight, _)| *weight == best).map(|(_, each)| *each).collect();

        // "What is in Fiction?" asks for what is under it.
        let place = facts.entities.first().filter(|m| facts.follows(m.span.start, 2, Class("in on under inside", "")));
        let is_bare = self.leftovers(None).iter().all(|phrase| facts.words[phrase.start].folded.starts_with("ke"));
        if let Some(place) = place.filter(|_| best <= 4 && is_bare) {
            let child = self
                .reader
                .find(&any(Query::default().filter("_parent.reference", &place.what[0].id().to_string())?))
                .await?;
            options
                .splice(0..usize::from(child.count > 0), child.entities.first().and_then(|child| facts.type_of(child)));
        }
        // "How much has Ann paid?" adds up something that refers to her.
        if let Some(mention) = facts
            .entities
            .first()
            .filter(|_| best <= 3 && facts.has(Class("much total", "")) && facts.has(Class("has have did", "")))
        {
            let refers = |each: &&EntityType| {
                each.definitions.iter().any(|d| d.reference_query.is_some() && can_refer(d, &mention.what[0]))
            };
            let has_amount = |each: &&EntityType| each.definitions.iter().any(|d| d.kind == Kind::Number);
            let others: Vec<&EntityType> = facts.data_types().filter(refers).filter(has_amount).collect();
            options = if others.is_empty() { options } else { others };
        }
        if let Some(members) = self.members(&options).await? {
            options = members;
        }
        if best == 0 {
            let has_figure = [COUNT, SUM, AVERAGE, PER, Class("much", "")].into_iter().any(|class| facts.has(class));
            match () {
                _ if self.has_name(None) => options = self.holding_name(options).await?,
                _ if (has_figure || self.extreme().is_some()) && self.leftovers(None).len() < 3
                    || !facts.literals.is_empty() => {}
                _ => return Err(Stop::Lost),
            }
        }
        options.truncate(OFFERED);
        self.dialogue.choose(&self.facts.for_model(), &options, |each| format!("SELECT * FROM {}", each.name)).await
    }

    /// "Who lives in Flat 9?" asks for the entities that are tied to the one that it names.
    async fn members(&self, likeliest: &[&'a EntityType]) -> Step<Option<Vec<&'a EntityType>>> {
        let (facts, &[own]) = (&self.facts, likeliest) else { return Ok(None) };
        let entities = facts.entities.iter().filter(|m| m.what[0].type_name() == own.name).map(|m| m.span.start);
        let nouns = facts.types.iter().filter(|m| m.what.id == own.id).map(|m| m.span.start);
        let Some(place) = entities.chain(nouns).min().filter(|&at| facts.follows(at, 2, Class("in for at", ""))) else {
            return Ok(None);
        };
        if facts.find(Class("who whos", "")).is_none_or(|who| who + 4 < place)
            || facts.spans_of_parts(own).any(|span| span.start < place)
        {
            return Ok(None);
        }
        let mut members = Vec::new();
        for each in facts.data_types().filter(|each| each.id != own.id).take(OFFERED) {
            let link = self.link(each, own).await?;
            members.extend(link.is_some_and(|link| link.column().is_some()).then_some(each));
        }
        let has_people = own.definitions.iter().any(|d| d.target_type().as_deref() == Some("person"));
        members.extend((members.is_empty() || has_people && !facts.follows(place, 2, Class("in", ""))).then_some(own));
        Ok(Some(members))
    }

    /// The first type of which some text has the name that nothing else explains.
    async fn holding_name(&self, types: Vec<&'a EntityType>) -> Step<Vec<&'a EntityType>> {
        for name in self.leftovers(None).iter().filter(|phrase| self.facts.is_marked(phrase)).take(1) {
            for each in types.iter().take(OFFERED) {
                if self.known_within(each, name).await?.is_some() {
                    return Ok(vec![each]);
                }
            }
        }
        self.not_found()
    }

    /// Puts in the entity that "her" or "it" stands for: the newest one spoken of that has what is asked about.
    fn recall_entity(&mut self) {
        let facts = &self.facts;
        let Some(at) = facts.find(super::REFERRING).filter(|_| facts.entities.is_empty() && facts.types.is_empty())
        else {
            return;
        };
        let spoken_of = || self.earlier.iter().flat_map(|(_, earlier)| &earlier.entities).filter(|m| m.what.len() == 1);
        let fits = |m: &&Mention<Vec<_>>| {
            facts.type_of(&m.what[0]).is_some_and(|own| facts.spans_of_parts(own).next().is_some())
        };
        let asked = self.requests().find_map(|earlier| earlier.entities.first());
        let person =
            spoken_of().find(|m| m.what[0].type_name() == "person" && facts.has(Class("he his him she her", "")));
        let meant = spoken_of()
            .find(|m| fits(m) && m.what[0].type_name() == "person")
            .or(asked.filter(fits))
            .or(person)
            .or(spoken_of().find(fits))
            .or(asked)
            .map(|mention| mention.what.clone());
        self.facts.entities.extend(meant.map(|what| Mention { span: at..at + 1, what }));
    }
}
