//! MySQL and MariaDB. Values come in the server's own text, which is exact for every type.

use abiline_engine::{Result, async_trait};
use jiff::Timestamp;
use mysql_async::consts::ColumnType;
use mysql_async::prelude::Queryable;
use mysql_async::{Column, Conn, DriverError, Error, IoError, OptsBuilder, SslOpts, Value};
use serde_json::Value as Json;
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::address::{Encryption, Server};
use super::driver::{CONNECT_TIME, Driver, Running, Statements};
use super::tls;
use crate::dialect::Dialect;
use crate::refusal::Refusal;
use crate::result::{Collector, ResultLimit, Table, binary_cell, decimal_cell, float_cell};
use crate::source::Sql;

const BINARY_CHARACTER_SET: u16 = 63;

/// `CHAR` because some versions give the catalogue's texts as bytes.
const COLUMNS: &str = "
    SELECT NULL, CAST(c.table_name AS CHAR), 1, CAST(nullif(t.table_comment, 'VIEW') AS CHAR), CAST(c.column_name AS CHAR),
        CAST(c.column_type AS CHAR), CAST(c.column_comment AS CHAR), c.column_key = 'PRI', NULL
    FROM information_schema.columns c
    JOIN information_schema.tables t ON t.table_schema = database() AND t.table_name = c.table_name
    WHERE c.table_schema = database() AND t.table_type <> 'SEQUENCE' AND c.privileges LIKE '%select%'
        AND CAST(t.table_name AS BINARY) = CAST(c.table_name AS BINARY)
        AND database() NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')
    ORDER BY CAST(c.table_name AS BINARY), c.ordinal_position";

const FOREIGN_KEYS: &str = "
    SELECT NULL, CAST(table_name AS CHAR), CAST(min(column_name) AS CHAR),
        NULL, CAST(min(referenced_table_name) AS CHAR), CAST(min(referenced_column_name) AS CHAR)
    FROM information_schema.key_column_usage WHERE table_schema = database() AND referenced_table_schema = database()
    GROUP BY table_name, constraint_name HAVING count(*) = 1";

/// A view may read those of another database. A definition that the account may not see is empty for a view, and NULL
/// for a function.
const LINEAGE: &str = "
    SELECT kind, CAST(if(place = database(), name, concat(place, '.', name)) AS CHAR), part, body, CAST(database() AS CHAR)
    FROM (
        SELECT 'view' kind, CAST(table_schema AS CHAR) place, CAST(table_name AS CHAR) name, NULL part,
            CAST(view_definition AS CHAR) body
        FROM information_schema.views WHERE table_schema <> 'sys'
        UNION ALL SELECT 'table', CAST(table_schema AS CHAR), CAST(table_name AS CHAR), NULL, NULL
        FROM information_schema.tables WHERE table_type <> 'VIEW'
        UNION ALL SELECT 'generated', CAST(table_schema AS CHAR), CAST(table_name AS CHAR), CAST(column_name AS CHAR),
            CAST(generation_expression AS CHAR)
        FROM information_schema.columns WHERE table_schema = database() AND generation_expression <> ''
        UNION ALL SELECT 'text', CAST(database() AS CHAR), CAST(concat(routine_name, '()') AS CHAR), NULL,
            CAST(routine_definition AS CHAR)
        FROM information_schema.routines WHERE routine_schema <> 'sys') own";

const WRITING_RIGHTS: [&str; 8] = ["ALL PRIVILEGES", "INSERT", "UPDATE", "DELETE", "DROP", "ALTER", "CREATE", "FILE"];

/// A statement that gives 1 if the server has no table for the caller's time zone.
pub(super) fn lacks_zone(settings: &Sql) -> String {
    format!("SELECT convert_tz(now(), '+00:00', {}) IS NULL", Dialect::MySql.literal(settings.zone_name()))
}

/// For a line such as ``GRANT SELECT, UPDATE (`city`) ON `shop`.`customer` TO …``.
fn lets_write(grant: &str) -> bool {
    let outside_names: String = grant.split('`').step_by(2).collect();
    let rights = outside_names.strip_prefix("GRANT ").and_then(|rest| rest.split_once(" ON ")).unwrap_or_default().0;
    rights.split([',', '(']).any(|right| WRITING_RIGHTS.contains(&right.trim()))
}

