use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

const GRACE: Duration = Duration::from_secs(20);

/// A child program that is stopped, with all that it started, when this is dropped.
pub struct Process(Child);

impl Process {
    /// In a process group of its own: Ctrl-C must reach it only after the server has finished its requests, and
    /// Ollama's runner outlives `ollama serve` unless the whole group is stopped.
    pub fn start(command: &mut Command) -> Result<Self> {
        let child = command.stdin(Stdio::null()).process_group(0).spawn();
        Ok(Self(child.with_context(|| format!("cannot start {}", command.get_program().display()))?))
    }

    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.0.try_wait().ok().flatten()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let (group, asked) = (Pid::from_raw(self.0.id() as i32), Instant::now());
        if killpg(group, Signal::SIGTERM).is_err() {
            return;
        }
        while self.exit_status().is_none() && asked.elapsed() < GRACE {
            std::thread::sleep(Duration::from_millis(20));
        }
        let _ = killpg(group, Signal::SIGKILL);
        let _ = self.0.wait();
    }
}
