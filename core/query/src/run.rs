//! One statement: checked, given the rows that it needs, and run within its limits.

use std::sync::{Arc, Weak};
use std::time::Duration;

use abiline_engine::internal::{Language, ServerDraft};
use abiline_engine::{Error, ErrorKind, Result, View};
use jiff::tz::TimeZone;
use rusqlite::types::Value;
use rusqlite::{Connection, Statement, params_from_iter};
use serde_json::Value as Json;
use tokio::sync::Semaphore;
use tokio::time::timeout;

use crate::guard::{self, explain, over_limit};
use crate::probe::{self, Need};
use crate::result::Table;
use crate::tables::{Column, Layout, quoted};

/// More is refused and not cut, because an aggregate of a part would be wrong.
const MAX_FETCHED: usize = 2_000_000;
static RUNNING: Semaphore = Semaphore::const_new(4);

pub type Arguments = serde_json::Map<String, Json>;

/// How one caller's statements are run.
#[derive(Debug, Clone)]
pub struct Sql {
    /// Decides the day and the month of an instant, and what `'now'` is.
    pub zone: TimeZone,
    /// Decides which value of a multilingual property is shown.
    pub language: Language,
    pub time_limit: Duration,
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Error::new(ErrorKind::Fault, "The statement failed"))?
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
        let busy = || Error::new(ErrorKind::Unavailable, "Too many statements are running; try again shortly");
        let place = timeout(self.time_limit, RUNNING.acquire()).await.ok().and_then(Result::ok).ok_or_else(busy)?;
        // SQLite stops once this is dropped: at the time limit, or when the client leaves.
        let waiting = Arc::new(());
        let work = async {
            let (layouts, text, waiting) = (Layout::all(reader.catalogue()), sql.to_owned(), Arc::downgrade(&waiting));
            let now = self.zone.to_datetime(reader.now());
            let (mut connection, needs) = {
                let arguments = arguments.clone();
                blocking(move || prepare(&text, &arguments, &layouts, now, waiting)).await?
            };
            let mut fetched = 0;
            for need in needs.into_iter().filter(|_| with_rows) {
                connection = self.load(reader, connection, Arc::new(need), &mut fetched).await?;
            }
            let (sql, arguments) = (sql.to_owned(), arguments.clone());
            blocking(move || {
                let _place = place;
                connection
                    .pragma_update(None, "query_only", true)
                    .and_then(|()| Table::read(bind(&connection, &sql, &arguments)?, sql))
                    .map_err(explain)
            })
            .await
        };
        let too_slow = |_| over_limit(format!("The statement ran for over {} s", self.time_limit.as_secs()));
        timeout(self.time_limit, work).await.map_err(too_slow)?
    }

    async fn load(
        &self,
        reader: &ServerDraft,
        mut connection: Connection,
        need: Arc<Need>,
        fetched: &mut usize,
    ) -> Result<Connection> {
        if let Some(ids) = &need.ids {
            let mut named = Vec::new();
            for &id in ids {
                match reader.entity(id).await {
                    Err(error) if error.is_storage() => return Err(error),
                    found => named.extend(found.ok().filter(|entity| entity.type_name() == need.table)),
                }
            }
            return self.insert(&connection, &need, &named).map(|()| connection).map_err(explain);
        }
        let paths: Vec<String> = need.columns.iter().flat_map(Column::paths).collect();
        let mut batches = reader.scan(&need.alternatives, &paths, self.time_limit);
        while let Some(batch) = batches.next().await? {
            *fetched += batch.len();
            if *fetched > MAX_FETCHED {
                return Err(over_limit(format!("The statement needs over {MAX_FETCHED} rows")));
            }
            let (this, need) = (self.clone(), Arc::clone(&need));
            connection =
                blocking(move || this.insert(&connection, &need, &batch).map(|()| connection).map_err(explain)).await?;
        }
        blocking(move || {
            if need.columns.iter().any(|column| column.name == "_id") {
                let index =
                    format!("CREATE INDEX {} ON {} (_id)", quoted(&format!("{} id", need.table)), quoted(&need.table));
                connection.execute_batch(&index).map_err(explain)?;
            }
            Ok(connection)
        })
        .await
    }

    fn insert(&self, connection: &Connection, need: &Need, entities: &[View]) -> rusqlite::Result<()> {
        let names: Vec<String> = need.columns.iter().map(|column| quoted(&column.name)).collect();
        let values = match names.len() {
            0 => "DEFAULT VALUES".to_owned(),
            count => format!("({}) VALUES ({})", names.join(","), vec!["?"; count].join(",")),
        };
        let transaction = connection.unchecked_transaction()?;
        let mut statement = connection.prepare(&format!("INSERT INTO {} {values}", quoted(&need.table)))?;
        for entity in entities {
            let cells = need.columns.iter().map(|column| column.cell(entity, &self.zone, self.language));
            statement.execute(params_from_iter(cells))?;
        }
        transaction.commit()
    }
}

fn prepare(
    sql: &str,
    arguments: &Arguments,
    layouts: &[Layout],
    now: jiff::civil::DateTime,
    waiting: Weak<()>,
) -> Result<(Connection, Vec<Need>)> {
    let mut connection = guard::open(layouts).map_err(explain)?;
    crate::clock::install(&connection, now).map_err(explain)?;
    connection.progress_handler(1_000, Some(move || waiting.strong_count() == 0)).map_err(explain)?;
    let reads = guard::inspect(&mut connection, sql, layouts)?;
    // The planner tells of constants only. SQLite can write the values into the text, but may round a fraction.
    let spelt = bind(&connection, sql, arguments).map_err(explain)?.expanded_sql().filter(|_| {
        arguments.values().filter_map(Json::as_f64).all(|number| number.fract() == 0.0 && number.abs() < 1e15)
    });
    Ok((connection, probe::needs(spelt.as_deref().unwrap_or(sql), layouts, &reads)))
}

fn bind<'c>(connection: &'c Connection, sql: &str, arguments: &Arguments) -> rusqlite::Result<Statement<'c>> {
    let mut statement = connection.prepare(sql)?;
    for place in 1..=statement.parameter_count() {
        let name = statement.parameter_name(place).unwrap_or("?");
        let value =
            match arguments.get(&name[1..]).ok_or_else(|| rusqlite::Error::InvalidParameterName(name.to_owned()))? {
                Json::String(text) => Value::from(text.clone()),
                Json::Bool(truth) => (*truth).into(),
                other => other.as_i64().map(Value::from).or(other.as_f64().map(Value::from)).unwrap_or(Value::Null),
            };
        statement.raw_bind_parameter(place, value)?;
    }
    Ok(statement)
}
