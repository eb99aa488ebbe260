//! Published APIs: saved read-only statements that programs call by a path or as a tool.

mod call;
mod caller;
mod manage;
mod parameters;
mod tools;

pub use abiline_store::records::SavedApi;
pub use call::call_path;
pub(crate) use call::{complete, try_out};
pub use caller::ApiCaller;
pub(crate) use manage::{apply, find, normal_path, prepare_removal, prepare_saving};
pub use manage::{list, remove, save};
pub use parameters::ApiDraft;
pub use tools::AppTools;
