//! Filling in an operation that gives values to a new entity.

use abiline_engine::host::{Action, Mark};
use abiline_engine::{Definition, Kind};
use serde_json::{Value as Json, json};

use super::creatable::{is_preamble, refers_to};
use super::shape::Shape;
use super::subject::Named;
use super::texts::name_parts;
use super::values::{Given, parameter};
use super::{Call, Guide, Step};
use crate::grounding::lexicon::Class;
use crate::grounding::{Literal, overlap};
use crate::tools::Toolbox;

impl<'a> Guide<'a, '_> {
    /// The tempId and the type of the entity that this same message has just made, if "it" or its name stands here.
    fn just_made<'t>(&mut self, toolbox: &'t Toolbox<'_>) -> Option<(&'t str, &'t str)> {
        let made = toolbox.proposal().last()?;
        let change = made.changes.iter().flatten().find(|change| change.action == Action::Create)?;
        let named = self.facts.locate([((), Vec::from_iter(change.name.as_deref()))].into_iter(), false).pop();
        let at =
            named.map(|mention| mention.span).or(self.facts.find(Class("it him her them", "")).map(|at| at..at + 1))?;
        self.facts.words[at].iter_mut().for_each(|word| word.is_grammatical = true);
        Some((made.temp_id.as_deref()?, made.params["type"].as_str()?))
    }

    pub(super) async fn create(&mut self, shape: &Shape, toolbox: &Toolbox<'_>) -> Step<Vec<Call>> {
        let made = self.just_made(toolbox);
        let types = self.creatable().await?;
        let entity_type =
            self.dialogue.choose(&self.facts.for_model(), &types, |t| format!("INSERT INTO {}", t.name)).await?;
        // "under it" is under what was spoken of last.
        let facts = &self.facts;
        let it = facts.find(Class("it him her", "")).filter(|&at| facts.follows(at, 1, Class("under in to for", "")));
        let last = self
            .requests()
            .find_map(|earlier| earlier.entities.first())
            .filter(|_| facts.entities.is_empty() && made.is_none());
        let recalled = it.zip(last).map(|(at, last)| Named { span: at..at + 1, what: last.what.clone() });
        self.facts.entities.extend(recalled);
        let mut places = Vec::new();
        for mention in self
            .facts
            .entities
            .iter()
            .filter(|m| m.span.start == 0 || self.facts.follows(m.span.start, 2, Class("in under into", "")))
        {
            places.extend(self.may_go_under(entity_type, &mention.what[0]).await?.then(|| mention.span.clone()));
        }
        let introduced = self.introduced_at(entity_type);
        for mention in
            self.facts.entities.clone().iter().filter(|m| !refers_to(entity_type, m) && !places.contains(&m.span))
        {
            if is_preamble(&self.facts, mention, introduced)
                && !self.may_go_under(entity_type, &mention.what[0]).await?
            {
                self.facts.entities.retain(|other| other.span != mention.span);
                self.facts.words[mention.span.clone()].iter_mut().for_each(|word| word.is_grammatical = true);
            }
        }
        // A word that only resembles a name may be a part of the new one.
        self.facts.keep_entities(|facts, mention| {
            let ends_name = facts.before(mention.span.start).is_some_and(|word| !word.is_grammatical && word.is_proper);
            !facts.is_weak(mention) || !ends_name && (refers_to(entity_type, mention) || places.contains(&mention.span))
        });

        let mut given = self.named_texts(entity_type, None);
        let names = self.place_names(entity_type, &mut given).await?;
        self.place_phrases(entity_type, &names, &mut given).await?;
        let mut clues = self.clues(entity_type, true);
        clues.retain(|clue| !given.iter().any(|text| overlap(&text.span, &clue.span)));
        self.assign(entity_type, None, clues, &mut given).await?;
        let parent =
            self.facts.entities.iter().find(|mention| !given.iter().any(|value| mention.overlaps(&value.span)));
        let parent = parent.map(|mention| self.only(mention)).transpose()?.map(|parent| parent.id());

        let is_link = |d: &&Definition| {
            d.target_type().as_deref() == made.map(|(_, kind)| kind)
                && given.iter().all(|v| v.definition.name != d.name)
        };
        let link = made.and_then(|_| entity_type.definitions.iter().filter(is_link).max_by_key(|d| d.mandatory));
        let parent = parent.map(|id| id.to_string()).or(made.filter(|_| link.is_none()).map(|(id, _)| id.to_owned()));

        // Each name starts an entity. A value belongs to the name before it, and to all if it is before or after a bare list.
        let is_bare_list = names.windows(2).all(|pair| self.facts.are_listed(&pair[0], &pair[1]));
        let owner = |at: usize| {
            names.iter().rposition(|name| name.start <= at).filter(|&n| !is_bare_list || names[n].contains(&at))
        };
        let mut calls = Vec::new();
        for record in 0..names.len().max(1) {
            let mut own: Vec<&Given> = Vec::new();
            for value in given.iter().filter(|value| owner(value.span.start).is_none_or(|n| n == record)) {
                let is_repeat =
                    |other: &&Given| other.definition.name == value.definition.name && other.value == value.value;
                own.extend((!own.iter().any(is_repeat)).then_some(value));
            }
            let is_missing = |d: &&Definition| {
                d.is_writable()
                    && d.default.is_none()
                    && link.is_none_or(|link| link.name != d.name)
                    && own.iter().all(|value| value.definition.name != d.name)
            };
            let is_vague = self.facts.literals.iter().any(|literal| matches!(literal.what, Literal::Period(..)));
            let named = self.facts.properties(entity_type).iter().map(|mention| mention.what);
            let needed = (entity_type.definitions.iter().filter(|d| d.mandatory))
                .chain(name_parts(entity_type).into_iter().take(1))
                .chain(named.filter(|d| is_vague && matches!(d.kind, Kind::Date | Kind::Datetime)))
                .chain(entity_type.definitions.iter().filter(|_| own.is_empty()));
            match needed.into_iter().find(is_missing) {
                Some(missing) if missing.kind == Kind::Reference && names.is_empty() && self.has_name(None) => {
                    return self.not_found();
                }
                Some(missing) => return self.ask_for(missing),
                None => {}
            }
            let values = own.iter().map(|value| parameter(value.definition, &value.value, self.facts.language));
            calls.push(
                shape.call([
                    (Mark::Type, json!(entity_type.name)),
                    (Mark::Entity, json!(parent)),
                    (
                        Mark::PropertyValue,
                        values
                            .chain(link.zip(made).map(|(d, (id, _))| json!({"type": d.name, "reference": id})))
                            .collect::<Json>(),
                    ),
                ]),
            );
        }
        Ok(calls)
    }
}
