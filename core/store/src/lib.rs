//! MongoDB: Entu's format, transactions, executions, the rebuild worker, and Abiline's own [`records`].
//!
//! This crate decides nothing about entities. It answers the engine's reads and stores what a draft holds. No BSON
//! leaves it.

mod aftermath;
mod backlog;
mod backup;
mod batch;
mod call;
mod catalogue;
mod check;
mod codec;
mod collections;
mod commit;
mod connection;
mod copy;
mod database;
mod encode;
mod executions;
mod filter;
mod guard;
mod imports;
mod indexes;
mod jobs;
mod keys;
mod people;
mod prepare;
pub mod records;
mod scan;
mod scratch;
mod set_up;
mod snapshot;
mod stamps;
mod statements;
mod store;
mod tickets;
mod transaction;
mod usage;
mod waiting;
mod watch;
mod worker;
mod write_lock;

pub use backup::{Backup, Restored};
pub use check::Damage;
pub use connection::is_refused_document;
pub use copy::Kept;
pub use database::{Database, DatabaseName};
pub use executions::{ExecutedOperation, Execution, Undone};
pub use guard::Progress;
pub use jobs::{QueuedJob, Rebuilds};
pub use keys::{IssuedKey, KeyHolder, key_digest, random_key};
pub use scratch::{Checkpoint, Scratch};
pub use store::Store;
pub use tickets::{JobKind, JobName, Tickets};
pub use waiting::{ExecuteOptions, Executed};
