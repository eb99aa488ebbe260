//! What the assistant may do for one member: their data and, for an administrator, the server's own services.

use std::sync::{Arc, Mutex, PoisonError};

use abiline_assistant::{Service, Workspace};
use abiline_engine::host::{Host, Language, Plan, Run, schema_of};
use abiline_engine::{Error, Result, Scenario, async_trait};
use abiline_query::Entry;
use jiff::tz::TimeZone;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use crate::app::App;
use crate::calls::{self, LogFilter, Period};
use crate::member::Member;

pub struct Desk {
    pub member: Member,
    app: Arc<App>,
    zone: TimeZone,
    is_administrator: bool,
    publication: Mutex<Option<Json>>,
}

pub fn arguments<T: DeserializeOwned>(arguments: Json) -> Result<T> {
    serde_path_to_error::deserialize(arguments).map_err(|error| Error::invalid(format!("{:.300}", error.to_string())))
}

impl Desk {
    /// With the member's data only.
    pub fn new(app: &Arc<App>, member: Member, zone: TimeZone) -> Self {
        Self { member, app: Arc::clone(app), zone, is_administrator: false, publication: Mutex::default() }
    }

    pub async fn with_services(self) -> Result<Self> {
        Ok(Self { is_administrator: self.member.host().await?.is_administrator(), ..self })
    }

    pub fn has_publication(&self) -> bool {
        self.publication.lock().unwrap_or_else(PoisonError::into_inner).is_some()
    }
}

#[async_trait]
impl Workspace for Desk {
    async fn reader(&self) -> Result<Host> {
        self.member.reader().await
    }

    async fn preview(&self, plan: &Plan) -> Result<Run> {
        self.member.preview(plan).await
    }

    async fn vocabulary(&self) -> Result<Vec<Entry>> {
        self.member.vocabulary().await
    }

    fn services(&self) -> Vec<Service> {
        let services = [
            Service {
                name: "get_report",
                scenario: Scenario::Operations,
                schema: schema_of::<Period>(),
                words: "fail fails failed failing failure failures error errors token tokens usage latency slow success queries \
                        proposals report vead vigu tokeneid kasutus paringud",
                label: "SELECT COUNT(*) FROM call_log",
            },
            Service {
                name: "get_call_log",
                scenario: Scenario::Operations,
                schema: schema_of::<LogFilter>(),
                words: "log logs calls logi",
                label: "SELECT * FROM call_log",
            },
        ];
        services.into_iter().filter(|_| self.is_administrator).collect()
    }

    async fn serve(&self, name: &str, given: Json, language: Language) -> Result<Json> {
        let database = &self.member.database;
        let (mut result, text) = match name {
            "get_report" => {
                let limit = crate::turn::token_limit(&self.app, self).await?;
                let report = calls::report(database, arguments(given)?, &self.zone, limit).await?;
                (json!(report), report.in_words(language))
            }
            _ => {
                let mut filter: LogFilter = arguments(given)?;
                filter.limit.get_or_insert(20);
                let page = calls::page(database, filter, &self.zone).await?;
                (json!(page), page.in_words(language))
            }
        };
        result["text"] = text.into();
        Ok(result)
    }
}
