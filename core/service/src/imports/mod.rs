//! Importing a file as one reviewed change: it is checked, corrected, confirmed, and applied in batches.

mod batches;
mod choices;
mod details;
mod habits;
mod index;
mod keys;
mod layout;
mod links;
mod lookup;
mod mapping;
mod matching;
mod notes;
mod properties;
mod questions;
mod refused;
mod report;
mod rows;
mod schema;
mod shapes;
mod undo;
mod upload;
mod work;
mod worker;

use std::sync::Arc;
use std::time::Duration;

use abiline_engine::Id;
use abiline_sheets::{Sheet, fold, name_for};
use abiline_store::records::{ImportStatus, JsonText, StoredImport, now};
use abiline_store::{JobKind, JobName};
use choices::Choices;
pub use choices::{ColumnChoice, Correction, SheetChoice};
use details::{Details, READING, off_thread};
use habits::Habits;
use jiff::tz::TimeZone;
pub(crate) use lookup::SCAN_TIME;
use refused::Origin;
pub use refused::refused_rows;
pub use report::{Import, list, list_all, show};
use report::{overseen, stored};
use serde_json::json;
pub use shapes::{ColumnMapping, Counts, RowProblem, SheetMapping};
pub use upload::Upload;
use upload::{first_choices, given};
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

async fn map(member: &Member, sheets: Vec<Sheet>, choices: Choices) -> Result<Details> {
    let (reader, mut habits) = (member.draft().await?, Vec::new());
    let mappings = mapping::map_types(&reader, &sheets, &choices)?;
    for mapping in &mappings {
        habits.push(Habits::of_type(&member.database, reader.catalogue().named(&mapping.entity_type)).await?);
    }
    let with_columns = move || {
        let mappings = mapping::map_columns(&reader, &sheets, &choices, mappings, &habits)?;
        Ok(Details { mappings, choices, ..Details::default() })
    };
    off_thread(with_columns).await
}

