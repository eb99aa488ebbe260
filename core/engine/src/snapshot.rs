//! What the engine asks of a database, and what it hands back to be stored.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::catalogue::Catalogue;
use crate::error::{Error, Result};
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
    /// The one that its administrators have chosen.
    async fn time_zone(&self) -> Result<Option<TimeZone>> {
        Ok(None)
    }
    async fn backlog(&self) -> Result<Backlog> {
        Ok(Backlog::default())
    }
    /// The waiting jobs, apart from those that are set aside.
    async fn jobs(&self, _limit: usize) -> Result<Vec<Job>> {
        Ok(Vec::new())
    }
}

/// What is still to follow from changes that are committed.
#[derive(Debug, Clone, Default)]
pub struct Backlog {
    pub has_jobs: bool,
    /// They have lost a right that some entities still show, and so can do nothing for now.
    pub hiding_from: Vec<Id>,
}

impl Backlog {
    pub fn admit(&self, caller: Caller) -> Result<()> {
        match caller.person().is_some_and(|person| self.hiding_from.contains(&person)) {
            true => Err(Error::behind("Your rights have changed, and that is being carried to every entity")),
            false => Ok(()),
        }
    }
}

/// Who sees less after a change.
#[derive(Debug, Clone, Default)]
pub struct Hiding {
    pub people: BTreeSet<Id>,
    /// Something is shared less widely.
    pub from_everybody: bool,
}

impl Hiding {
    pub fn is_empty(&self) -> bool {
        self.people.is_empty() && !self.from_everybody
    }
}

#[derive(Debug, Clone)]
pub struct SavedStatement {
    pub id: String,
    /// The store's own names for where the SQL is kept.
    pub place: [&'static str; 2],
    /// What a person calls it, such as `the API /late`.
    pub title: String,
    /// Only its own person can see it.
    pub is_private: bool,
    /// If it is an expression on one type, and not a query.
    pub entity_type: Option<String>,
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
    /// Those of the new rows that take the place of a stored one, as a file's does.
    pub reused_ids: BTreeSet<Id>,
    /// Rows of the snapshot, each with its `deleted`, in the order of those.
    pub deleted_rows: Vec<(Id, Stamp)>,
    pub new_entities: Vec<Arc<Entity>>,
    pub changed_entities: Vec<Arc<Entity>>,
    pub deleted_entities: Vec<Id>,
    /// The entities on which somebody has gained or lost a right.
    pub reassigned: Vec<Id>,
    /// Each replaces a waiting job of the same target and scope, which stays urgent if it was.
    pub jobs: Vec<Job>,
    /// Those that have followed a rename.
    pub statements: Vec<SavedStatement>,
    /// Whether a type or a definition has changed.
    pub redefines: bool,
    /// Until its jobs are done, some entities would not be found under their type.
    pub has_old_type_names: bool,
}
