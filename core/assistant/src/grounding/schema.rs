//! Finding the types, properties and allowed values that a message names.

use std::cmp::Reverse;

use abiline_engine::host::Translation;
use abiline_engine::{Definition, EntityType, Kind};
use abiline_query::Entry;

use super::lexicon::{AND, ARTICLE, CURRENCY, Class, FILLER, MONEY, PREPOSITION};
use super::words::{Likeness, adverb, fold, likeness, name_words, singular};
use super::{Facts, Mention, Span};

const CURRENCY_SIGNS: [char; 3] = ['€', '$', '£'];

/// What is named of one type.
#[derive(Clone)]
pub(super) struct Parts<'a> {
    properties: Vec<Mention<&'a Definition>>,
    choices: Vec<Mention<(&'a Definition, &'a str)>>,
}

fn texts<'t>(name: &'t str, labels: impl IntoIterator<Item = &'t Translation>) -> Vec<&'t str> {
    [name].into_iter().chain(labels.into_iter().map(|label| label.string.as_str())).collect()
}

pub(crate) fn holds_money(definition: &Definition) -> bool {
    let is_priced = |text: &str| text.contains(CURRENCY_SIGNS) || name_words(text).iter().any(|word| MONEY.has(word));
    definition.kind == Kind::Number && texts(&definition.name, &definition.labels).into_iter().any(is_priced)
}

impl<'a> Facts<'a> {
    /// Whether a number has a currency beside it.
    pub fn is_money(&self, span: &Span) -> bool {
        let (start, end) = (self.words[span.start].bytes.start, self.words[span.end - 1].bytes.end);
        self.text[..start].ends_with(CURRENCY_SIGNS)
            || self.text[end..].trim_start().starts_with(CURRENCY_SIGNS)
            || self.words.get(span.end).is_some_and(|next| next.is(CURRENCY))
    }

    /// The properties of `entity_type` that are named.
    pub fn properties(&self, entity_type: &EntityType) -> &[Mention<&'a Definition>] {
        self.parts.get(&entity_type.id).map_or(&[], |parts| &parts.properties)
    }

    /// The allowed values of `entity_type`'s properties that are named.
    pub fn choices(&self, entity_type: &EntityType) -> &[Mention<(&'a Definition, &'a str)>] {
        self.parts.get(&entity_type.id).map_or(&[], |parts| &parts.choices)
    }

    /// Where the type's properties and allowed values are named.
    pub fn spans_of_parts(&self, entity_type: &EntityType) -> impl Iterator<Item = &Span> {
        let properties = self.properties(entity_type).iter().map(|mention| &mention.span);
        properties.chain(self.choices(entity_type).iter().map(|mention| &mention.span))
    }