/// Waits a little for its job, which goes on if the wait ends first or the client leaves.
async fn start(member: &Member, id: Id) {
    let (database, key) = (member.database.clone(), id.to_string());
    if !database.has_runner() {
        // An undo whose command was stopped holds every writer up, so it is finished too.
        let busy = database.imports().busy(None).await.unwrap_or_default().into_iter();
        for import in busy.filter(|own| own.id == id || own.status == ImportStatus::Undoing) {
            let (database, key) = (database.clone(), import.id.to_string());
            let name = JobName { database: database.name().to_owned(), kind: JobKind::Import, key };
            tokio::spawn(async move { run_under_lease(&database.store(), &ImportJob, &name, Some(&database)).await });
        }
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

pub struct Received {
    pub id: Id,
    /// The refused rows of an import that still waits go back into that one.
    pub is_new: bool,
}

/// Reads the file, stores it and has it checked. It writes no entity.
pub async fn create(member: &Member, file: Vec<u8>, upload: Upload, zone: &TimeZone) -> Result<Received> {
    let (imports, time_zone) = (member.database.imports(), zone.iana_name().unwrap_or("UTC").to_owned());
    let (file_name, encoding, key) = (given(upload.name), given(upload.encoding), given(upload.key));
    let mut choices =
        Choices { file_name, encoding, time_zone, key, unique_key: upload.unique_key, sheets: Vec::new() };
    let (file, turn, entity_type) = (Arc::new(file), READING.acquire().await, given(upload.entity_type));
    let (bytes, options) = (Arc::clone(&file), choices.read_options());
    let sheets = off_thread(move || Ok(abiline_sheets::read(&bytes, &options)?)).await?;
    let is_as_asked = |origin: &Origin| {
        let SheetMapping { entity_type: name, label, key, .. } = origin.mapping();
        entity_type.as_ref().is_none_or(|own| name_for(own) == *name || fold(own) == fold(label))
            && choices.key.as_ref().is_none_or(|own| key.as_ref().is_some_and(|key| name_for(key) == name_for(own)))
    };
    choices.sheets = match Origin::of(member, &sheets).await?.filter(is_as_asked) {
        Some(origin) if let Some(mends) = origin.mends(member, &sheets[0]).await? => {
            drop(turn);
            correct(member, origin.import.id, Correction { sheets: vec![mends], ..Correction::default() }).await?;
            return Ok(Received { id: origin.import.id, is_new: false });
        }
        Some(origin) => {
            choices.time_zone.clone_from(&origin.details.choices.time_zone);
            vec![origin.choice(&sheets[0])]
        }
        None => first_choices(member, &sheets, entity_type).await?,
    };
    if imports.count_undecided(member.person).await? >= MAX_UNDECIDED {
        return Err(Error::invalid(format!("{MAX_UNDECIDED} of your imports are waiting; confirm or reject some")));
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
    Ok(Received { id, is_new: true })
}

/// Has it checked again, with these corrections. One that has failed midway goes on in this way, with the mapping that it has.
pub async fn correct(member: &Member, id: Id, correction: Correction) -> Result<()> {
    let import = StoredImport { undoer: None, ..stored(member, id).await? };
    let (mut details, has_begun) = (Details::of(&import)?, !member.database.applied_batches(id).await?.is_empty());
    let is_open = matches!(import.status, ImportStatus::Checking | ImportStatus::Pending | ImportStatus::Failed);
    if !is_open || details.is_partly_undone {
        return Err(wrong_status(&import));
    }
    if has_begun && !correction.has_only_key_case() {
        return Err(Error::conflict(
            "A part of it is applied, so it can go on only as it is. To change it, undo it first",
        ));
    }
    let details = if has_begun {
        // The rows that are left may have come to meet a key in another letter case.
        details.choices.correct(correction, &details.mappings)?;
        for (mapping, choice) in details.mappings.iter_mut().zip(&details.choices.sheets) {
            (mapping.key_case, mapping.open) = (choice.key_case.or(mapping.key_case), Default::default());
        }
        Details { error: None, ..details }
    } else {
        let _turn = READING.acquire().await;
        details.choices.correct(correction, &details.mappings)?;
        map(member, details.sheets(&member.database, id).await?, details.choices).await?
    };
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
        (ImportStatus::Pending, 0) if details.counts.total() == 0 => {
            Err(Error::conflict("The file has no rows under its header, so there is nothing to import"))
        }
        (ImportStatus::Pending, refused) if refused == details.counts.total() => {
            Err(Error::conflict("Every row is refused, so there is nothing to import. Correct the file or the mapping"))
        }
        (ImportStatus::Pending, refused @ 1..) if !skip_refused => Err(Error::conflict(format!(
            "Rows are refused ({refused}). Correct the file or the mapping, or confirm with `skipRefused` to import the others"
        ))),
        (ImportStatus::Pending, _) => {
            let (import, details) = (StoredImport { undoer: None, ..import }, Details { error: None, ..details });
            advance(member, &import, &details, ImportStatus::Applying).await
        }
        _ => Err(wrong_status(&import)),
    }
}

pub async fn reject(member: &Member, id: Id) -> Result<()> {
    let import = stored(member, id).await?;
    match import.status {
        ImportStatus::Rejected => Ok(()),
        ImportStatus::Checking | ImportStatus::Pending if !member.database.applied_batches(id).await?.is_empty() => {
            Err(Error::conflict("A part of it is applied; confirm the rest, or undo it"))
        }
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
    let batches = member.database.applied_batches(id).await?.len();
    match import.status {
        // A command that was stopped in the middle of it can be run again.
        ImportStatus::Undoing => return resume(member, id).await,
        ImportStatus::Applied | ImportStatus::Failed => {}
        ImportStatus::Pending if batches > 0 => {}
        _ => return Err(wrong_status(&import)),
    }
    undo::rehearse(&member.database, &import).await?;
    let details = Details { error: None, before_undo: Some((import.status, batches)), ..Details::of(&import)? };
    advance(member, &import, &details, ImportStatus::Undoing).await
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
