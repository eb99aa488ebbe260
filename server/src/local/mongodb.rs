//! Abiline's own MongoDB: a one-node replica set in the data folder.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::process::Command;

use abiline_store::Store;
use anyhow::{Context, Result, ensure};
use nix::sys::resource::{Resource, getrlimit, setrlimit};

use super::launch::{choose_port, last_port, launch};
use super::{MONGOD, Process};
use crate::secret;

const REPLICA_SET: &str = "abiline";
const HISTORY_SECONDS: u32 = 4 * 3_600;
const USER: &str = "abiline";
/// It is also the replica set's key file, without which MongoDB does not ask for passwords.
const PASSWORD_FILE: &str = "mongodb.password";

/// Starts it, or joins the one that another command has started, and returns its URL.
pub async fn mongodb(folder: &Path, processes: &mut Vec<Process>) -> Result<String> {
    let data = folder.join("mongodb");
    let password = secret::stored(folder, PASSWORD_FILE)?;
    // mongod locks this file for as long as it runs.
    let is_running =
        File::open(data.join("mongod.lock")).is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)));
    let port = match last_port(folder, "mongodb").filter(|_| is_running) {
        Some(port) => port,
        None => start(folder, &data, processes).await?,
    };
    let ready = make_ready(&format!("127.0.0.1:{port}"), &password).await;
    ready.with_context(|| format!("MongoDB did not become ready; see {}", folder.join("mongodb.log").display()))
}

async fn start(folder: &Path, data: &Path, processes: &mut Vec<Process>) -> Result<u16> {
    let mut command = Command::new(MONGOD.obtain(folder).await?);
    std::fs::create_dir_all(data)?;
    let port = choose_port(folder, "mongodb")?;
    command.args(["--bind_ip", "127.0.0.1", "--port", &port.to_string(), "--nounixsocket"]);
    command.args(["--replSet", REPLICA_SET, "--quiet"]);
    // By default it lingers for 15 s after it is told to stop, for the sake of other members.
    command.args(["--setParameter", "shutdownTimeoutMillisForSignaledShutdown=100", "--dbpath"]).arg(data);
    // A backup reads one moment, and so do readers during a long change. By default MongoDB keeps one for 5 minutes.
    command.args(["--setParameter", &format!("minSnapshotHistoryWindowInSeconds={HISTORY_SECONDS}")]);
    allow_open_files();
    command.arg("--keyFile").arg(folder.join(PASSWORD_FILE));
    processes.push(launch(&mut command, folder, "mongodb", port).await?);
    Ok(port)
}

/// Each database costs some 75 open files, and the usual soft limit is 1,024. A child inherits the new one.
fn allow_open_files() {
    let Ok((soft, hard)) = getrlimit(Resource::RLIMIT_NOFILE) else { return };
    // macOS reports no hard limit, and refuses more than its kernel's.
    let mut wanted = [1 << 20, 1 << 16, 10_240].into_iter().map(|limit| hard.min(limit)).filter(|&limit| limit > soft);
    wanted.any(|limit| setrlimit(Resource::RLIMIT_NOFILE, limit, hard).is_ok());
}

async fn make_ready(host: &str, password: &str) -> Result<String> {
    let url_for = |credentials: &str| format!("mongodb://{credentials}{host}/?directConnection=true");
    let connect = async |url: &str| Store::connect(&format!("{url}&serverSelectionTimeoutMS=60000")).await;
    let url = url_for(&format!("{USER}:{password}@"));
    if !connect(&url).await?.is_admitted().await? {
        let anonymous = connect(&url_for("")).await?;
        anonymous.form_replica_set(REPLICA_SET, host).await?;
        anonymous.add_first_user(USER, password).await?;
        ensure!(connect(&url).await?.is_admitted().await?, "it does not take the password in {PASSWORD_FILE}");
    }
    connect(&url).await?.form_replica_set(REPLICA_SET, host).await?;
    Ok(url)
}
