//! Filling in an operation that gives values to a new entity.

use abiline_engine::host::{Action, Mark};
use abiline_engine::{Definition, EntityType, Kind, Query, View};
use serde_json::{Value as Json, json};

use super::shape::Shape;
use super::subject::{Named, any, can_refer, is_under};
use super::texts::name_parts;
use super::values::{Given, is_text, parameter, prefer};
use super::{Call, Guide, Step};
use crate::grounding::lexicon::{AND, ARTICLE, COMMAND, Class, NAMING, PRONOUN};
use crate::grounding::{Facts, Literal, Mention, Span, overlap};
use crate::tools::Toolbox;

fn refers_to(entity_type: &EntityType, mention: &Named) -> bool {
    mention.what.iter().any(|entity| entity_type.definitions.iter().any(|d| d.is_writable() && can_refer(d, entity)))
}

/// Whether an entity is only spoken of in a sentence before the one that brings the new one in.
fn is_preamble(facts: &Facts, mention: &Named, introduced: Option<usize>) -> bool {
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
    fn introduced_at(&self, entity_type: &'a EntityType) -> Option<usize> {
        let facts = &self.facts;
        let is_described = |span: &Span| self.description().is_some_and(|(_, noun)| noun.span == *span);
        let is_new = |span: &&Span| !self.describes_entity(span) && !is_described(span);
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
                false => facts.entities.is_empty() && self.earlier.is_empty() && facts.follows(phrase.start, 1, Class("add register create", "")),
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
            let is_about_another = is_about_another || facts.has(Class("mark set change update rename", "margi muuda"));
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
            let has_room = match entities.iter().filter(|m| !refers_to(entity_type, m) && !is_preamble(facts, m, introduced)).collect::<Vec<_>>()[..] {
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
        for mention in
            self.facts.entities.iter().filter(|m| self.facts.follows(m.span.start, 2, Class("in under into", "")))
        {
            places.extend(self.may_go_under(entity_type, &mention.what[0]).await?.then(|| mention.span.clone()));
        }
        let introduced = self.introduced_at(entity_type);
        for mention in self.facts.entities.clone().iter().filter(|m| !refers_to(entity_type, m) && !places.contains(&m.span)) {
            if is_preamble(&self.facts, mention, introduced) && !self.may_go_under(entity_type, &mention.what[0]).await? {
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

    /// Where something other than free text stands.
    fn taken(&self, entity_type: &'a EntityType, given: &[Given<'a>]) -> Vec<Span> {
        let facts = &self.facts;
        let mut taken: Vec<Span> = (given.iter().map(|value| &value.span))
            .chain(facts.entities.iter().map(|mention| &mention.span))
            .chain(facts.spans_of_parts(entity_type))
            .chain(facts.types.iter().map(|mention| &mention.span))
            .cloned()
            .collect();
        // A small number that directly follows a capitalised word, as in "Room 12", is a part of the name.
        let is_in_name = |span: &Span| {
            let opens_address = facts.follows(span.start, 1, Class("at", "")) && facts.words.get(span.end).is_some_and(|word| word.is_proper && word.break_before.is_none());
            (opens_address || facts.before(span.start).is_some_and(|word| word.is_proper))
                && facts.typed(span).parse::<u8>().is_ok()
                && !taken
                    .iter()
                    .any(|other| other.start == span.end && facts.before(span.end).is_some() || other.end == span.start)
        };
        let literals: Vec<Span> =
            facts.literals.iter().map(|m| m.span.clone()).filter(|span| !is_in_name(span)).collect();
        taken.extend(literals);
        taken
    }

    /// Finds the name of each new entity.
    async fn place_names(&mut self, entity_type: &'a EntityType, given: &mut Vec<Given<'a>>) -> Step<Vec<Span>> {
        let (facts, parts) = (self.facts.clone(), name_parts(entity_type));
        if let Some(place) = given.iter().position(|value| parts.iter().any(|part| part.name == value.definition.name))
        {
            return Ok(vec![given[place].span.clone()]);
        }
        let is_many = facts.types.iter().any(|mention| mention.what.id == entity_type.id && self.is_plural(mention));
        let taken = self.taken(entity_type, given);
        let phrases = facts.phrases(&taken, is_many);
        let mut likely: Vec<&Span> =
            phrases.iter().filter(|p| facts.is_marked(p) || !facts.words[p.start].starts_sentence).collect();
        let is_announced = |span: &Span| {
            let lead = usize::from(facts.follows(span.start, 1, PRONOUN) || facts.follows(span.start, 1, ARTICLE));
            facts.follows(span.start - lead, 1, NAMING)
        };
        prefer(&mut likely, |span| is_announced(span));
        prefer(&mut likely, |span| facts.words[span.start].quote.is_some());
        prefer(&mut likely, |span| facts.is_marked(span));
        prefer(&mut likely, |span| !facts.follows(span.start, 1, Class("in from by at for", "")));
        let Some(&first) = likely.first().filter(|_| !parts.is_empty()) else { return Ok(Vec::new()) };
        let mut names = vec![first.clone()];
        for phrase in phrases.iter().filter(|phrase| is_many && phrase.start > first.start) {
            let is_next =
                facts.follows(phrase.start, 2, AND) || names.last().is_some_and(|last| facts.are_listed(last, phrase));
            names.extend((is_next && facts.is_marked(phrase) == facts.is_marked(first)).then(|| phrase.clone()));
        }
        for name in &mut names {
            *name = self.whole_name(entity_type, name.clone(), &taken).await?;
            given.extend(self.as_name(entity_type, name));
        }
        Ok(names)
    }

    /// A name may go on in lower case, as "Call the printer" does, and may start with an article.
    async fn whole_name(&mut self, entity_type: &EntityType, name: Span, taken: &[Span]) -> Step<Span> {
        let facts = &self.facts;
        let goes_on = |index: &usize| {
            let word = &facts.words[*index];
            word.break_before.is_none()
                && word.quote.is_none()
                && !taken.iter().any(|span| span.contains(index))
                && (!word.is_grammatical || word.is(ARTICLE))
        };
        let is_single = name.len() == 1 && facts.words[name.start].is_proper && name_parts(entity_type).len() == 1;
        let mut end = name.end + (name.end..facts.words.len()).take_while(goes_on).count();
        while end > name.end && facts.words[end - 1].is_grammatical {
            end -= 1;
        }
        if !is_single || end == name.end || facts.words[name.start].quote.is_some() {
            return Ok(name);
        }
        if facts.words.get(end).is_none_or(|next| next.break_before.is_some()) {
            return Ok(name.start..end);
        }
        let statement =
            |span: &Span| format!("INSERT INTO {} (name) VALUES ('{}')", entity_type.name, facts.typed(span));
        self.dialogue.choose(&facts.for_model(), &[name.start..end, name], statement).await
    }

    /// Gives the phrases that are left to the text properties.
    async fn place_phrases(
        &mut self,
        entity_type: &'a EntityType,
        names: &[Span],
        given: &mut Vec<Given<'a>>,
    ) -> Step<()> {
        let (facts, parts) = (self.facts.clone(), name_parts(entity_type));
        let is_part = |definition: &Definition| parts.iter().any(|part| part.name == definition.name);
        let is_cased = names.iter().any(|name| facts.words[name.start].is_capitalised || facts.is_marked(name));
        let mut previous: Option<(Span, &Definition)> = None;
        let mut phrases: Vec<Span> = Vec::new();
        for phrase in facts.phrases(&self.taken(entity_type, given), true) {
            // What stands between two commas or in brackets is one value, as "Sorbus aucuparia" is.
            let is_closed = facts.before(phrase.end).is_none() || phrase.end == facts.words.len();
            let goes_on = |last: &&mut Span| {
                last.end == phrase.start && facts.before(last.start).is_none() && facts.before(phrase.start).is_some()
            };
            match phrases.last_mut().filter(goes_on).filter(|last| is_closed && facts.words[last.start].is_proper) {
                Some(last) => last.end = phrase.end,
                None => phrases.push(phrase),
            }
        }
        for span in phrases {
            let (text, is_marked) = (facts.text_of(&span), facts.is_marked(&span));
            let known = self.known_as(entity_type, &span).await?.filter(|(d, _)| !is_part(d) && d.is_writable());
            let listed = previous.clone().filter(|(last, d)| d.list && facts.are_listed(last, &span));
            let is_free =
                |d: &&Definition| d.list || names.len() > 1 || given.iter().all(|v| v.definition.name != d.name);
            let is_for_contacts = |d: &&Definition| ["mail", "phone"].iter().any(|word| d.name.contains(word));
            let open = entity_type.definitions.iter().filter(|d| d.is_writable() && is_text(d) && !is_part(d));
            let mut options: Vec<(&Definition, ())> =
                open.filter(is_free).filter(|d| !is_for_contacts(d)).map(|d| (d, ())).collect();
            prefer(&mut options, |(definition, ())| definition.kind == Kind::String || span.len() > 3);
            // A word in lower case beside a number is its unit or its verb.
            let is_unit = facts.literals.iter().any(|m| {
                m.span.end == span.start
                    || m.span.start == span.end && is_cased
                    || m.span.end + 1 == span.start
                        && facts.before(m.span.end).is_some()
                        && facts.before(span.start).is_some()
            });
            let may_be_value = is_marked
                || !is_unit
                    && (self.stands_alone(&span) && !names.is_empty() && span.start > names[0].start
                        || !is_cased && facts.follows(span.start, 1, Class("by in from", "")));
            let role = facts.properties(entity_type).iter().find(|m| {
                m.what.kind == Kind::Reference && (span.start.saturating_sub(1)..=span.start).contains(&m.span.end)
            });
            let (definition, value) = match (known.filter(|(d, _)| is_free(d)), listed) {
                _ if is_marked && role.is_some() => return self.not_found_at(&span),
                (Some((definition, stored)), _) => (definition, stored),
                (_, Some((_, definition))) => (definition, text),
                _ if !may_be_value => continue,
                _ if options.is_empty() && is_marked => return self.not_found_at(&span),
                _ if options.is_empty() => continue,
                _ => (self.which_property(entity_type, &span, &options).await?.0, text),
            };
            previous = Some((span.clone(), definition));
            given.push(Given { span, definition, value: value.into() });
        }
        Ok(())
    }
}
