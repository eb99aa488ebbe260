//! What a database needs before Abiline can use it: the indexes, and the guard document with the format's version.

use abiline_engine::{Error, ErrorKind, Result};
use bson::{Document, doc};
use futures_util::TryStreamExt;
use mongodb::IndexModel;

use crate::codec::MIRROR_MARK;
use crate::collections::{
    APIS, CALLS, CARDS, COMMIT_COUNT, CONVERSATIONS, DELIVERIES, EXECUTIONS, FEEDBACK, GUARD, IMPORT_BATCHES,
    IMPORT_FILES, IMPORT_REPORTS, IMPORTS, JOBS, LOGINS, MESSAGES, PARTS, SEMANTICS,
};
use crate::connection::{call, error_code};
use crate::database::Database;
use crate::jobs::Rebuilds;
use crate::tickets::Tickets;

/// The version of Abiline's own collections.
const FORMAT: i32 = 1;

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
    let entity = ["_parent.reference", "_reference.reference", "name.string"];
    let mut entity: Vec<_> = entity.iter().map(|path| on(doc! {format!("private.{path}"): 1})).collect();
    entity.extend([
        on(doc! {"private._type.string": 1, "_id": 1}),
        on(doc! {"search.private": 1}),
        on(doc! {"access": 1}),
        on(doc! {"aggregated": 1}),
    ]);
    entity.extend(["queued", MIRROR_MARK].map(|field| doc! {"key": {field: 1}, "sparse": true}));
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
        (FEEDBACK, vec![on(doc! {"user": 1, "at": -1})]),
        (JOBS, vec![on(doc! {"urgent": -1, "at": 1})]),
        (PARTS, vec![on(doc! {"execution": 1, "place": 1})]),
        (SEMANTICS, vec![doc! {"key": {"key": 1}, "unique": true}]),
        (APIS, vec![doc! {"key": {"path": 1}, "unique": true}, doc! {"key": {"tool": 1}, "unique": true}]),
        (CONVERSATIONS, vec![on(doc! {"user": 1, "updatedAt": -1})]),
        (MESSAGES, vec![on(doc! {"session": 1, "at": 1})]),
        (CARDS, vec![on(doc! {"session": 1, "status": 1}), on(doc! {"user": 1, "status": 1}), on(doc! {"status": 1})]),
        (
            LOGINS,
            vec![
                doc! {"key": {"name": 1}, "unique": true},
                on(doc! {"invitation.digest": 1}),
                on(doc! {"identity.subject": 1}),
            ],
        ),
        (IMPORTS, vec![on(doc! {"user": 1, "createdAt": -1}), on(doc! {"status": 1})]),
        (IMPORT_BATCHES, vec![on(doc! {"import": 1, "place": 1})]),
        (IMPORT_FILES, vec![on(doc! {"import": 1, "place": 1})]),
        (IMPORT_REPORTS, vec![on(doc! {"import": 1, "place": 1})]),
        (DELIVERIES, vec![on(doc! {"dueAt": 1, "to": 1}), on(doc! {"to": 1, "dueAt": 1}), on(doc! {"at": -1})]),
        (CALLS, vec![on(doc! {"at": -1})]),
    ]
}

impl Database {
    /// Makes the indexes that are missing, and the guard.
    pub(crate) async fn prepare(&self) -> Result<()> {
        const NO_SUCH_COLLECTION: i32 = 26;
        let connection = self.connection();
        Tickets(connection.shared()).prepare().await?;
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
            let first = doc! {"$setOnInsert": {"format": FORMAT, COMMIT_COUNT: 0_i64}};
            let upsert = doc! {"q": {"_id": "guard"}, "u": first, "upsert": true};
            connection.command(doc! {"update": GUARD, "updates": [upsert]}).await?;
        }
        // The first release left rebuilds with no mark on the guard.
        if !connection.guard().await?.behind && !connection.waiting(Rebuilds::Own, 1).await?.0.is_empty() {
            connection.write(|writes| writes.note_behind()).await?;
        }
        Ok(())
    }
}
