//! An import as its person sees it, and as an administrator does.

use abiline_engine::Id;
use abiline_engine::internal::names_of_people;
use abiline_store::records::{ImportStatus, ReportLines, StoredImport};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::details::Details;
use super::shapes::{ColumnMapping, Counts, RowDiff, RowProblem, SheetMapping};
use crate::error::{Error, Result};
use crate::member::{Administrator, Member};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Import {
    #[serde(rename = "_id")]
    id: String,
    pub status: ImportStatus,
    created_at: String,
    /// The id of the person who has sent it.
    by: String,
    /// Their name, in the list of everybody's imports.
    #[serde(skip_serializing_if = "Option::is_none")]
    by_name: Option<String>,
    file_name: Option<String>,
    /// Why it has failed, or why its undo was refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    pub progress: Progress,
    /// How many rows it had got through, if it has stopped before its end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub applied_rows: Option<usize>,
    /// Of rows, once it has been checked.
    pub counts: Counts,
    /// This, `key` and `columns` are those of the first sheet that is not left out.
    #[serde(rename = "type")]
    entity_type: String,
    key: Option<String>,
    columns: Vec<ColumnMapping>,
    pub sheets: Vec<SheetMapping>,
    /// All that must be answered before it can be confirmed.
    pub questions: Vec<String>,
    /// One page of the rows that are new or changed.
    pub diff: Vec<RowDiff>,
    /// One page. A row may have several.
    pub problems: Vec<RowProblem>,
    pub problem_count: usize,
}

/// In rows, of the checking, applying or undoing that is under way. For a failed import, the rows that it had applied.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ImportProgress")]
pub struct Progress {
    pub done: usize,
    pub total: usize,
}

/// The true cause may name an entity that is hidden from the administrator who undoes another's import.
pub(super) const HIDDEN_OBSTACLE: &str = "Later changes stand in the way of undoing it; undo those first";

fn missing(id: Id) -> Error {
    Error::not_found(format!("Import {id} not found"))
}

/// One of the member's own.
pub(super) async fn stored(member: &Member, id: Id) -> Result<StoredImport> {
    member.database.imports().get(id).await?.filter(|own| own.user == member.person).ok_or_else(|| missing(id))
}

/// One of the member's own or, for an administrator, anybody's.
pub(super) async fn overseen(member: &Member, id: Id) -> Result<StoredImport> {
    match member.database.imports().get(id).await? {
        Some(import) if import.user == member.person || member.as_administrator().await?.is_some() => Ok(import),
        _ => Err(missing(id)),
    }
}

/// Only its own person is shown what the file holds, and the causes of failures, which may quote the data.
fn summary(import: &StoredImport, details: Details, reader: Id) -> Import {
    let is_locked_out = details.is_locked_out;
    let mut shown = whole_summary(import, details);
    if is_locked_out {
        shown.failure = shown.failure.map(|_| "It has stopped because its person was disabled".to_owned());
    } else if import.actor() != import.user {
        shown.failure = shown.failure.map(|_| HIDDEN_OBSTACLE.to_owned());
    } else if reader != import.user {
        shown.failure = shown.failure.map(|_| "It has stopped before its end".to_owned());
    }
    if reader == import.user {
        return shown;
    }
    Import { key: None, columns: Vec::new(), sheets: Vec::new(), questions: Vec::new(), problem_count: 0, ..shown }
}

fn whole_summary(import: &StoredImport, details: Details) -> Import {
    let total = details.mappings.iter().filter(|sheet| !sheet.skip).map(|sheet| sheet.rows).sum();
    let SheetMapping { entity_type, key, columns, .. } =
        details.mappings.iter().find(|sheet| !sheet.skip).cloned().unwrap_or_default();
    let done = match import.status {
        status if status.is_busy() => import.done as usize,
        ImportStatus::Failed => details.applied_rows.unwrap_or(0),
        _ => total,
    };
    Import {
        id: import.id.to_string(),
        status: import.status,
        created_at: import.created_at.clone(),
        by: import.user.to_string(),
        by_name: None,
        file_name: details.choices.file_name,
        failure: details.error,
        progress: Progress { done, total },
        applied_rows: details.applied_rows,
        counts: details.counts,
        entity_type,
        key,
        columns,
        questions: details.mappings.iter().flat_map(SheetMapping::questions).cloned().collect(),
        sheets: details.mappings,
        diff: Vec::new(),
        problems: Vec::new(),
        problem_count: details.problem_count,
    }
}

pub(super) async fn lines<T: DeserializeOwned>(
    member: &Member,
    id: Id,
    check: i32,
    list: ReportLines,
    skip: u32,
    limit: u32,
) -> Result<Vec<T>> {
    let lines = member.database.imports().report_lines(id, check, list, skip, limit).await?;
    lines.into_iter().map(|line| serde_json::from_value(line).map_err(Error::internal)).collect()
}

/// `skip` and `limit` are for the diff and the problems alike.
pub async fn show(member: &Member, id: Id, skip: u32, limit: u32) -> Result<Import> {
    let import = overseen(member, id).await?;
    let details = Details::of(&import)?;
    let (check, mut shown) = (details.check, summary(&import, details, member.person));
    if !import.status.is_busy() && import.user == member.person {
        shown.diff = lines(member, id, check, ReportLines::Diff, skip, limit).await?;
        if shown.problem_count > 0 {
            shown.problems = lines(member, id, check, ReportLines::Problems, skip, limit).await?;
        }
    }
    Ok(shown)
}

/// The member's own, newest first, without their diffs and problems.
pub async fn list(member: &Member, skip: u32, limit: u32) -> Result<Vec<Import>> {
    let imports = member.database.imports().page(Some(member.person), skip, limit).await?;
    imports.iter().map(|import| Ok(summary(import, Details::of(import)?, member.person))).collect()
}

/// The same for everybody's.
pub async fn list_all(admin: &Administrator, skip: u32, limit: u32) -> Result<Vec<Import>> {
    let imports = admin.database.imports().page(None, skip, limit).await?;
    let names = names_of_people(&*admin.database.latest(), imports.iter().map(|own| own.user).collect()).await?;
    let shown = |import: &StoredImport| {
        Ok(Import { by_name: names.get(&import.user).cloned(), ..summary(import, Details::of(import)?, admin.person) })
    };
    imports.iter().map(shown).collect()
}
