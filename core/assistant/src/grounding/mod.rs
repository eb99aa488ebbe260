//! What a message mentions: types, properties, entities, numbers and dates. Code finds them, so that a model
//! only has to choose among them.

mod clauses;
mod entities;
pub(crate) mod lexicon;
mod literals;
mod periods;
mod phrases;
mod schema;
mod words;

use std::collections::HashMap;

use abiline_engine::host::Language;
use abiline_engine::{Catalogue, Draft, EntityType, Id, Kind, Result, View};
use jiff::civil::Date;

pub(crate) use literals::Literal;
pub(crate) use schema::holds_money;
pub(crate) use words::{Span, Word, detect_language, fold, name_words, singular};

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
    parts: HashMap<Id, schema::Parts<'a>>,
}

impl<'a> Facts<'a> {
    pub fn of_words(catalogue: &'a Catalogue, text: &str, language: Language) -> Self {
        let (mut words, text) = (words::split(text), text.to_owned());
        words.iter_mut().for_each(|word| word.is_english = language == Language::English);
        let (entities, literals, types, parts) = Default::default();
        Self { catalogue, language, text, words, entities, literals, types, parts }
    }

    pub fn of_schema(catalogue: &'a Catalogue, text: &str, language: Language) -> Self {
        let mut facts = Self::of_words(catalogue, text, language);
        facts.find_schema();
        facts
    }

    pub async fn gather(reader: &'a Draft, text: &str, language: Language, today: Date) -> Result<Self> {
        let mut facts = Self::of_schema(reader.catalogue(), text, language);
        facts.entities = facts.find_entities(reader).await?;
        let literals = literals::Reader { text, words: &facts.words, today, language };
        facts.literals = literals.read(|index| facts.entities.iter().all(|mention| !mention.span.contains(&index)));
        // "Friday" is no day where it is an allowed value.
        let allowed =
            || facts.catalogue.types().flat_map(|each| &each.definitions).flat_map(|definition| &definition.set);
        let is_allowed = |m: &Mention<Literal>| {
            !facts.words[m.span.start].has_digit() && allowed().any(|choice| fold(choice) == fold(facts.typed(&m.span)))
        };
        facts.literals = facts.literals.iter().filter(|literal| !is_allowed(literal)).cloned().collect();
        // "3 May" is a day, whoever is called May.
        facts.entities.retain(|mention| facts.literals.iter().all(|literal| !literal.overlaps(&mention.span)));
        facts.find_schema();
        facts.settle_doubts();
        facts.count_another();
        facts.skip_reason();
        Ok(facts)
    }

    /// In "Delete A, it was paid twice", what follows the entity is a reason and none of its values.
    fn skip_reason(&mut self) {
        let Some(Mention { span, .. }) = self.entities.first() else { return };
        let is_lead =
            |index: usize| self.words[index].is_grammatical || self.types_in(&(index..index + 1)).next().is_some();
        let is_object =
            (0..span.start).all(is_lead) && self.follows(span.start, 3, lexicon::Class("delete erase", "kustuta"));
        let is_reason = |word: &Word| {
            word.folded == "because" || word.break_before.is_some_and(|mark| mark != ':') && word.is(lexicon::PRONOUN)
        };
        let rest = &self.words[span.end..];
        if is_object && rest.first().is_some_and(is_reason) && !rest.iter().any(|word| word.is(lexicon::COMMAND)) {
            self.cut(span.end);
        }
    }

    /// "another yellow card" is one more, for an entity that has a number of them.
    fn count_another(&mut self) {
        let Some(at) = self.find(lexicon::Class("another", "")).filter(|_| self.literals.is_empty()) else { return };
        let own = self.entities.iter().filter_map(|mention| self.type_of(&mention.what[0]));
        let mut named = own.flat_map(|own| self.properties(own));
        if named.any(|m| {
            m.span.start == at + 1
                && m.what.kind == Kind::Number
                && m.what.is_writable()
                && self.types_in(&m.span).next().is_none()
        }) {
            self.literals.push(Mention { span: at..at + 1, what: Literal::Number(1.0) });
        }
    }

    /// Keeps only some of the entities. The words of the others may then name something else.
    pub fn keep_entities(&mut self, is_kept: impl Fn(&Self, &Mention<Vec<View>>) -> bool) {
        self.entities = self.entities.iter().filter(|mention| is_kept(self, mention)).cloned().collect();
        self.find_schema();
    }

