//! Imports: each with its file, and a report on each batch of its rows. [`crate::imports`] has the applied batches.

use abiline_engine::{Id, Result};
use bson::spec::BinarySubtype;
use bson::{Binary, Document, doc};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::collection::Collection;
use super::json_text::JsonText;
use crate::collections::{IMPORT_BATCHES, IMPORT_FILES, IMPORT_REPORTS, IMPORTS};
use crate::connection::unavailable;
use crate::database::Database;
use crate::tickets::JobKind;

const CHUNK_BYTES: usize = 4 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ImportStatus {
    Checking,
    /// It waits for its person.
    Pending,
    Applying,
    Applied,
    /// What was applied before that stays, until it is undone.
    Failed,
    Undoing,
    Undone,
    Rejected,
}

impl ImportStatus {
    const BUSY: [Self; 3] = [Self::Checking, Self::Applying, Self::Undoing];

    /// Whether a server is working on it, or is to.
    pub fn is_busy(self) -> bool {
        Self::BUSY.contains(&self)
    }

    pub fn word(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredImport {
    #[serde(rename = "_id")]
    pub id: Id,
    pub user: Id,
    /// Who has asked for the undo, while that is the last step.
    pub undoer: Option<Id>,
    pub created_at: String,
    pub status: ImportStatus,
    /// It grows with every change of status, so that whoever works from an older one can store nothing.
    pub revision: i32,
    /// How many rows the work under way has got through.
    pub done: i64,
    /// The person's choices, the mapping and the counts, which are the service's business.
    pub details: JsonText<Json>,
}

impl StoredImport {
    /// Who has asked for its last step.
    pub fn actor(&self) -> Id {
        self.undoer.unwrap_or(self.user)
    }
}

#[derive(Serialize, Deserialize)]
struct Chunk {
    import: Id,
    place: i32,
    bytes: Binary,
}

/// What the check found in one batch.
#[derive(Clone, Serialize, Deserialize)]
pub struct BatchReport {
    pub place: i32,
    /// The places in its sheet of the rows that were refused.
    pub refused: Vec<u32>,
    /// Of what the others would do.
    pub digest: String,
    /// The entities that its rows have found, which is the service's business. An earlier release has stored none.
    pub findings: Option<JsonText<Json>>,
}

/// The two lists of a batch's report that a person pages through.
#[derive(Clone, Copy)]
pub enum ReportLines {
    Diff,
    Problems,
}

impl ReportLines {
    fn field(self) -> &'static str {
        if matches!(self, Self::Diff) { "diff" } else { "problems" }
    }
}

pub struct Imports(Database);

impl Database {
    pub fn imports(&self) -> Imports {
        Imports(self.clone())
    }
}

fn at_revision(import: &StoredImport) -> Document {
    doc! {"_id": import.id.to_string(), "revision": import.revision}
}

fn parts_of(import: Id) -> Document {
    doc! {"import": import.to_string()}
}

impl Imports {
    fn records(&self) -> Collection<StoredImport> {
        self.0.collection(IMPORTS)
    }

    pub async fn add(&self, import: StoredImport, file: &[u8]) -> Result<()> {
        for (place, bytes) in (0..).zip(file.chunks(CHUNK_BYTES)) {
            let bytes = Binary { subtype: BinarySubtype::Generic, bytes: bytes.to_vec() };
            self.0.collection(IMPORT_FILES).add(vec![Chunk { import: import.id, place, bytes }]).await?;
        }
        self.0.causing(JobKind::Import, &import.id.to_string(), self.records().add(vec![import])).await
    }

    pub async fn file(&self, import: Id) -> Result<Vec<u8>> {
        let chunks: Vec<Chunk> =
            self.0.collection(IMPORT_FILES).page(parts_of(import), doc! {"place": 1}, 0, u32::MAX).await?;
        Ok(chunks.into_iter().flat_map(|chunk| chunk.bytes.bytes).collect())
    }

    pub async fn get(&self, id: Id) -> Result<Option<StoredImport>> {
        self.records().get(doc! {"_id": id.to_string()}).await
    }

    /// Those of one person or of all, newest first.
    pub async fn page(&self, user: Option<Id>, skip: u32, limit: u32) -> Result<Vec<StoredImport>> {
        let filter = user.map(|user| doc! {"user": user.to_string()}).unwrap_or_default();
        self.records().page(filter, doc! {"createdAt": -1}, skip, limit).await
    }

    pub async fn count_undecided(&self, user: Id) -> Result<u64> {
        self.records().count(doc! {"user": user.to_string(), "status": {"$in": ["checking", "pending"]}}).await
    }

