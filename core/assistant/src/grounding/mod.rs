//! What a message mentions: types, properties, entities, numbers and dates. Code finds them, so that a model
//! only has to choose among them.

mod clauses;
mod entities;
pub(crate) mod lexicon;
mod literals;
mod phrases;
mod words;

use std::cmp::Reverse;

use abiline_engine::host::{Language, Translation};
use abiline_engine::{Catalogue, Definition, Draft, EntityType, Result, View};
use jiff::civil::Date;

pub(crate) use literals::Literal;
use words::{Likeness, Word};
pub(crate) use words::{Span, detect_language, fold, name_words, singular};

#[derive(Debug, Clone)]
pub(crate) struct Mention<T> {
    pub span: Span,
    pub what: T,
}

impl<T> Mention<T> {
    pub fn overlaps(&self, span: &Span) -> bool {
        overlap(&self.span, span)
    }
}

pub(crate) fn overlap(a: &Span, b: &Span) -> bool {
    a.start < b.end && b.start < a.end
}

#[derive(Clone)]
pub(crate) struct Facts<'a> {
    pub catalogue: &'a Catalogue,
    pub language: Language,
    pub text: String,
    pub words: Vec<Word>,
    /// Several entities in one mention are an ambiguity.
    pub entities: Vec<Mention<Vec<View>>>,
    pub literals: Vec<Mention<Literal>>,
    pub types: Vec<Mention<&'a EntityType>>,
}

fn texts<'t>(name: &'t str, labels: impl IntoIterator<Item = &'t Translation>) -> impl Iterator<Item = &'t str> {
    [name].into_iter().chain(labels.into_iter().map(|label| label.string.as_str()))
}

/// The types that hold a person's own data, those that `text` mentions first.
pub(crate) fn relevant_types<'a>(catalogue: &'a Catalogue, text: &str) -> Vec<&'a EntityType> {
    let facts = Facts::of_schema(catalogue, text, detect_language(text).unwrap_or_default());
    let mut types: Vec<_> = facts.data_types().collect();
    types.sort_by_key(|entity_type| !facts.mentions_type(entity_type));
    types
}

impl<'a> Facts<'a> {
    fn of_schema(catalogue: &'a Catalogue, text: &str, language: Language) -> Self {
        let (words, text) = (words::split(text), text.to_owned());
        let mut facts =
            Self { catalogue, language, text, words, entities: Vec::new(), literals: Vec::new(), types: Vec::new() };
        facts.types = facts.find_types();
        facts
    }

    pub async fn gather(reader: &'a Draft, text: &str, language: Language, today: Date) -> Result<Self> {
        let mut facts = Self::of_schema(reader.catalogue(), text, language);
        facts.entities = facts.find_entities(reader).await?;
        let literals = literals::Reader { text, words: &facts.words, today, language };
        facts.literals = literals.read(|index| facts.entities.iter().all(|mention| !mention.span.contains(&index)));
        // "3 May" is a day, whoever is called May.
        facts.entities.retain(|mention| facts.literals.iter().all(|literal| !literal.overlaps(&mention.span)));
        facts.types = facts.find_types();
        facts.settle_doubts();
        Ok(facts)
    }

    /// A doubt is over once the message, or the answer to a question about it, says which was meant.
    fn settle_doubts(&mut self) {
        let certain: Vec<View> =
            self.entities.iter().filter(|mention| mention.what.len() == 1).map(|m| m.what[0].clone()).collect();
        let types = self.types.clone();
        for mention in self.entities.iter_mut().filter(|mention| mention.what.len() > 1) {
            let is_beside = |named: &&Mention<&EntityType>| {
                named.span.end == mention.span.start || named.span.start == mention.span.end
            };
            let is_typed =
                |entity: &View| types.iter().filter(is_beside).any(|named| named.what.name == entity.type_name());
            let is_under =
                |entity: &View| certain.iter().any(|parent| entity.reference("_parent") == Some(parent.id()));
            for is_meant in
                [&(|entity: &View| certain.contains(entity)) as &dyn Fn(&View) -> bool, &is_typed, &is_under]
            {
                if mention.what.iter().any(is_meant) {
                    mention.what.retain(is_meant);
                }
            }
        }
        let last = self
            .literals
            .last()
            .filter(|last| last.span.end == self.words.len() && !matches!(last.what, Literal::Doubt(_)));
        if let Some(answer) = last.cloned()
            && let Some(doubt) = self.literals.iter_mut().find(|literal| matches!(literal.what, Literal::Doubt(_)))
            && self.words[answer.span.start].break_before == Some(':')
        {
            doubt.what = answer.what;
            self.literals.pop();
            self.words.truncate(answer.span.start);
        }
    }

    pub fn typed(&self, span: &Span) -> &str {
        &self.text[self.words[span.start].bytes.start..self.words[span.end - 1].bytes.end]
    }

    pub fn has(&self, class: lexicon::Class) -> bool {
        (0..self.words.len()).any(|index| self.is_open(index) && self.words[index].is(class))
    }

