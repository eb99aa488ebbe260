//! SQLite in a process of its own, which is this program started again.
//!
//! A thread cannot be stopped inside one of SQLite's functions, and SQLite counts memory for a whole process. A process
//! can be killed, and gives each statement its own limit. The two sides exchange lines of JSON over a socket.

use std::io::{self, BufRead, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::{ExitCode, Stdio};
use std::sync::mpsc::sync_channel;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use abiline_engine::{Error, ErrorKind, Result};
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};

use crate::fetched::{Batch, Wanted};
use crate::refusal::Refusal;
use crate::result::Table;
use crate::statement::{FileStatement, Statement};

const FLAG: &str = "--sql-sandbox";
/// A process that has worked for longer may hold on to much memory, and starting another costs little beside that.
const REUSE_WITHIN: Duration = Duration::from_millis(200);

/// Processes that wait for a statement.
static IDLE: Mutex<Vec<Sandbox>> = Mutex::new(Vec::new());

#[derive(Serialize, Deserialize)]
pub(crate) enum Request {
    Run(Statement),
    RunOnFile(FileStatement),
    /// Those that the running statement has asked for.
    Rows(Batch),
}

/// `W` is a [`Wanted`], or a reference to one.
#[derive(Serialize, Deserialize)]
pub(crate) enum Reply<W = Wanted> {
    Wants(W),
    Ended(Result<Table, Refusal>),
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
    let requests = Arc::new(Mutex::new(requests));
    let next = move || requests.lock().unwrap_or_else(PoisonError::into_inner).recv();
    while let Ok(request) = next() {
        let (mut own_socket, next) = (socket.try_clone()?, next.clone());
        let fetch = move |wanted: &Wanted| {
            own_socket.write_all(&line(&Reply::Wants(wanted))?)?;
            if let Ok(Request::Rows(batch)) = next() { Ok(batch) } else { Err(io::Error::other("no rows have come")) }
        };
        let outcome = match request {
            Request::Run(statement) => statement.run(Box::new(fetch)),
            Request::RunOnFile(statement) => statement.run(),
            Request::Rows(_) => return Err(io::Error::other("no statement is running")),
        };
        socket.write_all(&line(&Reply::<Wanted>::Ended(outcome))?)?;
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

    /// Its statement must have ended. If it has worked for long, a new one gets ready in its place.
    pub fn give_back(self) {
        let next = if self.taken.elapsed() < REUSE_WITHIN { Some(self) } else { Self::start().ok() };
        IDLE.lock().unwrap_or_else(PoisonError::into_inner).extend(next);
    }

    pub async fn ask(&mut self, request: Request) -> Result<Reply> {
        self.socket.write_all(&line(&request).map_err(lost)?).await.map_err(lost)?;
        let mut answer = Vec::new();
        self.socket.read_until(b'\n', &mut answer).await.map_err(lost)?;
        serde_json::from_slice(&answer).map_err(|error| lost(error.into()))
    }

    pub async fn run_on_file(&mut self, statement: FileStatement) -> Result<Result<Table, Refusal>> {
        match self.ask(Request::RunOnFile(statement)).await? {
            Reply::Ended(outcome) => Ok(outcome),
            Reply::Wants(_) => Err(lost(io::Error::other("it has asked for a file's rows"))),
        }
    }
}
