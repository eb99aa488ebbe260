use async_trait::async_trait;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::output::Output;
use super::{Example, Words, schema_of};
use crate::draft::Draft;
use crate::error::Result;
use crate::model::Id;

/// Something that a model can propose and a person can confirm.
///
/// Implement it on the struct of its parameters and pass that to [`register_operation!`](crate::register_operation).
/// The struct's doc comment tells a model what the operation is for. A small model is shown its first line.
#[async_trait]
pub trait Operation: DeserializeOwned + JsonSchema + Send + Sync + 'static {
    /// The `op` of a request.
    const NAME: &str;
    /// The [plugin](super::Plugin) whose types it needs. It runs, and is offered, only where that is installed.
    const PLUGIN: Option<&str> = None;
    /// Whether a model is offered it without the operator asking.
    const OFFERED: bool = true;
    /// The kind of work in which a model is offered it.
    const SCENARIO: Scenario = Scenario::DataEditing;
    /// How loudly a confirmation card warns.
    const RISK: Risk = Risk::Normal;
    /// `Id` for an operation that affects one entity, which later operations can then name by tempId, or `()`.
    /// With [`Returns`](super::Returns), its caller gets a result too.
    type Output: Output;

    /// Checks the caller's rights. The draft checks them again on every write.
    async fn authorize(&self, draft: &Draft) -> Result<()>;

    /// One sentence for the person who confirms. It is asked for before `apply`.
    async fn describe(&self, draft: &Draft) -> Result<Words>;

    /// Runs for each preview and again for the execution, so it must have no effect outside the draft.
    async fn apply(&self, draft: &mut Draft) -> Result<Self::Output>;

    /// Run as tests, by [`testing::run_examples`](crate::testing::run_examples).
    fn examples() -> Vec<Example>;
}

/// A kind of work, with its own set of tools.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Scenario {
    DataQuery,
    DataEditing,
    SchemaDesign,
    /// Administrators' questions about the call log and usage.
    Operations,
    /// Administrators' work on published APIs.
    ApiDevelopment,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Risk {
    #[default]
    Normal,
    /// It deletes an entity, changes many, or changes who may see them.
    High,
}

/// An operation with its parameters read, whatever its type.
#[async_trait]
pub(crate) trait Prepared: Send + Sync {
    /// Returns its description, its entity, and its result as JSON text.
    async fn run(&self, draft: &mut Draft) -> Result<(Words, Option<Id>, Option<String>)>;
    /// For the later runs of a long change, which has been authorized and described.
    async fn run_again(&self, draft: &mut Draft) -> Result<()>;
}

#[async_trait]
impl<T: Operation> Prepared for T {
    async fn run(&self, draft: &mut Draft) -> Result<(Words, Option<Id>, Option<String>)> {
        self.authorize(draft).await?;
        let description = self.describe(draft).await?;
        let (entity, result) = self.apply(draft).await?.into_parts()?;
        Ok((description, entity, result))
    }

    async fn run_again(&self, draft: &mut Draft) -> Result<()> {
        self.apply(draft).await.map(drop)
    }
}

pub struct OperationEntry {
    pub name: &'static str,
    pub plugin: Option<&'static str>,
    pub offered: bool,
    pub scenario: Scenario,
    pub risk: Risk,
    pub yields_entity: bool,
    pub examples: fn() -> Vec<Example>,
    pub result_schema: fn() -> Option<Json>,
    pub(crate) schema: fn() -> Json,
    pub(crate) prepare: fn(Json) -> serde_json::Result<Box<dyn Prepared>>,
}

impl OperationEntry {
    pub const fn of<T: Operation>() -> Self {
        Self {
            name: T::NAME,
            plugin: T::PLUGIN,
            result_schema: T::Output::schema,
            offered: T::OFFERED,
            scenario: T::SCENARIO,
            risk: T::RISK,
            yields_entity: T::Output::IS_ENTITY,
            examples: T::examples,
            schema: schema_of::<T>,
            prepare: |params| Ok(Box::new(serde_json::from_value::<T>(params)?)),
        }
    }
}

inventory::collect!(OperationEntry);

/// Adds an [`Operation`] to every Abiline server that this crate is linked into.
#[macro_export]
macro_rules! register_operation {
    ($operation:ty) => {
        $crate::internal::inventory::submit!($crate::internal::OperationEntry::of::<$operation>());
    };
}
