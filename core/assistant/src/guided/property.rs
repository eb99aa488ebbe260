//! Filling in an operation that defines a property.

use abiline_engine::host::{Language, Mark};
use abiline_engine::{EntityType, Kind};
use serde_json::{Value as Json, json};

use super::shape::Shape;
use super::values::prefer;
use super::{Call, Guide, Step};
use crate::grounding::lexicon::{ARITHMETIC, COMMAND, Class, KINDS, NAMING, PROPERTY_NOUN, TYPE_NOUN};
use crate::grounding::{Mention, Span, fold, name_words, singular};

const MANDATORY: Class = Class("mandatory required", "kohustuslik");
/// These say what sort of property it is to be, and are no part of its name.
const DESCRIBING: Class = Class(
    "calculated computed automatic automatically formula checkbox tick box dropdown yes/no optional mandatory required",
    "kohustuslik arvutatud",
);
const LINKING: Class = Class("link links linked linking reference references points pointing picked chosen", "viide");

pub(super) const SQL_TYPES: [(&str, Kind); 7] = [
    ("TEXT", Kind::String),
    ("VARCHAR", Kind::String),
    ("INTEGER", Kind::Number),
    ("DECIMAL", Kind::Number),
    ("BOOLEAN", Kind::Boolean),
    ("DATE", Kind::Date),
    ("DATETIME", Kind::Datetime),
];

/// A property to define.
#[derive(Clone)]
pub(super) struct NewProperty {
    pub label: String,
    pub kind: Kind,
    /// The name of the type that it refers to.
    pub target: Option<String>,
    pub formula: Option<String>,
}

impl NewProperty {
    pub fn new(label: &str, kind: Kind) -> Self {
        Self { label: label.to_owned(), kind, target: None, formula: None }
    }

    pub fn referring(label: &str, target: &str) -> Self {
        Self { target: Some(target.to_owned()), ..Self::new(label, Kind::Reference) }
    }
}

pub(super) fn identifier(label: &str) -> String {
    let folded = fold(label);
    let words: Vec<&str> = folded.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("_").replace("e_mail", "email")
}

fn sentence_case(text: &str) -> String {
    text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect()
}

/// The words that a new name may be made of, each as it is in an identifier and as it was typed.
pub(super) struct NameWords(pub Vec<(String, String)>);

impl NameWords {
    pub fn add(&mut self, typed: &str) {
        let word = identifier(typed);
        if word.starts_with(char::is_alphabetic)
            && word.len() < 30
            && self.0.len() < 40
            && self.0.iter().all(|(known, _)| *known != word)
        {
            self.0.push((word, typed.to_owned()));
        }
    }

    /// A regular expression for a name of up to four of them.
    pub fn pattern(&self) -> String {
        let any = self.0.iter().map(|(word, _)| word.as_str()).collect::<Vec<_>>().join("|");
        format!("({any})(_((of|in|with|per|to)_)?({any})){{0,3}}")
    }

    pub fn label(&self, name: &str) -> String {
        let typed = |word| self.0.iter().find(|(known, _)| known == word).map_or(word, |(_, typed)| typed.as_str());
        let mut words: Vec<&str> = Vec::new();
        for word in name.split('_').map(typed) {
            words.extend((!words.contains(&word)).then_some(word));
        }
        words.join(" ")
    }
}

