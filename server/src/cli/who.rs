//! A person, as a command names one, and their time zone.

use abiline_service::{Member, operator};
use abiline_store::DatabaseName;
use anyhow::Result;
use clap::Args;
use jiff::tz::TimeZone;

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

    /// For a command that acts as the person, or lets them in.
    pub async fn find_active(&self, backends: &mut Backends) -> Result<Member> {
        let member = self.find(backends).await?;
        member.refuse_disabled().await.map(|()| member).map_err(Into::into)
    }

    pub async fn token(&self, backends: &mut Backends, hours: u32) -> Result<String> {
        let member = self.find_active(backends).await?;
        Ok(secret::signer(&backends.storage)?.token_for(&member, hours)?)
    }
}

#[derive(Args)]
pub struct Zone {
    /// For times that have no offset, unless the database names one
    #[arg(long, env = "ABILINE_TIME_ZONE", default_value = "UTC", value_name = "ZONE", value_parser = TimeZone::get)]
    time_zone: TimeZone,
}

impl Zone {
    pub async fn of(&self, member: &Member) -> Result<TimeZone> {
        Ok(member.database_zone().await?.unwrap_or_else(|| self.time_zone.clone()))
    }
}
