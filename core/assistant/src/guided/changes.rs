//! The road of a message that is no plain question: retrieve, write, ground, compile, preview. Code writes the reply.

use abiline_engine::internal::{Confidence, Proposed, ServerDraft};
use abiline_engine::say;
use abiline_llm::Model;
use abiline_query::Entry;
use abiline_sql::{Data, Keys};

use super::attempt::Setting;
use super::classify::{Classified, Request, classify_newest};
use super::ground::Grounds;
use super::plugins::{Callable, Filler, Finder, route};
use super::writer::Writer;
use super::{opening, reply, server_tool, waiting};
use crate::asked::Asked;
use crate::conversation::Conversation;
use crate::dialogue::Dialogue;
use crate::error::Result;
use crate::meter::Stage;
use crate::picking;
use crate::question::{Inquiry, Wording};
use crate::retrieve::{Hints, Tables};
use crate::stop::{Step, Stop};
use crate::tools::Toolbox;

/// A column takes about 7 tokens, and the tables get an eighth of the context.
const CONTEXT_PER_COLUMN: usize = 56;

pub(super) async fn tables(model: &Model, data: &Data<'_>, vocabulary: &[Entry]) -> Result<Tables> {
    Ok(Tables::load(data, vocabulary, model.context() / CONTEXT_PER_COLUMN, Keys::Names).await?)
}

pub(super) struct Changes<'a> {
    pub model: &'a Model,
    pub reader: &'a ServerDraft,
    pub vocabulary: &'a [Entry],
    pub conversation: &'a Conversation,
    pub asked: &'a Asked,
    /// The languages that new labels are given in, besides the person's own.
    pub label_languages: &'a [String],
}

/// A message that has been classified, with all that has been read for that.
pub(super) struct Understood<'a> {
    pub classified: Classified,
    dialogue: Dialogue<'a>,
    /// As a message can speak of the data while a card waits.
    draft: ServerDraft,
    /// The operations of that card which still pass a preview.
    waiting: Vec<Proposed>,
    tables: Tables,
    /// Nothing if the tables are too many, and are still to be picked.
    hints: Option<Hints>,
}

fn with_notes(asked: &Asked, notes: &[String]) -> String {
    notes.iter().fold(asked.after_exchanges(), |all, line| format!("{all}\n{line}"))
}

impl<'a> Changes<'a> {
    pub async fn understand<'w: 'a>(&self, toolbox: &Toolbox<'w>) -> Step<Understood<'a>> {
        let (waiting, draft) = waiting::lay_over(self.reader, &self.conversation.waiting).await?;
        let data = toolbox.data(&draft);
        let mut tables = tables(self.model, &data, self.vocabulary).await?;
        let opening = opening::opening(toolbox, &tables, self.conversation.today());
        self.model.read_ahead(&opening).await.map_err(crate::Failure::from)?;
        let hints = self.hints(&data, &mut tables).await?;
        let prompt = with_notes(self.asked, hints.as_ref().map_or(&[], |own| &own.for_change));
        let mut dialogue = Dialogue::new(self.model, toolbox.meter, opening);
        let classified = classify_newest(&mut dialogue, toolbox, self.asked, &prompt).await?;
        Ok(Understood { classified, dialogue, draft, waiting, tables, hints })
    }

    /// Nothing unless the message is for an installed plugin. A local model is asked after the opening that it has
    /// read last, since one with a single slot would otherwise read it anew.
    pub async fn find_plugin<'w: 'a>(
        &self,
        toolbox: &Toolbox<'w>,
        inquiry: &Inquiry<'_>,
    ) -> Step<Option<Understood<'a>>> {
        if Callable::of_applications(toolbox).is_empty() {
            return Ok(None);
        }
        let (waiting, draft) = waiting::lay_over(self.reader, &self.conversation.waiting).await?;
        let data = toolbox.data(&draft);
        let mut tables = tables(self.model, &data, self.vocabulary).await?;
        let opening = match self.model.is_at(&opening::start()) {
            true => opening::opening(toolbox, &tables, self.conversation.today()),
            false => inquiry.opening().to_vec(),
        };
        self.model.read_ahead(&opening).await.map_err(crate::Failure::from)?;
        let mut dialogue = Dialogue::new(self.model, toolbox.meter, opening);
        let Some((callable, log_probability)) = route(&mut dialogue, toolbox, self.asked).await? else {
            return Ok(None);
        };
        let request = match callable {
            Callable::Operation(own) => Request::Call(own),
            Callable::ReadTool(own) => Request::Read(own),
        };
        let hints = self.hints(&data, &mut tables).await?;
        Ok(Some(Understood {
            classified: Classified { request, log_probability },
            dialogue,
            draft,
            waiting,
            tables,
            hints,
        }))
    }

