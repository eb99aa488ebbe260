//! Retrieval, the checks, and the two ways of driving a model.
//!
//! This crate knows no HTTP server, no database driver and no particular operation. It reads and previews
//! through a [`Workspace`], and what a model says is untrusted input.

mod answer;
mod asked;
mod assistant;
mod conversation;
mod dialogue;
mod error;
mod examine;
mod guided;
mod language;
mod meter;
mod native;
mod outcome;
mod picking;
mod question;
mod retrieve;
mod stop;
mod tools;

pub use answer::{Answer, KEPT_ROWS};
pub use assistant::{Assistant, Mode, Reply, Settings};
pub use conversation::{Conversation, Memory, Message, Role, Routing};
pub use error::Failure;
pub use examine::Speed;
pub use guided::{NAMED_ENTITY, OWN_EXAMPLE};
pub use meter::{Meter, Progress, Reading, Trace, TraceKind};
pub use native::decode_nested;
pub use question::SENTENCE;
pub use tools::{
    PROPOSE_SQL, RUN_QUERY, Rating, ServerTool, Tool, Workspace, read, read_tools, sql_tool, table_of_rows,
};
