//! Pending changes laid over one snapshot of a database, on behalf of one caller.

mod access;
mod audience;
mod authority;
mod base;
mod batch_size;
mod batches;
mod counter;
mod coverage;
mod create;
mod currency;
mod delete;
mod dependents;
mod edit;
mod files;
mod inputs;
mod managed_schema;
mod merged_people;
mod ownership;
mod parts;
mod reach;
mod read;
mod redefined;
mod refresh;
mod requests;
mod reshape;
mod roles;
mod scan;
mod server;
mod settle;
mod statements;
mod stranded;
mod undo;
mod zone;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock};

use jiff::Timestamp;

pub use access::Access;
pub use audience::Audience;
pub(crate) use base::{Pulse, order};
pub use batch_size::{DEFAULT_BATCH_SIZE, set_batch_size};
pub use batches::Rehearsal;
pub use create::NewEntity;
pub(crate) use currency::Attempts;
pub use edit::Edit;
pub(crate) use parts::MAX_UNSPLIT;
pub use read::Page;
pub(crate) use redefined::Redefined;
pub use scan::Scan;
pub use server::ServerDraft;
pub use stranded::Stranded;
pub(crate) use undo::Remains;
pub use undo::{Footprint, Touch};
pub use zone::set_default_zone;

use crate::catalogue::{Catalogue, EntityType, MANAGED_TYPE};
use crate::digest::Fingerprint;
use crate::error::{Error, Result};
use crate::model::{Caller, Entity, Id, Row, Stamp, Value};
use crate::snapshot::{Hiding, Job, SavedStatement, Scope, Snapshot};
use base::Base;

/// The only way in which a plugin reads and writes.
///
/// Reads give what the caller may see, pending changes included. Writes check the caller's rights, and bring
/// formulas, cached names and inherited rights up to date. A write that fails changes nothing.
pub struct Draft {
    base: Arc<Base>,
    caller: Caller,
    now: Timestamp,
    state: State,
}

/// Cheap to copy, which is how a failed write or operation is taken out again.
#[derive(Clone, Default)]
struct State {
    journal: Vec<Entry>,
    start: Arc<Start>,
    /// Whose name the changes bear, if that is not the caller's.
    author: Option<Id>,
    /// Of the text in the rows that were added.
    written_bytes: usize,
    /// An estimate of the search terms that this text gives.
    written_terms: usize,
    withdrawn: HashMap<Id, Stamp>,
    /// The live rows of the entities that have been edited.
    rows: HashMap<Id, Arc<Vec<Arc<Row>>>>,
    /// The entities that differ from the snapshot. `None` is a deleted one.
    entities: BTreeMap<Id, Option<Arc<Entity>>>,
    catalogue: Arc<Catalogue>,
    readable_catalogue: Arc<OnceLock<Catalogue>>,
    /// The entities that were rebuilt only because another one changed.
    followers: HashSet<Id>,
    /// Whether every follower is left to a job, so that none can fail this transaction.
    defers_followers: bool,
    jobs: BTreeMap<(Id, Scope), Job>,
    /// Whether the snapshot has jobs that this draft has not done itself.
    has_stored_jobs: bool,
    /// Whether each write does its own jobs at once.
    stays_current: bool,
    reads: Arc<Mutex<Reads>>,
    hiding: Hiding,
    redefines: bool,
    renames_type: bool,
    /// Those that have followed a rename, by their ids.
    statements: BTreeMap<String, SavedStatement>,
    stage: Stage,
    /// The one that is running, or those that are being undone.
    operations: Arc<[String]>,
    is_undo: bool,
}

/// What has been read while jobs were waiting.
#[derive(Default)]
struct Reads {
    /// Any job may change it, as with a sum of children or what a filter finds.
    is_wide: bool,
    /// Rebuilding just these renews it, as with a cached name.
    entities: BTreeSet<Id>,
}

/// Which run of a [long change](parts) this is.
#[derive(Clone, Default)]
pub(crate) enum Stage {
    #[default]
    Whole,
    /// It becomes a long change if it reaches more entities than this.
    SplitOver(usize),
    /// It has become one, of these parts and with these values to replace. The draft must not be committed.
    Sampled(Arc<[Vec<Id>]>, Fingerprint),
    BeforePart(Arc<[Id]>),
    /// With the draft as it was before the part.
    InPart(Arc<Draft>),
    /// Every part is committed.
    Rest {
        had_rebuilds: bool,
    },
}

