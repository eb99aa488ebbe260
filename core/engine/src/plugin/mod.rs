//! The three kinds of plugin, the types of their parameters, and the registry that collects them.

mod example;
mod filter;
mod listener;
mod operation;
mod params;
mod patterns;
mod registry;
mod rule;
mod schema;

pub use example::Example;
pub(crate) use example::Expectation;
pub use filter::Filter;
pub use listener::{Event, Listener, ListenerEntry};
pub(crate) use operation::Prepared;
pub use operation::{Operation, OperationEntry, Risk, Scenario, Words};
pub use params::{
    FormulaText, Name, NewPropertyName, NewTypeName, PropertyName, PropertyValue, Text, TypeName, ValueId,
};
pub(crate) use patterns::is_temp_id;
pub use registry::{OperationPlugin, Registry};
pub use rule::{Revision, Rule, RuleEntry};
pub(crate) use schema::visit_marked;
pub use schema::{MARK, Mark, schema_of, schema_problems};
