//! Who can see an entity, and why.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::Serialize;

use super::ServerDraft;
use crate::catalogue::{DATABASE, MANAGED_TYPE};
use crate::error::Result;
use crate::model::{Caller, Entity, Id, NO_ACCESS, Right, Sharing, Value};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Audience {
    /// Those who hold a right, the highest first.
    people: Vec<Holder>,
    /// With `domain` or `public`, every other member gets its shared view.
    sharing: Sharing,
    /// Those from whom it is hidden, whatever else they have.
    denied: Vec<Mention>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Holder {
    #[serde(flatten)]
    person: Mention,
    right: Right,
    disabled: bool,
    /// Every way in which they have a right on it.
    reasons: Vec<Reason>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Mention {
    #[serde(rename = "_id")]
    #[schemars(with = "String")]
    id: Id,
    name: String,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Reason {
    kind: Source,
    right: Right,
    /// The parent, or the type that the role is on.
    #[serde(skip_serializing_if = "Option::is_none")]
    through: Option<Mention>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Source {
    Direct,
    Parent,
    Role,
    Administrator,
}

impl Mention {
    fn of(reference: &Value) -> Option<Self> {
        Some(Self { id: reference.reference?, name: reference.to_string() })
    }
}

impl ServerDraft {
    /// Needs a right, as the lists of holders do: sharing is not enough.
    pub async fn audience(&self, id: Id) -> Result<Audience> {
        self.load_for_writing(&[id]).await?;
        let view = self.view_with(id, Right::Viewer)?;
        let holders: Vec<Mention> = view.values(Right::Viewer.property()).iter().filter_map(Mention::of).collect();
        self.load(holders.iter().map(|holder| holder.id).collect::<Vec<_>>()).await?;
        let entity = self.built(id);
        let holder = |person: Mention| {
            let entity = entity.as_deref()?;
            let disabled = self.built(person.id).is_some_and(|person| person.is_disabled());
            let right = entity.right_of(Caller::Person(person.id))?;
            Some(Holder { reasons: self.reasons(entity, person.id), right, disabled, person })
        };
        let mut people: Vec<Holder> = holders.into_iter().filter_map(holder).collect();
        people.sort_by_cached_key(|holder| (Reverse(holder.right), holder.person.name.clone(), holder.person.id));
        people.dedup_by_key(|holder| holder.person.id);
        let sharing = entity.and_then(|entity| entity.sharing).unwrap_or_default();
        Ok(Audience { people, sharing, denied: view.values(NO_ACCESS).iter().filter_map(Mention::of).collect() })
    }

    fn reasons(&self, entity: &Entity, person: Id) -> Vec<Reason> {
        let is_own = |right: &Right| {
            self.rows_of(entity.id, right.property()).iter().any(|row| row.value.reference == Some(person))
        };
        let direct = Right::DESCENDING.into_iter().find(is_own);
        let direct = direct.map(|right| Reason { kind: Source::Direct, right, through: None });
        // A type has the roles on it through its role holder too.
        let links = entity.values("default_parent").iter().filter(|link| link.carries_roles());
        let parents =
            entity.values("_parent").iter().filter(|link| link.carries_roles() || entity.flag("_inheritrights"));
        let inherited = parents.chain(links).filter_map(|link| {
            let parent = self.built(link.reference?)?;
            let right = parent.right_of(Caller::Person(person))?.min(entity.right_of(Caller::Person(person))?);
            let is_for_all = link.carries_roles() || parent.type_name() == Some(DATABASE);
            let (kind, through) = match parent.values(MANAGED_TYPE).first() {
                _ if is_for_all && self.administers(person) => (Source::Administrator, None),
                Some(managed) => (Source::Role, Mention::of(managed)),
                None => (Source::Parent, Mention::of(link)),
            };
            Some(Reason { kind, right, through })
        });
        direct.into_iter().chain(inherited).collect()
    }
}
