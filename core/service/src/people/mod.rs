//! The people of a database: listing, adding and inviting them, and locking them out.

mod invite;
mod leave;
mod list;

use abiline_engine::Id;
use abiline_engine::internal::{Caller, ServerDraft};
use abiline_store::Database;
pub use invite::{Invitation, NewPerson};
pub use leave::Departure;
pub(crate) use list::having;
pub use list::{Person, Roster, Status};

use crate::error::{Error, Result};
use crate::member::Administrator;

/// The people, as an administrator or the operator manages them.
#[derive(Clone)]
pub struct People {
    database: Database,
    caller: Caller,
}

impl People {
    pub fn for_administrator(admin: &Administrator) -> Self {
        Self { database: admin.database.clone(), caller: admin.caller() }
    }

    pub fn for_operator(database: Database) -> Self {
        Self { database, caller: Caller::Operator }
    }

    async fn draft(&self) -> Result<ServerDraft> {
        Ok(ServerDraft::open(self.database.latest(), self.caller).await?)
    }

    pub async fn set_administrator(&self, person: Id, is_one: bool) -> Result<Person> {
        if is_one && self.get(person).await?.disabled {
            return Err(Error::conflict("That person is disabled; enable them first"));
        }
        self.database.set_administrator(self.caller, person, is_one).await?;
        if !is_one {
            self.database.logins().withdraw_invitations_by(person).await?;
        }
        // The caller may just have stepped down.
        Self::for_operator(self.database.clone()).get(person).await
    }
}