impl<'a> Guide<'a, '_> {
    /// Whether a word could be in a new name. A verb such as "start" can, where it is no verb.
    pub(super) fn is_nameable(&self, index: usize) -> bool {
        let (facts, word) = (&self.facts, &self.facts.words[index]);
        let is_noun = word.is(COMMAND) && facts.follows(index, 1, Class("a an the its their", ""))
            || word.is(Class("off out", ""));
        let is_literal = facts.literals.iter().any(|literal| literal.span.contains(&index));
        (!word.is_grammatical || is_noun)
            && !is_literal
            && !word.is(DESCRIBING)
            && !word.is(LINKING)
            && !ARITHMETIC.iter().any(|(_, class)| word.is(*class))
    }

    /// The type that is to get a property: the one after "to" or "on", or else the first.
    fn owner(&self) -> Option<&Mention<&'a EntityType>> {
        let facts = &self.facts;
        let mut types: Vec<_> = facts.types.iter().collect();
        prefer(&mut types, |mention| !facts.follows(mention.span.start, 4, LINKING));
        prefer(&mut types, |mention| facts.follows(mention.span.start, 2, Class("to on each every give", "")));
        types.first().copied()
    }

    pub(super) fn may_name_property(&self) -> bool {
        let facts = &self.facts;
        let has_name = |owner: &Mention<&EntityType>| {
            (0..facts.words.len()).any(|i| self.is_nameable(i) && !owner.span.contains(&i))
        };
        // "a book called Emma" is one entity, and "books" or "each book" the type.
        let is_one = |owner: &Mention<&EntityType>| {
            !self.is_plural(owner) && facts.follows(owner.span.start, 2, Class("a an another new", "uus"))
        };
        facts.has(PROPERTY_NOUN)
            || !facts.has(TYPE_NOUN) && self.owner().is_some_and(|owner| has_name(owner) && !is_one(owner))
            || facts.has(TYPE_NOUN)
                && self.owner().is_some_and(|owner| facts.follows(owner.span.start, 3, Class("to each every", "")))
    }

    /// The label in the person's language, and in each that the operator has asked for.
    pub(super) async fn labels(&mut self, label: &str) -> Step<Json> {
        let own = self.facts.language.code();
        let mut labels = vec![json!({"string": sentence_case(label), "language": own})];
        for code in self.label_languages.iter().filter(|code| *code != own) {
            let question = format!(
                "Translate \"{label:.80}\" into the language whose ISO 639-1 code is {code}. Give only the translation, and no SQL."
            );
            let translation =
                self.dialogue.ask(&question, &json!({"type": "string", "minLength": 1, "maxLength": 40}), 60).await?;
            labels.push(json!({"string": sentence_case(translation.as_str().unwrap_or(label)), "language": code}));
        }
        Ok(labels.into())
    }

    /// What a property of this name holds, if a type or a property that the database has, or the name itself, says so.
    pub(super) fn by_name(&self, label: &str, new_types: &[String]) -> Option<NewProperty> {
        let name = identifier(label);
        let mut types = self.facts.data_types().map(|entity_type| &entity_type.name).chain(new_types);
        if let Some(target) = types.find(|other| **other == singular(&name) || name.ends_with(&format!("_{other}"))) {
            return Some(NewProperty::referring(label, target));
        }
        let definitions = self.facts.data_types().flat_map(|entity_type| &entity_type.definitions);
        let plain = definitions.filter(|d| d.formula.is_none() && d.kind != Kind::Counter);
        let known = plain.flat_map(|d| {
            d.labels.iter().map(|label| identifier(&label.string)).chain([d.name.clone()]).map(move |known| (known, d))
        });
        // The last part of a compound says what it is: a birthyear is a year.
        let alike = known.filter(|(known, d)| {
            name == *known || known.len() >= 4 && name.ends_with(&**known) && d.kind != Kind::Reference
        });
        if let Some((_, like)) = alike.max_by_key(|(known, _)| known.len()) {
            return Some(NewProperty { target: like.target_type(), ..NewProperty::new(label, like.kind) });
        }
        let ends_so = |class: &Class| class.1.split(' ').any(|ending| ending.len() > 3 && name.ends_with(ending));
        let spelt =
            KINDS.iter().find(|(_, class)| ends_so(class) || name_words(&name).iter().any(|word| class.has(word)));
        Some(NewProperty::new(label, Kind::from_word(spelt?.0)?))
    }

    pub(super) async fn definition(&mut self, shape: &Shape, owner: &str, property: NewProperty) -> Step<Call> {
        let name = identifier(&property.label);
        let (op, mut params) = shape.call([
            (Mark::Type, json!(owner)),
            (Mark::NewProperty, json!(name)),
            (Mark::Kind, json!(property.kind)),
            (Mark::Text, self.labels(&property.label).await?),
            (Mark::Formula, json!(property.formula)),
            (Mark::TargetQuery, json!(property.target.map(|target| format!("_type.string={target}")))),
        ]);
        // A name that is not searchable could be found again only by its exact spelling.
        if name == "name" && shape.has("search") {
            params["search"] = true.into();
        }
        Ok((op, params))
    }

    /// The values of "a size: small, medium or large".
    fn allowed_values(&self) -> Vec<Span> {
        let facts = &self.facts;
        let phrases = facts.phrases(&[], true);
        let opens = |span: &Span| {
            matches!(facts.words[span.start].break_before, Some(':' | '(' | '–'))
                || facts.follows(span.start, 2, Class("values options be either", ""))
        };
        let is_meant = facts.has(Class("or values options", "voi"));
        let first = phrases.iter().rposition(opens).filter(|&first| first > 0 && is_meant).unwrap_or(phrases.len());
        let listed = phrases[first..].chunk_by(|earlier, later| facts.are_listed(earlier, later)).next();
        listed.filter(|listed| listed.len() > 1).map(<[Span]>::to_vec).unwrap_or_default()
    }

    /// The label and the kind of each new property. The model names them, from the message's own words.
    async fn name_properties(
        &mut self,
        owner: &EntityType,
        excluded: &[Span],
        extra: &[&str],
    ) -> Step<Vec<NewProperty>> {
        let (facts, mut words) = (&self.facts, NameWords(Vec::new()));
        let is_free = |index: &usize| self.is_nameable(*index) && !excluded.iter().any(|span| span.contains(index));
        let mut phrases = facts.phrases(excluded, true);
        phrases.retain(|span| facts.words[span.start].quote.is_some() || facts.follows(span.start, 1, NAMING));
        let named: Vec<usize> = match &phrases[..] {
            [] => (0..facts.words.len()).filter(is_free).collect(),
            explicit => explicit.iter().cloned().flatten().collect(),
        };
        named.iter().for_each(|&index| words.add(facts.typed(&(index..index + 1))));
        extra.iter().filter(|_| phrases.is_empty()).for_each(|word| words.add(word));
        if words.0.is_empty() {
            return self.say("What should the new property be called?", "Mis peaks olema uue parameetri nimi?");
        }
        let is_list = extra.is_empty()
            && named.windows(2).any(|pair| facts.are_listed(&(pair[0]..pair[0] + 1), &(pair[1]..pair[1] + 1)));
        let column = format!("ADD {} ({})", words.pattern(), SQL_TYPES.map(|(word, _)| word).join("|"));
        let more = if is_list { format!("(, {column}){{0,5}}") } else { String::new() };
        let pattern = format!("ALTER TABLE {} {column}{more}", identifier(&owner.name));
        let statement = self.dialogue.write(&facts.for_model(), &pattern).await?;
        let mut properties: Vec<NewProperty> = Vec::new();
        for (name, kind) in
            statement.split("ADD ").skip(1).filter_map(|column| column.trim_end_matches([',', ' ']).split_once(' '))
        {
            // A small model cannot tell what an Estonian word is for, and text holds anything.
            let kind = SQL_TYPES
                .iter()
                .find(|(word, _)| *word == kind && facts.language == Language::English)
                .map_or(Kind::String, |(_, kind)| *kind);
            let label = if let [only] = &phrases[..] { facts.text_of(only) } else { words.label(name) };
            properties
                .extend(properties.iter().all(|other| other.label != label).then(|| NewProperty::new(&label, kind)));
        }
        Ok(properties)
    }

    pub(super) async fn define_properties(&mut self, shape: &Shape) -> Step<Vec<Call>> {
        let facts = self.facts.clone();
        let owner = self.owner().cloned();
        let earlier = self.requests().find_map(|earlier| earlier.types.first()).map(|mention| mention.what);
        let Some(entity_type) = owner.as_ref().map(|mention| mention.what).or(earlier) else {
            return self
                .say("Which entity type should get the property?", "Millisele objektitüübile parameeter lisada?");
        };
        let other = facts.types.iter().rfind(|mention| mention.what.id != entity_type.id);
        let allowed = self.allowed_values();
        let mut excluded: Vec<Span> = owner.iter().map(|mention| mention.span.clone()).chain(allowed.clone()).collect();
        if let Some((formula, name)) = self.formula(entity_type, other).await? {
            excluded.extend(other.map(|mention| mention.span.clone()));
            let extra: Vec<&str> = name.split(' ').collect();
            let named = self.name_properties(entity_type, &excluded, &extra).await?.swap_remove(0).label;
            let is_taken = entity_type.definition(&identifier(&named)).is_some()
                || facts.catalogue.named(&singular(&named)).is_some();
            let property = NewProperty {
                formula: Some(formula),
                ..NewProperty::new(if is_taken { &name } else { &named }, Kind::Number)
            };
            return Ok(vec![self.definition(shape, &entity_type.name, property).await?]);
        }
        let named = self.name_properties(entity_type, &excluded, &[]).await?;
        let mut calls = Vec::new();
        for mut property in named.clone() {
            if entity_type.definition(&identifier(&property.label)).is_some() {
                property.label = self.with_qualifier(&property.label);
            }
            let own = name_words(&property.label);
            let said = |class: &Class| facts.words.iter().any(|word| word.is(*class) && !own.contains(&word.folded));
            let said = KINDS.iter().find(|(_, class)| said(class)).and_then(|(kind, _)| Kind::from_word(kind));
            let is_number = facts
                .words
                .array_windows()
                .any(|[lead, kind, noun]| lead.is_grammatical && kind.folded == "number" && noun.is(PROPERTY_NOUN));
            let property = match (said.or(is_number.then_some(Kind::Number)).filter(|_| named.len() == 1), other) {
                _ if !allowed.is_empty() => NewProperty::new(&property.label, Kind::String),
                (Some(kind), _) => NewProperty::new(&property.label, kind),
                (None, Some(target)) if named.len() == 1 => NewProperty::referring(&property.label, &target.what.name),
                _ => self.by_name(&property.label, &[]).unwrap_or(property),
            };
            let (op, mut params) = self.definition(shape, &entity_type.name, property).await?;
            if facts.has(MANDATORY) && shape.has("mandatory") {
                params["mandatory"] = true.into();
            }
            if !allowed.is_empty() && shape.has("set") {
                params["set"] = allowed.iter().map(|span| facts.text_of(span)).collect();
            }
            calls.push((op, params));
        }
        Ok(calls)
    }

    /// A name that is taken gets the word that stands before it, as in "backup supplier".
    fn with_qualifier(&self, label: &str) -> String {
        let first = self.facts.words.iter().position(|word| Some(&word.folded) == name_words(label).first());
        match first.filter(|&index| self.facts.before(index).is_some() && self.is_nameable(index - 1)) {
            Some(index) => format!("{} {label}", self.facts.typed(&(index - 1..index))),
            None => label.to_owned(),
        }
    }
}
