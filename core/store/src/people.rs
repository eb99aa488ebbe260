//! Writing what administrators do with people, and handing on what has no owner.

use std::sync::Arc;

use abiline_engine::internal::{Caller, people};
use abiline_engine::{Id, Result};

use crate::aftermath::Aftermath;
use crate::database::Database;

impl Database {
    pub async fn add_person(&self, caller: Caller, name: &str, email: Option<&str>, is_admin: bool) -> Result<Id> {
        let given = Arc::new((name.to_owned(), email.map(str::to_owned)));
        let change = self.change(caller, move |draft| {
            let given = Arc::clone(&given);
            Box::pin(async move {
                let person = people::add(draft, &given.0, given.1.as_deref()).await?;
                people::set_administrator(draft, person, is_admin).await.map(|()| person)
            })
        });
        change.await
    }

    pub async fn set_administrator(&self, caller: Caller, person: Id, is_one: bool) -> Result<()> {
        self.change(caller, move |draft| Box::pin(people::set_administrator(draft, person, is_one))).await?;
        self.follow_up(&Aftermath::unknown()).await
    }

    pub async fn set_disabled(&self, caller: Caller, person: Id, is_disabled: bool) -> Result<()> {
        self.change(caller, move |draft| Box::pin(people::set_disabled(draft, person, is_disabled))).await
    }

    /// Gives the heir what only a disabled person owns, a batch in each transaction. Returns how many entities that was.
    pub async fn bequeath(&self, caller: Caller, person: Id, heir: Id) -> Result<usize> {
        let (mut total, mut after) = (0, None);
        loop {
            let (count, last) = self.change(caller, move |draft| Box::pin(draft.bequeath(person, heir, after))).await?;
            (total, after) = (total + count, last);
            if after.is_none() {
                return Ok(total);
            }
        }
    }

    pub(crate) async fn mend_orphans(&self, entities: Arc<[Id]>) -> Result<()> {
        let change = self.change(Caller::Operator, move |draft| {
            let entities = Arc::clone(&entities);
            Box::pin(async move { draft.mend_orphans(&entities).await })
        });
        change.await
    }
}
