//! Who calls a published API, and whether they may.

use std::net::IpAddr;

use abiline_store::key_digest;
use abiline_store::records::{
    App, AppFilter, Authentication, Call, CallKind, Credential, Environment, Protocol, SavedApi, Via,
};

use crate::apps::parse_network;
use crate::auth::wrong_key;
use crate::error::{Error, ErrorKind, Result};
use crate::member::Member;
use crate::service::Service;

pub struct ApiCaller {
    /// Whose rights count: the app's creator, or the person with a token.
    pub(super) member: Member,
    app: Option<AppKey>,
}

/// The key that an app has shown, and from where.
struct AppKey {
    code: String,
    mcp_enabled: bool,
    credential: Credential,
    address: IpAddr,
}

impl From<Member> for ApiCaller {
    fn from(member: Member) -> Self {
        Self { member, app: None }
    }
}

impl ApiCaller {
    pub async fn with_app_key(service: &Service, database: &str, key: &str, address: IpAddr) -> Result<Self> {
        Self::authenticate(service, AppFilter::Database(database), key, address).await
    }

    /// Reads the app anew for each request, so that a revoked key stops at once on every server.
    pub(super) async fn authenticate(
        service: &Service,
        among: AppFilter<'_>,
        key: &str,
        address: IpAddr,
    ) -> Result<Self> {
        let digest = key_digest(key.trim());
        let App { code, database, creator, mcp_enabled, credentials, .. } =
            service.store.apps().with_key(among, &digest).await?.ok_or_else(wrong_key)?;
        let credential = credentials.into_iter().find(|own| own.key_digest == digest).ok_or_else(wrong_key)?;
        let member = Member::creator(&service.store, &database, &creator).await?;
        Ok(Self { member, app: Some(AppKey { code, mcp_enabled, credential, address }) })
    }

    pub fn member(&self) -> &Member {
        &self.member
    }

    /// The call log's entry for a call by this caller.
    pub(super) fn begin_call(&self) -> Call {
        let (via, source) = self.app.as_ref().map_or((Via::Rest, None), |app| (Via::App, Some(app.code.clone())));
        Call::begin(self.member.person, CallKind::Tool, via, source)
    }

    /// Whether the API is there for this caller at all.
    pub(super) fn sees(&self, SavedApi { id, api, .. }: &SavedApi, protocol: Protocol) -> bool {
        let is_admitted = match &self.app {
            Some(app) => api.authentication == Authentication::AppKey && app.credential.grants.apis.contains(id),
            None => api.authentication == Authentication::Jwt,
        };
        let is_tool = api.environment == Environment::Prod && self.app.as_ref().is_some_and(|app| app.mcp_enabled);
        api.live && api.protocols.contains(&protocol) && is_admitted && (protocol == Protocol::Rest || is_tool)
    }

    pub(super) fn check_address(&self) -> Result<()> {
        let Some(AppKey { credential, address, .. }) = &self.app else { return Ok(()) };
        let allowed = &credential.grants.ip_allowlist;
        let has_address = |entry: &String| parse_network(entry).is_ok_and(|network| network.contains(address));
        if allowed.is_empty() || allowed.iter().any(has_address) {
            return Ok(());
        }
        Err(Error::new(ErrorKind::Forbidden, "address_not_allowed", format!("This key may not be used from {address}")))
    }

    /// Counts a call against an app's rate limit.
    pub(super) async fn count_call(&self, service: &Service) -> Result<()> {
        let Some(AppKey { credential, .. }) = &self.app else { return Ok(()) };
        let limit = credential.grants.rate_limit;
        if service.store.apps().count_call(&credential.id).await? <= limit {
            return Ok(());
        }
        let message = format!("This key has had its {limit} calls for this minute");
        Err(Error::new(ErrorKind::RateLimited, "rate_limit", message))
    }
}
