//! Apps: programs that call published APIs, each with credentials of its own.

use std::net::IpAddr;

use abiline_engine::{Error, Id, Result};
use abiline_store::records::{Record, stamp};
use abiline_store::{Store, key_digest, random_key};
use axum::http::StatusCode;
use bson::{Document, doc};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::agents::{check_code, wrong_key};
use crate::http::ApiError;
use crate::member::Member;
use crate::published;
use crate::settings::network;

const MAX_CREDENTIALS: usize = 100;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "App")]
pub struct Application {
    pub code: String,
    database: String,
    /// The id of the person with whose rights it acts.
    creator: String,
    created_at: String,
    mcp_enabled: bool,
    credentials: Vec<Credential>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Credential {
    #[serde(rename = "_id")]
    pub id: String,
    created_at: String,
    #[serde(flatten)]
    pub grants: Grants,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[schemars(skip)]
    digest: String,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Grants {
    /// The ids of the APIs that it may call.
    pub apis: Vec<String>,
    /// Calls in one minute of the clock, on all servers together.
    #[serde(default = "usual_rate")]
    #[schemars(range(min = 1))]
    rate_limit: u32,
    /// Addresses or networks. With none, any may call.
    #[serde(default)]
    ip_allowlist: Vec<String>,
}

fn usual_rate() -> u32 {
    60
}

impl Record for Application {
    const COLLECTION: &str = "apps";
}

fn own(member: &Member, code: &str) -> Document {
    doc! {"_id": code.to_lowercase(), "database": member.database.name()}
}

fn missing(what: &str, name: &str) -> Error {
    Error::not_found(format!("{what} {name:.64} not found"))
}

impl Grants {
    async fn check(&self, member: &Member) -> Result<()> {
        let apis = published::all(&member.database).await?;
        if let Some(unknown) = self.apis.iter().find(|id| apis.iter().all(|api| api.id != **id)) {
            return Err(Error::invalid(format!("There is no API with the id {unknown:.64}")));
        }
        if self.rate_limit == 0
            || self.apis.len() > apis.len()
            || self.ip_allowlist.len() > 100
            || self.ip_allowlist.iter().any(|entry| network(entry).is_err())
        {
            return Err(Error::invalid(
                "A credential has each API once, a rate limit of 1 or more, and up to 100 addresses such as 10.0.0.0/8",
            ));
        }
        Ok(())
    }
}

impl Application {
    fn without_digests(mut self) -> Self {
        self.credentials.iter_mut().for_each(|credential| credential.digest.clear());
        self
    }

    pub async fn create(store: &Store, member: &Member, code: &str, mcp_enabled: bool) -> Result<Self> {
        let (code, database, creator) =
            (check_code(code)?, member.database.name().to_owned(), member.person.to_string());
        let app =
            Self { code, database, creator, created_at: stamp(Timestamp::now()), mcp_enabled, credentials: Vec::new() };
        store.records().add_as(&app.code, app.clone()).await.map(|()| app)
    }

    pub async fn list(store: &Store, member: &Member) -> Result<Vec<Self>> {
        let apps =
            store.records::<Self>().page(doc! {"database": member.database.name()}, doc! {"_id": 1}, 0, 1_000).await?;
        Ok(apps.into_iter().map(Self::without_digests).collect())
    }

    /// The code of an app that somebody else has made, and that may call the API.
    pub async fn of_another_with(store: &Store, member: &Member, api: &str) -> Result<Option<String>> {
        let creator = doc! {"$ne": member.person.to_string()};
        let filter = doc! {"database": member.database.name(), "creator": creator, "credentials.apis": api};
        Ok(store.records::<Self>().get(filter).await?.map(|app| app.code))
    }

    async fn change(store: &Store, filter: Document, update: Document, missing: Error) -> Result<Self> {
        store.records::<Self>().change(filter, update, false).await?.map(Self::without_digests).ok_or(missing)
    }

    pub async fn enable_mcp(store: &Store, member: &Member, code: &str, is_enabled: bool) -> Result<Self> {
        Self::change(store, own(member, code), doc! {"$set": {"mcpEnabled": is_enabled}}, missing("App", code)).await
    }

    pub async fn delete(store: &Store, member: &Member, code: &str) -> Result<()> {
        store.records::<Self>().remove(own(member, code)).await?.then_some(()).ok_or_else(|| missing("App", code))
    }

    /// Adds a credential and returns its id and its key, or gives an existing one new grants. Only the creator may:
    /// another administrator would get a key to the creator's rights.
    pub async fn grant(
        store: &Store,
        member: &Member,
        code: &str,
        id: Option<&str>,
        grants: Grants,
    ) -> Result<(String, Option<String>)> {
        grants.check(member).await?;
        let mut filter = own(member, code);
        let app = store.records::<Self>().get(filter.clone()).await?.ok_or_else(|| missing("App", code))?;
        if app.creator != member.person.to_string() {
            return Err(Error::forbidden("An app acts with its creator's rights, so only they grant its credentials"));
        }
        let key = id.is_none().then(random_key).transpose()?;
        let credential = match (id, &key) {
            (Some(id), _) => Credential {
                grants,
                ..app.credentials.into_iter().find(|known| known.id == id).ok_or_else(|| missing("Credential", id))?
            },
            _ if app.credentials.len() >= MAX_CREDENTIALS => {
                return Err(Error::invalid(format!("An app has at most {MAX_CREDENTIALS} credentials")));
            }
            (_, key) => {
                let digest = key_digest(key.as_deref().unwrap_or_default());
                Credential { id: Id::generate().to_string(), created_at: stamp(Timestamp::now()), grants, digest }
            }
        };
        let stored = bson::serialize_to_document(&credential).map_err(|error| Error::invalid(error.to_string()))?;
        filter.extend(id.map(|id| ("credentials._id".to_owned(), bson::Bson::from(id))));
        let update = if id.is_some() {
            doc! {"$set": {"credentials.$": stored}}
        } else {
            doc! {"$push": {"credentials": stored}}
        };
        Self::change(store, filter, update, missing("App", code)).await.map(|_| (credential.id, key))
    }

    pub async fn revoke(store: &Store, member: &Member, code: &str, id: &str) -> Result<()> {
        let mut filter = own(member, code);
        filter.insert("credentials._id", id);
        Self::change(store, filter, doc! {"$pull": {"credentials": {"_id": id}}}, missing("Credential", id))
            .await
            .map(drop)
    }
}

/// An app that has shown one of its keys.
pub struct Client {
    pub code: String,
    pub mcp_enabled: bool,
    pub credential: Credential,
}

#[derive(Serialize, Deserialize)]
struct Rate {
    calls: u32,
}

impl Record for Rate {
    const COLLECTION: &str = "rates";
}

impl Client {
    /// Reads the app anew for each request, so that a revoked key stops at once on every server.
    pub async fn authenticate(store: &Store, mut among: Document, key: &str) -> Result<(Self, Member), ApiError> {
        let digest = key_digest(key.trim());
        among.insert("credentials.digest", &digest);
        let Application { code, database, creator, mcp_enabled, credentials, .. } =
            store.records().get(among).await?.ok_or_else(wrong_key)?;
        let credential =
            credentials.into_iter().find(|credential| credential.digest == digest).ok_or_else(wrong_key)?;
        Ok((Self { code, mcp_enabled, credential }, Member::behind(store, &database, &creator).await?))
    }

    pub fn check_address(&self, address: IpAddr) -> Result<(), ApiError> {
        let allowed = &self.credential.grants.ip_allowlist;
        if allowed.is_empty()
            || allowed.iter().any(|entry| network(entry).is_ok_and(|network| network.contains(&address)))
        {
            return Ok(());
        }
        Err(ApiError::new(
            StatusCode::FORBIDDEN,
            "address_not_allowed",
            format!("This key may not be used from {address}"),
        ))
    }

    pub async fn count_call(&self, store: &Store) -> Result<(), ApiError> {
        let (rates, limit) = (store.records::<Rate>(), self.credential.grants.rate_limit);
        let minute = format!("{:.16}", stamp(Timestamp::now()));
        let counted = rates
            .change(doc! {"_id": format!("{minute} {}", self.credential.id)}, doc! {"$inc": {"calls": 1}}, true)
            .await?;
        match counted.map_or(1, |rate| rate.calls) {
            1 => Ok(rates.remove(doc! {"_id": {"$lt": minute}}).await.map(drop)?),
            calls if calls <= limit => Ok(()),
            _ => Err(ApiError::new(
                StatusCode::TOO_MANY_REQUESTS,
                "rate_limit",
                format!("This key has had its {limit} calls for this minute"),
            )),
        }
    }
}
