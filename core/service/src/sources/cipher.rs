//! A source's URL holds a password, so it is stored under a key that comes from the server's secret.

use abiline_engine::{Error, ErrorKind, Result};
use aws_lc_rs::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use aws_lc_rs::rand::{SystemRandom, generate};

use crate::token::Signer;

fn key(signer: &Signer) -> Option<LessSafeKey> {
    let secret = hex::decode(signer.derive_key("source URLs").ok()?).ok()?;
    UnboundKey::new(&CHACHA20_POLY1305, &secret).ok().map(LessSafeKey::new)
}

/// The result opens only under the same `name`.
pub(super) fn encrypt(signer: &Signer, name: &str, url: &str) -> Result<String> {
    let encrypted = || {
        let (nonce, mut bytes) =
            (generate::<[u8; NONCE_LEN]>(&SystemRandom::new()).ok()?.expose(), url.as_bytes().to_vec());
        key(signer)?.seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::from(name), &mut bytes).ok()?;
        Some(hex::encode([&nonce[..], &bytes].concat()))
    };
    encrypted().ok_or_else(|| Error::new(ErrorKind::Fault, "The URL cannot be encrypted"))
}

pub(super) fn decrypt(signer: &Signer, name: &str, stored: &str) -> Result<String> {
    let decrypted = || {
        let mut bytes = hex::decode(stored).ok()?;
        let (nonce, rest) = bytes.split_at_mut_checked(NONCE_LEN)?;
        let url =
            key(signer)?.open_in_place(Nonce::try_assume_unique_for_key(nonce).ok()?, Aad::from(name), rest).ok()?;
        String::from_utf8(url.to_vec()).ok()
    };
    decrypted().ok_or_else(|| {
        Error::conflict("The source was added under another ABILINE_JWT_SECRET, so its URL has to be given again")
    })
}
