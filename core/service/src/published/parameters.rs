//! A published API's typed parameters.

use abiline_engine::internal::{json_number, parse_boolean, parse_date, parse_number};
use abiline_engine::{Error, Name, Result};
use abiline_query::{Arguments, Dialect, Source, Sql};
use abiline_sql::Sort;
use abiline_store::records::{Api, DraftParameter, Parameter, ParameterType};
use serde_json::{Value as Json, json};

const MAX_PARAMETERS: usize = 30;
const MAX_TEXT: usize = 2_000;

/// An API as it is sent, whose parameters may be left to the statement.
pub type ApiDraft = Api<DraftParameter>;

fn used_in(sql: &str, source: &dyn Source) -> Vec<abiline_sql::Parameter> {
    abiline_sql::parameters(sql, source.dialect(), &source.tables())
}

/// Gives each parameter a type, or asks for it. None is a text by default, since a number compares with one wrongly.
pub(super) async fn typed(mut draft: ApiDraft, source: &dyn Source, sql: &Sql) -> Result<Api> {
    let (used, mut given) = (used_in(&draft.sql, source), std::mem::take(&mut draft.parameters));
    for name in used.iter().map(|own| own.name.clone()) {
        if given.iter().all(|own| own.name != name) {
            given.push(DraftParameter { name, kind: None, description: String::new(), required: true });
        }
    }
    let (mut parameters, mut untyped) = (Vec::new(), None);
    for DraftParameter { name, kind, description, required } in given {
        let inferred = used.iter().find(|own| own.name == name).and_then(|own| own.sort()).map(|sort| match sort {
            Sort::Text => ParameterType::String,
            Sort::Number => ParameterType::Number,
            Sort::Integer => ParameterType::Integer,
            Sort::Boolean => ParameterType::Boolean,
            Sort::Date => ParameterType::Date,
        });
        if kind.or(inferred).is_none() {
            untyped.get_or_insert_with(|| name.clone());
        }
        parameters.push(Parameter {
            name,
            kind: kind.or(inferred).unwrap_or(ParameterType::String),
            description,
            required,
        });
    }
    let api = draft.with_parameters(parameters);
    let Some(name) = untyped else { return Ok(api) };
    // A misspelt column shows no type either, and is the fault to tell of.
    sql.rehearse(source, &api.sql, &trial_arguments(&api, source.dialect())?).await?;
    Err(Error::invalid(format!(
        "The statement does not show what :{name:.60} is. Give its type: string, number, integer, boolean or date"
    )))
}

/// A `string` that the statement uses only as a number is bound as one, since SQLite puts every text above every number.
pub(super) fn bind_numbers(api: &Api, source: &dyn Source, arguments: &mut Arguments) {
    let number = |value: &Json| serde_json::from_str::<serde_json::Number>(value.as_str()?).ok();
    if source.dialect() != Dialect::Sqlite || arguments.values().all(|value| number(value).is_none()) {
        return;
    }
    for used in used_in(&api.sql, source).into_iter().filter(|own| own.is_only_a_number()) {
        if let Some(value) = arguments.get_mut(&used.name)
            && let Some(number) = number(value)
        {
            *value = number.into();
        }
    }
}

/// A query string has only text, so any kind may come as that.
fn read(parameter: &Parameter, given: &Json) -> Result<Json> {
    let wrong = |cause: String| {
        Error::invalid(format!("The parameter `{}` is of the type {}{cause}", parameter.name, json!(parameter.kind)))
    };
    let explained = |error: Error| wrong(format!(": {error}"));
    // A whole `number` stays a real, or SQLite would drop the fraction when it divides.
    let number =
        |number: f64| if parameter.kind == ParameterType::Number { number.into() } else { json_number(number) };
    let value = match (parameter.kind, given) {
        (_, Json::Null) if parameter.required => {
            return Err(Error::invalid(format!("The parameter `{}` is required", parameter.name)));
        }
        (_, Json::Null) | (ParameterType::Boolean, Json::Bool(_)) => Some(given.clone()),
        (_, Json::String(text)) if text.len() > MAX_TEXT => {
            return Err(wrong(format!(" of up to {MAX_TEXT} bytes")));
        }
        (ParameterType::String, Json::String(_)) => Some(given.clone()),
        (ParameterType::Boolean, Json::String(text)) => parse_boolean(text).ok().map(Json::from),
        (ParameterType::Date, Json::String(text)) => {
            Some(json!(parse_date(text).map_err(|error| explained(error.into()))?))
        }
        // A 64-bit id would lose its last digits as a real.
        (ParameterType::Integer, Json::Number(whole)) if whole.is_i64() => Some(given.clone()),
        (ParameterType::Integer, Json::String(text)) if let Ok(whole) = text.trim().parse::<i64>() => {
            Some(whole.into())
        }
        (ParameterType::Number | ParameterType::Integer, Json::String(text)) => {
            Some(number(parse_number(text).map_err(explained)?))
        }
        (ParameterType::Number | ParameterType::Integer, Json::Number(given)) => given.as_f64().map(number),
        _ => None,
    };
    value
        .filter(|value| parameter.kind != ParameterType::Integer || !value.is_f64())
        .ok_or_else(|| wrong(String::new()))
}

/// Checks the parameters, and returns arguments with which the statement can be tried.
pub(super) fn trial_arguments(api: &Api, dialect: Dialect) -> Result<Arguments> {
    // PostgreSQL compares a zero only with a number, and the others take no null for a `LIMIT`.
    let blank = |parameter: &Parameter| match parameter.kind {
        ParameterType::String | ParameterType::Date | ParameterType::Boolean if dialect != Dialect::Sqlite => {
            Json::Null
        }
        _ => 0.into(),
    };
    let zeros: Arguments = api.parameters.iter().map(|parameter| (parameter.name.clone(), blank(parameter))).collect();
    if zeros.len() < api.parameters.len()
        || zeros.len() > MAX_PARAMETERS
        || api.parameters.iter().any(|p| p.description.len() > MAX_TEXT)
    {
        return Err(Error::invalid(format!(
            "An API has up to {MAX_PARAMETERS} parameters, each with its own name and a short description"
        )));
    }
    match zeros.keys().find(|name| Name::check(&name.to_ascii_lowercase()).is_err() || !api.sql.contains(name.as_str()))
    {
        Some(name) => Err(Error::invalid(format!("The statement has no parameter :{name:.60}"))),
        None => Ok(zeros),
    }
}

pub(super) fn read_arguments(api: &Api, given: &Arguments) -> Result<Arguments> {
    if let Some(unknown) = given.keys().find(|name| api.parameters.iter().all(|known| known.name != **name)) {
        return Err(Error::invalid(format!("There is no parameter `{unknown:.60}`")));
    }
    let argument = |parameter: &Parameter| {
        Ok((parameter.name.clone(), read(parameter, given.get(&parameter.name).unwrap_or(&Json::Null))?))
    };
    api.parameters.iter().map(argument).collect()
}

pub(super) fn input_schema(api: &Api) -> Json {
    let schema = |Parameter { name, kind, description, .. }: &Parameter| match kind {
        ParameterType::Date => (name.clone(), json!({"type": "string", "format": "date", "description": description})),
        kind => (name.clone(), json!({"type": kind, "description": description})),
    };
    let required: Vec<&str> =
        api.parameters.iter().filter(|parameter| parameter.required).map(|parameter| &*parameter.name).collect();
    let properties: Arguments = api.parameters.iter().map(schema).collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}
