//! Answers about the types and their properties. The model asks for them as it would ask a database's own catalogue.

use abiline_engine::internal::Language;
use abiline_engine::{Definition, say};
use abiline_query::{ColumnInfo, TableInfo};

use crate::check::is_variant;
use crate::retrieve::Data;
use crate::sql::{Select, Source};
use crate::stop::Step;
use crate::work::Work;

const SYSTEM_TABLES: [&str; 4] = ["sqlite_master", "sqlite_schema", "pragma_table_info", "information_schema"];
const MAX_LISTED: usize = 200;
const SUBJECTS: [(&str, &str); 2] = [
    (
        "Welche Merkmale hat ein Tier? |  | What does that ask for: the list of fields, the data or none?",
        "the list of fields",
    ),
    ("Welche Kliniken haben wir? |  | What does that ask for: the list of fields, the data or none?", "the data"),
];

/// Nothing unless the statement reads a system table. It describes the types that it names, or else lists them all.
pub(crate) fn describe(statement: &str, data: &Data<'_>, language: Language) -> Option<String> {
    let statement = Some(statement.to_lowercase()).filter(|own| own.starts_with("select"))?;
    let (_, rest) = SYSTEM_TABLES.iter().find_map(|table| statement.split_once(&format!("from {table}")))?;
    // A type may itself be called `table` or `name`, as the system tables' columns are.
    let rest = rest.replace("'table'", "");
    let marked = rest.split(['\'', '"', '(', ')']).skip(1).map(str::trim);
    let types = data.tables();
    let named = marked.filter_map(|name| {
        let alike = types.iter().filter(|each| is_variant(&data.name_of(each), name));
        alike.min_by_key(|each| each.name.len().abs_diff(name.len()))
    });
    let mut paragraphs: Vec<String> = named.map(|each| properties(data, each, language)).collect();
    if paragraphs.is_empty() {
        let labels: Vec<String> = types.iter().take(MAX_LISTED).map(|each| label(data, each, language)).collect();
        let names = labels.join(", ") + if types.len() > MAX_LISTED { ", …" } else { "" };
        paragraphs.push(say!(
            language,
            if let Data::Entities(_) = data { "types" } else { "source-tables" },
            names = names
        ));
    }
    Some(paragraphs.join("\n\n"))
}

impl Work<'_, '_> {
    /// Asked what a table has, a model often lists some of its rows. It can tell the two apart when it is asked.
    pub(super) async fn fields_instead(&mut self, select: &Select) -> Step<Option<String>> {
        let is_listing =
            select.filters.is_empty() && select.order.is_empty() && !select.is_grouped() && !select.is_distinct;
        let table =
            select.sources.first().and_then(Source::table).filter(|_| is_listing && self.progress.is_one_question);
        let Some(table) = table else { return Ok(None) };
        if self.pick(&SUBJECTS, "What does that ask for", &["the list of fields", "the data"]).await? != Some(0) {
            return Ok(None);
        }
        let (tables, shown) = (self.data.tables(), &self.schema.tables[table]);
        let info = shown.info.as_ref().or_else(|| TableInfo::find(&tables, &shown.name));
        Ok(info.map(|info| properties(self.data, info, self.language())))
    }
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