pub(super) struct MySql {
    server: Server,
    idle: Mutex<Option<Conn>>,
}

async fn connect(server: &Server) -> Result<Conn, Refusal> {
    tls::install_provider();
    let plain = OptsBuilder::default()
        .ip_or_hostname(&server.host)
        .tcp_port(server.port)
        .user(Some(&server.user))
        .pass(Some(&server.password))
        .db_name(Some(&server.database))
        // Otherwise it goes on to whichever local socket the server names.
        .prefer_socket(false)
        .max_allowed_packet(Some(ResultLimit::FOR_A_FILE.bytes));
    let encrypted = match server.encryption {
        Encryption::Disable => None,
        Encryption::Prefer | Encryption::Require => Some(SslOpts::default().with_danger_accept_invalid_certs(true)),
        // The driver cannot check the authority alone.
        Encryption::VerifyCa | Encryption::VerifyFull => {
            let roots = tls::roots(server)?.into_iter().map(|certificate| certificate.to_vec().into()).collect();
            Some(SslOpts::default().with_disable_built_in_roots(true).with_root_certs(roots))
        }
    };
    let attempt = async {
        match Conn::new(plain.clone().ssl_opts(encrypted)).await {
            Err(Error::Driver(DriverError::NoClientSslFlagFromServer)) if server.encryption == Encryption::Prefer => {
                Conn::new(plain).await
            }
            connected => connected,
        }
    };
    let unreachable = || Refusal::unavailable("cannot be reached");
    timeout(CONNECT_TIME, attempt).await.map_err(|_| unreachable())?.map_err(|error| match error {
        Error::Server(refusal) => Refusal::unavailable(match refusal.code {
            1040 | 1203 | 1226 => "has too many connections",
            1044 | 1049 => "has no database of that name that the account may use",
            _ => "has refused the account or its password",
        }),
        Error::Driver(DriverError::NoClientSslFlagFromServer) => tls::not_offered(),
        Error::Io(IoError::Tls(_)) => tls::failed(None),
        Error::Io(IoError::Io(cause)) if cause.kind() == std::io::ErrorKind::InvalidData => tls::failed(Some(&cause)),
        _ => unreachable(),
    })
}

async fn cancel(server: Server, connection: u32) {
    if let Ok(mut other) = connect(&server).await {
        // If this fails, the server's own timeout ends the statement.
        let _ = other.query_drop(format!("KILL {connection}")).await;
    }
}

fn cell(value: Value, column: &Column) -> Json {
    use ColumnType::*;
    let Value::Bytes(bytes) = value else { return Json::Null };
    let text = || String::from_utf8_lossy(&bytes);
    match column.column_type() {
        MYSQL_TYPE_FLOAT | MYSQL_TYPE_DOUBLE => float_cell(&text()),
        MYSQL_TYPE_BIT => decimal_cell(&bytes.iter().fold(0_u64, |all, &byte| all << 8 | u64::from(byte)).to_string()),
        kind if kind.is_numeric_type() => decimal_cell(&text()),
        MYSQL_TYPE_DATE | MYSQL_TYPE_TIME | MYSQL_TYPE_DATETIME | MYSQL_TYPE_TIMESTAMP | MYSQL_TYPE_JSON => {
            text().into()
        }
        _ if column.character_set() == BINARY_CHARACTER_SET => binary_cell(&bytes),
        _ => text().into(),
    }
}

