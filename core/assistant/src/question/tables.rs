//! Which tables the model is shown: all of them if they fit, and otherwise those that it picks by name.

use std::cmp::Reverse;

use abiline_engine::host::Host;
use abiline_engine::{EntityType, Result};
use abiline_query::Entry;
use serde_json::json;

use super::Asked;
use crate::dialogue::{Dialogue, Step, Stop};
use crate::retrieve::{Schema, data_types, words};

/// A column takes about 14 tokens, and the tables get a quarter of the context.
const CONTEXT_PER_COLUMN: usize = 56;
/// Beyond this a small model loses its way, however much it can read.
const MAX_COLUMNS: usize = 300;
const MAX_NAMES: usize = 300;
const MAX_PICKED: usize = 4;
/// With the types that link the picked ones.
const MAX_SHOWN: usize = 8;

pub(crate) enum Tables {
    All(Schema),
    /// Too many to show.
    Named(Vec<String>),
}

impl Tables {
    pub async fn load(reader: &Host, vocabulary: &[Entry], context: usize) -> Result<Self> {
        let types = data_types(reader.catalogue());
        let columns = types.iter().map(|each| each.definitions.len() + 2).sum::<usize>() + vocabulary.len();
        Ok(match columns <= MAX_COLUMNS.min(context / CONTEXT_PER_COLUMN) {
            true => Self::All(Schema::load(reader, &types, vocabulary).await?),
            false => Self::Named(types.iter().take(MAX_NAMES).map(|each| each.name.clone()).collect()),
        })
    }

    /// For the opening that every prompt shares.
    pub fn for_model(&self) -> String {
        match self {
            Self::All(schema) => schema.to_string(),
            Self::Named(names) => names.join(", ") + "\n",
        }
    }

    /// The types that the model may name, with those first that the message's words resemble.
    pub(super) fn offered<'r>(reader: &'r Host, asked: &Asked) -> Vec<&'r EntityType> {
        let (mut types, said) = (data_types(reader.catalogue()), words(&asked.for_model()));
        types.sort_by_cached_key(|each| Reverse(resemblance(each, &said)));
        types.truncate(MAX_NAMES);
        types
    }

    /// The tables for a question, and what the opening has not said of them.
    pub(super) async fn narrow(
        self,
        dialogue: &mut Dialogue<'_>,
        reader: &Host,
        vocabulary: &[Entry],
        asked: &Asked,
    ) -> Step<(Schema, String)> {
        if let Self::All(schema) = self {
            return Ok((schema, String::new()));
        }
        let (offered, said) = (Self::offered(reader, asked), words(&asked.for_model()));
        let names: Vec<&str> = offered.iter().map(|each| each.name.as_str()).collect();
        let schema = json!({"type": "array", "items": {"enum": names}, "minItems": 1, "maxItems": MAX_PICKED});
        let question =
            format!("{}\n\nList the tables that are needed to answer that, as a JSON array.", asked.for_model());
        let answer = dialogue.ask(&question, &schema, 60).await?;
        let is_said = |name: &str| {
            Some(words(name)).is_some_and(|own| !own.is_empty() && said.windows(own.len()).any(|run| run == own))
        };
        let has_term = |each: &EntityType| {
            vocabulary
                .iter()
                .any(|entry| entry.entity_type() == Some(&each.name) && entry.names().into_iter().any(is_said))
        };
        let is_picked = |each: &&EntityType| answer.as_array().is_some_and(|all| all.contains(&json!(each.name)));
        let mut picked: Vec<&EntityType> = offered.iter().copied().filter(is_picked).collect();
        let links = |each: &EntityType| {
            let targets = each.definitions.iter().filter_map(|definition| definition.target_type());
            targets.filter(|name| picked.iter().any(|other| other.name == *name)).count() > 1
        };
        let is_wanted =
            |each: &&EntityType| !is_picked(each) && (resemblance(each, &said) > 0 || has_term(each) || links(each));
        let more: Vec<&EntityType> = offered.iter().copied().filter(is_wanted).collect();
        picked.extend(more);
        picked.truncate(MAX_SHOWN);
        let schema = Schema::load(reader, &picked, vocabulary).await.map_err(Stop::from)?;
        let tables = schema.to_string();
        Ok((schema, tables))
    }
}

/// How many words its name or a label has, if the message has them all, perhaps with endings.
fn resemblance(entity_type: &EntityType, said: &[String]) -> usize {
    let labels = entity_type.labels.iter().chain(&entity_type.plurals).map(|label| &label.string);
    let is_said = |word: &String| said.iter().any(|own| own.starts_with(word) && own.len() <= word.len() + 3);
    let names = labels.chain([&entity_type.name]).map(|name| words(name));
    names.filter(|own| own.iter().all(is_said)).map(|own| own.len()).max().unwrap_or(0)
}
