//! Agents: outside AI clients, each with a key and a whitelist of tools. A member can also connect to one by OAuth.

mod catalogue;
mod manage;
pub mod oauth;
mod tools;

pub use abiline_store::records::{Agent, Whitelist};
pub use catalogue::OfferedTool;
pub use manage::{change, create, create_with_fixed_key, delete, fixed_key, list, tools};
pub use tools::AgentTools;
