//! What the engine asks of a database, and what it hands back to be stored.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;

use crate::catalogue::Catalogue;
use crate::error::Result;
use crate::formula::Link;
use crate::model::{Caller, Entity, Id, Row, Stamp, Value};
use crate::query::Query;

/// One database. A write reads an unchanging state of it, and a question may read the latest. Only `find` and `scan` look at rights.
#[async_trait]
pub trait Snapshot: Send + Sync {
    fn database_name(&self) -> &str;
    /// The same database, with all reads from the moment of the first.
    async fn frozen(&self) -> Result<Arc<dyn Snapshot>>;
    /// Made of the entities whose type is one of [`Catalogue::SOURCE_TYPES`].
    async fn catalogue(&self) -> Result<Arc<Catalogue>>;
    async fn entities(&self, ids: &[Id]) -> Result<Vec<Entity>>;
    /// The rows of these entities: the live ones, or the deleted ones too.
    async fn rows_of(&self, entities: &[Id], with_deleted: bool) -> Result<Vec<Row>>;
    /// Rows by their own ids, live or deleted.
    async fn rows(&self, ids: &[Id]) -> Result<Vec<Row>>;
    /// Live rows that refer to the targets, ordered by target, property and entity.
    async fn referrers(&self, wanted: Referrers<'_>) -> Result<Vec<Row>>;
    /// Whether the targets have more than `limit` children or referrers in all, of whatever type.
    async fn is_crowded(&self, targets: &[Id], backlink: &str, limit: usize) -> Result<bool>;
    /// The children or referrers of the targets. Each needs only its backlink and `link.property`.
    async fn linked(&self, targets: &[Id], link: &Link) -> Result<Vec<Entity>>;
    /// How many of those one target has.
    async fn count_linked(&self, target: Id, link: &Link) -> Result<usize> {
        Ok(self.linked(&[target], link).await?.len())
    }
    /// When a row of each entity was last written or deleted, apart from the rows that carry roles.
    async fn last_edits(&self, entities: &[Id]) -> Result<HashMap<Id, Timestamp>>;
    /// A page of what `caller` finds, leaving out `except`.
    async fn find(&self, query: &Query, caller: Caller, except: &[Id]) -> Result<Found>;
    /// All that `caller` finds by any of the queries, in no order. Each needs only `paths` of its views.
    fn scan(&self, queries: &[Query], caller: Caller, paths: &[String], time_limit: Duration) -> Batches;
    /// The highest value that a counter of this name has given to an entity of these types, even a deleted one.
    async fn highest_count(&self, property: &str, types: &[Id]) -> Result<Option<Value>>;
    /// The SQL of the semantic layer, the published APIs and the saved questions.
    async fn saved_statements(&self) -> Result<Vec<SavedStatement>> {
        Ok(Vec::new())
    }
}

pub struct SavedStatement {
    /// What a person calls it, such as `the API /late`.
    pub title: String,
    /// With the name of its type, if it has one.
    pub sql: String,
}

#[derive(Debug, Clone, Copy)]
pub struct Referrers<'a> {
    pub targets: &'a [Id],
    pub via: Option<&'a str>,
    /// Only rows past this property and entity.
    pub after: Option<&'a (String, Id)>,
    pub limit: usize,
}

/// A batch may be empty before the end. Dropping the stream ends the reading.
pub type Batches = futures_util::stream::BoxStream<'static, Result<Vec<Entity>>>;

pub struct Found {
    pub entities: Vec<Entity>,
    pub count: usize,
}

/// Which entities a job rebuilds.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    Itself,
    /// Those that refer to the target through this property, or through any.
    Referrers(Option<String>),
}

/// Rebuilds that were too many for the transaction that made them necessary.
#[derive(Debug, Clone, PartialEq)]
pub struct Job {
    pub target: Id,
    pub scope: Scope,
    /// How far it has come.
    pub after: Option<(String, Id)>,
    /// Somebody can see what they should not until it is done.
    pub urgent: bool,
    /// How many jobs led to this one.
    pub generation: u32,
}

impl Job {
    pub fn of_entity(target: Id) -> Self {
        Self { target, scope: Scope::Itself, after: None, urgent: false, generation: 0 }
    }
}

/// All that one transaction writes.
#[derive(Debug, Clone, Default)]
pub struct Commit {
    pub stamp: Stamp,
    pub new_rows: Vec<Row>,
    /// Rows of the snapshot, each with its `deleted`, in the order of those.
    pub deleted_rows: Vec<(Id, Stamp)>,
    pub new_entities: Vec<Arc<Entity>>,
    pub changed_entities: Vec<Arc<Entity>>,
    pub deleted_entities: Vec<Id>,
    /// The entities on which somebody has gained or lost a right.
    pub reassigned: Vec<Id>,
    /// Each replaces a waiting job of the same target and scope, which stays urgent if it was.
    pub jobs: Vec<Job>,
}
