//! Importing a file as one reviewed change: it is checked, corrected, confirmed, and applied in batches.

mod choices;
mod details;
mod layout;
mod links;
mod lookup;
mod mapping;
mod questions;
mod report;
mod rows;
mod schema;
mod shapes;
mod work;
mod worker;

use std::sync::Arc;
use std::time::Duration;

use abiline_engine::{ErrorKind, Id};
use abiline_sheets::{Sheet, name_for};
use abiline_store::records::{ImportStatus, JsonText, StoredImport, now};
use abiline_store::{JobKind, JobName};
use choices::Choices;
pub use choices::{ColumnChoice, Correction, SheetChoice};
use details::{Details, READING, off_thread};
use jiff::tz::TimeZone;
pub(crate) use lookup::SCAN_TIME;
use report::{HIDDEN_OBSTACLE, overseen, stored};
pub use report::{Import, list, list_all, refused_rows, show};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
pub use shapes::{ColumnMapping, RowProblem, SheetMapping};
pub(crate) use worker::ImportJob;

use crate::error::{Error, Result};
use crate::member::Member;
use crate::runner::run_under_lease;

pub type Status = ImportStatus;

/// How long an import, its file and the way to undo it are kept.
pub(crate) const KEPT: Duration = Duration::from_secs(30 * 24 * 3600);
const MAX_UNDECIDED: u64 = 20;
/// A request waits this long for the work that it has started, so that a small file needs no polling.
const PATIENCE: Duration = Duration::from_secs(3);
const POLL: Duration = Duration::from_millis(15);

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Upload {
    /// The type of a file with one sheet, by name or label. One that is not there is defined.
    #[serde(rename = "type")]
    pub entity_type: Option<String>,
    /// The property by which a row finds the entity that it updates, or several with commas between them.
    pub key: Option<String>,
    /// Makes the key's property `unique`. It is for administrators, and for a key of one property.
    #[serde(default)]
    pub unique_key: bool,
    /// The file's name, after which its type is named if `type` is not given.
    pub name: Option<String>,
    /// Of a CSV file that is not in UTF-8, such as windows-1252.
    pub encoding: Option<String>,
    /// For times that have no offset.
    pub time_zone: Option<String>,
}

fn given(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty())
}

async fn map(member: &Member, sheets: Vec<Sheet>, choices: Choices) -> Result<Details> {
    let reader = member.draft().await?;
    off_thread(move || {
        Ok(Details { mappings: mapping::map(&reader, &sheets, &choices)?, choices, ..Details::default() })
    })
    .await
}

/// Waits a little for its job, which goes on if the wait ends first or the client leaves.
async fn start(member: &Member, id: Id) {
    let (database, key) = (member.database.clone(), id.to_string());
    if !database.has_runner() {
        let name = JobName { database: database.name().to_owned(), kind: JobKind::Import, key: key.clone() };
        tokio::spawn(async move { run_under_lease(&database.store(), &ImportJob, &name, Some(&database)).await });
    }
    let done = async {
        while member.database.imports().busy(Some(&key)).await.is_ok_and(|busy| !busy.is_empty()) {
            tokio::time::sleep(POLL).await;
        }
    };
    let _ = tokio::time::timeout(PATIENCE, done).await;
}

async fn advance(member: &Member, import: &StoredImport, details: &Details, status: ImportStatus) -> Result<()> {
    let saved = details.save(&member.database, import, status).await?;
    saved.ok_or_else(|| Error::conflict("The import has changed meanwhile; read it again"))?;
    start(member, import.id).await;
    Ok(())
}

fn wrong_status(import: &StoredImport) -> Error {
    Error::conflict(format!("The import is {}", import.status.word()))
}

/// Reads the file, stores it and has it checked. It writes no entity.
pub async fn create(member: &Member, file: Vec<u8>, upload: Upload, zone: &TimeZone) -> Result<Id> {
    let imports = member.database.imports();
    if imports.count_undecided(member.person).await? >= MAX_UNDECIDED {
        return Err(Error::invalid(format!("{MAX_UNDECIDED} of your imports are waiting; confirm or reject some")));
    }
    let time_zone = zone.iana_name().unwrap_or("UTC").to_owned();
    let (file_name, encoding, key) = (given(upload.name), given(upload.encoding), given(upload.key));
    let mut choices =
        Choices { file_name, encoding, time_zone, key, unique_key: upload.unique_key, sheets: Vec::new() };
    let (file, turn) = (Arc::new(file), READING.acquire().await);
    let (bytes, options) = (Arc::clone(&file), choices.read_options());
    let sheets = off_thread(move || Ok(abiline_sheets::read(&bytes, &options)?)).await?;
    choices.sheets =
        sheets.iter().map(|sheet| SheetChoice { name: sheet.name.clone(), ..SheetChoice::default() }).collect();
    // With one type for several sheets, the others are likely to be notes.
    if let Some(entity_type) = given(upload.entity_type) {
        let own = sheets.iter().position(|sheet| name_for(&sheet.name) == name_for(&entity_type));
        let largest = (0..sheets.len()).rev().max_by_key(|&at| (sheets[at].rows.len() + 1) * sheets[at].columns.len());
        let own = own.or(largest).unwrap_or(0);
        choices.sheets.iter_mut().for_each(|sheet| sheet.skip = Some(true));
        (choices.sheets[own].entity_type, choices.sheets[own].skip) = (Some(entity_type), None);
    }
    let details = JsonText(json!(map(member, sheets, choices).await?));
    drop(turn);
    let id = Id::generate();
    let status = ImportStatus::Checking;
    let import = StoredImport {
        id,
        user: member.person,
        undoer: None,
        created_at: now(),
        status,
        revision: 1,
        done: 0,
        details,
    };
    imports.add(import, &file).await?;
    start(member, id).await;
    Ok(id)
}

