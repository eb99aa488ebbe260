//! A published API's typed parameters.

use abiline_engine::host::{json_number, parse_date, parse_number};
use abiline_engine::{Error, Name, Result};
use abiline_query::Arguments;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::Api;

const MAX_PARAMETERS: usize = 30;
const MAX_TEXT: usize = 2_000;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum ParameterType {
    String,
    Number,
    Integer,
    Boolean,
    Date,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Parameter {
    name: String,
    #[serde(rename = "type")]
    kind: ParameterType,
    #[serde(default)]
    description: String,
    /// One that is not required, and not given, is NULL.
    #[serde(default = "yes")]
    required: bool,
}

fn yes() -> bool {
    true
}

impl Parameter {
    /// A query string has only text, so any kind may come as that.
    fn read(&self, given: &Json) -> Result<Json> {
        let wrong = |cause: String| {
            Error::invalid(format!("The parameter `{}` takes a {}{cause}", self.name, json!(self.kind)))
        };
        let explained = |error: Error| wrong(format!(": {error}"));
        // A whole `number` stays a real, or SQLite would drop the fraction when it divides.
        let number = |number: f64| if self.kind == ParameterType::Number { number.into() } else { json_number(number) };
        let value = match (self.kind, given) {
            (_, Json::Null) if self.required => {
                return Err(Error::invalid(format!("The parameter `{}` is required", self.name)));
            }
            (_, Json::Null) | (ParameterType::Boolean, Json::Bool(_)) => Some(given.clone()),
            (_, Json::String(text)) if text.len() > MAX_TEXT => {
                return Err(wrong(format!(" of up to {MAX_TEXT} bytes")));
            }
            (ParameterType::String, Json::String(_)) => Some(given.clone()),
            (ParameterType::Boolean, Json::String(text)) => {
                text.trim().to_lowercase().parse::<bool>().ok().map(Json::from)
            }
            (ParameterType::Date, Json::String(text)) => {
                Some(json!(parse_date(text).map_err(|error| explained(error.into()))?))
            }
            (ParameterType::Number | ParameterType::Integer, Json::String(text)) => {
                Some(number(parse_number(text).map_err(explained)?))
            }
            (ParameterType::Number | ParameterType::Integer, Json::Number(given)) => given.as_f64().map(number),
            _ => None,
        };
        value.filter(|value| self.kind != ParameterType::Integer || !value.is_f64()).ok_or_else(|| wrong(String::new()))
    }
}

impl Api {
    /// Returns arguments with which the statement can be tried: a zero suits a `LIMIT`, which a null does not.
    pub(super) fn check_parameters(&self) -> Result<Arguments> {
        let zeros: Arguments = self.parameters.iter().map(|parameter| (parameter.name.clone(), 0.into())).collect();
        if zeros.len() < self.parameters.len()
            || zeros.len() > MAX_PARAMETERS
            || self.parameters.iter().any(|p| p.description.len() > MAX_TEXT)
        {
            return Err(Error::invalid(format!(
                "An API has up to {MAX_PARAMETERS} parameters, each with its own name and a short description"
            )));
        }
        match zeros
            .keys()
            .find(|name| Name::check(&name.to_ascii_lowercase()).is_err() || !self.sql.contains(name.as_str()))
        {
            Some(name) => Err(Error::invalid(format!("The statement has no parameter :{name:.60}"))),
            None => Ok(zeros),
        }
    }

    pub(super) fn arguments(&self, given: &Arguments) -> Result<Arguments> {
        if let Some(unknown) = given.keys().find(|name| self.parameters.iter().all(|known| known.name != **name)) {
            return Err(Error::invalid(format!("There is no parameter `{unknown:.60}`")));
        }
        let read = |parameter: &Parameter| {
            Ok((parameter.name.clone(), parameter.read(given.get(&parameter.name).unwrap_or(&Json::Null))?))
        };
        self.parameters.iter().map(read).collect()
    }

    pub fn input_schema(&self) -> Json {
        let schema = |Parameter { name, kind, description, .. }: &Parameter| match kind {
            ParameterType::Date => {
                (name.clone(), json!({"type": "string", "format": "date", "description": description}))
            }
            kind => (name.clone(), json!({"type": kind, "description": description})),
        };
        let required: Vec<&str> =
            self.parameters.iter().filter(|parameter| parameter.required).map(|parameter| &*parameter.name).collect();
        let properties: Arguments = self.parameters.iter().map(schema).collect();
        json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
    }
}
