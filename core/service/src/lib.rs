//! What the product does, a module for each thing. REST, MCP and the command line all call these functions.
//!
//! This crate knows no HTTP and no BSON. A public function takes the [`Member`] or [`Administrator`] who asks, and fails
//! with one [`Error`].

pub mod agents;
pub mod apps;
pub mod auth;
pub mod calls;
pub mod cards;
pub mod chat;
mod code;
mod columns;
pub mod consents;
pub mod conversations;
pub mod database_settings;
pub mod decisions;
pub mod entities;
mod error;
pub mod executions;
pub mod export;
pub mod feedback;
pub mod imports;
pub mod jobs;
pub mod keys;
mod member;
pub mod operator;
pub mod overview;
pub mod people;
pub mod plugins;
pub mod published;
pub mod queries;
pub mod read_tools;
mod result_cache;
pub mod revisions;
mod row_version;
mod rows;
mod runner;
pub mod saved_questions;
pub mod semantics;
mod server_tools;
mod service;
pub mod sign_in;
pub mod sources;
mod tasks;
pub mod token;
pub mod tools;
mod turn;
pub mod typed;
pub mod webhooks;
pub mod workers;
mod workspace;

pub use abiline_store::records::{Version, Versioned};
pub use error::{Error, ErrorBody, ErrorKind, Result};
pub use member::{Administrator, Member};
pub use rows::Rows;
pub use service::{Service, Settings};
pub use turn::Usage;
pub use workspace::MemberWorkspace;
