//! MongoDB: Entu's format, transactions, executions and the refresh worker.
//!
//! This crate decides nothing about entities. It answers the engine's reads and stores what a draft holds.

mod catalogue;
mod check;
mod codec;
mod commit;
mod connection;
mod database;
mod encode;
mod executions;
mod filter;
mod jobs;
mod keys;
mod log;
mod outbox;
pub mod records;
mod scratch;
mod snapshot;
mod store;
mod turn;
mod usage;

pub use check::Damage;
pub use database::{Database, DatabaseName};
pub use executions::{ExecuteOptions, Executed, ExecutedOperation, Execution, Undone};
pub use keys::{Account, IssuedKey, key_digest, random_key};
pub use log::{Call, CallKind, Fate, Via};
pub use scratch::Scratch;
pub use store::Store;
