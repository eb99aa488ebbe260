//! Apps: programs that call published APIs, each with credentials of its own.

use std::collections::BTreeSet;
use std::net::IpAddr;

use abiline_engine::Id;
pub use abiline_store::records::Grants;
use abiline_store::records::{App, Credential, Editable, Version, Versioned, now};
use abiline_store::{key_digest, random_key};
use ipnet::{AddrParseError, IpNet};

use crate::code::check_code;
use crate::error::{Error, ErrorKind, Result};
use crate::member::Administrator;
use crate::service::Service;

const MAX_CREDENTIALS: usize = 100;
const MAX_LABEL: usize = 100;
const MAX_NETWORKS: usize = 100;

/// Without the digests of its keys.
pub type ShownApp = Versioned<App<Versioned<Credential>>>;

/// An address, or a network such as `10.0.0.0/8`.
pub fn parse_network(text: &str) -> Result<IpNet, AddrParseError> {
    text.trim().parse::<IpAddr>().map(IpNet::from).or_else(|_| text.trim().parse())
}

fn missing(what: &str, name: &str) -> Error {
    Error::not_found(format!("{what} {name:.64} not found"))
}

fn shown(App { code, database, creator, created_at, mcp_enabled, credentials }: App) -> ShownApp {
    let credentials =
        credentials.into_iter().map(|own| Credential { key_digest: String::new(), ..own }.into()).collect();
    App { code, database, creator, created_at, mcp_enabled, credentials }.into()
}

pub async fn create(service: &Service, admin: &Administrator, code: &str, mcp_enabled: bool) -> Result<ShownApp> {
    let (code, database, creator) = (check_code(code)?, admin.database.name().to_owned(), admin.person.to_string());
    let app = App { code, database, creator, created_at: now(), mcp_enabled, credentials: Vec::new() };
    service.store.apps().add(app.clone()).await?;
    Ok(shown(app))
}

pub async fn list(service: &Service, admin: &Administrator) -> Result<Vec<ShownApp>> {
    Ok(service.store.apps().of_database(admin.database.name()).await?.into_iter().map(shown).collect())
}

pub async fn set_mcp(
    service: &Service,
    admin: &Administrator,
    code: &str,
    is_enabled: bool,
    seen: Option<&Version>,
) -> Result<ShownApp> {
    let changed = service.store.apps().set_mcp(admin.database.name(), &code.to_lowercase(), is_enabled, seen).await?;
    changed.map(shown).ok_or_else(|| missing("App", code))
}

pub async fn delete(service: &Service, admin: &Administrator, code: &str) -> Result<()> {
    let was_there = service.store.apps().remove(admin.database.name(), &code.to_lowercase()).await?;
    was_there.then_some(()).ok_or_else(|| missing("App", code))
}

/// Returns the new credential's id and its key.
pub async fn issue(service: &Service, admin: &Administrator, code: &str, grants: Grants) -> Result<(String, String)> {
    let (app, id) = (grantable(service, admin, code, &grants).await?, Id::generate());
    Ok((id.to_string(), add_credential(service, app, grants, id).await?.ok_or_else(|| missing("App", code))?))
}

/// Refuses what [`issue_once`] would, but for the APIs, of which one may still be waiting on a card. Returns the app's code.
pub(crate) async fn check_issuing(
    service: &Service,
    admin: &Administrator,
    code: &str,
    grants: &Grants,
) -> Result<String> {
    let code = check_code(code)?;
    check_limits(grants)?;
    match own_app(service, admin, &code).await? {
        Some(app) => require_room(&app).map(|()| code),
        None if service.store.apps().is_taken(&code).await? => Err(Error::invalid(format!("The code {code} is taken"))),
        None => Ok(code),
    }
}

/// Makes the app if there is none. Returns the key, unless the app has that credential already.
pub(crate) async fn issue_once(
    service: &Service,
    admin: &Administrator,
    code: &str,
    grants: Grants,
    id: Id,
) -> Result<Option<String>> {
    if own_app(service, admin, code).await?.is_none() {
        match create(service, admin, code, false).await {
            // Another request that confirms the same card may have made it.
            Err(error) if error.kind() == ErrorKind::Conflict => {}
            made => drop(made?),
        }
    }
    add_credential(service, grantable(service, admin, code, &grants).await?, grants, id).await
}

fn require_room(app: &App) -> Result<()> {
    let refusal = || Error::invalid(format!("An app has at most {MAX_CREDENTIALS} credentials"));
    (app.credentials.len() < MAX_CREDENTIALS).then_some(()).ok_or_else(refusal)
}

/// Returns its key, unless the app has a credential with that id.
async fn add_credential(service: &Service, app: App, grants: Grants, id: Id) -> Result<Option<String>> {
    require_room(&app)?;
    let key = random_key()?;
    let credential = Credential { id: id.to_string(), created_at: now(), grants, key_digest: key_digest(&key) };
    let changed = service.store.apps().add_credential(&app.database, &app.code, &credential).await?;
    Ok(changed.map(|_| key))
}

/// Returns the credential's new version.
pub async fn regrant(
    service: &Service,
    admin: &Administrator,
    [code, id]: [&str; 2],
    grants: Grants,
    seen: Option<&Version>,
) -> Result<Version> {
    let app = grantable(service, admin, code, &grants).await?;
    let changed = service.store.apps().regrant(&app, id, &grants, seen).await?;
    let credential = changed.into_iter().flat_map(|app| app.credentials).find(|own| own.id == id);
    credential.map(|own| own.version()).ok_or_else(|| missing("Credential", id))
}

pub async fn revoke(service: &Service, admin: &Administrator, code: &str, id: &str) -> Result<()> {
    let changed = service.store.apps().remove_credential(admin.database.name(), &code.to_lowercase(), id).await?;
    changed.map(drop).ok_or_else(|| missing("Credential", id))
}

/// The app, if these grants can work and this is its creator.
async fn grantable(service: &Service, admin: &Administrator, code: &str, grants: &Grants) -> Result<App> {
    let apis = admin.database.apis().all().await?;
    if let Some(unknown) = grants.apis.iter().find(|id| apis.iter().all(|api| api.id != **id)) {
        return Err(Error::invalid(format!("There is no API with the id {unknown:.64}")));
    }
    check_limits(grants)?;
    own_app(service, admin, code).await?.ok_or_else(|| missing("App", code))
}

fn check_limits(grants: &Grants) -> Result<()> {
    if grants.label.chars().count() > MAX_LABEL {
        return Err(Error::invalid(format!("A credential's label has at most {MAX_LABEL} characters")));
    }
    if grants.rate_limit == 0
        || BTreeSet::from_iter(&grants.apis).len() < grants.apis.len()
        || grants.ip_allowlist.len() > MAX_NETWORKS
        || grants.ip_allowlist.iter().any(|entry| parse_network(entry).is_err())
    {
        return Err(Error::invalid(
            "A credential has each API once, a rate limit of 1 or more, and up to 100 addresses such as 10.0.0.0/8",
        ));
    }
    Ok(())
}

/// Another administrator would get a key to the creator's rights.
async fn own_app(service: &Service, admin: &Administrator, code: &str) -> Result<Option<App>> {
    match service.store.apps().get(admin.database.name(), &code.to_lowercase()).await? {
        Some(app) if app.creator != admin.person.to_string() => {
            Err(Error::forbidden("An app acts with its creator's rights, so only they grant its credentials"))
        }
        found => Ok(found),
    }
}
