//! The kinds of plugin, the types of their parameters, and the registry that collects them.

mod application;
mod declaration;
mod example;
mod filter;
mod listener;
mod operation;
mod output;
mod params;
mod patterns;
mod read_tool;
mod registry;
mod rule;
mod schema;
mod times;
mod words;

pub use application::{Plugin, PluginEntry};
pub use declaration::{PropertySpec, TypeSpec};
pub use example::Example;
pub(crate) use example::Expectation;
pub use filter::Filter;
pub use listener::{Event, Listener, ListenerEntry};
pub(crate) use operation::Prepared;
pub use operation::{Operation, OperationEntry, Risk, Scenario};
pub use output::Returns;
pub use params::{
    FormulaText, Name, NewPropertyName, NewTypeName, PropertyName, PropertyValue, Text, TypeName, ValueId,
};
pub(crate) use patterns::is_temp_id;
pub use read_tool::{Findings, ReadTool, ReadToolEntry};
pub use registry::{OperationPlugin, ReadToolPlugin, Registry};
pub use rule::{Revision, Rule, RuleEntry};
pub(crate) use schema::visit_marked;
pub use schema::{MARK, Mark, schema_of, schema_problems};
pub use times::{Day, TimeOfDay};
pub use words::Words;