    /// Ends the message before a word.
    fn cut(&mut self, end: usize) {
        self.text.truncate(self.words[end].bytes.start);
        self.text.truncate(self.text.trim_end_matches([' ', ':']).len());
        self.words.truncate(end);
        self.entities.retain(|mention| mention.span.end <= end);
        self.literals.retain(|mention| mention.span.end <= end);
        self.find_schema();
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
        // What follows the last colon is such an answer, and has done its work if it only picked one.
        let Some(answer) = self.words.iter().rposition(|word| word.break_before == Some(':')) else { return };
        let ordinals = ["first", "second", "third", "fourth"];
        if let Some(place) =
            self.words[answer..].iter().find_map(|word| ordinals.iter().position(|known| *known == word.folded))
        {
            let entities = self.entities.iter_mut().find(|mention| mention.what.len() > place.max(1));
            let day = |mention: &Mention<Literal>| {
                if let Literal::Doubt(_, days) = &mention.what { days.get(place).copied() } else { None }
            };
            match (entities, self.literals.iter_mut().find_map(|mention| Some((day(mention)?, mention)))) {
                (_, Some((day, mention))) => mention.what = Literal::Day(day, None),
                (Some(mention), None) => mention.what = vec![mention.what.remove(place)],
                (None, None) => return,
            }
            return self.cut(answer);
        }
        let (asked, given): (Vec<_>, Vec<_>) = self.entities.iter().partition(|mention| mention.span.start < answer);
        if given.iter().any(|given| asked.iter().any(|asked| asked.what == given.what)) {
            return self.cut(answer);
        }
        // "the waiter" picks the one of them that has such a value.
        let said: Vec<String> =
            self.words[answer..].iter().filter(|word| !word.is_grammatical).map(|word| word.folded.clone()).collect();
        let fits = |entity: &View| {
            let mut texts =
                entity.properties().flat_map(|(_, values)| values).filter_map(|value| value.string.as_deref());
            !said.is_empty()
                && texts.any(|text| text.len() < 100 && said.iter().all(|word| name_words(text).contains(word)))
        };
        let is_settled = |m: &&mut Mention<Vec<View>>| {
            m.what.len() > 1 && m.span.start < answer && m.what.iter().filter(|e| fits(e)).count() == 1
        };
        if let Some(mention) = self.entities.iter_mut().find(is_settled) {
            mention.what.retain(fits);
            return self.cut(answer);
        }
        let given = self.literals.last().filter(|last| last.span.start >= answer).map(|last| last.what.clone());
        let doubt = self.literals.iter_mut().find(|m| matches!(m.what, Literal::Doubt(..)) && m.span.start < answer);
        if let (Some(given), Some(Mention { what, .. })) = (given, doubt) {
            let meant = match (&*what, &given) {
                (Literal::Doubt(_, days), Literal::Day(day, _) | Literal::Period(day, _)) => {
                    days.iter().find(|known| known.month() == day.month()).map(|&day| Literal::Day(day, None))
                }
                _ => None,
            };
            *what = meant.unwrap_or(given);
            self.cut(answer);
        }
    }

    /// The word before `index`, unless punctuation lies between.
    pub fn before(&self, index: usize) -> Option<&Word> {
        self.words.get(index.checked_sub(1)?).filter(|_| self.words.get(index).is_none_or(|w| w.break_before.is_none()))
    }

    /// Whether one of the `reach` words before `index`, with no punctuation between, is of the class.
    pub fn follows(&self, index: usize, reach: usize, class: lexicon::Class) -> bool {
        (0..=index).rev().take(reach).map_while(|index| self.before(index)).any(|word| word.is(class))
    }

    /// Whether the words end in a possessive.
    pub fn is_owner(&self, span: &Span) -> bool {
        !span.is_empty()
            && self.words[span.end - 1].quote.is_none()
            && self.text[self.words[span.end - 1].bytes.end..].starts_with(['\'', '’'])
    }

    /// Where the first word of a class stands, outside names.
    pub fn find(&self, class: lexicon::Class) -> Option<usize> {
        (0..self.words.len()).find(|&index| self.acts_as(index, class))
    }

    /// Whether a word is of the class where it stands. In "Church Field" and "the price list" it is something else.
    fn acts_as(&self, index: usize, class: lexicon::Class) -> bool {
        let word = &self.words[index];
        word.is(class)
            && self.is_open(index)
            && !(word.is_proper && self.before(index).is_some_and(|before| before.is_proper))
            && !(word.folded == "list" && self.follows(index, 2, lexicon::Class("the our my", "")))
    }

    pub fn typed(&self, span: &Span) -> &str {
        &self.text[self.words[span.start].bytes.start..self.words[span.end - 1].bytes.end]
    }

    pub fn has(&self, class: lexicon::Class) -> bool {
        self.find(class).is_some()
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

    pub fn types_in(&self, span: &Span) -> impl Iterator<Item = &'a EntityType> {
        self.types.iter().filter(|mention| mention.overlaps(span)).map(|mention| mention.what)
    }

    /// The message as a model gets it. Estonian is glossed word by word, as far as the database and the lexicon go.
    pub fn for_model(&self) -> String {
        if self.language == Language::English {
            return self.text.clone();
        }
        let (mut text, mut done) = (String::new(), 0);
        for (index, word) in self.words.iter().enumerate().filter(|&(index, _)| self.is_open(index)) {
            let span = index..index + 1;
            let of_type = || self.types_in(&span).next().map(|named| named.name.as_str());
            let property = || self.data_types().flat_map(|t| self.properties(t)).find(|m| m.overlaps(&span));
            let gloss = lexicon::GLOSSES.iter().find(|gloss| word.is(**gloss)).map(|gloss| gloss.0);
            if let Some(gloss) = gloss.or_else(of_type).or_else(|| property().map(|m| m.what.name.as_str())) {
                text.extend([&self.text[done..word.bytes.start], gloss]);
                done = word.bytes.end;
            }
        }
        text + &self.text[done..]
    }
}
