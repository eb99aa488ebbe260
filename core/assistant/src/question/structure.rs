//! Answers about the types and their properties. The model asks for them as it would ask a database's own catalogue.

use abiline_engine::internal::Language;
use abiline_engine::{Catalogue, Definition, EntityType, say};

use crate::check::is_variant;
use crate::retrieve::data_types;
use crate::sql::{Select, Source};
use crate::stop::Step;
use crate::work::Work;

const SYSTEM_TABLES: [&str; 4] = ["sqlite_master", "sqlite_schema", "pragma_table_info", "information_schema"];
const SUBJECTS: [(&str, &str); 2] = [
    (
        "Welche Merkmale hat ein Tier? |  | What does that ask for: the list of fields, the data or none?",
        "the list of fields",
    ),
    ("Welche Kliniken haben wir? |  | What does that ask for: the list of fields, the data or none?", "the data"),
];

/// Nothing unless the statement reads a system table. It describes the types that it names, or else lists them all.
pub(crate) fn describe(statement: &str, catalogue: &Catalogue, language: Language) -> Option<String> {
    let statement = Some(statement.to_lowercase()).filter(|own| own.starts_with("select"))?;
    let (_, rest) = SYSTEM_TABLES.iter().find_map(|table| statement.split_once(&format!("from {table}")))?;
    // A type may itself be called `table` or `name`, as the system tables' columns are.
    let rest = rest.replace("'table'", "");
    let marked = rest.split(['\'', '"', '(', ')']).skip(1).map(str::trim);
    let types = data_types(catalogue);
    let named = marked.filter_map(|name| {
        let alike = types.iter().filter(|each| is_variant(&each.name, name));
        alike.min_by_key(|each| each.name.len().abs_diff(name.len()))
    });
    let mut paragraphs: Vec<String> = named.map(|each| properties(each, language)).collect();
    if paragraphs.is_empty() {
        let labels: Vec<String> = types.iter().map(|each| each.label(language)).collect();
        paragraphs.push(say!(language, "types", names = labels.join(", ")));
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
        Ok(Some(properties(self.reader.entity_type(&self.schema.tables[table].name)?, self.language())))
    }
}

fn properties(entity_type: &EntityType, language: Language) -> String {
    let heading = say!(language, "properties", name = entity_type.label(language));
    entity_type.definitions.iter().fold(heading, |all, own| format!("{all}\n- {}", definition(own, language)))
}

fn definition(definition: &Definition, language: Language) -> String {
    let mut notes = vec![definition.kind.to_string()];
    notes.extend(definition.target_type().map(|target| format!("→ {target}")));
    notes.extend(definition.mandatory.then(|| say!(language, "mandatory")));
    notes.extend((!definition.set.is_empty()).then(|| definition.set.join(" / ")));
    notes.extend(definition.formula.iter().filter(|formula| !formula.is_empty()).map(|formula| format!("= {formula}")));
    format!("{} ({})", language.label(&definition.name, &definition.labels), notes.join(", "))
}
