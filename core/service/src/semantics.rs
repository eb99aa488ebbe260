//! The semantic layer: the terms, metrics and examples that administrators teach the assistant.

use abiline_assistant::Workspace;
use abiline_engine::Id;
use abiline_engine::internal::Language;
use abiline_query::{Entry, Source, Sql, TableInfo};
use abiline_store::records::{Semantics, Version};

use crate::error::{Error, Result};
use crate::member::Administrator;
use crate::service::Service;
use crate::sources;

pub type SavedEntry = abiline_store::records::SavedEntry<Entry>;

const MAX_ENTRIES: u32 = Semantics::<Entry>::MAX_ENTRIES;

fn missing(id: Id) -> Error {
    Error::not_found(format!("Entry {id} not found"))
}

pub async fn list(admin: &Administrator) -> Result<Vec<SavedEntry>> {
    Ok(admin.database.semantics().all().await?)
}

/// Tries an entry with the administrator's rights, and adds it.
pub async fn add(service: &Service, admin: &Administrator, entry: Entry) -> Result<SavedEntry> {
    store_new(admin, saved(checked(service, admin, entry, None).await?, Id::generate())).await
}

/// The same in the place of another.
pub async fn replace(
    service: &Service,
    admin: &Administrator,
    entry: Entry,
    id: Id,
    seen: Option<&Version>,
) -> Result<SavedEntry> {
    let entry = saved(checked(service, admin, entry, Some(id)).await?, id);
    admin.database.semantics().replace(&entry, seen).await?.then_some(entry).ok_or_else(|| missing(id))
}

/// The same under this id. Unless a version of it has been seen, no entry need have the id yet.
pub(crate) async fn save_as(
    service: &Service,
    admin: &Administrator,
    entry: Entry,
    id: Id,
    seen: Option<&Version>,
) -> Result<SavedEntry> {
    if seen.is_some() || list(admin).await?.iter().any(|saved| saved.id == id.to_string()) {
        return replace(service, admin, entry, id, seen).await;
    }
    store_new(admin, saved(checked(service, admin, entry, Some(id)).await?, id)).await
}

/// As it would be stored.
pub(crate) async fn checked(
    service: &Service,
    admin: &Administrator,
    mut entry: Entry,
    replaced: Option<Id>,
) -> Result<Entry> {
    let sql = service.sql(service.zone(admin, None).await?, Language::default());
    refuse_second_meaning(admin, &entry, replaced).await?;
    let Some(name) = entry.source() else { return check_on_entities(&sql, admin, &entry).await.map(|()| entry) };
    let source = sources::open(service, admin, name).await?;
    entry.check(&source, &sql).await?;
    let table =
        entry.entity_type().and_then(|name| TableInfo::find(&source.tables(), name).map(|own| own.name.clone()));
    entry.respell(source.name(), table);
    Ok(entry)
}

/// Adds an entry about the entities where no server runs, as in an evaluation.
pub async fn add_with(sql: &Sql, admin: &Administrator, entry: Entry) -> Result<SavedEntry> {
    check_on_entities(sql, admin, &entry).await?;
    store_new(admin, saved(entry, Id::generate())).await
}

async fn check_on_entities(sql: &Sql, admin: &Administrator, entry: &Entry) -> Result<()> {
    let reader = admin.reader().await?;
    entry.entity_type().map(|name| reader.entity_type(name)).transpose()?;
    Ok(entry.check(&reader, sql).await?)
}

/// A word must mean one thing. Only entries of one name, such as "overdue" for lendings and for invoices, may share words.
async fn refuse_second_meaning(admin: &Administrator, entry: &Entry, replaced: Option<Id>) -> Result<()> {
    let words = |entry: &Entry| -> Vec<String> {
        let names = entry.names().into_iter().filter(|_| entry.entity_type().is_some());
        names.map(|name| name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()).collect()
    };
    let (own, source, all) = (words(entry), entry.source().map(|name| name.trim().to_lowercase()), list(admin).await?);
    // An entry that shares a word already can still be changed.
    let had =
        all.iter().find(|saved| saved.id.parse().ok() == replaced).map(|saved| words(&saved.entry)).unwrap_or_default();
    for SavedEntry { id, entry: other, .. } in all {
        let theirs = words(&other);
        let is_rival =
            other.source() == source.as_deref() && theirs.first() != own.first() && id.parse().ok() != replaced;
        if let Some(word) = own.iter().find(|word| is_rival && theirs.contains(word) && !had.contains(word)) {
            return Err(Error::conflict(format!("\"{word}\" already means \"{}\"", other.names()[0])));
        }
    }
    Ok(())
}

fn saved(entry: Entry, id: Id) -> SavedEntry {
    SavedEntry { id: id.to_string(), key: entry.key(), entry }
}

async fn store_new(admin: &Administrator, saved: SavedEntry) -> Result<SavedEntry> {
    let entries = admin.database.semantics();
    if entries.count().await? >= MAX_ENTRIES.into() {
        return Err(Error::invalid(format!("A database has at most {MAX_ENTRIES} entries")));
    }
    entries.add(saved.clone()).await?;
    Ok(saved)
}

pub async fn remove(admin: &Administrator, id: Id) -> Result<()> {
    admin.database.semantics::<Entry>().remove(id).await?.then_some(()).ok_or_else(|| missing(id))
}
