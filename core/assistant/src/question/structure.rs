//! Answers about the types and their properties.

use abiline_engine::internal::Language;
use abiline_engine::{Definition, say};
use abiline_query::{ColumnInfo, TableInfo};
use abiline_sql::{Data, Statement, is_variant};

use crate::asked::Asked;
use crate::dialogue::Dialogue;
use crate::retrieve::tables_by_resemblance;
use crate::stop::Step;

const SYSTEM_TABLES: [&str; 4] = ["sqlite_master", "sqlite_schema", "pragma_table_info", "information_schema"];
const MAX_LISTED: usize = 200;
const SUBJECTS: [(&str, &str); 2] = [
    ("Welche Kliniken haben wir? What does that ask for: the data, the list of fields or none?", "the data"),
    (
        "Welche Merkmale hat ein Tier? What does that ask for: the data, the list of fields or none?",
        "the list of fields",
    ),
];

/// Nothing unless the statement reads a system table. It describes the types that it names, or else lists them all.
pub(crate) fn describe(statement: &str, data: &Data<'_>, language: Language) -> Option<String> {
    let statement = statement.to_lowercase().replace("pragma table_info", "select * from pragma_table_info");
    let statement = Some(statement).filter(|own| own.starts_with("select"))?;
    let (_, rest) = SYSTEM_TABLES.iter().find_map(|table| statement.split_once(&format!("from {table}")))?;
    // A type may itself be called `table` or `name`, as the system tables' columns are.
    let rest = rest.replace("'table'", "");
    let marked = rest.split(['\'', '"', '(', ')']).skip(1).map(str::trim);
    let types = data.tables();
    let named = marked.filter_map(|name| {
        let alike = types.iter().filter(|each| is_variant(&data.name_of(each), name));
        alike.min_by_key(|each| each.name.len().abs_diff(name.len()))
    });
    let paragraphs: Vec<String> = named.map(|each| properties(data, each, language)).collect();
    Some(if paragraphs.is_empty() { list(data, language) } else { paragraphs.join("\n\n") })
}

/// Has the model say which table a message is about, and describes that one or lists them all.
pub(super) async fn ask(
    dialogue: &mut Dialogue<'_>,
    data: &Data<'_>,
    asked: &Asked,
    language: Language,
) -> Step<String> {
    let (tables, message) = (data.tables(), asked.for_model());
    let likeliest =
        tables_by_resemblance(&tables, &[], &message).into_iter().take(MAX_LISTED).map(|(table, _)| Some(table));
    let name = |table: &Option<&TableInfo>| table.map_or_else(|| "all tables".to_owned(), |table| data.name_of(table));
    let question = format!("{message}\n\nWhich table is that about? Give its name, or \"all tables\".");
    let picked = dialogue.choose(&question, &likeliest.chain([None]).collect::<Vec<_>>(), name).await?;
    Ok(picked.map_or_else(|| list(data, language), |table| properties(data, table, language)))
}

/// Asked what a table has, a model often lists its rows. It can tell the two apart when it is asked.
pub(super) async fn fields_instead(
    statement: &str,
    dialogue: &mut Dialogue<'_>,
    data: &Data<'_>,
    asked: &Asked,
    language: Language,
) -> Step<Option<String>> {
    let (statement, tables) = (Statement::parse(statement, data.source().dialect()), data.tables());
    let listed = statement.as_ref().and_then(Statement::listed_table);
    let Some(table) = listed.and_then(|name| tables.iter().find(|own| data.name_of(own).eq_ignore_ascii_case(name)))
    else {
        return Ok(None);
    };
    let (question, subjects) =
        (format!("{} What does that ask for", asked.message), ["the data", "the list of fields"]);
    let picked = dialogue.pick(&SUBJECTS, &question, &subjects).await?;
    Ok((picked == Some(1)).then(|| properties(data, table, language)))
}

fn list(data: &Data<'_>, language: Language) -> String {
    let tables = data.tables();
    let labels: Vec<String> = tables.iter().take(MAX_LISTED).map(|each| label(data, each, language)).collect();
    let names = labels.join(", ") + if tables.len() > MAX_LISTED { ", …" } else { "" };
    say!(language, if let Data::Entities(_) = data { "types" } else { "source-tables" }, names = names)
}

fn label(data: &Data<'_>, table: &TableInfo, language: Language) -> String {
    match data {
        Data::Entities(reader) if let Ok(own) = reader.entity_type(&table.name) => own.label(language),
        _ => table.name.clone(),
    }
}

fn properties(data: &Data<'_>, table: &TableInfo, language: Language) -> String {
    let (heading, lines): (_, Vec<String>) = match data {
        Data::Entities(reader) if let Ok(own) = reader.entity_type(&table.name) => {
            ("properties", own.definitions.iter().map(|each| definition(each, language)).collect())
        }
        _ => ("source-columns", table.columns.iter().map(column).collect()),
    };
    lines
        .iter()
        .fold(say!(language, heading, name = label(data, table, language)), |all, line| format!("{all}\n- {line}"))
}

fn column(column: &ColumnInfo) -> String {
    let mut notes = vec![column.declared.to_lowercase()];
    notes.extend(column.references.iter().map(|(target, _)| format!("→ {target}")));
    notes.extend([column.allowed.join(" / "), column.comment.clone().unwrap_or_default()]);
    notes.retain(|note| !note.is_empty());
    if notes.is_empty() { column.name.clone() } else { format!("{} ({})", column.name, notes.join(", ")) }
}

fn definition(definition: &Definition, language: Language) -> String {
    let mut notes = vec![definition.kind.to_string()];
    notes.extend(definition.target_type().map(|target| format!("→ {target}")));
    notes.extend(definition.mandatory.then(|| say!(language, "mandatory")));
    notes.extend((!definition.set.is_empty()).then(|| definition.set.join(" / ")));
    notes.extend(definition.formula.iter().filter(|formula| !formula.is_empty()).map(|formula| format!("= {formula}")));
    format!("{} ({})", language.label(&definition.name, &definition.labels), notes.join(", "))
}
