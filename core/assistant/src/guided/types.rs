//! Filling in an operation that defines a type, with the definitions that make it usable.

use abiline_engine::Kind;
use abiline_engine::host::{Language, Mark};
use serde_json::{Value as Json, json};

use super::property::{NameWords, NewProperty, SQL_TYPES, identifier};
use super::shape::{Form, Shape};
use super::{Call, Guide, Step, Stop};
use crate::grounding::lexicon::{Class, PROPERTY_NOUN, TYPE_NOUN};
use crate::grounding::{Span, fold, singular};
use crate::tools::Toolbox;

/// Words that bring in a type's properties.
const HAVING: Class = Class("with having has have including", "millel koos");
/// Words for the work of keeping records, which name no kind of them.
const KEEPING: Class = Class("tracking managing keeping recording storing logging area section list", "haldamiseks");

impl Guide<'_, '_> {
    /// The phrases that could name a type or a property.
    fn new_names(&self) -> Vec<Span> {
        let words = &self.facts.words;
        let mut names: Vec<Span> = Vec::new();
        for index in (0..words.len()).filter(|&index| self.is_nameable(index) && !words[index].is(KEEPING)) {
            let joins = |last: &&mut Span| {
                let is_linked = last.end == index || last.end + 1 == index && words[last.end].folded == "of";
                is_linked && words[last.end..=index].iter().all(|word| word.break_before.is_none())
            };
            match names.last_mut().filter(joins) {
                Some(last) => last.end = index + 1,
                None => names.push(index..index + 1),
            }
        }
        names
    }

    /// Whether a new name comes before any type that there is, or is listed with it.
    pub(super) fn may_name_type(&self) -> bool {
        let (facts, names) = (&self.facts, self.new_names());
        let is_new =
            |name: &&Span| !facts.types.iter().any(|m| m.span == **name) && !facts.words[name.start].starts_sentence;
        let is_owner = |span: &Span| facts.follows(span.start, 2, Class("to on each every give", ""));
        let leads = |name: &Span| match facts.types.first() {
            Some(known) if known.span.start <= name.start => {
                facts.are_listed(&known.span, name)
                    || known.span.start == name.start && !is_owner(&known.span) && !facts.is_owner(&known.span)
            }
            Some(known) => {
                !is_owner(&known.span) && facts.find(PROPERTY_NOUN).is_none_or(|index| index > known.span.start)
            }
            None => true,
        };
        let is_for_each = facts.types.first().is_some_and(|m| facts.follows(m.span.start, 1, Class("each every", "")));
        facts.has(TYPE_NOUN) && !names.is_empty() && !is_for_each || names.iter().find(is_new).is_some_and(leads)
    }

    /// The names of the types, and those of the properties. The model says which name is a type's.
    async fn split_names(&mut self) -> Step<(Vec<Span>, Vec<Span>)> {
        let (facts, mut names, mut words) = (self.facts.clone(), self.new_names(), NameWords(Vec::new()));
        for index in names.iter().cloned().flatten() {
            words.add(&singular(&facts.words[index].folded));
            words.add(&facts.words[index].folded);
        }
        let chosen = match &names[..] {
            [] => return Err(Stop::Lost),
            [_] => 0,
            _ => {
                let table =
                    self.dialogue.write(&facts.for_model(), &format!("CREATE TABLE {}", words.pattern())).await?;
                let said: Vec<String> = table.split([' ', '_']).map(singular).collect();
                let shared = |name: &Span| {
                    facts.words[name.clone()].iter().filter(|w| said.contains(&singular(&w.folded))).count()
                };
                (0..names.len()).rev().max_by_key(|&place| shared(&names[place])).unwrap_or(0)
            }
        };
        let opens_list = |index: &usize| {
            let word = &facts.words[*index];
            word.is(HAVING) || word.is(PROPERTY_NOUN) || matches!(word.break_before, Some(':' | '(' | '–' | '—'))
        };
        let list_start = (names[chosen].end..facts.words.len()).find(opens_list).unwrap_or(facts.words.len());
        let (meant, fields) =
            (names[chosen].clone(), names.split_off(names.partition_point(|name| name.start < list_start)));
        let mut lists = names.chunk_by(|earlier, later| facts.are_listed(earlier, later));
        Ok((lists.find(|list| list.contains(&meant)).unwrap_or_default().to_vec(), fields))
    }

