//! One turn of a conversation, bounded in waiting and in time.

use std::pin::pin;
use std::time::{Duration, Instant};

use abiline_engine::internal::{Language, OperationPlugin, Proposed, ReadToolPlugin, Registry, is_usable};
use abiline_engine::say;
use abiline_llm::{Model, Provider};
use abiline_query::{ResultLimit, Sql, Table};
use abiline_sql::Rules;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use tokio::sync::Semaphore;
use tokio::time::timeout;

use crate::answer::Answer;
use crate::asked::Asked;
use crate::conversation::{Conversation, Memory, Routing};
use crate::error::{Failure, Result};
use crate::examine::{self, Speed};
use crate::meter::{Meter, Stage};
use crate::tools::{Toolbox, Workspace};
use crate::{guided, native, question};

/// How many turns may wait for the model. A loaded Ollama would queue them without limit.
const MAX_WAITING: usize = 16;
/// How many messages of an opening are read ahead at once. A turn that arrives waits for no more than these.
const PIECE: usize = 4;
const REMEMBERED_ROWS: usize = 5;
/// In the schema of an operation that is otherwise not offered by default.
const OFFERED_WITH_CARDS: &str = "x-abiline-offered-with-cards";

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
    /// For a whole turn, with its wait in the queue, but without a local model's first reading of a prompt.
    pub deadline: Duration,
    /// For one SQL statement.
    pub sql_time_limit: Duration,
    /// How many turns use the model at once.
    pub concurrency: usize,
    /// Operations to offer beyond those that are offered by default.
    pub also_offer: Vec<String>,
    /// The languages that new labels are given in, besides the person's own.
    pub label_languages: Vec<String>,
    /// The checks of a statement. Only an evaluation switches any off.
    pub rules: Rules,
}

#[derive(Default)]
pub struct Reply {
    pub message: String,
    /// Empty when nothing is proposed.
    pub operations: Vec<Proposed>,
    /// The last that the model has chosen to show, or else that of the last statement.
    pub result: Option<Answer>,
    /// Those that it has shown before that one.
    pub earlier_results: Vec<Answer>,
    /// The message without the rows and the way that they were got, if it has those.
    pub lead: Option<String>,
    /// Nothing that could be trusted came of the request, and the message says why.
    pub is_unanswered: bool,
    pub memory: Memory,
}

