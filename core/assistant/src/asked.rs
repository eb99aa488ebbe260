//! The newest message, with as much of the conversation as a follow-up needs.

use abiline_sql::{numerals, words};

use crate::conversation::Conversation;
use crate::retrieve::{Doubt, inert, normalise, spelling_in};

pub(crate) const EARLIER_MESSAGES: usize = 2;

pub(crate) struct Asked {
    pub message: String,
    /// The person's last messages and then the last reply, each on a line.
    pub earlier: String,
    /// The numbers and dates in the message that cannot be read for sure.
    pub doubts: Vec<Doubt>,
    /// The message and the person's last ones since a card was decided on. A new value must stand here.
    pub requests: String,
    /// The same before they were normalised.
    typed: String,
    /// The last reply, if it is a proposal that has not been decided on.
    pub undecided: Option<String>,
    /// The last reply is a proposal, decided on or not.
    pub follows_proposal: bool,
    /// The last reply asked something back.
    pub answers_question: bool,
}

impl Asked {
    pub fn of(conversation: &Conversation) -> Self {
        // Shown a request that has been carried out, a model carries it out again. Of a card that has grown over several
        // messages, it would correct the first line and not the last.
        let has_grown = !conversation.waiting.is_empty() && conversation.open_requests() > 2;
        let count = conversation.open_requests().clamp(1, 1 + EARLIER_MESSAGES);
        let typed: Vec<&str> = conversation.requests().take(count).collect();
        let clean: Vec<String> = typed.iter().map(|text| normalise(text).0).collect();
        let shown = clean.iter().skip(1).take(if has_grown { 1 } else { EARLIER_MESSAGES });
        let mut lines: Vec<String> = shown.rev().map(|text| format!("Earlier: {text:.300}\n")).collect();
        let reply = conversation.replies().next();
        // Its first paragraph has what "it" may mean, or the question that is being answered.
        let first = reply.and_then(|reply| reply.content.split("\n\n").next());
        let newest = first.map(|text| if has_grown { text.rsplit('\n').next().unwrap_or(text) } else { text });
        lines.extend(newest.map(|text| format!("Reply: {:.160}\n", inert(text))));
        let (message, doubts) = normalise(typed.first().unwrap_or(&""));
        let before = conversation.messages.iter().rev().nth(1);
        let undecided = before.filter(|reply| reply.proposes()).map(|reply| reply.content.clone());
        Self {
            message,
            earlier: lines.concat(),
            doubts,
            requests: clean.join("\n"),
            typed: typed.join("\n"),
            undecided,
            follows_proposal: reply.is_some_and(|reply| reply.proposes()),
            answers_question: first.is_some_and(|text| text.ends_with('?')),
        }
    }

    /// Every step begins with this, so that a local model reads it once.
    pub fn for_model(&self) -> String {
        if self.earlier.is_empty() { self.message.clone() } else { format!("{}Now: {}", self.earlier, self.message) }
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
        let said = words(&format!("{} {}", self.requests, self.earlier));
        let is_like = |own: &String, word: &String| match word.contains(|c: char| c.is_ascii_digit()) {
            true => own == word,
            false => strsim::jaro_winkler(own, word) > 0.88,
        };
        words(text).iter().all(|word| said.iter().any(|own| is_like(own, word)))
    }

    /// As much of a name as has been said. A model completes "Martin" to the first Martin that it has seen.
    pub fn said_part(&self, name: &str) -> Option<String> {
        let (said, unsaid): (Vec<&str>, Vec<&str>) = name.split(' ').partition(|word| self.mentions(word));
        let is_enough = said.concat().len() * 2 > unsaid.concat().len();
        (is_enough && !unsaid.concat().contains(|c: char| c.is_ascii_digit())).then(|| said.join(" "))
    }
}
