//! One database: its name, its indexes, and drafts on it.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use abiline_engine::host::{Caller, Host, Snapshot, add_sample, initialise};
use abiline_engine::{Error, ErrorKind, Id, Result};
use bson::{Document, doc};
use futures_util::TryStreamExt;
use futures_util::future::BoxFuture;
use mongodb::IndexModel;
use tokio::sync::{Mutex, Notify};

use crate::connection::{Connection, call, error_code};
use crate::executions::EXECUTIONS;
use crate::jobs::JOBS;
use crate::log::Call;
use crate::records::{self, Record};

pub(crate) const GUARD: &str = "abiline_guard";
/// The version of Abiline's own collections, kept in the guard document.
const FORMAT: i32 = 1;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct DatabaseName(String);

impl FromStr for DatabaseName {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        if abiline_engine::Name::check(name).is_err() || name.len() > 63 {
            return Err(Error::invalid(
                "A database name is up to 63 of lower-case a-z, digits and _, starting with a letter",
            ));
        }
        if ["admin", "config", "local", "abiline", "auth", "box"].contains(&name) {
            return Err(Error::invalid(format!("The database name {name} is reserved")));
        }
        Ok(Self(name.to_owned()))
    }
}

impl DatabaseName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for DatabaseName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Clone)]
pub struct Database {
    pub(crate) handle: mongodb::Database,
    /// This server's writers, in their order of arrival.
    pub(crate) queue: Arc<Mutex<()>>,
    /// Tells this server's worker that there are jobs.
    pub(crate) wake: Arc<Notify>,
}

pub(crate) fn check_format(guard: &Document) -> Result<()> {
    if guard.get_i32("format").is_ok_and(|format| format > FORMAT) {
        return Err(Error::new(
            ErrorKind::Unavailable,
            "A newer Abiline has written this database; upgrade this server",
        ));
    }
    Ok(())
}

/// Where Entu has an index for the same purpose, this is the same one, so a shared database has it once.
fn indexes() -> Vec<(&'static str, Vec<Document>)> {
    let on = |key: Document| doc! {"key": key};
    let entity = ["_parent.reference", "_reference.reference", "name.string", "entu_api_key.string"];
    let mut entity: Vec<_> = entity.iter().map(|path| on(doc! {format!("private.{path}"): 1})).collect();
    entity.extend([
        on(doc! {"private._type.string": 1, "_id": 1}),
        on(doc! {"search.private": 1}),
        on(doc! {"access": 1}),
    ]);
    entity.push(doc! {"key": {"queued": 1}, "sparse": true});
    let property = vec![
        on(doc! {"entity": 1, "type": 1, "deleted": 1}),
        on(doc! {"type": 1, "deleted": 1, "number": -1}),
        doc! {"key": {"reference": 1, "type": 1, "entity": 1}, "partialFilterExpression": {"reference": {"$exists": true}}},
    ];
    vec![
        ("entity", entity),
        ("property", property),
        ("stats", vec![doc! {"key": {"date": 1, "function": 1}, "unique": true}]),
        (EXECUTIONS, vec![on(doc! {"user": 1, "at": -1}), on(doc! {"keys": 1})]),
        (JOBS, vec![on(doc! {"urgent": -1, "at": 1})]),
        (records::SEMANTICS, vec![doc! {"key": {"key": 1}, "unique": true}]),
        (records::APIS, vec![doc! {"key": {"path": 1}, "unique": true}, doc! {"key": {"tool": 1}, "unique": true}]),
        (records::SESSIONS, vec![on(doc! {"user": 1, "updatedAt": -1})]),
        (records::MESSAGES, vec![on(doc! {"session": 1, "at": 1})]),
        (records::CARDS, vec![on(doc! {"session": 1, "status": 1}), on(doc! {"user": 1, "status": 1})]),
        (Call::COLLECTION, vec![on(doc! {"at": -1})]),
    ]
}

impl Database {
    pub fn name(&self) -> &str {
        self.handle.name()
    }