pub struct Assistant {
    settings: Settings,
    model: Model,
    operations: &'static [OperationPlugin],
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
        Ok(Self {
            model: Model::new(settings.model.clone())?,
            operations: &registry.operations,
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
        self.operations.iter().any(|plugin| plugin.name == operation && self.is_offered(plugin))
    }

    fn is_offered(&self, plugin: &OperationPlugin) -> bool {
        plugin.offered || self.settings.also_offer.iter().any(|name| name == plugin.name)
    }

    async fn plugins_for(
        &self,
        workspace: &dyn Workspace,
    ) -> Result<(Vec<&'static OperationPlugin>, Vec<&'static ReadToolPlugin>)> {
        let registry = Registry::get()?;
        let reader = if registry.plugins.is_empty() { None } else { Some(workspace.reader().await?) };
        let is_installed = |plugin| reader.as_ref().is_none_or(|own| is_usable(plugin, own));
        let is_administrator = workspace.is_administrator().await?;
        // A card shows the risk, which a client of the stateless chat may not, and a small model would misuse it.
        let has_cards = workspace.is_stored() && self.settings.mode == Mode::Native;
        let is_offered = |plugin: &&OperationPlugin| {
            (self.is_offered(plugin) || has_cards && plugin.schema[OFFERED_WITH_CARDS] == true)
                && is_installed(plugin.plugin)
                && (is_administrator || !plugin.is_for_administrators())
        };
        let read_tools = registry.read_tools.iter().filter(|tool| is_installed(tool.plugin));
        Ok((self.operations.iter().filter(is_offered).collect(), read_tools.collect()))
    }

    fn sql(&self, zone: TimeZone, language: Language) -> Sql {
        Sql { zone, language, time_limit: self.settings.sql_time_limit, result_limit: ResultLimit::USUAL }
    }

    fn reads_ahead(&self) -> bool {
        (self.settings.model.provider, self.settings.mode) == (Provider::Ollama, Mode::Guided)
    }

    fn is_idle(&self) -> bool {
        self.admitted.available_permits() == self.settings.concurrency + MAX_WAITING
    }

    /// Has a local model loaded. Given a workspace, it also reads what a question about that begins with.
    pub async fn warm_up(&self, workspace: Option<&dyn Workspace>) -> Result<()> {
        if !self.reads_ahead() {
            return Ok(());
        }
        let (_turn, meter) = (self.running.acquire().await, Meter::default());
        guided::load(&self.model).await?;
        let Some(workspace) = workspace else { return Ok(()) };
        let sql = self.sql(TimeZone::UTC, Language::default());
        guided::warm_up(&self.model, &Toolbox::new(workspace, &[], &self.settings.rules, sql, &meter)).await
    }

    /// Warms up for somebody who is about to ask: for a question, and then for a change, until the model has other work.
    pub async fn anticipate(&self, workspace: &dyn Workspace, zone: TimeZone) -> Result<()> {
        let (Ok(_only), true) = (self.anticipating.try_acquire(), self.reads_ahead() && self.is_idle()) else {
            return Ok(());
        };
        self.warm_up(Some(workspace)).await?;
        let (operations, meter) = (self.plugins_for(workspace).await?.0, Meter::default());
        let today = zone.to_datetime(Timestamp::now()).date();
        let toolbox =
            Toolbox::new(workspace, &operations, &self.settings.rules, self.sql(zone, Language::default()), &meter);
        let opening = guided::opening_of_changes(&self.model, &toolbox, today).await?;
        if self.model.has_read(&opening) {
            return Ok(());
        }
        // It is a system message and then pairs, so each piece ends with an answer.
        for end in (1 + PIECE..opening.len()).step_by(PIECE).chain([opening.len()]) {
            if !self.is_idle() {
                return Ok(());
            }
            let _turn = self.running.acquire().await;
            self.model.read_ahead(&opening[..end]).await?;
        }
        self.warm_up(Some(workspace)).await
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
        let (started, read_before, mut work) = (Instant::now(), self.model.reading_time(), pin!(work));
        let allowed = || self.settings.deadline + self.model.reading_time().saturating_sub(read_before);
        while let Some(left) = allowed().checked_sub(started.elapsed()) {
            if let Ok(outcome) = timeout(left.max(Duration::from_millis(10)), &mut work).await {
                return outcome;
            }
        }
        Err(Failure::TimedOut)
    }

    /// What the model gets with the plain prompt, one retry and no checks. This is the baseline of an evaluation.
    pub async fn answer_plainly(
        &self,
        workspace: &dyn Workspace,
        conversation: &Conversation,
        meter: &Meter,
    ) -> Result<Table> {
        let sql = self.sql(conversation.zone.clone(), conversation.language());
        let toolbox = Toolbox::new(workspace, &[], &self.settings.rules, sql, meter);
        Ok(self.in_time(question::answer_plainly(&self.model, &toolbox, &Asked::of(conversation))).await??)
    }

    /// How long a local model has spent on reading prompts ahead.
    pub fn reading_time(&self) -> Duration {
        self.model.reading_time()
    }

    /// Dropping the future cancels the model's work. `meter` keeps what was used until then.
    pub async fn reply(&self, workspace: &dyn Workspace, conversation: &Conversation, meter: &Meter) -> Result<Reply> {
        let _place = self.admitted.try_acquire().map_err(|_| Failure::Busy)?;
        let sql = self.sql(conversation.zone.clone(), conversation.language());
        let (operations, read_tools) = self.plugins_for(workspace).await?;
        let mut toolbox = Toolbox::new(workspace, &operations, &self.settings.rules, sql, meter);
        toolbox.read_tools = read_tools;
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
            Err(Failure::TimedOut) if let Some(text) = toolbox.standing_reply.take() => Ok(conclude(text, toolbox)),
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
    let result = toolbox.shown.pop().or(toolbox.result.take().filter(|last| last.showing.show != Some(false)));
    let rows = result.iter().flat_map(|answer| &answer.table.rows).take(REMEMBERED_ROWS);
    let names = rows.filter_map(|row| Some(format!("{:.60}", row.first()?.as_str()?))).collect();
    Reply {
        memory: Memory { statements: std::mem::take(&mut toolbox.statements), names },
        message,
        operations,
        result,
        earlier_results: toolbox.shown,
        lead: toolbox.lead.take(),
        is_unanswered: toolbox.is_unanswered,
    }
}
