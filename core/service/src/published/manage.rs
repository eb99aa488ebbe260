//! Saving and removing published APIs.
//!
//! A change is first prepared and then applied, because one that the assistant proposes waits on a card in between.
//! Those two steps fail with the engine's error, which is what a model is shown.

use abiline_engine::internal::Language;
use abiline_engine::{Error as Refusal, Id};
use abiline_store::records::{Api, ApiChange, Apis, Editable, SavedApi, Version};

use super::parameters::{self, ApiDraft};
use crate::code::is_code;
use crate::error::{Error, Result};
use crate::member::{Administrator, Member};
use crate::service::Service;
use crate::sources;

const MAX_PATH: usize = 200;
const MAX_DOCUMENTATION: usize = 5_000;

pub async fn list(admin: &Administrator) -> Result<Vec<SavedApi>> {
    Ok(admin.database.apis().all().await?)
}

/// Checks an API, and adds it or puts it in the place of another.
pub async fn save(
    service: &Service,
    admin: &Administrator,
    api: ApiDraft,
    replaced: Option<Id>,
    seen: Option<&Version>,
) -> Result<SavedApi> {
    let change = prepare_saving(service, admin, api, replaced).await?;
    if let ApiChange { before: Some(before), after: Some(after) } = &change {
        before.replaced_by(after.clone(), seen)?;
    }
    apply(admin, &change).await?;
    change.after.ok_or_else(|| Error::internal("a saved API is missing"))
}

pub async fn remove(admin: &Administrator, id: Id) -> Result<()> {
    Ok(apply(admin, &prepare_removal(admin, id).await?).await?)
}

pub(crate) fn normal_path(path: &str) -> String {
    path.trim().trim_matches('/').to_lowercase()
}

pub(crate) async fn find(admin: &Administrator, id: Id) -> Result<SavedApi, Refusal> {
    admin.database.apis().get(&id.to_string()).await?.ok_or_else(|| Refusal::not_found(format!("API {id} not found")))
}

pub(crate) async fn prepare_saving(
    service: &Service,
    admin: &Administrator,
    mut api: ApiDraft,
    replaced: Option<Id>,
) -> Result<ApiChange, Refusal> {
    api.path = normal_path(&api.path);
    let named = [&api.tool_name, &api.skill_code].into_iter().flatten().find(|name| !name.is_empty());
    let tool = named.cloned().unwrap_or_else(|| api.path.replace(['/', '-'], "_"));
    if api.path.len() > MAX_PATH || !api.path.split('/').all(is_code) || !is_code(&tool) {
        return Err(Refusal::invalid("A tool's name, and each part of a path, is 1 to 64 of a-z, digits, _ and -"));
    }
    if api.documentation.chars().count() > MAX_DOCUMENTATION
        || api.cache_seconds > Api::MAX_CACHE_SECONDS
        || api.protocols.is_empty()
    {
        return Err(Refusal::invalid(
            "An API has a protocol, up to 5,000 characters of documentation, and a cache of up to 3,600 s",
        ));
    }
    let sql = service.sql(service.settings.time_zone.clone(), Language::default());
    api.source = api.source.map(|name| name.trim().to_lowercase());
    let source = sources::open_or_entities(service, admin, api.source.as_deref()).await?;
    let api = parameters::typed(api, &*source, &sql).await?;
    sql.rehearse(&*source, &api.sql, &parameters::trial_arguments(&api, source.dialect())?).await?;

    let before = match replaced {
        Some(id) => Some(find(admin, id).await?),
        None => None,
    };
    if let Some(before) =
        before.as_ref().filter(|before| (&before.api.sql, &before.api.source) != (&api.sql, &api.source))
        && let Some(app) =
            service.store.apps().of_another_with_api(admin.database.name(), admin.person, &before.id).await?
    {
        return Err(Refusal::forbidden(format!(
            "The app {} runs this API with another person's rights, so you cannot change its statement",
            app.code
        )));
    }
    let (id, others) = (replaced.unwrap_or_else(Id::generate).to_string(), admin.database.apis().all().await?);
    match others.iter().find(|other| other.id != id && (other.tool == tool || other.api.path == api.path)) {
        Some(other) => {
            Err(Refusal::conflict(format!("The API at {} has that path, or the tool name {tool}", other.api.path)))
        }
        None if before.is_none() && others.len() == Apis::MAX as usize => {
            Err(Refusal::invalid(format!("A database has at most {} APIs", Apis::MAX)))
        }
        None => Ok(ApiChange { before, after: Some(SavedApi { id, tool, api }) }),
    }
}

pub(crate) async fn prepare_removal(admin: &Administrator, id: Id) -> Result<ApiChange, Refusal> {
    Ok(ApiChange { before: Some(find(admin, id).await?), after: None })
}

/// The member may have lost their rights while a card waited, and the API may have been changed.
pub(crate) async fn apply(member: &Member, change: &ApiChange) -> Result<(), Refusal> {
    if !member.draft().await?.is_administrator() {
        return Err(Refusal::forbidden("Only an administrator publishes an API"));
    }
    let (apis, id) = (member.database.apis(), change.subject().map_or("", |subject| &subject.id));
    let (stored, changed) = (apis.get(id).await?, || Refusal::conflict("The API has been changed since"));
    match (&change.before, &change.after, stored) {
        (Some(before), Some(after), _) => {
            apis.replace(after, &before.version()).await?.then_some(()).ok_or_else(changed)
        }
        (None, Some(after), None) => apis.add(after.clone()).await,
        (None, Some(after), Some(stored)) => stored.require(Some(&after.version())),
        (before, None, Some(stored)) => {
            stored.require(before.as_ref().map(Editable::version).as_ref())?;
            apis.remove(id).await
        }
        (_, None, None) => Ok(()),
    }
}