/// Sets the session up, and begins a transaction that only reads.
async fn begin(connection: &mut Conn, settings: &Sql) -> mysql_async::Result<()> {
    let (limit, name) = (settings.time_limit, Dialect::MySql.literal(settings.zone_name()));
    let minutes = settings.zone.to_offset(Timestamp::now()).seconds() / 60;
    let offset = format!("{}{:02}:{:02}", if minutes < 0 { '-' } else { '+' }, minutes.abs() / 60, minutes.abs() % 60);
    // Each of the two servers runs only its own comment. One without tables of time zones knows only offsets,
    // for which `local_time` makes up.
    let session = format!(
        "SET NAMES utf8mb4, sql_mode = '', sql_select_limit = {}, group_concat_max_len = {}, lock_wait_timeout = {}, \
         time_zone = if(convert_tz(now(), '+00:00', {name}) IS NULL, '{offset}', {name}) \
         /*!50708 , max_execution_time = {} */ /*M! , max_statement_time = {} */; START TRANSACTION READ ONLY",
        settings.result_limit.rows + 1,
        settings.result_limit.bytes,
        limit.as_secs().max(1),
        limit.as_millis(),
        limit.as_secs_f64(),
    );
    connection.query_drop(session).await
}

async fn read(connection: &mut Conn, settings: &Sql, sql: &str) -> mysql_async::Result<Table> {
    begin(connection, settings).await?;
    let mut rows = connection.query_iter(sql).await?;
    let columns = rows.columns_ref().to_vec();
    let mut result =
        Collector::new(columns.iter().map(|own| own.name_str().into_owned()).collect(), settings.result_limit);
    while let Some(row) = rows.next().await? {
        if !result.add(row.unwrap().into_iter().zip(&columns).map(|(value, column)| cell(value, column)).collect()) {
            return Ok(result.table);
        }
    }
    drop(rows);
    connection.query_drop("ROLLBACK").await.map(|()| result.table)
}

impl MySql {
    pub fn new(server: Server) -> Self {
        Self { server, idle: Mutex::default() }
    }

    fn explain(&self, error: &Error, settings: &Sql) -> Refusal {
        let Error::Server(refusal) = error else { return Refusal::unavailable("has closed the connection") };
        match refusal.code {
            1205 | 1969 | 3024 => Refusal::too_slow(settings.time_limit),
            1792 => Refusal::not_read_only("a write"),
            1053 | 1317 | 1927 => Refusal::unavailable("has broken the statement off"),
            // Their messages name the account and its host.
            1044 | 1045 | 1142 | 1143 | 1227 | 1356 | 1370 | 1449 => {
                Refusal::invalid("the source's account may not do that", "tell an administrator")
            }
            _ => Refusal::invalid(self.server.without_database(&refusal.message), "the dialect is MySQL's"),
        }
    }
}

#[async_trait]
impl Driver for MySql {
    fn statements(&self) -> Statements {
        Statements { columns: COLUMNS, foreign_keys: FOREIGN_KEYS, lineage: LINEAGE }
    }

    async fn query(&self, settings: &Sql, sql: &str) -> Result<Table> {
        let mut idle = self.idle.lock().await.take();
        if let Some(connection) = &mut idle
            && connection.ping().await.is_err()
        {
            idle = None;
        }
        let mut connection = match idle {
            Some(connection) => connection,
            None => connect(&self.server).await?,
        };
        let running = Running::new(cancel(self.server.clone(), connection.id()));
        let outcome = read(&mut connection, settings, sql).await;
        if matches!(outcome, Err(Error::Server(_)) | Ok(Table { truncated: false, .. })) {
            running.ended();
        }
        // Any other is still in its transaction, and would keep its locks.
        if matches!(outcome, Ok(Table { truncated: false, .. })) {
            *self.idle.lock().await = Some(connection);
        }
        outcome.map_err(|error| self.explain(&error, settings).into())
    }

    /// On a connection of its own, so that no statement runs with the roles.
    async fn can_write(&self, settings: &Sql) -> Result<bool> {
        let mut connection = connect(&self.server).await?;
        let grants = async {
            // Only the roles that are taken count. MariaDB skips the comment, and has the account's default role.
            connection.query_drop("/*!80000 SET ROLE ALL */").await?;
            connection.query::<Vec<u8>, _>("SHOW GRANTS").await
        };
        let grants = grants.await.map_err(|error| self.explain(&error, settings))?;
        Ok(grants.iter().any(|grant| lets_write(&String::from_utf8_lossy(grant))))
    }
}
