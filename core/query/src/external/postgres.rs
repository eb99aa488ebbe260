//! PostgreSQL. Values come in the server's own text, which is exact for every type.

use std::error::Error as _;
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
use super::postgres_catalogue::{CAN_WRITE, COLUMNS, FOREIGN_KEYS, LINEAGE};
use super::tls;
use crate::dialect::Dialect;
use crate::refusal::Refusal;
use crate::result::{Collector, ResultLimit, Table, decimal_cell, float_cell};
use crate::source::Sql;

/// The driver holds a whole row before it gives it out, and one may have a gigabyte.
const MAX_ROW_BYTES: usize = ResultLimit::FOR_A_FILE.bytes;

pub(super) struct Postgres {
    server: Server,
    idle: Mutex<Option<Connection>>,
}

struct Connection {
    client: Client,
    /// Since the last row.
    bytes_read: Arc<AtomicUsize>,
    schema: Option<String>,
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
    MakeTlsConnect::<TcpStream>::make_tls_connect(&mut maker, &server.host).map_err(|_| tls::failed(None))
}

fn not_connected(error: tokio_postgres::Error) -> Refusal {
    let cause = error.source().map(ToString::to_string).unwrap_or_default();
    Refusal::unavailable(match error.code().map(SqlState::code) {
        Some("28000" | "28P01" | "42501") => "has refused the account or its password",
        Some("3D000") => "has no database of that name",
        Some("53300") => "has too many connections",
        // PgBouncer has one code for all that it refuses.
        Some("08P01") if cause.contains("authentication failed") => "has refused the account or its password",
        Some("08P01") if cause.contains("no such database") => "has no database of that name",
        Some("08P01") if cause.contains("startup parameter") => "does not take the URL's options",
        None if cause.contains("channel binding") => "does not offer the channel_binding that the URL requires",
        None if cause.contains("does not support TLS") => return tls::not_offered(),
        None if error.to_string().contains("TLS") => {
            return tls::failed(error.source().and_then(|own| own.downcast_ref()));
        }
        _ => return unreachable(),
    })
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
    if let Some(options) = &server.options {
        config.options(options);
    }
    config.channel_binding(server.channel_binding).ssl_mode(match server.encryption {
        Encryption::Disable => SslMode::Disable,
        Encryption::Prefer => SslMode::Prefer,
        Encryption::Require | Encryption::VerifyCa | Encryption::VerifyFull => SslMode::Require,
    });
    let connected = config.connect_raw(tokio::io::join(reading, writing), encryption(server)?).await;
    let (client, connection) = connected.map_err(not_connected)?;
    tokio::spawn(closed.run_until_cancelled_owned(connection));
    Ok(Connection { client, bytes_read, schema: server.schema.clone(), _closes_it: closes_it })
}

async fn cancel(server: Server, token: CancelToken) {
    if let (Ok(socket), Ok(tls)) = (socket(&server).await, encryption(&server)) {
        // If this fails, the server's own timeout ends the statement.
        let _ = token.cancel_query_raw(socket, tls).await;
    }
}

/// The types of a result's columns.
struct Types {
    /// None for one that is not built in.
    columns: Vec<Option<Type>>,
    /// How many decimals the server's currency has.
    money_scale: i32,
}

impl Types {
    fn cell(&self, place: usize, text: &str) -> Json {
        match self.columns.get(place).and_then(Option::as_ref) {
            Some(&Type::BOOL) => u8::from(text == "t").into(),
            Some(&(Type::INT2 | Type::INT4 | Type::INT8 | Type::OID | Type::NUMERIC)) => decimal_cell(text),
            Some(&(Type::FLOAT4 | Type::FLOAT8)) => float_cell(text),
            Some(&Type::MONEY) => decimal_cell(&amount(text, self.money_scale.unsigned_abs() as usize)),
            _ => text.into(),
        }
    }
}

/// Money is printed in the server's locale, as `-$1,234.50` or `(1.234,50 €)`, but always with all its decimals.
fn amount(money: &str, scale: usize) -> String {
    let digits: String = money.chars().filter(char::is_ascii_digit).collect();
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(scale));
    format!("{}{whole:0>1}.{fraction}", if money.contains(['-', '(']) { "-" } else { "" })
}

