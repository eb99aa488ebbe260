//! The time zone in which a database's days begin.

use std::sync::OnceLock;

use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::Draft;
use crate::error::Result;

static DEFAULT_ZONE: OnceLock<TimeZone> = OnceLock::new();

/// The server's own setting, for the whole process.
pub fn set_default_zone(zone: TimeZone) {
    DEFAULT_ZONE.get_or_init(|| zone);
}

impl Draft {
    /// The day of [`now`](Self::now), in the database's time zone.
    pub async fn today(&self) -> Result<Date> {
        Ok(self.time_zone().await?.to_datetime(self.now()).date())
    }

    /// The database's time zone, or else the server's.
    pub async fn time_zone(&self) -> Result<TimeZone> {
        let own = self.base.snapshot.time_zone().await?;
        Ok(own.or_else(|| DEFAULT_ZONE.get().cloned()).unwrap_or(TimeZone::UTC))
    }
}
