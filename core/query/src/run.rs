//! Running a statement for a caller: its slot, its rows and its time limit.

use std::time::Duration;

use abiline_engine::internal::{Language, ServerDraft};
use abiline_engine::{Error, ErrorKind, Result, View};
use jiff::tz::TimeZone;
use serde_json::Value as Json;
use tokio::time::{Instant, timeout};

use crate::probe::Need;
use crate::refusal::Refusal;
use crate::result::{ResultLimit, Table};
use crate::sandbox::Sandbox;
use crate::slots;
use crate::statement::{Arguments, Statement};
use crate::tables::{Column, Layout};

/// More is refused and not cut, because an aggregate of a part would be wrong.
const MAX_FETCHED: usize = 2_000_000;
/// A process that has worked for longer may hold on to much memory, and starting another costs little beside that.
const REUSE_WITHIN: Duration = Duration::from_millis(200);

/// How one caller's statements are run.
#[derive(Debug, Clone)]
pub struct Sql {
    /// Decides the day and the month of an instant, and what `'now'` is.
    pub zone: TimeZone,
    /// Decides which value of a multilingual property is shown.
    pub language: Language,
    pub time_limit: Duration,
    pub result_limit: ResultLimit,
}

impl Sql {
    /// Runs a statement on what the reader can see.
    pub async fn run(&self, reader: &ServerDraft, sql: &str) -> Result<Table> {
        self.run_with(reader, sql, &Arguments::new()).await
    }

    /// With a value bound to each of its parameters, such as `:year`.
    pub async fn run_with(&self, reader: &ServerDraft, sql: &str, arguments: &Arguments) -> Result<Table> {
        self.within_limits(reader, sql, arguments, true).await
    }

    /// Runs it on empty tables, which shows whether it can run at all.
    pub async fn rehearse(&self, reader: &ServerDraft, sql: &str, arguments: &Arguments) -> Result<Table> {
        self.within_limits(reader, sql, arguments, false).await
    }

    async fn within_limits(
        &self,
        reader: &ServerDraft,
        sql: &str,
        arguments: &Arguments,
        with_rows: bool,
    ) -> Result<Table> {
        let busy = |_| Error::new(ErrorKind::Unavailable, "Too many statements are running; try again shortly");
        let _slot =
            timeout(self.time_limit, slots::take(reader.database_name(), reader.caller())).await.map_err(busy)?;
        let (layouts, now) = (Layout::all(reader.catalogue()), self.zone.to_datetime(reader.now()));
        let statement =
            Statement { sql: sql.to_owned(), arguments: arguments.clone(), limit: self.result_limit, layouts, now };
        // Dropped at the time limit, or when the client leaves, and then the sandbox is killed.
        let work = async {
            let (mut sandbox, started) = (Sandbox::take()?, Instant::now());
            let outcome = match sandbox.prepare(statement).await? {
                Ok(needs) => {
                    if with_rows {
                        self.load(&reader.frozen().await?, &needs, &mut sandbox).await?;
                    }
                    sandbox.run().await?
                }
                Err(refusal) => Err(refusal),
            };
            if started.elapsed() < REUSE_WITHIN {
                sandbox.keep_for_reuse();
            }
            Ok(outcome?)
        };
        let too_slow = |_| Refusal::OverLimit(format!("The statement ran for over {} s", self.time_limit.as_secs()));
        timeout(self.time_limit, work).await.map_err(too_slow)?
    }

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
