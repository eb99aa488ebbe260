//! A database's types and their property definitions, read from the entities that hold them.

mod condition;
mod definition;
mod installed;
mod marks;
mod mentions;
mod renaming;
mod sources;
mod types;

pub use condition::{CONDITION, TypeCondition};
pub use definition::{Definition, Kind, Translation};
pub(crate) use marks::{GUARDED_BY, LAST_VERSION_OF, RELIED_ON, VERSION_OF, is_plugin_mark, marks, settings_prefix};
pub use mentions::Named;
pub use renaming::{Renamer, Renaming, sql_words};
pub use sources::Replacement;
pub(crate) use sources::{DATABASE, ENTITY, MANAGED_TYPE, PERSON, PROPERTY, SHARED_BY};
pub use types::{Catalogue, EntityType};
