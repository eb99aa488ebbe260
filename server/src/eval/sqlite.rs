//! A SQLite file as a suite's database. It is imported as a person's would be.

use std::path::Path;

use abiline_query::SqliteFile;
use abiline_service::Member;
use abiline_service::imports::{self, Upload};
use anyhow::{Result, ensure};
use jiff::tz::TimeZone;

use crate::importing::settled;

pub fn find(folder: &Path) -> Option<SqliteFile> {
    let files = std::fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    files.filter(|path| path.extension().is_some_and(|end| end == "sqlite" || end == "db")).min().map(SqliteFile::new)
}

pub async fn load(file: &SqliteFile, member: &Member) -> Result<()> {
    let name = file.path().file_name().map(|name| name.to_string_lossy().into_owned());
    let id = imports::create(member, std::fs::read(file.path())?, Upload { name, ..Upload::default() }, &TimeZone::UTC)
        .await?
        .id;
    let import = settled(member, id).await?;
    ensure!(import.questions.is_empty(), "the import has a question: {}", import.questions.join(" "));
    if let Some(problem) = import.problems.first() {
        eprintln!(
            "The import leaves out {} rows, such as one of {}: {}",
            import.counts.refused, problem.sheet, problem.message
        );
    }
    imports::confirm(member, id, true).await?;
    settled(member, id).await.map(drop)
}
