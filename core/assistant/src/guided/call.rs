//! `CALL`: any operation, filled in from its schema alone. This is how a plugin from outside reaches a small model.

use std::collections::BTreeSet;

use abiline_engine::internal::{Mark, OperationPlugin, ServerDraft, json_number, parse_date};
use abiline_engine::{Id, Query, say};
use abiline_sql::{Verb, numerals, words};
use serde_json::{Map, Value as Json, json};

use super::ground::{Grounds, Source, ask_which, identify, table_of};
use crate::dialogue::{Dialogue, MAX_CHOICES};
use crate::retrieve::Hints;
use crate::stop::{Step, Stop};
use crate::tools::Toolbox;

const STAYS: [(&str, &str); 2] = [
    ("Fold Rexi into Rex |  | Which pet is to stay: Rexi, Rex or none?", "Rex"),
    (
        "Tom Hill und T. Hill sind derselbe, behalte Tom Hill |  | Which person is to stay: Tom Hill, T. Hill or none?",
        "Tom Hill",
    ),
];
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

pub(super) struct Filler<'a, 'd> {
    pub dialogue: &'a mut Dialogue<'d>,
    pub grounds: &'a Grounds<'a>,
    pub reader: &'a ServerDraft,
}

pub(super) struct Arguments {
    /// As the model has given them, with entities by name.
    pub said: Json,
    /// As the operation takes them.
    pub given: Json,
}

impl Filler<'_, '_> {
    /// For `MERGE 'duplicate' INTO 'name'`. The message must name both.
    pub async fn merge(&mut self, statement: &str, toolbox: &Toolbox<'_>) -> Step<(&'static OperationPlugin, Json)> {
        let language = self.grounds.language;
        let unclear = || Stop::Say(say!(language, "ask-merge"));
        let plugin = toolbox.offered().into_iter().find(|plugin| Verb::of(plugin) == Some(Verb::Merge));
        let names = statement.strip_prefix("MERGE '").and_then(|rest| rest.strip_suffix('\'')?.split_once("' INTO '"));
        let (plugin, (goes, stays)) = plugin.zip(names).ok_or_else(unclear)?;
        let [goes, stays] = [goes, stays].map(|name| name.replace("''", "'"));
        let table = table_of(self.grounds, &[&goes, &stays]).ok_or_else(unclear)?;
        let mut names = [stays, goes];
        let question = self.grounds.question(&format!("Which {} is to stay", self.grounds.schema.tables[table].name));
        let picked = self.dialogue.pick(&STAYS, &question, &names).await?.ok_or_else(unclear)?;
        names.rotate_left(picked);
        let [stays, goes] = names;
        let (goes, stays) = (self.entity(table, &goes).await?, self.entity(table, &stays).await?);
        if goes == stays { Err(unclear()) } else { Ok((plugin, json!({"_id": stays, "duplicates": [goes]}))) }
    }

    /// The one entity that the person has named so.
    async fn entity(&self, table: usize, name: &str) -> Step<Id> {
        let (grounds, own) = (self.grounds, &self.grounds.schema.tables[table]);
        let unsure =
            || grounds.give_up(say!(grounds.language, "cause-unsure-rows", table = own.label(grounds.language)));
        let (name, source) = identify(grounds, table, name)?;
        let label = own.labels().first().copied().filter(|_| source != Source::Nowhere).ok_or_else(unsure)?;
        let query = Query::of_type(&own.name).filter(&format!("{}.string.eq", own.columns[label].property), &name)?;
        match &self.reader.find(&query.limit(MAX_CHOICES)).await?.entities[..] {
            [] => Err(unsure()),
            [only] => Ok(only.id()),
            several => Err(ask_which(grounds, super::whole::names_of(several))),
        }
    }

    pub async fn arguments(&mut self, plugin: &OperationPlugin) -> Step<Arguments> {
        let fields = plugin.schema["properties"].as_object().into_iter().flatten();
        let meaning = |(name, field): (&String, &Json)| {
            let kind = if Mark::of(field) == Some(Mark::Entity) { "A record's name. " } else { "" };
            format!("\n{name}: {kind}{:.120}", field["description"].as_str().unwrap_or_default())
        };
        let meanings: String = fields.map(meaning).collect();
        let question = format!(
            "{}\n\n{:.300}\nGive its arguments as JSON:{meanings}",
            self.grounds.asked.for_model(),
            plugin.description()
        );
        let answer = self.dialogue.ask(&question, &self.narrow(&plugin.schema, ""), 300).await?;
        self.refuse_widening(&plugin.schema, &answer)?;
        let given = self.widen(&plugin.schema, "", answer.clone()).await?.unwrap_or_else(|| json!({}));
        Ok(Arguments { said: answer, given })
    }

