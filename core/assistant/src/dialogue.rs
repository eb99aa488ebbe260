//! Asking the model one short question at a time.
//!
//! Every prompt is the same opening and then one question. A local model keeps the opening from its last prompt, so it
//! reads only a few dozen new tokens for each answer.

use abiline_engine::Error;
use abiline_llm::{Constraint, Model, Request, Turn};
use serde_json::{Value as Json, json};

use crate::error::Failure;
use crate::meter::Meter;
use crate::native::without_reasoning;

const MAX_STEPS: usize = 40;

/// Why work on a request ends early.
pub(crate) enum Stop {
    /// With something to tell or to ask the person.
    Say(String),
    /// With no idea what is meant.
    Lost,
    Failed(Failure),
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        if error.is_storage() { Self::Failed(error.into()) } else { Self::Say(format!("{error}.")) }
    }
}

pub(crate) type Step<T> = std::result::Result<T, Stop>;

pub(crate) struct Dialogue<'a> {
    model: &'a Model,
    meter: &'a Meter,
    opening: Vec<Turn>,
    /// Why the last attempt was refused.
    pub refusal: Option<String>,
    pub steps: usize,
    /// The kind of change that the model took the whole message for.
    pub kind: Option<&'static str>,
}

impl<'a> Dialogue<'a> {
    pub fn new(model: &'a Model, meter: &'a Meter, opening: Vec<Turn>) -> Self {
        Self { model, meter, opening, refusal: None, steps: 0, kind: None }
    }

    /// One of `options`, each of which the model would say as `answer` does. It is not asked if there is no choice.
    pub async fn choose<T: Clone>(&mut self, question: &str, options: &[T], answer: impl Fn(&T) -> String) -> Step<T> {
        let answers: Vec<String> = options.iter().map(|option| format!("{:.120}", answer(option))).collect();
        let mut distinct = answers.clone();
        distinct.dedup();
        let said = match &distinct[..] {
            [] => return Err(Stop::Lost),
            [only] => json!(only),
            _ => self.ask(question, &json!({"enum": distinct}), 80).await?,
        };
        Ok(options[answers.iter().position(|answer| said == **answer).unwrap_or_default()].clone())
    }

    /// Text that matches a regular expression of groups and alternatives.
    pub async fn write(&mut self, question: &str, pattern: &str) -> Step<String> {
        let answer = self.ask(question, &json!({"type": "string", "pattern": format!("^{pattern}$")}), 120).await?;
        Ok(answer.as_str().unwrap_or_default().to_owned())
    }

    /// An answer that is valid under `schema`. Not every service enforces that, so it is checked.
    pub async fn ask(&mut self, question: &str, schema: &Json, max_tokens: usize) -> Step<Json> {
        let refusal = self.refusal.as_ref().map(|cause| format!("That was refused: {cause:.200}. Try again.\n"));
        self.continue_from(&[Turn::User(refusal.unwrap_or_default() + question)], schema, max_tokens).await
    }

    /// The same, after turns that follow the opening.
    pub async fn continue_from(&mut self, turns: &[Turn], schema: &Json, max_tokens: usize) -> Step<Json> {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return Err(Failure::TooLong.into());
        }
        let all = [&self.opening[..], turns].concat();
        let request = Request { turns: &all, constraint: Constraint::Schema(schema), max_tokens };
        let completion = self.meter.complete(self.model, &request).await?;
        tracing::trace!(question = ?turns.last(), answer = completion.text);
        match serde_json::from_str(&without_reasoning(&completion.text)) {
            Ok(answer) if jsonschema::is_valid(schema, &answer) => Ok(answer),
            _ if completion.is_cut => Err(Stop::Lost),
            _ => Err(Failure::malformed().into()),
        }
    }
}
