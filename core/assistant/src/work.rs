//! What the statements of one guided turn are checked with, and what they have come to so far.

use abiline_engine::internal::{Language, ServerDraft};
use abiline_query::Entry;
use abiline_sql::Schema;

use crate::asked::Asked;
use crate::check::{self, Checker};
use crate::conversation::Conversation;
use crate::dialogue::Dialogue;
use crate::retrieve::{Data, Hints, inert};
use crate::sql::Select;
use crate::stop::Step;
use crate::tools::Toolbox;

pub(crate) struct Work<'a, 'w> {
    pub dialogue: Dialogue<'a>,
    pub toolbox: &'a mut Toolbox<'w>,
    pub reader: &'a ServerDraft,
    /// What questions are about. Changes are about the reader's entities.
    pub data: &'a Data<'a>,
    pub vocabulary: &'a [Entry],
    pub conversation: &'a Conversation,
    pub asked: &'a Asked,
    /// The languages that new labels are given in, besides the person's own.
    pub label_languages: &'a [String],
    pub schema: Schema,
    pub hints: Hints,
    pub progress: Progress,
}

#[derive(Clone, Default)]
pub(crate) struct Progress {
    /// The statement in hand corrects one that failed, so the model may be guessing.
    pub is_second_attempt: bool,
    /// The statement in hand sets a tick or a status of which the message has neither the name nor the value.
    pub has_inference: bool,
    /// The model has taken the message for a change of stored entities.
    pub expects_update: bool,
    pub answers: Vec<String>,
    /// What the person should know of the proposal, and of the parts that are not in it.
    pub remarks: Vec<String>,
    pub created: Vec<Created>,
    /// The names of the types that the proposal defines.
    pub defined: Vec<String>,
    /// The stored texts that the changes replace or are about. A message may name them and want nothing done.
    pub context: Vec<String>,
}

/// An entity that the proposal creates.
#[derive(Clone)]
pub(crate) struct Created {
    pub table: usize,
    pub temp_id: String,
    pub texts: Vec<String>,
}

impl Work<'_, '_> {
    pub fn language(&self) -> Language {
        self.toolbox.language
    }

    /// Ties a query to the schema, and looks up the values that it compares.
    pub async fn resolve(&mut self, select: &mut Select) -> Step<()> {
        Checker::resolve(select, &self.schema)?;
        for (place, text) in check::sought(select, &self.schema) {
            self.data.look_up_value(&mut self.schema, place, &text).await?;
        }
        Ok(())
    }

    /// Has the model say which of these things the message is about.
    pub async fn pick(
        &mut self,
        examples: &[(&str, &str)],
        question: &str,
        names: &[impl AsRef<str> + Sync],
    ) -> Step<Option<usize>> {
        let names = names.iter().map(|name| inert(&format!("{:.60}", name.as_ref()))).collect();
        self.dialogue.pick(examples, &format!("{}\n\n{question}", self.asked.for_model()), names).await
    }

    /// Puts a question about the message to the model.
    pub async fn agrees(&mut self, question: &str) -> Step<bool> {
        self.dialogue.agrees(&format!("{}\n\n{question}", self.asked.for_model())).await
    }
}
