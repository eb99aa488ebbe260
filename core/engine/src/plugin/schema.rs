//! JSON Schemas of parameters: deriving them, reading their marks, and explaining what breaks them.

use jsonschema::error::{TypeKind, ValidationErrorKind as Broken};
use jsonschema::{ValidationError, Validator};
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::patterns;
use crate::error::{Problem, closest, excerpt};

/// The schema keyword that holds a [`Mark`].
pub const MARK: &str = "x-abiline";

/// What a parameter stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mark {
    Entity,
    Type,
    /// The name of a property that is defined.
    Property,
    Value,
    PropertyValue,
    Filter,
    NewType,
    NewProperty,
    Kind,
    Formula,
    Text,
    /// A query string that limits the targets of a reference.
    TargetQuery,
    Day,
    TimeOfDay,
}

impl Mark {
    pub fn of(schema: &Json) -> Option<Self> {
        Self::deserialize(schema.get(MARK)?).ok()
    }
}

/// A schema with nothing to resolve, in which an unknown field is an error and an optional one is left out
/// rather than null.
pub fn schema_of<T: JsonSchema>() -> Json {
    let tighten = |schema: &mut Schema| {
        if schema.get("properties").is_some() && schema.get("additionalProperties").is_none() {
            schema.insert("additionalProperties".into(), false.into());
        }
        // Rust's number types: no validator knows them.
        if schema.get("type").is_some_and(|kind| !kind.to_string().contains("string")) {
            schema.remove("format");
        }
        if let Some(Json::Array(choices)) = schema.get_mut("enum") {
            choices.retain(|choice| !choice.is_null());
        }
        if let Some(kind) = schema.get_mut("type")
            && let Some([only, null]) = kind.as_array().map(Vec::as_slice)
            && null == "null"
        {
            *kind = only.clone();
        }
        if let Some(Json::Array(branches)) = schema.get_mut("anyOf") {
            branches.retain(|branch| branch["type"] != "null");
            if let [Json::Object(only)] = &branches.clone()[..] {
                schema.remove("anyOf");
                for (key, value) in only {
                    schema.ensure_object().entry(key).or_insert_with(|| value.clone());
                }
            }
        }
    };
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.with_transform(RecursiveTransform(tighten)).into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema.to_value()
}

/// Of what a plugin gives back. It has nothing to resolve either, but a field may be null.
pub(super) fn result_schema<T: JsonSchema>() -> Json {
    let settings = SchemaSettings::draft2020_12().for_serialize().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema.to_value()
}

/// The same schema for parameters whose tempIds have been substituted.
pub(super) fn without_temp_ids(schema: &Json) -> Json {
    match schema {
        Json::String(pattern) if pattern == patterns::ID_OR_TEMP_ID => patterns::ID.into(),
        Json::String(pattern) if pattern == patterns::NAME_OR_TEMP_ID => patterns::NAME.into(),
        Json::Array(items) => items.iter().map(without_temp_ids).collect(),
        Json::Object(fields) => fields.iter().map(|(key, value)| (key.clone(), without_temp_ids(value))).collect(),
        other => other.clone(),
    }
}

/// Calls `visit` with each marked string of a valid `instance`, and its JSON pointer.
pub(crate) fn visit_marked(
    schema: &Json,
    instance: &mut Json,
    at: &str,
    visit: &mut impl FnMut(Mark, &str, &mut String),
) {
    match (&mut *instance, Mark::of(schema)) {
        (Json::String(text), Some(mark)) => return visit(mark, at, text),
        (Json::Object(fields), _) => {
            for (key, field) in fields {
                let field_schema = schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]);
                visit_marked(field_schema, field, &format!("{at}/{}", escape(key)), visit);
            }
        }
        (Json::Array(items), _) => {
            for (index, item) in items.iter_mut().enumerate() {
                visit_marked(
                    schema["prefixItems"].get(index).unwrap_or(&schema["items"]),
                    item,
                    &format!("{at}/{index}"),
                    visit,
                );
            }
        }
        _ => {}
    }
    for branch in ["anyOf", "oneOf", "allOf"].iter().filter_map(|keyword| schema[keyword].as_array()).flatten() {
        if branch.to_string().contains(MARK) && jsonschema::is_valid(branch, instance) {
            visit_marked(branch, instance, at, visit);
        }
    }
}

fn escape(key: &str) -> String {
    excerpt(key).replace('~', "~0").replace('/', "~1")
}

fn size(json: &Json) -> usize {
    1 + match json {
        Json::Array(items) => items.iter().map(size).sum(),
        Json::Object(fields) => fields.values().map(size).sum(),
        _ => 0,
    }
}

/// With each list cut to just over the longest that a built-in operation takes.
fn shortened(json: &Json) -> Json {
    match json {
        Json::Array(items) => items.iter().take(1_001).map(shortened).collect(),
        Json::Object(fields) => fields.iter().map(|(key, field)| (key.clone(), shortened(field))).collect(),
        other => other.clone(),
    }
}

