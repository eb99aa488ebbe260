//! What a statement does to one entity or definition, before it is given to an operation.

use abiline_engine::Id;
use serde_json::Value as Json;

use super::Verb;

pub(super) enum Write {
    /// `id` is the one that it has in the compiler's draft.
    Create {
        id: Option<Id>,
        entity_type: String,
        values: Edit,
    },
    Edit {
        id: Id,
        edit: Edit,
    },
    Delete {
        id: Id,
    },
    /// With the parameters of the operation that has the verb.
    Define {
        verb: Verb,
        params: Json,
    },
    Call {
        name: &'static str,
        params: Json,
    },
}

#[derive(Default)]
pub(super) struct Edit {
    /// As an operation takes a property's value.
    pub added: Vec<Json>,
    /// The ids of stored values.
    pub removed: Vec<Id>,
    /// The properties that are written anew. They have a value that is not stored yet, and so has no lasting id.
    pub cleared: Vec<String>,
    pub parent: Option<Id>,
}

impl Edit {
    pub fn has_values(&self) -> bool {
        self.added.len() + self.removed.len() + self.cleared.len() > 0
    }
}
