//! Who acts, and the levels of rights and of sharing.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Id;

pub(crate) const NO_ACCESS: &str = "_noaccess";
/// The type of a role holder: the entity whose rights are the roles on one managed type.
pub(crate) const ROLE_HOLDER: &str = "abiline_roles";
/// The field that marks a value as one that only carries a type's roles to its entity.
pub const ROLE_MARK: &str = "abiline_role";
/// True on a person who is locked out.
pub const DISABLED: &str = "_disabled";

/// On whose behalf data is read and written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    Person(Id),
    /// The command line and the worker, which hold every right.
    Operator,
}

impl Caller {
    pub fn person(self) -> Option<Id> {
        match self {
            Self::Person(id) => Some(id),
            Self::Operator => None,
        }
    }
}

/// What a person may do with an entity. Each level includes those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Right {
    Viewer,
    Expander,
    Editor,
    Owner,
}

impl Right {
    pub(crate) const DESCENDING: [Self; 4] = [Self::Owner, Self::Editor, Self::Expander, Self::Viewer];

    /// The property that lists the holders, such as `_owner`.
    pub fn property(self) -> &'static str {
        match self {
            Self::Viewer => "_viewer",
            Self::Expander => "_expander",
            Self::Editor => "_editor",
            Self::Owner => "_owner",
        }
    }

    /// Whether `property` gives or denies a right.
    pub(crate) fn is_stored_in(property: &str) -> bool {
        property == NO_ACCESS || Self::DESCENDING.iter().any(|right| right.property() == property)
    }
}

impl fmt::Display for Right {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.property()[1..])
    }
}

/// Who sees an entity or a property without holding a right, from narrowest to widest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Sharing {
    #[default]
    Private,
    Domain,
    Public,
}

impl Sharing {
    pub fn word(self) -> &'static str {
        match self {
            Self::Private => "private",
            Self::Domain => "domain",
            Self::Public => "public",
        }
    }

    pub fn from_word(word: &str) -> Option<Self> {
        [Self::Private, Self::Domain, Self::Public]
            .into_iter()
            .find(|sharing| sharing.word().eq_ignore_ascii_case(word))
    }
}
