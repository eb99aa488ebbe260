//! Agents: outside AI clients, each with a key and a whitelist of tools.

mod catalogue;
mod manage;
mod tools;

pub use abiline_store::records::{Agent, Whitelist};
pub use manage::{change, create, create_with_fixed_key, delete, fixed_key, list, tools};
pub use tools::AgentTools;