impl Connection {
    /// Every setting is the transaction's own, since a pooler gives the next one to somebody else.
    async fn begin(&self, settings: &Sql, sql: &str) -> Result<(), tokio_postgres::Error> {
        let mut begin = format!(
            "BEGIN READ ONLY; SET LOCAL statement_timeout = {}; SET LOCAL TimeZone = {}; SET LOCAL DateStyle = ISO; \
             SET LOCAL standard_conforming_strings = on; SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = hex",
            settings.time_limit.as_millis(),
            Dialect::Postgres.literal(settings.zone_name()),
        );
        // Extensions keep their operators in `public`.
        begin.extend(
            self.schema
                .iter()
                .map(|own| format!("; SET LOCAL search_path = {}, public", Dialect::Postgres.quoted(own))),
        );
        // Compiling a statement on the catalogue would take far longer than running it.
        begin.extend([COLUMNS, FOREIGN_KEYS, LINEAGE, CAN_WRITE].contains(&sql).then_some("; SET LOCAL jit = off"));
        self.client.batch_execute(&begin).await
    }

    /// It also has the server refuse a second statement, which the protocol that the rows come by would run.
    ///
    /// Preparing the statement would tell them, but the driver then leaves named statements of its own on the server,
    /// where behind a pooler they clash with another client's. These two have no name, and give only built-in types.
    async fn types(&self, sql: &str) -> Result<Types, tokio_postgres::Error> {
        // Behind `OFFSET` and a false condition, the statement is not even planned.
        let no_rows = format!("SELECT * FROM (SELECT * FROM ({sql}) own OFFSET 0) fenced WHERE false");
        let blank_row = format!("(SELECT) one LEFT JOIN ({no_rows}) blank");
        let counting = format!(
            "SELECT count(*), scale(0::money::numeric) FROM json_object_keys(
                (SELECT row_to_json(whole.*) FROM (SELECT blank.* FROM {blank_row} ON true) whole))"
        );
        let counted = self.client.query_typed_one(&counting, &[]).await?;
        let mut types = Types { columns: Vec::new(), money_scale: counted.try_get(1)? };
        let names: Vec<String> = (0..counted.try_get::<_, i64>(0)?).map(|place| format!("c{place}")).collect();
        if !names.is_empty() {
            // `coalesce` gives a domain's base type.
            let each: Vec<String> =
                names.iter().map(|name| format!("pg_typeof(coalesce({name}, NULL))::oid")).collect();
            let typing = format!("SELECT ARRAY[{}] FROM {blank_row}({}) ON true", each.join(", "), names.join(", "));
            let ids: Vec<u32> = self.client.query_typed_one(&typing, &[]).await?.try_get(0)?;
            types.columns = ids.into_iter().map(Type::from_oid).collect();
        }
        Ok(types)
    }

    async fn query(&self, settings: &Sql, sql: &str) -> Result<Table, tokio_postgres::Error> {
        self.begin(settings, sql).await?;
        let types = self.types(sql).await?;
        let mut result = Collector::new(Vec::new(), settings.result_limit);
        let mut messages = pin!(self.client.simple_query_raw(sql).await?);
        while let Some(message) = messages.try_next().await? {
            self.bytes_read.store(0, Ordering::Relaxed);
            match message {
                SimpleQueryMessage::RowDescription(columns) => {
                    result.table.columns = columns.iter().map(|own| own.name().to_owned()).collect();
                }
                SimpleQueryMessage::Row(row) => {
                    let cells = (0..row.len()).map(|place| row.get(place).map(|text| types.cell(place, text)));
                    if !result.add(cells.map(Option::unwrap_or_default).collect()) {
                        return Ok(result.table);
                    }
                }
                _ => {}
            }
        }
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
        Statements { columns: COLUMNS, foreign_keys: FOREIGN_KEYS, lineage: LINEAGE }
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

    async fn can_write(&self, settings: &Sql) -> Result<bool> {
        Ok(self.query(settings, CAN_WRITE).await?.rows.first().is_some_and(|row| row[0] == 1))
    }
}
