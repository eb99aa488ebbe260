//! Reading entities.

use abiline_engine::internal::{Audience, History, HistoryPage};
use abiline_engine::{Id, Query, View};

use crate::error::{Error, Result};
use crate::member::Member;

/// One page, and how many match in all.
pub async fn find(member: &Member, query: &Query) -> Result<(Vec<View>, usize)> {
    let found = member.database.latest().find(query, member.caller(), &[]).await?;
    Ok((found.entities.iter().filter_map(|entity| entity.view(member.caller())).collect(), found.count))
}

pub async fn get(member: &Member, id: Id) -> Result<View> {
    let view = member.database.latest().entities(&[id]).await?.pop().and_then(|entity| entity.view(member.caller()));
    view.ok_or_else(|| Error::not_found(format!("Entity {id} not found")))
}

pub async fn history(member: &Member, id: Id, page: HistoryPage) -> Result<History> {
    Ok(History::read(&*member.database.latest(), member.caller(), id, page).await?)
}

/// Who can see it, and why.
pub async fn audience(member: &Member, id: Id) -> Result<Audience> {
    Ok(member.draft().await?.audience(id).await?)
}
