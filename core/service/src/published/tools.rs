//! An app's MCP tools, which are the published APIs that its credential may call.

use std::net::IpAddr;
use std::sync::Arc;

use abiline_engine::async_trait;
use abiline_query::{Arguments, ResultLimit};
use abiline_store::records::{AppFilter, Protocol, SavedApi};
use serde_json::{Value as Json, json};

use super::call::call;
use super::caller::ApiCaller;
use super::parameters::input_schema;
use crate::calls::logged_if_failed;
use crate::error::Result;
use crate::rows::Rows;
use crate::service::Service;
use crate::tools::{ToolDescription, Tools};

pub struct AppTools {
    service: Arc<Service>,
    caller: ApiCaller,
}

impl AppTools {
    /// The address is checked here too, so that a key from the wrong place cannot even list the tools.
    pub async fn authenticate(service: Arc<Service>, code: &str, key: &str, address: IpAddr) -> Result<Self> {
        let caller = ApiCaller::authenticate(&service, AppFilter::Code(&code.to_lowercase()), key, address).await?;
        logged_if_failed(&caller.member, caller.begin_call(), caller.check_address()).await?;
        Ok(Self { service, caller })
    }
}

#[async_trait]
impl Tools for AppTools {
    async fn list(&self) -> Result<Vec<ToolDescription>> {
        let apis = self.caller.member.database.apis().all().await?;
        let describe = |SavedApi { tool, api, .. }| {
            let description =
                if api.documentation.is_empty() { format!("Reads {}", api.path) } else { api.documentation.clone() };
            ToolDescription {
                name: tool,
                description,
                schema: input_schema(&api),
                output_schema: None,
                writes: false,
                is_destructive: false,
            }
        };
        Ok(apis.into_iter().filter(|api| self.caller.sees(api, Protocol::Mcp)).map(describe).collect())
    }

    async fn call(&self, name: &str, arguments: Arguments) -> Result<Json> {
        let table = call(&self.service, &self.caller, Protocol::Mcp, name, &arguments, ResultLimit::USUAL).await?;
        Ok(json!(Rows::from(table)))
    }
}
