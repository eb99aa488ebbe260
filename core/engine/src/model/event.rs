use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What has happened to an entity. One that an undo brings back is added.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum EventKind {
    Add,
    Edit,
    Delete,
}

impl EventKind {
    pub(crate) const ALL: [Self; 3] = [Self::Add, Self::Edit, Self::Delete];

    /// The `type` of the `plugin` entity that is Entu's webhook for it.
    #[doc(hidden)]
    pub fn plugin_type(self) -> &'static str {
        ["entity-add-webhook", "entity-edit-webhook", "entity-delete-webhook"][self as usize]
    }
}
