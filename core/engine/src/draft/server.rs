//! What the server, and no plugin, can do with a draft.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use jiff::Timestamp;

use super::{Base, Draft, Origin, State};
use crate::catalogue::PERSON;
use crate::clock;
use crate::error::{Error, Result};
use crate::model::{API_KEY, Caller, Id, Right, Row, Value};
use crate::snapshot::{Commit, Snapshot};

const TOKEN_LIMIT: &str = "billing_tokens_limit";

/// A draft in the hands of the server.
pub struct ServerDraft(pub(crate) Draft);

impl Deref for ServerDraft {
    type Target = Draft;

    fn deref(&self) -> &Draft {
        &self.0
    }
}

impl DerefMut for ServerDraft {
    fn deref_mut(&mut self) -> &mut Draft {
        &mut self.0
    }
}

impl ServerDraft {
    pub async fn open(snapshot: Arc<dyn Snapshot>, caller: Caller) -> Result<Self> {
        let base = Arc::new(Base::new(snapshot));
        let (catalogue, backlog) = tokio::try_join!(base.snapshot.catalogue(), base.snapshot.backlog())?;
        backlog.admit(caller)?;
        base.remember(catalogue.sources().cloned());
        let now = Value::from(clock::now()).datetime.unwrap_or_default();
        Ok(Self(Draft {
            base,
            caller,
            now,
            state: State { catalogue, has_stored_jobs: backlog.has_jobs, ..State::default() },
        }))
    }

    /// The same draft with another time for its stamps. All the parts of a long change have one.
    pub fn at(self, now: Timestamp) -> Self {
        Self(Draft { now, ..self.0 })
    }

    /// For an undo of these operations, which may write what they guard.
    pub fn undoing(&mut self, operations: impl IntoIterator<Item = String>) {
        self.set_operations(operations);
    }

    /// For a reader that is going to act on whatever it finds.
    pub async fn make_current(&mut self) -> Result<()> {
        if self.long_change().is_some() {
            return Err(Draft::needs_own_request());
        }
        if self.is_behind() { self.catch_up().await } else { Ok(()) }
    }

    /// Fetches, in a fixed number of queries, what a run of operations is going to ask for.
    pub(crate) async fn prefetch(&self, mut subjects: Vec<Id>, others: Vec<Id>, values: &[Id]) -> Result<()> {
        subjects.extend(self.base.rows_by_id(values).await?.iter().map(|row| row.entity));
        self.base.load_rows(&subjects).await?;
        let rows: Vec<_> = subjects.iter().map(|&id| self.rows(id)).collect();
        let referenced = rows.iter().flat_map(|rows| rows.iter()).filter_map(|row| row.value.reference);
        self.base.load_entities(referenced.chain(subjects.clone()).chain(others).chain(self.caller()).collect()).await
    }

    pub fn to_commit(&self) -> Commit {
        let (state, stamp) = (&self.state, self.stamp());
        let mut commit = Commit {
            stamp,
            jobs: state.jobs.values().cloned().collect(),
            statements: state.statements.values().cloned().collect(),
            redefines: state.redefines,
            has_old_type_names: self.has_old_type_names(),
            ..Commit::default()
        };
        let mut withdrawn = state.withdrawn.clone();
        // Backwards, since a file may be added again under the same id, and the last time counts.
        for entry in state.journal.iter().rev().filter(|entry| entry.added) {
            if !commit.reused_ids.contains(&entry.row.id) {
                commit.new_rows.push(Row { deleted: withdrawn.remove(&entry.row.id), ..Row::clone(&entry.row) });
            }
            if let Some(displaced) = &entry.displaced {
                commit.reused_ids.insert(entry.row.id);
                commit.new_rows.push(Row::clone(displaced));
            }
        }
        commit.new_rows.reverse();
        commit.deleted_rows = withdrawn.into_iter().collect();
        commit.deleted_rows.sort_by_key(|(_, stamp)| (stamp.at, stamp.by));
        for (&id, entity) in &state.entities {
            let stored = self.base.entity(id);
            if stored.as_ref().is_some_and(|old| Some(&old.access) != entity.as_ref().map(|new| &new.access)) {
                commit.reassigned.push(id);
            }
            match (stored, entity.clone()) {
                (None, Some(new)) => commit.new_entities.push(new),
                (Some(_), Some(new)) => commit.changed_entities.push(new),
                (Some(_), None) => commit.deleted_entities.push(id),
                (None, None) => {}
            }
        }
        commit
    }

    /// Stores the digest of an API key, and returns the id by which it is revoked.
    pub async fn add_api_key(&mut self, person: Id, digest: &str) -> Result<Id> {
        self.require_keyholder(person).await?;
        // Anybody can make a person, and with that person's key could not be locked out.
        if self.caller() != Some(person) && !self.is_administrator() {
            return Err(Error::forbidden("Only an administrator issues a key for another person"));
        }
        let id = self.push(person, API_KEY, digest.into(), Origin::Implied);
        self.settle(vec![person], &[]).await?;
        Ok(id)
    }

    pub async fn revoke_api_key(&mut self, person: Id, key: Id) -> Result<()> {
        self.require_keyholder(person).await?;
        let row = self.rows_of(person, API_KEY).into_iter().find(|row| row.id == key);
        self.withdraw(&row.ok_or_else(|| Error::not_found(format!("Key {key} not found")))?, Origin::Implied);
        self.settle(vec![person], &[]).await
    }

    /// The id and time of issue of each of a person's keys.
    pub async fn api_keys(&self, person: Id) -> Result<Vec<(Id, Option<Timestamp>)>> {
        self.require_keyholder(person).await?;
        Ok(self.rows_of(person, API_KEY).iter().map(|row| (row.id, row.created.at)).collect())
    }

    async fn require_keyholder(&self, person: Id) -> Result<()> {
        self.load_for_writing(&[person]).await?;
        if self.caller() != Some(person) && self.view_with(person, Right::Owner)?.type_name() != PERSON {
            return Err(Error::invalid("Only a person has API keys"));
        }
        Ok(())
    }

    /// The database's own monthly limit, which the caller need not be able to read.
    pub fn token_limit(&self) -> Option<u64> {
        Some(self.state.catalogue.database()?.values(TOKEN_LIMIT).first()?.number? as u64)
    }

    pub async fn set_token_limit(&mut self, limit: Option<u64>) -> Result<()> {
        if self.caller != Caller::Operator {
            return Err(Error::forbidden("Only the operator sets the token limit"));
        }
        let database = self.database_id()?;
        self.load_for_writing(&[database]).await?;
        self.replace(database, TOKEN_LIMIT, limit.map(|limit| Value::from(limit as f64)));
        self.settle(vec![database], &[]).await
    }
}
