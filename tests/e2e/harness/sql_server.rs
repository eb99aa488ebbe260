//! A PostgreSQL, MySQL or SQLite database of the test's own. The servers have TLS, with a certificate for 127.0.0.1.

use std::os::unix::fs::{MetadataExt, chown};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use mysql_async::prelude::Queryable;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use tempfile::TempDir;
use tokio::process::{Child, Command};

use super::{eventually, free_address};

const PASSWORD: &str = "tiger/lily";
const NOBODY: u32 = 65_534;
const NEW_CERTIFICATE: &str = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256";

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Engine {
    Postgres,
    MySql,
    Sqlite,
}

pub struct SqlServer {
    pub engine: Engine,
    pub port: u16,
    process: Option<Child>,
    folder: TempDir,
}

/// PgBouncer in transaction mode, with one connection for all its clients, and no TLS.
pub struct Pooler {
    /// With the account that can only read.
    pub url: String,
    port: u16,
    _process: Child,
}

impl Pooler {
    /// Returns the first cell of the result.
    pub async fn execute(&self, sql: &str) -> String {
        on_postgres(&self.url, self.port, sql).await.unwrap_or_else(|error| panic!("{error}"))
    }
}

fn failed(error: &dyn std::fmt::Debug) -> String {
    format!("{error:?}")
}

async fn on_postgres(url: &str, port: u16, sql: &str) -> Result<String, String> {
    let socket = tokio::net::TcpStream::connect(("127.0.0.1", port)).await.map_err(|e| failed(&e))?;
    let config: tokio_postgres::Config = url.parse().unwrap();
    let (client, connection) = config.connect_raw(socket, tokio_postgres::NoTls).await.map_err(|e| failed(&e))?;
    tokio::spawn(connection);
    let cell = |message| match message {
        tokio_postgres::SimpleQueryMessage::Row(row) => row.get(0).map(str::to_owned),
        _ => None,
    };
    Ok(client.simple_query(sql).await.map_err(|e| failed(&e))?.into_iter().find_map(cell).unwrap_or_default())
}

fn signed_for(address: &str) -> String {
    format!(
        "-subj /CN=server -addext subjectAltName=IP:{address} -addext basicConstraints=CA:FALSE -CA ca.pem -CAkey ca.key"
    )
}

/// PostgreSQL refuses to run as root, so then the folder is nobody's.
fn in_folder(folder: &Path, line: &str) -> Command {
    let is_root = std::fs::metadata(folder).unwrap().uid() == NOBODY;
    // The programs may lie in a folder that only root can enter.
    let nobody = "setpriv --reuid 65534 --regid 65534 --clear-groups --securebits +no_setuid_fixup \
                  --inh-caps +dac_override --ambient-caps +dac_override ";
    let line = format!("{}{line}", if is_root { nobody } else { "" });
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next().unwrap());
    command.args(words).current_dir(folder).stdin(Stdio::null()).kill_on_drop(true);
    command
}

async fn run(folder: &Path, line: &str) {
    let output = in_folder(folder, line).output().await.expect("the program on PATH; use tests/run");
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
}

