//! MCP's authorization flow, which is OAuth 2.1 with an agent's address as the resource.
//!
//! A client registers, a member consents and picks among the agent's tools, and the client exchanges the code for tokens.
//! It then acts with that member's rights. Only the consent is stored, so a stranger can make the server store nothing.

mod authorize;
mod client;
mod refusal;
mod resource;
mod seal;
mod tokens;

pub use authorize::{AuthorizationRequest, ConsentQuestion, Visitor, allow, ask};
pub use client::{AUTH_METHODS, ClientCredentials, ClientMetadata, GRANT_TYPES, Registration, register};
pub use refusal::Refusal;
pub use resource::resource_of;
pub(super) use tokens::{Admitted, admit};
pub use tokens::{RevocationRequest, TokenRequest, Tokens, issue, revoke};
