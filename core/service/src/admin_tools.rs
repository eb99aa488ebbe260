//! The assistant's tools for administrators, which are about the server and not about entities: the call log, and the
//! published APIs. They fail with the engine's error, which is what a model is shown.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use abiline_assistant::AdminTool;
use abiline_engine::internal::{Language, schema_of};
use abiline_engine::{Error, Result, Scenario, say};
use abiline_store::records::{Api, ApiChange};
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use crate::calls::{self, LogFilter, Period};
use crate::member::Administrator;
use crate::published;
use crate::service::Service;

/// Lists the published APIs.
#[derive(JsonSchema)]
struct ListApis {}

/// Removes a published API.
#[derive(Deserialize, JsonSchema)]
struct DeleteApi {
    #[serde(rename = "_id")]
    id: String,
}

fn publishing_schema() -> Json {
    let mut schema = schema_of::<Api>();
    schema["description"] = "Publishes a read-only statement as an API, by default the conversation's last one, live in prod for REST and MCP.".into();
    schema["required"] = json!([]);
    schema["properties"]
        .as_object_mut()
        .into_iter()
        .flat_map(|fields| fields.values_mut())
        .flat_map(Json::as_object_mut)
        .for_each(|field| drop(field.remove("default")));
    schema["properties"]["name"] = json!({"type": "string", "description": "Words to make the path from."});
    schema["properties"]["_id"] =
        json!({"type": "string", "description": "The API to change, of which only the given fields do."});
    schema
}

pub(crate) fn all() -> [AdminTool; 5] {
    let tool = |name, scenario, schema, example| AdminTool { name, scenario, schema, writes: false, example };
    let (operations, apis) = (Scenario::Operations, Scenario::ApiDevelopment);
    let report = Some(("How many of the assistant's calls failed, and how many tokens were used?", "REPORT USAGE"));
    let publish = Some(("Publish that as an API", "PUBLISH API"));
    [
        tool("get_report", operations, schema_of::<Period>(), report),
        tool("get_call_log", operations, schema_of::<LogFilter>(), Some(("Show the call log", "LOG OF CALLS"))),
        tool("list_apis", apis, schema_of::<ListApis>(), Some(("Which APIs do we have?", "APIS"))),
        AdminTool { writes: true, ..tool("publish_api", apis, publishing_schema(), publish) },
        // Guided mode has no way to name one.
        AdminTool { writes: true, ..tool("delete_api", apis, schema_of::<DeleteApi>(), None) },
    ]
}

pub(crate) fn parse_arguments<T: DeserializeOwned>(arguments: Json) -> Result<T> {
    serde_path_to_error::deserialize(arguments).map_err(|error| Error::invalid(format!("{:.300}", error.to_string())))
}

/// A conversation's last question that had a result, which "publish that" means.
pub(crate) struct LastQuery {
    pub question: String,
    pub sql: String,
    pub source: Option<String>,
}

/// The tools for one turn.
pub(crate) struct AdminTools {
    service: Arc<Service>,
    admin: Administrator,
    zone: TimeZone,
    last_query: Option<LastQuery>,
    proposed: Mutex<Option<ApiChange>>,
}

impl AdminTools {
    pub fn new(service: Arc<Service>, admin: Administrator, zone: TimeZone, last_query: Option<LastQuery>) -> Self {
        Self { service, admin, zone, last_query, proposed: Mutex::default() }
    }

    pub fn proposed(&self) -> MutexGuard<'_, Option<ApiChange>> {
        self.proposed.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub async fn call(&self, name: &str, given: Json, language: Language) -> Result<Json> {
        let (mut result, text) = match name {
            "get_report" => {
                let report =
                    calls::report_in_zone(&self.service, &self.admin, parse_arguments(given)?, &self.zone).await?;
                (json!(report), report.in_words(language))
            }
            "list_apis" => {
                let apis = self.admin.database.apis().all().await?;
                let lines: String =
                    apis.iter().map(|saved| format!("\n- {}: {}", saved.api.path, saved.api.documentation)).collect();
                let text = say!(language, "apis", count = apis.len()) + &lines;
                (json!({"count": apis.len(), "apis": apis}), text)
            }
            "publish_api" => self.propose(self.publishing(given).await?, language)?,
            "delete_api" => {
                let DeleteApi { id } = parse_arguments(given)?;
                self.propose(published::prepare_removal(&self.admin, id.parse()?).await?, language)?
            }
            _ => {
                let mut filter: LogFilter = parse_arguments(given)?;
                filter.limit.get_or_insert(20);
                let page = calls::page_in_zone(&self.admin, filter, &self.zone).await?;
                (json!(page), page.in_words(language))
            }
        };
        result["text"] = text.into();
        Ok(result)
    }

    fn propose(&self, change: ApiChange, language: Language) -> Result<(Json, String)> {
        let path = change.subject().map(|subject| subject.api.path.clone()).unwrap_or_default();
        let mut proposed = self.proposed();
        if proposed.as_ref().and_then(ApiChange::subject).is_some_and(|other| other.api.path != path) {
            return Err(Error::invalid("A card changes one API; ask for the next once this one is confirmed"));
        }
        *proposed = Some(change);
        let text = say!(language, "api-change", path = path);
        Ok((json!({"status": "proposed, and not applied until the user confirms"}), text))
    }

    /// What is not given comes from the API that is replaced, or else from the last query.
    async fn publishing(&self, given: Json) -> Result<ApiChange> {
        let (question, sql) = self.last_query.as_ref().map(|last| (last.question.clone(), &last.sql)).unzip();
        let source = self.last_query.as_ref().filter(|_| given["sql"].is_null()).and_then(|last| last.source.as_ref());
        let name = given["name"].as_str().or(question.as_deref()).unwrap_or_default().to_lowercase();
        let words: Vec<&str> =
            name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).take(6).collect();
        let replaced = given["_id"].as_str().map(str::parse).transpose()?;
        let mut api = match replaced {
            Some(id) => json!(published::find(&self.admin, id).await?.api),
            None => json!({
                "path": words.join("-"), "sql": sql, "source": source, "documentation": question.unwrap_or_default(),
                "protocols": ["REST", "MCP"], "environment": "prod", "live": true,
            }),
        };
        given.as_object().into_iter().flatten().for_each(|(field, value)| api[field] = value.clone());
        if api["sql"].is_null() {
            return Err(Error::invalid(
                "There is no query to publish yet; ask a question about the data first, or give `sql`",
            ));
        }
        published::prepare_saving(&self.service, &self.admin, parse_arguments(api)?, replaced).await
    }
}
