//! Guided mode: retrieve, classify, write SQL, check, show. Every sentence of the reply is written by code.

mod admin_tool;
mod attempts;
mod classify;
mod grammar;
mod primer;
mod statements;
mod tables;

use abiline_engine::internal::OperationPlugin;
use abiline_engine::{Scenario, say};
use abiline_llm::Model;
use abiline_query::data_types;
use jiff::civil::Date;
use serde_json::json;

use crate::asked::Asked;
use crate::conversation::Conversation;
use crate::dialogue::{Dialogue, NONE};
use crate::error::{Failure, Result};
use crate::meter::{Meter, Stage};
use crate::question;
use crate::retrieve::{Hints, inert, similar_examples, words};
use crate::sql::Statement;
use crate::stop::{Step, Stop};
use crate::tools::Toolbox;
use crate::work::{Progress, Work};
use classify::Request;
use grammar::Opening;
use tables::Tables;

/// A longer message is no request that a small model can follow.
const MAX_WORDS: usize = 300;
const SHOWN_EXAMPLES: usize = 2;
const NAMED_TYPES: usize = 12;

/// Has the model read the opening, with a database's tables if one is given.
pub(crate) async fn warm_up(
    model: &Model,
    toolbox: Option<(&Toolbox<'_>, Date)>,
    operations: &[&'static OperationPlugin],
) -> Result<()> {
    let messages = match toolbox {
        None => primer::examples(operations),
        Some((toolbox, today)) => {
            let reader = toolbox.workspace.reader().await?;
            let tables =
                Tables::load(&toolbox.data(&reader), &toolbox.vocabulary(&reader).await?, model.context()).await?;
            primer::opening(operations, &tables, today, &toolbox.admin_tools(), toolbox.language)
        }
    };
    match Dialogue::new(model, &Meter::default(), messages).ask("Hello", &json!({"enum": [NONE]}), 1).await {
        Err(Stop::Failed(failure)) => Err(failure),
        _ => Ok(()),
    }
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
        Ok(text) | Err(Stop::Say(text)) => Ok(text),
        Err(Stop::Found(finding)) => Ok(finding.for_person(toolbox.language, false)),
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
    let (vocabulary, today) = (&toolbox.vocabulary(reader).await?, conversation.today());
    let data = &toolbox.data(reader);
    let tables = Tables::load(data, vocabulary, model.context()).await?;
    let opening = primer::opening(toolbox.operations, &tables, today, &toolbox.admin_tools(), toolbox.language);
    let mut dialogue = Dialogue::new(model, toolbox.meter, opening);

    if let Some(example) = question::saved_answer(asked, vocabulary).filter(|_| classify::takes_questions(toolbox)) {
        return question::run_saved(example, toolbox).await;
    }
    toolbox.begin(Stage::Understanding);
    let request = classify::classify_newest(&mut dialogue, toolbox, asked).await?;
    if matches!(request, Request::Question) {
        toolbox.meter.enter(Scenario::DataQuery);
    }
    match &request {
        Request::AdminTool(tool) => return admin_tool::call(tool, &mut dialogue, toolbox, asked, today).await,
        Request::Button(sentence) | Request::Refused(sentence) => return Ok(say!(toolbox.language, sentence)),
        Request::Nothing => return Err(Stop::Lost),
        Request::Question if let Some(doubt) = asked.doubts.first() => {
            toolbox.is_unanswered = true;
            return Ok(doubt.question(toolbox.language));
        }
        Request::Question | Request::Update | Request::Change | Request::Definition | Request::Call(_) => {}
    }

    toolbox.begin(Stage::Retrieving);
    let (mut schema, unseen_tables) = tables.narrow(&mut dialogue, data, vocabulary, asked).await?;
    let hints = Hints::find(data, &mut schema, &asked.message, &asked.earlier).await?;
    let examples = similar_examples(&asked.message, vocabulary).into_iter().take(SHOWN_EXAMPLES);
    let examples = examples.map(|each| inert(&format!("\"{}\" is answered by: {:.600}", each.question, each.sql)));
    let notes: Vec<String> = match request {
        Request::Question => hints.for_question.iter().cloned().chain(examples).collect(),
        Request::Definition => hints.meanings.clone(),
        _ => hints.for_change.clone(),
    };
    let notes = if notes.is_empty() { String::new() } else { format!("\n({})", notes.join(" ")) };
    let prompt = format!("{}{notes}\n{unseen_tables}", asked.for_model());

    toolbox.begin(Stage::Writing);
    toolbox.number_after(&conversation.waiting);
    let progress = Progress::default();
    let mut work =
        Work { dialogue, toolbox, reader, data, conversation, asked, label_languages, schema, hints, progress };
    match request {
        Request::Call(name) => work.change(Statement::Call(name.to_owned())).await?,
        Request::Question => work.carry_out(prompt.trim_end(), Opening::Query).await?,
        Request::Update => work.carry_out(prompt.trim_end(), Opening::Update).await?,
        Request::Definition => work.carry_out(prompt.trim_end(), Opening::Definition).await?,
        _ => work.carry_out(prompt.trim_end(), Opening::Change).await?,
    }
    work.keep_waiting().await?;
    let Progress { answers, remarks, .. } = work.progress;
    toolbox.is_unanswered &= answers.is_empty() && toolbox.proposal().is_empty();
    Ok(toolbox.proposal_in_words().into_iter().chain(answers).chain(remarks).collect::<Vec<_>>().join("\n\n"))
}
