//! The semantic layer: the terms, metrics and examples that administrators teach the assistant.

use abiline_assistant::Workspace;
use abiline_engine::Id;
use abiline_engine::internal::Language;
use abiline_query::{Entry, Sql};
use abiline_store::records::Semantics;

use crate::error::{Error, Result};
use crate::member::Administrator;
use crate::service::Service;

pub type SavedEntry = abiline_store::records::SavedEntry<Entry>;

const MAX_ENTRIES: u32 = Semantics::<Entry>::MAX_ENTRIES;

fn missing(id: Id) -> Error {
    Error::not_found(format!("Entry {id} not found"))
}

pub async fn list(admin: &Administrator) -> Result<Vec<SavedEntry>> {
    Ok(admin.database.semantics().all().await?)
}

/// Tries an entry with the administrator's rights, and adds it or puts it in the place of another.
pub async fn save(service: &Service, admin: &Administrator, entry: Entry, replaced: Option<Id>) -> Result<SavedEntry> {
    save_with(&service.sql(service.zone(admin, None).await?, Language::default()), admin, entry, replaced).await
}

/// The same where no server runs, as in an evaluation.
pub async fn save_with(sql: &Sql, admin: &Administrator, entry: Entry, replaced: Option<Id>) -> Result<SavedEntry> {
    entry.check(&admin.reader().await?, sql).await?;
    let saved = SavedEntry { id: replaced.unwrap_or_else(Id::generate).to_string(), key: entry.key(), entry };
    let entries = admin.database.semantics();
    match replaced {
        Some(id) => entries.replace(saved.clone()).await?.then_some(()).ok_or_else(|| missing(id))?,
        None if entries.count().await? < MAX_ENTRIES.into() => entries.add(saved.clone()).await?,
        None => return Err(Error::invalid(format!("A database has at most {MAX_ENTRIES} entries"))),
    }
    Ok(saved)
}

pub async fn remove(admin: &Administrator, id: Id) -> Result<()> {
    admin.database.semantics::<Entry>().remove(id).await?.then_some(()).ok_or_else(|| missing(id))
}
