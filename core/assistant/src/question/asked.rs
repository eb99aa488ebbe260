//! The newest message, with as much of the conversation as a follow-up needs.

use abiline_engine::Error;

use crate::conversation::{Conversation, Role};
use crate::retrieve::{inert, normalise};

const EARLIER_MESSAGES: usize = 2;

pub(crate) struct Asked {
    pub message: String,
    /// The person's last messages and then the last reply, each on a line.
    pub earlier: String,
    /// Why a number or a date in it cannot be read.
    pub doubt: Option<Error>,
}

impl Asked {
    pub fn of(conversation: &Conversation) -> Self {
        let clean = |text: &str| normalise(text).unwrap_or_else(|_| inert(text.trim()));
        let mut requests = conversation.requests();
        let newest = requests.next().unwrap_or_default();
        let mut lines: Vec<_> =
            requests.take(EARLIER_MESSAGES).map(|text| format!("Earlier: {:.300}\n", clean(text))).collect();
        lines.reverse();
        let reply = conversation.messages.iter().rev().find(|message| message.role == Role::Assistant);
        // Its first paragraph has what "it" may mean, or the question that is being answered.
        let first = reply.and_then(|reply| reply.content.split("\n\n").next());
        lines.extend(first.map(|text| format!("Reply: {:.160}\n", inert(text))));
        Self { message: clean(newest), earlier: lines.concat(), doubt: normalise(newest).err() }
    }

    /// Every step begins with this, so that a local model reads it once.
    pub fn for_model(&self) -> String {
        if self.earlier.is_empty() { self.message.clone() } else { format!("{}Now: {}", self.earlier, self.message) }
    }
}
