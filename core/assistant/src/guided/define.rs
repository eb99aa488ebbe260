//! Filling in the operations that define types and properties.

use abiline_engine::host::{Language, Mark};
use abiline_engine::{EntityType, Kind};
use serde_json::{Value as Json, json};

use super::shape::{Form, Shape};
use super::{Call, Guide, Step, Stop};
use crate::grounding::lexicon::{ARITHMETIC, Class, KINDS, PROPERTY_NOUN};
use crate::grounding::{Span, fold, name_words, overlap, singular};
use crate::tools::Toolbox;

/// Words that bring in a type's properties, a name, and a property's allowed values.
const HAVING: Class = Class("with having has have including", "millel koos");
const NAMING: Class = Class("called named", "nimega");
const EXPLAINING: Class = Class(
    "says shows stores holds tells records indicates means called named link links linking linked reference pointing",
    "nimega",
);
const MANDATORY: Class = Class("mandatory required", "kohustuslik");

/// What a property holds, as a small model best understands it.
const KIND_WORDS: [(&str, Kind); 4] =
    [("text", Kind::String), ("number", Kind::Number), ("date", Kind::Date), ("true or false", Kind::Boolean)];

/// A property to define.
pub(super) struct NewProperty {
    pub label: String,
    pub kind: Kind,
    /// The name of the type that it refers to.
    pub target: Option<String>,
    pub formula: Option<String>,
}

fn identifier(label: &str) -> String {
    let words = fold(label)
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("_");
    words.replace("e_mail", "email")
}

fn sentence_case(text: &str) -> String {
    text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect()
}

