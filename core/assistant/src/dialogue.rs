//! Asking the model one short question at a time.
//!
//! Every prompt is the same opening and then one question. A local model keeps the opening from its last prompt, so it
//! reads only a few dozen new tokens for each answer.

use abiline_llm::{Constraint, Model, PromptMessage, Request, without_wrapping};
use serde_json::{Value as Json, json};

use crate::error::Failure;
use crate::meter::Meter;
use crate::retrieve::inert;
use crate::stop::{Step, Stop};

const MAX_STEPS: usize = 100;
/// How many columns or values a model picks from.
pub(crate) const MAX_CHOICES: usize = 20;
/// What a model says when nothing is asked for, or no choice fits.
pub(crate) const NONE: &str = "none";

/// An example for a model: a request, in which ` | ` is a line break, and its answer.
pub(crate) fn pair((request, answer): (&str, &str)) -> [PromptMessage; 2] {
    [PromptMessage::User(request.replace(" | ", "\n")), PromptMessage::Assistant(json!(answer).to_string(), Vec::new())]
}

pub(crate) struct Said {
    pub answer: Json,
    /// The natural logarithm of its probability before the schema was applied, if the service gives that.
    pub log_probability: Option<f64>,
}

pub(crate) struct Dialogue<'a> {
    model: &'a Model,
    meter: &'a Meter,
    opening: Vec<PromptMessage>,
    steps: usize,
}

impl<'a> Dialogue<'a> {
    pub fn new(model: &'a Model, meter: &'a Meter, opening: Vec<PromptMessage>) -> Self {
        Self { model, meter, opening, steps: 0 }
    }

    /// One of `options`, each of which the model would say as `answer` does. It is not asked if there is no choice.
    pub async fn choose<T: Clone>(&mut self, question: &str, options: &[T], answer: impl Fn(&T) -> String) -> Step<T> {
        Ok(self.choose_scored(&[], question, options, answer).await?.0)
    }

    /// The same after other messages, with the logarithm of the choice's probability.
    pub async fn choose_scored<T: Clone>(
        &mut self,
        before: &[PromptMessage],
        question: &str,
        options: &[T],
        answer: impl Fn(&T) -> String,
    ) -> Step<(T, Option<f64>)> {
        let answers: Vec<String> = options.iter().map(|option| format!("{:.120}", answer(option))).collect();
        let mut distinct = answers.clone();
        distinct.dedup();
        let said = match &distinct[..] {
            [] => return Err(Stop::Lost),
            [only] => Said { answer: json!(only), log_probability: None },
            _ => {
                self.continue_from(
                    &[before, &[PromptMessage::User(question.to_owned())]].concat(),
                    &json!({"enum": distinct}),
                    80,
                )
                .await?
            }
        };
        Ok((
            options[answers.iter().position(|answer| said.answer == **answer).unwrap_or_default()].clone(),
            said.log_probability,
        ))
    }

    pub async fn agrees(&mut self, question: &str) -> Step<bool> {
        self.choose(&format!("{question} Yes or no?"), &[true, false], |&yes| if yes { "yes" } else { "no" }.to_owned())
            .await
    }

    /// One of a few named things, or nothing. Such a choice comes out right more often than a yes or no, above all
    /// after `examples` of it, which are questions with their answers.
    pub async fn pick(
        &mut self,
        examples: &[(&str, &str)],
        question: &str,
        names: &[impl AsRef<str> + Sync],
    ) -> Step<Option<usize>> {
        let names: Vec<String> = names.iter().map(|name| inert(&format!("{:.60}", name.as_ref()))).collect();
        let mut messages: Vec<PromptMessage> = examples.iter().copied().flat_map(pair).collect();
        messages.push(PromptMessage::User(format!("{question}: {} or {NONE}?", names.join(", "))));
        let choices = [&names[..], &[NONE.to_owned()]].concat();
        let said = self.continue_from(&messages, &json!({"enum": choices}), 80).await?.answer;
        Ok(names.iter().position(|name| said == **name))
    }

    /// An answer that is valid under `schema`. Not every service enforces that, so it is checked.
    pub async fn ask(&mut self, question: &str, schema: &Json, max_tokens: usize) -> Step<Json> {
        Ok(self.continue_from(&[PromptMessage::User(question.to_owned())], schema, max_tokens).await?.answer)
    }

    /// The same, after messages that follow the opening.
    pub async fn continue_from(&mut self, messages: &[PromptMessage], schema: &Json, max_tokens: usize) -> Step<Said> {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return Err(Failure::TooLong.into());
        }
        let all = [&self.opening[..], messages].concat();
        let max_tokens = max_tokens.min(self.model.context() / 2);
        let request = Request { messages: &all, constraint: Constraint::Schema(schema), max_tokens };
        let completion = self.meter.complete(self.model, &request).await?;
        let said = |answer| Ok(Said { answer, log_probability: completion.log_probability() });
        match serde_json::from_str(&without_wrapping(&completion.text)) {
            // A pattern only steers. What a service lets through is parsed and checked like anything else.
            Ok(answer @ Json::String(_)) if schema["pattern"].is_string() => said(answer),
            Ok(answer) if jsonschema::is_valid(schema, &answer) => said(answer),
            _ if completion.is_cut => Err(Stop::Lost),
            _ => Err(Failure::malformed().into()),
        }
    }
}
