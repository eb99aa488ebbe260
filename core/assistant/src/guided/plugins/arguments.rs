//! The arguments of any operation or read tool. The model gives them, and each must come from the conversation.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use abiline_engine::internal::{Mark, Plan, clock, json_number, parse_date};
use abiline_engine::{Example, TimeOfDay, View, say};
use abiline_llm::PromptMessage;
use abiline_sql::{numerals, words};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde_json::{Map, Value as Json, json};

use super::callable::{Callable, closest};
use super::entities::Finder;
use super::times::{Times, has_day, has_hour};
use crate::dialogue::{Dialogue, NONE, pair};
use crate::guided::ground::{Grounds, table_of};
use crate::outcome::outcome;
use crate::retrieve::{Doubt, Hints};
use crate::stop::{Step, Stop};
use crate::tools::Toolbox;

const DAYS: [(&str, &str); 2] = [
    ("Ann viene el martes |  | Which day does that name: Tuesday or none?", "Tuesday"),
    ("Put Ann down for the vet |  | Which day does that name: today or none?", NONE),
];
const MAX_ITEMS: usize = 5;
const SHOWN_EXAMPLES: usize = 4;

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

fn ask(message: &str) -> String {
    format!("{message}\n\nArguments?")
}

fn day_of(example: &Example) -> Date {
    example.today.unwrap_or_else(|| TimeZone::UTC.to_datetime(clock::now()).date())
}

pub(crate) struct Filler<'a, 'd> {
    dialogue: &'a mut Dialogue<'d>,
    grounds: &'a Grounds<'a>,
    finder: Finder<'a>,
    toolbox: &'a Toolbox<'a>,
    callable: Callable,
    examples: Vec<Example>,
    times: Times,
    /// A parameter whose name fits several entities, and those.
    undecided: Option<(String, Vec<View>)>,
}

pub(crate) struct Arguments {
    /// As the model has given them, with entities by name.
    pub said: Json,
    /// As the operation takes them.
    pub given: Json,
}

impl<'a, 'd> Filler<'a, 'd> {
    pub fn new(
        callable: Callable,
        dialogue: &'a mut Dialogue<'d>,
        finder: Finder<'a>,
        toolbox: &'a Toolbox<'a>,
    ) -> Self {
        let grounds = finder.grounds;
        let (examples, times) = (callable.examples(&grounds.asked.message, toolbox), Times::new(grounds.today));
        Self { dialogue, grounds, finder, toolbox, callable, examples, times, undecided: None }
    }

    pub async fn arguments(mut self) -> Step<Arguments> {
        let (schema, asked) = (self.callable.schema(), self.grounds.asked);
        if let Some(doubt) = asked.doubts.first() {
            return Err(Stop::Say(doubt.question(self.grounds.language)));
        }
        let meaning = |(name, field): (&String, &Json)| {
            let kind = if Mark::of(field) == Some(Mark::Entity) { "A record's name. " } else { "" };
            let need = if is_required(schema, name) { "" } else { " (only if it is said)" };
            format!("\n{name}{need}: {kind}{:.120}", field["description"].as_str().unwrap_or_default())
        };
        let meanings: String = schema["properties"].as_object().into_iter().flatten().map(meaning).collect();
        let task = format!(
            "{}\nGive its arguments as JSON, in each message's own words:{meanings}",
            self.callable.description()
        );
        let mut messages = Vec::from(pair((&task, "OK")));
        for example in closest(self.examples.iter().collect(), |own| own.request, &asked.message, SHOWN_EXAMPLES) {
            let answer = self.as_said(schema, "", &example.params, example, &mut Times::new(day_of(example)));
            messages.extend([
                PromptMessage::User(ask(example.request)),
                PromptMessage::Assistant(answer.to_string(), Vec::new()),
            ]);
        }
        messages.push(PromptMessage::User(ask(&asked.for_model())));
        let said = self.dialogue.continue_from(&messages, &self.narrow(schema, "", None), 300).await?.answer;
        self.refuse_widening(schema, &said)?;
        let mut given = self.widen(schema, "", None, said.clone()).await?.unwrap_or_else(|| json!({}));
        if let Some((key, candidates)) = self.undecided.take() {
            given[&key] = json!(self.finder.only(&self.suitable(&given, &key, candidates).await?)?);
        }
        Ok(Arguments { said, given })
    }

    /// Those for which the operation would succeed, as the return of a hire does only for one that is still out. With
    /// none, it is all of them.
    async fn suitable(&self, params: &Json, key: &str, candidates: Vec<View>) -> Step<Vec<View>> {
        let (mut params, mut kept) = (params.clone(), Vec::new());
        let Callable::Operation(plugin) = self.callable else { return Ok(candidates) };
        for entity in &candidates {
            params[key] = json!(entity.id());
            let preview = async {
                self.toolbox
                    .workspace
                    .preview(&Plan::check(&json!([{"op": plugin.name, "params": params}]))?)
                    .await?
                    .succeeded()
            };
            kept.extend(outcome(preview.await)?.is_ok().then(|| entity.clone()));
        }
        Ok(if kept.is_empty() { candidates } else { kept })
    }

    /// On which side of today a parameter's day is in each example.
    fn sides(&self, key: &str) -> Vec<Ordering> {
        self.examples
            .iter()
            .filter_map(|own| Some(parse_date(own.params[key].as_str()?).ok()?.cmp(&day_of(own))))
            .collect()
    }

    fn looks_back(&self, key: &str) -> bool {
        self.sides(key).into_iter().map(|side| side as i32).sum::<i32>() < 0
    }

