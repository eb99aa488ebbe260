//! What the assistant can reach in one turn: a member's data and, for an administrator, the tools of [`admin_tools`].
//!
//! [`admin_tools`]: crate::admin_tools

use std::sync::Arc;

use abiline_assistant::{AdminTool, Workspace};
use abiline_engine::internal::{Language, Plan, Run, ServerDraft};
use abiline_engine::{Error, Result, async_trait};
use abiline_query::Entry;
use abiline_store::records::ApiChange;
use jiff::tz::TimeZone;
use serde_json::Value as Json;

use crate::admin_tools::{self, AdminTools, LastQuery};
use crate::member::Member;
use crate::service::Service;

pub(crate) struct MemberWorkspace {
    pub member: Member,
    admin: Option<AdminTools>,
}

impl MemberWorkspace {
    pub fn data_only(member: Member) -> Self {
        Self { member, admin: None }
    }

    /// A member who is no administrator still gets only their data.
    pub async fn with_admin_tools(
        service: &Arc<Service>,
        member: Member,
        zone: TimeZone,
        last_query: Option<LastQuery>,
    ) -> crate::error::Result<Self> {
        let admin = member.as_administrator().await?;
        Ok(Self { member, admin: admin.map(|admin| AdminTools::new(Arc::clone(service), admin, zone, last_query)) })
    }

    /// What a tool has proposed in this turn.
    pub fn take_api_change(&self) -> Option<ApiChange> {
        self.admin.as_ref()?.proposed().take()
    }
}

#[async_trait]
impl Workspace for MemberWorkspace {
    async fn reader(&self) -> Result<ServerDraft> {
        self.member.reader().await
    }

    async fn preview(&self, plan: &Plan) -> Result<Run> {
        self.member.preview(plan).await
    }

    async fn vocabulary(&self) -> Result<Vec<Entry>> {
        self.member.vocabulary().await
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
