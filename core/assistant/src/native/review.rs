//! Comparing a proposal with the conversation: the values that come from nowhere, and the parts that nothing uses.
//!
//! A capable model may rightly translate or compute a value, so these are never refused, and are told only where
//! nothing can have given them.

use std::collections::HashSet;

use abiline_engine::internal::{Proposed, Shown, number_text};
use abiline_engine::{Scenario, say};
use abiline_sql::{Schema, numerals, words};
use serde_json::Value as Json;

use crate::conversation::Conversation;
use crate::retrieve::{Hints, normalise};
use crate::tools::Toolbox;

const NAMED_VALUES: usize = 8;
const MOST_IN_WORDS: f64 = 100.0;

/// What a value can have come from: the conversation, the allowed values, and what the tools have returned.
#[derive(Default)]
pub(super) struct Evidence {
    words: HashSet<String>,
    has_numbers: bool,
    /// The words of the model's calls.
    written: HashSet<String>,
}

impl Evidence {
    pub fn of(conversation: &Conversation, schema: &Schema) -> Self {
        let mut evidence = Self::default();
        conversation.messages.iter().for_each(|message| evidence.add_text(&normalise(&message.content).0));
        evidence
            .words
            .extend(schema.places().flat_map(|place| &schema.column(place).allowed).flat_map(|own| words(own)));
        evidence
    }

    fn add_text(&mut self, text: &str) {
        self.words.extend(words(text));
        self.has_numbers |= !numerals(text).is_empty();
    }

    pub fn note_call(&mut self, arguments: &Json) {
        self.written.extend(words(&arguments.to_string().replace("\\n", " ")));
    }

    pub fn add(&mut self, result: &Json) {
        match result {
            Json::String(text) => self.words.extend(words(text)),
            Json::Number(_) => self.has_numbers = true,
            Json::Array(items) => items.iter().for_each(|item| self.add(item)),
            Json::Object(fields) => fields.values().for_each(|field| self.add(field)),
            _ => {}
        }
    }

    /// The texts and numbers that an operation gives to an entity with no ground. A number may have been computed from
    /// any other, or from the one that it replaces, and a small one may be there in words.
    fn unfounded(&self, operation: &Proposed, toolbox: &Toolbox<'_>) -> Vec<String> {
        let plugin = toolbox.operations.iter().find(|plugin| plugin.name == operation.op);
        let is_unfounded = |value: &Shown, is_first: bool| {
            let text = match value {
                Shown { generated: true, .. } => None,
                Shown { reference: None, string: Some(text), .. } => Some(text.clone()).filter(|text| {
                    !words(text).is_empty() && !words(text).iter().any(|word| self.words.contains(word))
                }),
                Shown { number: Some(number), .. } if is_first && !self.has_numbers && *number > MOST_IN_WORDS => {
                    Some(number_text(*number))
                }
                _ => None,
            };
            // Defaults and formulas are in the diff too.
            text.filter(|text| words(text).iter().all(|word| self.written.contains(word)))
        };
        let changes = operation.changes.iter().flatten().filter(|change| !change.property.starts_with('_'));
        let changes = changes.filter(|_| plugin.is_some_and(|plugin| plugin.scenario == Scenario::DataEditing));
        let values = changes.flat_map(|change| {
            let new = change.after.iter().filter(|value| !change.before.contains(value));
            let texts = new.filter_map(|value| is_unfounded(value, change.before.is_empty()));
            texts.map(|text| format!("{} \"{text:.60}\"", change.property))
        });
        values.take(NAMED_VALUES).collect()
    }

    /// For the model, about an operation that it has just proposed.
    pub fn warning(&self, toolbox: &Toolbox<'_>, temp_id: &str) -> Option<String> {
        let operation = toolbox.proposal().iter().find(|each| each.temp_id.as_deref() == Some(temp_id))?;
        let values = Some(self.unfounded(operation, toolbox)).filter(|values| !values.is_empty())?;
        Some(format!(
            "Nobody has given {}. If you made that up, take it out with `revise_operation`.",
            values.join(", ")
        ))
    }

    /// For the person, about the whole proposal. They need not be told of a name that the model's `reply` speaks of.
    pub fn remarks(&self, toolbox: &Toolbox<'_>, hints: &Hints, reply: &str) -> Vec<String> {
        let (proposal, language) = (toolbox.proposal(), toolbox.language);
        if proposal.is_empty() {
            return Vec::new();
        }
        let values: Vec<String> =
            proposal.iter().flat_map(|each| self.unfounded(each, toolbox)).take(NAMED_VALUES).collect();
        let used = format!("{} {reply} {:?}", serde_json::json!(proposal), self.written).replace('"', " ");
        // A bulk diff has only some of its entities' names.
        let is_known = proposal.iter().all(|each| each.bulk.is_none());
        let unused = if is_known { hints.left_out(&used, "") } else { Vec::new() };
        let remarks = [("unfounded", values), ("unused", unused)].into_iter().filter(|(_, all)| !all.is_empty());
        remarks.map(|(sentence, all)| say!(language, sentence, things = all.join(", "))).collect()
    }
}
