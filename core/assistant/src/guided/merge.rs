//! Merging two duplicates.

use abiline_engine::internal::OperationPlugin;
use abiline_engine::say;
use abiline_sql::Verb;
use serde_json::{Value as Json, json};

use super::ground::table_of;
use super::plugins::Finder;
use crate::dialogue::Dialogue;
use crate::stop::{Step, Stop};
use crate::tools::Toolbox;

const STAYS: [(&str, &str); 2] = [
    ("Fold Rexi into Rex |  | Which pet is to stay: Rexi, Rex or none?", "Rex"),
    (
        "Tom Hill und T. Hill sind derselbe, behalte Tom Hill |  | Which person is to stay: Tom Hill, T. Hill or none?",
        "Tom Hill",
    ),
];

/// For `MERGE 'duplicate' INTO 'name'`. The message must name both.
pub(super) async fn merge(
    statement: &str,
    finder: Finder<'_>,
    dialogue: &mut Dialogue<'_>,
    toolbox: &Toolbox<'_>,
) -> Step<(&'static OperationPlugin, Json)> {
    let language = finder.grounds.language;
    let unclear = || Stop::Say(say!(language, "ask-merge"));
    let plugin = toolbox.offered().into_iter().find(|plugin| Verb::of(plugin) == Some(Verb::Merge));
    let names = statement.strip_prefix("MERGE '").and_then(|rest| rest.strip_suffix('\'')?.split_once("' INTO '"));
    let (plugin, (goes, stays)) = plugin.zip(names).ok_or_else(unclear)?;
    let [goes, stays] = [goes, stays].map(|name| name.replace("''", "'"));
    let table = table_of(finder.grounds, &[&goes, &stays]).ok_or_else(unclear)?;
    let mut names = [stays, goes];
    let question = finder.grounds.question(&format!("Which {} is to stay", finder.grounds.schema.tables[table].name));
    let picked = dialogue.pick(&STAYS, &question, &names).await?.ok_or_else(unclear)?;
    names.rotate_left(picked);
    let [stays, goes] = names;
    let (goes, stays) = (finder.entity(table, &goes).await?, finder.entity(table, &stays).await?);
    if goes == stays { Err(unclear()) } else { Ok((plugin, json!({"_id": stays, "duplicates": [goes]}))) }
}
