//! Guided mode, for small models. A question takes [its own short road](crate::question), and all else that of a change.

mod attempt;
mod changes;
mod classify;
mod grammar;
mod ground;
mod merge;
mod opening;
mod plugins;
mod reply;
mod server_tool;
mod waiting;
mod whole;
mod writer;
mod written;

use abiline_engine::say;
use abiline_llm::{Model, PromptMessage};
use abiline_query::data_types;
use abiline_sql::words;
use jiff::civil::Date;

use crate::asked::Asked;
use crate::conversation::Conversation;
use crate::error::{Failure, Result};
use crate::meter::Stage;
use crate::question::{self, Inquiry, Kind};
use crate::stop::{Step, Stop};
use crate::tools::Toolbox;
use changes::Changes;
use classify::Request;

pub use plugins::OWN_EXAMPLE;
pub use writer::NAMED_ENTITY;

/// The statements for a longer message would not fit beside it.
const MAX_WORDS: usize = 1_000;
const NAMED_TYPES: usize = 12;

/// Loads a local model, if it is not loaded.
pub(crate) async fn load(model: &Model) -> Result<()> {
    Ok(model.load([question::start(), opening::start()]).await?)
}

/// Has the model read the opening of a question.
pub(crate) async fn warm_up(model: &Model, toolbox: &Toolbox<'_>) -> Result<()> {
    let reader = toolbox.workspace.reader().await?;
    Inquiry::open(model, &toolbox.data(&reader), &toolbox.vocabulary(&reader).await?).await?.read_ahead().await
}

/// The opening of a change.
pub(crate) async fn opening_of_changes(
    model: &Model,
    toolbox: &Toolbox<'_>,
    today: Date,
) -> Result<Vec<PromptMessage>> {
    let reader = toolbox.workspace.reader().await?;
    let tables = changes::tables(model, &toolbox.data(&reader), &toolbox.vocabulary(&reader).await?).await?;
    Ok(opening::opening(toolbox, &tables, today))
}

pub(crate) async fn converse(
    model: &Model,
    toolbox: &mut Toolbox<'_>,
    conversation: &Conversation,
    label_languages: &[String],
) -> Result<String> {
    if !conversation.asks_something() {
        return Ok(say!(toolbox.language, "noted"));
    }
    if words(conversation.requests().next().unwrap_or_default()).len() > MAX_WORDS {
        return Err(Failure::TooLong);
    }
    match respond(model, toolbox, conversation, label_languages).await {
        Ok(text) | Err(Stop::Say(text) | Stop::Unfounded(text)) => Ok(text),
        Err(Stop::Lost) if let Some(source) = toolbox.workspace.source() => {
            let names: Vec<String> = source.tables().iter().take(NAMED_TYPES).map(|each| each.name.clone()).collect();
            Ok(say!(toolbox.language, "source-help", tables = names.join(", ")))
        }
        Err(Stop::Lost) => {
            let reader = toolbox.workspace.reader().await?;
            let types = data_types(reader.catalogue()).into_iter().take(NAMED_TYPES);
            let labels: Vec<String> = types.map(|each| each.label(toolbox.language)).collect();
            Ok(say!(toolbox.language, "help", types = labels.join(", ")))
        }
        Err(Stop::Failed(failure)) => Err(failure),
    }
}

async fn respond(
    model: &Model,
    toolbox: &mut Toolbox<'_>,
    conversation: &Conversation,
    label_languages: &[String],
) -> Step<String> {
    let (reader, asked) = (&toolbox.workspace.reader().await?, &Asked::of(conversation));
    let (vocabulary, data) = (&toolbox.vocabulary(reader).await?, &toolbox.data(reader));
    let changes = Changes { model, reader, vocabulary, conversation, asked, label_languages };
    toolbox.begin(Stage::Understanding);
    load(model).await?;
    if !classify::takes_questions(toolbox) {
        let understood = changes.understand(toolbox).await?;
        return changes.carry_out(toolbox, understood).await;
    }
    let inquiry = Inquiry::open(model, data, vocabulary).await?;
    if let Some(reply) = inquiry.recall(toolbox, asked).await? {
        return Ok(reply);
    }
    if let Some(understood) = changes.find_plugin(toolbox, &inquiry).await? {
        return changes.carry_out(toolbox, understood).await;
    }
    // A model with one slot would otherwise read both openings anew for each change in a row.
    let mut understood = None;
    if classify::takes_more(toolbox)
        && (asked.follows_proposal || asked.answers_doubt(toolbox.language) || model.is_at(&opening::start()))
    {
        understood = Some(changes.understand(toolbox).await?);
    }
    let kind = match understood.as_ref().map(|own| &own.classified.request) {
        None | Some(Request::Question) => inquiry.kind(toolbox, asked).await?,
        Some(_) => Kind::Change,
    };
    let answer = match kind {
        Kind::Question => inquiry.answer(toolbox, asked, conversation.today()).await?,
        Kind::Structure => Some(inquiry.describe(toolbox, asked).await?),
        Kind::Change | Kind::Other => None,
    };
    match answer {
        Some(answer) => Ok(answer),
        None if classify::takes_more(toolbox) => {
            let understood = match understood {
                Some(known) => known,
                None => changes.understand(toolbox).await?,
            };
            changes.carry_out(toolbox, understood).await
        }
        None if kind == Kind::Other => Err(Stop::Lost),
        None if toolbox.workspace.source().is_some() => Ok(say!(toolbox.language, "source-read-only")),
        None => Ok(say!(toolbox.language, "no-change", cause = say!(toolbox.language, "cause-not-offered"))),
    }
}
