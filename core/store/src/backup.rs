//! A whole database as one file, at one point in time, and back.
//!
//! The file is a line that names its format, and then BSON documents: a heading, the documents of each collection after one
//! that names it, and an ending with the SHA-256 of all that. Those that are not data have the field `$abiline`.

use std::io::{Read, Seek, SeekFrom, Write};

use abiline_engine::internal::Job;
use abiline_engine::{Error, ErrorKind, Result};
use bson::{Document, RawDocumentBuf, doc, rawdoc};
use sha2::{Digest, Sha256};

use crate::collections::{AGENTS, APPS, COMMIT_COUNT, GUARD, SERVER_DATABASE};
use crate::connection::{call, storage_error};
use crate::copy::{Kept, Staged};
use crate::database::{Database, DatabaseName};
use crate::jobs::Rebuilds;
use crate::prepare::check_format;
use crate::store::Store;
use crate::tickets::JobKind;

const FORMAT: &[u8] = b"Abiline backup 1\n";
/// Of the collections that a restore fills, until it has all of them.
const STAGED: &str = "abiline_restoring.";
const CHUNK_BYTES: usize = 8 << 20;

fn mark(kind: &str, name: &str) -> RawDocumentBuf {
    rawdoc! {"$abiline": kind, "name": name}
}

fn io_error(error: std::io::Error) -> Error {
    Error::new(ErrorKind::Unavailable, error.to_string())
}

impl Database {
    /// With its agents and apps. Returns how many documents that was.
    pub async fn back_up(&self, mut out: impl Write) -> Result<u64> {
        let (client, mut hash, mut count) = (self.handle.client(), Sha256::new(), 0);
        let mut put = |document: &[u8], hash: &mut Sha256| {
            hash.update(document);
            out.write_all(document).map_err(io_error)
        };
        put(FORMAT, &mut hash)?;
        put(mark("database", self.name()).as_bytes(), &mut hash)?;
        let mut session = client.start_session().snapshot(true).await.map_err(storage_error)?;
        let own = self.collection_names().await?.into_iter().filter(|name| !name.starts_with(STAGED));
        let shared = [AGENTS, APPS].map(|name| (SERVER_DATABASE, name.to_owned(), doc! {"database": self.name()}));
        for (database, name, filter) in own.map(|name| (self.name(), name, doc! {})).chain(shared) {
            let kind = if database == SERVER_DATABASE { "shared" } else { "collection" };
            put(mark(kind, &name).as_bytes(), &mut hash)?;
            let collection = client.database(database).collection::<Document>(&name);
            let mut cursor = collection.find(filter).session(&mut session).await.map_err(storage_error)?;
            while cursor.advance(&mut session).await.map_err(storage_error)? {
                put(cursor.current().as_bytes(), &mut hash)?;
                count += 1;
            }
        }
        let ending = mark("end", &hex::encode(hash.clone().finalize()));
        put(ending.as_bytes(), &mut hash).map(|()| count)
    }
}

/// A file that has been read to its end, and is whole.
pub struct Backup<R> {
    file: R,
    pub database: String,
}

pub struct Restored {
    /// The codes of the agents and apps that have not come back.
    pub left_out: Vec<String>,
    /// Passwords, revoked keys, disabled people, agents and apps are as they were just before the restore.
    pub has_kept_access: bool,
}

enum Item {
    Data(RawDocumentBuf),
    /// Its kind and its name.
    Mark(String, String),
}

fn damaged() -> Error {
    Error::invalid("The backup is damaged or cut short")
}

fn next_document(file: &mut impl Read) -> Result<RawDocumentBuf> {
    let mut bytes = vec![0; 4];
    file.read_exact(&mut bytes).map_err(|_| damaged())?;
    let length = u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]);
    file.take(u64::from(length).clamp(4, 17 << 20) - 4).read_to_end(&mut bytes).map_err(io_error)?;
    RawDocumentBuf::from_bytes(bytes).map_err(|_| damaged())
}

fn item(document: RawDocumentBuf) -> Item {
    // A stored document has an `_id`, so none can pass for a mark.
    match (document.get("_id"), document.get_str("$abiline"), document.get_str("name")) {
        (Ok(None), Ok(kind), Ok(name)) => Item::Mark(kind.to_owned(), name.to_owned()),
        _ => Item::Data(document),
    }
}

impl<R: Read + Seek> Backup<R> {
    pub fn open(mut file: R) -> Result<Self> {
        let (mut start, mut hash, mut database) = ([0; FORMAT.len()], Sha256::new_with_prefix(FORMAT), String::new());
        if file.read_exact(&mut start).is_err() || start != FORMAT {
            return Err(Error::invalid("This is not a backup that this version of Abiline can read"));
        }
        let mut is_guard = false;
        loop {
            let (document, before) = (next_document(&mut file)?, hash.clone());
            hash.update(document.as_bytes());
            match item(document) {
                Item::Mark(kind, name) if kind == "database" => database = name,
                Item::Mark(kind, digest) if kind == "end" => {
                    return (digest == hex::encode(before.finalize()))
                        .then_some(Self { file, database })
                        .ok_or_else(damaged);
                }
                Item::Mark(_, name) => is_guard = name == GUARD,
                Item::Data(guard) if is_guard => check_format(&guard.try_into().unwrap_or_default())?,
                Item::Data(_) => {}
            }
        }
    }

