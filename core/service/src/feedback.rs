//! "Right" and "Wrong" on an answer. A right one becomes an example for the person who said so.

use abiline_assistant::Rating;
use abiline_engine::Id;
use abiline_engine::internal::Language;
use abiline_query::{Arguments, Entry, Example};
use abiline_store::records::now;
pub use abiline_store::records::{Feedback, SavedFeedback, Verdict};

use crate::error::{Error, Result};
use crate::member::{Administrator, Member};
use crate::semantics::{self, SavedEntry};
use crate::service::Service;
use crate::sources;

const MAX_OF_ONE_PERSON: u32 = 1_000;
const MAX_QUESTION: usize = 8_000;

fn missing(id: Id) -> Error {
    Error::not_found(format!("Feedback {id} not found"))
}

fn example(Feedback { question, sql, source, .. }: Feedback) -> Example {
    Example { question, sql, source }
}

/// The member's own, newest first.
pub async fn list(member: &Member) -> abiline_engine::Result<Vec<SavedFeedback>> {
    member.database.feedback().page(Some(member.person), 0, MAX_OF_ONE_PERSON).await
}

/// Those about a source, or else about the entities.
pub(crate) async fn ratings(member: &Member, source: Option<&str>) -> abiline_engine::Result<Vec<Rating>> {
    let all = list(member).await?.into_iter().map(|saved| saved.feedback).filter(|own| own.source.as_deref() == source);
    Ok(all.map(|own| Rating { is_right: own.verdict == Verdict::Right, example: example(own) }).collect())
}

/// It replaces the member's earlier verdict on that answer. A question has one right answer, which is the newest.
pub async fn give(service: &Service, member: &Member, mut feedback: Feedback) -> Result<SavedFeedback> {
    feedback.question = feedback.question.trim().to_owned();
    if !(1..=MAX_QUESTION).contains(&feedback.question.chars().count()) {
        return Err(Error::at(
            "/question",
            "The question is empty or too long",
            format!("give 1 to {MAX_QUESTION} characters"),
        ));
    }
    feedback.source = feedback.source.map(|name| name.trim().to_lowercase());
    let source = sources::open_or_entities(service, member, feedback.source.as_deref()).await?;
    let sql = service.sql(service.zone(member, None).await?, Language::default());
    sql.rehearse(&*source, &feedback.sql, &Arguments::new()).await?;

    let (all, mut earlier) = (member.database.feedback(), list(member).await?);
    let count = earlier.len();
    earlier.retain(|SavedFeedback { feedback: old, .. }| {
        let are_both_right = [old.verdict, feedback.verdict] == [Verdict::Right; 2];
        old.source == feedback.source
            && old.question.to_lowercase() == feedback.question.to_lowercase()
            && (old.sql == feedback.sql || are_both_right)
    });
    if count - earlier.len() >= MAX_OF_ONE_PERSON as usize {
        return Err(Error::invalid(format!("A person has at most {MAX_OF_ONE_PERSON} verdicts; remove some first")));
    }
    let saved = SavedFeedback { id: Id::generate().to_string(), user: member.person.to_string(), at: now(), feedback };
    all.save(saved.clone()).await?;
    for old in earlier {
        all.remove(member.person, &old.id).await?;
    }
    Ok(saved)
}

pub async fn remove(member: &Member, id: Id) -> Result<()> {
    member.database.feedback().remove(member.person, &id.to_string()).await?.then_some(()).ok_or_else(|| missing(id))
}

/// Everybody's, newest first.
pub async fn list_all(admin: &Administrator, skip: u32, limit: u32) -> Result<Vec<SavedFeedback>> {
    Ok(admin.database.feedback().page(None, skip, limit).await?)
}

/// Copies a right answer into the semantic layer, where it serves everybody.
pub async fn share(service: &Service, admin: &Administrator, id: Id) -> Result<SavedEntry> {
    let SavedFeedback { feedback, .. } = admin.database.feedback().get(id).await?.ok_or_else(|| missing(id))?;
    if feedback.verdict == Verdict::Wrong {
        return Err(Error::invalid("Only an answer that is marked as right can be shared"));
    }
    semantics::add(service, admin, Entry::Example(example(feedback))).await
}