    async fn hints(&self, data: &Data<'_>, tables: &mut Tables) -> Step<Option<Hints>> {
        let Tables::All(schema) = tables else { return Ok(None) };
        Ok(Some(Hints::find(data, schema, &self.asked.message).await?))
    }

    pub async fn carry_out(&self, toolbox: &mut Toolbox<'_>, understood: Understood<'_>) -> Step<String> {
        let Self { vocabulary, conversation, asked, label_languages, .. } = *self;
        let Understood { classified, mut dialogue, draft, waiting, tables, hints } = understood;
        let (today, language) = (conversation.today(), toolbox.language);
        match &classified.request {
            Request::ServerTool(tool) => return server_tool::call(tool, &mut dialogue, toolbox, asked, today).await,
            Request::Fixed(sentence) => return Ok(say!(language, sentence)),
            Request::Nothing => return Err(Stop::Lost),
            _ => {}
        }

        toolbox.begin(Stage::Retrieving);
        let data = toolbox.data(&draft);
        let mut schema = picking::tables_for(&tables, &mut dialogue, &data, vocabulary, asked, Keys::Names).await?;
        let (hints, unseen) = match hints {
            Some(hints) => (hints, String::new()),
            None => (
                Hints::find(&data, &mut schema, &asked.message).await?,
                format!("{}\n\n", opening::shown_tables(&schema)),
            ),
        };
        let prompt = unseen + &with_notes(asked, &hints.for_change);
        let grounds = Grounds {
            asked,
            hints: &hints,
            schema,
            updated: Vec::new(),
            defined: Vec::new(),
            waiting_names: waiting::new_names(&waiting),
            today,
            language,
            label_languages,
        };

        if let Request::Read(tool) = classified.request {
            let finder = Finder { grounds: &grounds, reader: self.reader };
            toolbox.is_unanswered = true;
            let arguments = Filler::new(Callable::ReadTool(tool), &mut dialogue, finder, toolbox).arguments().await?;
            let answer = toolbox.run_read_tool(tool, arguments.given).await?;
            let mut answer = answer.map_err(|error| Stop::Say(say!(language, "no-answer", cause = error)))?;
            let unused = hints.left_out(&arguments.said.to_string(), &asked.message);
            let mut wording = Wording::default();
            if !unused.is_empty() {
                answer.confidence = Some(Confidence::Low);
                wording.remarks.push(say!(language, "unused", things = unused.join(", ")));
            }
            let message = wording.message(&answer, &grounds.schema, language);
            (toolbox.lead, toolbox.is_unanswered) = (Some(wording.lead(&answer, language)), false);
            (toolbox.result, toolbox.statements) =
                (Some(answer), vec![format!("CALL {} {}", tool.name, arguments.said)]);
            return Ok(message);
        }
        let setting = Setting { toolbox, grounds: &grounds, data: &data, reader: self.reader, waiting: &waiting };
        let attempt = Writer { dialogue: &mut dialogue, setting }.write(&classified, prompt).await?;
        let mut outcome = reply::conclude(attempt, setting, vocabulary, &mut dialogue).await?;
        if !outcome.operations.is_empty() {
            let stale =
                conversation.waiting.iter().filter(|each| waiting.iter().all(|own| own.temp_id != each.temp_id));
            let lines = stale.flat_map(|each| &each.description);
            outcome.remarks.extend(lines.map(|line| say!(language, "waiting-stale", change = line)));
        }
        toolbox.is_unanswered = outcome.operations.is_empty() && outcome.answer.is_none() && outcome.has_failed;
        (toolbox.result, toolbox.statements) = (outcome.answer, outcome.statements);
        toolbox.adopt(outcome.operations);
        Ok(toolbox.proposal_in_words().into_iter().chain(outcome.remarks).collect::<Vec<_>>().join("\n\n"))
    }
}
