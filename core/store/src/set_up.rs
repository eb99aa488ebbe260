//! Setting up a `mongod` that Abiline has started itself.

use std::time::Duration;

use abiline_engine::Result;
use bson::{Document, doc};
use mongodb::error::ErrorKind;
use tokio::time::{sleep, timeout};

use crate::connection::{detached, error_code, storage_error, unavailable};
use crate::store::Store;

/// A new primary has no snapshot to read from, as an export does, until its first write is committed.
fn is_ready(hello: &Document) -> bool {
    hello.get_bool("isWritablePrimary").unwrap_or(false)
        && hello.get_document("lastWrite").is_ok_and(|last| last.contains_key("majorityOpTime"))
}

impl Store {
    /// Makes a `mongod` that was started with `--replSet` the primary of a one-node set, unless it is already.
    pub async fn form_replica_set(&self, set: &str, host: &str) -> Result<()> {
        const NOT_A_MEMBER: i32 = 93;
        const NOT_INITIALISED: i32 = 94;
        let config = doc! {"_id": set, "version": 1, "members": [{"_id": 0, "host": host}]};
        let run = |command: Document| {
            let admin = self.client.database("admin");
            detached(async move { admin.run_command(command).await })
        };
        // A node drops its connections as it changes state, so a failure only means looking again.
        let elected = async {
            while !run(doc! {"hello": 1}).await?.is_ok_and(|hello| is_ready(&hello)) {
                match run(doc! {"replSetGetStatus": 1}).await?.err().as_ref().and_then(error_code) {
                    Some(NOT_INITIALISED) => drop(run(doc! {"replSetInitiate": &config}).await?),
                    // The set's configuration holds the port, so on another one the node does not find itself in it.
                    Some(NOT_A_MEMBER) => drop(run(doc! {"replSetReconfig": &config, "force": true}).await?),
                    _ => {}
                }
                sleep(Duration::from_millis(50)).await;
            }
            Ok(())
        };
        timeout(Duration::from_secs(60), elected).await.map_err(|_| unavailable("no primary was elected"))?
    }

    /// Whether MongoDB takes the user and the password of the URL.
    pub async fn is_admitted(&self) -> Result<bool> {
        let admin = self.client.database("admin");
        match detached(async move { admin.run_command(doc! {"ping": 1}).await }).await? {
            Err(error) if matches!(*error.kind, ErrorKind::Authentication { .. }) => Ok(false),
            answered => answered.map(|_| true).map_err(storage_error),
        }
    }

    /// MongoDB allows this without a password, from loopback, for as long as it has no user. Whether it worked shows in
    /// [`Self::is_admitted`], since another command may have got there first.
    pub async fn add_first_user(&self, user: &str, password: &str) -> Result<()> {
        let (admin, command) =
            (self.client.database("admin"), doc! {"createUser": user, "pwd": password, "roles": ["root"]});
        detached(async move { admin.run_command(command).await }).await.map(drop)
    }
}
