//! The two kinds of plugin, the types of their parameters, and the registry that collects them.

mod example;
mod filter;
mod operation;
mod params;
mod registry;
mod rule;
mod schema;

pub use example::Example;
pub(crate) use example::Expectation;
pub use filter::Filter;
pub use operation::{Operation, OperationEntry, Risk, Scenario, Words};
pub(crate) use params::is_temp_id;
pub use params::{FormulaText, Name, NewPropertyName, NewTypeName, PropertyValue, Text, TypeName, ValueId};
pub use registry::{OperationPlugin, Registry};
pub use rule::{Revision, Rule, RuleEntry};
pub(crate) use schema::visit_marked;
pub use schema::{MARK, Mark, schema_of, schema_problems};
