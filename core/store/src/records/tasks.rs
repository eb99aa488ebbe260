//! What a card can do besides operations and publishing an API.

use abiline_engine::internal::{Bulk, Change};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::apps::Grants;
use super::questions::Question;
use super::version::Version;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct DescribedTask {
    /// Of what it makes, removes or undoes. With that, doing it twice does no more than once.
    #[serde(rename = "_id")]
    pub id: String,
    pub description: String,
    #[serde(flatten)]
    pub task: Task,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Task {
    /// Adds an entry to the semantic layer, or replaces the one of that name.
    Teach {
        entry: Json,
        /// Of the one that it replaces, when it was proposed.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        version: Option<Version>,
    },
    ForgetWord,
    /// Adds a saved question, or replaces the one that has the id.
    PinQuestion {
        question: Question,
    },
    UnpinQuestion,
    UndoExecution {
        changes: Vec<Change>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        bulk: Option<Bulk>,
    },
    /// Gives an app a new credential, and makes the app if there is none.
    IssueKey {
        app: String,
        grants: Grants,
    },
    /// Replaces what a key may do.
    ChangeKey {
        app: String,
        grants: Grants,
        /// Of the credential, when it was proposed.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        version: Option<Version>,
    },
    RevokeKey {
        app: String,
    },
    /// Lets a person ask a source, or no longer. With no person it is about every member.
    SetSourceAccess {
        source: String,
        person: Option<String>,
        allowed: bool,
    },
}

impl Task {
    pub const NAMES: [&str; 9] = [
        "teach",
        "pin_question",
        "undo_execution",
        "issue_key",
        "unpin_question",
        "revoke_key",
        "set_source_access",
        "change_key",
        "forget_word",
    ];

    /// Whether it changes who can read what, or may take data away.
    pub fn is_risky(&self) -> bool {
        !matches!(self, Self::Teach { .. } | Self::ForgetWord | Self::PinQuestion { .. } | Self::UnpinQuestion)
    }

    /// That of the tool which proposes it.
    pub fn name(&self) -> &'static str {
        Self::NAMES[match self {
            Self::Teach { .. } => 0,
            Self::PinQuestion { .. } => 1,
            Self::UndoExecution { .. } => 2,
            Self::IssueKey { .. } => 3,
            Self::UnpinQuestion => 4,
            Self::RevokeKey { .. } => 5,
            Self::SetSourceAccess { .. } => 6,
            Self::ChangeKey { .. } => 7,
            Self::ForgetWord => 8,
        }]
    }
}
