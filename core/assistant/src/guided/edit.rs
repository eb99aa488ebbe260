//! Filling in the operations that give values to a new entity or an existing one, or that take one away.

use abiline_engine::host::{Language, Mark, is_protected};
use abiline_engine::{Definition, EntityType, Formula, Kind, Query, Value, View};
use serde_json::{Value as Json, json};

use super::shape::{Form, Shape};
use super::subject::{Named, can_refer};
use super::values::{Given, called, is_text};
use super::{Call, Guide, Step, Stop};
use crate::grounding::lexicon::{ADDITIVE, Class};
use crate::grounding::{Span, overlap};

/// A value as an operation takes it.
pub(super) fn parameter(definition: &Definition, value: &Value, language: Language) -> Json {
    let field = value.field().unwrap_or("string");
    let mut parameter = json!({"type": definition.name});
    parameter[field] = value.day().map_or_else(|| json!(value)[field].take(), |day| day.to_string().into());
    if definition.multilingual {
        parameter["language"] = language.code().into();
    }
    parameter
}

fn is_same(stored: &Value, given: &Value) -> bool {
    given.reference.map_or_else(|| stored.to_string() == given.to_string(), |target| stored.reference == Some(target))
}

/// The properties that a new entity's name goes into: `name`, or those that its formula joins.
fn name_parts(entity_type: &EntityType) -> Vec<&Definition> {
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
    /// Whether entities of the type are kept under such an entity, or none is kept anywhere yet.
    async fn may_go_under(&self, entity_type: &EntityType, parent: &View) -> Step<bool> {
        let mut any = Query::of_type(&entity_type.name).limit(1);
        any.sample = true;
        let under_such = any.clone().filter("_parent.entity_type", parent.type_name())?;
        Ok(self.reader.find(&under_such).await?.count > 0
            || self.reader.find(&any).await?.count == 0 && parent.type_name() != entity_type.name)
    }

    /// The types of which a new entity would have a place for every entity that is named, the likeliest only.
    pub(super) async fn creatable(&self) -> Step<Vec<&'a EntityType>> {
        let facts = &self.facts;
        let mut ranked = Vec::new();
        for entity_type in facts.data_types() {
            // In "the book Emma" the type only says what Emma is.
            let describes = |at: &Span| {
                facts.entities.iter().any(|m| m.span.start == at.end && m.what[0].type_name() == entity_type.name)
            };
            let is_named =
                facts.types.iter().any(|mention| mention.what.id == entity_type.id && !describes(&mention.span));
            let references = || entity_type.definitions.iter().filter(|definition| definition.is_writable());
            let placeless: Vec<&Named> = facts
                .entities
                .iter()
                .filter(|m| !m.what.iter().any(|e| references().any(|d| can_refer(d, e))))
                .collect();
            let has_room = match placeless[..] {
                [] => true,
                [parent] => {
                    (is_named || facts.entities.len() == 1 && self.has_new_name(entity_type))
                        && self.may_go_under(entity_type, &parent.what[0]).await?
                }
                _ => false,
            };
            let is_complete = references()
                .filter(|d| d.mandatory && d.kind == Kind::Reference)
                .all(|d| facts.entities.iter().any(|m| can_refer(d, &m.what[0])));
            let is_identified = if name_parts(entity_type).is_empty() {
                facts.entities.len() > 1
            } else {
                self.has_new_name(entity_type)
            };
            if has_room && (is_named || is_complete && is_identified) {
                let has_address = facts.words.iter().any(|word| word.folded.contains('@'))
                    && references().any(|d| d.name.contains("mail"));
                ranked.push((
                    (
                        is_named,
                        facts.properties(entity_type).len()
                            + self.clues(entity_type, true).len()
                            + usize::from(has_address),
                    ),
                    entity_type,
                ));
            }
        }
        let best = ranked.iter().map(|(rank, _)| *rank).max();
        Ok(ranked.into_iter().filter(|(rank, _)| Some(*rank) == best).map(|(_, entity_type)| entity_type).collect())
    }

    fn has_new_name(&self, entity_type: &'a EntityType) -> bool {
        self.leftovers(Some(entity_type))
            .iter()
            .any(|phrase| self.facts.is_marked(phrase) || phrase.start > 0 && self.facts.entities.is_empty())
    }

    pub(super) async fn create(&mut self, shape: &Shape) -> Step<Vec<Call>> {
        let types = self.creatable().await?;
        let question = format!("In \"{:.200}\", what kind of thing is added?", self.facts.text);
        let entity_type =
            self.dialogue.choose(&question, &types, |entity_type| entity_type.name.replace('_', " ")).await?;

        let mut given = self.named_texts(entity_type, &[], true);
        let names = self.place_phrases(entity_type, &mut given).await?;
        let mut clues = self.clues(entity_type, true);
        clues.retain(|clue| !given.iter().any(|text| overlap(&text.span, &clue.span)));
        self.assign(entity_type, clues, &mut given).await?;
        self.check_references(&given)?;
        let parent =
            self.facts.entities.iter().find(|mention| !given.iter().any(|value| mention.overlaps(&value.span)));
        let parent = parent.map(|mention| self.only(mention)).transpose()?.map(|parent| parent.id());

        // Each name starts an entity. A value belongs to the name before it, and to all if it is before or after a bare list.
        let is_bare_list = names.windows(2).all(|pair| self.facts.are_listed(&pair[0], &pair[1]));
        let owner = |at: usize| {
            names.iter().rposition(|name| name.start <= at).filter(|&n| !is_bare_list || names[n].contains(&at))
        };
        let mut calls = Vec::new();
        for record in 0..names.len().max(1) {
            let own: Vec<&Given> =
                given.iter().filter(|value| owner(value.span.start).is_none_or(|n| n == record)).collect();
            let is_missing = |d: &&Definition| {
                d.mandatory && d.is_writable() && d.default.is_none() && own.iter().all(|v| v.definition.name != d.name)
            };
            if let Some(missing) = entity_type
                .definitions
                .iter()
                .find(is_missing)
                .or(entity_type.definitions.iter().find(|d| own.is_empty() && d.is_writable()))
            {
                return if missing.kind == Kind::Reference && self.has_new_name(entity_type) {
                    self.not_found()
                } else {
                    self.ask_for(missing)
                };
            }
            let values: Json =
                own.iter().map(|value| parameter(value.definition, &value.value, self.facts.language)).collect();
            calls.push(shape.call([
                (Mark::Type, json!(entity_type.name)),
                (Mark::Entity, json!(parent)),
                (Mark::PropertyValue, values),
            ]));
        }
        Ok(calls)
    }

    /// Gives the phrases that no property is named for to the name and the other text properties. Returns the names.
    async fn place_phrases(&mut self, entity_type: &'a EntityType, given: &mut Vec<Given<'a>>) -> Step<Vec<Span>> {
        let (facts, parts, is_many) = (self.facts.clone(), name_parts(entity_type), self.names_many());
        let is_part = |definition: &Definition| parts.iter().any(|part| part.name == definition.name);
        let mut names: Vec<Span> =
            given.iter().filter(|value| is_part(value.definition)).map(|value| value.span.clone()).take(1).collect();
        let mut taken: Vec<Span> =
            given.iter().map(|value| value.span.clone()).chain(facts.entities.iter().map(|m| m.span.clone())).collect();
        taken.extend(
            facts
                .properties(entity_type)
                .into_iter()
                .map(|m| m.span)
                .chain(facts.choices(entity_type).into_iter().map(|m| m.span)),
        );
        // A small number that directly follows a capitalised word, as in "Room 12", is a part of the name.
        let is_in_name = |span: &Span| {
            span.start > 0
                && facts.words[span.start - 1].is_proper
                && facts.words[span.start].break_before.is_none()
                && facts.words[span.start].folded.parse::<u8>().is_ok()
                && !taken.iter().any(|other| other.start == span.end || other.end == span.start)
        };
        let literals: Vec<Span> =
            facts.literals.iter().map(|m| m.span.clone()).filter(|span| !is_in_name(span)).collect();
        taken.extend(
            literals
                .into_iter()
                .chain(facts.types.iter().map(|m| m.span.clone()).filter(|span| !facts.words[span.start].is_proper)),
        );
        taken.extend(
            (0..facts.words.len())
                .filter(|&i| facts.words[i].is(Class("called named titled", "nimega")) && !facts.words[i].is_proper)
                .map(|i| i..i + 1),
        );

        let mut phrases = facts.phrases(&taken, true);
        let any_marked =
            phrases.iter().any(|phrase| facts.is_marked(phrase) && !facts.words[phrase.start].folded.contains('@'));
        if let (false, Some(first)) = (
            is_many,
            facts
                .phrases(&taken, false)
                .into_iter()
                .find(|phrase| facts.is_marked(phrase) || !any_marked && phrase.start > 0),
        ) {
            // The name of a single entity may have "and" in it.
            phrases.retain(|phrase| !overlap(phrase, &first));
            phrases.insert(phrases.partition_point(|phrase| phrase.start < first.start), first);
        }
        let mut previous: Option<(Span, &Definition)> = None;
        for span in phrases {
            let text = self.text_of(&span);
            let is_plain = !facts.is_marked(&span);
            let known = self
                .known_as(entity_type, &span, true)
                .await?
                .filter(|(definition, _)| !is_part(definition) && definition.is_writable());
            let listed =
                previous.clone().filter(|(last, d)| facts.are_listed(last, &span) && (d.list || is_part(d) && is_many));
            let mut options: Vec<(&Definition, Value)> = (entity_type.definitions.iter())
                .filter(|d| {
                    d.is_writable()
                        && is_text(d)
                        && !is_part(d)
                        && (d.list || is_many || given.iter().all(|v| v.definition.name != d.name))
                })
                .map(|definition| (definition, text.as_str().into()))
                .collect();
            if text.contains('@') || options.len() > 1 {
                options.retain(|(definition, _)| definition.name.contains("mail") == text.contains('@'));
            }
            let starts_record = is_many
                && span.start > 0
                && facts.words[span.start - 1].is(crate::grounding::lexicon::AND)
                && !is_plain;
            let (definition, value) = match (known, listed) {
                (Some((definition, stored)), _) => (definition, stored.into()),
                _ if is_plain && (span.start == 0 || any_marked && !self.stands_alone(&span)) => continue,
                _ if !parts.is_empty()
                    && !text.contains('@')
                    && (names.is_empty() && (!is_plain || !any_marked) || starts_record) =>
                {
                    (parts[0], Value::default())
                }
                (_, Some((_, definition))) if is_plain != any_marked => (definition, text.as_str().into()),
                // A word in lower case beside a number is its unit or its verb.
                _ if is_plain
                    && facts.literals.iter().any(|m| {
                        m.span.end == span.start
                            || (span.end..=span.end + 1).contains(&m.span.start)
                                && facts.words[span.end].break_before.is_none()
                    }) =>
                {
                    continue;
                }
                _ if options.is_empty() => continue,
                _ => self.which_property(entity_type, &span, &options).await?,
            };
            previous = Some((span.clone(), definition));
            if !is_part(definition) {
                given.push(Given { span, definition, value });
                continue;
            }
            let mut words: Vec<&str> = text.rsplitn(parts.len(), ' ').collect();
            words.reverse();
            given.extend(parts.iter().zip(words).map(|(&definition, word)| Given {
                span: span.clone(),
                definition,
                value: word.into(),
            }));
            names.push(span);
        }
        Ok(names)
    }

    fn ask_for<T>(&self, definition: &Definition) -> Step<T> {
        let name = called(definition, self.facts.language);
        let choices =
            if definition.set.is_empty() { String::new() } else { format!(" ({})", definition.set.join(", ")) };
        self.say(format!("What should the {name} be{choices}?"), format!("Mis peaks olema {name}{choices}?"))
    }

    /// Whether the message has something for the entity beyond a value that it already has in a list.
    pub(super) fn says_something_new(&self, subject: &View) -> bool {
        let Some(entity_type) = self.facts.type_of(subject) else { return false };
        let texts = self.named_texts(entity_type, &self.spans_of(subject), false);
        if !texts.is_empty() {
            return !texts
                .iter()
                .all(|text| subject.values(&text.definition.name).iter().any(|stored| is_same(stored, &text.value)));
        }
        let is_value = |span: &Span| {
            self.facts.is_marked(span) || span.start > 0 && self.facts.words[span.start - 1].folded == "to"
        };
        self.clues(entity_type, true).iter().any(|clue| !self.spans_of(subject).contains(&clue.span))
            || !self.facts.literals.is_empty()
            || !self.facts.properties(entity_type).is_empty()
            || self.leftovers(Some(entity_type)).iter().any(is_value)
    }

    fn spans_of(&self, entity: &View) -> Vec<Span> {
        self.facts
            .entities
            .iter()
            .filter(|mention| mention.what.contains(entity))
            .map(|mention| mention.span.clone())
            .collect()
    }

    pub(super) async fn update(&mut self, shape: &Shape) -> Step<Vec<Call>> {
        let (subjects, bystanders) = self.certain_subjects().await?;
        let entity_type = self.facts.type_of(&subjects[0]).ok_or(Stop::Lost)?;
        let spans: Vec<Span> = subjects.iter().flat_map(|subject| self.spans_of(subject)).collect();
        let mut given = self.named_texts(entity_type, &spans, false);
        let named = self.facts.properties(entity_type);
        // A property that cannot be written is kept, so that the refusal says why.
        let mut clues = self.clues(entity_type, named.iter().all(|mention| mention.what.is_writable()));
        let is_value = |span: &Span| {
            self.facts.entities.iter().all(|m| m.span != *span) || bystanders.iter().any(|m| m.span == *span)
        };
        clues.retain(|clue| is_value(&clue.span) && !given.iter().any(|text| overlap(&text.span, &clue.span)));
        self.assign(entity_type, clues, &mut given).await?;
        self.check_references(&given)?;
        if given.is_empty() {
            let phrase = spans
                .last()
                .map_or(Some(0), |span| Some(span.end))
                .and_then(|end| (end..self.facts.words.len()).find_map(|i| self.facts.assigned_after(i, &[])));
            let phrase =
                phrase.or(self.leftovers(Some(entity_type)).into_iter().find(|phrase| self.facts.is_marked(phrase)));
            match (named.first(), phrase) {
                (Some(named), Some(_)) if named.what.kind == Kind::Reference => return self.not_found(),
                (Some(named), _) => return self.ask_for(named.what),
                (None, None) => return self.say("What should change, and to what?", "Mida tuleks muuta ja milleks?"),
                (None, Some(span)) => {
                    let text = self.text_of(&span);
                    let mut options: Vec<_> = entity_type
                        .definitions
                        .iter()
                        .filter(|d| d.is_writable() && is_text(d))
                        .map(|d| (d, text.as_str().into()))
                        .collect();
                    let known =
                        self.known_as(entity_type, &span, true).await?.map(|(definition, _)| definition.name.as_str());
                    options.retain(|(d, _)| {
                        known.map_or(d.name.contains("mail") == text.contains('@'), |name| d.name == name)
                    });
                    let (definition, value) = self.which_property(entity_type, &span, &options).await?;
                    given.push(Given { span, definition, value });
                }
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
        for Given { span, definition, value } in given {
            let in_language = |stored: &&Value| {
                !definition.multilingual || stored.language.as_deref().is_none_or(|code| code == language.code())
            };
            let stored: Vec<&Value> = subject.values(&definition.name).iter().filter(in_language).collect();
            let mut value = value.clone();
            if let (Some(amount), Some(current), true) = (
                value.number,
                subject.number(&definition.name),
                span.start > 0 && self.facts.words[span.start - 1].folded == "by",
            ) {
                let is_percent =
                    self.facts.text[self.facts.words[span.end - 1].bytes.end..].trim_start().starts_with('%');
                let question = format!("In \"{:.200}\", does the number go up or down?", self.facts.text);
                let (_, sign) = self
                    .dialogue
                    .choose(&question, &[("up", 1.0), ("down", -1.0)], |(word, _)| (*word).to_owned())
                    .await?;
                value = Value::from(
                    ((current + sign * if is_percent { current * amount / 100.0 } else { amount }) * 1e6).round() / 1e6,
                );
            }
            // The old value of "from 20 to 22" falls out here.
            if stored.iter().any(|stored| is_same(stored, &value)) {
                continue;
            }
            let mut old = self.quoted_values(stored.iter().copied());
            if old.is_empty() && !(definition.list && self.facts.has(ADDITIVE)) {
                old = stored
                    .into_iter()
                    .filter(|stored| !given.iter().any(|other| definition.list && is_same(stored, &other.value)))
                    .collect();
            }
            let mut parameter = parameter(definition, &value, language);
            let mut old = old
                .iter()
                .filter_map(|stored| stored.id)
                .filter(|id| !replaced.contains(id))
                .collect::<Vec<_>>()
                .into_iter();
            if let Some(id) = old.next() {
                parameter["valueId"] = json!(id);
                replaced.push(id);
            }
            surplus.extend(old);
            values.push(parameter);
        }
        surplus.sort();
        surplus.dedup();
        let remover = self.shapes.iter().find(|shape| shape.form() == Form::StoredValue);
        let removals = surplus
            .iter()
            .filter(|id| !replaced.contains(id))
            .filter_map(|id| Some(remover?.call([(Mark::Value, json!(id))])));
        let change = (!values.is_empty())
            .then(|| shape.call([(Mark::Entity, json!(subject.id())), (Mark::PropertyValue, values.into())]));
        Ok(change.into_iter().chain(removals).collect())
    }

    /// Those of the stored values that the message spells out.
    fn quoted_values<'v>(&self, stored: impl Iterator<Item = &'v Value>) -> Vec<&'v Value> {
        let is_named = |value: &Value| {
            self.facts.entities.iter().flat_map(|m| &m.what).any(|entity| Some(entity.id()) == value.reference)
        };
        let is_spelt = |text: &String| {
            text.len() < 200 && !self.facts.locate([((), vec![text.as_str()])].into_iter(), false).is_empty()
        };
        let is_quoted = |text: &String| {
            self.facts
                .phrases(&[], true)
                .iter()
                .any(|phrase| self.text_of(phrase).to_lowercase() == text.to_lowercase())
        };
        stored
            .filter(|value| {
                is_named(value) || value.string.as_ref().is_some_and(|text| is_spelt(text) || is_quoted(text))
            })
            .collect()
    }

    /// The values of the entity that the message points at, by spelling them out or by naming their property.
    pub(super) fn stored_values<'v>(&self, subject: &'v View) -> Vec<&'v Value> {
        let Some(entity_type) = self.facts.type_of(subject) else { return Vec::new() };
        let named: Vec<&Definition> =
            self.facts.properties(entity_type).into_iter().map(|mention| mention.what).collect();
        let is_meant = |name: &str| {
            !is_protected(name) && if named.is_empty() { name != "name" } else { named.iter().any(|d| d.name == name) }
        };
        let candidates = || {
            subject
                .properties()
                .filter(|(name, _)| is_meant(name))
                .flat_map(|(_, values)| values)
                .filter(|value| value.id.is_some())
        };
        let spelt = self.quoted_values(candidates());
        // A message that brings a value of its own is not about taking one away.
        let is_stored = |value: &Value| candidates().any(|stored| is_same(stored, value));
        let texts = self.named_texts(entity_type, &self.spans_of(subject), false);
        let brings_text = texts.iter().any(|text| {
            !is_stored(&text.value)
                && (text.span.start > 0
                    && self.facts.words[text.span.start - 1].is(crate::grounding::lexicon::ASSIGNING)
                    || self.facts.is_marked(&text.span))
        });
        let clues = self.clues(entity_type, true);
        let brings_other = clues
            .iter()
            .filter(|clue| clue.span.len() < self.facts.words.len() && !self.spans_of(subject).contains(&clue.span));
        let brings_other = brings_other
            .filter(|clue| clue.options[0].1.reference.is_none() || !named.is_empty())
            .any(|clue| clue.options.iter().all(|(d, value)| d.kind == Kind::Boolean || !is_stored(value)));
        match (brings_text || brings_other, spelt.is_empty()) {
            (true, _) => Vec::new(),
            (false, false) => spelt,
            (false, true) => candidates().filter(|_| !named.is_empty()).collect(),
        }
    }

    pub(super) async fn pick_stored_values(&mut self, shape: &Shape) -> Step<Vec<Call>> {
        let (subjects, _) = self.certain_subjects().await?;
        let ids = subjects.iter().flat_map(|subject| self.stored_values(subject)).map(|value| value.id);
        Ok(ids.map(|id| shape.call([(Mark::Value, json!(id))])).collect())
    }
}
