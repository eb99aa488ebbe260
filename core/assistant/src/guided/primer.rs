//! The opening that every prompt of a change shares: examples, and then the database's tables.
//!
//! A small model has seen far more SQL than any other way of naming a request, so it is asked for that. A statement's
//! first words tell what kind of request it is.

use abiline_engine::internal::{Language, OperationPlugin, Translation};
use abiline_engine::{Kind, say};
use abiline_llm::PromptMessage;
use abiline_query::{CHANGES, identifier};
use abiline_sql::{Column, Role, Schema, Table};
use jiff::civil::Date;
use serde_json::json;

use crate::change::Verb;
use crate::dialogue::{NONE, pair};
use crate::retrieve::{Tables, annotated_tables, inert};
use crate::tools::Toolbox;

/// How many of its own examples an operation is shown with, if SQL has no word for it.
const EXAMPLES_EACH: usize = 2;
/// A line for each request, and then one for its answer.
const EXAMPLES: &str = include_str!("examples.txt");

/// How a statement for an operation begins.
pub(super) fn opening_words(plugin: &OperationPlugin) -> String {
    Verb::of(plugin).map_or_else(|| format!("CALL {}", plugin.name), |verb| verb.opening().to_owned())
}

/// Requests for an operation that SQL has no word for, each with its answer.
fn calls_of(plugin: &OperationPlugin) -> Vec<[PromptMessage; 2]> {
    if Verb::of(plugin).is_some() {
        return Vec::new();
    }
    let requests = (plugin.examples)().into_iter().filter(|example| example.succeeds()).map(|each| each.request);
    let requests = requests.take(EXAMPLES_EACH).chain(plugin.description().lines().next());
    requests.map(|request| pair((request, &opening_words(plugin)))).collect()
}

pub(super) fn start() -> PromptMessage {
    PromptMessage::System("Translate each request into SQL, or none if it asks for nothing.".to_owned())
}

/// The part that is the same for every database and every person.
fn examples(operations: &[&OperationPlugin]) -> Vec<PromptMessage> {
    let lines: Vec<&str> = EXAMPLES.lines().filter(|line| !line.is_empty()).collect();
    let mut examples: Vec<[PromptMessage; 2]> = lines.chunks_exact(2).map(|lines| pair((lines[0], lines[1]))).collect();
    let own = operations.iter().filter(|plugin| !plugin.is_for_administrators()).flat_map(|plugin| calls_of(plugin));
    // Spread among the others, since a small model leans towards what it has seen last.
    let count = examples.len();
    for (place, example) in own.enumerate() {
        examples.insert((3 + 7 * place) % count, example);
    }
    [start()].into_iter().chain(examples.into_iter().flatten()).collect()
}

/// Examples on the database's own tables. After the tables, a small model follows these and few of the earlier ones.
fn own_examples(tables: &Tables) -> Vec<(String, String)> {
    let (mut examples, names) = match tables {
        Tables::All(schema) => (own_changes(schema), schema.shown().map(|table| &table.name).collect()),
        Tables::Named(names) => (Vec::new(), Vec::from_iter(names)),
    };
    let (Some(first), Some(last)) = (names.first(), names.last()) else { return examples };
    if matches!(tables, Tables::All(schema) if !schema.is_external) {
        // A model copies the form of the period too. Of two comparisons, it would copy only the first.
        let statement = format!(
            "SELECT type, name, added_at, changed_at FROM {CHANGES} WHERE changed_at \
             BETWEEN DATE('now', 'start of month', '-1 months') AND DATE('now', 'start of month', '-1 days')"
        );
        examples.push(("Which records were edited last month?".into(), statement));
    }
    examples.extend([
        ("Which entity types are there?".into(), "SELECT name FROM sqlite_master".into()),
        (format!("Which fields are recorded for a {first}?"), format!("SELECT name FROM pragma_table_info('{first}')")),
        (format!("How many rows does {last} have?"), format!("SELECT COUNT(*) FROM {}", identifier(last))),
    ]);
    examples
}

/// New rows with few values, a piece of news, and a list of references, for which a model would invent a table of links.
fn own_changes(schema: &Schema) -> Vec<(String, String)> {
    let has_name = |table: &&Table| table.columns.iter().any(|column| column.name == "name" && column.is_writable);
    let mut examples = Vec::from_iter(schema.shown().find(has_name).map(|Table { name, .. }| {
        let statements = format!("INSERT INTO {name} SET name = 'Alpha'; INSERT INTO {name} SET name = 'Beta'");
        (format!("Two new {name} entries, Alpha and Beta"), statements)
    }));
    examples.extend(schema.shown().find(has_name).map(|Table { name, .. }| {
        let request = format!("Beta is a duplicate of Alpha, merge the two | ({name} 'Beta'. {name} 'Alpha')");
        (request, Verb::Merge.opening().to_owned())
    }));
    let columns = schema.shown().filter(has_name).flat_map(|table| table.columns.iter().map(move |own| (table, own)));
    let lists: Vec<_> = columns
        .clone()
        .filter_map(|(table, column)| match column.role {
            Role::Reference(target) if column.is_list => Some((&table.name, column, &schema.tables[target].name)),
            _ => None,
        })
        .collect();
    let mut ticks = columns.filter(|(_, column)| column.kind == Kind::Boolean && column.is_writable);
    examples.extend(ticks.next().map(|(Table { name: table, .. }, Column { name, .. })| {
        let news = format!("good news, Alpha is {} at last", name.replace('_', " "));
        (news, format!("UPDATE {table} SET {name} = TRUE WHERE name = 'Alpha'"))
    }));
    let ways = [("Add Beta to", "ARRAY_APPEND"), ("Take Beta out of", "ARRAY_REMOVE")];
    for ((request, function), (table, Column { name, property, .. }, target)) in ways.iter().zip(lists.iter().cycle()) {
        examples.push((
            format!("{request} the {property} of Alpha | ({target} 'Beta'. {table} 'Alpha')"),
            format!("UPDATE {table} SET {name} = {function}({name}, 'Beta') WHERE name = 'Alpha'"),
        ));
    }
    examples
}

