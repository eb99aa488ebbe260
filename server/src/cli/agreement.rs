//! Asking at the terminal before a change is applied.

use std::io::IsTerminal;

use anyhow::{Result, ensure};

pub(super) async fn is_agreed(question: String) -> Result<bool> {
    ensure!(std::io::stdin().is_terminal(), "nothing is changed, with no terminal to ask at; add --yes to apply it");
    eprint!("{question} [y/N] ");
    let answer = tokio::task::spawn_blocking(|| std::io::stdin().lines().next()).await?.transpose()?;
    Ok(answer.is_some_and(|answer| ["y", "yes"].contains(&answer.trim().to_lowercase().as_str())))
}