    async fn field(&mut self, label: &str, owner: &str, new_types: &[String]) -> Step<NewProperty> {
        if let Some(property) = self.by_name(label, new_types) {
            return Ok(property);
        }
        let request = format!("Add {label:.60} to {}s", owner.replace('_', " "));
        let column = |(word, _): &(&str, Kind)| format!("ALTER TABLE {owner:.40} ADD {:.40} {word}", identifier(label));
        Ok(NewProperty::new(label, self.dialogue.choose(&request, &SQL_TYPES, column).await?.1))
    }

    pub(super) async fn define_types(&mut self, shape: &Shape, toolbox: &Toolbox<'_>) -> Step<Vec<Call>> {
        let facts = self.facts.clone();
        let (spans, fields) = self.split_names().await?;
        let one = |typed: &str| if facts.language == Language::English { singular(typed) } else { typed.to_owned() };
        let typed: Vec<String> = spans.iter().map(|span| facts.typed(span).to_lowercase()).collect();
        let labels: Vec<String> = typed.iter().map(|typed| one(typed)).collect();
        let known = |span: &Span| facts.types.iter().find(|mention| mention.span == *span).map(|m| m.what.name.clone());
        let names: Vec<String> =
            spans.iter().zip(&labels).map(|(span, label)| known(span).unwrap_or(identifier(label))).collect();

        let mut properties: Vec<Vec<NewProperty>> = vec![Vec::new(); names.len()];
        let last = names.len() - 1;
        for span in &fields {
            properties[last].push(self.field(facts.typed(span), &names[last], &names[..last]).await?);
        }
        for later in 1..names.len() {
            let mut pairs: Vec<(usize, usize)> = (0..later).map(|earlier| (later, earlier)).collect();
            let is_possessed = facts.follows(spans[later].start, 1, Class("their", "nende"));
            pairs.extend((0..later).filter(|_| !is_possessed).map(|earlier| (earlier, later)));
            pairs.retain(|&(from, _)| known(&spans[from]).is_none());
            let link = |&(from, to): &(usize, usize)| format!("ALTER TABLE {} ADD {}_id", names[from], names[to]);
            if !pairs.is_empty() {
                let (from, to) =
                    self.dialogue.choose(&format!("Link the tables {}", typed.join(" and ")), &pairs, link).await?;
                if properties[from].iter().all(|property| property.target.as_ref() != Some(&names[to])) {
                    properties[from].push(NewProperty::referring(&labels[to], &names[to]));
                }
            }
        }

        let definer = self.shapes.iter().find(|shape| shape.form() == Form::NewProperty);
        let (mut calls, mut definitions) = (Vec::new(), Vec::new());
        for (place, mut properties) in
            properties.into_iter().enumerate().filter(|(place, _)| facts.catalogue.named(&names[*place]).is_none())
        {
            let temp_id = toolbox.temp_id(calls.len());
            let plural = if labels[place] == typed[place] { Json::Null } else { self.labels(&typed[place]).await? };
            let label = self.labels(&labels[place]).await?;
            calls.push(shape.call([(Mark::NewType, json!(names[place])), (Mark::Text, label), (Mark::Text, plural)]));
            if properties.iter().all(|property| fold(&property.label) != "name") {
                properties.insert(0, NewProperty::new("name", Kind::String));
            }
            for (definer, property) in definer.into_iter().cycle().zip(properties) {
                definitions.push(self.definition(definer, &temp_id, property).await?);
            }
        }
        if calls.is_empty() {
            return self.say(
                format!("The entity type {} exists already.", names[0]),
                format!("Objektitüüp {} on juba olemas.", names[0]),
            );
        }
        Ok([calls, definitions].concat())
    }
}
