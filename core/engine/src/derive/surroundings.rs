use std::sync::Arc;

use crate::catalogue::Catalogue;
use crate::formula::{Link, Scalar};
use crate::model::{Entity, Id};

/// What a rebuild reads beyond the entity's own rows.
pub(crate) trait Surroundings {
    fn catalogue(&self) -> &Catalogue;
    /// An entity that one of the rows refers to, or the entity itself as it was last built.
    fn entity(&self, id: Id) -> Option<Arc<Entity>>;
    /// What the children or referrers of `id` give for `link`, unless they are too many to read now.
    fn linked(&self, id: Id, link: &Link) -> Option<impl Iterator<Item = &Scalar>>;
    /// How many they are, if they were counted in place of being read.
    fn count(&self, id: Id, link: &Link) -> Option<usize>;
    fn is_withdrawn(&self, row: Id) -> bool;
}
