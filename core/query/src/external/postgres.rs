//! PostgreSQL. Values come in the server's own text, which is exact for every type.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use abiline_engine::{Result, async_trait};
use futures_util::TryStreamExt;
use serde_json::Value as Json;
use tokio::net::TcpStream;
use tokio::sync::Mutex;
use tokio::time::timeout;
use tokio_postgres::config::SslMode;
use tokio_postgres::error::SqlState;
use tokio_postgres::tls::MakeTlsConnect;
use tokio_postgres::types::Type;
use tokio_postgres::{CancelToken, Client, Config, SimpleQueryMessage};
use tokio_postgres_rustls::MakeRustlsConnect;
use tokio_util::io::InspectReader;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::address::{Encryption, Server};
use super::driver::{CONNECT_TIME, Driver, Running, Statements};
use super::guard::Fields;
use super::tls;
use crate::dialect::Dialect;
use crate::refusal::Refusal;
use crate::result::{Collector, ResultLimit, Table, decimal_cell, float_cell};
use crate::source::Sql;

/// The driver holds a whole row before it gives it out, and one may have a gigabyte.
const MAX_ROW_BYTES: usize = ResultLimit::FOR_A_FILE.bytes;

const COLUMNS: &str = r"
    WITH t AS MATERIALIZED (
        SELECT c.oid, n.nspname, c.relname, pg_table_is_visible(c.oid) AS is_visible, k.conkey,
            has_table_privilege(c.oid, 'SELECT') AS is_granted,
            (SELECT description FROM pg_description WHERE (objoid, classoid, objsubid) = (c.oid, 'pg_class'::regclass, 0))
        FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        LEFT JOIN pg_constraint k ON k.conrelid = c.oid AND k.contype = 'p'
        WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition AND c.relname NOT LIKE 'pg\_%'
            AND n.nspname NOT LIKE 'pg\_%' AND n.nspname <> 'information_schema' AND has_schema_privilege(n.oid, 'USAGE'))
    SELECT t.nspname, t.relname, t.is_visible, t.description, a.attname,
        format_type(coalesce(nullif(y.typbasetype, 0), y.oid), NULL),
        (SELECT description FROM pg_description WHERE (objoid, classoid, objsubid) = (t.oid, 'pg_class'::regclass, a.attnum)),
        a.attnum = ANY (t.conkey),
        CASE y.typtype WHEN 'e' THEN (SELECT json_agg(enumlabel ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = y.oid) END
    FROM t JOIN pg_attribute a ON a.attrelid = t.oid AND a.attnum > 0 AND NOT a.attisdropped JOIN pg_type y ON y.oid = a.atttypid
    WHERE t.is_granted OR has_column_privilege(t.oid, a.attnum, 'SELECT') ORDER BY t.nspname, t.relname, a.attnum";

const FOREIGN_KEYS: &str = "
    SELECT own.names[1], own.names[2], own.names[3], target.names[1], target.names[2], target.names[3]
    FROM pg_constraint k,
        pg_identify_object_as_address('pg_class'::regclass, k.conrelid, k.conkey[1]) own(type, names),
        pg_identify_object_as_address('pg_class'::regclass, k.confrelid, k.confkey[1]) target(type, names)
    WHERE k.contype = 'f' AND cardinality(k.conkey) = 1 AND k.conparentid = 0";

const CAN_WRITE: &str = "
    SELECT has_database_privilege(current_database(), 'CREATE') OR EXISTS (
        SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE c.relkind IN ('r', 'p', 'v', 'f') AND n.nspname NOT IN ('pg_catalog', 'information_schema')
            AND (has_any_column_privilege(c.oid, 'INSERT, UPDATE') OR has_table_privilege(c.oid, 'DELETE, TRUNCATE')))";

/// A statement that finds those of the fields that could be a call or a cast.
pub(super) fn calls_among(fields: &Fields) -> String {
    let [of_rows, of_values] = [&fields.of_rows, &fields.of_values]
        .map(|names| names.iter().map(|name| Dialect::Postgres.literal(name) + ", ").collect::<String>() + "NULL");
    format!(
        "SELECT proname FROM pg_proc JOIN pg_type t ON t.oid = proargtypes[0] WHERE pronargs - pronargdefaults <= 1
             AND (proname IN ({of_values}) OR proname IN ({of_rows}) AND typtype IN ('c', 'p', 'd'))
         UNION SELECT typname FROM pg_type WHERE typname IN ({of_values}) AND typrelid = 0"
    )
}

pub(super) struct Postgres {
    server: Server,
    idle: Mutex<Option<Connection>>,
}

struct Connection {
    client: Client,
    /// Since the last row.
    bytes_read: Arc<AtomicUsize>,
    _closes_it: DropGuard,
}

fn unreachable() -> Refusal {
    Refusal::unavailable("cannot be reached")
}

async fn socket(server: &Server) -> Result<TcpStream, Refusal> {
    let socket = TcpStream::connect((server.host.as_str(), server.port)).await.map_err(|_| unreachable())?;
    socket.set_nodelay(true).map_err(|_| unreachable())?;
    Ok(socket)
}

fn encryption(server: &Server) -> Result<<MakeRustlsConnect as MakeTlsConnect<TcpStream>>::TlsConnect, Refusal> {
    let mut maker = MakeRustlsConnect::new(tls::config(server)?);
    MakeTlsConnect::<TcpStream>::make_tls_connect(&mut maker, &server.host).map_err(|_| tls::failed())
}

async fn connect(server: &Server) -> Result<Connection, Refusal> {
    let (reading, writing) = socket(server).await?.into_split();
    let (bytes_read, closed) = (Arc::new(AtomicUsize::new(0)), CancellationToken::new());
    let (counted, overflowed, closes_it) = (Arc::clone(&bytes_read), closed.clone(), closed.clone().drop_guard());
    let reading = InspectReader::new(reading, move |bytes| {
        if counted.fetch_add(bytes.len(), Ordering::Relaxed) > MAX_ROW_BYTES {
            overflowed.cancel();
        }
    });
    let mut config = Config::new();
    config.user(&server.user).password(&server.password).dbname(&server.database).application_name("abiline");
    config.ssl_mode(match server.encryption {
        Encryption::Disable => SslMode::Disable,
        Encryption::Prefer => SslMode::Prefer,
        Encryption::Require | Encryption::VerifyFull => SslMode::Require,
    });
    let connected = config.connect_raw(tokio::io::join(reading, writing), encryption(server)?).await;
    let (client, connection) = connected.map_err(|error| match error.code().map(SqlState::code) {
        Some("28000" | "28P01" | "42501") => Refusal::unavailable("has refused the account or its password"),
        Some("3D000") => Refusal::unavailable("has no database of that name"),
        Some("53300") => Refusal::unavailable("has too many connections"),
        None if error.to_string().contains("TLS") => tls::failed(),
        _ => unreachable(),
    })?;
    tokio::spawn(closed.run_until_cancelled_owned(connection));
    Ok(Connection { client, bytes_read, _closes_it: closes_it })
}

async fn cancel(server: Server, token: CancelToken) {
    if let (Ok(socket), Ok(tls)) = (socket(&server).await, encryption(&server)) {
        // If this fails, the server's own timeout ends the statement.
        let _ = token.cancel_query_raw(socket, tls).await;
    }
}

fn cell(text: &str, kind: &Type) -> Json {
    match *kind {
        Type::BOOL => u8::from(text == "t").into(),
        Type::INT2 | Type::INT4 | Type::INT8 | Type::NUMERIC => decimal_cell(text),
        Type::FLOAT4 | Type::FLOAT8 => float_cell(text),
        _ => text.into(),
    }
}

impl Connection {
    async fn query(&self, settings: &Sql, sql: &str) -> Result<Table, tokio_postgres::Error> {
        let zone = Dialect::Postgres.literal(settings.zone.iana_name().unwrap_or("UTC"));
        // Compiling a statement on the catalogue would take far longer than running it.
        let jit = if [COLUMNS, FOREIGN_KEYS].contains(&sql) { "; SET LOCAL jit = off" } else { "" };
        let begin = format!(
            "BEGIN READ ONLY; SET LOCAL statement_timeout = {}; SET LOCAL TimeZone = {zone}; SET LOCAL DateStyle = ISO; \
             SET LOCAL standard_conforming_strings = on; SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = hex{jit}",
            settings.time_limit.as_millis()
        );
        self.client.batch_execute(&begin).await?;
        // This tells the columns' types, and has the server refuse a second statement too.
        let prepared = self.client.prepare(sql).await?;
        let columns = prepared.columns();
        let mut result =
            Collector::new(columns.iter().map(|own| own.name().to_owned()).collect(), settings.result_limit);
        let mut messages = pin!(self.client.simple_query_raw(sql).await?);
        while let Some(message) = messages.try_next().await? {
            self.bytes_read.store(0, Ordering::Relaxed);
            let SimpleQueryMessage::Row(row) = message else { continue };
            let cells =
                columns.iter().enumerate().map(|(place, own)| row.get(place).map(|text| cell(text, own.type_())));
            if !result.add(cells.map(Option::unwrap_or_default).collect()) {
                return Ok(result.table);
            }
        }
        drop(prepared);
        self.client.batch_execute("ROLLBACK").await.map(|()| result.table)
    }

    fn explain(&self, error: &tokio_postgres::Error, settings: &Sql) -> Refusal {
        let Some(refusal) = error.as_db_error() else {
            return match self.bytes_read.load(Ordering::Relaxed) > MAX_ROW_BYTES {
                true => Refusal::OverLimit(format!("A row is over {} MiB", MAX_ROW_BYTES >> 20)),
                false => Refusal::unavailable("has closed the connection"),
            };
        };
        let code = refusal.code().code();
        match (code, code.get(..2).unwrap_or_default()) {
            ("57014", _) => Refusal::too_slow(settings.time_limit),
            ("25006", _) => Refusal::not_read_only("a write"),
            (_, "54") => Refusal::OverLimit(refusal.message().to_owned()),
            (_, "08" | "53" | "57" | "58" | "HV") => Refusal::unavailable("has broken the statement off"),
            _ => Refusal::invalid(refusal.message(), refusal.hint().unwrap_or("the dialect is PostgreSQL's")),
        }
    }
}

impl Postgres {
    pub fn new(server: Server) -> Self {
        Self { server, idle: Mutex::default() }
    }
}

#[async_trait]
impl Driver for Postgres {
    fn statements(&self) -> Statements {
        Statements { columns: COLUMNS, foreign_keys: FOREIGN_KEYS, can_write: Some(CAN_WRITE) }
    }

    async fn query(&self, settings: &Sql, sql: &str) -> Result<Table> {
        let idle = self.idle.lock().await.take().filter(|connection| !connection.client.is_closed());
        let connection = match idle {
            Some(connection) => connection,
            None => timeout(CONNECT_TIME, connect(&self.server)).await.map_err(|_| unreachable())??,
        };
        let running = Running::new(cancel(self.server.clone(), connection.client.cancel_token()));
        match connection.query(settings, sql).await {
            Ok(table) if table.truncated => Ok(table),
            Ok(table) => {
                running.ended();
                *self.idle.lock().await = Some(connection);
                Ok(table)
            }
            Err(error) => {
                if error.as_db_error().is_some() {
                    running.ended();
                }
                Err(connection.explain(&error, settings).into())
            }
        }
    }
}
