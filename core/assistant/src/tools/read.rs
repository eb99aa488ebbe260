//! The read tools. They show values with their ids, and neither rights nor credentials.

use abiline_engine::internal::{is_protected, schema_of, schema_problems};
use abiline_engine::{Definition, Draft, Error, Filter, Query, Result, Value, View, closest};
use abiline_query::Dialect;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json, json};

use super::{Tool, similar};
use crate::meter::RUN_QUERY;

pub(crate) const GET_ENTITY_TYPE: &str = "get_entity_type";
const MAX_RESULTS: usize = 20;
const MAX_TEXT: usize = 1_000;

/// Shows an entity type with its property definitions.
#[derive(Deserialize, JsonSchema)]
struct GetEntityType {
    name: String,
}

/// Shows one entity. Each value has an `_id`, which is what replaces or deletes it.
#[derive(Deserialize, JsonSchema)]
struct GetEntity {
    #[serde(rename = "_id")]
    id: String,
    /// Only these properties.
    props: Option<Vec<String>>,
}

/// Finds entities. `count` is how many match in all, however few are listed. If none has the words, `similar` has near misses.
#[derive(Deserialize, JsonSchema)]
struct SearchEntities {
    #[serde(rename = "type")]
    entity_type: Option<String>,
    /// Words that must all occur.
    query: Option<String>,
    filter: Option<Filter>,
    /// Only these properties.
    props: Option<Vec<String>>,
    /// 20 at most.
    limit: Option<usize>,
    skip: Option<u32>,
}

/// Runs one read-only SQLite SELECT, for counts, totals and groups. Each type is a table with `_id`, `_parent` and its
/// properties. A reference holds an `_id`, a date is ISO text, a boolean is 0 or 1, and a list is a JSON array.
/// `_changes(_id, _type, name, _created, _changed, _changed_by, _changed_properties, _changed_ever_by)` has each entity's last edit, and all its editors.
#[derive(JsonSchema)]
struct RunQuery {
    #[expect(dead_code, reason = "each caller adds fields of its own, and reads them all")]
    sql: String,
}

/// The one tool that an outside database has.
pub(super) fn on_source(dialect: Dialect) -> Tool {
    let mut schema = schema_of::<RunQuery>();
    schema["description"] = format!("Runs one read-only {dialect} SELECT.").into();
    Tool { name: RUN_QUERY, schema }
}

pub fn tools() -> [Tool; 4] {
    [
        Tool { name: GET_ENTITY_TYPE, schema: schema_of::<GetEntityType>() },
        Tool { name: "get_entity", schema: schema_of::<GetEntity>() },
        Tool { name: "search_entities", schema: schema_of::<SearchEntities>() },
        Tool { name: RUN_QUERY, schema: schema_of::<RunQuery>() },
    ]
}

pub(crate) fn parse<T: JsonSchema + DeserializeOwned>(arguments: Json) -> Result<T> {
    let schema = schema_of::<T>();
    let validator = jsonschema::validator_for(&schema).map_err(|error| Error::invalid(error.to_string()))?;
    match schema_problems(&validator, &schema, &arguments) {
        problems if problems.is_empty() => {
            serde_json::from_value(arguments).map_err(|error| Error::invalid(error.to_string()))
        }
        problems => Err(problems.into()),
    }
}

/// Runs any of them but `run_query`.
pub async fn call(reader: &Draft, name: &str, arguments: Json) -> Result<Json> {
    match name {
        GET_ENTITY_TYPE => {
            let entity_type = reader.entity_type(&parse::<GetEntityType>(arguments)?.name)?;
            let definitions: Json = entity_type.definitions.iter().map(show_definition).collect();
            Ok(
                json!({"_id": entity_type.id, "name": entity_type.name, "label": entity_type.labels, "properties": definitions}),
            )
        }
        "get_entity" => {
            let GetEntity { id, props } = parse(arguments)?;
            Ok(show_entity(&reader.entity(id.parse()?).await?, props.as_deref()))
        }
        "search_entities" => {
            let SearchEntities { entity_type, query: words, filter, props, limit, skip } = parse(arguments)?;
            let base =
                filter.unwrap_or_default().narrow(entity_type.as_deref().map(Query::of_type).unwrap_or_default())?;
            let mut query = base.clone().search(words.as_deref().unwrap_or_default())?;
            (query.limit, query.skip) = (limit.unwrap_or(MAX_RESULTS).min(MAX_RESULTS), skip.unwrap_or(0) as usize);
            reader.check_query(&query).await?;
            let page = reader.find(&query).await?;
            // A person may see entities whose type they cannot read, so a name is a mistake only if it finds none.
            if let Some(name) = entity_type.filter(|_| page.count == 0)
                && reader.find(&Query::of_type(&name).limit(0)).await?.count == 0
            {
                reader.entity_type(&name)?;
            }
            let show =
                |all: &[View]| -> Json { all.iter().map(|entity| show_entity(entity, props.as_deref())).collect() };
            let mut result = json!({"count": page.count, "entities": show(&page.entities)});
            if let Some(words) = words.filter(|_| page.count == 0) {
                result["similar"] = show(&similar::find(reader, &base, &words).await?);
            }
            Ok(result)
        }
        _ => {
            let similar = closest(name, tools().map(|tool| tool.name)).map(|name| format!("; did you mean `{name}`?"));
            Err(Error::invalid(format!("There is no tool `{name:.60}`{}", similar.unwrap_or_default())))
        }
    }
}

fn show_definition(definition: &Definition) -> Json {
    let Definition {
        name,
        kind,
        labels,
        mandatory,
        multilingual,
        list,
        readonly,
        formula,
        default,
        reference_query,
        set,
        ..
    } = definition;
    let mut shown = json!({
        "_id": definition.id(), "name": name, "type": kind, "label": labels, "mandatory": mandatory, "multilingual": multilingual,
        "list": list, "readonly": readonly, "formula": formula, "default": default, "referenceQuery": reference_query, "set": set,
    });
    if let Some(fields) = shown.as_object_mut() {
        fields.retain(|_, field| !field.is_null() && *field != false && *field != json!([]));
    }
    shown
}

fn show_entity(entity: &View, props: Option<&[String]>) -> Json {
    let mut shown =
        Map::from_iter([("_id".to_owned(), json!(entity.id())), ("_type".to_owned(), entity.type_name().into())]);
    let is_wanted =
        |name: &str| props.is_none_or(|props| props.is_empty() || props.iter().any(|wanted| wanted == name));
    for (name, values) in
        entity.properties().filter(|(name, _)| (*name == "_parent" || !is_protected(name)) && is_wanted(name))
    {
        let values: Vec<Json> = values.iter().filter(|value| !value.carries_roles()).map(show_value).collect();
        shown.extend((!values.is_empty()).then(|| (name.to_owned(), values.into())));
    }
    shown.into()
}

pub(super) fn show_value(value: &Value) -> Json {
    let mut value = value.clone();
    (value.property_type, value.entity_type) = (None, None);
    if let Some(text) = value.string.as_mut().filter(|text| text.chars().nth(MAX_TEXT).is_some()) {
        *text = format!("{text:.MAX_TEXT$}… (cut)");
    }
    let mut shown = json!(value);
    if let Some(day) = value.day() {
        shown["date"] = day.to_string().into();
    }
    shown
}
