//! Texts that a client holds and cannot alter, and that any server can check.

use aws_lc_rs::constant_time::verify_slices_are_equal;

use crate::error::Result;
use crate::service::Service;

/// What is sealed for one purpose is good for no other.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    ClientId,
    ClientSecret,
    Code,
    AccessToken,
    RefreshToken,
}

impl Purpose {
    pub fn signature(self, service: &Service, text: &str) -> Result<String> {
        let name = match self {
            Self::ClientId => "client",
            Self::ClientSecret => "secret",
            Self::Code => "code",
            Self::AccessToken => "access",
            Self::RefreshToken => "refresh",
        };
        service.derive_secret(&format!("the OAuth {name} {text}"))
    }

    pub fn is_signature(self, service: &Service, text: &str, given: &str) -> Result<bool> {
        Ok(verify_slices_are_equal(self.signature(service, text)?.as_bytes(), given.as_bytes()).is_ok())
    }

    pub fn seal(self, service: &Service, text: &str) -> Result<String> {
        Ok(format!("{text}.{}", self.signature(service, text)?))
    }

    /// Nothing unless it was sealed for this purpose.
    pub fn open<'t>(self, service: &Service, sealed: &'t str) -> Result<Option<&'t str>> {
        let Some((text, signature)) = sealed.rsplit_once('.') else { return Ok(None) };
        Ok(self.is_signature(service, text, signature)?.then_some(text))
    }
}
