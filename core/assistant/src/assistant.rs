//! One turn of a conversation, bounded in waiting and in time.

use std::time::Duration;

use abiline_engine::internal::{Language, OperationPlugin, Proposed, Registry};
use abiline_engine::say;
use abiline_llm::{Constraint, Model, PromptMessage, Provider, Request};
use abiline_query::{Dialect, ResultLimit, Sql, Table};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Value as Json, json};
use tokio::sync::Semaphore;
use tokio::time::timeout;

use crate::conversation::{Conversation, Role, Routing};
use crate::error::{Failure, Result};
use crate::examine::{self, Speed};
use crate::meter::{Meter, Stage};
use crate::tools::{Toolbox, Workspace};
use crate::{guided, native};

/// How many turns may wait for the model. A loaded Ollama would queue them without limit.
const MAX_WAITING: usize = 16;

/// How the next call is got from the model.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Short steps, each answered under a JSON Schema.
    Guided,
    /// The model's own tool calling.
    Native,
}

#[derive(Debug, Clone)]
pub struct Settings {
    pub model: abiline_llm::Settings,
    pub mode: Mode,
    /// For a whole turn, its wait in the queue included.
    pub deadline: Duration,
    /// For one SQL statement.
    pub sql_time_limit: Duration,
    /// How many turns use the model at once.
    pub concurrency: usize,
    /// Operations to offer beyond those that are offered by default.
    pub also_offer: Vec<String>,
    /// The languages that new labels are given in, besides the person's own.
    pub label_languages: Vec<String>,
}

#[derive(Default)]
pub struct Reply {
    pub message: String,
    /// Empty when nothing is proposed.
    pub operations: Vec<Proposed>,
    /// Of the last statement, if the turn ran any.
    pub result: Option<Table>,
    /// Nothing that could be trusted came of the request, and the message says why.
    pub is_unanswered: bool,
}

pub struct Assistant {
    settings: Settings,
    model: Model,
    operations: Vec<&'static OperationPlugin>,
    admitted: Semaphore,
    running: Semaphore,
    /// Held by the one warm-up that a reader has asked for.
    anticipating: Semaphore,
}

impl Assistant {
    pub fn new(settings: Settings) -> Result<Self> {
        let registry = Registry::get()?;
        if let Some(unknown) = settings.also_offer.iter().find(|name| registry.operation(name).is_none()) {
            return Err(abiline_engine::Error::invalid(format!("There is no operation `{unknown}` to offer")).into());
        }
        let is_offered =
            |plugin: &&OperationPlugin| plugin.offered || settings.also_offer.iter().any(|name| name == plugin.name);
        Ok(Self {
            model: Model::new(settings.model.clone())?,
            operations: registry.operations.iter().filter(is_offered).collect(),
            admitted: Semaphore::new(settings.concurrency + MAX_WAITING),
            running: Semaphore::new(settings.concurrency),
            anticipating: Semaphore::new(1),
            settings,
        })
    }

    /// For when the model that was expected could not be had.
    pub fn use_model(&self, name: String) {
        self.model.rename(name);
    }

    pub fn model_name(&self) -> String {
        self.model.name()
    }

    pub fn offers(&self, operation: &str) -> bool {
        self.operations.iter().any(|plugin| plugin.name == operation)
    }

