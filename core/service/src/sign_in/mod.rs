//! Signing in without a key: by an invitation, with a password, or through the operator's OpenID Connect provider.

mod attempts;
mod hashing;
mod invitation;
mod login;
mod password;
mod provider;

pub use abiline_store::records::Identity;
pub use attempts::ATTEMPT_PERIOD;
pub use invitation::{Invited, read_invitation};
pub use login::{OwnLogin, own_login};
pub(crate) use login::{holder, login_name};
pub use password::{accept_invitation, change_password, with_password};
pub use provider::with_identity;
