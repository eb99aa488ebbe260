//! Which property each value in a message belongs to.

use abiline_engine::host::Language;
use abiline_engine::{Definition, EntityType, Kind, Query, Value};
use jiff::civil::Time;

use super::subject::{Named, can_refer};
use super::{Guide, Step};
use crate::grounding::lexicon::{AND, ARTICLE};
use crate::grounding::{Literal, Mention, Span, overlap};

/// A value in the message, with each property that could hold it and the form that it would have there.
#[derive(Clone)]
pub(super) struct Clue<'a> {
    pub span: Span,
    pub options: Vec<(&'a Definition, Value)>,
}

#[derive(Clone)]
pub(super) struct Given<'a> {
    pub span: Span,
    pub definition: &'a Definition,
    pub value: Value,
}

pub(super) fn is_text(definition: &Definition) -> bool {
    matches!(definition.kind, Kind::String | Kind::Text) && definition.set.is_empty()
}

/// A property as a person would call it.
pub(super) fn called(definition: &Definition, language: Language) -> String {
    let label =
        definition.labels.iter().find(|label| label.language.as_deref().is_none_or(|code| code == language.code()));
    label.map_or_else(|| definition.name.replace('_', " "), |label| label.string.to_lowercase())
}

impl<'a> Guide<'a, '_> {
    /// The numbers, days, allowed values, yes-or-no properties and entities that could be values on a type.
    pub(super) fn clues(&self, entity_type: &'a EntityType, for_writing: bool) -> Vec<Clue<'a>> {
        let facts = &self.facts;
        let usable =
            || entity_type.definitions.iter().filter(move |definition| !for_writing || definition.is_writable());
        let mut clues = Vec::new();
        let mut add = |span: &Span, fit: &dyn Fn(&Definition) -> Option<Value>| {
            clues.push(Clue {
                span: span.clone(),
                options: usable().filter_map(|definition| Some((definition, fit(definition)?))).collect(),
            });
        };
        for Mention { span, what } in &facts.literals {
            // The number in "two books" counts them.
            if facts.types.iter().all(|mention| {
                mention.what.id != entity_type.id
                    || !(span.end..=span.end + 1).contains(&mention.span.start)
                    || facts.words[span.end].is(crate::grounding::lexicon::PREPOSITION)
            }) {
                add(span, &|definition| match (what, definition.kind) {
                    (Literal::Number(number), Kind::Number) => Some((*number).into()),
                    (Literal::Day(day, _), Kind::Date) => Some((*day).into()),
                    (Literal::Day(day, time), Kind::Datetime) => {
                        self.zone.to_timestamp(day.to_datetime(time.unwrap_or(Time::MIN))).ok().map(Value::from)
                    }
                    _ => None,
                });
            }
        }
        for Mention { span, what: (owner, choice) } in facts.choices(entity_type) {
            add(&span, &|definition| {
                (definition.name == owner.name && definition.kind != Kind::Number).then(|| choice.into())
            });
        }
        for Mention { span, what: flag } in
            facts.properties(entity_type).into_iter().filter(|m| m.what.kind == Kind::Boolean)
        {
            add(&span, &|definition| (definition.name == flag.name).then(|| (!facts.is_negated(&span)).into()));
        }
        for Mention { span, what } in &facts.entities {
            add(span, &|definition| {
                what.iter().find(|entity| can_refer(definition, entity)).map(|entity| entity.id().into())
            });
        }
        for clue in &mut clues {
            // A day without a time is for a date, and one with a time for a datetime, if the type has both.
            let has_time =
                facts.literals.iter().any(|m| m.span == clue.span && matches!(m.what, Literal::Day(_, Some(_))));
            let suits = |definition: &Definition| {
                (definition.kind == Kind::Datetime) == has_time
                    || self.names_beside(entity_type, definition, &clue.span)
            };
            if clue.options.iter().any(|(definition, _)| suits(definition)) {
                clue.options.retain(|(definition, _)| suits(definition));
            }
        }
        clues.retain(|clue| !clue.options.is_empty());
        clues.sort_by_key(|clue| clue.span.start);
        clues
    }

    fn names_beside(&self, entity_type: &'a EntityType, definition: &Definition, span: &Span) -> bool {
        self.facts
            .properties(entity_type)
            .iter()
            .any(|mention| mention.what.name == definition.name && mention.span.end <= span.start)
    }

    /// Gives each clue to a property: the one that is named nearest to it, the only one left, or the model's choice.
    pub(super) async fn assign(
        &mut self,
        entity_type: &'a EntityType,
        clues: Vec<Clue<'a>>,
        given: &mut Vec<Given<'a>>,
    ) -> Step<()> {
        let named = self.facts.properties(entity_type);
        let mut open = Vec::new();
        for clue in &clues {
            let distance = |mention: &Mention<&Definition>| {
                let between = clue.span.end.min(mention.span.end)..clue.span.start.max(mention.span.start);
                let rivals = clues.iter().filter(|other| {
                    overlap(&other.span, &between) && other.options.iter().any(|(d, _)| d.name == mention.what.name)
                });
                let joints = self.facts.words[between.start
                    ..=between.end.min(self.facts.words.len() - 1).max(between.start).min(self.facts.words.len() - 1)]
                    .iter();
                (
                    rivals.count(),
                    joints.filter(|word| word.is(AND) || word.break_before == Some(',')).count(),
                    between.len(),
                    mention.span.start > clue.span.start,
                )
            };
            let option = |mention: &Mention<&Definition>| {
                clue.options.iter().find(|(definition, _)| definition.name == mention.what.name)
            };
            match named
                .iter()
                .filter_map(|mention| Some((distance(mention), option(mention)?)))
                .min_by_key(|(distance, _)| *distance)
            {
                Some((distance, (definition, value))) if distance.0 == 0 || distance.1 == 0 => {
                    given.push(Given { span: clue.span.clone(), definition, value: value.clone() });
                }
                _ => open.push(clue.clone()),
            }
        }
        for Clue { span, mut options } in open {
            let is_free = |definition: &Definition| {
                definition.list || given.iter().all(|other| other.definition.name != definition.name)
            };
            let was_named = |definition: &Definition| {
                self.earlier
                    .first()
                    .is_some_and(|e| e.properties(entity_type).iter().any(|m| m.what.name == definition.name))
            };
            for is_likelier in
                [&is_free as &dyn Fn(&Definition) -> bool, &|definition| definition.formula.is_none(), &was_named]
            {
                if options.iter().any(|(definition, _)| is_likelier(definition)) {
                    options.retain(|(definition, _)| is_likelier(definition));
                }
            }
            let (definition, value) = self.which_property(entity_type, &span, &options).await?;
            given.push(Given { span, definition, value });
        }
        given.sort_by_key(|given| given.span.start);
        Ok(())
    }

    pub(super) async fn which_property(
        &mut self,
        entity_type: &EntityType,
        span: &Span,
        options: &[(&'a Definition, Value)],
    ) -> Step<(&'a Definition, Value)> {
        let earlier = self.earlier.first().filter(|_| self.facts.entities.is_empty() && self.facts.types.is_empty());
        let context = earlier.map(|earlier| format!("Before that: {:.200}\n", earlier.text)).unwrap_or_default();
        let question = format!(
            "{context}In \"{:.200}\", which field of the {} is \"{:.80}\"?",
            self.facts.text,
            entity_type.name.replace('_', " "),
            self.facts.typed(span)
        );
        self.dialogue.choose(&question, options, |(definition, _)| called(definition, Language::English)).await
    }

    /// The text that goes with each text property that is named: after "to" or a colon, or else the nearest phrase.
    pub(super) fn named_texts(&self, entity_type: &'a EntityType, subjects: &[Span], is_new: bool) -> Vec<Given<'a>> {
        let facts = &self.facts;
        let named = facts.properties(entity_type);
        let mut stops: Vec<Span> = named.iter().map(|mention| mention.span.clone()).collect();
        stops.extend(facts.literals.iter().filter(|_| is_new).map(|mention| mention.span.clone()));
        let mut given: Vec<Given> = Vec::new();
        for Mention { span: at, what: definition } in named.iter().filter(|mention| is_text(mention.what)) {
            if given.iter().any(|other| overlap(&other.span, at)) {
                continue;
            }
            // The subject, and its type before it, may stand between the property and its value.
            let is_lead = |index: usize| {
                facts.words[index].is_grammatical || facts.types.iter().any(|mention| mention.span.contains(&index))
            };
            let from = subjects.iter().fold(at.end, |from, subject| {
                if subject.start >= from && (from..subject.start).all(is_lead) { subject.end } else { from }
            });
            let mut taken: Vec<Span> =
                stops.iter().chain(subjects).chain(given.iter().map(|other| &other.span)).cloned().collect();
            taken.retain(|span| facts.literals.iter().all(|literal| literal.span != *span || span.start != from));
            taken.extend(facts.types.iter().map(|mention| mention.span.clone()));
            let phrases = facts.phrases(&taken, definition.list);
            let follows = phrases.iter().find(|phrase| phrase.start == from && (is_new || facts.is_marked(phrase)));
            let nearest = phrases.iter().filter(|phrase| phrase.start > 0 || facts.is_marked(phrase));
            let nearest = nearest.min_by_key(|phrase| (!facts.is_marked(phrase), phrase.start.abs_diff(at.start)));
            let assigned =
                facts.assigned_after(from, &stops).filter(|span| !subjects.iter().any(|s| s.start == span.start));
            let Some(span) = assigned.or(follows.cloned()).or(nearest.cloned()) else { continue };
            let mut spans = vec![span.clone()];
            if definition.list {
                spans = phrases.iter().filter(|phrase| overlap(phrase, &span)).cloned().collect();
                while let Some(next) = phrases.iter().find(|p| {
                    !spans.contains(p)
                        && spans.iter().any(|s| {
                            p.start > s.start && facts.are_listed(s, p) || p.start < s.start && facts.are_listed(p, s)
                        })
                }) {
                    spans.push(next.clone());
                }
                spans.sort_by_key(|span| span.start);
            }
            given.extend(spans.into_iter().map(|span| Given { value: self.text_of(&span).into(), span, definition }));
        }
        given
    }

    /// A quotation whole, with its own punctuation, and any other phrase from its first word to its last.
    pub(super) fn text_of(&self, span: &Span) -> String {
        let (text, words) = (&self.facts.text, &self.facts.words);
        let (start, end) = (words[span.start].bytes.start, words[span.end - 1].bytes.end);
        let is_quote = |c: char| "\"“”„«»'‘’".contains(c);
        match (
            text[..start].rmatch_indices(is_quote).next(),
            text[end..].find(|c| is_quote(c) && !text[end..].starts_with("'s")),
        ) {
            (Some((open, mark)), Some(close)) if words[span.start].quote.is_some() => {
                text[open + mark.len()..end + close].to_owned()
            }
            _ => text[start..end].to_owned(),
        }
    }

    /// A text property in which other entities of the type already have this phrase, with the stored spelling.
    pub(super) async fn known_as(
        &self,
        entity_type: &'a EntityType,
        span: &Span,
        whole: bool,
    ) -> Step<Option<(&'a Definition, String)>> {
        const PROPERTIES: usize = 8;
        let phrase = self.text_of(span);
        if phrase.len() > 80 {
            return Ok(None);
        }
        let stem = regex::escape(&crate::grounding::singular(&phrase));
        let pattern = if whole { format!("/^{}$/i", regex::escape(&phrase)) } else { format!("/\\b{stem}(e?s)?\\b/i") };
        for definition in entity_type.definitions.iter().filter(|definition| is_text(definition)).take(PROPERTIES) {
            let mut query = Query::of_type(&entity_type.name)
                .filter(&format!("{}.string.regex", definition.name), &pattern)?
                .limit(1);
            query.sample = true;
            if let Some(entity) = self.reader.find(&query).await?.entities.first() {
                let mut stored = entity.values(&definition.name).iter().filter_map(|value| value.string.clone());
                return Ok(Some((
                    definition,
                    stored.find(|text| text.to_lowercase() == phrase.to_lowercase()).unwrap_or(pattern),
                )));
            }
        }
        Ok(None)
    }

    /// Whether a phrase in lower case stands where a value would: after a comma or an article, and at a clause's end.
    pub(super) fn stands_alone(&self, span: &Span) -> bool {
        let words = &self.facts.words;
        let opens = words[span.start].break_before.is_some() || span.start > 0 && words[span.start - 1].is(ARTICLE);
        opens && words.get(span.end).is_none_or(|next| next.break_before.is_some())
    }

    /// Asks which entity is meant wherever a value refers to one of several.
    pub(super) fn check_references(&self, given: &[Given<'a>]) -> Step<()> {
        for given in given.iter().filter(|given| given.value.reference.is_some()) {
            for mention in self.facts.entities.iter().filter(|mention| mention.span == given.span) {
                let what = mention.what.iter().filter(|entity| can_refer(given.definition, entity)).cloned().collect();
                self.only(&Named { span: mention.span.clone(), what })?;
            }
        }
        Ok(())
    }
}
