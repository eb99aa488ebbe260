//! Which tables the model is shown: all of them if they fit, and otherwise those that it picks by name.

use abiline_engine::Result;
use abiline_query::{Entry, TableInfo};
use serde_json::json;

use crate::asked::Asked;
use crate::dialogue::Dialogue;
use crate::retrieve::{Data, Schema, tables_by_resemblance};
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
    pub async fn load(data: &Data<'_>, vocabulary: &[Entry], context: usize) -> Result<Self> {
        let tables = data.tables();
        let columns = tables.iter().map(|each| each.columns.len() + 2).sum::<usize>() + vocabulary.len();
        Ok(match columns <= MAX_COLUMNS.min(context / CONTEXT_PER_COLUMN) {
            true => Self::All(data.schema(&Vec::from_iter(tables.iter()), vocabulary).await?),
            false => Self::Named(tables.iter().take(MAX_NAMES).map(|each| data.name_of(each)).collect()),
        })
    }

    /// For the opening that every prompt shares.
    pub fn for_model(&self) -> String {
        match self {
            Self::All(schema) => schema.to_string(),
            Self::Named(names) => names.join(", ") + "\n",
        }
    }

    /// The tables for a message, and what the opening has not said of them.
    pub(super) async fn narrow(
        self,
        dialogue: &mut Dialogue<'_>,
        data: &Data<'_>,
        vocabulary: &[Entry],
        asked: &Asked,
    ) -> Step<(Schema, String)> {
        if let Self::All(schema) = self {
            return Ok((schema, String::new()));
        }
        let all = data.tables();
        let (offered, are_named): (Vec<&TableInfo>, Vec<bool>) =
            tables_by_resemblance(&all, vocabulary, &asked.for_model()).into_iter().take(MAX_NAMES).unzip();
        let names: Vec<String> = offered.iter().map(|each| data.name_of(each)).collect();
        let schema = json!({"type": "array", "items": {"enum": names}, "minItems": 1, "maxItems": MAX_PICKED});
        // The opening has only the first names.
        let is_unlisted = |each: &TableInfo| all.iter().skip(MAX_NAMES).any(|other| other.name == each.name);
        let named =
            offered.iter().zip(&names).zip(&are_named).filter(|((each, _), is_named)| **is_named && is_unlisted(each));
        let further: String =
            named.take(MAX_SHOWN).map(|((_, name), _)| format!("There is also the table {name}. ")).collect();
        let question = format!(
            "{}\n\n{further}List the tables that are needed to answer that, as a JSON array.",
            asked.for_model()
        );
        let answer = dialogue.ask(&question, &schema, 60).await?;
        let is_picked =
            |each: &&TableInfo| answer.as_array().is_some_and(|all| all.contains(&json!(data.name_of(each))));
        let mut picked: Vec<&TableInfo> = offered.iter().copied().filter(is_picked).collect();
        let links = |each: &TableInfo| {
            let targets = each.columns.iter().filter_map(|column| column.references.as_ref());
            targets.filter(|(name, _)| picked.iter().any(|other| other.name == *name)).count() > 1
        };
        let others = offered.iter().copied().zip(are_named).filter(|(each, _)| !is_picked(each));
        let more: Vec<&TableInfo> =
            others.filter(|(each, is_named)| *is_named || links(each)).map(|(each, _)| each).collect();
        picked.extend(more);
        picked.truncate(MAX_SHOWN);
        let schema = data.schema(&picked, vocabulary).await.map_err(Stop::from)?;
        let tables = schema.to_string();
        Ok((schema, tables))
    }
}
