//! The road of a message that is no plain question: classify, retrieve, write SQL, check, show. Code writes the reply.

use abiline_engine::internal::ServerDraft;
use abiline_engine::say;
use abiline_llm::Model;
use abiline_query::Entry;

use super::classify::{Request, classify_newest};
use super::grammar::Opening;
use super::{admin_tool, primer};
use crate::asked::Asked;
use crate::conversation::Conversation;
use crate::dialogue::Dialogue;
use crate::error::Result;
use crate::meter::Stage;
use crate::picking;
use crate::retrieve::{Data, Hints, Tables, annotated_tables};
use crate::sql::Statement;
use crate::stop::{Step, Stop};
use crate::tools::Toolbox;
use crate::work::{Progress, Work};

/// A column takes about 14 tokens, and the tables get a quarter of the context.
const CONTEXT_PER_COLUMN: usize = 56;

pub(super) async fn tables(model: &Model, data: &Data<'_>, vocabulary: &[Entry]) -> Result<Tables> {
    Ok(Tables::load(data, vocabulary, model.context() / CONTEXT_PER_COLUMN).await?)
}

pub(super) struct Changes<'a> {
    pub model: &'a Model,
    pub reader: &'a ServerDraft,
    pub data: &'a Data<'a>,
    pub vocabulary: &'a [Entry],
    pub conversation: &'a Conversation,
    pub asked: &'a Asked,
    /// The languages that new labels are given in, besides the person's own.
    pub label_languages: &'a [String],
}

impl Changes<'_> {
    async fn dialogue<'d>(&'d self, toolbox: &Toolbox<'d>, tables: &Tables) -> Result<Dialogue<'d>> {
        let opening = primer::opening(toolbox, tables, self.conversation.today());
        self.model.read_ahead(&opening).await?;
        Ok(Dialogue::new(self.model, toolbox.meter, opening))
    }

    /// What kind of request the message is, with the tables that have been read for that.
    pub async fn classify(&self, toolbox: &Toolbox<'_>) -> Step<(Tables, Request)> {
        let tables = tables(self.model, self.data, self.vocabulary).await?;
        let request = classify_newest(&mut self.dialogue(toolbox, &tables).await?, toolbox, self.asked).await?;
        Ok((tables, request))
    }

    pub async fn carry_out(&self, toolbox: &mut Toolbox<'_>, classified: Option<(Tables, Request)>) -> Step<String> {
        let Self { reader, data, vocabulary, conversation, asked, label_languages, .. } = *self;
        let (tables, request) = match classified {
            Some(known) => known,
            None => self.classify(toolbox).await?,
        };
        let mut dialogue = self.dialogue(toolbox, &tables).await?;
        match &request {
            Request::AdminTool(tool) => {
                return admin_tool::call(tool, &mut dialogue, toolbox, asked, conversation.today()).await;
            }
            Request::Button(sentence) | Request::Refused(sentence) => return Ok(say!(toolbox.language, sentence)),
            Request::Nothing => return Err(Stop::Lost),
            Request::Question | Request::Update | Request::Change | Request::Definition | Request::Call(_) => {}
        }

        toolbox.begin(Stage::Retrieving);
        let mut schema = picking::tables_for(&tables, &mut dialogue, data, vocabulary, asked).await?;
        let unseen_tables = if let Tables::Named(_) = tables { annotated_tables(&schema) } else { String::new() };
        let hints = Hints::find(data, &mut schema, &asked.message, &asked.earlier).await?;
        let notes = match request {
            Request::Question => &hints.for_question,
            Request::Definition => &hints.meanings,
            _ => &hints.for_change,
        };
        let notes = if notes.is_empty() { String::new() } else { format!("\n({})", notes.join(" ")) };
        let prompt = format!("{}{notes}\n{unseen_tables}", asked.for_model());

        toolbox.begin(Stage::Writing);
        toolbox.number_after(&conversation.waiting);
        let progress = Progress::default();
        let mut work = Work {
            dialogue,
            toolbox,
            reader,
            data,
            vocabulary,
            conversation,
            asked,
            label_languages,
            schema,
            hints,
            progress,
        };
        match request {
            Request::Call(name) => work.change(Statement::Call(name.to_owned())).await?,
            // It begins with a question, and may go on with a change.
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
}
