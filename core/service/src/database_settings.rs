//! A database's own settings, which so far are its time zone.

pub use abiline_store::records::DatabaseSettings;
use abiline_store::records::{Version, Versioned};
use jiff::tz::TimeZone;

use crate::error::{Error, Result};
use crate::member::Administrator;

pub(crate) fn parse_zone(name: &str) -> Result<TimeZone> {
    let zone = TimeZone::get(name.trim()).ok().filter(|zone| zone.iana_name().is_some_and(|name| name != "localtime"));
    zone.ok_or_else(|| Error::at("/timeZone", "The time zone is not known", "give a name such as Europe/Tallinn"))
}

pub async fn get(admin: &Administrator) -> Result<Versioned<DatabaseSettings>> {
    Ok(admin.database.settings().await?.into())
}

/// Returns them as they are stored.
pub async fn replace(
    admin: &Administrator,
    settings: DatabaseSettings,
    seen: Option<&Version>,
) -> Result<Versioned<DatabaseSettings>> {
    let zone = settings.time_zone.as_deref().map(parse_zone).transpose()?;
    let settings = DatabaseSettings { time_zone: zone.and_then(|zone| zone.iana_name().map(str::to_owned)) };
    admin.database.save_settings(&settings, seen).await?;
    Ok(settings.into())
}
