//! What the service keeps in an import's record, and reading its file again.

use std::collections::BTreeSet;

use abiline_engine::Id;
use abiline_sheets::Sheet;
use abiline_store::Database;
use abiline_store::records::{ImportStatus, JsonText, StoredImport};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::choices::Choices;
use super::shapes::{Counts, SheetMapping};
use tokio::sync::Semaphore;

use crate::error::{Error, Result};

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    pub choices: Choices,
    pub mappings: Vec<SheetMapping>,
    /// The revision at which it was last checked.
    pub check: i32,
    pub counts: Counts,
    pub problem_count: usize,
    /// The names of those that have a new or a changed row.
    #[serde(default)]
    pub written_sheets: BTreeSet<String>,
    pub error: Option<String>,
    /// How many rows were applied, if applying has failed.
    pub applied_rows: Option<usize>,
    /// Whether it has failed because its person was disabled.
    #[serde(default)]
    pub is_locked_out: bool,
    /// It goes on after a failure among the references between its rows, and leaves out those that fail again.
    #[serde(default)]
    pub skips_lost_links: bool,
    /// Its status and the count of its applied batches when an undo was last asked for.
    pub before_undo: Option<(ImportStatus, usize)>,
    /// If an undo stops midway, only another can end it.
    #[serde(default)]
    pub is_partly_undone: bool,
}

impl Details {
    pub fn of(import: &StoredImport) -> Result<Self> {
        Self::deserialize(&import.details.0).map_err(Error::internal)
    }

    /// Stores them with a new status. Nothing if the import has had another change of status meanwhile.
    pub async fn save(
        &self,
        database: &Database,
        import: &StoredImport,
        status: ImportStatus,
    ) -> Result<Option<StoredImport>> {
        Ok(database
            .imports()
            .advance(&StoredImport { details: JsonText(json!(self)), ..import.clone() }, status)
            .await?)
    }

    /// With their mended cells.
    pub async fn sheets(&self, database: &Database, import: Id) -> Result<Vec<Sheet>> {
        let (file, choices) = (database.imports().file(import).await?, self.choices.clone());
        let read = move || {
            let mut sheets = abiline_sheets::read(&file, &choices.read_options())?;
            choices.sheets.iter().zip(&mut sheets).try_for_each(|(choice, sheet)| choice.mend(sheet))?;
            Ok(sheets)
        };
        off_thread(read).await
    }
}

/// For work that takes seconds on a large file.
pub(super) async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)?
}

/// The requests that hold a whole file in memory. They do not wait for the workers, which may be busy for minutes.
pub(super) static READING: Semaphore = Semaphore::const_new(2);
