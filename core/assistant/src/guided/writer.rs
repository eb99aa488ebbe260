//! Having the model write a request's statements, and once more where the first reply has missed.

use abiline_engine::Risk;
use abiline_engine::internal::OperationPlugin;
use abiline_llm::PromptMessage;
use abiline_sql::words;
use serde_json::Value as Json;

use super::attempt::{Attempt, Setting};
use super::classify::{Classified, Request};
use super::plugins::{Callable, Filler, Finder, guards_of, route_among};
use super::whole::{Action, Part};
use super::written::Written;
use super::{grammar, opening};
use crate::dialogue::Dialogue;
use crate::meter::Stage;
use crate::retrieve::Doubt;
use crate::stop::{Step, Stop};

/// The step after a first reply that has missed, which `eval` can switch off as it can a rule.
pub const NAMED_ENTITY: &str = "named_entity";
const TOKENS_OF_ONE_UPDATE: usize = 70;

pub(super) struct Writer<'a, 'd> {
    pub dialogue: &'a mut Dialogue<'d>,
    pub setting: Setting<'a>,
}

impl Writer<'_, '_> {
    /// `prompt` is the message with what retrieval has found for it.
    pub async fn write(&mut self, classified: &Classified, prompt: String) -> Step<Attempt> {
        let (Setting { toolbox, grounds, waiting, .. }, asked) = (self.setting, self.setting.grounds.asked);
        toolbox.begin(Stage::Writing);
        // A doubtful number may still be settled by the values that its column has.
        if let Some(doubt) = asked.doubts.iter().find(|doubt| !matches!(doubt, Doubt::Number(..))) {
            return Err(Stop::Say(doubt.question(grounds.language)));
        }
        // The answer to a question of Abiline's own is easily taken for small talk.
        let may_decline = !asked.last_reply.contains('?');
        let (mut messages, pattern) = match classified.request {
            Request::Call(plugin) => return self.call(plugin, classified.log_probability).await,
            Request::Merge => (Vec::new(), grammar::merge()),
            Request::Definition => (opening::schema_examples(), grammar::definitions(&grounds.schema, may_decline)),
            _ => (Vec::new(), grammar::changes(&grounds.schema, may_decline)),
        };
        messages.extend(asked.exchanges.iter().cloned().chain([PromptMessage::User(prompt)]));
        let mut written = self.statements(&messages, &pattern, None).await?;
        if let Request::Merge = classified.request {
            // Its own probability is mostly about which of the two stays, and that is asked again.
            written.log_probability = classified.log_probability;
        }
        if let Some(attempt) = self.by_guard(&written).await? {
            return Ok(attempt);
        }
        let first = Attempt::of(&written, self.setting, self.dialogue).await?;

        let (has_operations, stops) = (!first.operations(waiting).is_empty(), &first.compiled.stops);
        let is_unfounded = stops.iter().any(|(_, stop)| matches!(stop, Stop::Unfounded(_)));
        let has_missed =
            if has_operations { !first.is_trusted } else { is_unfounded || !stops.is_empty() && !written.is_sure() };
        let is_about_rows = matches!(classified.request, Request::Change) || is_unfounded;
        let narrow =
            grammar::update_of(&grounds.hints.entities, &grounds.schema).filter(|_| has_missed && is_about_rows);
        let Some(narrow) = narrow.filter(|_| toolbox.rules.is_on(NAMED_ENTITY)) else { return Ok(first) };
        match self.of_named_entity(&messages, &narrow, &first).await {
            Err(failed @ Stop::Failed(_)) => Err(failed),
            second => Ok(second.unwrap_or(first)),
        }
    }

    async fn statements(
        &mut self,
        messages: &[PromptMessage],
        pattern: &Json,
        max_tokens: Option<usize>,
    ) -> Step<Written> {
        // A pasted list needs a statement for each of its lines.
        let usual = 120 + 8 * words(&self.setting.grounds.asked.message).len();
        Ok(self.dialogue.continue_from(messages, pattern, max_tokens.unwrap_or(usual)).await?.into())
    }

    /// Turns a statement that touches something guarded to an operation that guards it. With nothing, the statement is
    /// refused in words that name those operations.
    async fn by_guard(&mut self, written: &Written) -> Step<Option<Attempt>> {
        let Setting { toolbox, grounds, reader, waiting, .. } = self.setting;
        let guards = guards_of(&written.statements(grounds.asked), &grounds.schema, reader, toolbox);
        let chosen = route_among(self.dialogue, toolbox, grounds.asked, &guards).await?;
        let Some((Callable::Operation(plugin), log_probability)) = chosen else { return Ok(None) };
        match self.call(plugin, log_probability).await {
            Err(failed @ Stop::Failed(_)) => Err(failed),
            // What leaves out a name or a number of the message is not what was asked for.
            attempt => {
                Ok(attempt.ok().filter(|own| !own.operations(waiting).is_empty() && own.unused(grounds).is_empty()))
            }
        }
    }

    /// The model has chosen it with this probability.
    async fn call(&mut self, plugin: &'static OperationPlugin, log_probability: Option<f64>) -> Step<Attempt> {
        let Setting { grounds, reader, toolbox, .. } = self.setting;
        let arguments = Filler::new(Callable::Operation(plugin), self.dialogue, Finder { grounds, reader }, toolbox)
            .arguments()
            .await?;
        let text = format!("CALL {}", plugin.name);
        let is_trusted = plugin.risk != Risk::High || Written { text: text.clone(), log_probability }.is_sure();
        let (text, action) = (format!("{text} {}", arguments.said), Some(Action::Call(plugin, arguments.given)));
        Attempt::compile(vec![Part { text, written: None, action }], Vec::new(), is_trusted, self.setting).await
    }

    /// A small model takes news about an entity for a new row or a deletion. Told of that, it keeps to its statement, so
    /// it is asked anew and may only update that entity.
    async fn of_named_entity(&mut self, messages: &[PromptMessage], pattern: &Json, first: &Attempt) -> Step<Attempt> {
        self.setting.toolbox.begin(Stage::Correcting);
        let written = self.statements(messages, pattern, Some(TOKENS_OF_ONE_UPDATE)).await?;
        if let Some(attempt) = self.by_guard(&written).await? {
            return Ok(attempt);
        }
        let (second, grounds) = (Attempt::of(&written, self.setting, self.dialogue).await?, self.setting.grounds);
        let is_whole = second.unused(grounds).len() <= first.unused(grounds).len().max(1);
        let is_better = is_whole && second.is_trusted && !second.operations(self.setting.waiting).is_empty();
        if is_better { Ok(second) } else { Err(Stop::Lost) }
    }
}
