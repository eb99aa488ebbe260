//! What the assistant can reach in one turn: a member's data or one of their sources and, in a stored conversation, the
//! [server's own tools](crate::server_tools).

use std::sync::Arc;

use abiline_assistant::{Rating, ServerTool, Workspace};
use abiline_engine::internal::{Language, Plan, Run, ServerDraft};
use abiline_engine::{Error, Result, async_trait};
use abiline_query::{Entry, ExternalSource, Source};
use abiline_store::records::Proposal;
use jiff::tz::TimeZone;
use serde_json::Value as Json;

use crate::member::Member;
use crate::server_tools::{LastQuery, ServerTools};
use crate::service::Service;
use crate::{feedback, sources};

pub struct MemberWorkspace {
    pub(crate) member: Member,
    source: Option<ExternalSource>,
    tools: Option<ServerTools>,
}

impl MemberWorkspace {
    pub fn new(member: Member, source: Option<ExternalSource>) -> Self {
        Self { member, source, tools: None }
    }

    /// With the source of that name, if one is given. One that is down fails here, before the turn waits for the model.
    pub(crate) async fn open(service: &Service, member: Member, source: Option<&str>) -> Result<Self> {
        let Some(name) = source else { return Ok(Self::new(member, None)) };
        let source = sources::open(service, &member, name).await?;
        Ok(Self::new(member, Some(source)))
    }

    pub(crate) async fn with_server_tools(
        self,
        service: &Arc<Service>,
        zone: TimeZone,
        last_query: Option<LastQuery>,
    ) -> crate::error::Result<Self> {
        let mut tools = ServerTools::open(Arc::clone(service), self.member.clone(), zone, last_query).await?;
        tools.own_source = self.source_name();
        Ok(Self { tools: Some(tools), ..self })
    }

    pub(crate) fn source_name(&self) -> Option<String> {
        self.source.as_ref().map(|source| source.name().to_owned())
    }

    pub(crate) fn tried_api(&self) -> Option<abiline_store::records::Api> {
        self.tools.as_ref()?.tried().clone()
    }

    /// What a tool has proposed in this turn.
    pub(crate) fn take_proposal(&self) -> Proposal {
        self.tools.as_ref().map(|tools| std::mem::take(&mut *tools.proposed())).unwrap_or_default()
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

    fn other_sources(&self) -> Vec<String> {
        let all = self.tools.iter().flat_map(|tools| &tools.sources);
        let others = all.filter(|own| Some(&own.name) != self.source_name().as_ref());
        others.map(|own| format!("{} ({})", own.name, own.kind)).collect()
    }

    async fn open_source(&self, name: &str) -> Result<Box<dyn Source>> {
        let tools = self.tools.as_ref().ok_or_else(|| Error::invalid("No other source can be asked here"))?;
        sources::open_or_entities(&tools.service, &self.member, Some(name)).await
    }

    fn is_stored(&self) -> bool {
        self.tools.is_some()
    }

    fn server_tools(&self) -> Vec<ServerTool> {
        self.tools.as_ref().map(ServerTools::offered).unwrap_or_default()
    }

    fn has_proposal(&self) -> bool {
        self.tools.as_ref().is_some_and(|tools| !tools.proposed().is_empty())
    }

    async fn call_server_tool(&self, name: &str, arguments: Json, language: Language) -> Result<Json> {
        let tools = self.tools.as_ref().ok_or_else(|| Error::forbidden("This is for a stored conversation"))?;
        Ok(tools.call(name, arguments, language).await?)
    }
}
