//! What a turn can do, in either mode: read as the person, and propose writes that have passed a preview.

mod findings;
mod fold;
mod history;
mod proposal;
mod read;
mod similar;
mod tool;
mod toolbox;
mod workspace;

pub use crate::meter::RUN_QUERY;
pub use findings::table_of_rows;
pub(crate) use history::{GET_HISTORY, history, history_tool};
pub(crate) use read::{GET_ENTITY_TYPE, parse};
pub use read::{call as read, tools as read_tools};
pub use tool::{PROPOSE_SQL, Tool, sql_tool};
pub(crate) use toolbox::Toolbox;
pub use workspace::{Rating, ServerTool, Workspace};
