//! A database's types and their property definitions, read from the entities that hold them.

mod definition;
mod mentions;
mod types;

pub use definition::{Definition, Kind, Translation};
pub use mentions::Named;
pub use types::{Catalogue, EntityType};
pub(crate) use types::{DATABASE, ENTITY, MANAGED_TYPE, PROPERTY, SHARED_BY};