    /// An example's parameters as a model should give them.
    fn as_said(&self, schema: &Json, key: &str, value: &Json, example: &Example, times: &mut Times) -> Json {
        match (value, Mark::of(schema)) {
            (Json::Object(given), _) if let Some(fields) = schema["properties"].as_object() => {
                let each = |(name, field): (&String, &Json)| {
                    Some((name.clone(), self.as_said(field, name, given.get(name)?, example, times)))
                };
                let mut all: Vec<_> = fields.iter().filter_map(each).collect();
                // A service that enforces a schema writes the required fields first.
                all.sort_by_key(|(name, _)| !is_required(schema, name));
                Map::from_iter(all).into()
            }
            (Json::Array(items), _) => {
                items.iter().map(|item| self.as_said(&schema["items"], key, item, example, times)).collect()
            }
            (Json::String(text), Some(Mark::Entity)) => text.trim_start_matches('@').into(),
            (Json::String(text), Some(Mark::Day)) if let Ok(day) = parse_date(text) => {
                times.name_day(day, example.request, self.looks_back(key)).into()
            }
            (Json::String(text), Some(Mark::TimeOfDay)) if let Ok(time) = TimeOfDay::try_from(text.clone()) => {
                times.name_time(time, example.request).into()
            }
            _ => value.clone(),
        }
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
    fn narrow(&self, schema: &Json, key: &str, table: Option<usize>) -> Json {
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
            (_, Some(Mark::Entity)) if let Some(names) = table.and_then(|own| self.finder.said_names(own)) => {
                json!({"enum": names})
            }
            (_, Some(Mark::Day)) => {
                let sides = self.sides(key);
                let lies_ahead = sides.contains(&Ordering::Greater) && !sides.contains(&Ordering::Less);
                self.times.day_schema(&self.grounds.asked.requests, lies_ahead)
            }
            (_, Some(Mark::TimeOfDay)) => Times::time_schema(),
            (Some("number" | "integer"), _) if !numbers.is_empty() => json!({"enum": numbers}),
            (Some(kind @ ("number" | "integer" | "boolean")), _) => json!({"type": kind}),
            (Some("array"), _) => {
                json!({"type": "array", "maxItems": MAX_ITEMS, "items": self.narrow(&schema["items"], key, table)})
            }
            (Some("object"), _) if let Some(fields) = schema["properties"].as_object() => {
                let required: Vec<&String> = fields.keys().filter(|name| is_required(schema, name)).collect();
                let fields: Map<_, _> = fields
                    .iter()
                    .map(|(name, field)| (name.clone(), self.narrow(field, name, self.finder.table_for(name, field))))
                    .collect();
                json!({"type": "object", "properties": fields, "required": required, "additionalProperties": false})
            }
            (Some("object"), _) => json!({"type": "object"}),
            _ => json!({"type": "string"}),
        }
    }

    /// Puts ids in place of names. Nothing if the value does not come from the message.
    async fn widen(&mut self, schema: &Json, key: &str, table: Option<usize>, answer: Json) -> Step<Option<Json>> {
        Ok(match answer {
            Json::Object(mut answers) if let Some(fields) = schema["properties"].as_object() => {
                let mut kept = Map::new();
                for (name, field) in fields {
                    let Some(value) = answers.remove(name) else { continue };
                    let (name, shown) = (name.clone(), name.trim_start_matches('_').replace('_', " "));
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
                    match Box::pin(self.widen(field, &name, self.finder.table_for(&name, field), value)).await? {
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
                    let item = Box::pin(self.widen(&schema["items"], key, table, item)).await?;
                    kept.extend(
                        item.filter(|own| !kept.contains(own) || Mark::of(&schema["items"]) != Some(Mark::Entity)),
                    );
                }
                (!kept.is_empty()).then(|| kept.into())
            }
            Json::String(name) if name == NONE && matches!(Mark::of(schema), Some(Mark::Entity | Mark::TimeOfDay)) => {
                None
            }
            Json::String(name) if Mark::of(schema) == Some(Mark::Day) => {
                let requests = &self.grounds.asked.requests;
                if let Some(days) = self.times.rivals(&name) {
                    return Err(Stop::Say(Doubt::Day(name, days).question(self.grounds.language)));
                }
                // It may be said in another language, or be made up.
                let question = self.grounds.question("Which day does that name");
                if name != NONE
                    && !has_day(requests, &name)
                    && self.dialogue.pick(&DAYS, &question, &[&name]).await?.is_none()
                {
                    return Ok(None);
                }
                self.times.read_day(&name, requests, self.looks_back(key)).map(|day| json!(day))
            }
            Json::String(name) if Mark::of(schema) == Some(Mark::TimeOfDay) => {
                let Some(time) = self.times.read_time(&name) else { return Ok(None) };
                let question = self.grounds.question("Does that say a time of day?");
                let is_said = name != time.to_string() || has_hour(&self.grounds.asked.requests, time);
                (is_said || self.dialogue.agrees(&question).await?).then(|| json!(time))
            }
            Json::String(name) if Mark::of(schema) == Some(Mark::Entity) => {
                let table = table.or_else(|| table_of(self.grounds, &[&name]));
                let missing = || say!(self.grounds.language, "cause-unused", thing = format!("\"{name}\""));
                let table = table.ok_or_else(|| self.grounds.give_up(missing()))?;
                let candidates = self.finder.candidates(table, &name).await?;
                let is_parameter =
                    self.callable.schema()["properties"].get(key).is_some_and(|own| std::ptr::eq(own, schema));
                if candidates.len() == 1 || !is_parameter || self.undecided.is_some() {
                    return Ok(Some(json!(self.finder.only(&candidates)?)));
                }
                self.undecided = Some((key.to_owned(), candidates));
                Some(Json::Null)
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
