//! What kind of request a message is. The model decides, by how it would begin the statement.

use std::collections::BTreeSet;

use abiline_engine::Scenario;
use abiline_sql::{numerals, words};

use super::primer::opening_words;
use crate::asked::Asked;
use crate::change::Verb;
use crate::dialogue::{Dialogue, NONE};
use crate::stop::Step;
use crate::tools::{AdminTool, Toolbox};

const MAX_BUTTON_WORDS: usize = 4;

#[derive(Clone)]
pub(super) enum Request {
    /// About the data, or about the types and their properties.
    Question,
    /// Of stored entities.
    Update,
    /// A new entity or a deletion. The statement may still be an update, which a model often sees only as it writes.
    Change,
    /// Of the types and their properties.
    Definition,
    /// An operation that SQL has no word for.
    Call(&'static str),
    AdminTool(AdminTool),
    /// Something that only a button does, with the id of the sentence that says so.
    Button(&'static str),
    /// With the id of the sentence that says why.
    Refused(&'static str),
    Nothing,
}

pub(super) fn takes_questions(toolbox: &Toolbox<'_>) -> bool {
    !matches!(toolbox.scenario, Some(Scenario::Operations))
}

/// Whether anything but questions is offered.
pub(super) fn takes_more(toolbox: &Toolbox<'_>) -> bool {
    !toolbox.admin_tools().is_empty() || toolbox.operations.iter().any(|plugin| toolbox.offers(plugin))
}

/// Beside a proposal, a model takes "yes" for that request once more. So a few words after one are first put alone.
pub(super) async fn classify_newest(
    dialogue: &mut Dialogue<'_>,
    toolbox: &Toolbox<'_>,
    asked: &Asked,
) -> Step<Request> {
    if asked.follows_proposal
        && words(&asked.message).len() <= MAX_BUTTON_WORDS
        && numerals(&asked.message).is_empty()
        && let button @ Request::Button(_) = classify(dialogue, toolbox, &asked.message).await?
    {
        return Ok(button);
    }
    classify(dialogue, toolbox, &asked.for_model()).await
}

pub(super) async fn classify(dialogue: &mut Dialogue<'_>, toolbox: &Toolbox<'_>, message: &str) -> Step<Request> {
    let mut options = vec![("SELECT".to_owned(), Request::Question)];
    options.retain(|_| takes_questions(toolbox));
    let admin_tools = toolbox.admin_tools().into_iter();
    options.extend(admin_tools.filter_map(|tool| Some((tool.example?.1.to_owned(), Request::AdminTool(tool)))));
    for plugin in toolbox.operations.iter().filter(|plugin| toolbox.offers(plugin)) {
        let request = match Verb::of(plugin) {
            Some(Verb::CreateTable | Verb::AddColumn | Verb::RenameColumn | Verb::DropColumn | Verb::AlterColumn) => {
                Request::Definition
            }
            Some(Verb::Insert | Verb::Delete) => Request::Change,
            None | Some(Verb::Merge) => Request::Call(plugin.name),
            Some(_) => Request::Update,
        };
        let label = opening_words(plugin);
        options.extend(options.iter().all(|(known, _)| *known != label).then_some((label, request)));
    }
    if options.iter().any(|(_, request)| matches!(request, Request::Update | Request::Change | Request::Definition)) {
        options.push(("DROP TABLE".to_owned(), Request::Definition));
        options.push(("COMMIT".to_owned(), Request::Button("how-to-confirm")));
        options.push(("ROLLBACK".to_owned(), Request::Button("how-to-undo")));
    }
    if toolbox.workspace.source().is_some() {
        let changes = toolbox.operations.iter().filter_map(|plugin| Verb::of(plugin)).map(Verb::opening);
        let changes: BTreeSet<&str> = changes.chain(["DROP TABLE"]).collect();
        options.extend(changes.into_iter().map(|label| (label.to_owned(), Request::Refused("source-read-only"))));
    }
    options.extend(takes_questions(toolbox).then(|| (NONE.to_owned(), Request::Nothing)));
    Ok(dialogue.choose(message, &options, |(label, _)| label.clone()).await?.1)
}
