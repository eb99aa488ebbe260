//! One person's access to an outside database, for one request.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::time::Duration;

use abiline_engine::{Id, Result, async_trait};
use sqlparser::tokenizer::Token;
use tokio::sync::{Mutex, OwnedSemaphorePermit};
use tokio::time::timeout;

use super::address::Address;
use super::driver::Driver;
use super::functions::is_harmless;
use super::grant::{Grant, Withheld};
use super::lineage::Lineage;
use super::local_time::LocalTime;
use super::tokens::tokenize;
use super::{catalogue, guard, mysql, postgres, postgres_catalogue, sqlite};
use crate::dialect::Dialect;
use crate::refusal::Refusal;
use crate::result::{ResultLimit, Table};
use crate::slots;
use crate::source::{Arguments, Rows, Source, Sql, TableInfo};

/// How much longer than its own time limit a server is waited for.
const GRACE: Duration = Duration::from_secs(1);

pub struct ExternalSource {
    name: String,
    /// Held for as long as the connection is, so that Abiline cannot use up those that the database allows.
    _slot: Vec<OwnedSemaphorePermit>,
    dialect: Dialect,
    driver: Box<dyn Driver>,
    tables: Vec<TableInfo>,
    withheld: Vec<Withheld>,
    /// In lower case, the names that only hidden tables and columns have.
    hidden_names: HashSet<String>,
    /// For each time zone that MySQL has been asked about, whether it lacks it.
    lacks_zone: Mutex<HashMap<String, bool>>,
}

/// Those of the tables, and of the granted ones' columns.
fn names<'t>(tables: impl Iterator<Item = &'t TableInfo>, granted: &[String]) -> HashSet<String> {
    let granted: HashSet<&String> = granted.iter().collect();
    let own = |table: &'t TableInfo| {
        let columns = if granted.contains(&table.name) { &table.columns[..] } else { &[] };
        columns.iter().map(|column| &column.name).chain(&table.path).chain([&table.name])
    };
    tables.flat_map(own).map(|name| name.to_lowercase()).collect()
}

impl ExternalSource {
    /// Connects, and reads every table that the account can. `name` is the source's in Abiline's `database`.
    pub async fn open(address: Address, database: &str, name: &str, person: Option<Id>, sql: &Sql) -> Result<Self> {
        let dialect = address.dialect();
        let driver: Box<dyn Driver> = match address {
            Address::File(path) => Box::new(sqlite::Sqlite(path)),
            Address::Server(server) if dialect == Dialect::Postgres => Box::new(postgres::Postgres::new(server)),
            Address::Server(server) => Box::new(mysql::MySql::new(server)),
        };
        let _slot = slots::take(database, Some(name), person, sql.time_limit).await?;
        let (name, statements) = (name.to_owned(), driver.statements());
        let mut source = Self {
            name,
            _slot,
            dialect,
            driver,
            tables: Vec::new(),
            withheld: Vec::new(),
            hidden_names: HashSet::new(),
            lacks_zone: Mutex::default(),
        };
        let settings = Sql { result_limit: ResultLimit::FOR_A_FILE, ..sql.clone() };
        let columns = source.query(&settings, statements.columns).await?;
        source.tables = catalogue::read(&columns, &source.query(&settings, statements.foreign_keys).await?);
        Ok(source)
    }

    /// With only what is granted, and shows nothing that is hidden.
    pub async fn narrowed(self, grant: &Grant<'_>, sql: &Sql) -> Result<Self> {
        let lineage = if grant.hidden_columns.is_empty() { Lineage::default() } else { self.lineage(sql).await? };
        let (all, (tables, withheld)) = (names(self.tables.iter(), grant.tables), grant.apply(self.tables, &lineage));
        Ok(Self { hidden_names: &all - &names(tables.iter(), grant.tables), tables, withheld, ..self })
    }

