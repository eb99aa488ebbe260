//! Asking the model one short question at a time.
//!
//! Every prompt is the same opening, then the request, then one question. A local model keeps the opening from
//! its last prompt, so it reads only a few dozen new tokens for each answer.

use abiline_engine::host::OperationPlugin;
use serde_json::{Value as Json, json};

use super::{Step, Stop};
use crate::error::Failure;
use crate::model::{Constraint, Meter, Model, Request, Turn};
use crate::native::without_reasoning;

pub(super) const LOOK_UP: &str = "Look up";
pub(super) const CHAT: &str = "Small talk";
const MAX_STEPS: usize = 40;
const EXAMPLES_EACH: usize = 3;

/// The first line of an operation's description, which is how a model names it.
pub(super) fn label(plugin: &OperationPlugin) -> &str {
    plugin.description().lines().next().unwrap_or(plugin.name)
}

fn pair(question: &str, answer: &str) -> [Turn; 2] {
    [Turn::User(question.to_owned()), Turn::Assistant(json!(answer).to_string(), Vec::new())]
}

/// The plugins' own examples, taken in turn so that no answer comes twice in a row.
pub(super) fn opening(operations: &[&OperationPlugin]) -> Vec<Turn> {
    let requests = |plugin: &OperationPlugin| {
        (plugin.examples)().into_iter().filter(|e| e.succeeds()).map(|e| e.request).collect()
    };
    let mut examples: Vec<(&str, Vec<&str>)> =
        operations.iter().map(|plugin| (label(plugin), requests(plugin))).collect();
    examples.push((LOOK_UP, vec!["Show the invoices over 100", "Tell me the price of Emma", "List our customers"]));
    examples.push((CHAT, vec!["Good morning, thanks"]));
    let labels: Vec<&str> = examples.iter().map(|(label, _)| *label).collect();
    let system = Turn::System(format!("Classify each request to a database as one of: {}.", labels.join("; ")));
    let rounds = (0..EXAMPLES_EACH)
        .rev()
        .flat_map(|round| examples.iter().filter_map(move |(label, each)| Some(pair(each.get(round)?, label))));
    [system].into_iter().chain(rounds.flatten()).collect()
}

pub(super) struct Dialogue<'a> {
    model: &'a Model,
    meter: &'a Meter,
    turns: Vec<Turn>,
    opening: usize,
    /// Why the last attempt was refused.
    pub refusal: Option<String>,
    pub steps: usize,
}

impl<'a> Dialogue<'a> {
    pub fn new(model: &'a Model, meter: &'a Meter, turns: Vec<Turn>) -> Self {
        Self { model, meter, opening: turns.len(), turns, refusal: None, steps: 0 }
    }

    /// Starts on a request, and has the model say which of `labels` it is.
    pub async fn classify(&mut self, request: &str, labels: &[&str]) -> Step<usize> {
        self.turns.truncate(self.opening);
        self.refusal = None;
        let chosen = self.pick(request, labels).await?;
        self.turns.extend(pair(request, labels[chosen]));
        Ok(chosen)
    }

    /// One of `options`, which the model sees by their names. It is not asked if there is no choice.
    pub async fn choose<T: Clone>(&mut self, question: &str, options: &[T], name: impl Fn(&T) -> String) -> Step<T> {
        const LISTED: usize = 12;
        let names: Vec<String> = options.iter().map(|option| format!("{:.80}", name(option))).collect();
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        // A long list is left to the grammar, which costs no tokens.
        let question = if names.len() > LISTED {
            question.to_owned()
        } else {
            format!("{question} Options: {}", names.join(", "))
        };
        Ok(options[self.pick(&question, &names).await?].clone())
    }

    async fn pick(&mut self, question: &str, names: &[&str]) -> Step<usize> {
        match names {
            [] => Err(Stop::Lost),
            [_] => Ok(0),
            _ => {
                let answer = self.ask(question, &json!({"enum": names}), 60).await?;
                Ok(names.iter().position(|name| answer == *name).unwrap_or_default())
            }
        }
    }

    /// An answer that is valid under `schema`. Not every service enforces that, so it is checked.
    pub async fn ask(&mut self, question: &str, schema: &Json, max_tokens: usize) -> Step<Json> {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return Err(Failure::TooLong.into());
        }
        let refusal = self
            .refusal
            .as_ref()
            .map(|cause| format!("That was refused: {cause:.200}. Try again.\n"))
            .unwrap_or_default();
        let turns = [&self.turns[..], &[Turn::User(format!("{refusal}{question}"))]].concat();
        let completion = self
            .model
            .complete(&Request { turns: &turns, constraint: Constraint::Schema(schema), max_tokens }, self.meter)
            .await?;
        tracing::trace!(question, answer = completion.text);
        match serde_json::from_str(&without_reasoning(&completion.text)) {
            Ok(answer) if jsonschema::is_valid(schema, &answer) => Ok(answer),
            _ if completion.is_cut => Err(Stop::Lost),
            _ => {
                Err(Failure::model("The model's answer is not in the form that was asked for", "it breaks the schema")
                    .into())
            }
        }
    }
}
