//! The opening that every prompt shares.
//!
//! A small model has seen far more SQL than any other way of naming a change, so it is asked for that. What it writes
//! is never run: it is a choice among what code has found, in words that the model knows.

use abiline_llm::Turn;
use serde_json::json;

use super::shape::{Form, Shape};

pub(super) const LOOK_UP: &str = "SELECT";
pub(super) const CHAT: &str = "none";
/// How many of its own examples an operation is shown with, if SQL has no word for it.
const EXAMPLES_EACH: usize = 2;

const EXAMPLES: [(&str, &str); 16] = [
    ("We got a new book, Walden by Thoreau", "INSERT INTO book (name, author) VALUES ('Walden', 'Thoreau')"),
    ("Emma is lost", "UPDATE book SET status = 'lost'"),
    ("Each book should have a page count as well", "ALTER TABLE book ADD page_count INTEGER"),
    ("We want to manage meeting rooms, with a name and a floor", "CREATE TABLE meeting_room"),
    ("Show the invoices over 100", "SELECT name FROM invoice WHERE total > 100"),
    ("Dracula was a joy to read", CHAT),
    ("Clear the year of Emma", "REMOVE year FROM 'Emma'"),
    ("Bill Eva Editor on 2 May", "INSERT INTO invoice (customer, issued) VALUES ('Eva Editor', '2 May')"),
    (
        "Invoices need a field for whether they were mailed, and a memo",
        "ALTER TABLE invoice ADD mailed BOOLEAN, ADD memo TEXT",
    ),
    ("Add Ezra Pound to the authors of Ulysses", "UPDATE book SET author = 'Ezra Pound'"),
    ("Create a type for loans", "CREATE TABLE loan"),
    ("Good morning, thanks", CHAT),
    ("Ulysses no longer has the tag classic", "REMOVE 'classic' FROM 'Ulysses'"),
    ("what we billed each customer", "SELECT SUM(total) FROM invoice GROUP BY customer"),
    ("Add a folder called Travel", "INSERT INTO folder (name) VALUES ('Travel')"),
    ("Eva Editor takes care of Fiction from now on", "UPDATE folder SET keeper = 'Eva Editor'"),
];

pub(super) fn opening(shapes: &[Shape]) -> Vec<Turn> {
    let mut examples = EXAMPLES.to_vec();
    let own = shapes.iter().filter(|shape| shape.form() == Form::Other).flat_map(|shape| {
        let requests = (shape.plugin.examples)().into_iter().filter(|example| example.succeeds());
        requests.take(EXAMPLES_EACH).map(|example| (example.request, shape.label()))
    });
    // Spread among the others, since a small model leans towards what it has seen last.
    for (place, example) in own.enumerate() {
        examples.insert((3 + 5 * place) % EXAMPLES.len(), example);
    }
    let pair = |(request, answer): (&str, &str)| {
        [Turn::User(request.to_owned()), Turn::Assistant(json!(answer).to_string(), Vec::new())]
    };
    let system = Turn::System("Translate each request into SQL, or none if it asks for nothing.".to_owned());
    [system].into_iter().chain(examples.into_iter().flat_map(pair)).collect()
}
