//! On whose authority a draft writes, and who the database's administrators are.

use super::{Draft, ServerDraft};
use crate::error::{Error, Result};
use crate::model::{Caller, Id};

impl ServerDraft {
    /// For work that goes on after the request that began it.
    pub async fn refuse_disabled(&self) -> Result<()> {
        let Some(person) = self.author() else { return Ok(()) };
        self.load([person]).await?;
        let is_active = self.built(person).is_some_and(|person| !person.is_disabled());
        is_active
            .then_some(())
            .ok_or_else(|| Error::forbidden("An administrator has disabled the person who began this"))
    }

    /// Lifts every limit of rights from an administrator's draft. The changes still bear their name.
    pub fn with_all_rights(mut self) -> Result<Self> {
        self.require_administrator()?;
        (self.state.author, self.state.readable_catalogue) = (self.caller(), Default::default());
        self.caller = Caller::Operator;
        Ok(self)
    }

    /// Among those who are not disabled, owners first.
    pub async fn first_administrator(&self) -> Result<Option<Id>> {
        let Some(database) = self.state.catalogue.database() else { return Ok(None) };
        let people: Vec<Id> = database.references("_owner").chain(database.references("_editor")).collect();
        self.load(people.clone()).await?;
        Ok(people.into_iter().find(|&id| self.built(id).is_some_and(|person| !person.is_disabled())))
    }
}

impl Draft {
    /// Refuses with 403 unless the caller is one of the database's administrators.
    pub fn require_administrator(&self) -> Result<()> {
        self.is_administrator()
            .then_some(())
            .ok_or_else(|| Error::forbidden("This is for the database's administrators"))
    }

    pub(crate) fn database_id(&self) -> Result<Id> {
        let database = self.state.catalogue.database().map(|entity| entity.id);
        database.ok_or_else(|| Error::invalid("The database has no entity of type database"))
    }
}
