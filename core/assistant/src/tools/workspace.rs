//! What the assistant needs from whoever runs it.

use abiline_engine::internal::{Language, Plan, Run, ServerDraft};
use abiline_engine::{Error, Scenario, async_trait};
use abiline_query::{Entry, Example, Source};
use serde_json::Value as Json;

/// One person's access to one database. Nothing that it returns holds a snapshot or the write lock.
#[async_trait]
pub trait Workspace: Send + Sync {
    async fn reader(&self) -> abiline_engine::Result<ServerDraft>;
    async fn preview(&self, plan: &Plan) -> abiline_engine::Result<Run>;
    /// The semantic layer of what the turn is about.
    async fn vocabulary(&self) -> abiline_engine::Result<Vec<Entry>>;

    /// What the person has said of earlier answers about it, newest first.
    async fn ratings(&self) -> abiline_engine::Result<Vec<Rating>> {
        Ok(Vec::new())
    }

    async fn is_administrator(&self) -> abiline_engine::Result<bool>;

    /// The outside database that the turn is about. Then the entities are not read, and nothing can be proposed.
    fn source(&self) -> Option<&dyn Source> {
        None
    }

    /// The other outside databases that the person may ask, each as its name and its kind.
    fn other_sources(&self) -> Vec<String> {
        Vec::new()
    }

    async fn open_source(&self, name: &str) -> abiline_engine::Result<Box<dyn Source>> {
        Err(Error::not_found(format!("Source {name:.64} not found")))
    }

    /// Whether the reply goes to a stored conversation, which shows several results, cards and the console's links.
    fn is_stored(&self) -> bool {
        false
    }

    /// What the person may ask of the server itself.
    fn server_tools(&self) -> Vec<ServerTool> {
        Vec::new()
    }

    /// Whether one of the server's tools has proposed a change in this turn.
    fn has_proposal(&self) -> bool {
        false
    }

    /// Runs one of the server's tools. `text` in its result is that result in the person's language.
    async fn call_server_tool(
        &self,
        name: &str,
        _arguments: Json,
        _language: Language,
    ) -> abiline_engine::Result<Json> {
        Err(Error::not_found(format!("There is no tool `{name}`")))
    }
}

/// An answer that a person has marked as right or wrong.
#[derive(Clone)]
pub struct Rating {
    pub example: Example,
    pub is_right: bool,
}

/// A tool that is about the server and not about entities.
#[derive(Clone)]
pub struct ServerTool {
    pub name: &'static str,
    /// Those in which it is offered. A turn that uses it counts as the first.
    pub scenarios: &'static [Scenario],
    pub schema: Json,
    /// It proposes a change, which the workspace keeps for its caller.
    pub writes: bool,
    /// What it proposes is previewed on the stored data, so operations on the same card could make it fail.
    pub stands_alone: bool,
    /// A request for it, and what a small model answers to choose it. Without one, guided mode does not offer it.
    pub example: Option<(&'static str, &'static str)>,
}
