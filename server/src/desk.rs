//! What the assistant may do for one member: their data and, for an administrator, the server's own services.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use abiline_assistant::{Service, Workspace};
use abiline_engine::host::{Host, Language, Plan, Run, schema_of};
use abiline_engine::{Error, Result, Scenario, async_trait, say};
use abiline_query::Entry;
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use crate::app::App;
use crate::calls::{self, LogFilter, Period};
use crate::member::Member;
use crate::published::{self, Api, ApiChange};

pub struct Desk {
    pub member: Member,
    app: Arc<App>,
    zone: TimeZone,
    is_administrator: bool,
    /// The conversation's last question that had a result, and that result's statement.
    pub last_query: Option<(String, String)>,
    proposal: Mutex<Option<ApiChange>>,
}

pub fn arguments<T: DeserializeOwned>(arguments: Json) -> Result<T> {
    serde_path_to_error::deserialize(arguments).map_err(|error| Error::invalid(format!("{:.300}", error.to_string())))
}

impl Desk {
    /// With the member's data only.
    pub fn new(app: &Arc<App>, member: Member, zone: TimeZone) -> Self {
        Self {
            member,
            app: Arc::clone(app),
            zone,
            is_administrator: false,
            last_query: None,
            proposal: Mutex::default(),
        }
    }

    pub async fn with_services(self) -> Result<Self> {
        Ok(Self { is_administrator: self.member.host().await?.is_administrator(), ..self })
    }

    pub fn take_proposal(&self) -> Option<ApiChange> {
        self.proposal().take()
    }

    fn proposal(&self) -> MutexGuard<'_, Option<ApiChange>> {
        self.proposal.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What is not given comes from the API that is replaced, or else from the last query.
    async fn publishing(&self, given: Json) -> Result<ApiChange> {
        let (question, sql) = self.last_query.clone().unzip();
        let name = given["name"].as_str().or(question.as_deref()).unwrap_or_default().to_lowercase();
        let words: Vec<&str> =
            name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).take(6).collect();
        let replaced = given["_id"].as_str().map(str::parse).transpose()?;
        let mut api = match replaced {
            Some(id) => json!(published::find(&self.member.database, id).await?.api),
            None => json!({
                "path": words.join("-"), "sql": sql, "documentation": question.unwrap_or_default(),
                "protocols": ["REST", "MCP"], "environment": "prod", "live": true,
            }),
        };
        given.as_object().into_iter().flatten().for_each(|(field, value)| api[field] = value.clone());
        if api["sql"].is_null() {
            return Err(Error::invalid(
                "There is no query to publish yet; ask a question about the data first, or give `sql`",
            ));
        }
        ApiChange::saving(&self.app, &self.member, arguments(api)?, replaced).await
    }
}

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

/// What an administrator may ask of the server.
pub fn services() -> [Service; 5] {
    let service = |name, scenario, schema, example| Service { name, scenario, schema, writes: false, example };
    let (operations, apis) = (Scenario::Operations, Scenario::ApiDevelopment);
    let report = Some(("How many of the assistant's calls failed, and how many tokens were used?", "REPORT USAGE"));
    let publish = Some(("Publish that as an API", "PUBLISH API"));
    [
        service("get_report", operations, schema_of::<Period>(), report),
        service("get_call_log", operations, schema_of::<LogFilter>(), Some(("Show the call log", "LOG OF CALLS"))),
        service("list_apis", apis, schema_of::<ListApis>(), Some(("Which APIs do we have?", "APIS"))),
        Service { writes: true, ..service("publish_api", apis, publishing_schema(), publish) },
        // Guided mode has no way to name one.
        Service { writes: true, ..service("delete_api", apis, schema_of::<DeleteApi>(), None) },
    ]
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
        services().into_iter().filter(|_| self.is_administrator).collect()
    }

    fn has_proposal(&self) -> bool {
        self.proposal().is_some()
    }

    async fn serve(&self, name: &str, given: Json, language: Language) -> Result<Json> {
        if !self.is_administrator {
            return Err(Error::forbidden("This is for the database's administrators"));
        }
        let database = &self.member.database;
        let (mut result, text) = match name {
            "get_report" => {
                let limit = crate::turn::token_limit(&self.app, self).await?;
                let report = calls::report(database, arguments(given)?, &self.zone, limit).await?;
                (json!(report), report.in_words(language))
            }
            "list_apis" => {
                let apis = published::all(database).await?;
                let lines: String =
                    apis.iter().map(|saved| format!("\n- {}: {}", saved.api.path, saved.api.documentation)).collect();
                let text = say!(language, "apis", count = apis.len()) + &lines;
                (json!({"count": apis.len(), "apis": apis}), text)
            }
            "publish_api" | "delete_api" => {
                let change = match name {
                    "publish_api" => self.publishing(given).await?,
                    _ => ApiChange::removing(&self.member, arguments::<DeleteApi>(given)?.id.parse()?).await?,
                };
                let path = change.subject().map(|subject| subject.api.path.clone()).unwrap_or_default();
                if self.proposal().as_ref().and_then(ApiChange::subject).is_some_and(|other| other.api.path != path) {
                    return Err(Error::invalid("A card changes one API; ask for the next once this one is confirmed"));
                }
                let text = say!(language, "api-change", path = path);
                *self.proposal() = Some(change);
                (json!({"status": "proposed, and not applied until the user confirms"}), text)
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
