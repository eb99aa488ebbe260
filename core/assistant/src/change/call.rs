//! `CALL`: any operation, filled in from its schema alone. This is how a plugin from outside reaches a small model.

use abiline_engine::internal::{Mark, json_number, parse_date};
use abiline_engine::say;
use serde_json::{Map, Value as Json, json};

use super::{Call, Verb};
use crate::check::Finding;
use crate::retrieve::{numerals, words};
use crate::sql::Expr;
use crate::stop::{Step, Stop};
use crate::work::Work;

const MAX_ITEMS: usize = 5;

fn is_required(schema: &Json, field: &str) -> bool {
    schema["required"].as_array().is_some_and(|required| required.contains(&json!(field)))
}

fn choices(schema: &Json) -> Option<Vec<Json>> {
    let constants = |branches: &Vec<Json>| {
        let each = branches
            .iter()
            .map(|branch| branch.get("const").map(|only| vec![only.clone()]).or_else(|| choices(branch)));
        each.collect::<Option<Vec<_>>>().map(|all| all.concat())
    };
    schema["enum"].as_array().cloned().or_else(|| constants(schema["oneOf"].as_array()?))
}

impl Work<'_, '_> {
    pub(super) async fn call(&mut self, name: &str) -> Step<Vec<Call>> {
        let mut offered = self.toolbox.operations.iter().copied().filter(|plugin| self.toolbox.offers(plugin));
        let plugin = offered.find(|plugin| plugin.name == name && Verb::of(plugin).is_none());
        let plugin = plugin.ok_or_else(|| Finding::Invalid(format!("There is no procedure {name}.")))?;
        self.toolbox.meter.enter(plugin.scenario);
        let fields = plugin.schema["properties"].as_object().into_iter().flatten();
        let meaning = |(name, field): (&String, &Json)| {
            let kind = if Mark::of(field) == Some(Mark::Entity) { "A record's name. " } else { "" };
            format!("\n{name}: {kind}{:.120}", field["description"].as_str().unwrap_or_default())
        };
        let meanings: String = fields.map(meaning).collect();
        let question = format!(
            "{}\n\n{:.300}\nGive its arguments as JSON:{meanings}",
            self.asked.for_model(),
            plugin.description()
        );
        let answer = self.dialogue.ask(&question, &self.narrow(&plugin.schema), 300).await?;
        self.progress.context.push(answer.to_string());
        self.refuse_widening(&plugin.schema, &answer)?;
        Ok(vec![(plugin.name, self.widen(&plugin.schema, "", answer).await?.unwrap_or_else(|| json!({})))])
    }

    /// Asked about one entity, a model may give its whole type instead.
    fn refuse_widening(&self, schema: &Json, answer: &Json) -> Step<()> {
        let given = || answer.as_object().into_iter().flatten();
        let is_given = |table: usize| {
            given().any(|(name, value)| {
                Mark::of(&schema["properties"][name]) == Some(Mark::Type) && *value == self.schema.tables[table].name
            })
        };
        let used = words(&answer.to_string());
        let is_left_out = |name: &str| !words(name).iter().any(|word| used.contains(word));
        match self.hints.entities.iter().find(|(table, name)| is_given(*table) && is_left_out(name)) {
            Some((_, name)) => Err(self.give_up(say!(self.language(), "cause-one-of-many", name = name))),
            None => Ok(()),
        }
    }

    /// The schema with entities by name, and with only the numbers that the message has.
    fn narrow(&self, schema: &Json) -> Json {
        let numbers: Vec<Json> = numerals(&self.asked.requests).into_iter().map(json_number).collect();
        match (schema["type"].as_str(), Mark::of(schema)) {
            _ if let Some(choices) = choices(schema) => json!({"enum": choices}),
            (_, Some(Mark::Type)) => {
                json!({"enum": self.schema.tables.iter().map(|table| &table.name).collect::<Vec<_>>()})
            }
            (Some("number" | "integer"), _) if !numbers.is_empty() => json!({"enum": numbers}),
            (Some(kind @ ("number" | "integer" | "boolean")), _) => json!({"type": kind}),
            (Some("array"), _) => {
                json!({"type": "array", "maxItems": MAX_ITEMS, "items": self.narrow(&schema["items"])})
            }
            (Some("object"), _) if let Some(fields) = schema["properties"].as_object() => {
                let required: Vec<&String> = fields.keys().filter(|name| is_required(schema, name)).collect();
                let fields: Map<_, _> = fields.iter().map(|(name, field)| (name.clone(), self.narrow(field))).collect();
                json!({"type": "object", "properties": fields, "required": required, "additionalProperties": false})
            }
            (Some("object"), _) => json!({"type": "object"}),
            _ => json!({"type": "string"}),
        }
    }

    /// Puts ids in place of names. Nothing if the value does not come from the message.
    async fn widen(&mut self, schema: &Json, key: &str, answer: Json) -> Step<Option<Json>> {
        Ok(match answer {
            Json::Object(fields) if schema["properties"].is_object() => {
                let mut kept = Map::new();
                for (name, value) in fields {
                    let (field, shown) = (&schema["properties"][&name], name.trim_start_matches('_').to_owned());
                    let is_free = value.is_boolean()
                        || value.as_str().is_some_and(|text| choices(field).is_some() && !self.asked.mentions(text));
                    if is_free
                        && !is_required(schema, &name)
                        && !self.agrees(&format!("Does that say anything about \"{shown}\"?")).await?
                    {
                        continue;
                    }
                    match Box::pin(self.widen(field, &name, value)).await? {
                        Some(value) => _ = kept.insert(name, value),
                        None if is_required(schema, &name) => {
                            return Err(Stop::Say(say!(self.language(), "ask-value", property = shown)));
                        }
                        None => {}
                    }
                }
                Some(kept.into())
            }
            Json::Array(items) => {
                let mut kept = Vec::new();
                for item in items {
                    kept.extend(Box::pin(self.widen(&schema["items"], key, item)).await?);
                }
                (!kept.is_empty()).then(|| kept.into())
            }
            Json::String(name) if Mark::of(schema) == Some(Mark::Entity) => {
                // A parameter that is named after a table is for one of its rows.
                let table = self.schema.tables.iter().position(|table| table.name == key);
                let table = table.or_else(|| self.schema.naming(&name));
                let missing = || Finding::Unused(format!("\"{name}\"")).cause(self.language());
                let table = table.ok_or_else(|| self.give_up(missing()))?;
                Some(json!(self.find_named(table, Expr::Text(name)).await?.id()))
            }
            Json::String(text) if choices(schema).is_none() && matches!(Mark::of(schema), None | Some(Mark::Text)) => {
                let is_day = parse_date(&text).is_ok_and(|day| self.asked.has_number(day.day().into()));
                if is_day { Some(text.into()) } else { self.asked.spelling_of(&text).map(Json::from) }
            }
            Json::Number(number) => number.as_f64().filter(|&n| self.asked.has_number(n)).map(json_number),
            other => Some(other),
        })
    }
}
