//! The entities as a source: a statement gets the rows that it needs, as the caller sees them, and runs in a sandbox.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use abiline_engine::internal::{Scan, ServerDraft, is_protected, last_edits_in_detail};
use abiline_engine::{Catalogue, Definition, EntityType, Query, Result, View, async_trait};
use tokio::time::timeout;

use crate::conditions;
use crate::dialect::Dialect;
use crate::fetched::{Batch, Wanted};
use crate::refusal::Refusal;
use crate::result::Table;
use crate::sandbox::{Reply, Request, Sandbox};
use crate::slots;
use crate::source::{Arguments, ColumnInfo, Rows, Source, Sql, TableInfo};
use crate::statement::Statement;
use crate::tables::{
    CHANGED, CHANGED_BY, CHANGED_EVER_BY, CHANGED_PROPERTIES, CHANGES, Column, Layout, holds_list, is_usable,
    local_time,
};

/// More is refused and not cut, because an aggregate of a part would be wrong.
const MAX_FETCHED: usize = 2_000_000;

/// The types that hold the database's own data, by name.
pub fn data_types(catalogue: &Catalogue) -> Vec<&EntityType> {
    let is_data = |each: &&EntityType| !EntityType::is_reserved(&each.name) && is_usable(&each.name);
    let mut types: Vec<_> = catalogue.types().filter(is_data).collect();
    types.sort_by_key(|each| each.name.to_lowercase());
    types.dedup_by_key(|each| each.name.to_lowercase());
    types
}

/// Whether a word of the statement is one of these lower-case names. It may as well be SQL's own word, or the name of
/// another type's property, so only trying the statement tells.
pub fn may_name(sql: &str, names: &HashSet<String>) -> bool {
    sql.to_lowercase().split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| names.contains(word))
}

fn table_info(entity_type: &EntityType) -> TableInfo {
    let column = |definition: &Definition| ColumnInfo {
        name: definition.name.clone(),
        declared: definition.kind.to_string(),
        kind: Some(definition.kind),
        is_list: holds_list(definition),
        comment: None,
        is_key: false,
        references: definition.target_type().map(|target| (target, "_id".to_owned())),
        allowed: definition.set.clone(),
    };
    let EntityType { name, labels, plurals, definitions, .. } = entity_type;
    TableInfo {
        name: name.clone(),
        path: vec![name.clone()],
        labels: labels.iter().chain(plurals).map(|label| label.string.clone()).collect(),
        columns: definitions.iter().filter(|definition| !is_protected(&definition.name)).map(column).collect(),
        ..TableInfo::default()
    }
}

#[async_trait]
impl Source for ServerDraft {
    fn dialect(&self) -> Dialect {
        Dialect::Sqlite
    }

    fn tables(&self) -> Cow<'_, [TableInfo]> {
        data_types(self.catalogue()).into_iter().map(table_info).collect()
    }

    async fn run(&self, settings: &Sql, sql: &str, arguments: &Arguments, rows: Rows) -> Result<Table> {
        let _slot = slots::take(self.database_name(), None, self.caller(), settings.time_limit).await?;
        let (layouts, now) = (Layout::all(self.catalogue()), settings.zone.to_datetime(self.now()));
        let (sql, arguments) = (sql.to_owned(), arguments.clone());
        let statement = Statement { sql, arguments, limit: settings.result_limit, layouts: layouts.clone(), now };
        // Dropped at the time limit, or when the client leaves, and then the sandbox is killed.
        let work = async {
            let (mut sandbox, mut request) = (Sandbox::take()?, Request::Run(statement));
            let mut supply =
                Supply { reader: self.frozen().await?, settings, layouts, scans: HashMap::new(), count: 0 };
            let outcome = loop {
                request = match sandbox.ask(request).await? {
                    Reply::Wants(_) if rows == Rows::None => Request::Rows(None),
                    Reply::Wants(wanted) => Request::Rows(supply.next(&wanted).await?),
                    Reply::Ended(outcome) => break outcome,
                };
            };
            sandbox.give_back();
            Ok(Table { behind: supply.reader.is_behind(), ..outcome? })
        };
        timeout(settings.time_limit, work).await.map_err(|_| Refusal::too_slow(settings.time_limit))?
    }
}

/// Fetches the rows of one statement, all as they were at one moment.
struct Supply<'a> {
    reader: ServerDraft,
    settings: &'a Sql,
    layouts: Vec<Layout>,
    /// Those that have begun, by their number. One that has nothing more to give is `None`.
    scans: HashMap<usize, Option<Scan>>,
    count: usize,
}

impl Supply<'_> {
    async fn next(&mut self, wanted: &Wanted) -> Result<Batch> {
        let Some(entities) = self.entities(wanted).await? else { return Ok(None) };
        self.count += entities.len();
        if self.count > MAX_FETCHED {
            return Err(Refusal::OverLimit(format!("The statement needs over {MAX_FETCHED} rows")).into());
        }
        let columns: Vec<&Column> =
            wanted.columns.iter().map(|&place| &self.layouts[wanted.table].columns[place]).collect();
        let needs_times = columns.iter().any(|column| column.name == CHANGED);
        let times = if needs_times { self.reader.last_edits(&entities).await? } else { HashMap::new() };
        let needs_details =
            columns.iter().any(|column| [CHANGED_BY, CHANGED_EVER_BY, CHANGED_PROPERTIES].contains(&&*column.name));
        let details = if needs_details { last_edits_in_detail(&self.reader, &entities).await? } else { HashMap::new() };
        let Sql { zone, language, .. } = self.settings;
        let cell = |entity: &View, column: &Column| match column.name.as_str() {
            CHANGED_BY => details.get(&entity.id()).and_then(|edit| edit.by.clone()).into(),
            CHANGED_EVER_BY => {
                details.get(&entity.id()).map(|edit| Vec::from_iter(edit.editors.clone()).join(", ")).into()
            }
            CHANGED_PROPERTIES => details.get(&entity.id()).map(|edit| edit.properties.join(", ")).into(),
            CHANGED => times.get(&entity.id()).map(|&instant| local_time(instant, zone)).into(),
            _ => column.cell(entity, zone, *language),
        };
        Ok(Some(entities.iter().map(|entity| columns.iter().map(|column| cell(entity, column)).collect()).collect()))
    }

    async fn entities(&mut self, Wanted { number, table, columns, conditions }: &Wanted) -> Result<Option<Vec<View>>> {
        let layout = &self.layouts[*table];
        if !self.scans.contains_key(number) {
            let types = match layout.name.as_str() {
                CHANGES => data_types(self.reader.catalogue()).into_iter().map(|each| each.name.as_str()).collect(),
                own => vec![own],
            };
            if let Some(ids) = conditions::ids(conditions) {
                let mut named = self.reader.entities(&ids).await?;
                named.retain(|entity| types.contains(&entity.type_name()));
                self.scans.insert(*number, None);
                return Ok(Some(named));
            }
            let query = |some| {
                Ok(conditions::narrow(
                    Query::default().filter_any("_type.string.in", some)?,
                    &layout.columns,
                    conditions,
                    &self.settings.zone,
                ))
            };
            let queries = types.chunks(conditions::MAX_CHOICES).map(query).collect::<Result<Vec<_>>>()?;
            let paths: Vec<String> = columns.iter().flat_map(|&place| layout.columns[place].paths()).collect();
            self.scans.insert(
                *number,
                (!queries.is_empty()).then(|| self.reader.scan(&queries, &paths, self.settings.time_limit)),
            );
        }
        match self.scans.get_mut(number) {
            Some(Some(scan)) => scan.next().await,
            _ => Ok(None),
        }
    }
}
