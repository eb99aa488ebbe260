//! Limiting wrong passwords, across all servers.

use std::net::IpAddr;

use abiline_store::key_digest;
use ipnet::IpNet;
use jiff::Timestamp;

use crate::error::{Error, ErrorKind, Result};
use crate::service::Service;

/// In seconds. The counts begin anew with each such period of the clock.
pub const ATTEMPT_PERIOD: i64 = 15 * 60;
/// The first is the lowest, so that a stranger cannot lock a person out from one address.
const FOR_NAME_AND_ADDRESS: u32 = 10;
const FOR_NAME: u32 = 50;
const FOR_ADDRESS: u32 = 200;

/// It is counted before the password is checked, so that requests at the same moment cannot pass the limit together.
pub struct Attempt {
    counters: Vec<String>,
}

impl Attempt {
    pub async fn begin(service: &Service, name: &str, client: IpAddr) -> Result<Self> {
        let (now, name) = (Timestamp::now().as_second(), key_digest(name));
        let end = now - now % ATTEMPT_PERIOD + ATTEMPT_PERIOD;
        let until = Timestamp::from_second(end).map_err(Error::internal)?;
        // One subscriber has a whole /64 of IPv6.
        let address = IpNet::new(client, if client.is_ipv6() { 64 } else { 32 }).map_err(Error::internal)?.trunc();
        let limits = [
            (format!("{end} {name} {address}"), Some(name.as_str()), FOR_NAME_AND_ADDRESS),
            (format!("{end} {address}"), None, FOR_ADDRESS),
            (format!("{end} {name}"), Some(name.as_str()), FOR_NAME),
        ];
        for (counter, name, limit) in &limits {
            if service.store.count_attempt(counter, *name, until).await? > *limit {
                let message = format!("Too many wrong passwords. Try again in {} min", (end - now + 59) / 60);
                return Err(Error::new(ErrorKind::RateLimited, "too_many_attempts", message));
            }
        }
        Ok(Self { counters: limits.into_iter().map(|(counter, ..)| counter).collect() })
    }

    pub async fn take_back(self, service: &Service) -> Result<()> {
        Ok(service.store.take_back_attempt(&self.counters).await?)
    }
}

/// For a person who has a new password.
pub async fn forget(service: &Service, name: &str) -> Result<()> {
    Ok(service.store.forget_attempts(&key_digest(name)).await?)
}
