//! What the assistant can reach in one turn: a member's data or one of their sources and, for an administrator, the
//! tools of [`admin_tools`].
//!
//! [`admin_tools`]: crate::admin_tools

use std::sync::Arc;

use abiline_assistant::{AdminTool, Rating, Workspace};
use abiline_engine::internal::{Language, Plan, Run, ServerDraft};
use abiline_engine::{Error, Result, async_trait};
use abiline_query::{Entry, ExternalSource, Source};
use abiline_store::records::ApiChange;
use jiff::tz::TimeZone;
use serde_json::Value as Json;

use crate::admin_tools::{self, AdminTools, LastQuery};
use crate::member::Member;
use crate::service::Service;
use crate::{feedback, sources};

pub struct MemberWorkspace {
    pub(crate) member: Member,
    source: Option<ExternalSource>,
    admin: Option<AdminTools>,
}

impl MemberWorkspace {
    pub fn new(member: Member, source: Option<ExternalSource>) -> Self {
        Self { member, source, admin: None }
    }

    /// With the source of that name, if one is given. One that is down fails here, before the turn waits for the model.
    pub(crate) async fn open(service: &Service, member: Member, source: Option<&str>) -> Result<Self> {
        let Some(name) = source else { return Ok(Self::new(member, None)) };
        let source = sources::open(service, &member, name).await?;
        Ok(Self::new(member, Some(source)))
    }

    /// A member who is no administrator still gets only their data.
    pub(crate) async fn with_admin_tools(
        self,
        service: &Arc<Service>,
        zone: TimeZone,
        last_query: Option<LastQuery>,
    ) -> crate::error::Result<Self> {
        let admin = self.member.as_administrator().await?;
        Ok(Self { admin: admin.map(|admin| AdminTools::new(Arc::clone(service), admin, zone, last_query)), ..self })
    }

    pub(crate) fn source_name(&self) -> Option<String> {
        self.source.as_ref().map(|source| source.name().to_owned())
    }

    /// What a tool has proposed in this turn.
    pub(crate) fn take_api_change(&self) -> Option<ApiChange> {
        self.admin.as_ref()?.proposed().take()
    }
}

#[async_trait]
impl Workspace for MemberWorkspace {
    async fn reader(&self) -> Result<ServerDraft> {
        self.member.reader().await
    }

    async fn preview(&self, plan: &Plan) -> Result<Run> {
        if self.source.is_some() {
            return Err(Error::forbidden("A source is read-only"));
        }
        self.member.preview(plan).await
    }

    async fn vocabulary(&self) -> Result<Vec<Entry>> {
        let Some(source) = &self.source else { return self.member.vocabulary().await };
        // One that names a hidden table or column would give that name away.
        let mut entries = self.member.entries_of(Some(source.name())).await?;
        entries.retain(|entry| !source.is_hidden_in(entry.entity_type().unwrap_or_default(), entry.sql()));
        Ok(entries)
    }

    async fn ratings(&self) -> Result<Vec<Rating>> {
        feedback::ratings(&self.member, self.source.as_ref().map(ExternalSource::name)).await
    }

    fn source(&self) -> Option<&dyn Source> {
        self.source.as_ref().map(|source| source as &dyn Source)
    }

    async fn is_administrator(&self) -> Result<bool> {
        self.member.is_administrator().await
    }

    fn admin_tools(&self) -> Vec<AdminTool> {
        self.admin.iter().flat_map(|_| admin_tools::all()).collect()
    }

    fn has_proposal(&self) -> bool {
        self.admin.as_ref().is_some_and(|admin| admin.proposed().is_some())
    }

    async fn call_admin_tool(&self, name: &str, arguments: Json, language: Language) -> Result<Json> {
        let admin = self.admin.as_ref().ok_or_else(|| Error::forbidden("This is for the database's administrators"))?;
        admin.call(name, arguments, language).await
    }
}
