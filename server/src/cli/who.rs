//! A person, as a command names one.

use abiline_service::{Member, operator};
use abiline_store::DatabaseName;
use anyhow::Result;
use clap::Args;

use crate::backends::Backends;
use crate::secret;

#[derive(Args)]
pub struct Who {
    pub db: DatabaseName,
    /// The person's id, name or e-mail address
    pub person: String,
}

impl Who {
    pub async fn find(&self, backends: &mut Backends) -> Result<Member> {
        Ok(operator::find_person(&backends.store().await?, &self.db, &self.person).await?)
    }

    pub async fn token(&self, backends: &mut Backends, hours: u32) -> Result<String> {
        let member = self.find(backends).await?;
        Ok(secret::signer(&backends.storage)?.token_for(&member, hours)?)
    }
}
