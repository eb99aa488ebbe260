//! Saved questions. Only the statement is kept, so each viewer gets today's answer, with their own rights.

use abiline_assistant::Workspace;
use abiline_engine::Id;
use abiline_engine::internal::Language;
use abiline_query::{Arguments, may_name};
pub use abiline_store::records::{Question, SavedQuestion};
use jiff::tz::TimeZone;

use crate::error::{Error, Result};
use crate::member::Member;
use crate::service::Service;
use crate::sources;

const MAX_OF_ONE_PERSON: u64 = 100;
const MAX_TITLE: usize = 200;

/// Of other people's, only those that the member may ask: one on a hidden type, property or source would give its name away.
pub async fn list(service: &Service, member: &Member) -> Result<Vec<SavedQuestion>> {
    let (all, offered) = (member.database.questions().seen_by(member.person).await?, sources::list(member).await?);
    let (reader, settings) = (member.reader().await?, service.sql(TimeZone::UTC, Language::default()));
    let (hidden, mut listed) = (reader.hidden_names(), Vec::new());
    for saved in all {
        let Question { sql, source, .. } = &saved.question;
        let may_ask = match source {
            _ if saved.user == member.person.to_string() => true,
            Some(name) => offered.iter().any(|source| source.name == *name),
            None => !may_name(sql, &hidden) || settings.rehearse(&reader, sql, &Arguments::new()).await.is_ok(),
        };
        listed.extend(may_ask.then_some(saved));
    }
    Ok(listed)
}

/// Tries a question, and adds it or puts it in the place of another.
pub async fn save(
    service: &Service,
    member: &Member,
    question: Question,
    replaced: Option<Id>,
) -> Result<SavedQuestion> {
    let Some(id) = replaced else { return add_as(service, member, question, Id::generate()).await };
    store(service, member, SavedQuestion { question, ..changeable(member, id).await? }).await
}

/// The same under this id, whether a question has it yet or not.
pub(crate) async fn save_as(service: &Service, member: &Member, question: Question, id: Id) -> Result<SavedQuestion> {
    match member.database.questions().get(id).await? {
        Some(_) => save(service, member, question, Some(id)).await,
        None => add_as(service, member, question, id).await,
    }
}

async fn add_as(service: &Service, member: &Member, question: Question, id: Id) -> Result<SavedQuestion> {
    if member.database.questions().count_of(member.person).await? >= MAX_OF_ONE_PERSON {
        return Err(Error::invalid(format!("A person has at most {MAX_OF_ONE_PERSON} saved questions")));
    }
    store(service, member, SavedQuestion { id: id.to_string(), user: member.person.to_string(), question }).await
}

async fn store(service: &Service, member: &Member, saved: SavedQuestion) -> Result<SavedQuestion> {
    let saved = SavedQuestion { question: checked(service, member, saved.question).await?, ..saved };
    member.database.questions().save(saved.clone()).await?;
    Ok(saved)
}

/// As it would be stored.
pub(crate) async fn checked(service: &Service, member: &Member, mut question: Question) -> Result<Question> {
    (question.title, question.source) =
        (question.title.trim().to_owned(), question.source.map(|name| name.trim().to_lowercase()));
    if !(1..=MAX_TITLE).contains(&question.title.chars().count()) {
        return Err(Error::at("/title", "The title is empty or too long", format!("give 1 to {MAX_TITLE} characters")));
    }
    let source = sources::open_or_entities(service, member, question.source.as_deref()).await?;
    let sql = service.sql(service.zone(member, None).await?, Language::default());
    sql.rehearse(&*source, &question.sql, &Arguments::new()).await?;
    Ok(question)
}

pub async fn remove(member: &Member, id: Id) -> Result<()> {
    changeable(member, id).await?;
    Ok(member.database.questions().remove(id).await?)
}

/// One's own or, for an administrator, a shared one.
pub(crate) async fn changeable(member: &Member, id: Id) -> Result<SavedQuestion> {
    match member.database.questions().get(id).await? {
        Some(saved) if saved.user == member.person.to_string() => Ok(saved),
        Some(saved) if saved.question.shared => member.require_administrator().await.map(|_| saved),
        _ => Err(Error::not_found(format!("Saved question {id} not found"))),
    }
}
