//! A person's API keys.

use abiline_engine::Id;
use abiline_engine::internal::{Caller, ServerDraft};
use abiline_store::Database;
pub use abiline_store::IssuedKey;
use jiff::Timestamp;

use crate::error::Result;
use crate::member::Member;

/// The keys of one person, as somebody may manage them: that person, an owner of theirs, or the operator.
pub struct ApiKeys<'a> {
    database: &'a Database,
    caller: Caller,
    holder: Id,
}

impl<'a> ApiKeys<'a> {
    pub fn for_member(member: &'a Member, holder: Id) -> Self {
        Self { database: &member.database, caller: member.caller(), holder }
    }

    pub fn for_operator(holder: &'a Member) -> Self {
        Self { database: &holder.database, caller: Caller::Operator, holder: holder.person }
    }

    /// The id of each, and when it was issued.
    pub async fn list(&self) -> Result<Vec<(Id, Option<Timestamp>)>> {
        Ok(ServerDraft::open(self.database.latest(), self.caller).await?.api_keys(self.holder).await?)
    }

    pub async fn issue(&self) -> Result<IssuedKey> {
        Ok(self.database.issue_key(self.caller, self.holder).await?)
    }

    pub async fn revoke(&self, key: Id) -> Result<()> {
        Ok(self.database.revoke_key(self.caller, self.holder, key).await?)
    }
}
