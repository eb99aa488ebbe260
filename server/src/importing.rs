//! Following an import from a command, where no server works on it.

use std::time::Duration;

use abiline_engine::Id;
use abiline_service::Member;
use abiline_service::imports::{self, Import};
use anyhow::{Result, bail};
use indicatif::ProgressBar;

/// How many rows of its diff and of its problems an import comes with.
const SHOWN: u32 = 10;

/// Waits until nothing is under way, and fails if the import has.
pub async fn settled(member: &Member, id: Id) -> Result<Import> {
    let bar = ProgressBar::new(0);
    loop {
        let import = imports::show(member, id, 0, SHOWN).await?;
        bar.set_length(import.progress.total as u64);
        bar.set_position(import.progress.done as u64);
        if !import.status.is_busy() {
            bar.finish_and_clear();
            return import.failure.clone().map_or(Ok(import), |failure| bail!("{failure} (import {id})"));
        }
        imports::resume(member, id).await?;
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
}
