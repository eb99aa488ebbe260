//! SQLite in a process of its own, which is this program started again.
//!
//! A thread cannot be stopped inside one of SQLite's functions, and SQLite counts memory for a whole process. A process
//! can be killed, and gives each statement its own limit. The two sides exchange lines of JSON over a socket.

use std::io::{self, BufRead, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::{ExitCode, Stdio};
use std::sync::mpsc::sync_channel;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use abiline_engine::{Error, ErrorKind, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};

use crate::guard::explain;
use crate::probe::Need;
use crate::refusal::Refusal;
use crate::result::Table;
use crate::statement::{FileStatement, Prepared, Statement};

const FLAG: &str = "--sql-sandbox";
/// A process that has worked for longer may hold on to much memory, and starting another costs little beside that.
const REUSE_WITHIN: Duration = Duration::from_millis(200);

/// Processes that have ended their last statement.
static IDLE: Mutex<Vec<Sandbox>> = Mutex::new(Vec::new());

#[derive(Serialize, Deserialize)]
enum Request {
    /// Answered with what the statement needs.
    Prepare(Statement),
    /// For one of those needs. It has no answer, so that the next rows are fetched meanwhile.
    Insert(usize, Vec<Vec<Json>>),
    /// Answered with the result, or with why an insert has failed.
    Run,
    /// Answered with the result.
    RunOnFile(FileStatement),
}

fn line(message: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    Ok(line)
}

/// If this process was started as a sandbox, it runs statements until its server goes away.
pub fn serve_if_sandbox() -> Option<ExitCode> {
    std::env::args_os()
        .nth(1)
        .filter(|first| first == FLAG)
        .map(|_| serve().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS))
}

fn serve() -> io::Result<()> {
    let mut socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let (sender, requests) = sync_channel(2);
    // On a thread of its own, to see that the server has gone even while a statement runs.
    std::thread::spawn(move || {
        let mut read = io::stdin().lock().lines().map_while(|line| serde_json::from_str::<Request>(&line.ok()?).ok());
        let _ = read.try_for_each(|request| sender.send(request).map_err(drop));
        std::process::exit(0);
    });
    let mut current: Option<Result<Prepared, Refusal>> = None;
    for request in requests {
        current = match (request, current) {
            (Request::Prepare(statement), _) => {
                let prepared = statement.prepare();
                socket.write_all(&line(&prepared.as_ref().map(|prepared| &prepared.needs))?)?;
                prepared.ok().map(Ok)
            }
            (Request::Insert(need, rows), Some(prepared)) => {
                Some(prepared.and_then(|prepared| prepared.insert(need, &rows).map(|()| prepared).map_err(explain)))
            }
            (Request::Run, Some(prepared)) => {
                socket.write_all(&line(&prepared.and_then(|prepared| prepared.run().map_err(explain)))?)?;
                None
            }
            (Request::RunOnFile(statement), _) => {
                socket.write_all(&line(&statement.run())?)?;
                None
            }
            (_, None) => return Err(io::Error::other("no statement is prepared")),
        };
    }
    Ok(())
}

/// The server's end. Dropping it kills the process.
pub(crate) struct Sandbox {
    process: Child,
    socket: BufReader<tokio::net::UnixStream>,
    taken: Instant,
}

fn lost(cause: io::Error) -> Error {
    tracing::error!(%cause, "the process that runs SQL has failed");
    Error::new(ErrorKind::Fault, "The statement failed")
}

impl Sandbox {
    /// An idle one, or else a new one.
    pub fn take() -> Result<Self> {
        let mut idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner);
        idle.retain_mut(|sandbox| matches!(sandbox.process.try_wait(), Ok(None)));
        let reused = idle.pop().map(|sandbox| Self { taken: Instant::now(), ..sandbox });
        reused.map_or_else(|| Self::start().map_err(lost), Ok)
    }

    fn start() -> io::Result<Self> {
        let (own, other) = UnixStream::pair()?;
        // This stays the running program when an upgrade replaces its file.
        let program = if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe()? };
        let mut command = Command::new(program);
        command.arg0("abiline").arg(FLAG).stdin(OwnedFd::from(other)).stdout(Stdio::null()).kill_on_drop(true);
        // Out of the reach of Ctrl-C, after which the server finishes its requests.
        let process = command.process_group(0).spawn()?;
        own.set_nonblocking(true)?;
        Ok(Self { process, socket: BufReader::new(tokio::net::UnixStream::from_std(own)?), taken: Instant::now() })
    }

    /// It must have answered every request that has an answer.
    pub fn give_back(self) {
        if self.taken.elapsed() < REUSE_WITHIN {
            IDLE.lock().unwrap_or_else(PoisonError::into_inner).push(self);
        }
    }

    async fn send(&mut self, request: Request) -> Result<()> {
        self.socket.write_all(&line(&request).map_err(lost)?).await.map_err(lost)
    }

    async fn ask<T: DeserializeOwned>(&mut self, request: Request) -> Result<Result<T, Refusal>> {
        self.send(request).await?;
        let mut answer = Vec::new();
        self.socket.read_until(b'\n', &mut answer).await.map_err(lost)?;
        serde_json::from_slice(&answer).map_err(|error| lost(error.into()))
    }

    pub async fn prepare(&mut self, statement: Statement) -> Result<Result<Vec<Need>, Refusal>> {
        self.ask(Request::Prepare(statement)).await
    }

    pub async fn insert(&mut self, need: usize, rows: Vec<Vec<Json>>) -> Result<()> {
        self.send(Request::Insert(need, rows)).await
    }

    pub async fn run(&mut self) -> Result<Result<Table, Refusal>> {
        self.ask(Request::Run).await
    }

    pub async fn run_on_file(&mut self, statement: FileStatement) -> Result<Result<Table, Refusal>> {
        self.ask(Request::RunOnFile(statement)).await
    }
}
