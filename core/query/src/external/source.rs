//! One person's access to an outside database, for one request.

use std::borrow::Cow;
use std::collections::HashSet;
use std::time::Duration;

use abiline_engine::{Id, Result, async_trait};
use sqlparser::tokenizer::Token;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::timeout;

use super::address::Address;
use super::catalogue::{self, Grant};
use super::driver::Driver;
use super::functions::is_harmless;
use super::tokens::tokenize;
use super::{guard, mysql, postgres, sqlite};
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
    /// Granted tables that cannot be used, each with why.
    withheld: Vec<(String, String)>,
    /// In lower case, the names that only hidden tables and columns have.
    hidden_names: HashSet<String>,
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
        };
        let settings = Sql { result_limit: ResultLimit::FOR_A_FILE, ..sql.clone() };
        let columns = source.query(&settings, statements.columns).await?;
        source.tables = catalogue::read(&columns, &source.query(&settings, statements.foreign_keys).await?);
        Ok(source)
    }

    pub fn narrowed(self, grant: &Grant<'_>) -> Self {
        let (all, (tables, withheld)) = (names(self.tables.iter(), grant.tables), grant.apply(self.tables));
        Self { hidden_names: &all - &names(tables.iter(), grant.tables), tables, withheld, ..self }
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
        let Some(sql) = self.driver.statements().can_write else { return Ok(false) };
        Ok(self.query(settings, sql).await?.rows.first().is_some_and(|row| row[0] == 1))
    }

    /// For a statement of Abiline's own, or one that has passed the guard.
    async fn query(&self, settings: &Sql, sql: &str) -> Result<Table> {
        let limit = settings.time_limit;
        let (patience, refusal) = match self.dialect {
            Dialect::Sqlite => (limit, Refusal::too_slow(limit)),
            _ => (limit + GRACE, Refusal::unavailable("does not answer")),
        };
        timeout(patience, self.driver.query(settings, sql)).await.unwrap_or_else(|_| Err(refusal.into()))
    }

    /// PostgreSQL reads `t.f` as the call `f(t)` where `t` has no such column.
    async fn refuse_calls(&self, settings: &Sql, fields: &guard::Fields) -> Result<()> {
        if self.dialect != Dialect::Postgres || fields.of_rows.is_empty() && fields.of_values.is_empty() {
            return Ok(());
        }
        match self.query(settings, &postgres::calls_among(fields)).await?.rows.first() {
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
        let scope = guard::Scope { dialect: self.dialect, tables: &self.tables, withheld: &self.withheld, rows };
        let checked = scope.check(sql, arguments)?;
        self.refuse_calls(settings, &checked.fields).await?;
        Ok(Table { sql: sql.to_owned(), ..self.query(settings, &checked.sql).await? })
    }
}
