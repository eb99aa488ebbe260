//! Agents: outside AI clients, each with a key and a whitelist of tools.

mod catalogue;
mod manage;
mod tools;

pub use abiline_store::records::{Agent, Whitelist};
pub use manage::{create, delete, list, reset_with_fixed_key};
pub use tools::AgentTools;
