//! A query's filters as JSON.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Map, Value as Json};

use super::{MARK, Mark};
use crate::error::{Error, Result, excerpt};
use crate::query::Query;

/// Conditions that must all hold: `{"price.number": {"lt": 300}, "name.string": "Dune"}`.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct Filter(Map<String, Json>);

impl JsonSchema for Filter {
    fn schema_name() -> Cow<'static, str> {
        "Filter".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": "object",
            "description": "Keys are <property>.<kind>, such as year.number or name.string. A value is what to \
                            match, or an object of gt, gte, lt, lte, ne, in, exists or regex.",
            "maxProperties": 20,
            MARK: Mark::Filter
        })
    }
}

impl Filter {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds these conditions to `query`.
    pub fn narrow(&self, mut query: Query) -> Result<Query> {
        for (key, condition) in &self.0 {
            let comparisons: Vec<(String, &Json)> = match condition {
                Json::Object(each) if !each.is_empty() => {
                    each.iter().map(|(op, value)| (format!("{key}.{op}"), value)).collect()
                }
                value => vec![(key.clone(), value)],
            };
            for (key, value) in comparisons {
                let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
                let texts = values.iter().map(|value| match value {
                    Json::String(text) => Ok(text.clone()),
                    Json::Number(_) | Json::Bool(_) => Ok(value.to_string()),
                    _ => {
                        Err(Error::invalid(format!("Filter `{}` needs a string, a number or a boolean", excerpt(&key))))
                    }
                });
                let texts = texts.collect::<Result<Vec<_>>>()?;
                query = query.filter_any(&key, &texts.iter().map(String::as_str).collect::<Vec<_>>())?;
            }
        }
        Ok(query)
    }
}

/// `year < 1900, status = "lent"`
impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SIGNS: [(&str, &str); 7] =
            [("eq", "="), ("ne", "≠"), ("gt", ">"), ("gte", "≥"), ("lt", "<"), ("lte", "≤"), ("regex", "~")];
        let mut parts = Vec::new();
        for (key, condition) in &self.0 {
            let mut path = key.split('.');
            let property = path.next().unwrap_or_default();
            let comparisons: Vec<(&str, &Json)> = match condition {
                Json::Object(each) => each.iter().map(|(op, value)| (op.as_str(), value)).collect(),
                value => vec![(path.nth(1).unwrap_or("eq"), value)],
            };
            for (op, value) in comparisons {
                let sign = SIGNS.iter().find(|(name, _)| *name == op).map_or(op, |(_, sign)| sign);
                parts.push(format!("{property} {sign} {}", excerpt(&value.to_string())));
            }
        }
        f.write_str(&parts.join(", "))
    }
}
