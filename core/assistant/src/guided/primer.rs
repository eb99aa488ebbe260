//! The opening that every prompt shares: examples, and then the database's tables.
//!
//! A small model has seen far more SQL than any other way of naming a request, so it is asked for that. A statement's
//! first words tell what kind of request it is. Only a `SELECT` is ever run.

use abiline_llm::Turn;
use jiff::civil::Date;
use serde_json::json;

use super::shape::{Form, Shape};
use crate::tools::Service;

pub(super) const QUESTION: &str = "SELECT";
pub(super) const STRUCTURE: &str = "SHOW";
pub(super) const CHAT: &str = "none";
/// How many of its own examples an operation is shown with, if SQL has no word for it.
const EXAMPLES_EACH: usize = 2;
/// A line for each request, and then one for its statement.
const EXAMPLES: &str = include_str!("examples.txt");

fn pair((request, answer): (&str, &str)) -> [Turn; 2] {
    [Turn::User(request.replace(" | ", "\n")), Turn::Assistant(json!(answer).to_string(), Vec::new())]
}

/// The part that is the same for every database.
pub(super) fn examples(shapes: &[Shape]) -> Vec<Turn> {
    let lines: Vec<&str> = EXAMPLES.lines().filter(|line| !line.is_empty()).collect();
    let mut examples: Vec<(&str, &str)> = lines.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect();
    let own = shapes.iter().filter(|shape| shape.form() == Form::Other).flat_map(|shape| {
        let requests = (shape.plugin.examples)().into_iter().filter(|example| example.succeeds());
        requests.take(EXAMPLES_EACH).map(|example| (example.request, shape.label()))
    });
    // Spread among the others, since a small model leans towards what it has seen last.
    let count = examples.len();
    for (place, example) in own.enumerate() {
        examples.insert((3 + 5 * place) % count, example);
    }
    let system = Turn::System("Translate each request into SQL, or none if it asks for nothing.".to_owned());
    [system].into_iter().chain(examples.into_iter().flat_map(pair)).collect()
}

/// What changes most often stands last, because a local model reads again from the first difference on.
pub(super) fn opening(shapes: &[Shape], tables: &str, today: Date, services: &[Service]) -> Vec<Turn> {
    let database = format!(
        "From now on the database is this one, in SQLite:\n\n{tables}\nUse only its tables and columns. Join a table \
         only if you need a column of it, and add no condition that was not asked for. Today is {}.",
        today.strftime("%A, %F")
    );
    let mut turns = examples(shapes);
    turns.extend([Turn::User(database), Turn::Assistant(json!(CHAT).to_string(), Vec::new())]);
    turns.extend(services.iter().filter_map(|service| service.example).flat_map(pair));
    turns
}
