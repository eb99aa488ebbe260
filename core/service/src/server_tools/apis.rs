//! Listing, trying, publishing and removing APIs.

use abiline_engine::internal::{Language, schema_of};
use abiline_engine::say;
use abiline_query::Arguments;
use abiline_store::records::{ApiChange, DraftParameter, SavedApi};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::session::{LastQuery, PROPOSED, ServerTools, parse_arguments};
use crate::error::{Error, Result};
use crate::published::ApiDraft;
use crate::rows::Rows;
use crate::{apps, published};

const TRIED_ROWS: usize = 20;

/// Lists the published APIs, and the apps that have keys to them.
#[derive(JsonSchema)]
pub(super) struct ListApis {}

/// Removes a published API.
#[derive(Deserialize, JsonSchema)]
pub(super) struct DeleteApi {
    #[serde(rename = "_id")]
    id: String,
}

/// Tries an API with the person's own rights: the one at `path`, published or just proposed, or else a draft of one.
#[derive(Deserialize, JsonSchema)]
pub(super) struct CallApi {
    path: Option<String>,
    /// Of a draft, with a parameter written as `:name`.
    sql: Option<String>,
    source: Option<String>,
    #[serde(default)]
    parameters: Vec<DraftParameter>,
    /// A value for each parameter.
    #[serde(default)]
    arguments: Arguments,
}

pub(super) fn publishing_schema() -> Json {
    let mut schema = schema_of::<ApiDraft>();
    schema["description"] = "Publishes a read-only statement as an API, by default the conversation's last one, live in prod for REST and MCP.".into();
    schema["required"] = json!([]);
    schema["properties"]
        .as_object_mut()
        .into_iter()
        .flat_map(|fields| fields.values_mut())
        .flat_map(Json::as_object_mut)
        .for_each(|field| drop(field.remove("default")));
    schema["properties"]["name"] = json!({"type": "string", "description": "Words to make the path from."});
    schema["properties"]["_id"] = json!({"type": "string", "description": "The API to change, from `list_apis`, of which only the given fields do. Without it, a path that is taken is refused."});
    schema
}

pub(super) async fn list(tools: &ServerTools, language: Language) -> Result<Json> {
    let (apis, apps) = (published::list(tools.admin()?).await?, apps::list(&tools.service, tools.admin()?).await?);
    let lines: String =
        apis.iter().map(|saved| format!("\n- {}: {}", saved.api.path, saved.api.documentation)).collect();
    Ok(
        json!({"count": apis.len(), "apis": apis, "apps": apps, "text": say!(language, "apis", count = apis.len()) + &lines}),
    )
}

/// As this turn's card would leave it.
pub(super) async fn at_path(tools: &ServerTools, path: &str) -> Result<SavedApi> {
    let (path, change) = (published::normal_path(path), tools.proposed().api.clone());
    let mut stored = published::list(tools.admin()?).await?;
    stored.retain(|own| change.as_ref().and_then(ApiChange::subject).is_none_or(|changed| changed.id != own.id));
    let found = stored.into_iter().chain(change.and_then(|own| own.after)).find(|own| own.api.path == path);
    found.ok_or_else(|| Error::not_found(format!("There is no API at {path:.200}")))
}

pub(super) async fn call(
    tools: &ServerTools,
    CallApi { path, sql, source, parameters, arguments }: CallApi,
) -> Result<Json> {
    let is_draft = sql.is_some();
    let api = match (sql, path) {
        (Some(sql), _) => {
            let draft = parse_arguments(json!({"path": "", "sql": sql, "source": source, "parameters": parameters}))?;
            published::complete(&tools.service, tools.admin()?, draft).await?
        }
        (None, Some(path)) => at_path(tools, &path).await?.api,
        (None, None) => return Err(Error::invalid("Give `path` or `sql`")),
    };
    let table = published::try_out(&tools.service, tools.admin()?, &api, &arguments).await?;
    if is_draft {
        *tools.tried() = Some(api);
    }
    Ok(json!({"count": table.rows.len(), "first": Rows::from(table.cut(TRIED_ROWS))}))
}

pub(super) async fn delete(tools: &ServerTools, DeleteApi { id }: DeleteApi, language: Language) -> Result<Json> {
    propose(tools, published::prepare_removal(tools.admin()?, id.parse()?).await?, language)
}

fn propose(tools: &ServerTools, mut change: ApiChange, language: Language) -> Result<Json> {
    let path = change.subject().map(|subject| subject.api.path.clone()).unwrap_or_default();
    let mut proposed = tools.proposed();
    if let Some(earlier) = proposed.api.as_ref().and_then(ApiChange::subject) {
        if earlier.api.path != path {
            return Err(Error::invalid("A card changes one API; ask for the next once this one is confirmed"));
        }
        // A key that is on the card already is for this id.
        change.after.iter_mut().filter(|_| change.before.is_none()).for_each(|after| after.id.clone_from(&earlier.id));
    }
    let mut told = json!({"status": PROPOSED, "text": say!(language, "api-change", path = path)});
    if let Some(after) = &change.after {
        told["parameters"] = json!(after.api.parameters);
        told["address"] = format!("GET /api/{}/published/{path}", tools.member.database.name()).into();
        told["note"] = "Once it is confirmed, the card shows the whole URL and a call to copy.".into();
    }
    proposed.api = Some(change);
    Ok(told)
}

/// What is not given comes from the API that is replaced, or else from the last query.
pub(super) async fn publish(tools: &ServerTools, given: Json, language: Language) -> Result<Json> {
    let tried = tools.tried().clone().map(|api| LastQuery::of_draft(String::new(), api));
    let last = tried.as_ref().or(tools.last_query.as_ref());
    let (question, sql) = last.map(|last| (last.question.clone(), &last.sql)).unzip();
    let meant = last.filter(|_| given["sql"].is_null());
    let (source, parameters) =
        (meant.and_then(|own| own.source.as_ref()), meant.map_or(&[][..], |own| &own.parameters));
    let name = given["name"].as_str().or(question.as_deref()).unwrap_or_default().to_lowercase();
    let words: Vec<&str> =
        name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).take(6).collect();
    let replaced = given["_id"].as_str().map(str::parse).transpose()?;
    let mut api = match replaced {
        Some(id) => json!(published::find(tools.admin()?, id).await?.api),
        None => json!({
            "path": words.join("-"), "sql": sql, "source": source, "parameters": parameters, "documentation": question.unwrap_or_default(),
            "protocols": ["REST", "MCP"], "environment": "prod", "live": true,
        }),
    };
    given.as_object().into_iter().flatten().for_each(|(field, value)| api[field] = value.clone());
    if api["sql"].is_null() {
        return Err(Error::invalid(
            "There is no query to publish yet; ask a question about the data first, or give `sql`",
        ));
    }
    propose(
        tools,
        published::prepare_saving(&tools.service, tools.admin()?, parse_arguments(api)?, replaced).await?,
        language,
    )
}
