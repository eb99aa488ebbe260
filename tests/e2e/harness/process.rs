use std::net::{SocketAddr, TcpListener};
use std::process::Stdio;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use abiline_store::Store;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

/// One of the workspace's binaries, free of the settings of whoever runs the tests.
pub fn command(program: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap().parent().unwrap().with_file_name(program));
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("ABILINE_") || name.starts_with("OLLAMA_")) {
        command.env_remove(name);
    }
    command.env("ABILINE_LISTEN", "127.0.0.1:0").stdin(Stdio::null()).kill_on_drop(true);
    command
}

/// For a program that must be told its port. That is below those which the system hands out, so nothing else takes it
/// before the program does.
pub fn free_address() -> SocketAddr {
    static TAKEN: AtomicU32 = AtomicU32::new(0);
    let port = || 10_000 + (std::process::id() * 500 + TAKEN.fetch_add(1, Ordering::Relaxed)) % 20_000;
    (0..20_000).find_map(|_| TcpListener::bind(("127.0.0.1", port() as u16)).ok()).unwrap().local_addr().unwrap()
}

pub struct Mongo {
    pub process: Child,
    command: Command,
    pub url: String,
    pub folder: TempDir,
}

impl Mongo {
    pub async fn start() -> Self {
        let (mongo, host) = Self::launch(&["--replSet", "tests"]).await;
        let store = Store::connect(&format!("{}&serverSelectionTimeoutMS=60000", mongo.url)).await.unwrap();
        store.form_replica_set("tests", &host).await.unwrap();
        mongo
    }

    pub async fn launch(flags: &[&str]) -> (Self, String) {
        let folder = TempDir::new().unwrap();
        let address = free_address();
        let mut command = Command::new("mongod");
        command.args(["--bind_ip", "127.0.0.1", "--nounixsocket"]).args(flags);
        command.args(["--wiredTigerCacheSizeGB", if cfg!(debug_assertions) { "0.25" } else { "4" }]);
        command.arg("--port").arg(address.port().to_string()).arg("--dbpath").arg(folder.path());
        let process = command.stdout(Stdio::null()).kill_on_drop(true).spawn().expect("mongod on PATH; use tests/run");
        super::eventually("mongod listens", async || tokio::net::TcpStream::connect(address).await.is_ok()).await;
        (
            Self { process, command, url: format!("mongodb://{address}/?directConnection=true"), folder },
            address.to_string(),
        )
    }

    /// On the same data and port, after it has been killed.
    pub fn start_again(&mut self) {
        self.process = self.command.spawn().unwrap();
    }
}

pub struct Server {
    pub process: Child,
    pub url: String,
    log: Arc<Mutex<String>>,
}

impl Server {
    pub async fn start(command: &mut Command) -> Self {
        let mut process = command.stderr(Stdio::piped()).spawn().unwrap();
        let (mut lines, mut log) = (BufReader::new(process.stderr.take().unwrap()).lines(), String::new());
        let url = loop {
            let line = lines.next_line().await.unwrap().unwrap_or_else(|| panic!("the server did not start:\n{log}"));
            log += &format!("{line}\n");
            if let Some((_, url)) = line.split_once("listening on ") {
                break url.to_owned();
            }
        };
        let log = Arc::new(Mutex::new(log));
        let kept = Arc::clone(&log);
        tokio::spawn(async move {
            while let Ok(Some(line)) = lines.next_line().await {
                if cfg!(debug_assertions) {
                    eprintln!("{line}");
                }
                *kept.lock().unwrap() += &format!("{line}\n");
            }
        });
        Self { process, url, log }
    }

    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    /// As Ctrl-C does.
    pub fn interrupt(&self) {
        kill(Pid::from_raw(self.process.id().unwrap() as i32), Signal::SIGINT).unwrap();
    }
}

impl Drop for Server {
    /// Killed, a server would leave behind the services that it started.
    fn drop(&mut self) {
        if self.process.id().is_some() {
            self.interrupt();
            for _ in 0..500 {
                if self.process.try_wait().unwrap().is_none() {
                    std::thread::sleep(std::time::Duration::from_millis(10));
                }
            }
        }
    }
}

/// Runs one of the tests' scripts, which must succeed.
pub async fn node(script: &str, arguments: &[&str]) {
    let output = Command::new("node")
        .current_dir(super::project("tests"))
        .arg(script)
        .args(arguments)
        .kill_on_drop(true)
        .output()
        .await;
    let output = output.expect("node on PATH; use tests/run");
    assert!(
        output.status.success(),
        "{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
}
