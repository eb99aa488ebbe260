//! Reading stored values: a bounded sample of each type, and then by index what a message or a statement names.

use std::collections::HashSet;
use std::time::Duration;

use crate::{Column, Place, Role, Schema, Stored, fold};
use abiline_engine::internal::{ServerDraft, unless_refused};
use abiline_engine::{EntityType, Kind, Query, Result, Value, View};
use futures_util::future::try_join_all;

pub(super) const SAMPLE_ROWS: usize = 2_000;
const SAMPLE_TIME: Duration = Duration::from_secs(10);
/// Longer text is prose, which nobody names whole.
pub(super) const MAX_VALUE_BYTES: usize = 200;
pub(super) const PER_LOOKUP: usize = 30;

pub(super) struct Sample<'a> {
    pub entity_type: &'a EntityType,
    pub rows: Vec<View>,
}

fn some(mut query: Query, limit: usize) -> Query {
    (query.sample, query.limit) = (true, limit);
    query
}

impl<'a> Sample<'a> {
    pub async fn read(reader: &ServerDraft, entity_type: &'a EntityType) -> Result<Self> {
        let mut paths = vec!["_parent.entity_type".to_owned(), "_parent.reference".to_owned()];
        for definition in &entity_type.definitions {
            let parts: &[&str] = match definition.kind {
                Kind::Reference if definition.formula.is_none() => &["entity_type", "reference"],
                _ => &["string", "number", "language"],
            };
            paths.extend(parts.iter().map(|part| format!("{}.{part}", definition.name)));
        }
        paths.retain(|path| path.matches('.').count() == 1 && !path.starts_with(['$', '.']));
        let mut scan = reader.scan(&[some(Query::of_type(&entity_type.name), SAMPLE_ROWS)], &paths, SAMPLE_TIME);
        let mut rows = Vec::new();
        while let Some(batch) = scan.next().await? {
            rows.extend(batch);
        }
        // In one order whatever index was used, so that the prompt stays the same.
        rows.sort_by_key(View::id);
        Ok(Self { entity_type, rows })
    }

    pub fn is_whole(&self) -> bool {
        self.rows.len() < SAMPLE_ROWS
    }

    /// The names of the types that a property refers to, oldest first.
    pub fn targets(&self, property: &str) -> Vec<&str> {
        let mut known = HashSet::new();
        let all = self.rows.iter().flat_map(|row| row.values(property)).filter_map(|v| v.entity_type.as_deref());
        all.filter(|name| !EntityType::is_reserved(name) && known.insert(*name)).collect()
    }
}

/// Adds the rows' values to those that it knows, and returns how many they had.
pub(super) fn learn<'v>(column: &mut Column, rows: impl IntoIterator<Item = &'v View>) -> usize {
    let mut known: HashSet<String> = column.values.iter().map(|value| value.text.clone()).collect();
    let text_of = |value: &Value| {
        value.reference.map(|id| id.to_string()).or(value.string.clone()).or(value.number.map(|_| value.to_string()))
    };
    let mut count = 0;
    for values in rows.into_iter().map(|row| row.values(&column.property)) {
        for (text, value) in
            values.iter().filter(|value| !value.carries_roles()).filter_map(|value| Some((text_of(value)?, value)))
        {
            count += 1;
            if text.len() <= MAX_VALUE_BYTES && known.insert(text.clone()) {
                let others = values.iter().filter(|other| !column.is_list && other.language != value.language);
                column.values.push(Stored {
                    folded: fold(&text),
                    text,
                    translations: others.filter_map(text_of).collect(),
                });
            }
        }
    }
    count
}

async fn learn_found(
    schema: &mut Schema,
    reader: &ServerDraft,
    queries: impl IntoIterator<Item = Result<Query>>,
) -> Result<()> {
    let queries: Vec<Query> = queries.into_iter().flatten().map(|query| some(query, PER_LOOKUP)).collect();
    let find = async |query: &Query| unless_refused(reader.find(query).await);
    let pages = try_join_all(queries.iter().map(find).collect::<Vec<_>>()).await?;
    let found: Vec<View> = pages.into_iter().flatten().flat_map(|page| page.entities).collect();
    for table in schema.tables.iter_mut().filter(|table| !table.is_whole) {
        let rows: Vec<&View> = found.iter().filter(|row| row.type_name() == table.name).collect();
        let texts = table.columns.iter_mut().filter(|c| c.is_text() && !matches!(c.role, Role::Reference(_)));
        texts.for_each(|column| column.seen += learn(column, rows.iter().copied()));
    }
    Ok(())
}

pub(super) async fn look_up_names(
    schema: &mut Schema,
    reader: &ServerDraft,
    names: &[String],
    searches: &[String],
) -> Result<()> {
    if schema.tables.iter().all(|table| table.is_whole) {
        return Ok(());
    }
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let mut queries = vec![Query::default().filter_any("name.string.in", &names)];
    queries.extend(searches.iter().map(|words| Query::default().search(words)));
    learn_found(schema, reader, queries).await
}

pub(super) async fn look_up_value(schema: &mut Schema, reader: &ServerDraft, place: Place, text: &str) -> Result<()> {
    let (pattern, folded) = (regex::escape(text.trim()), fold(text));
    let tests =
        [("eq", text.to_owned()), ("regex", format!(r"/^\s*{pattern}\s*$/i")), ("regex", format!("/{pattern}/i"))];
    for (test, operand) in tests {
        let (table, column) = (&schema.tables[place.0], schema.column(place));
        if table.is_whole || column.values.iter().any(|own| own.text == text || test != "eq" && own.folded == folded) {
            break;
        }
        // No index serves a pattern. What it finds in a searchable property, the search index finds too.
        let definition = reader.entity_type(&table.name).ok().and_then(|own| own.definition(&column.property));
        let is_narrowed = test == "regex" && definition.is_some_and(|definition| definition.search);
        let all = Query::of_type(&table.name);
        let candidates = if is_narrowed { all.clone().search(text).unwrap_or(all) } else { all };
        let query = candidates.filter(&format!("{}.string.{test}", column.property), &operand);
        learn_found(schema, reader, [query]).await?;
    }
    Ok(())
}