    /// Whether a word is outside every entity's name, literal and quotation.
    pub fn is_open(&self, index: usize) -> bool {
        let span = index..index + 1;
        self.words[index].quote.is_none()
            && !self.entities.iter().any(|m| m.overlaps(&span))
            && !self.literals.iter().any(|m| m.overlaps(&span))
    }

    pub fn data_types(&self) -> impl Iterator<Item = &'a EntityType> + use<'a> {
        self.catalogue.types().filter(|entity_type| !EntityType::is_reserved(&entity_type.name))
    }

    pub fn type_of(&self, entity: &View) -> Option<&'a EntityType> {
        self.catalogue.get(entity.reference("_type")?)
    }

    pub fn mentions_type(&self, entity_type: &EntityType) -> bool {
        self.types.iter().any(|mention| mention.what.id == entity_type.id)
    }

    fn types_in(&self, span: &Span) -> impl Iterator<Item = &'a EntityType> {
        self.types.iter().filter(|mention| mention.overlaps(span)).map(|mention| mention.what)
    }

    /// Whether the words are the name of a type or of some property.
    fn is_schema_word(&self, span: &Span) -> bool {
        let covers = |other: &Span| other.start <= span.start && span.end <= other.end;
        self.types.iter().any(|mention| covers(&mention.span))
            || self.data_types().any(|entity_type| {
                self.properties(entity_type).iter().any(|m| covers(&m.span))
                    || self.choices(entity_type).iter().any(|m| covers(&m.span))
            })
    }

    /// The places where things are called by one of their names, the longest and closest match at each. A name of
    /// several words also answers to one of them, if `allow_part`, where nothing else does.
    pub fn locate<'n, T: Clone>(
        &self,
        things: impl Iterator<Item = (T, Vec<&'n str>)>,
        allow_part: bool,
    ) -> Vec<Mention<T>> {
        let open: Vec<bool> = (0..self.words.len()).map(|index| self.is_open(index)).collect();
        let mut hits = Vec::new();
        for (thing, names) in things {
            for name in names.into_iter().map(name_words).filter(|name| !name.is_empty()) {
                let parts = name
                    .iter()
                    .filter(|part| allow_part && name.len() > 1 && part.len() > 2)
                    .map(|part| (vec![part.clone()], false));
                for (form, is_whole) in
                    [(name.clone(), true), (vec![name.concat().replace('-', "")], true)].into_iter().chain(parts)
                {
                    for (start, words) in self.words.windows(form.len()).enumerate() {
                        let alike =
                            words.iter().zip(&form).map(|(word, known)| words::likeness(word, known, self.language));
                        let span = start..start + form.len();
                        // A grammatical word is a name only as itself, and a capitalised one only if it is close.
                        let is_loose = |likeness: &Likeness| words[0].is_proper && *likeness < Likeness::Inflected;
                        let is_plain = words.iter().all(|word| word.is_grammatical)
                            && (!is_whole || start == 0 || words[0].is(lexicon::PREPOSITION));
                        if let Some(likeness) =
                            alike.min().flatten().filter(|likeness| !is_loose(likeness) && !is_plain)
                            && open[span.clone()].iter().all(|&is_open| is_open)
                        {
                            hits.push(((span.len(), is_whole, likeness), Mention { span, what: thing.clone() }));
                        }
                    }
                }
            }
        }
        hits.sort_by_key(|(quality, _)| Reverse(*quality));
        let mut mentions: Vec<Mention<T>> = Vec::new();
        for (_, hit) in hits {
            if mentions.iter().all(|other| !other.overlaps(&hit.span)) {
                mentions.push(hit);
            }
        }
        mentions.sort_by_key(|mention| mention.span.start);
        mentions
    }

    fn find_types(&self) -> Vec<Mention<&'a EntityType>> {
        self.locate(self.data_types().map(|t| (t, texts(&t.name, t.labels.iter().chain(&t.plurals)).collect())), true)
    }

    /// The properties of `entity_type` that are named.
    pub fn properties(&self, entity_type: &'a EntityType) -> Vec<Mention<&'a Definition>> {
        let mut mentions =
            self.locate(entity_type.definitions.iter().map(|d| (d, texts(&d.name, &d.labels).collect())), true);
        // "books" names the type, and not a folder's `book_count`, and "lent" a status and not `lending_count`.
        let choices = self.choices(entity_type);
        mentions.retain(|mention| {
            let is_own_type =
                self.types_in(&mention.span).any(|named| named.id == entity_type.id || mention.what.formula.is_some());
            !is_own_type
                && !choices
                    .iter()
                    .any(|choice| choice.overlaps(&mention.span) && choice.span.len() >= mention.span.len())
        });
        mentions
    }

    /// The allowed values of `entity_type`'s properties that are named.
    pub fn choices(&self, entity_type: &'a EntityType) -> Vec<Mention<(&'a Definition, &'a str)>> {
        let choices = entity_type
            .definitions
            .iter()
            .flat_map(|d| d.set.iter().map(move |choice| ((d, choice.as_str()), vec![choice.as_str()])));
        self.locate(choices, false)
    }
}