/// The draft as the earlier requests have left it.
#[derive(Default)]
struct Start {
    /// The length of its journal.
    written: usize,
    rows: HashMap<Id, Arc<Vec<Arc<Row>>>>,
    entities: BTreeMap<Id, Option<Arc<Entity>>>,
}

/// A row that was added or withdrawn.
#[derive(Clone)]
pub(crate) struct Entry {
    pub row: Arc<Row>,
    pub added: bool,
    pub origin: Origin,
    /// Those on whose behalf it was.
    pub operations: Arc<[String]>,
    /// For a [file](files) that has kept its row's id: what that row was before, under a new id.
    pub displaced: Option<Arc<Row>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Origin {
    /// Given by the caller.
    Entered,
    /// Follows from what the caller asked: a type, a right, a default.
    Implied,
    /// Differs from one run to the next: a counter, a date default.
    Generated,
    /// Needs no right on the entity that holds it, as when a reference to a deleted entity is dropped or put back.
    Cascade,
    /// Keeps an entity in line with the roles on its type. It follows from those, so no diff or undo has it.
    Upkeep,
}

impl Draft {
    /// The person on whose behalf this runs.
    pub fn caller(&self) -> Option<Id> {
        self.caller.person()
    }

    /// The person whose name the changes bear.
    #[doc(hidden)]
    pub fn author(&self) -> Option<Id> {
        self.state.author.or(self.caller())
    }

    /// The time that the changes are stamped with.
    pub fn now(&self) -> Timestamp {
        self.now
    }

    /// Whether the caller is an editor or owner of the database's own entity.
    pub fn is_administrator(&self) -> bool {
        self.state.catalogue.is_administrator(self.caller)
    }

    pub fn administers(&self, person: Id) -> bool {
        self.state.catalogue.is_administrator(Caller::Person(person))
    }

    /// The types and definitions that the caller can read.
    pub fn catalogue(&self) -> &Catalogue {
        self.state.readable_catalogue.get_or_init(|| self.state.catalogue.seen_by(self.caller, &[]))
    }

    pub(crate) fn whole_catalogue(&self) -> &Catalogue {
        &self.state.catalogue
    }

    /// On whose behalf it writes from now on.
    pub(crate) fn set_operations(&mut self, names: impl IntoIterator<Item = String>) {
        self.state.operations = BTreeSet::from_iter(names).into_iter().collect();
    }

    pub(crate) fn begin_undo(&mut self) {
        self.state.is_undo = true;
    }

    pub(crate) fn is_undo(&self) -> bool {
        self.state.is_undo
    }

    pub(crate) fn snapshot(&self) -> &dyn Snapshot {
        &*self.base.snapshot
    }

    pub(crate) fn reader(&self) -> Caller {
        self.caller
    }

    pub(crate) fn fork(&self) -> Self {
        Self { base: Arc::clone(&self.base), state: self.state.clone(), ..*self }
    }

    /// What was written after `earlier` was forked from this draft, apart from upkeep.
    pub(crate) fn journal_since<'a>(&'a self, earlier: &Self) -> impl Iterator<Item = &'a Entry> + use<'a> {
        self.state.journal[earlier.state.journal.len()..].iter().filter(|entry| entry.origin != Origin::Upkeep)
    }

    /// The rows that this draft has added under one property, or under any.
    fn pending_references<'a>(&'a self, via: &'a Option<String>) -> impl Iterator<Item = &'a Row> {
        let added = self.state.journal.iter().filter(|entry| entry.added).map(|entry| &*entry.row);
        added.filter(move |row| via.as_ref().is_none_or(|via| *via == row.property))
    }

    pub(crate) fn pulse(&self) -> Pulse {
        Arc::clone(&self.base.pulse)
    }

    /// The entities that were rebuilt differently after `earlier` was forked from this draft.
    pub(crate) fn rebuilt_since<'a>(&'a self, earlier: &'a Self) -> impl Iterator<Item = &'a Arc<Entity>> {
        let is_new = |entity: &&Arc<Entity>| earlier.built(entity.id).is_none_or(|old| !Arc::ptr_eq(&old, entity));
        self.state.entities.values().flatten().filter(is_new)
    }

    /// An entity with every value. It must have been loaded.
    pub(crate) fn built(&self, id: Id) -> Option<Arc<Entity>> {
        self.state.entities.get(&id).cloned().unwrap_or_else(|| self.base.entity(id))
    }