/// Has it checked again, with these corrections to its mapping.
pub async fn correct(member: &Member, id: Id, correction: Correction) -> Result<()> {
    let import = StoredImport { undoer: None, ..stored(member, id).await? };
    let is_open = matches!(import.status, ImportStatus::Checking | ImportStatus::Pending | ImportStatus::Failed);
    if !is_open || !member.database.applied_batches(id).await?.is_empty() {
        return Err(wrong_status(&import));
    }
    let (mut details, turn) = (Details::of(&import)?, READING.acquire().await);
    details.choices.correct(correction, &details.mappings)?;
    let details = map(member, details.sheets(&member.database, id).await?, details.choices).await?;
    drop(turn);
    // The check may have ended meanwhile, and is overtaken all the same.
    let current = stored(member, id).await?;
    let has_only_been_checked = import.status == ImportStatus::Checking
        && current.revision == import.revision + 1
        && current.status == ImportStatus::Pending;
    advance(member, if has_only_been_checked { &current } else { &import }, &details, ImportStatus::Checking).await
}

/// No row is skipped unless `skip_refused` says so.
pub async fn confirm(member: &Member, id: Id, skip_refused: bool) -> Result<()> {
    let import = stored(member, id).await?;
    let details = Details::of(&import)?;
    match (import.status, details.counts.refused) {
        (ImportStatus::Applying | ImportStatus::Applied, _) => Ok(()),
        (ImportStatus::Pending, _)
            if let Some(question) = details.mappings.iter().flat_map(SheetMapping::questions).next() =>
        {
            Err(Error::conflict(format!("A question is open. {question}")))
        }
        (ImportStatus::Pending, refused @ 1..) if !skip_refused => Err(Error::conflict(format!(
            "Rows are refused ({refused}). Correct the file or the mapping, or confirm with `skipRefused` to import the others"
        ))),
        (ImportStatus::Pending, _) => advance(member, &import, &details, ImportStatus::Applying).await,
        _ => Err(wrong_status(&import)),
    }
}

pub async fn reject(member: &Member, id: Id) -> Result<()> {
    let import = stored(member, id).await?;
    match import.status {
        ImportStatus::Rejected => Ok(()),
        ImportStatus::Checking | ImportStatus::Pending => {
            advance(member, &import, &Details::of(&import)?, ImportStatus::Rejected).await?;
            member.database.imports().remove_reports_before(id, i32::MAX).await?;
            Ok(member.database.imports().remove_file(id).await?)
        }
        _ => Err(wrong_status(&import)),
    }
}

/// All of it or, if later work stands in the way, nothing. An administrator can undo anybody's.
pub async fn undo(member: &Member, id: Id) -> Result<()> {
    let import = StoredImport { undoer: Some(member.person), ..overseen(member, id).await? };
    if !matches!(import.status, ImportStatus::Applied | ImportStatus::Failed) {
        return Err(wrong_status(&import));
    }
    member.database.rehearse_undoing(&import).await.map_err(|error| match error.kind() {
        ErrorKind::Conflict if import.user != member.person => Error::conflict(HIDDEN_OBSTACLE),
        ErrorKind::Conflict => Error::conflict(format!("{error}; undo the later changes and imports first")),
        _ => error.into(),
    })?;
    advance(member, &import, &Details { error: None, ..Details::of(&import)? }, ImportStatus::Undoing).await
}

/// For the command line, which has no worker: works on it, unless a server does.
pub async fn resume(member: &Member, id: Id) -> Result<()> {
    overseen(member, id).await?;
    start(member, id).await;
    Ok(())
}

/// For the command line too: the formulas that an import has left to jobs would otherwise wait for a server.
pub async fn finish_rebuilds(member: &Member) -> Result<()> {
    Ok(member.database.finish(abiline_store::Rebuilds::Own).await?)
}
