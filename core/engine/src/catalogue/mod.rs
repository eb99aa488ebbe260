//! A database's types and their property definitions, read from the entities that hold them.

mod definition;
mod mentions;
mod sources;
mod types;

pub use definition::{Definition, Kind, Translation};
pub use mentions::Named;
pub use sources::Replacement;
pub(crate) use sources::{DATABASE, ENTITY, MANAGED_TYPE, PROPERTY, SHARED_BY};
pub use types::{Catalogue, EntityType};
