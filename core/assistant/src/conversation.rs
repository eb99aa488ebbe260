use abiline_engine::Scenario;
use abiline_engine::host::Language;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::grounding::detect_language;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    User,
    Assistant,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Message {
    pub role: Role,
    #[schemars(length(min = 1, max = 8000))]
    pub content: String,
}

impl Message {
    /// Entu's web client reports in square brackets that a proposal was confirmed or declined.
    pub(crate) fn is_outcome_note(&self) -> bool {
        let text = self.content.trim();
        self.role == Role::User && text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).is_some()
    }
}

/// Which kinds of work a turn is offered.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Routing {
    Everything,
    /// The one that the model names first, or all if it names none.
    ByModel,
    Only(Scenario),
}

pub struct Conversation {
    /// Newest last.
    pub messages: Vec<Message>,
    /// Decides what "today" is, and what a time without an offset means.
    pub zone: TimeZone,
    pub routing: Routing,
}

impl Conversation {
    pub(crate) fn today(&self) -> Date {
        self.zone.to_datetime(Timestamp::now()).date()
    }

    /// What the person has written, newest first.
    pub(crate) fn requests(&self) -> impl Iterator<Item = &str> {
        let own = self.messages.iter().rev().filter(|message| message.role == Role::User && !message.is_outcome_note());
        own.map(|message| message.content.as_str())
    }

    /// Whether there is something to act on: the newest message is the person's own.
    pub(crate) fn asks_something(&self) -> bool {
        self.messages.last().is_some_and(|message| message.role == Role::User && !message.is_outcome_note())
    }

    /// That of the newest message which shows one.
    pub(crate) fn language(&self) -> Language {
        self.requests().find_map(detect_language).unwrap_or_default()
    }
}
