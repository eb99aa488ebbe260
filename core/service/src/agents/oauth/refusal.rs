//! The reasons for a refusal that OAuth has a code for. Clients choose their next step by it.

use crate::error::{Error, ErrorKind};

#[derive(Clone, Copy)]
pub enum Refusal {
    Request,
    Client,
    ClientMetadata,
    RedirectUri,
    Target,
    Grant,
    GrantType,
    ResponseType,
}

impl Refusal {
    pub const ALL: [Self; 8] = [
        Self::Request,
        Self::Client,
        Self::ClientMetadata,
        Self::RedirectUri,
        Self::Target,
        Self::Grant,
        Self::GrantType,
        Self::ResponseType,
    ];

    pub fn code(self) -> &'static str {
        match self {
            Self::Request => "invalid_request",
            Self::Client => "invalid_client",
            Self::ClientMetadata => "invalid_client_metadata",
            Self::RedirectUri => "invalid_redirect_uri",
            Self::Target => "invalid_target",
            Self::Grant => "invalid_grant",
            Self::GrantType => "unsupported_grant_type",
            Self::ResponseType => "unsupported_response_type",
        }
    }

    pub(super) fn because(self, message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Invalid, self.code(), message)
    }
}