    /// Asked about one entity, a model may give its whole type instead.
    fn refuse_widening(&self, schema: &Json, answer: &Json) -> Step<()> {
        let is_type = |(name, _): &(&String, &Json)| Mark::of(&schema["properties"][name]) == Some(Mark::Type);
        let Some((_, type_name)) = answer.as_object().into_iter().flatten().find(is_type) else { return Ok(()) };
        let (written, used) = (answer.to_string(), words(&answer.to_string()));
        let named = self.grounds.hints.entities.iter().filter(|(table, name)| {
            *type_name == self.grounds.schema.tables[*table].name && !words(name).iter().any(|word| used.contains(word))
        });
        // A number that is left over may be an entity's, such as an invoice's.
        let numbers = Hints::default().left_out(&written, &self.grounds.asked.message);
        match named.map(|(_, name)| name.clone()).chain(numbers).next() {
            Some(name) => Err(self.grounds.give_up(say!(self.grounds.language, "cause-one-of-many", name = name))),
            None => Ok(()),
        }
    }

    /// The schema with entities by name, and with only the numbers that the message has.
    fn narrow(&self, schema: &Json, key: &str) -> Json {
        let numbers: Vec<Json> = numerals(&self.grounds.asked.requests).into_iter().map(json_number).collect();
        match (schema["type"].as_str(), Mark::of(schema)) {
            _ if let Some(choices) = choices(schema) => json!({"enum": choices}),
            (_, Some(Mark::Type)) => {
                json!({"enum": self.grounds.schema.tables.iter().map(|table| &table.name).collect::<Vec<_>>()})
            }
            (_, Some(Mark::Property)) => {
                let columns =
                    self.grounds.schema.tables.iter().flat_map(|table| &table.columns).map(|column| &column.property);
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
        self.grounds.schema.tables.iter().position(|table| table.name == key)
    }

    /// What the person has said of the names of that table's rows. Left free, a model takes a name from its examples.
    fn said_names(&self, key: &str) -> Option<Vec<String>> {
        let (table, said) = (self.table_for(key)?, words(&self.grounds.asked.requests));
        let labels = self.grounds.schema.tables[table].labels().into_iter();
        let stored = labels.flat_map(|column| &self.grounds.schema.column((table, column)).values);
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
                        || value
                            .as_str()
                            .is_some_and(|text| choices(field).is_some() && !self.grounds.asked.mentions(text));
                    if is_free
                        && !is_required(schema, &name)
                        && !self
                            .dialogue
                            .agrees(&self.grounds.question(&format!("Does that say anything about \"{shown}\"?")))
                            .await?
                    {
                        continue;
                    }
                    match Box::pin(self.widen(field, &name, value)).await? {
                        Some(value) => _ = kept.insert(name, value),
                        None if is_required(schema, &name) => {
                            return Err(Stop::Say(say!(self.grounds.language, "ask-value", property = shown)));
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
                let table = self.table_for(key).or_else(|| table_of(self.grounds, &[&name]));
                let missing = || say!(self.grounds.language, "cause-unused", thing = format!("\"{name}\""));
                let table = table.ok_or_else(|| self.grounds.give_up(missing()))?;
                Some(json!(self.entity(table, &name).await?))
            }
            Json::String(text) if choices(schema).is_none() && matches!(Mark::of(schema), None | Some(Mark::Text)) => {
                let is_day = parse_date(&text).is_ok_and(|day| self.grounds.asked.has_number(day.day().into()));
                if is_day { Some(text.into()) } else { self.grounds.asked.spelling_of(&text).map(Json::from) }
            }
            Json::String(name) if matches!(Mark::of(schema), Some(Mark::NewProperty | Mark::NewType)) => {
                let name = words(&name.replace('_', " ")).join(" ");
                self.grounds.asked.mentions(&name).then(|| name.replace(' ', "_").into())
            }
            Json::Number(number) => number.as_f64().filter(|&n| self.grounds.asked.has_number(n)).map(json_number),
            other => Some(other),
        })
    }
}