impl SqlServer {
    /// With the empty database `shop`, and the account `reader`, which can read all that is made there.
    pub async fn start(engine: Engine) -> Self {
        let mut own = Self { engine, port: free_address().port(), process: None, folder: TempDir::new().unwrap() };
        let (folder, port) = (own.folder.path().to_owned(), own.port);
        if engine == Engine::Sqlite {
            return own;
        }
        if std::fs::metadata(&folder).unwrap().uid() == 0 {
            chown(&folder, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        run(&folder, &format!("{NEW_CERTIFICATE} -subj /CN=authority -keyout ca.key -out ca.pem")).await;
        run(&folder, &format!("{NEW_CERTIFICATE} {} -keyout key.pem -out cert.pem", signed_for("127.0.0.1"))).await;
        let at = folder.display();
        let serve = if engine == Engine::Postgres {
            run(&folder, "initdb -D data -U postgres -E UTF8 --locale C.UTF-8 --no-sync").await;
            std::fs::write(
                folder.join("data/pg_hba.conf"),
                "host all postgres all trust\nhost all all all scram-sha-256\n",
            )
            .unwrap();
            format!(
                "postgres -D data -h 127.0.0.1 -p {port} -F -k {at} -l -c ssl_cert_file={at}/cert.pem -c ssl_key_file={at}/key.pem"
            )
        } else {
            let mysqld = format!(
                "mysqld --no-defaults --datadir={at}/data --performance-schema=OFF --skip-log-bin --innodb-doublewrite=OFF"
            );
            run(&folder, &format!("{mysqld} --initialize-insecure")).await;
            format!(
                "{mysqld} --bind-address=127.0.0.1 --port={port} --socket={at}/s --loose-mysqlx=OFF --ssl-ca={at}/ca.pem --ssl-cert={at}/cert.pem --ssl-key={at}/key.pem"
            )
        };
        own.process = Some(in_folder(&folder, &serve).stderr(Stdio::null()).spawn().unwrap());
        eventually("the SQL server answers", async || own.attempt("", "CREATE DATABASE shop").await.is_ok()).await;
        own.execute(&match engine {
            Engine::Postgres => format!("CREATE USER reader PASSWORD '{PASSWORD}' IN ROLE pg_read_all_data"),
            _ => format!("CREATE USER reader IDENTIFIED BY '{PASSWORD}'; GRANT SELECT ON shop.* TO reader"),
        })
        .await;
        own
    }

    /// From now on it shows a certificate for this address, from its authority or else self-signed, as PostgreSQL's
    /// manual makes one. PostgreSQL takes a moment.
    pub async fn certify(&self, address: &str, is_self_signed: bool) {
        let subject = if is_self_signed { format!("-subj /CN={address}") } else { signed_for(address) };
        run(self.folder.path(), &format!("{NEW_CERTIFICATE} {subject} -keyout key.pem -out cert.pem")).await;
        self.execute(if self.engine == Engine::Postgres {
            "SELECT pg_reload_conf()"
        } else {
            "ALTER INSTANCE RELOAD TLS"
        })
        .await;
    }

    pub async fn pooled(&self) -> Pooler {
        let port = free_address().port();
        let settings = format!(
            "[databases]\nshop = host=127.0.0.1 port={}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\n\
             unix_socket_dir =\npool_mode = transaction\ndefault_pool_size = 1\nauth_type = scram-sha-256\nauth_file = users\n",
            self.port
        );
        std::fs::write(self.path("pgbouncer.ini"), settings).unwrap();
        std::fs::write(self.path("users"), format!("\"reader\" \"{PASSWORD}\"\n")).unwrap();
        let process = in_folder(self.folder.path(), "pgbouncer pgbouncer.ini").stderr(Stdio::null()).spawn();
        let url = self.url().replace(&format!(":{}/", self.port), &format!(":{port}/"));
        eventually("PgBouncer answers", async || on_postgres(&url, port, "SELECT 1").await.is_ok()).await;
        Pooler { url, port, _process: process.unwrap() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// With the account that can only read.
    pub fn url(&self) -> String {
        self.url_of(&format!("reader:{}", PASSWORD.replace('/', "%2F")))
    }

    /// With the account that can do anything.
    pub fn owners_url(&self) -> String {
        self.url_of(if self.engine == Engine::Postgres { "postgres" } else { "root" })
    }

    pub fn url_of(&self, account: &str) -> String {
        match self.engine {
            Engine::Postgres => format!("postgres://{account}@127.0.0.1:{}/shop", self.port),
            Engine::MySql => format!("mysql://{account}@127.0.0.1:{}/shop", self.port),
            Engine::Sqlite => format!("sqlite:{}", self.path("shop.db").display()),
        }
    }

    /// As the owner. A name in double quotes is one in MySQL too. Returns the first cell of the result.
    pub async fn execute(&self, sql: &str) -> String {
        self.attempt("shop", sql).await.unwrap_or_else(|error| panic!("{error}"))
    }

    async fn attempt(&self, database: &str, sql: &str) -> Result<String, String> {
        let url = self.owners_url().replace("/shop", &format!("/{database}"));
        match self.engine {
            Engine::Postgres => on_postgres(&url, self.port, sql).await,
            Engine::MySql => {
                let mut connection =
                    mysql_async::Conn::from_url(url + "?prefer_socket=false").await.map_err(|e| failed(&e))?;
                connection
                    .query_drop("SET sql_mode = 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES', time_zone = '+00:00'")
                    .await
                    .unwrap();
                let first = connection.query_first(sql).await.map_err(|e| failed(&e))?;
                connection.disconnect().await.map_err(|e| failed(&e)).map(|()| first.unwrap_or_default())
            }
            Engine::Sqlite => {
                let connection = rusqlite::Connection::open(self.path("shop.db")).unwrap();
                connection.execute_batch(sql).map(|()| String::new()).map_err(|e| failed(&e))
            }
        }
    }

    /// How many statements of the account `reader` are running.
    pub async fn running(&self) -> String {
        self.execute(match self.engine {
            Engine::Postgres => "SELECT count(*) FROM pg_stat_activity WHERE usename = 'reader' AND state = 'active'",
            _ => "SELECT count(*) FROM information_schema.processlist WHERE user = 'reader' AND command = 'Query'",
        })
        .await
    }

    /// A server ends, and a file goes.
    pub async fn go_away(&mut self) {
        self.signal_end();
        match &mut self.process {
            Some(process) => drop(process.wait().await),
            None => std::fs::remove_file(self.path("shop.db")).unwrap(),
        }
    }

    /// Killed, PostgreSQL would leave its other processes behind.
    fn signal_end(&self) {
        if let Some(id) = self.process.as_ref().and_then(Child::id) {
            let signal = if self.engine == Engine::Postgres { Signal::SIGQUIT } else { Signal::SIGKILL };
            kill(Pid::from_raw(id as i32), signal).unwrap();
        }
    }
}

impl Drop for SqlServer {
    fn drop(&mut self) {
        self.signal_end();
        while self.process.as_mut().is_some_and(|process| process.try_wait().unwrap().is_none()) {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    }
}
