//! The opening that every prompt of a change shares: the database's tables, and then examples.
//!
//! A small model has seen far more SQL than any other way of naming a request, so it is asked for that. The opening has
//! no stored value, so a local model need not read it again after a change.

use abiline_engine::internal::OperationPlugin;
use abiline_llm::PromptMessage;
use abiline_sql::{Schema, Verb};
use jiff::civil::Date;

use crate::dialogue::{NONE, pair};
use crate::retrieve::{Tables, plain_tables};
use crate::tools::Toolbox;

/// How many of its own examples an operation is shown with, if SQL has no word for it.
const EXAMPLES_EACH: usize = 2;

/// How a statement for an operation begins.
pub(super) fn opening_words(plugin: &OperationPlugin) -> String {
    Verb::of(plugin).map_or_else(|| format!("CALL {}", plugin.name), |verb| verb.opening().to_owned())
}

/// A file has a line for each request, and then one for its answer.
fn pairs(file: &str) -> Vec<[PromptMessage; 2]> {
    let lines: Vec<&str> = file.lines().filter(|line| !line.is_empty()).collect();
    lines.chunks_exact(2).map(|lines| pair((lines[0], lines[1]))).collect()
}

/// They stand right before a request to change the schema, which is too rare for a place in the opening.
pub(super) fn schema_examples() -> Vec<PromptMessage> {
    pairs(include_str!("schema_examples.txt")).concat()
}

/// Requests for an operation that SQL has no word for, each with its answer.
fn calls_of(plugin: &OperationPlugin) -> Vec<[PromptMessage; 2]> {
    let requests = (plugin.examples)().into_iter().filter(|example| example.succeeds()).map(|each| each.request);
    let requests = requests.take(EXAMPLES_EACH).chain(plugin.description().lines().next());
    requests.map(|request| pair((request, &opening_words(plugin)))).collect()
}

pub(super) fn start() -> PromptMessage {
    PromptMessage::System("Translate each request into SQL, or none if it asks for nothing.".to_owned())
}

/// Without quotes around a name such as `order`, which a small model does not write.
pub(super) fn shown_tables(schema: &Schema) -> String {
    plain_tables(schema.shown(), schema).replace('"', "")
}

pub(super) fn opening(toolbox: &Toolbox<'_>, tables: &Tables, today: Date) -> Vec<PromptMessage> {
    let shown = match tables {
        Tables::All(schema) => shown_tables(schema),
        Tables::Named(names) => names.join(", "),
    };
    let database = format!(
        "The database is this one, in SQLite:\n\n{shown}\n\nSet only what the request says. If it is unclear, write ASK \
         and a question. Today is {}.",
        today.strftime("%A, %F")
    );
    let mut examples = pairs(include_str!("examples.txt"));
    let calls = toolbox
        .operations
        .iter()
        .filter(|plugin| plugin.plugin.is_none() && Verb::of(plugin).is_none())
        .flat_map(|plugin| calls_of(plugin));
    let tools = toolbox.server_tools().into_iter().filter_map(|tool| tool.example).map(pair);
    // Spread among the others, since a small model leans towards what it has seen last.
    let count = examples.len();
    for (place, example) in calls.chain(tools).enumerate() {
        examples.insert((2 + 3 * place) % count, example);
    }
    let tables = [PromptMessage::User(database), PromptMessage::Assistant(format!("\"{NONE}\""), Vec::new())];
    [start()].into_iter().chain(tables).chain(examples.concat()).collect()
}
