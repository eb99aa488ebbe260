//! The newest message, with as much of the conversation as a follow-up needs.

use abiline_engine::internal::Language;
use abiline_engine::say;
use abiline_llm::PromptMessage;
use abiline_query::literal;
use abiline_sql::{numerals, words};

use crate::conversation::{Conversation, Turn};
use crate::dialogue::pair;
use crate::retrieve::{Doubt, inert, normalise, spelling_in};

const SHOWN_TURNS: usize = 2;

pub(crate) struct Asked {
    pub message: String,
    /// The last turns, as a model is shown them.
    pub earlier: String,
    /// The same for a change, as far as they came to statements. A model follows its own turns better than a report of them.
    pub exchanges: Vec<PromptMessage>,
    /// What those leave to be told.
    since: String,
    /// The numbers and dates in the message that cannot be read for sure.
    pub doubts: Vec<Doubt>,
    /// The message and those of the last turns.
    pub requests: String,
    /// The same before they were normalised.
    typed: String,
    /// The statements of the last turns, newest last.
    pub statements: Vec<String>,
    pub last_reply: String,
    /// The last reply is a proposal, decided on or not.
    pub follows_proposal: bool,
}

/// Its request, its statements, and what became of its card. A reply stands in for statements that are not known.
fn shown(turn: &Turn<'_>, is_last: bool) -> Vec<String> {
    let mut lines = vec![format!("Earlier: {:.300}", normalise(turn.request).0)];
    if let Some(reply) = turn.reply {
        let (memory, first) = (&reply.memory, reply.content.split("\n\n").next().unwrap_or_default());
        lines.extend((!memory.statements.is_empty()).then(|| format!("SQL: {:.400}", memory.statements.join("; "))));
        let names: Vec<String> = memory.names.iter().map(|name| literal(name)).collect();
        lines.extend((is_last && !names.is_empty()).then(|| format!("Rows: {:.160}", names.join(", "))));
        let is_needed = memory.statements.is_empty() || reply.asks_back();
        lines.extend((is_last && is_needed).then(|| format!("Reply: {first:.160}")));
    }
    lines.extend(turn.outcome.map(|note| format!("{note:.60}")));
    lines.iter().map(|line| inert(line) + "\n").collect()
}

impl Asked {
    pub fn of(conversation: &Conversation) -> Self {
        let mut turns = conversation.turns();
        let newest = turns.pop().map_or("", |turn| turn.request);
        let turns = &turns[turns.len().saturating_sub(SHOWN_TURNS)..];
        let typed: Vec<&str> = [newest].into_iter().chain(turns.iter().rev().map(|turn| turn.request)).collect();
        let ((message, doubts), last) = (normalise(newest), turns.last().and_then(|turn| turn.reply));
        let shown: Vec<Vec<String>> =
            turns.iter().zip(1..).map(|(turn, place)| shown(turn, place == turns.len())).collect();
        let (mut exchanges, mut since) = (Vec::new(), String::new());
        for lines in &shown {
            match &lines[..] {
                [request, sql, rest @ ..]
                    if let Some((request, sql)) = request.strip_prefix("Earlier: ").zip(sql.strip_prefix("SQL: ")) =>
                {
                    exchanges.extend(pair((request.trim_end(), sql.trim_end())));
                    since = rest.concat();
                }
                _ => since += &lines.concat(),
            }
        }
        Self {
            message,
            earlier: shown.concat().concat(),
            exchanges,
            since,
            doubts,
            requests: typed.iter().map(|text| normalise(text).0).collect::<Vec<_>>().join("\n"),
            typed: typed.join("\n"),
            statements: turns
                .iter()
                .flat_map(|turn| turn.reply)
                .flat_map(|own| own.memory.statements.clone())
                .collect(),
            last_reply: last.map(|reply| reply.content.clone()).unwrap_or_default(),
            follows_proposal: last.is_some_and(|reply| reply.proposes()),
        }
    }

    /// Every step begins with this, so that a local model reads it once.
    pub fn for_model(&self) -> String {
        if self.earlier.is_empty() { self.message.clone() } else { format!("{}Now: {}", self.earlier, self.message) }
    }

    /// The same after the [exchanges](Self::exchanges).
    pub fn after_exchanges(&self) -> String {
        if self.since.is_empty() { self.message.clone() } else { format!("{}Now: {}", self.since, self.message) }
    }

    /// Whether the last reply has asked if a change is what is wanted.
    pub fn answers_doubt(&self, language: Language) -> bool {
        self.last_reply.starts_with(&say!(language, "ask-intent"))
    }

    /// A text that the person has written, in their own spelling.
    pub fn spelling_of(&self, text: &str) -> Option<String> {
        spelling_in(&self.typed, text).or_else(|| spelling_in(&self.requests, text))
    }

    pub fn has_number(&self, number: f64) -> bool {
        numerals(&self.requests).contains(&number)
    }

    /// Whether something in the conversation looks like each word of this text.
    pub fn mentions(&self, text: &str) -> bool {
        has_like(&format!("{} {} {}", self.requests, self.earlier, self.last_reply), text)
    }
}

/// Whether two words differ by no more than a slip or an ending. Codes and numbers that differ are different things.
pub(crate) fn is_like(one: &str, other: &str) -> bool {
    let is_word = |word: &str| word.len() > 2 && !word.contains(|c: char| c.is_ascii_digit());
    one == other || is_word(one) && is_word(other) && strsim::jaro_winkler(one, other) > 0.88
}

/// Whether a message has something like each word of a text.
pub(crate) fn has_like(message: &str, text: &str) -> bool {
    let said = words(message);
    words(text).iter().all(|word| said.iter().any(|own| is_like(own, word)))
}
