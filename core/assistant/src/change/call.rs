//! `CALL`: any operation, filled in from its schema alone. This is how a plugin from outside reaches a small model.

use std::collections::BTreeSet;

use abiline_engine::internal::{Mark, json_number, parse_date};
use abiline_engine::say;
use abiline_sql::{numerals, words};
use serde_json::{Map, Value as Json, json};

use super::{Call, MAX_CHOICES, Verb};
use crate::check::{Finding, left_out};
use crate::retrieve::Hints;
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
        let answer = self.dialogue.ask(&question, &self.narrow(&plugin.schema, ""), 300).await?;
        self.progress.context.push(answer.to_string());
        self.refuse_widening(&plugin.schema, &answer)?;
        Ok(vec![(plugin.name, self.widen(&plugin.schema, "", answer).await?.unwrap_or_else(|| json!({})))])
    }

    /// Asked about one entity, a model may give its whole type instead.
    fn refuse_widening(&self, schema: &Json, answer: &Json) -> Step<()> {
        let is_type = |(name, _): &(&String, &Json)| Mark::of(&schema["properties"][name]) == Some(Mark::Type);
        let Some((_, type_name)) = answer.as_object().into_iter().flatten().find(is_type) else { return Ok(()) };
        let (written, used) = (answer.to_string(), words(&answer.to_string()));
        let named = self.hints.entities.iter().filter(|(table, name)| {
            *type_name == self.schema.tables[*table].name && !words(name).iter().any(|word| used.contains(word))
        });
        // A number that is left over may be an entity's, such as an invoice's.
        let numbers = left_out(&written, &Hints::default(), &self.asked.message);
        match named.map(|(_, name)| name.clone()).chain(numbers).next() {
            Some(name) => Err(self.give_up(say!(self.language(), "cause-one-of-many", name = name))),
            None => Ok(()),
        }
    }

    /// The schema with entities by name, and with only the numbers that the message has.
    fn narrow(&self, schema: &Json, key: &str) -> Json {
        let numbers: Vec<Json> = numerals(&self.asked.requests).into_iter().map(json_number).collect();
        match (schema["type"].as_str(), Mark::of(schema)) {
            _ if let Some(choices) = choices(schema) => json!({"enum": choices}),
            (_, Some(Mark::Type)) => {
                json!({"enum": self.schema.tables.iter().map(|table| &table.name).collect::<Vec<_>>()})
            }
            (_, Some(Mark::Property)) => {
                let columns = self.schema.tables.iter().flat_map(|table| &table.columns).map(|column| &column.property);
                json!({"enum": columns.filter(|name| !name.starts_with('_')).collect::<BTreeSet<_>>()})
            }
            (_, Some(Mark::Entity)) if let Some(names) = self.said_names(key) => json!({"enum": names}),
            (Some("number" | "integer"), _) if !numbers.is_empty() => json!({"enum": numbers}),
            (Some(kind @ ("number" | "integer" | "boolean")), _) => json!({"type": kind}),
            (Some("array"), _) => {
                json!({"type": "array", "maxItems": MAX_ITEMS, "items": self.narrow(&schema["items"], key)})
            }
            (Some("object"), _) if let Some(fields) = schema["properties"].as_object() => {
                let required: Vec<&String> = fields.keys().filter(|name| is_required(schema, name)).collect();
                let fields: Map<_, _> =
                    fields.iter().map(|(name, field)| (name.clone(), self.narrow(field, name))).collect();
                json!({"type": "object", "properties": fields, "required": required, "additionalProperties": false})
            }
            (Some("object"), _) => json!({"type": "object"}),
            _ => json!({"type": "string"}),
        }
    }

    /// A parameter that is named after a table is for one of its rows.
    fn table_for(&self, key: &str) -> Option<usize> {
        self.schema.tables.iter().position(|table| table.name == key)
    }

    /// What the person has said of the names of that table's rows. Left free, a model takes a name from its examples.
    fn said_names(&self, key: &str) -> Option<Vec<String>> {
        let (table, said) = (self.table_for(key)?, words(&self.asked.requests));
        let labels = self.schema.tables[table].labels().into_iter();
        let stored = labels.flat_map(|column| &self.schema.column((table, column)).values);
        let part = |name: &str| {
            let is_said = |part: &&str| words(part).iter().any(|word| said.contains(word));
            name.split_whitespace().filter(is_said).collect::<Vec<_>>().join(" ")
        };
        let parts: BTreeSet<String> = stored.map(|name| part(&name.text)).filter(|part| !part.is_empty()).collect();
        (1..=MAX_CHOICES).contains(&parts.len()).then(|| parts.into_iter().collect())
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
                let table = self.table_for(key).or_else(|| self.schema.naming(&name));
                let missing = || Finding::Unused(format!("\"{name}\"")).cause(self.language());
                let table = table.ok_or_else(|| self.give_up(missing()))?;
                Some(json!(self.find_named(table, Expr::Text(name)).await?.id()))
            }
            Json::String(text) if choices(schema).is_none() && matches!(Mark::of(schema), None | Some(Mark::Text)) => {
                let is_day = parse_date(&text).is_ok_and(|day| self.asked.has_number(day.day().into()));
                if is_day { Some(text.into()) } else { self.asked.spelling_of(&text).map(Json::from) }
            }
            Json::String(name) if matches!(Mark::of(schema), Some(Mark::NewProperty | Mark::NewType)) => {
                let name = words(&name.replace('_', " ")).join(" ");
                self.asked.mentions(&name).then(|| name.replace(' ', "_").into())
            }
            Json::Number(number) => number.as_f64().filter(|&n| self.asked.has_number(n)).map(json_number),
            other => Some(other),
        })
    }
}
