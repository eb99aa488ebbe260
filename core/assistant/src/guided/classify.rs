//! What kind of request a message is. The model decides, by how it would begin the statement.

use std::collections::BTreeSet;

use abiline_engine::Scenario;
use abiline_engine::internal::{OperationPlugin, ReadToolPlugin};
use abiline_llm::PromptMessage;
use abiline_sql::{Verb, numerals, words};

use super::opening::opening_words;
use crate::asked::Asked;
use crate::dialogue::{Dialogue, NONE};
use crate::stop::Step;
use crate::tools::{ServerTool, Toolbox};

const MAX_BUTTON_WORDS: usize = 4;

#[derive(Clone)]
pub(super) enum Request {
    /// About the data, or about the types and their properties.
    Question,
    /// Of entities.
    Change,
    /// Of the types and their properties.
    Definition,
    Merge,
    /// An operation that SQL has no word for.
    Call(&'static OperationPlugin),
    Read(&'static ReadToolPlugin),
    ServerTool(ServerTool),
    /// Something that only a button does, or that is refused, with the id of the sentence that says so.
    Fixed(&'static str),
    Nothing,
}

pub(super) struct Classified {
    pub request: Request,
    pub log_probability: Option<f64>,
}

const CONFIRMATION: &str = "how-to-confirm";

pub(super) fn takes_questions(toolbox: &Toolbox<'_>) -> bool {
    !matches!(toolbox.scenario, Some(Scenario::Operations))
}

/// Whether anything but questions is offered.
pub(super) fn takes_more(toolbox: &Toolbox<'_>) -> bool {
    !toolbox.server_tools().is_empty() || toolbox.operations.iter().any(|plugin| toolbox.offers(plugin))
}

/// `prompt` is the message with what retrieval has found for it.
pub(super) async fn classify_newest(
    dialogue: &mut Dialogue<'_>,
    toolbox: &Toolbox<'_>,
    asked: &Asked,
    prompt: &str,
) -> Step<Classified> {
    // Beside a proposal, a model takes "yes" for that request once more. So a few words after one are first put alone.
    if asked.follows_proposal && words(&asked.message).len() <= MAX_BUTTON_WORDS && numerals(&asked.message).is_empty()
    {
        let alone = classify(dialogue, toolbox, &[], &asked.message, true).await?;
        if let Request::Fixed(CONFIRMATION) = alone.request {
            return Ok(alone);
        }
    }
    // After an earlier query, a model goes on in SQL even if it is asked to publish that.
    if !asked.exchanges.is_empty()
        && !asked.follows_proposal
        && toolbox.server_tools().iter().any(|tool| tool.example.is_some())
    {
        let alone = classify(dialogue, toolbox, &[], &asked.message, false).await?;
        if let Request::ServerTool(_) = alone.request {
            return Ok(alone);
        }
    }
    // After a question of Abiline's own, "yes" is its answer. And one that names something is more than a yes.
    let may_confirm = !asked.answers_doubt(toolbox.language) && prompt == asked.after_exchanges();
    classify(dialogue, toolbox, &asked.exchanges, prompt, may_confirm).await
}

async fn classify(
    dialogue: &mut Dialogue<'_>,
    toolbox: &Toolbox<'_>,
    before: &[PromptMessage],
    message: &str,
    may_confirm: bool,
) -> Step<Classified> {
    let mut options = vec![("SELECT".to_owned(), Request::Question)];
    options.retain(|_| takes_questions(toolbox));
    let server_tools = toolbox.server_tools().into_iter();
    options.extend(server_tools.filter_map(|tool| Some((tool.example?.1.to_owned(), Request::ServerTool(tool)))));
    // Those of an installed plugin have had their turn.
    for plugin in toolbox.offered().into_iter().filter(|own| own.plugin.is_none()) {
        let request = match Verb::of(plugin) {
            Some(
                Verb::CreateTable
                | Verb::AddColumn
                | Verb::RenameColumn
                | Verb::DropColumn
                | Verb::AlterColumn
                | Verb::AddCheck,
            ) => Request::Definition,
            Some(Verb::Merge) => Request::Merge,
            Some(_) => Request::Change,
            None => Request::Call(plugin),
        };
        let label = opening_words(plugin);
        options.extend(options.iter().all(|(known, _)| *known != label).then_some((label, request)));
    }
    if options.iter().any(|(_, request)| matches!(request, Request::Change | Request::Definition)) {
        options.push(("DROP TABLE".to_owned(), Request::Definition));
        options.extend(may_confirm.then(|| ("COMMIT".to_owned(), Request::Fixed(CONFIRMATION))));
        options.push(("ROLLBACK".to_owned(), Request::Fixed("how-to-undo")));
    }
    if toolbox.workspace.source().is_some() {
        let changes = toolbox.operations.iter().filter_map(|plugin| Verb::of(plugin)).map(Verb::opening);
        let changes: BTreeSet<&str> = changes.chain(["DROP TABLE"]).collect();
        options.extend(changes.into_iter().map(|label| (label.to_owned(), Request::Fixed("source-read-only"))));
    }
    options.extend(takes_questions(toolbox).then(|| (NONE.to_owned(), Request::Nothing)));
    let ((_, request), log_probability) =
        dialogue.choose_scored(before, message, &options, |(label, _)| label.clone()).await?;
    Ok(Classified { request, log_probability })
}