    /// An entity's live rows, in the order of their making. They must have been loaded.
    pub(crate) fn rows(&self, entity: Id) -> Arc<Vec<Arc<Row>>> {
        self.state.rows.get(&entity).cloned().unwrap_or_else(|| self.base.rows(entity))
    }

    /// Whether its document was made from no rows, as a mirror's is, so that a rebuild could only destroy it. Its rows must
    /// have been loaded.
    #[doc(hidden)]
    pub fn is_foreign(&self, id: Id) -> bool {
        self.built(id).is_some_and(|entity| entity.is_mirror || self.rows(id).is_empty())
    }

    /// Without those that only carry a type's roles, which a caller neither changes nor is shown.
    pub(crate) fn rows_of(&self, entity: Id, property: &str) -> Vec<Arc<Row>> {
        self.rows(entity).iter().filter(|row| row.property == property && !self.is_role_row(row)).cloned().collect()
    }

    /// An entity's type as its rows have it, which holds before it is rebuilt too.
    fn type_by_rows(&self, entity: Id) -> Option<&EntityType> {
        self.state.catalogue.get(self.rows_of(entity, "_type").first()?.value.reference?)
    }

    pub(crate) async fn load(&self, entities: impl IntoIterator<Item = Id>) -> Result<()> {
        self.base.load_entities(entities.into_iter().collect()).await
    }

    /// Loads entities with their rows and with all that those refer to, in two queries.
    pub(crate) async fn load_for_writing(&self, entities: &[Id]) -> Result<()> {
        self.base.load_rows(entities).await?;
        let mut wanted = entities.to_vec();
        for &entity in entities {
            wanted.extend(self.rows(entity).iter().filter_map(|row| row.value.reference));
        }
        self.load(wanted).await
    }

    fn stamp(&self) -> Stamp {
        Stamp { at: Some(self.now), by: self.author() }
    }

    pub(crate) fn push(&mut self, entity: Id, property: &str, value: Value, origin: Origin) -> Id {
        let (id, property) = (Id::generate(), property.to_owned());
        self.add_row(Row { id, entity, property, value, created: self.stamp(), deleted: None }, origin, None);
        id
    }

    fn add_row(&mut self, row: Row, origin: Origin, displaced: Option<Arc<Row>>) {
        self.state.written_bytes += row.value.string.as_ref().map_or(0, String::len);
        let (rows, row) = (self.rows_mut(row.entity), Arc::new(row));
        rows.insert(rows.partition_point(|other| base::order(other) <= base::order(&row)), Arc::clone(&row));
        let operations = Arc::clone(&self.state.operations);
        self.state.journal.push(Entry { row, added: true, origin, displaced, operations });
    }

    fn withdraw(&mut self, row: &Arc<Row>, origin: Origin) {
        self.rows_mut(row.entity).retain(|other| other.id != row.id);
        self.state.withdrawn.insert(row.id, self.stamp());
        let operations = Arc::clone(&self.state.operations);
        self.state.journal.push(Entry { row: Arc::clone(row), added: false, origin, displaced: None, operations });
    }

    fn rows_mut(&mut self, entity: Id) -> &mut Vec<Arc<Row>> {
        Arc::make_mut(self.state.rows.entry(entity).or_insert_with(|| self.base.rows(entity)))
    }

    /// Refuses a change that no right allows. The entity must have been loaded for writing.
    fn refuse_unwritable(&self, id: Id) -> Result<()> {
        if self.is_foreign(id) {
            return Err(Error::forbidden(
                "Another program has stored this entity with no rows, so it cannot be changed",
            ));
        }
        self.refuse_system(id)
    }

    /// Refuses a change to a system type, to one of its definitions, or to the role holder of a type.
    fn refuse_system(&self, id: Id) -> Result<()> {
        if self.built(id).is_some_and(|entity| !entity.values(MANAGED_TYPE).is_empty()) {
            return Err(Error::forbidden("The roles on a type are changed with set_type_access"));
        }
        let Some(entity) = self.built(id).filter(|entity| Catalogue::includes(entity)) else { return Ok(()) };
        let is_definition = entity.type_name() == Some(crate::catalogue::PROPERTY);
        let mut types = entity.references("_parent").filter(|_| is_definition).chain([id]);
        if types.any(|id| self.state.catalogue.get(id).is_some_and(|entity_type| entity_type.system)) {
            return Err(Error::forbidden("System types and their definitions cannot be changed"));
        }
        Ok(())
    }
}
