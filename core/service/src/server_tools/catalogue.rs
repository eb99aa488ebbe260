//! Each tool's declaration, who is offered it, and what it runs.

use abiline_assistant::ServerTool;
use abiline_engine::Scenario::{self, ApiDevelopment, DataEditing, DataQuery, Operations};
use abiline_engine::internal::{Language, schema_of};
use serde_json::{Value as Json, json};

use super::apis::{self, CallApi, DeleteApi, ListApis};
use super::keys::{self, ChangeKey, IssueKey, RevokeKey};
use super::lookups::{self, GetAccess, ListExecutions, ListQuestions, ListSources, ListWords};
use super::proposing::{self, ForgetWord, SetSourceAccess, Teach, UndoExecution, UnpinQuestion};
use super::session::{ServerTools, parse_arguments};
use crate::calls::{self, LogFilter, Period};
use crate::error::{Error, Result};

const LIST_SOURCES: &str = "list_sources";
const SET_SOURCE_ACCESS: &str = "set_source_access";

fn reading(name: &'static str, scenarios: &'static [Scenario], schema: Json) -> ServerTool {
    ServerTool { name, scenarios, schema, writes: false, stands_alone: false, example: None }
}

fn writing(name: &'static str, scenarios: &'static [Scenario], schema: Json) -> ServerTool {
    ServerTool { writes: true, ..reading(name, scenarios, schema) }
}

fn for_members() -> [ServerTool; 7] {
    [
        reading(LIST_SOURCES, &[DataQuery, Operations, ApiDevelopment], schema_of::<ListSources>()),
        reading("get_access", &[DataQuery, DataEditing], schema_of::<GetAccess>()),
        reading("list_executions", &[DataQuery, DataEditing], schema_of::<ListExecutions>()),
        ServerTool { stands_alone: true, ..writing("undo_execution", &[DataEditing], schema_of::<UndoExecution>()) },
        writing("pin_question", &[DataQuery], proposing::pinning_schema()),
        reading("list_questions", &[DataQuery], schema_of::<ListQuestions>()),
        writing("unpin_question", &[DataQuery], schema_of::<UnpinQuestion>()),
    ]
}

fn for_administrators() -> [ServerTool; 13] {
    let guided = |request, answer, tool| ServerTool { example: Some((request, answer)), ..tool };
    let report = "How many of the assistant's calls failed, and how many tokens were used?";
    [
        guided(report, "REPORT USAGE", reading("get_report", &[Operations], schema_of::<Period>())),
        guided("Show the call log", "LOG OF CALLS", reading("get_call_log", &[Operations], schema_of::<LogFilter>())),
        guided(
            "Which APIs do we have?",
            "APIS",
            reading("list_apis", &[ApiDevelopment, Operations], schema_of::<ListApis>()),
        ),
        guided(
            "Publish that as an API",
            "PUBLISH API",
            writing("publish_api", &[ApiDevelopment], apis::publishing_schema()),
        ),
        writing("delete_api", &[ApiDevelopment], schema_of::<DeleteApi>()),
        reading("call_api", &[ApiDevelopment], schema_of::<CallApi>()),
        writing("issue_key", &[ApiDevelopment], schema_of::<IssueKey>()),
        writing("change_key", &[ApiDevelopment], schema_of::<ChangeKey>()),
        writing("revoke_key", &[ApiDevelopment], schema_of::<RevokeKey>()),
        writing(SET_SOURCE_ACCESS, &[DataEditing], schema_of::<SetSourceAccess>()),
        reading("list_words", &[DataQuery], schema_of::<ListWords>()),
        writing("forget_word", &[DataQuery], schema_of::<ForgetWord>()),
        writing("teach", &[DataQuery], schema_of::<Teach>()),
    ]
}

pub(crate) fn all() -> Vec<ServerTool> {
    for_members().into_iter().chain(for_administrators()).collect()
}

/// A filter that is ignored would give an answer to another question.
fn refuse_unknown_arguments(name: &str, given: &Json) -> Result<()> {
    let schema = all().into_iter().find(|tool| tool.name == name).map(|tool| tool.schema).unwrap_or_default();
    let known = Vec::from_iter(schema["properties"].as_object().into_iter().flatten().map(|(name, _)| name.as_str()));
    match given.as_object().into_iter().flatten().find(|(name, _)| !known.contains(&name.as_str())) {
        Some((unknown, _)) => {
            Err(Error::invalid(format!("There is no argument `{unknown:.64}`; there are: {}", known.join(", "))))
        }
        None => Ok(()),
    }
}

impl ServerTools {
    pub fn offered(&self) -> Vec<ServerTool> {
        let all = for_members().into_iter().chain(self.admin.iter().flat_map(|_| for_administrators()));
        all.filter(|tool| ![LIST_SOURCES, SET_SOURCE_ACCESS].contains(&tool.name) || !self.sources.is_empty()).collect()
    }

    /// A tool that guided mode offers has its result in words too, as `text`.
    pub async fn call(&self, name: &str, mut given: Json, language: Language) -> Result<Json> {
        refuse_unknown_arguments(name, &given)?;
        let has_sql = ["sql", "condition", "expression"].iter().any(|field| given[field].is_string());
        if has_sql && given["source"].is_null() && given["_id"].is_null() && self.own_source.is_some() {
            given["source"] = json!(self.own_source);
        }
        let with_text = |mut result: Json, text: String| {
            result["text"] = text.into();
            Ok(result)
        };
        match name {
            "get_report" => {
                let report =
                    calls::report_in_zone(&self.service, self.admin()?, parse_arguments(given)?, &self.zone).await?;
                with_text(json!(report), report.in_words(language))
            }
            "get_call_log" => {
                let mut filter: LogFilter = parse_arguments(given)?;
                filter.limit.get_or_insert(20);
                let page = calls::page_in_zone(self.admin()?, filter, &self.zone).await?;
                with_text(json!(page), page.in_words(language))
            }
            "list_apis" => apis::list(self, language).await,
            "publish_api" => apis::publish(self, given, language).await,
            "delete_api" => apis::delete(self, parse_arguments(given)?, language).await,
            "call_api" => apis::call(self, parse_arguments(given)?).await,
            LIST_SOURCES => lookups::sources(self, parse_arguments(given)?).await,
            "get_access" => lookups::access(self, parse_arguments(given)?, language).await,
            "list_executions" => lookups::executions(self, parse_arguments(given)?, language).await,
            "undo_execution" => proposing::undo(self, parse_arguments(given)?, language).await,
            "pin_question" => proposing::pin(self, parse_arguments(given)?, language).await,
            "list_questions" => lookups::questions(self).await,
            "unpin_question" => proposing::unpin(self, parse_arguments(given)?, language).await,
            "revoke_key" => keys::revoke(self, parse_arguments(given)?, language).await,
            SET_SOURCE_ACCESS => proposing::set_source_access(self, parse_arguments(given)?, language).await,
            "change_key" => keys::change(self, parse_arguments(given)?, language).await,
            "list_words" => lookups::words(self).await,
            "forget_word" => proposing::forget(self, parse_arguments(given)?, language).await,
            "teach" => proposing::teach(self, parse_arguments(given)?, language).await,
            "issue_key" => keys::issue(self, parse_arguments(given)?, language).await,
            _ => Err(Error::not_found("There is no such tool")),
        }
    }
}
