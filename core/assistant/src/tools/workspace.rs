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

    /// What the person may ask of the server itself.
    fn admin_tools(&self) -> Vec<AdminTool> {
        Vec::new()
    }

    /// Whether one of the admin tools has proposed a change in this turn.
    fn has_proposal(&self) -> bool {
        false
    }

    /// Runs one of the admin tools. `text` in its result is that result in the person's language.
    async fn call_admin_tool(&self, name: &str, _arguments: Json, _language: Language) -> abiline_engine::Result<Json> {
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
pub struct AdminTool {
    pub name: &'static str,
    pub scenario: Scenario,
    pub schema: Json,
    /// It proposes a change, which the workspace keeps for its caller.
    pub writes: bool,
    /// A request for it, and what a small model answers to choose it. Without one, guided mode does not offer it.
    pub example: Option<(&'static str, &'static str)>,
}
