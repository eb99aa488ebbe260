//! Previewing and executing operations, listing executions, and undoing one.

mod execute;
mod history;
mod registry;
mod result;

pub(crate) use execute::run;
pub use execute::{Planned, execute, execute_unlogged, preview, preview_sql};
pub use history::{Execution, Undone, list, undo};
pub use registry::{Registered, operations};
pub use result::ExecutionResult;
