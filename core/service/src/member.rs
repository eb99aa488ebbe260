//! Who is asking.

use std::ops::Deref;

use abiline_assistant::Workspace;
use abiline_engine::internal::{Caller, Entity, Plan, Run, ServerDraft};
use abiline_engine::{Id, async_trait};
use abiline_query::Entry;
use abiline_store::{Database, Store};
use jiff::tz::TimeZone;

use crate::error::{Error, ErrorKind, Result};

/// A person in a database. Everything is read and written with their rights.
#[derive(Clone)]
pub struct Member {
    pub(crate) database: Database,
    pub(crate) person: Id,
}

/// A member who was one of the database's administrators when the request began.
#[derive(Clone)]
pub struct Administrator(Member);

impl Deref for Administrator {
    type Target = Member;

    fn deref(&self) -> &Member {
        &self.0
    }
}

impl Member {
    /// For the command line, whose operator may act as anybody. A request gets its member from [`crate::auth`].
    pub fn new(database: Database, person: Id) -> Self {
        Self { database, person }
    }

    /// The creator of an agent or an app, if they are still there and not disabled.
    pub(crate) async fn creator(store: &Store, database: &str, person: &str) -> Result<Self> {
        let member = Self { database: store.open(&database.parse()?).await?, person: person.parse()? };
        match member.entity().await? {
            Some(person) if person.is_disabled() => Err(Error::forbidden("The person who made this key is disabled")),
            Some(_) => Ok(Self { database: member.database.for_reader(member.person).await?, ..member }),
            None => Err(Error::forbidden("The person who made this key is no longer in the database")),
        }
    }

    /// The person's own, with every value.
    pub(crate) async fn entity(&self) -> abiline_engine::Result<Option<Entity>> {
        Ok(self.database.latest().entities(&[self.person]).await?.pop())
    }

    /// Whether they are still there, and not disabled.
    pub(crate) async fn is_active(&self) -> Result<bool> {
        Ok(self.entity().await?.is_some_and(|person| !person.is_disabled()))
    }

    pub async fn refuse_disabled(&self) -> Result<()> {
        self.is_active().await?.then_some(()).ok_or_else(disabled)
    }

    /// The one that the database's administrators have chosen.
    pub async fn database_zone(&self) -> Result<Option<TimeZone>> {
        Ok(self.database.settings().await?.time_zone.and_then(|name| TimeZone::get(name.trim()).ok()))
    }

    pub fn person(&self) -> Id {
        self.person
    }

    /// Whether what this request reads may lack the latest changes, or what follows from them.
    pub fn is_behind(&self) -> bool {
        self.database.is_behind()
    }

    pub(crate) fn caller(&self) -> Caller {
        Caller::Person(self.person)
    }

    /// The latest data, as this member sees it.
    pub(crate) async fn draft(&self) -> abiline_engine::Result<ServerDraft> {
        ServerDraft::open(self.database.latest(), self.caller()).await
    }

    /// The semantic layer of a source, or else of the entities.
    pub(crate) async fn entries_of(&self, source: Option<&str>) -> abiline_engine::Result<Vec<Entry>> {
        let all = self.database.semantics::<Entry>().all().await?.into_iter().map(|saved| saved.entry);
        Ok(all.filter(|entry| entry.source() == source).collect())
    }

    pub(crate) async fn as_administrator(&self) -> Result<Option<Administrator>> {
        Ok(self.is_administrator().await?.then(|| Administrator(self.clone())))
    }

    pub async fn require_administrator(&self) -> Result<Administrator> {
        self.as_administrator().await?.ok_or_else(|| Error::forbidden("This is for the database's administrators"))
    }
}

#[async_trait]
impl Workspace for Member {
    async fn reader(&self) -> abiline_engine::Result<ServerDraft> {
        self.draft().await?.with_evident_properties().await
    }

    async fn preview(&self, plan: &Plan) -> abiline_engine::Result<Run> {
        self.database.preview(self.person, plan).await
    }

    async fn is_administrator(&self) -> abiline_engine::Result<bool> {
        Ok(self.draft().await?.is_administrator())
    }

    async fn vocabulary(&self) -> abiline_engine::Result<Vec<Entry>> {
        self.entries_of(None).await
    }
}

pub(crate) fn disabled() -> Error {
    Error::new(ErrorKind::Forbidden, "person_disabled", "An administrator has disabled this person")
}