/// What changes most often stands last, because a local model reads again from the first difference on.
pub(super) fn opening(toolbox: &Toolbox<'_>, tables: &Tables, today: Date) -> Vec<PromptMessage> {
    let (operations, admin_tools, language) = (toolbox.operations, toolbox.admin_tools(), toolbox.language);
    let shown = match tables {
        Tables::All(schema) => annotated_tables(schema),
        Tables::Named(names) => names.join(", ") + "\n",
    };
    let database = format!(
        "From now on the database is this one, in SQLite:\n\n{}\nUse only its tables and columns. Join a table \
         only if you need a column of it, and add no condition that was not asked for. In a change, set only what \
         the request says, pick a row by its name alone, and give a reference as a name. Today is {}.",
        shown,
        today.strftime("%A, %F")
    );
    let mut messages = examples(operations);
    messages.extend([PromptMessage::User(database), PromptMessage::Assistant(json!(NONE).to_string(), Vec::new())]);
    messages.extend(own_examples(tables).iter().flat_map(|(request, answer)| pair((request, answer))));
    let for_administrators = operations.iter().filter(|plugin| plugin.is_for_administrators());
    messages.extend(for_administrators.flat_map(|plugin| calls_of(plugin)).flatten());
    messages.extend(admin_tools.iter().filter_map(|tool| tool.example).flat_map(pair));
    if let Tables::All(schema) = tables {
        messages.extend(local_examples(schema, language).iter().flat_map(|(request, answer)| pair((request, answer))));
    }
    messages
}

/// Where the tables have labels in the message's language: those labels, and requests that are worded with them.
fn local_examples(schema: &Schema, language: Language) -> Vec<(String, String)> {
    let has_label = |titles: &[Translation]| titles.iter().any(|own| own.language.as_deref() == Some(language.code()));
    let tables: Vec<&Table> = schema.shown().filter(|table| has_label(&table.titles)).collect();
    let is_plain = |column: &&Column| column.is_writable && column.kind == Kind::Number && column.role == Role::Plain;
    let is_named = |table: &&&Table| table.columns.iter().any(|column| column.name == "name" && column.is_writable);
    let sample = tables.iter().filter(is_named).find_map(|table| Some((table, table.columns.iter().find(is_plain)?)));
    let (Some(last), false) = (tables.last(), language == Language::English) else { return Vec::new() };

    let line = |table: &&Table| {
        let columns = table.columns.iter().filter(|column| has_label(&column.titles) && column.name != "name");
        let labels: Vec<String> =
            columns.map(|column| format!("{:.40} = {}", column.label(language), column.name)).collect();
        inert(&format!("{:.40} = {}: {}", table.label(language), table.name, labels.join(", ")))
    };
    let glossary: Vec<String> = tables.iter().map(line).collect();
    let mut examples =
        vec![(format!("What the tables and columns are called:\n{}", glossary.join("\n")), NONE.to_owned())];
    let request = |id: &str, table: &Table, property: String| {
        inert(&say!(language, id, table = table.label(language), property = property))
    };
    let statements = [
        ("example-define", last, format!("ALTER TABLE {} ADD comment TEXT", last.name)),
        ("example-count", last, format!("SELECT COUNT(*) FROM {}", last.name)),
        ("example-delete", last, format!("DELETE FROM {} WHERE name = 'Beta'", last.name)),
        ("example-define-date", &tables[0], format!("ALTER TABLE {} ADD end_date DATE", tables[0].name)),
    ];
    examples.extend(statements.map(|(id, table, statement)| (request(id, table, String::new()), statement)));
    if let Some((table, column)) = sample {
        let (from, name) = (&table.name, &column.name);
        let statements = [
            ("example-create", format!("INSERT INTO {from} SET name = 'Alpha', {name} = 8")),
            ("example-ask", format!("SELECT name FROM {from} WHERE {name} > 5")),
            ("example-update", format!("UPDATE {from} SET {name} = 12 WHERE name = 'Alpha'")),
        ];
        examples.extend(statements.map(|(id, statement)| (request(id, table, column.label(language)), statement)));
    }
    examples
}
