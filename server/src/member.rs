use abiline_assistant::Workspace;
use abiline_engine::host::{Caller, Host, Plan, Run};
use abiline_engine::{Error, Id, async_trait};
use abiline_query::Entry;
use abiline_store::{Database, Store};

use crate::semantics;

/// A person in a database. As a handler's argument, one whose token is valid for the database of the path.
#[derive(Clone)]
pub struct Member {
    pub database: Database,
    pub person: Id,
}

impl Member {
    /// The creator of an agent or an app, if they are still there.
    pub async fn behind(store: &Store, database: &str, person: &str) -> abiline_engine::Result<Self> {
        let member = Self { database: store.open(&database.parse()?).await?, person: person.parse()? };
        match member.database.latest().entities(&[member.person]).await?.is_empty() {
            true => Err(Error::forbidden("The person who made this key is no longer in the database")),
            false => Ok(member),
        }
    }

    pub fn caller(&self) -> Caller {
        Caller::Person(self.person)
    }

    pub async fn host(&self) -> abiline_engine::Result<Host> {
        Host::open(self.database.latest(), self.caller()).await
    }
}

#[async_trait]
impl Workspace for Member {
    async fn reader(&self) -> abiline_engine::Result<Host> {
        self.host().await?.with_evident_properties().await
    }

    async fn preview(&self, plan: &Plan) -> abiline_engine::Result<Run> {
        self.database.preview(self.person, plan).await
    }

    async fn vocabulary(&self) -> abiline_engine::Result<Vec<Entry>> {
        Ok(semantics::entries(&self.database).await?.into_iter().map(|saved| saved.entry).collect())
    }
}
