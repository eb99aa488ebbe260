//! What the operator does from the command line. It needs MongoDB and no server, and no rights are checked.

use abiline_engine::Id;
use abiline_engine::internal::{Caller, ServerDraft};
use abiline_store::{Damage, Database, DatabaseName, Store};

use crate::error::{Error, ErrorKind, Result};
use crate::member::Member;
use crate::people::having;

/// Makes a database with its base types, and returns its first administrator.
pub async fn create_database(store: &Store, name: &DatabaseName, owner: &str) -> Result<Id> {
    Ok(store.create(name, owner, false).await?)
}

/// Makes a database with the sample library unless it is there. Returns its administrator, and whether it is new.
pub async fn open_sample(store: &Store, name: &DatabaseName) -> Result<(Member, bool)> {
    match store.create(name, "Olga Owner", true).await.map_err(Error::from) {
        Err(error) if error.kind() != ErrorKind::Conflict => Err(error),
        made => Ok((first_administrator(store.open(name).await?).await?, made.is_ok())),
    }
}

pub async fn first_administrator(database: Database) -> Result<Member> {
    match ServerDraft::open(database.latest(), Caller::Operator).await?.first_administrator().await? {
        Some(person) => Ok(Member { database, person }),
        None => Err(Error::not_found(format!("the database {} has no administrator", database.name()))),
    }
}

/// `wanted` is an id, a name or an e-mail address.
pub async fn find_person(store: &Store, name: &DatabaseName, wanted: &str) -> Result<Member> {
    let database = store.open(name).await?;
    let draft = ServerDraft::open(database.latest(), Caller::Operator).await?;
    let wanted = wanted.split_whitespace().collect::<Vec<_>>().join(" ");
    let mut people = Vec::new();
    if let Ok(id) = wanted.parse() {
        people.push(draft.entity(id).await?);
    }
    for property in ["name", "email"] {
        if people.is_empty() {
            people = draft.find(&having(property, &wanted)?).await?.entities;
        }
    }
    match people.iter().map(|person| person.id()).collect::<Vec<_>>()[..] {
        [person] => Ok(Member { database, person }),
        [] => Err(Error::not_found(format!("{name} has no person with the id, name or e-mail address {wanted:?}"))),
        ref several => Err(Error::invalid(format!("several people match {wanted:?}; give one id of {several:?}"))),
    }
}

pub struct Checked {
    pub entities: usize,
    pub damaged: usize,
    /// Rebuilds are waiting, so a difference may go away by itself.
    pub has_jobs: bool,
    /// The first few entities whose rebuild fails.
    pub set_aside: Vec<Id>,
}

/// Compares every entity with its rebuild from the rows, and tells `report` of each that differs or has no owner.
pub async fn check(store: &Store, name: &DatabaseName, repair: bool, report: impl Fn(&Damage)) -> Result<Checked> {
    let (database, mut damaged) = (store.open(name).await?, 0);
    let count = |damage: &Damage| {
        damaged += usize::from(!damage.is_foreign);
        report(damage);
    };
    let entities = database.check(repair, count).await?;
    let set_aside = database.failed_jobs(10).await?.iter().map(|failed| failed.job.target).collect();
    Ok(Checked { entities, damaged, has_jobs: database.count_jobs().await? > 0, set_aside })
}

/// With none, the server's limit counts.
pub async fn set_token_limit(store: &Store, name: &DatabaseName, limit: Option<u64>) -> Result<()> {
    Ok(store.open(name).await?.set_token_limit(limit).await?)
}
