//! Signing a request as the Standard Webhooks specification has it.

use aws_lc_rs::hmac;
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::error::{Error, Result};
use crate::token::Signer;

pub(super) struct Secret(Vec<u8>);

impl Secret {
    /// Every server derives the same one, so it is not stored.
    pub fn of(signer: &Signer, database: &str, webhook: &str) -> Result<Self> {
        hex::decode(signer.derive_key(&format!("the webhook {webhook} of {database}"))?)
            .map(Self)
            .map_err(Error::internal)
    }

    /// As a receiver's library takes it.
    pub fn text(&self) -> String {
        format!("whsec_{}", BASE64_STANDARD.encode(&self.0))
    }

    pub fn headers(&self, id: &str, second: i64, body: &str) -> [(&'static str, String); 3] {
        let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &self.0), format!("{id}.{second}.{body}").as_bytes());
        let signature = format!("v1,{}", BASE64_STANDARD.encode(tag));
        [("webhook-id", id.to_owned()), ("webhook-timestamp", second.to_string()), ("webhook-signature", signature)]
    }
}
