//! The MongoDB deployment, and the databases on it.

use std::collections::HashMap;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use abiline_engine::internal::{Caller, add_sample, initialise};
use abiline_engine::{Error, Id, Result};
use bson::doc;
use mongodb::Client;
use mongodb::options::ClientOptions;

use crate::collections::SERVER_DATABASE;
use crate::connection::{APP_NAME, Connection, call};
use crate::database::{Database, DatabaseName, RunnerLink};
use crate::tickets::{JobKind, Tickets};

/// Of an evaluation's databases. A server leaves them alone, since its worker would make a dropped one anew.
pub(crate) const SCRATCH_PREFIX: &str = "abiline_eval_";

#[derive(Clone)]
pub struct Store {
    pub(crate) client: Client,
    /// The databases that this server has prepared.
    known: Arc<Mutex<HashMap<DatabaseName, Database>>>,
    pub(crate) runner: Arc<RunnerLink>,
}

impl Store {
    /// Reads the URL. MongoDB itself need not be up yet.
    pub async fn connect(url: &str) -> Result<Self> {
        let unusable =
            |error: mongodb::error::Error| Error::invalid(format!("The MongoDB URL cannot be used: {}", error.kind));
        let mut options = ClientOptions::parse(url).await.map_err(unusable)?;
        options.app_name = Some(APP_NAME.to_owned());
        options.max_pool_size.get_or_insert(100);
        options.server_selection_timeout.get_or_insert(Duration::from_secs(3));
        Ok(Self {
            client: Client::with_options(options).map_err(unusable)?,
            known: Arc::default(),
            runner: Arc::default(),
        })
    }

    pub(crate) fn connection(&self, database: &str) -> Connection {
        Connection::to(self.client.database(database))
    }

    pub fn tickets(&self) -> Tickets {
        Tickets(self.connection(SERVER_DATABASE))
    }

    /// For the process's job runner, from before it opens any database.
    pub fn announce_runner(&self) {
        self.runner.is_running.store(true, Ordering::Relaxed);
    }

    /// Returns once this process has added a ticket.
    pub async fn new_tickets(&self) {
        self.runner.wake.notified().await;
    }

    /// So that it is prepared anew, if it comes back.
    pub(crate) fn forget(&self, name: &DatabaseName) {
        self.known().remove(name);
    }

    /// Fails with `Unavailable` if MongoDB cannot be reached, and with `Invalid` if it has no transactions.
    pub async fn check(&self) -> Result<()> {
        let hello = self.connection("admin").command(doc! {"hello": 1}).await?;
        if hello.contains_key("setName") || hello.get_str("msg").is_ok_and(|role| role == "isdbgrid") {
            return Ok(());
        }
        Err(Error::invalid(
            "MongoDB is a standalone server, and Abiline needs the transactions of a replica set. To convert it, \
             restart mongod with `--replSet rs0` and run `rs.initiate()` once in mongosh. One node is enough, and \
             the data stays as it is",
        ))
    }

    pub async fn version(&self) -> Result<String> {
        Ok(self
            .connection("admin")
            .command(doc! {"buildInfo": 1})
            .await?
            .get_str("version")
            .unwrap_or_default()
            .to_owned())
    }

    fn known(&self) -> std::sync::MutexGuard<'_, HashMap<DatabaseName, Database>> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn handle(&self, name: &DatabaseName) -> Database {
        Database {
            handle: self.client.database(name.as_str()),
            queue: Arc::default(),
            waiting: Arc::default(),
            runner: Arc::clone(&self.runner),
            pinned: None,
            is_behind: false,
        }
    }

    /// A database that exists. Its missing indexes are made on first use.
    pub async fn open(&self, name: &DatabaseName) -> Result<Database> {
        if let Some(database) = self.known().get(name) {
            return Ok(database.clone());
        }
        let database = self.handle(name);
        if !database.exists().await? {
            return Err(Error::not_found(format!("Database {name} not found")));
        }
        database.prepare().await?;
        if database.has_runner() {
            database.schedule(JobKind::Survey, "", jiff::Timestamp::now()).await?;
        }
        Ok(self.known().entry(name.clone()).or_insert(database).clone())
    }

    pub async fn open_for_job(&self, name: &str) -> Result<Database> {
        let usable = name.parse().ok().filter(|_| !name.starts_with(SCRATCH_PREFIX));
        self.open(&usable.ok_or_else(|| Error::not_found(format!("Database {name} not found")))?).await
    }

    /// Makes a database with its base types, and returns its first administrator.
    pub async fn create(&self, name: &DatabaseName, owner: &str, with_sample: bool) -> Result<Id> {
        self.handle(name).prepare().await?;
        self.open(name).await?.initialise(owner, with_sample).await
    }

    pub(crate) async fn all_names(&self) -> Result<Vec<String>> {
        let client = self.client.clone();
        call(async move { client.list_database_names().await }).await
    }

    /// The names of the databases that could be in Entu's format.
    pub async fn names(&self) -> Result<Vec<DatabaseName>> {
        let names = self.all_names().await?;
        Ok(names.iter().filter(|name| !name.starts_with(SCRATCH_PREFIX)).filter_map(|name| name.parse().ok()).collect())
    }

    /// Every database in Entu's format that this server can use.
    pub async fn databases(&self) -> Result<Vec<Database>> {
        let names = self.names().await?;
        self.known().retain(|name, _| names.contains(name));
        let mut databases = Vec::new();
        for name in &names {
            databases.extend(self.open(name).await);
        }
        Ok(databases)
    }
}

impl Database {
    /// The store that it is in, without the databases that this process has open.
    pub fn store(&self) -> Store {
        Store { client: self.handle.client().clone(), known: Arc::default(), runner: Arc::clone(&self.runner) }
    }

    /// Writes the base types and a first administrator, who is returned, and the sample library if asked.
    pub(crate) async fn initialise(&self, owner: &str, with_sample: bool) -> Result<Id> {
        let (name, owner) = (self.name().to_owned(), owner.to_owned());
        let change = self.change(Caller::Operator, move |draft| {
            let (name, owner) = (name.clone(), owner.clone());
            Box::pin(async move {
                let owner = initialise(draft, &name, &owner).await?;
                if with_sample {
                    add_sample(draft, owner).await?;
                }
                Ok(owner)
            })
        });
        change.await
    }
}
