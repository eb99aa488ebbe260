//! A question that a plugin answers.

use async_trait::async_trait;
use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use super::output::plain_json;
use super::schema::result_schema;
use super::{Example, Words, schema_of};
use crate::draft::Draft;
use crate::error::{Error, Result};

const MAX_ROWS: usize = 10_000;

/// A question with an answer in rows, for the assistant, REST and MCP. It reads with its caller's rights, and cannot write.
///
/// Implement it on the struct of its parameters and pass that to [`register_read_tool!`](crate::register_read_tool).
#[async_trait]
pub trait ReadTool: DeserializeOwned + JsonSchema + Send + Sync + 'static {
    const NAME: &str;
    /// The [plugin](super::Plugin) whose types it needs. It is offered only where that is installed.
    const PLUGIN: Option<&str> = None;
    /// A struct, whose fields are the columns of the answer.
    type Row: Serialize + JsonSchema + Send;

    /// What the rows are, so that the person sees how their question was understood.
    async fn describe(&self, draft: &Draft) -> Result<Words>;

    async fn read(&self, draft: &Draft) -> Result<Vec<Self::Row>>;

    /// Run as tests, by [`testing::run_examples`](crate::testing::run_examples).
    fn examples() -> Vec<Example>;
}

pub struct Findings {
    pub description: Words,
    pub rows: Vec<Json>,
}

pub struct ReadToolEntry {
    pub name: &'static str,
    pub plugin: Option<&'static str>,
    pub examples: fn() -> Vec<Example>,
    pub row_schema: fn() -> Json,
    pub(crate) schema: fn() -> Json,
    pub(crate) run: for<'a> fn(Json, &'a Draft) -> BoxFuture<'a, Result<Findings>>,
}

async fn run<T: ReadTool>(params: Json, draft: &Draft) -> Result<Findings> {
    let tool: T = serde_json::from_value(params).map_err(|error| Error::invalid(error.to_string()))?;
    let (description, rows) = (tool.describe(draft).await?, tool.read(draft).await?);
    if rows.len() > MAX_ROWS {
        return Err(Error::invalid(format!("The answer has over {MAX_ROWS} rows; ask for less")));
    }
    Ok(Findings { description, rows: rows.iter().map(plain_json).collect::<Result<_>>()? })
}

impl ReadToolEntry {
    pub const fn of<T: ReadTool>() -> Self {
        Self {
            name: T::NAME,
            plugin: T::PLUGIN,
            examples: T::examples,
            row_schema: result_schema::<T::Row>,
            schema: schema_of::<T>,
            run: |params, draft| Box::pin(run::<T>(params, draft)),
        }
    }
}

inventory::collect!(ReadToolEntry);

/// Adds a [`ReadTool`] to every Abiline server that this crate is linked into.
#[macro_export]
macro_rules! register_read_tool {
    ($tool:ty) => {
        $crate::internal::inventory::submit!($crate::internal::ReadToolEntry::of::<$tool>());
    };
}
