use abiline_assistant::Workspace;
use abiline_engine::host::{Caller, Host, Plan, Run};
use abiline_engine::{Id, async_trait};
use abiline_query::Entry;
use abiline_store::Database;

use crate::semantics;

/// A person in a database. As a handler's argument, one whose token is valid for the database of the path.
#[derive(Clone)]
pub struct Member {
    pub database: Database,
    pub person: Id,
}

impl Member {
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