/// The ways in which `instance` breaks `schema`, each with its JSON pointer.
pub fn schema_problems(validator: &Validator, schema: &Json, instance: &Json) -> Vec<Problem> {
    const MOST: usize = 20;
    let mut problems = Vec::new();
    // The validator gathers all errors before it gives the first, and each takes a kilobyte or more.
    const MAX_EXPLAINED: usize = 5_000;
    if validator.is_valid(instance) {
        return problems;
    }
    if size(instance) <= MAX_EXPLAINED {
        validator.iter_errors(instance).take(MOST).for_each(|error| explain(&error, schema, &mut problems));
    } else if let Err(first) = validator.validate(&shortened(instance)) {
        explain(&first, schema, &mut problems);
    } else {
        problems.push(Problem::new("malformed", "`params` has a fault in a long list", "send fewer items to see it"));
    }
    problems.truncate(MOST);
    problems
}

fn explain(error: &ValidationError<'_>, root: &Json, problems: &mut Vec<Problem>) {
    let at = error.instance_path().as_str();
    let subject = if at.is_empty() { "`params`".to_owned() } else { format!("`{}`", &at[1..]) };
    let schema =
        error.schema_path().as_str().rsplit_once('/').and_then(|(parent, _)| root.pointer(parent)).unwrap_or(root);
    let (code, fault, hint) = match error.kind() {
        Broken::AdditionalProperties { unexpected } => {
            let known: Vec<&str> =
                schema["properties"].as_object().into_iter().flatten().map(|(key, _)| key.as_str()).collect();
            return problems.extend(unexpected.iter().take(20).map(|key| {
                let similar = closest(key, known.iter().copied());
                let hint = similar
                    .map_or_else(|| format!("use only {}", known.join(", ")), |key| format!("did you mean `{key}`?"));
                Problem::new("unknown_field", format!("`{}` is not a known field", excerpt(key)), hint)
                    .at(format!("{at}/{}", escape(key)))
            }));
        }
        Broken::Required { property } => {
            let key = property.as_str().unwrap_or_default();
            return problems.push(
                Problem::new("missing_field", format!("`{key}` is required"), "add it").at(format!("{at}/{key}")),
            );
        }
        Broken::AnyOf { context } => {
            // The branch for the type that was given has the useful complaint.
            let is_other_type =
                |e: &ValidationError<'_>| e.instance_path().as_str() == at && matches!(e.kind(), Broken::Type { .. });
            if let Some(branch) = context.iter().find(|errors| !errors.iter().any(is_other_type)) {
                return branch.iter().for_each(|error| explain(error, root, problems));
            }
            let types = schema["anyOf"].as_array().into_iter().flatten().filter_map(|branch| branch["type"].as_str());
            ("wrong_type", "has the wrong type", format!("give a JSON {}", types.collect::<Vec<_>>().join(" or ")))
        }
        Broken::OneOfNotValid { .. } | Broken::OneOfMultipleValid { .. } => {
            let branches = schema["oneOf"].as_array().into_iter().flatten();
            let choices = branches.filter_map(|branch| branch["const"].as_str().or(branch["required"][0].as_str()));
            (
                "not_one_of",
                "fits none of its forms, or several",
                format!("give exactly one of {}", choices.collect::<Vec<_>>().join(", ")),
            )
        }
        Broken::Type { kind: TypeKind::Single(kind) } => {
            ("wrong_type", "has the wrong type", format!("give a JSON {kind}"))
        }
        Broken::Enum { options } => ("not_allowed", "is not an allowed value", format!("use one of {options}")),
        Broken::Pattern { pattern } => ("malformed", "is malformed", pattern_hint(pattern)),
        Broken::MinLength { limit } => ("too_short", "is too short", format!("give at least {limit} characters")),
        Broken::MaxLength { limit } => ("too_long", "is too long", format!("give at most {limit} characters")),
        Broken::MinItems { limit } => ("too_few", "has too few items", format!("give at least {limit}")),
        Broken::MaxItems { limit } => ("too_many", "has too many items", format!("give at most {limit}")),
        _ => ("invalid", "is not valid", error.masked_with("it").to_string()),
    };
    problems.push(Problem::new(code, format!("{subject} {fault}"), hint).at(at));
}

fn pattern_hint(pattern: &str) -> String {
    match pattern {
        patterns::ID => "give an id of 24 hexadecimal digits".into(),
        patterns::ID_OR_TEMP_ID => "give an id of 24 hexadecimal digits, or a tempId such as $1".into(),
        patterns::NAME => "use lower-case a-z, digits and _, starting with a letter".into(),
        patterns::NAME_OR_TEMP_ID => "give a type's name in lower case, or a tempId such as $1".into(),
        patterns::LANGUAGE => "give a two-letter language code in lower case".into(),
        pattern => format!("it must match {pattern}"),
    }
}