    /// The database is touched only once all of the file is stored beside it. Agents and apps come back only under the
    /// database's own name.
    pub async fn restore(
        mut self,
        store: &Store,
        name: &DatabaseName,
        may_replace: bool,
        kept: Kept,
    ) -> Result<Restored> {
        let database = store.handle(name);
        let (staged, present): (Vec<String>, Vec<String>) =
            database.collection_names().await?.into_iter().partition(|own| own.starts_with(STAGED));
        if !present.is_empty() && !may_replace {
            return Err(Error::conflict(format!("The database {name} exists")));
        }
        database.drop_collections(&staged).await?;
        let (shared, is_copy) = (self.stage(&database).await?, name.as_str() != self.database);
        let staged = Staged { database: &database, prefix: STAGED };
        if is_copy && !kept.credentials {
            staged.remove_credentials().await?;
        }
        if is_copy && !kept.webhooks {
            staged.pause_webhooks().await?;
        }
        let has_kept_access = !is_copy && !kept.credentials && staged.replaces_its_original().await?;
        let outdated = if has_kept_access { staged.keep_present_access().await? } else { Vec::new() };
        let names = database.collection_names().await?;
        let collections: Vec<&str> = names.iter().filter_map(|own| own.strip_prefix(STAGED)).collect();
        // A server takes a database for one only while it has `entity`, which therefore goes first and comes last.
        database.drop_collections(&[&["entity".to_owned()], &present[..]].concat()).await?;
        for own in
            collections.iter().filter(|own| **own != "entity").chain(collections.iter().filter(|own| **own == "entity"))
        {
            let rename = doc! {"renameCollection": format!("{name}.{STAGED}{own}"), "to": format!("{name}.{own}"), "dropTarget": true};
            store.connection("admin").command(rename).await?;
        }
        database.prepare().await?;
        // So that no server takes a result that it has cached for a current one.
        let leap = doc! {"q": {}, "u": {"$inc": {COMMIT_COUNT: jiff::Timestamp::now().as_millisecond()}}};
        database.connection().command(doc! {"update": GUARD, "updates": [leap]}).await?;
        database.schedule(JobKind::Survey, "", jiff::Timestamp::now()).await?;
        if !outdated.is_empty() {
            database.ask_for_rebuilds(outdated.into_iter().map(Job::of_entity).collect()).await?;
            database.finish(Rebuilds::Own).await?;
        }
        let left_out = if has_kept_access { Vec::new() } else { restore_shared(store, name, shared, !is_copy).await? };
        Ok(Restored { left_out, has_kept_access })
    }

    /// Returns the documents that belong to the server's own.
    async fn stage(&mut self, database: &Database) -> Result<Vec<(String, RawDocumentBuf)>> {
        self.file.seek(SeekFrom::Start(FORMAT.len() as u64)).map_err(io_error)?;
        let (mut collections, mut shared, mut chunk, mut bytes) = (Vec::new(), Vec::new(), Vec::new(), 0);
        let (mut kind, mut name) = (String::new(), String::new());
        while kind != "end" {
            let next = item(next_document(&mut self.file)?);
            if !chunk.is_empty() && (bytes > CHUNK_BYTES || matches!(next, Item::Mark(..))) {
                let (target, documents) = (format!("{STAGED}{name}"), std::mem::take(&mut chunk));
                database.connection().write(move |writes| writes.insert(&target, documents)).await?;
                bytes = 0;
            }
            match next {
                Item::Data(document) if kind == "shared" => shared.push((name.clone(), document)),
                Item::Data(document) => {
                    bytes += document.as_bytes().len();
                    chunk.push(document);
                }
                Item::Mark(next_kind, next_name) => (kind, name) = (next_kind, next_name),
            }
            if kind == "collection" && collections.last() != Some(&name) {
                database.connection().command(doc! {"create": format!("{STAGED}{name}")}).await?;
                collections.push(name.clone());
            }
        }
        Ok(shared)
    }
}

async fn restore_shared(
    store: &Store,
    name: &DatabaseName,
    records: Vec<(String, RawDocumentBuf)>,
    is_own: bool,
) -> Result<Vec<String>> {
    let (server, mut left_out) = (store.connection(SERVER_DATABASE), Vec::new());
    for collection in [AGENTS, APPS] {
        server
            .command(doc! {"delete": collection, "deletes": [{"q": {"database": name.as_str()}, "limit": 0}]})
            .await?;
        for (_, record) in records.iter().filter(|(own, _)| own == collection).cloned() {
            let code = record.get_str("_id").unwrap_or_default().to_owned();
            if is_own && server.find_one(collection, doc! {"_id": &code}).await?.is_none() {
                server.write(move |writes| writes.insert(collection, [record])).await?;
            } else {
                left_out.push(code);
            }
        }
    }
    Ok(left_out)
}

impl Database {
    /// Without views and MongoDB's own.
    async fn collection_names(&self) -> Result<Vec<String>> {
        let handle = self.handle.clone();
        let names =
            call(async move { handle.list_collection_names().filter(doc! {"type": "collection"}).await }).await?;
        Ok(names.into_iter().filter(|name| !name.starts_with("system.")).collect())
    }

    async fn drop_collections(&self, names: &[String]) -> Result<()> {
        for collection in names.iter().map(|name| self.handle.collection::<Document>(name)) {
            call(async move { collection.drop().await }).await?;
        }
        Ok(())
    }
}
