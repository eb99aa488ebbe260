//! Hashing and checking passwords, with Argon2id.

use std::ops::RangeInclusive;

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use tokio::sync::Semaphore;
use unicode_normalization::UnicodeNormalization;

use crate::error::{Error, Result};

const LENGTH: RangeInclusive<usize> = 10..=500;

/// Each hash takes a core and 19 MB, and anybody can ask for one.
static HASHING: Semaphore = Semaphore::const_new(2);

/// Keyboards differ in how they compose a letter, so the password is normalised first.
async fn run<T: Send + 'static>(password: &str, work: impl FnOnce(&[u8]) -> T + Send + 'static) -> Result<T> {
    let (password, permit) = (password.nfkc().collect::<String>(), HASHING.acquire().await);
    let work = move || {
        let _permit = permit;
        work(password.as_bytes())
    };
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)
}

/// Refuses a password that is too short or too long.
pub async fn hash(password: &str) -> Result<String> {
    if !LENGTH.contains(&password.chars().count()) {
        return Err(Error::invalid(format!("A password has {} to {} characters", LENGTH.start(), LENGTH.end())));
    }
    let hashed = run(password, |bytes| Argon2::default().hash_password(bytes).map(|hash| hash.to_string()));
    hashed.await?.map_err(Error::internal)
}

pub async fn verify(password: &str, hash: String) -> Result<bool> {
    run(password, move |bytes| {
        PasswordHash::new(&hash).is_ok_and(|hash| Argon2::default().verify_password(bytes, &hash).is_ok())
    })
    .await
}

/// So that the time of a refusal does not tell whether a name is known.
pub async fn take_as_long() -> Result<()> {
    hash("nobody has this name").await.map(drop)
}