    pub(crate) fn connection(&self) -> Connection {
        Connection { database: self.handle.clone(), session: None }
    }

    /// Whether it is there, and in Entu's format.
    pub async fn exists(&self) -> Result<bool> {
        let handle = self.handle.clone();
        let filter = doc! {"name": {"$in": ["entity", "property"]}};
        Ok(call(async move { handle.list_collection_names().filter(filter).await }).await?.len() == 2)
    }

    /// Makes the indexes that are missing, and the guard.
    pub(crate) async fn prepare(&self) -> Result<()> {
        const NO_SUCH_COLLECTION: i32 = 26;
        let connection = self.connection();
        if let Some(guard) = connection.find_one(GUARD, doc! {}).await? {
            check_format(&guard.try_into().unwrap_or_default())?;
        }
        for (collection, mut wanted) in indexes() {
            let handle = self.handle.collection::<Document>(collection);
            let present: Vec<IndexModel> = call(async move {
                match handle.list_indexes().await {
                    Err(error) if error_code(&error) == Some(NO_SUCH_COLLECTION) => Ok(Vec::new()),
                    listed => listed?.try_collect().await,
                }
            })
            .await?;
            let name_of =
                |key: &Document| key.iter().map(|(path, way)| format!("{path}_{way}")).collect::<Vec<_>>().join("_");
            for index in &mut wanted {
                index.insert("name", index.get_document("key").map(name_of).unwrap_or_default());
            }
            wanted.retain(|index| {
                present.iter().all(|other| index.get_str("name").is_ok_and(|name| name != name_of(&other.keys)))
            });
            if !wanted.is_empty() {
                // By default it waits for every member, and so for ever while one is down.
                connection
                    .command(doc! {"createIndexes": collection, "indexes": wanted, "commitQuorum": "majority"})
                    .await?;
            }
        }
        if connection.find_one(GUARD, doc! {}).await?.is_none() {
            let first = doc! {"$setOnInsert": {"format": FORMAT, "turn": 0_i64}};
            let upsert = doc! {"q": {"_id": "guard"}, "u": first, "upsert": true};
            connection.command(doc! {"update": GUARD, "updates": [upsert]}).await?;
        }
        Ok(())
    }

    /// A number that grows with every commit, on whichever server.
    pub async fn version(&self) -> Result<i64> {
        Ok(self.connection().find_one(GUARD, doc! {}).await?.and_then(|guard| guard.get_i64("turn").ok()).unwrap_or(0))
    }

    /// The latest data, for reads that need no single point in time. It holds nothing open.
    pub fn latest(&self) -> Arc<dyn Snapshot> {
        Arc::new(self.connection())
    }

    /// Runs `change` on a draft as the only writer, and commits that draft.
    pub(crate) async fn change<T: Send + 'static>(
        &self,
        caller: Caller,
        change: impl for<'a> Fn(&'a mut Host) -> BoxFuture<'a, Result<T>> + Clone + Send + Sync + 'static,
    ) -> Result<T> {
        let turn = self.take_turn(move |connection| {
            let change = change.clone();
            async move {
                let mut host = Host::open(Arc::new(connection.clone()), caller).await?;
                let outcome = change(&mut host).await?;
                connection.write(move |outbox| outbox.store(&host.to_commit())).await.map(|()| outcome)
            }
        });
        turn.await
    }

    /// Writes the base types and a first administrator, who is returned, and the sample library if asked.
    pub(crate) async fn initialise(&self, owner: &str, with_sample: bool) -> Result<Id> {
        let (name, owner) = (self.name().to_owned(), owner.to_owned());
        let change = self.change(Caller::Operator, move |host| {
            let (name, owner) = (name.clone(), owner.clone());
            Box::pin(async move {
                let owner = initialise(host, &name, &owner).await?;
                if with_sample {
                    add_sample(host, owner).await?;
                }
                Ok(owner)
            })
        });
        change.await
    }
}
