//! The recent results of published APIs.

use std::time::{Duration, Instant};

use abiline_query::Table;
use moka::Expiry;
use moka::policy::EvictionPolicy;
use moka::sync::Cache;

const MAX_RESULTS: u64 = 200;
const MAX_BYTES_OF_ONE: usize = 100_000;

/// A key has the person and the database's version in it, so a result is never another's, and never outlives a change.
pub(crate) struct ResultCache(Cache<String, Cached>);

#[derive(Clone)]
struct Cached {
    table: Table,
    lifetime: Duration,
}

struct OwnLifetime;

impl Expiry<String, Cached> for OwnLifetime {
    fn expire_after_create(&self, _: &String, cached: &Cached, _: Instant) -> Option<Duration> {
        Some(cached.lifetime)
    }
}

impl ResultCache {
    pub fn new() -> Self {
        // By default, results that were popular before a change would keep new ones out.
        Self(
            Cache::builder()
                .max_capacity(MAX_RESULTS)
                .eviction_policy(EvictionPolicy::lru())
                .expire_after(OwnLifetime)
                .build(),
        )
    }

    pub fn get(&self, key: &str) -> Option<Table> {
        self.0.get(key).map(|cached| cached.table)
    }

    pub fn keep(&self, key: String, table: &Table, lifetime: Duration) {
        if serde_json::to_vec(&table.rows).is_ok_and(|bytes| bytes.len() <= MAX_BYTES_OF_ONE) {
            self.0.insert(key, Cached { table: table.clone(), lifetime });
        }
    }
}
