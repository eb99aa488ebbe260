use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use jiff::Timestamp;
use sha2::{Digest, Sha256};

use super::{Caller, DISABLED, Id, NO_ACCESS, Right, Search, Sharing, Value};

pub const API_KEY: &str = "entu_api_key";
/// An identity by which a person signs in to Entu.
pub const ENTU_USER: &str = "entu_user";
pub const CREDENTIALS: [&str; 3] = [API_KEY, ENTU_USER, "entu_passkey"];
/// On the database's own entity, the time until which Entu's staff is let in.
pub const SUPPORT_UNTIL: &str = "support_until";

pub type Properties = BTreeMap<String, Vec<Value>>;

pub(crate) fn values<'a>(properties: &'a Properties, name: &str) -> &'a [Value] {
    properties.get(name).map_or(&[], Vec::as_slice)
}

pub(crate) fn is_credential(property: &str) -> bool {
    CREDENTIALS.contains(&property)
}

/// Whether a property is out of reach of ordinary edits: rights, credentials and billing.
pub fn is_protected(property: &str) -> bool {
    ["_", "entu_", "billing_"].iter().any(|prefix| property.starts_with(prefix))
}

impl Sharing {
    pub(crate) fn of(properties: &Properties) -> Option<Self> {
        Self::from_word(values(properties, "_sharing").first()?.string.as_deref()?)
    }
}

/// When a row was written or deleted, and by whom. No person means the system.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Stamp {
    pub at: Option<Timestamp>,
    pub by: Option<Id>,
}

/// One stored value: the truth from which entities are derived.
#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    pub id: Id,
    pub entity: Id,
    pub property: String,
    pub value: Value,
    pub created: Stamp,
    pub deleted: Option<Stamp>,
}

/// An entity as derived from its live rows, with every value. Callers get a [`super::View`] of it.
#[derive(Debug, Clone)]
pub struct Entity {
    pub id: Id,
    pub private: Arc<Properties>,
    /// The view that `sharing` exposes.
    pub shared: Arc<Properties>,
    pub sharing: Option<Sharing>,
    /// Everyone who holds a right.
    pub access: Vec<Id>,
    /// Its terms are the bulk of a stored document, so a snapshot may leave it out. `hash` covers it.
    pub search: Search,
    /// As stored, or else worked out when it is first asked for.
    pub hash: OnceLock<String>,
    /// Entu's read-only copy of an entity of another database. It has no rows.
    pub is_mirror: bool,
    /// The properties that its last rebuild did not understand, and left as it found them. This is not stored.
    pub foreign: Vec<String>,
}

impl Entity {
    /// Tells whether a rebuild changed anything.
    pub fn hash(&self) -> &str {
        self.hash.get_or_init(|| {
            let content = (&self.private, self.shared.keys().collect::<Vec<_>>(), &self.search);
            hex::encode(&Sha256::digest(serde_json::to_vec(&content).unwrap_or_default())[..16])
        })
    }

    pub fn values(&self, property: &str) -> &[Value] {
        values(&self.private, property)
    }

    pub fn string(&self, property: &str) -> Option<&str> {
        self.values(property).first()?.string.as_deref()
    }

    pub fn references(&self, property: &str) -> impl Iterator<Item = Id> {
        self.values(property).iter().filter_map(|value| value.reference)
    }

    pub(crate) fn flag(&self, property: &str) -> bool {
        self.values(property).first().is_some_and(|value| value.boolean == Some(true))
    }

    /// The digest of each, with the id by which it is revoked.
    pub fn api_keys(&self) -> &[Value] {
        self.values(API_KEY)
    }

    pub fn has_api_key(&self, key: Id) -> bool {
        self.api_keys().iter().any(|own| own.id == Some(key))
    }

    pub fn is_disabled(&self) -> bool {
        self.flag(DISABLED)
    }

    pub(crate) fn name(&self) -> Option<&str> {
        self.string("name")
    }

    pub(crate) fn type_name(&self) -> Option<&str> {
        self.string("_type")
    }

    pub(crate) fn type_id(&self) -> Option<Id> {
        self.references("_type").next()
    }

    pub(crate) fn denies(&self, caller: Caller) -> bool {
        self.references(NO_ACCESS).any(|id| Caller::Person(id) == caller)
    }

    pub(crate) fn right_of(&self, caller: Caller) -> Option<Right> {
        let Caller::Person(person) = caller else { return Some(Right::Owner) };
        if self.denies(caller) || !self.access.contains(&person) {
            return None;
        }
        let held = |right: &Right| self.references(right.property()).any(|id| id == person);
        Some(Right::DESCENDING.into_iter().find(held).unwrap_or(Right::Viewer))
    }

    /// Everyone's highest right.
    pub(crate) fn holders(&self) -> BTreeMap<Id, Right> {
        let mut holders: BTreeMap<Id, Right> = self.access.iter().map(|&person| (person, Right::Viewer)).collect();
        for right in Right::DESCENDING.into_iter().rev() {
            self.references(right.property())
                .for_each(|person| _ = holders.entry(person).and_modify(|own| *own = right));
        }
        self.references(NO_ACCESS).for_each(|person| _ = holders.remove(&person));
        holders
    }

    pub(crate) fn is_readable_by(&self, caller: Caller) -> bool {
        let is_let_in = |person| self.sharing > Some(Sharing::Private) || self.access.contains(&person);
        caller.person().is_none_or(|person| is_let_in(person) && !self.denies(caller))
    }

    /// For an entity of that type, whether `caller` can read it and is shown its type.
    pub fn is_seen_as(&self, type_name: &str, caller: Caller) -> bool {
        let has_right = caller.person().is_none_or(|person| self.access.contains(&person));
        let is_shown = || values(&self.shared, "_type").iter().any(|own| own.string.as_deref() == Some(type_name));
        self.is_readable_by(caller) && (has_right || is_shown())
    }

    /// Whether it is plain that the same people can read both.
    pub(crate) fn has_readers_of(&self, other: &Self) -> bool {
        let is_shared = |entity: &Self| entity.sharing > Some(Sharing::Private);
        is_shared(self) == is_shared(other)
            && (is_shared(self) || self.access == other.access)
            && self.references(NO_ACCESS).eq(other.references(NO_ACCESS))
    }
}
