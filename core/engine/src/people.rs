//! What administrators do with people. It needs no right on the person, since an administrator must be able to lock
//! anybody out.

use crate::catalogue::PERSON;
use crate::draft::{NewEntity, Origin, Page, ServerDraft};
use crate::error::{Error, Result};
use crate::model::{Caller, DISABLED, Id, Right, Sharing, View};
use crate::query::Query;

/// The forenames, and the last word as the surname if there are several.
pub(crate) fn name_parts(name: &str) -> Vec<(&'static str, String)> {
    match &name.split_whitespace().collect::<Vec<_>>()[..] {
        [forenames @ .., surname] if !forenames.is_empty() => {
            vec![("forename", forenames.join(" ")), ("surname", (*surname).to_owned())]
        }
        _ => vec![("forename", name.trim().to_owned())],
    }
}

/// With all of their values, whatever the caller's right on them.
pub async fn person(draft: &ServerDraft, id: Id) -> Result<View> {
    draft.require_administrator()?;
    draft.load([id]).await?;
    let person = draft.built(id).filter(|entity| entity.type_name() == Some(PERSON));
    person
        .and_then(|person| person.view(Caller::Operator))
        .ok_or_else(|| Error::not_found(format!("Person {id} not found")))
}

/// The same for all the people that a query finds.
pub async fn find(draft: &ServerDraft, query: &Query) -> Result<Page> {
    draft.require_administrator()?;
    draft.find_as(Caller::Operator, &query.clone().filter("_type.string", PERSON)?).await
}

/// The administrators manage the new person, the members see their name, and they may edit themselves.
pub async fn add(draft: &mut ServerDraft, name: &str, email: Option<&str>) -> Result<Id> {
    draft.require_administrator()?;
    let (database, person_type) = (draft.database_id()?, draft.entity_type(PERSON)?);
    let mut new = NewEntity::new(PERSON).under(database).with_all("email", email);
    if person_type.definition("forename").is_some() {
        new = name_parts(name).into_iter().fold(new, |new, (property, part)| new.with(property, part));
    }
    if person_type.definition("name").is_none_or(|own| own.formula.is_none()) {
        new = new.with("name", name);
    }
    let id = draft.create(new).await?;
    if draft.caller().is_none() {
        let owner = draft.first_administrator().await?;
        owner.map(|owner| draft.push(id, "_owner", owner.into(), Origin::Implied));
    }
    draft.replace_right(id, id, Some(Right::Editor.property()), Origin::Implied);
    draft.replace(id, "_sharing", Some(Sharing::Domain.word().into()));
    draft.replace(id, "_inheritrights", Some(true.into()));
    draft.settle(vec![id], &[]).await?;
    Ok(id)
}

/// A new administrator gets the same right on the database's own entity as the caller has.
pub async fn set_administrator(draft: &mut ServerDraft, person: Id, is_one: bool) -> Result<()> {
    self::person(draft, person).await?;
    if draft.administers(person) == is_one {
        return Ok(());
    }
    let database = draft.database_id()?;
    draft.load_for_writing(&[database]).await?;
    let own = draft.view(database)?.right().filter(|_| is_one);
    draft.replace_right(database, person, own.map(Right::property), Origin::Implied);
    draft.settle(vec![database], &[]).await?;
    require_an_administrator(draft).await
}

pub async fn set_disabled(draft: &mut ServerDraft, person: Id, is_disabled: bool) -> Result<()> {
    self::person(draft, person).await?;
    if is_disabled && draft.caller() == Some(person) {
        return Err(Error::invalid("You cannot disable yourself; ask another administrator"));
    }
    draft.load_for_writing(&[person]).await?;
    draft.replace(person, DISABLED, is_disabled.then(|| true.into()));
    draft.settle(vec![person], &[]).await?;
    require_an_administrator(draft).await
}

async fn require_an_administrator(draft: &ServerDraft) -> Result<()> {
    let refusal = || Error::invalid("The database would be left with no administrator; make another one first");
    draft.first_administrator().await?.map(drop).ok_or_else(refusal)
}