    /// Gives it this status and its own details and undoer. Nothing if it has had another change of status since it was read.
    pub async fn advance(&self, import: &StoredImport, status: ImportStatus) -> Result<Option<StoredImport>> {
        let (details, undoer) = (import.details.0.to_string(), import.undoer.map(|person| person.to_string()));
        let fields = doc! {"status": status.word(), "details": details, "undoer": undoer, "done": 0_i64};
        let records = self.records();
        let change = records.change(at_revision(import), doc! {"$set": fields, "$inc": {"revision": 1}});
        if status.is_busy() {
            self.0.causing(JobKind::Import, &import.id.to_string(), change).await
        } else {
            change.await
        }
    }

    /// Those that need work: this one, or all.
    pub async fn busy(&self, id: Option<&str>) -> Result<Vec<StoredImport>> {
        let mut busy = doc! {"status": {"$in": ImportStatus::BUSY.map(ImportStatus::word).to_vec()}};
        busy.extend(id.map(|id| ("_id".to_owned(), id.into())));
        self.records().page(busy, doc! {}, 0, u32::MAX).await
    }

    /// Says whether the work is still wanted.
    pub async fn note_progress(&self, import: &StoredImport, done: usize) -> Result<bool> {
        Ok(self.records().change(at_revision(import), doc! {"$set": {"done": done as i64}}).await?.is_some())
    }

    /// Each line is JSON text. A report belongs to one revision, so that a check which has been overtaken spoils none.
    pub async fn save_report(
        &self,
        import: &StoredImport,
        report: &BatchReport,
        diff: Vec<String>,
        problems: Vec<String>,
    ) -> Result<()> {
        let mut stored = bson::serialize_to_document(report).map_err(unavailable)?;
        stored.extend(
            doc! {"import": import.id.to_string(), "check": import.revision, "diff": diff, "problems": problems},
        );
        let key = doc! {"_id": format!("{} {} {}", import.id, import.revision, report.place)};
        self.0.collection(IMPORT_REPORTS).replace_or_add(key, stored).await
    }

    /// Those of the check at this revision, in order.
    pub async fn reports(&self, import: Id, check: i32) -> Result<Vec<BatchReport>> {
        let own = doc! {"$match": {"import": import.to_string(), "check": check}};
        let stages = vec![own, doc! {"$sort": {"place": 1}}, doc! {"$unset": ["diff", "problems"]}];
        self.0.collection::<Document>(IMPORT_REPORTS).aggregate(stages).await
    }

    pub async fn report_lines(
        &self,
        import: Id,
        check: i32,
        list: ReportLines,
        skip: u32,
        limit: u32,
    ) -> Result<Vec<Json>> {
        #[derive(Deserialize)]
        struct Line {
            line: JsonText<Json>,
        }
        let stages = vec![
            doc! {"$match": {"import": import.to_string(), "check": check}},
            doc! {"$sort": {"place": 1}},
            doc! {"$project": {"_id": false, "line": format!("${}", list.field())}},
            doc! {"$unwind": "$line"},
            doc! {"$skip": i64::from(skip)},
            doc! {"$limit": i64::from(limit)},
        ];
        let lines: Vec<Line> = self.0.collection::<Document>(IMPORT_REPORTS).aggregate(stages).await?;
        Ok(lines.into_iter().map(|line| line.line.0).collect())
    }

    /// Makes the first `count` reports of the check at `from` those of the import's present revision.
    pub async fn carry_reports(&self, import: &StoredImport, from: i32, count: usize) -> Result<()> {
        let own = doc! {"import": import.id.to_string(), "check": {"$gte": from}, "place": {"$lt": count as i32}};
        self.0.collection::<Document>(IMPORT_REPORTS).change_all(own, doc! {"$max": {"check": import.revision}}).await
    }

    pub async fn remove_reports_before(&self, import: Id, check: i32) -> Result<()> {
        let older = doc! {"import": import.to_string(), "check": {"$lt": check}};
        self.0.collection::<Document>(IMPORT_REPORTS).remove(older).await.map(drop)
    }

    pub async fn remove_file(&self, import: Id) -> Result<()> {
        self.0.collection::<Document>(IMPORT_FILES).remove(parts_of(import)).await.map(drop)
    }

    /// With all that belongs to them. An id begins with its time, so this also finds the parts of an upload that was cut off.
    pub async fn remove_before(&self, oldest: Timestamp) -> Result<()> {
        let older = doc! {"$lt": format!("{:08x}", oldest.as_second())};
        self.records().remove(doc! {"_id": &older}).await?;
        for collection in [IMPORT_FILES, IMPORT_REPORTS, IMPORT_BATCHES] {
            self.0.collection::<Document>(collection).remove(doc! {"import": &older}).await?;
        }
        Ok(())
    }
}
