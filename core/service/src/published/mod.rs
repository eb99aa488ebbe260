//! Published APIs: saved read-only statements that programs call by a path or as a tool.

mod call;
mod caller;
mod manage;
mod parameters;
mod tools;

pub use abiline_store::records::{Api, SavedApi};
pub use call::call_path;
pub use caller::ApiCaller;
pub(crate) use manage::{apply, find, prepare_removal, prepare_saving};
pub use manage::{list, remove, save};
pub use tools::AppTools;
