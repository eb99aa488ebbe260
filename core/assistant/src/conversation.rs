use abiline_engine::internal::{Language, Proposed, clock};
use abiline_engine::{Scenario, say};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
    /// Only a stored conversation has it.
    #[serde(skip)]
    pub memory: Memory,
}

/// What later turns are told of a reply.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Memory {
    /// As the model wrote them.
    pub statements: Vec<String>,
    /// The first texts of its result, which "it" or "them" may stand for.
    pub names: Vec<String>,
}

/// A person's message, with what came of it.
pub(crate) struct Turn<'a> {
    pub request: &'a str,
    pub reply: Option<&'a Message>,
    /// The note of what became of its card.
    pub outcome: Option<&'a str>,
}

impl Message {
    pub fn new(role: Role, content: String) -> Self {
        Self { role, content, memory: Memory::default() }
    }

    pub(crate) fn asks_back(&self) -> bool {
        self.content.lines().next().is_some_and(|first| first.ends_with('?'))
    }

    /// Whether it is a reply with a proposal, which its last sentence shows.
    pub(crate) fn proposes(&self) -> bool {
        let is_closing = |language: &Language| self.content.trim_end().ends_with(&say!(*language, "not-applied"));
        self.role == Role::Assistant && Language::ALL.iter().any(is_closing)
    }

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
    /// The operations of the card that waits for a decision, if there is one.
    pub waiting: Vec<Proposed>,
    /// What the server's tools have put on that card.
    pub waiting_steps: Vec<serde_json::Value>,
}

impl Conversation {
    pub(crate) fn today(&self) -> Date {
        self.zone.to_datetime(clock::now()).date()
    }

    /// What the person has written, newest first.
    pub(crate) fn requests(&self) -> impl Iterator<Item = &str> {
        let own = self.messages.iter().rev().filter(|message| message.role == Role::User && !message.is_outcome_note());
        own.map(|message| message.content.as_str())
    }

    /// Oldest first.
    pub(crate) fn turns(&self) -> Vec<Turn<'_>> {
        let mut turns: Vec<Turn<'_>> = Vec::new();
        for message in &self.messages {
            if message.is_outcome_note() {
                // A card may be decided on several turns later, or while the next one is under way.
                let proposing = turns.iter_mut().rfind(|turn| turn.reply.is_some_and(Message::proposes));
                proposing.into_iter().for_each(|turn| turn.outcome = Some(&message.content));
            } else if message.role == Role::User {
                turns.push(Turn { request: &message.content, reply: None, outcome: None });
            } else if let Some(turn) = turns.last_mut() {
                turn.reply = Some(message);
            }
        }
        turns
    }

    /// Whether there is something to act on: the newest message is the person's own.
    pub(crate) fn asks_something(&self) -> bool {
        self.messages.last().is_some_and(|message| message.role == Role::User && !message.is_outcome_note())
    }

    /// That of the newest message that shows one. "No, 310" does not.
    pub(crate) fn language(&self) -> Language {
        self.requests().take(3).find_map(crate::language::detect).unwrap_or_default()
    }
}
