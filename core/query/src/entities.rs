//! The entities as a source: a statement gets the rows that it needs, as the caller sees them, and runs in a sandbox.

use std::borrow::Cow;

use abiline_engine::internal::{ServerDraft, is_protected};
use abiline_engine::{Catalogue, Definition, EntityType, Result, View, async_trait};
use serde_json::Value as Json;
use tokio::time::timeout;

use crate::dialect::Dialect;
use crate::probe::Need;
use crate::refusal::Refusal;
use crate::result::Table;
use crate::sandbox::Sandbox;
use crate::slots;
use crate::source::{Arguments, ColumnInfo, Rows, Source, Sql, TableInfo};
use crate::statement::Statement;
use crate::tables::{Column, Layout, holds_list, is_usable};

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
        let statement = Statement { sql, arguments, limit: settings.result_limit, layouts, now };
        // Dropped at the time limit, or when the client leaves, and then the sandbox is killed.
        let work = async {
            let mut sandbox = Sandbox::take()?;
            let outcome = match sandbox.prepare(statement).await? {
                Ok(needs) => {
                    if rows == Rows::Stored {
                        settings.load(&self.frozen().await?, &needs, &mut sandbox).await?;
                    }
                    sandbox.run().await?
                }
                Err(refusal) => Err(refusal),
            };
            sandbox.give_back();
            Ok(outcome?)
        };
        timeout(settings.time_limit, work).await.map_err(|_| Refusal::too_slow(settings.time_limit))?
    }
}

impl Sql {
    async fn load(&self, reader: &ServerDraft, needs: &[Need], sandbox: &mut Sandbox) -> Result<()> {
        let mut fetched = 0;
        for (place, need) in needs.iter().enumerate() {
            if let Some(ids) = &need.ids {
                let mut named = Vec::new();
                for &id in ids {
                    match reader.entity(id).await {
                        Err(error) if error.is_storage() => return Err(error),
                        found => named.extend(found.ok().filter(|entity| entity.type_name() == need.table)),
                    }
                }
                sandbox.insert(place, self.rows(need, &named)).await?;
                continue;
            }
            let paths: Vec<String> = need.columns.iter().flat_map(Column::paths).collect();
            let mut batches = reader.scan(&need.queries(), &paths, self.time_limit);
            while let Some(batch) = batches.next().await? {
                fetched += batch.len();
                if fetched > MAX_FETCHED {
                    return Err(Refusal::OverLimit(format!("The statement needs over {MAX_FETCHED} rows")).into());
                }
                sandbox.insert(place, self.rows(need, &batch)).await?;
            }
        }
        Ok(())
    }

    fn rows(&self, need: &Need, entities: &[View]) -> Vec<Vec<Json>> {
        let row = |entity| need.columns.iter().map(|column| column.cell(entity, &self.zone, self.language)).collect();
        entities.iter().map(row).collect()
    }
}