impl<'a> Guide<'a, '_> {
    /// The phrases that could name something new. A property of another type may well be one.
    pub(super) fn new_names(&self) -> Vec<Span> {
        let facts = &self.facts;
        let mut taken: Vec<Span> = facts
            .literals
            .iter()
            .map(|m| m.span.clone())
            .chain(facts.types.iter().take(1).map(|m| m.span.clone()))
            .collect();
        for (index, word) in facts.words.iter().enumerate() {
            // "date" says what a field holds in "a date field", and is a part of its name in "start date".
            let follows_name = index > 0
                && !facts.words[index - 1].is_grammatical
                && word.break_before.is_none()
                && !taken.iter().any(|span| span.end == index);
            let starts_name = facts.words.get(index + 1).is_some_and(|next| next.folded == "of");
            let is_kind = (KINDS.iter().any(|(_, class)| word.is(*class)) || word.folded == "number")
                && !follows_name
                && !starts_name;
            let is_alone = matches!(word.folded.as_str(), "date" | "text" | "number") && !facts.has(PROPERTY_NOUN);
            if (is_kind && !is_alone)
                || word.is(EXPLAINING)
                || word.is(MANDATORY)
                || ARITHMETIC.iter().any(|(_, class)| word.is(*class))
            {
                taken.push(index..index + 1);
            }
        }
        let mut names: Vec<Span> = Vec::new();
        for phrase in facts.phrases(&taken, true) {
            match names.last_mut() {
                // "reminder was sent" is one name.
                Some(last) if matches!(&facts.words[last.end..phrase.start], [word] if matches!(word.folded.as_str(), "was" | "been")) => {
                    last.end = phrase.end
                }
                _ => names.push(phrase),
            }
        }
        names
    }

    fn label_of(&self, span: &Span) -> String {
        let kept =
            span.clone().filter(|&index| !matches!(self.facts.words[index].folded.as_str(), "was" | "been" | "the"));
        kept.map(|index| self.facts.typed(&(index..index + 1))).collect::<Vec<_>>().join(" ")
    }

    /// The names that are listed together with the one that is meant.
    async fn pick_names(&mut self, mut names: Vec<Span>, what: &str) -> Step<Vec<Span>> {
        let facts = self.facts.clone();
        let is_explicit = |span: &Span| {
            facts.words[span.start].quote.is_some() || span.start > 0 && facts.words[span.start - 1].is(NAMING)
        };
        if names.iter().any(is_explicit) {
            names.retain(is_explicit);
        }
        let lists: Vec<Vec<Span>> =
            names.chunk_by(|earlier, later| facts.are_listed(earlier, later)).map(<[Span]>::to_vec).collect();
        let question = format!("In \"{:.200}\", what is the new {what} called?", facts.text);
        self.dialogue
            .choose(&question, &lists, |list| facts.typed(&(list[0].start..list[list.len() - 1].end)).to_owned())
            .await
    }

    /// The label in the person's language, and in each that the operator has asked for.
    async fn labels(&mut self, label: &str) -> Step<Json> {
        let own = self.facts.language.code();
        let mut labels = vec![json!({"string": sentence_case(label), "language": own})];
        for code in self.label_languages.iter().filter(|code| *code != own) {
            let question = format!(
                "Translate \"{label:.80}\" into the language whose ISO 639-1 code is {code}. Give only the translation."
            );
            let translation =
                self.dialogue.ask(&question, &json!({"type": "string", "minLength": 1, "maxLength": 40}), 60).await?;
            labels.push(json!({"string": sentence_case(translation.as_str().unwrap_or(label)), "language": code}));
        }
        Ok(labels.into())
    }

    /// What a property of this name holds: by a type or a property that the database has, or else by the model.
    async fn infer(&mut self, label: String, owner: &str, new_types: &[String]) -> Step<NewProperty> {
        let name = identifier(&label);
        let mut types = self.facts.data_types().map(|entity_type| &entity_type.name).chain(new_types);
        if let Some(target) = types.find(|other| **other == singular(&name)) {
            return Ok(NewProperty { label, kind: Kind::Reference, target: Some(target.clone()), formula: None });
        }
        let plain = self
            .facts
            .data_types()
            .flat_map(|entity_type| &entity_type.definitions)
            .filter(|d| d.formula.is_none() && d.kind != Kind::Counter);
        let alike = plain.flat_map(|d| {
            d.labels.iter().map(|label| identifier(&label.string)).chain([d.name.clone()]).map(move |known| (known, d))
        });
        // The last part of a compound says what it is: a birthyear is a year.
        let alike = alike.filter(|(known, d)| {
            name == *known || known.len() >= 4 && name.ends_with(known.as_str()) && d.kind != Kind::Reference
        });
        if let Some((_, like)) = alike.max_by_key(|(known, _)| known.len()) {
            return Ok(NewProperty {
                label,
                kind: like.kind,
                target: super::subject::target_type(like),
                formula: None,
            });
        }
        let spelt = name_words(&name)
            .iter()
            .find_map(|word| KINDS.iter().find(|(_, class)| class.has(word)))
            .and_then(|(kind, _)| Kind::from_word(kind));
        let question =
            format!("What is the data type of the column \"{label:.80}\" in a table of {}s?", owner.replace('_', " "));
        let kind = match spelt {
            Some(kind) => kind,
            None => self.dialogue.choose(&question, &KIND_WORDS, |(word, _)| (*word).to_owned()).await?.1,
        };
        Ok(NewProperty { label, kind, target: None, formula: None })
    }

    async fn definition(&mut self, shape: &Shape, owner: &str, property: NewProperty) -> Step<Call> {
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
        if name == "name" && shape.fields.iter().any(|field| field.name == "search") {
            params["search"] = true.into();
        }
        Ok((op, params))
    }

    pub(super) async fn define_properties(&mut self, shape: &Shape) -> Step<Vec<Call>> {
        let facts = self.facts.clone();
        // In "add a book to invoices" the owner is the one after the preposition.
        let follows = |span: &Span| {
            facts.words[..span.start]
                .iter()
                .rev()
                .take(2)
                .any(|word| matches!(word.folded.as_str(), "to" | "on" | "for"))
        };
        let is_link = |span: &Span| facts.words[..span.start].iter().rev().take(3).any(|word| word.is(EXPLAINING));
        let owner = facts
            .types
            .iter()
            .find(|mention| follows(&mention.span) && !is_link(&mention.span))
            .or(facts.types.first());
        let earlier = self.earlier.iter().find_map(|earlier| earlier.types.first());
        let Some(entity_type) = owner.or(earlier).map(|mention| mention.what) else {
            return self
                .say("Which entity type should get the property?", "Millisele objektitüübile parameeter lisada?");
        };
        self.facts.types.sort_by_key(|mention| mention.what.id != entity_type.id);
        let other: Option<(Span, &EntityType)> =
            facts.types.iter().find(|m| m.what.id != entity_type.id).map(|m| (m.span.clone(), m.what));
        let mut names = self.new_names();
        if let Some(mut property) = self.formula(entity_type, other.clone(), &mut names).await? {
            if !names.is_empty() {
                property.label = self.pick_names(names, "field").await.map(|names| self.label_of(&names[0]))?;
            }
            return Ok(vec![self.definition(shape, &entity_type.name, property).await?]);
        }
        // "a size: small, medium or large" lists values and not names.
        let is_list_start = |span: &Span| {
            matches!(facts.words[span.start].break_before, Some(':' | '('))
                || facts.words[..span.start]
                    .iter()
                    .rev()
                    .take(2)
                    .any(|w| matches!(w.folded.as_str(), "values" | "options" | "be" | "either"))
        };
        let allowed =
            names.iter().skip(1).position(is_list_start).filter(|_| {
                facts.words.iter().any(|word| word.folded == "or") || facts.has(Class("values options", ""))
            });
        let allowed: Vec<String> = allowed
            .map(|place| names.split_off(place + 1))
            .unwrap_or_default()
            .iter()
            .map(|span| self.text_of(span))
            .collect();
        if let Some((span, _)) = &other
            && names.iter().any(|name| !overlap(name, span))
        {
            names.retain(|name| name != span);
        }
        if names.is_empty() {
            return self.say("What should the new property be called?", "Mis peaks olema uue parameetri nimi?");
        }
        let names = self.pick_names(names, "field").await?;
        let outside = |index: &usize| !names.iter().any(|name| name.contains(index));
        let said = (0..facts.words.len()).filter(outside).find_map(|index| {
            let word = &facts.words[index];
            KINDS
                .iter()
                .find(|(_, class)| word.is(*class))
                .map(|(kind, _)| *kind)
                .or((word.folded == "number").then_some("number"))
        });
        let mut calls = Vec::new();
        for span in &names {
            let label = self.label_of(span);
            let property = match (said.and_then(Kind::from_word), &other) {
                _ if !allowed.is_empty() => NewProperty { label, kind: Kind::String, target: None, formula: None },
                (Some(kind), _) => NewProperty { label, kind, target: None, formula: None },
                (None, Some((at, target))) if names.len() == 1 && !overlap(at, span) => {
                    NewProperty { label, kind: Kind::Reference, target: Some(target.name.clone()), formula: None }
                }
                _ => self.infer(label, &entity_type.name, &[]).await?,
            };
            let (op, mut params) = self.definition(shape, &entity_type.name, property).await?;
            for (field, value) in [
                ("mandatory", facts.has(MANDATORY).then(|| json!(true))),
                ("set", (!allowed.is_empty()).then(|| json!(allowed))),
            ] {
                if let Some(value) = value.filter(|_| shape.fields.iter().any(|known| known.name == field)) {
                    params[field] = value;
                }
            }
            calls.push((op, params));
        }
        Ok(calls)
    }

    pub(super) async fn define_types(&mut self, shape: &Shape, toolbox: &Toolbox<'_>) -> Step<Vec<Call>> {
        let facts = self.facts.clone();
        self.facts.types.clear();
        let mut names = self.new_names();
        let opens_list = |index: &usize| {
            facts.words[*index].is(HAVING)
                || facts.words[*index].is(PROPERTY_NOUN)
                || matches!(facts.words[*index].break_before, Some(':' | '('))
        };
        let first = names.first().ok_or(Stop::Lost)?.end;
        let list_start = (first..facts.words.len()).find(opens_list).unwrap_or(facts.words.len());
        let fields = names.split_off(names.partition_point(|name| name.start < list_start));
        let spans = self.pick_names(names, "table").await?;
        let labels: Vec<(String, String)> =
            spans.iter().map(|span| self.label_of(span)).map(|typed| (self.singular_label(&typed), typed)).collect();
        let type_names: Vec<String> = labels.iter().map(|(label, _)| identifier(label)).collect();

        let mut properties: Vec<Vec<NewProperty>> = type_names.iter().map(|_| Vec::new()).collect();
        let last = type_names.len() - 1;
        for span in &fields {
            properties[last].push(self.infer(self.label_of(span), &type_names[last], &type_names[..last]).await?);
        }
        for (later, name) in type_names.iter().enumerate().skip(1) {
            let mut pairs: Vec<(usize, usize)> = (0..later).map(|earlier| (later, earlier)).collect();
            let is_possessed = matches!(facts.words[spans[later].start - 1].folded.as_str(), "their" | "nende");
            pairs.extend((0..later).filter(|_| !is_possessed).map(|earlier| (earlier, later)));
            let describe = |&(from, to): &(usize, usize)| format!("each {} has one {}", labels[from].0, labels[to].0);
            let (from, to) = self.dialogue.choose(&format!("Which is true of {name}?"), &pairs, describe).await?;
            if properties[from].iter().all(|property| property.target.as_ref() != Some(&type_names[to])) {
                properties[from].push(NewProperty {
                    label: labels[to].0.clone(),
                    kind: Kind::Reference,
                    target: Some(type_names[to].clone()),
                    formula: None,
                });
            }
        }

        let definer = self.shapes.iter().find(|shape| shape.form() == Form::NewProperty);
        let (mut calls, mut definitions) = (Vec::new(), Vec::new());
        for (((label, typed), name), mut properties) in labels.iter().zip(&type_names).zip(properties) {
            if facts.catalogue.named(name).is_some() {
                continue;
            }
            let temp_id = toolbox.temp_id(calls.len());
            let plural = if label == typed { Json::Null } else { self.labels(typed).await? };
            calls.push(shape.call([
                (Mark::NewType, json!(name)),
                (Mark::Text, self.labels(label).await?),
                (Mark::Text, plural),
            ]));
            if properties.iter().all(|property| identifier(&property.label) != "name") {
                properties
                    .insert(0, NewProperty { label: "name".into(), kind: Kind::String, target: None, formula: None });
            }
            for (definer, property) in definer.into_iter().cycle().zip(properties) {
                definitions.push(self.definition(definer, &temp_id, property).await?);
            }
        }
        if calls.is_empty() {
            return self.say(
                format!("The entity type {} exists already.", type_names[0]),
                format!("Objektitüüp {} on juba olemas.", type_names[0]),
            );
        }
        Ok([calls, definitions].concat())
    }

    fn singular_label(&self, typed: &str) -> String {
        let typed = typed.to_lowercase();
        match self.facts.language {
            Language::English => singular(&typed),
            Language::Estonian => typed,
        }
    }
}
