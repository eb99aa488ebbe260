//! What administrators do with people. It needs no right on the person, since an administrator must be able to lock
//! anybody out.

use super::{NewEntity, Origin, Page, ServerDraft};
use crate::catalogue::PERSON;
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

impl ServerDraft {
    /// For work that goes on after the request that began it.
    pub async fn refuse_disabled(&self) -> Result<()> {
        let Some(person) = self.author() else { return Ok(()) };
        self.load([person]).await?;
        let is_active = self.built(person).is_some_and(|person| !person.is_disabled());
        is_active
            .then_some(())
            .ok_or_else(|| Error::forbidden("An administrator has disabled the person who began this"))
    }

    /// Lifts every limit of rights from an administrator's draft. The changes still bear their name.
    pub fn with_all_rights(mut self) -> Result<Self> {
        self.require_administrator()?;
        (self.state.author, self.state.readable_catalogue) = (self.caller(), Default::default());
        self.caller = Caller::Operator;
        Ok(self)
    }

    pub(super) fn require_administrator(&self) -> Result<()> {
        self.is_administrator()
            .then_some(())
            .ok_or_else(|| Error::forbidden("This is for the database's administrators"))
    }

    pub(super) fn database_id(&self) -> Result<Id> {
        let database = self.state.catalogue.database().map(|entity| entity.id);
        database.ok_or_else(|| Error::invalid("The database has no entity of type database"))
    }

    /// Those who are not disabled, owners first.
    async fn active_administrators(&self) -> Result<Vec<Id>> {
        let Some(database) = self.state.catalogue.database() else { return Ok(Vec::new()) };
        let mut people: Vec<Id> = database.references("_owner").chain(database.references("_editor")).collect();
        self.load(people.clone()).await?;
        people.retain(|&id| self.built(id).is_some_and(|person| !person.is_disabled()));
        Ok(people)
    }

    pub async fn first_administrator(&self) -> Result<Option<Id>> {
        Ok(self.active_administrators().await?.first().copied())
    }

    /// With all of their values, whatever the caller's right on them.
    pub async fn person(&self, id: Id) -> Result<View> {
        self.require_administrator()?;
        self.load([id]).await?;
        let person = self.built(id).filter(|entity| entity.type_name() == Some(PERSON));
        person
            .and_then(|person| person.view(Caller::Operator))
            .ok_or_else(|| Error::not_found(format!("Person {id} not found")))
    }

    /// The same for all the people that a query finds.
    pub async fn people(&self, query: &Query) -> Result<Page> {
        self.require_administrator()?;
        self.find_as(Caller::Operator, &query.clone().filter("_type.string", PERSON)?).await
    }

    /// The administrators manage the new person, the members see their name, and they may edit themselves.
    pub async fn add_person(&mut self, name: &str, email: Option<&str>) -> Result<Id> {
        self.require_administrator()?;
        let (database, person_type) = (self.database_id()?, self.entity_type(PERSON)?);
        let mut new = NewEntity::new(PERSON).under(database).with_all("email", email);
        if person_type.definition("forename").is_some() {
            new = name_parts(name).into_iter().fold(new, |new, (property, part)| new.with(property, part));
        }
        if person_type.definition("name").is_none_or(|own| own.formula.is_none()) {
            new = new.with("name", name);
        }
        let id = self.create(new).await?;
        if self.caller().is_none() {
            let owner = self.first_administrator().await?;
            owner.map(|owner| self.push(id, "_owner", owner.into(), Origin::Implied));
        }
        self.replace_right(id, id, Some(Right::Editor.property()), Origin::Implied);
        self.replace(id, "_sharing", Some(Sharing::Domain.word().into()));
        self.replace(id, "_inheritrights", Some(true.into()));
        self.settle(vec![id], &[]).await?;
        Ok(id)
    }

    /// A new administrator gets the same right on the database's own entity as the caller has.
    pub async fn set_administrator(&mut self, person: Id, is_one: bool) -> Result<()> {
        self.person(person).await?;
        if self.administers(person) == is_one {
            return Ok(());
        }
        let database = self.database_id()?;
        self.load_for_writing(&[database]).await?;
        let own = self.view(database)?.right().filter(|_| is_one);
        self.replace_right(database, person, own.map(Right::property), Origin::Implied);
        self.settle(vec![database], &[]).await?;
        self.require_an_administrator().await
    }

    pub async fn set_disabled(&mut self, person: Id, is_disabled: bool) -> Result<()> {
        self.person(person).await?;
        if is_disabled && self.caller() == Some(person) {
            return Err(Error::invalid("You cannot disable yourself; ask another administrator"));
        }
        self.load_for_writing(&[person]).await?;
        self.replace(person, DISABLED, is_disabled.then(|| true.into()));
        self.settle(vec![person], &[]).await?;
        self.require_an_administrator().await
    }

    async fn require_an_administrator(&self) -> Result<()> {
        let refusal = || Error::invalid("The database would be left with no administrator; make another one first");
        self.first_administrator().await?.map(drop).ok_or_else(refusal)
    }
}
