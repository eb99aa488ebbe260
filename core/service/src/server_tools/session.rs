//! The state of the tools in one turn.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use abiline_store::records::{Api, Parameter, Proposal};
use jiff::tz::TimeZone;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use crate::error::{Error, Result};
use crate::member::{Administrator, Member};
use crate::service::Service;
use crate::sources::{self, OfferedSource};

/// What a model is told of whatever it has added to the card.
pub(super) const PROPOSED: &str = "proposed, and not applied until the user confirms";

pub(crate) fn parse_arguments<T: DeserializeOwned>(arguments: Json) -> Result<T> {
    serde_path_to_error::deserialize(arguments).map_err(|error| Error::invalid(format!("{:.300}", error.to_string())))
}

/// A conversation's last question that had a result or tried an API, which "publish that" means.
pub(crate) struct LastQuery {
    pub question: String,
    pub sql: String,
    pub source: Option<String>,
    pub parameters: Vec<Parameter>,
}

impl LastQuery {
    pub fn of_draft(question: String, Api { sql, source, parameters, .. }: Api) -> Self {
        Self { question, sql, source, parameters }
    }
}

pub(crate) struct ServerTools {
    pub service: Arc<Service>,
    /// Those that the member may ask.
    pub sources: Vec<OfferedSource>,
    /// The one that the turn is about, for a tool that is given none.
    pub own_source: Option<String>,
    pub(super) member: Member,
    pub(super) admin: Option<Administrator>,
    pub(super) zone: TimeZone,
    pub(super) last_query: Option<LastQuery>,
    proposed: Mutex<Proposal>,
    tried: Mutex<Option<Api>>,
}

impl ServerTools {
    pub async fn open(
        service: Arc<Service>,
        member: Member,
        zone: TimeZone,
        last_query: Option<LastQuery>,
    ) -> Result<Self> {
        let (admin, sources) = (member.as_administrator().await?, sources::list(&member).await?);
        Ok(Self {
            service,
            sources,
            own_source: None,
            member,
            admin,
            zone,
            last_query,
            proposed: Mutex::default(),
            tried: Mutex::default(),
        })
    }

    pub fn proposed(&self) -> MutexGuard<'_, Proposal> {
        self.proposed.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The draft of an API that this turn has last tried.
    pub fn tried(&self) -> MutexGuard<'_, Option<Api>> {
        self.tried.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn admin(&self) -> Result<&Administrator> {
        self.admin.as_ref().ok_or_else(|| Error::forbidden("This is for the database's administrators"))
    }
}
