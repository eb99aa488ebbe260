//! Which tables the model is shown for a message: all of them if they fit, and otherwise those that it picks by name.

use abiline_query::{Entry, TableInfo};
use abiline_sql::{Data, Keys, Schema};
use serde_json::json;

use crate::asked::Asked;
use crate::dialogue::Dialogue;
use crate::retrieve::{MAX_NAMES, Tables, tables_by_resemblance};
use crate::stop::{Step, Stop};

const MAX_PICKED: usize = 4;
/// With the types that link the picked ones.
const MAX_SHOWN: usize = 8;

pub(crate) async fn tables_for(
    tables: &Tables,
    dialogue: &mut Dialogue<'_>,
    data: &Data<'_>,
    vocabulary: &[Entry],
    asked: &Asked,
    keys: Keys,
) -> Step<Schema> {
    if let Tables::All(schema) = tables {
        return Ok(schema.clone());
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
    let question =
        format!("{}\n\n{further}List the tables that are needed to answer that, as a JSON array.", asked.for_model());
    let answer = dialogue.ask(&question, &schema, 60).await?;
    let is_picked = |each: &&TableInfo| answer.as_array().is_some_and(|all| all.contains(&json!(data.name_of(each))));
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
    data.schema(&picked, vocabulary, keys).await.map_err(Stop::from)
}
