//! The tools that add a [task](crate::tasks) to the turn's card. Each is checked now, and again when it is confirmed.

use abiline_engine::internal::{Diff, Language, MAX_OPERATIONS, schema_of};
use abiline_engine::{Id, say};
use abiline_query::{Entry, Metric, Term};
use abiline_store::records::{DescribedTask, Editable, Question, Task};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::lookups;
use super::session::{PROPOSED, ServerTools};
use crate::error::{Error, Result};
use crate::sources::Sources;
use crate::{saved_questions, semantics};

/// Undoes one of `list_executions`.
#[derive(Deserialize, JsonSchema)]
pub(super) struct UndoExecution {
    #[serde(rename = "_id")]
    id: Id,
}

/// Teaches everybody's assistant a word: a term for some rows of a table, or a metric that is computed from them.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Teach {
    name: String,
    #[serde(default)]
    synonyms: Vec<String>,
    /// The table.
    #[serde(rename = "type")]
    entity_type: String,
    /// For a term, in SQL, such as `due < date('now')`.
    condition: Option<String>,
    /// For a metric, such as `sum(quantity * price)`.
    expression: Option<String>,
    source: Option<String>,
}

/// Removes one of `list_words`.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ForgetWord {
    #[serde(rename = "_id")]
    id: Id,
}

/// Removes one of `list_questions`.
#[derive(Deserialize, JsonSchema)]
pub(super) struct UnpinQuestion {
    #[serde(rename = "_id")]
    id: Id,
}

/// Lets a person ask an outside database, or no longer. With no person, it sets whether every member may.
#[derive(Deserialize, JsonSchema)]
pub(super) struct SetSourceAccess {
    source: String,
    /// One who is stored already, so no tempId.
    person: Option<Id>,
    allowed: bool,
}

pub(super) fn pinning_schema() -> Json {
    let mut schema = schema_of::<Question>();
    schema["description"] = "Pins a statement to the person's saved questions, where it is run anew each time. It replaces their own of the same title.".into();
    schema
}

/// It takes the place of one that says the same, which a model that corrects itself has proposed before.
pub(super) fn add(tools: &ServerTools, id: Id, description: String, task: Task) -> Result<Json> {
    let (mut told, tasks) = (json!({"status": PROPOSED, "description": description}), &mut tools.proposed().tasks);
    let has_own_subject = matches!(
        task,
        Task::UndoExecution { .. } | Task::UnpinQuestion | Task::ChangeKey { .. } | Task::RevokeKey { .. }
    );
    let count = tasks.len();
    tasks.retain(|own| own.id != id.to_string() && (has_own_subject || own.description != description));
    if tasks.len() < count {
        told["note"] = "It takes the place of the one that you have proposed before.".into();
    }
    if tasks.len() == MAX_OPERATIONS {
        return Err(Error::invalid(format!("A card has at most {MAX_OPERATIONS} such steps")));
    }
    tasks.push(DescribedTask { id: id.to_string(), description, task });
    Ok(told)
}

pub(super) async fn undo(tools: &ServerTools, UndoExecution { id }: UndoExecution, language: Language) -> Result<Json> {
    let (operations, Diff { changes, bulk, .. }) = tools.member.database.preview_undo(tools.member.person, id).await?;
    let sample = json!(changes.iter().take(10).collect::<Vec<_>>());
    let what = operations.iter().map(|own| own.receipt.description.get(language)).collect::<Vec<_>>().join("; ");
    let mut told = add(
        tools,
        id,
        say!(language, "task-undo", what = format!("{what:.300}")),
        Task::UndoExecution { changes, bulk },
    )?;
    told["changes"] = sample;
    Ok(told)
}

pub(super) async fn pin(tools: &ServerTools, question: Question, language: Language) -> Result<Json> {
    let question = saved_questions::checked(&tools.service, &tools.member, question).await?;
    let (member, title) = (&tools.member, question.title.to_lowercase());
    let mut all = member.database.questions().seen_by(member.person).await?.into_iter();
    let known = all.find(|own| own.user == member.person.to_string() && own.question.title.to_lowercase() == title);
    let mut description =
        say!(language, if question.shared { "task-pin-shared" } else { "task-pin" }, title = question.title);
    description.extend(known.as_ref().map(|_| format!(". {}", say!(language, "task-pin-again"))));
    add(tools, known.map_or(Ok(Id::generate()), |own| own.id.parse())?, description, Task::PinQuestion { question })
}

pub(super) async fn unpin(
    tools: &ServerTools,
    UnpinQuestion { id }: UnpinQuestion,
    language: Language,
) -> Result<Json> {
    let title = saved_questions::changeable(&tools.member, id).await?.question.title;
    add(tools, id, say!(language, "task-unpin", title = title), Task::UnpinQuestion)
}

pub(super) async fn set_source_access(tools: &ServerTools, given: SetSourceAccess, language: Language) -> Result<Json> {
    let SetSourceAccess { source, person, allowed } = given;
    let source = Sources::for_administrator(&tools.service, tools.admin()?).get(&source).await?;
    let who = match person {
        None => say!(language, "task-every-member"),
        Some(_) if !allowed && source.access.everyone => {
            return Err(Error::invalid("Every member may ask it; end that, and then allow those who are to keep it"));
        }
        Some(id) => lookups::person(tools, id, language).await?.name,
    };
    let description =
        say!(language, if allowed { "task-source-allow" } else { "task-source-deny" }, who = who, source = source.name);
    let task = Task::SetSourceAccess { source: source.name, person: person.map(|id| id.to_string()), allowed };
    add(tools, Id::generate(), description, task)
}

pub(super) async fn teach(tools: &ServerTools, given: Teach, language: Language) -> Result<Json> {
    let (Teach { name, synonyms, entity_type, condition, expression, source }, admin) = (given, tools.admin()?);
    let word = format!("{name} ({}{entity_type})", source.as_ref().map(|own| format!("{own}.")).unwrap_or_default());
    let entry = match (condition, expression) {
        (Some(condition), None) => Entry::Term(Term { name, synonyms, entity_type, condition, source }),
        (None, Some(expression)) => Entry::Metric(Metric { name, synonyms, entity_type, expression, source }),
        _ => return Err(Error::invalid("Give a term's `condition` or a metric's `expression`")),
    };
    let known = semantics::list(admin).await?.into_iter().find(|saved| saved.key == entry.key());
    let version = known.as_ref().map(Editable::version);
    let known: Option<Id> = known.map(|saved| saved.id.parse()).transpose()?;
    let entry = json!(semantics::checked(&tools.service, admin, entry, known).await?);
    let description = say!(language, if known.is_some() { "task-teach-again" } else { "task-teach" }, word = word);
    add(tools, known.unwrap_or_else(Id::generate), description, Task::Teach { entry, version })
}

pub(super) async fn forget(tools: &ServerTools, ForgetWord { id }: ForgetWord, language: Language) -> Result<Json> {
    let saved = semantics::list(tools.admin()?).await?.into_iter().find(|saved| saved.id == id.to_string());
    let word = match saved.ok_or_else(|| Error::not_found(format!("Entry {id} not found")))?.entry {
        Entry::Term(Term { name, entity_type, .. }) | Entry::Metric(Metric { name, entity_type, .. }) => {
            format!("{name} ({entity_type})")
        }
        Entry::Example(example) => example.question,
    };
    add(tools, id, say!(language, "task-forget", word = word), Task::ForgetWord)
}