    /// The terms and metrics that are named.
    pub fn terms<'v>(&self, vocabulary: &'v [Entry]) -> Vec<Mention<&'v Entry>> {
        self.locate(
            vocabulary.iter().filter(|entry| entry.entity_type().is_some()).map(|entry| (entry, entry.names())),
            false,
        )
    }

    /// Whether the words are the name of a type, a property or an allowed value.
    pub(super) fn is_schema_word(&self, span: &Span) -> bool {
        let parts = self.data_types().flat_map(|entity_type| self.spans_of_parts(entity_type));
        let mut all = self.types.iter().map(|mention| &mention.span).chain(parts);
        all.any(|other| other.start <= span.start && span.end <= other.end)
    }

    pub(super) fn find_schema(&mut self) {
        let types = self.data_types().map(|each| (each, texts(&each.name, each.labels.iter().chain(&each.plurals))));
        self.types = self.locate(types, true);
        self.parts = self.data_types().map(|entity_type| (entity_type.id, self.find_parts(entity_type))).collect();
        // In "waiting for parts" and "parts used", the type's name is a piece of a longer one.
        let longer = |span: &Span| {
            let entered = self.data_types().flat_map(|each| self.properties(each)).filter(|m| m.what.formula.is_none());
            let choices = self.data_types().flat_map(|each| self.choices(each)).map(|mention| &mention.span);
            entered
                .map(|mention| &mention.span)
                .chain(choices)
                .any(|other| other.contains(&span.start) && other.len() > span.len())
        };
        self.types = self.types.iter().filter(|mention| !longer(&mention.span)).cloned().collect();
    }

    fn find_parts(&self, entity_type: &'a EntityType) -> Parts<'a> {
        let definitions = || entity_type.definitions.iter();
        let allowed = definitions().flat_map(|d| d.set.iter().map(move |choice| ((d, &**choice), vec![&**choice])));
        let mut choices = self.locate(allowed, false);
        let mut properties = self.locate(definitions().map(|d| (d, texts(&d.name, &d.labels))), true);
        // "adopter" is the property, although it is related to the status "adopted".
        choices.retain(|Mention { span, what: (_, choice) }| {
            let said = singular(&self.words[span.start].folded);
            let is_closer = |name: &str| singular(name) == said && singular(&fold(choice)) != said;
            !properties.iter().any(|m| m.overlaps(span) && (m.span.len() > span.len() || is_closer(&m.what.name)))
        });
        // "books" names the type, and not a folder's `book_count`, and "lent" a status and not `lending_count`.
        properties.retain(|Mention { span, what }| {
            let is_type = |named: &Mention<&EntityType>| {
                let is_namesake = what.name == named.what.name || what.target_type().as_ref() == Some(&named.what.name);
                named.overlaps(span)
                    && named.span.len() >= span.len()
                    && (named.what.id == entity_type.id || !is_namesake)
            };
            // Naming a flag sets it, so a word that is only related to a part of its name is too little.
            let said = singular(&self.words[span.start].folded);
            let names = || texts(&what.name, &what.labels).into_iter().map(name_words);
            let is_far = what.kind == Kind::Boolean
                && span.len() == 1
                && names().all(|name| name.len() > 1 && !name.iter().any(|word| singular(word) == said));
            !is_far && !self.types.iter().any(is_type) && !choices.iter().any(|choice| choice.overlaps(span))
        });
        // In "Ann phoned" the word tells what she did.
        properties.retain(|Mention { span, what }| {
            let is_deed = self.words[span.start].folded.ends_with("ed")
                && self.entities.iter().any(|entity| entity.span.end == span.start)
                && self.before(span.end).is_none_or(|_| {
                    self.words.get(span.end).is_none_or(|next| next.is(AND) || next.is(Class("us me to", "")))
                });
            !(is_deed && what.kind == Kind::String)
        });
        // "per month" is a monthly rent only where there is talk of what has one.
        let is_topic = self.types.iter().any(|m| m.what.id == entity_type.id)
            || self.entities.iter().any(|m| m.what[0].type_name() == entity_type.name);
        properties.retain(|Mention { span, what }| {
            let mut words = texts(&what.name, &what.labels).into_iter().flat_map(name_words);
            is_topic && !self.follows(span.start, 1, Class("each every by", ""))
                || !words.any(|word| word == adverb(&self.words[span.start].folded))
        });
        for mention in properties.iter_mut().filter(|mention| mention.span.len() == 1) {
            mention.what = self.price_called(entity_type, mention.span.start).unwrap_or(mention.what);
        }
        Parts { properties, choices }
    }

    /// The amount of money that a word names in part, if money is spoken of: "tickets €9" is no number of tickets, and
    /// "12 a day" no number of days.
    fn price_called(&self, entity_type: &'a EntityType, index: usize) -> Option<&'a Definition> {
        let said = singular(&self.words[index].folded);
        let is_rate = self.follows(index, 1, Class("a an per", ""));
        let is_priced = self.has(Class("much", ""))
            || self.literals.iter().any(|m| (index + 1..=index + 2).contains(&m.span.start) && self.is_money(&m.span));
        if !is_rate && !is_priced {
            return None;
        }
        let is_called = |definition: &&Definition| {
            let is_same = |word: &String| is_priced && singular(word) == said || is_rate && adverb(&said) == *word;
            definition.is_writable() && holds_money(definition) && name_words(&definition.name).iter().any(is_same)
        };
        let is_whole = entity_type.definitions.iter().any(|d| holds_money(d) && singular(&d.name) == said);
        entity_type.definitions.iter().find(is_called).filter(|_| !is_whole)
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
                let is_telling =
                    |part: &&String| part.len() > 1 && !(*part == "number" && name.iter().any(|word| word == "of"));
                let parts = name.iter().filter(|_| allow_part && name.len() > 1).filter(is_telling);
                // Of two names with the same word, the one whose other words are also said is meant.
                let said = name
                    .iter()
                    .filter(|part| self.words.iter().any(|word| !word.is_grammatical && word.folded == **part))
                    .count();
                let whole = [name.clone(), vec![name.concat().replace('-', "")]].map(|form| (form, true));
                for (form, is_whole) in whole.into_iter().chain(parts.map(|part| (vec![part.clone()], false))) {
                    for span in (form.len()..=self.words.len()).map(|end| end - form.len()..end) {
                        if let Some(fit) = self.fit(&span, &form, is_whole, &open) {
                            hits.push(((span.len(), is_whole, fit, said), Mention { span, what: thing.clone() }));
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

    fn fit(&self, span: &Span, form: &[String], is_whole: bool, open: &[bool]) -> Option<Likeness> {
        let words = &self.words[span.clone()];
        let fit = words.iter().zip(form).map(|(word, known)| likeness(word, known, self.language)).min()??;
        // A grammatical word is a name only as itself, and a capitalised one only if it is close and stands alone.
        let is_plain = words.iter().all(|word| word.is_grammatical)
            && (!is_whole
                || words[0].starts_sentence
                || words[0].is(PREPOSITION)
                || words[0].is(FILLER) && self.follows(span.start, 1, ARTICLE));
        let joins = |index: usize| {
            index > 0
                && index < open.len()
                && open[index - 1]
                && open[index]
                && self.words[index].is_proper
                && self.before(index).is_some_and(|word| word.is_proper)
        };
        let is_name = words[0].is_proper && (fit < Likeness::Inflected || joins(span.start) || joins(span.end));
        let is_idiom = words[0].folded == "date"
            && self.follows(span.start, 2, Class("out up", ""))
            && self.follows(span.start, 1, Class("of to", ""));
        (!is_plain && !is_name && !is_idiom && open[span.clone()].iter().all(|&is_open| is_open)).then_some(fit)
    }
}
