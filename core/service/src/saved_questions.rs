//! Saved questions. Only the statement is kept, so each viewer gets today's answer, with their own rights.

use abiline_engine::Id;
use abiline_engine::internal::Language;
use abiline_query::Arguments;
pub use abiline_store::records::{Question, SavedQuestion};

use crate::error::{Error, Result};
use crate::member::Member;
use crate::service::Service;
use crate::sources;

const MAX_OF_ONE_PERSON: u64 = 100;
const MAX_TITLE: usize = 200;

/// Without those on a source that the member may not ask, unless they are the member's own.
pub async fn list(member: &Member) -> Result<Vec<SavedQuestion>> {
    let (mut all, offered) = (member.database.questions().seen_by(member.person).await?, sources::list(member).await?);
    let may_ask = |name: &String| offered.iter().any(|source| source.name == *name);
    all.retain(|saved| saved.user == member.person.to_string() || saved.question.source.as_ref().is_none_or(may_ask));
    Ok(all)
}

/// Tries a question, and adds it or puts it in the place of another.
pub async fn save(
    service: &Service,
    member: &Member,
    mut question: Question,
    replaced: Option<Id>,
) -> Result<SavedQuestion> {
    let questions = member.database.questions();
    (question.title, question.source) =
        (question.title.trim().to_owned(), question.source.map(|name| name.trim().to_lowercase()));
    if !(1..=MAX_TITLE).contains(&question.title.chars().count()) {
        return Err(Error::at("/title", "The title is empty or too long", format!("give 1 to {MAX_TITLE} characters")));
    }
    let (id, user) = match replaced {
        Some(id) => (id, changeable(member, id).await?.user),
        None if questions.count_of(member.person).await? < MAX_OF_ONE_PERSON => {
            (Id::generate(), member.person.to_string())
        }
        None => return Err(Error::invalid(format!("A person has at most {MAX_OF_ONE_PERSON} saved questions"))),
    };
    let source = sources::open_or_entities(service, member, question.source.as_deref()).await?;
    let sql = service.sql(service.zone(member, None).await?, Language::default());
    sql.rehearse(&*source, &question.sql, &Arguments::new()).await?;
    let saved = SavedQuestion { id: id.to_string(), user, question };
    questions.save(saved.clone()).await?;
    Ok(saved)
}

pub async fn remove(member: &Member, id: Id) -> Result<()> {
    changeable(member, id).await?;
    Ok(member.database.questions().remove(id).await?)
}

/// One's own or, for an administrator, a shared one.
async fn changeable(member: &Member, id: Id) -> Result<SavedQuestion> {
    match member.database.questions().get(id).await? {
        Some(saved) if saved.user == member.person.to_string() => Ok(saved),
        Some(saved) if saved.question.shared => member.require_administrator().await.map(|_| saved),
        _ => Err(Error::not_found(format!("Saved question {id} not found"))),
    }
}
