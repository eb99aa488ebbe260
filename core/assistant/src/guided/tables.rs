//! Which tables the model is shown: all of them if they fit, and otherwise those that it picks by name.

use abiline_engine::internal::ServerDraft;
use abiline_engine::{EntityType, Result};
use abiline_query::Entry;
use serde_json::json;

use crate::asked::Asked;
use crate::dialogue::Dialogue;
use crate::retrieve::{Schema, data_types, types_by_resemblance};
use crate::stop::{Step, Stop};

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
    pub async fn load(reader: &ServerDraft, vocabulary: &[Entry], context: usize) -> Result<Self> {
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

    /// The types that the model may name, each with whether the message's words resemble it.
    fn offered<'r>(reader: &'r ServerDraft, vocabulary: &[Entry], asked: &Asked) -> Vec<(&'r EntityType, bool)> {
        types_by_resemblance(reader.catalogue(), vocabulary, &asked.for_model()).into_iter().take(MAX_NAMES).collect()
    }

    /// The tables for a message, and what the opening has not said of them.
    pub(super) async fn narrow(
        self,
        dialogue: &mut Dialogue<'_>,
        reader: &ServerDraft,
        vocabulary: &[Entry],
        asked: &Asked,
    ) -> Step<(Schema, String)> {
        if let Self::All(schema) = self {
            return Ok((schema, String::new()));
        }
        let (offered, are_named): (Vec<&EntityType>, Vec<bool>) =
            Self::offered(reader, vocabulary, asked).into_iter().unzip();
        let names: Vec<&str> = offered.iter().map(|each| each.name.as_str()).collect();
        let schema = json!({"type": "array", "items": {"enum": names}, "minItems": 1, "maxItems": MAX_PICKED});
        let question =
            format!("{}\n\nList the tables that are needed to answer that, as a JSON array.", asked.for_model());
        let answer = dialogue.ask(&question, &schema, 60).await?;
        let is_picked = |each: &&EntityType| answer.as_array().is_some_and(|all| all.contains(&json!(each.name)));
        let mut picked: Vec<&EntityType> = offered.iter().copied().filter(is_picked).collect();
        let links = |each: &EntityType| {
            let targets = each.definitions.iter().filter_map(|definition| definition.target_type());
            targets.filter(|name| picked.iter().any(|other| other.name == *name)).count() > 1
        };
        let others = offered.iter().copied().zip(are_named).filter(|(each, _)| !is_picked(each));
        let more: Vec<&EntityType> =
            others.filter(|(each, is_named)| *is_named || links(each)).map(|(each, _)| each).collect();
        picked.extend(more);
        picked.truncate(MAX_SHOWN);
        let schema = Schema::load(reader, &picked, vocabulary).await.map_err(Stop::from)?;
        let tables = schema.to_string();
        Ok((schema, tables))
    }
}