    async fn lineage(&self, sql: &Sql) -> Result<Lineage> {
        let settings = Sql { result_limit: ResultLimit::FOR_A_FILE, ..sql.clone() };
        let rows = self.query(&settings, self.driver.statements().lineage).await?;
        if rows.truncated {
            return Err(Refusal::unavailable("has too many views to tell which of them read a hidden column").into());
        }
        Ok(Lineage::read(self.dialect, &rows, self.tables.iter().map(|table| table.name.to_lowercase())))
    }

    pub fn withheld(&self) -> &[Withheld] {
        &self.withheld
    }

    /// Whether a table's name, or some SQL, has the name of something that is not granted.
    pub fn is_hidden_in(&self, table: &str, sql: &str) -> bool {
        let words = tokenize(self.dialect, sql, true).unwrap_or_default().into_iter();
        let words = words.filter_map(|token| if let Token::Word(word) = token { Some(word.value) } else { None });
        let words = words.filter(|word| !is_harmless(self.dialect, &word.to_lowercase()));
        words.chain([table.to_owned()]).any(|name| self.hidden_names.contains(&name.to_lowercase()))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the account could change anything, if Abiline's own two guards failed.
    pub async fn account_can_write(&self, settings: &Sql) -> Result<bool> {
        self.in_time(settings, self.driver.can_write(settings)).await
    }

    /// For a statement of Abiline's own, or one that has passed the guard.
    async fn query(&self, settings: &Sql, sql: &str) -> Result<Table> {
        self.in_time(settings, self.driver.query(settings, sql)).await
    }

    async fn in_time<T>(&self, settings: &Sql, work: impl Future<Output = Result<T>>) -> Result<T> {
        let limit = settings.time_limit;
        let (patience, refusal) = match self.dialect {
            Dialect::Sqlite => (limit, Refusal::too_slow(limit)),
            _ => (limit + GRACE, Refusal::unavailable("does not answer")),
        };
        timeout(patience, work).await.unwrap_or_else(|_| Err(refusal.into()))
    }

    /// Only where the server cannot work it out itself.
    async fn local_time(&self, settings: &Sql, sql: &str) -> Result<Option<LocalTime>> {
        let time = LocalTime::new(&settings.zone);
        if self.dialect != Dialect::MySql || !time.has_changes() && !sql.to_lowercase().contains("convert_tz") {
            return Ok(None);
        }
        let (mut known, zone) = (self.lacks_zone.lock().await, settings.zone_name());
        if !known.contains_key(zone) {
            let answer = self.query(settings, &mysql::lacks_zone(settings)).await?;
            known.insert(zone.to_owned(), answer.rows.first().is_some_and(|row| row[0] == 1));
        }
        Ok(known[zone].then_some(time))
    }

    /// PostgreSQL reads `t.f` as the call `f(t)` where `t` has no such column.
    async fn refuse_calls(&self, settings: &Sql, fields: &guard::Fields) -> Result<()> {
        if self.dialect != Dialect::Postgres || fields.of_rows.is_empty() && fields.of_values.is_empty() {
            return Ok(());
        }
        match self.query(settings, &postgres_catalogue::calls_among(fields)).await?.rows.first() {
            Some(row) => Err(Refusal::not_known(format!("the function {}", Table::text(&row[0]))).into()),
            None => Ok(()),
        }
    }
}

#[async_trait]
impl Source for ExternalSource {
    fn dialect(&self) -> Dialect {
        self.dialect
    }

    fn tables(&self) -> Cow<'_, [TableInfo]> {
        Cow::Borrowed(&self.tables)
    }

    async fn run(&self, settings: &Sql, sql: &str, arguments: &Arguments, rows: Rows) -> Result<Table> {
        let (dialect, local_time) = (self.dialect, self.local_time(settings, sql).await?);
        let scope = guard::Scope { dialect, tables: &self.tables, withheld: &self.withheld, local_time, rows };
        let checked = scope.check(sql, arguments)?;
        self.refuse_calls(settings, &checked.fields).await?;
        Ok(Table { sql: sql.to_owned(), ..self.query(settings, &checked.sql).await? })
    }
}