    async fn operations_for(&self, workspace: &dyn Workspace) -> Result<Vec<&'static OperationPlugin>> {
        let is_administrator = workspace.is_administrator().await?;
        Ok(self
            .operations
            .iter()
            .copied()
            .filter(|plugin| is_administrator || !plugin.is_for_administrators())
            .collect())
    }

    fn sql(&self, zone: TimeZone, language: Language) -> Sql {
        Sql { zone, language, time_limit: self.settings.sql_time_limit, result_limit: ResultLimit::USUAL }
    }

    /// Has a local model loaded, with the opening that every turn shares already read. Given a workspace and its time
    /// zone, that includes its tables.
    pub async fn warm_up(&self, place: Option<(&dyn Workspace, TimeZone)>) -> Result<()> {
        if (self.settings.model.provider, self.settings.mode) != (Provider::Ollama, Mode::Guided) {
            return Ok(());
        }
        let (_turn, meter) = (self.running.acquire().await, Meter::default());
        let operations = match &place {
            Some((workspace, _)) => self.operations_for(*workspace).await?,
            None => self.operations.clone(),
        };
        let place = place.map(|(workspace, zone)| {
            let today = zone.to_datetime(Timestamp::now()).date();
            (Toolbox::new(workspace, &operations, self.sql(zone, Language::default()), &meter), today)
        });
        let place = place.as_ref().map(|(toolbox, today)| (toolbox, *today));
        self.in_time(guided::warm_up(&self.model, place, &operations)).await
    }

    /// Warms up for somebody who is about to ask, unless the model has other work.
    pub async fn anticipate(&self, workspace: &dyn Workspace, zone: TimeZone) -> Result<()> {
        let is_idle = self.admitted.available_permits() == self.settings.concurrency + MAX_WAITING;
        match self.anticipating.try_acquire() {
            Ok(_only) if is_idle => self.warm_up(Some((workspace, zone))).await,
            _ => Ok(()),
        }
    }

    pub fn mode(&self) -> Mode {
        self.settings.mode
    }

    /// Proves that the model can do what a mode needs: answer under a schema, or call a tool and use its result.
    pub async fn prove(&self, mode: Mode) -> Result<()> {
        match mode {
            Mode::Guided => self.in_time(examine::constrained_answer(&self.model)).await,
            Mode::Native => self.in_time(examine::tool_round_trip(&self.model)).await,
        }
    }

    pub async fn measure_speed(&self) -> Result<Speed> {
        self.in_time(examine::speed(&self.model)).await
    }

    async fn in_time<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        timeout(self.settings.deadline, work).await.map_err(|_| Failure::TimedOut)?
    }

    /// What the model writes when it is only given tables and a question. This is the baseline of an evaluation.
    pub async fn write_sql_unaided(
        &self,
        dialect: Dialect,
        tables: &str,
        conversation: &Conversation,
        meter: &Meter,
    ) -> Result<String> {
        let task = format!("Write one {dialect} query that answers the question. Reply in JSON: {{\"sql\": \"...\"}}");
        let said = conversation.messages.iter().map(|message| match message.role {
            Role::User => PromptMessage::User(message.content.clone()),
            Role::Assistant => PromptMessage::Assistant(message.content.clone(), Vec::new()),
        });
        let messages: Vec<PromptMessage> =
            [PromptMessage::System(format!("{task}\n\n{tables}"))].into_iter().chain(said).collect();
        let schema = json!({"type": "object", "properties": {"sql": {"type": "string"}}, "required": ["sql"]});
        let request = Request { messages: &messages, constraint: Constraint::Schema(&schema), max_tokens: 320 };
        let answer: Json = self
            .in_time(meter.complete(&self.model, &request))
            .await?
            .text
            .parse()
            .map_err(|_| Failure::malformed())?;
        Ok(answer["sql"].as_str().unwrap_or_default().to_owned())
    }

    /// Dropping the future cancels the model's work. `meter` keeps what was used until then.
    pub async fn reply(&self, workspace: &dyn Workspace, conversation: &Conversation, meter: &Meter) -> Result<Reply> {
        let _place = self.admitted.try_acquire().map_err(|_| Failure::Busy)?;
        let sql = self.sql(conversation.zone.clone(), conversation.language());
        let operations = self.operations_for(workspace).await?;
        let mut toolbox = Toolbox::new(workspace, &operations, sql, meter);
        if let Routing::Only(scenario) = conversation.routing {
            toolbox.narrow_to(Some(scenario));
        }
        let turn = async {
            // Held for the whole turn, because another one's steps would evict this one's prompt from the model.
            toolbox.begin(Stage::Waiting);
            let _turn = self.running.acquire().await;
            match self.settings.mode {
                Mode::Guided => {
                    guided::converse(&self.model, &mut toolbox, conversation, &self.settings.label_languages).await
                }
                Mode::Native => native::converse(&self.model, &mut toolbox, conversation).await,
            }
        };
        match self.in_time(turn).await {
            Ok(text) => Ok(conclude(text, toolbox)),
            Err(Failure::TooLong) => Ok(Reply { message: say!(toolbox.language, "too-long"), ..Reply::default() }),
            Err(failure) => Err(failure),
        }
    }
}

/// Whatever the model said, a proposal ends with the server's own word that it is not applied yet.
fn conclude(text: String, mut toolbox: Toolbox<'_>) -> Reply {
    let mut paragraphs = vec![text];
    let operations = toolbox.proposal().to_vec();
    if toolbox.has_proposal() {
        paragraphs.extend(operations.iter().flat_map(|op| &op.warnings).map(ToString::to_string));
        paragraphs.push(say!(toolbox.language, "not-applied"));
    }
    let message = paragraphs.join("\n\n").trim_start().to_owned();
    Reply { message, operations, result: toolbox.result.take(), is_unanswered: toolbox.is_unanswered }
}
