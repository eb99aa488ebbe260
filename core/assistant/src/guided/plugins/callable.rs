//! An operation or a read tool, with its examples by their likeness to a message.

use abiline_engine::Example;
use abiline_engine::internal::{OperationPlugin, ReadToolPlugin};
use abiline_sql::words;
use serde_json::Value as Json;

use crate::asked::is_like;
use crate::tools::Toolbox;

/// Showing an example that has the message's own words. `eval` switches it off to measure a plugin by its examples.
pub const OWN_EXAMPLE: &str = "own_example";

#[derive(Clone, Copy)]
pub(crate) enum Callable {
    Operation(&'static OperationPlugin),
    ReadTool(&'static ReadToolPlugin),
}

impl Callable {
    /// The turn's read tools, and its operations that belong to an installed plugin.
    pub fn of_applications(toolbox: &Toolbox<'_>) -> Vec<Self> {
        let operations = toolbox.offered().into_iter().filter(|own| own.plugin.is_some()).map(Self::Operation);
        operations.chain(toolbox.offered_read_tools().map(Self::ReadTool)).collect()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Operation(own) => own.name,
            Self::ReadTool(own) => own.name,
        }
    }

    pub fn schema(self) -> &'static Json {
        match self {
            Self::Operation(own) => &own.schema,
            Self::ReadTool(own) => &own.schema,
        }
    }

    /// On one line.
    pub fn description(self) -> String {
        let text = self.schema()["description"].as_str().unwrap_or_default();
        format!("{:.300}", text.replacen("\n\n", ". ", 1).replace('\n', " ").replace(".. ", ". "))
    }

    /// Those that succeed.
    pub fn examples(self, message: &str, toolbox: &Toolbox<'_>) -> Vec<Example> {
        let mut all = match self {
            Self::Operation(own) => (own.examples)(),
            Self::ReadTool(own) => (own.examples)(),
        };
        all.retain(|own| own.succeeds() && (toolbox.rules.is_on(OWN_EXAMPLE) || words(own.request) != words(message)));
        all
    }
}

/// The `count` most like the message, with the closest last, where a model heeds it most. A rare word counts for more.
pub(super) fn closest<T>(all: Vec<T>, request: impl Fn(&T) -> &str, message: &str, count: usize) -> Vec<T> {
    let (said, texts) = (words(message), Vec::from_iter(all.iter().map(|own| words(request(own)))));
    let rarity = |word: &String| 1.0 / texts.iter().filter(|text| text.contains(word)).count() as f64;
    let likeness = |text: &Vec<String>| {
        let shared = text.iter().filter(|word| said.iter().any(|own| is_like(own, word)));
        shared.map(rarity).sum::<f64>() / (text.len().max(1) as f64).sqrt()
    };
    let mut scored: Vec<(f64, T)> = texts.iter().map(likeness).zip(all).collect();
    scored.sort_by(|one, other| other.0.total_cmp(&one.0));
    scored.into_iter().take(count).rev().map(|(_, own)| own).collect()
}
