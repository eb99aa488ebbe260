//! Filling in any operation from its schema alone, which is how a plugin's own reaches a small model.

use abiline_engine::View;
use abiline_engine::host::{Mark, number_text};
use serde_json::{Map, Value as Json, json};

use super::shape::{Field, Form, Shape};
use super::{Call, Guide, Step};
use crate::grounding::{Literal, Span};

impl Guide<'_, '_> {
    /// One call for each subject. Further entities go to the further entity parameters, in the order of their mention.
    pub(super) async fn name_entities(&mut self, shape: &Shape) -> Step<Vec<Call>> {
        if shape.required(Mark::Entity) == 0 {
            return Ok(vec![shape.call([])]);
        }
        let (subjects, bystanders) = self.certain_subjects().await?;
        let others = bystanders
            .iter()
            .filter(|m| !self.facts.is_weak(m) || bystanders.len() == 1)
            .map(|mention| self.only(mention))
            .collect::<Step<Vec<View>>>()?;
        let call = |subject: &View| {
            shape.call([subject].into_iter().chain(&others).map(|entity| (Mark::Entity, json!(entity.id()))))
        };
        Ok(subjects.iter().map(call).collect())
    }

    /// Has the model fill in the parameters that are still open, from what the message contains.
    pub(super) async fn fill_remaining(&mut self, shape: &Shape, params: &mut Json) -> Step<()> {
        let (mut properties, mut required) = (Map::new(), Vec::new());
        let open: Vec<&Field> = shape.fields.iter().filter(|field| params.get(field.name).is_none()).collect();
        for Field { name, schema, is_required, .. } in open {
            let is_named = !self.facts.locate([((), vec![*name])].into_iter(), true).is_empty();
            // An optional text or flag would be filled in with whatever is at hand, so it must be asked for by name.
            let is_offered = *is_required
                || shape.form() == Form::Other
                    && (is_named
                        || schema["enum"].is_array()
                        || !matches!(schema["type"].as_str(), Some("string" | "boolean")));
            match self.narrow(schema, *is_required).filter(|_| is_offered) {
                Some(narrowed) if narrowed["enum"].as_array().is_some_and(|only| only.len() == 1) => {
                    params[name] = self.widen(schema, &narrowed["enum"][0])
                }
                Some(narrowed) => {
                    properties.insert((*name).to_owned(), narrowed);
                    required.push(*name);
                }
                None if *is_required => {
                    let name = name.trim_start_matches('_');
                    return self.say(format!("What should the {name} be?"), format!("Mis peaks olema {name}?"));
                }
                None => {}
            }
        }
        if properties.is_empty() {
            return Ok(());
        }
        let meaning = |name: &&str| {
            format!(
                "\n{name}: {:.120}",
                shape.plugin.schema["properties"][name]["description"].as_str().unwrap_or(name)
            )
        };
        let question =
            format!("From \"{:.200}\", fill in:{}", self.facts.text, required.iter().map(meaning).collect::<String>());
        let schema =
            json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false});
        let answer = self.dialogue.ask(&question, &schema, 300).await?;
        for name in required {
            params[name] = self.widen(&shape.plugin.schema["properties"][name], &answer[name]);
        }
        Ok(())
    }

    /// The schema with only what the message contains, and entities by name. Nothing if it contains no such value.
    fn narrow(&self, schema: &Json, is_required: bool) -> Option<Json> {
        let facts = &self.facts;
        let one_of = |mut choices: Vec<Json>| {
            choices.dedup();
            (!choices.is_empty()).then(|| json!({"enum": choices}))
        };
        let literals = |read: fn(&Literal) -> Option<Json>| {
            one_of(facts.literals.iter().filter_map(|mention| read(&mention.what)).collect())
        };
        let constants = schema["oneOf"]
            .as_array()
            .map(|branches| branches.iter().filter_map(|branch| branch.get("const").cloned()).collect::<Vec<_>>());
        if let Some(choices) =
            schema["enum"].as_array().cloned().or(constants.filter(|constants| !constants.is_empty()))
        {
            let named = facts
                .locate(choices.iter().map(|choice| (choice.clone(), choice.as_str().into_iter().collect())), false);
            return one_of(named.into_iter().map(|mention| mention.what).collect())
                .or(one_of(choices).filter(|_| is_required));
        }
        match (Mark::of(schema), schema["type"].as_str().unwrap_or("string")) {
            (Some(Mark::Entity), _) => {
                one_of(facts.entities.iter().filter(|m| m.what.len() == 1).map(|m| json!(m.what[0].name())).collect())
            }
            (Some(Mark::Type), _) => one_of(facts.types.iter().map(|mention| json!(mention.what.name)).collect()),
            (Some(Mark::Value | Mark::Filter | Mark::PropertyValue), _) => None,
            (_, "number" | "integer") => {
                literals(
                    |literal| {
                        if let Literal::Number(number) = literal { number_text(*number).parse().ok() } else { None }
                    },
                )
            }
            (_, "string") if schema["format"] == "date" => {
                literals(|literal| if let Literal::Day(day, _) = literal { Some(json!(day)) } else { None })
            }
            (_, "boolean") => Some(json!({"type": "boolean"})),
            (_, "array") => Some(
                json!({"type": "array", "minItems": 1, "maxItems": 5, "items": self.narrow(&schema["items"], is_required)?}),
            ),
            (_, "object") => {
                let required = schema["required"].as_array().cloned().unwrap_or_default();
                let fields = required
                    .iter()
                    .filter_map(Json::as_str)
                    .map(|name| Some((name.to_owned(), self.narrow(&schema["properties"][name], is_required)?)));
                Some(
                    json!({"type": "object", "properties": fields.collect::<Option<Map<_, _>>>()?, "required": required, "additionalProperties": false}),
                )
            }
            _ => {
                let tails = facts.entities.last().and_then(|mention| facts.assigned_after(mention.span.end, &[]));
                let phrases: Vec<Span> =
                    tails.into_iter().chain(self.leftovers(None).into_iter().filter(|span| span.start > 0)).collect();
                one_of(phrases.iter().map(|span| json!(self.facts.text_of(span))).collect())
            }
        }
    }

    /// Puts ids in place of the entities' names.
    fn widen(&self, schema: &Json, answer: &Json) -> Json {
        match answer {
            Json::String(name) if Mark::of(schema) == Some(Mark::Entity) => {
                json!(
                    self.facts
                        .entities
                        .iter()
                        .flat_map(|mention| &mention.what)
                        .find(|entity| entity.name() == *name)
                        .map(View::id)
                )
            }
            Json::Array(items) => items.iter().map(|item| self.widen(&schema["items"], item)).collect(),
            Json::Object(fields) => fields
                .iter()
                .map(|(name, field)| (name.clone(), self.widen(&schema["properties"][name], field)))
                .collect(),
            other => other.clone(),
        }
    }
}
