use std::collections::BTreeMap;

use async_trait::async_trait;

use super::Example;
use crate::catalogue::{Catalogue, Definition, EntityType};
use crate::draft::{Draft, Entry, Origin, Page};
use crate::error::{Problem, Result};
use crate::model::{Caller, Id, Value, View};
use crate::query::Query;

/// A condition on the data, checked after every operation and every undo.
///
/// Implement it on a unit struct and pass that to [`register_rule!`](crate::register_rule).
#[async_trait]
pub trait Rule: Send + Sync + 'static {
    /// Looks at one entity that the operation changed. `draft` already holds the change.
    async fn check(&self, revision: &Revision<'_>, draft: &Draft) -> Result<Vec<Problem>>;

    /// Run as tests, by [`testing::run_examples`](crate::testing::run_examples).
    fn examples(&self) -> Vec<Example>;
}

/// One entity before and after one operation, with all of its values.
pub struct Revision<'a> {
    id: Id,
    before: Option<View>,
    after: Option<View>,
    entries: Vec<&'a Entry>,
    entity_type: Option<&'a EntityType>,
    draft: &'a Draft,
    is_undo: bool,
}

impl<'a> Revision<'a> {
    /// A revision for each entity that was written between the two drafts. An entity that only lost a reference
    /// to a deleted one has none.
    pub(crate) fn between(before: &'a Draft, after: &'a Draft, is_undo: bool) -> Vec<Self> {
        let mut entries: BTreeMap<Id, Vec<&Entry>> = BTreeMap::new();
        for entry in after.journal_since(before).filter(|entry| entry.origin != Origin::Cascade) {
            entries.entry(entry.row.entity).or_default().push(entry);
        }
        let (draft, catalogue) = (after, after.whole_catalogue());
        let revise = |(id, entries)| {
            let (old, new) = (before.built(id), after.built(id));
            let entity_type = new.as_ref().or(old.as_ref()).and_then(|entity| catalogue.type_of(entity));
            let [before, after] = [old, new].map(|entity| entity?.view(Caller::Operator));
            Self { id, before, after, entries, entity_type, draft, is_undo }
        };
        entries.into_iter().map(revise).collect()
    }

    pub fn id(&self) -> Id {
        self.id
    }

    /// Absent for a new entity.
    pub fn before(&self) -> Option<&View> {
        self.before.as_ref()
    }

    /// Absent for a deleted entity.
    pub fn after(&self) -> Option<&View> {
        self.after.as_ref()
    }

    /// The entity's type, with the definitions that the caller cannot read too.
    pub fn entity_type(&self) -> Option<&EntityType> {
        self.entity_type
    }

    pub fn definition(&self, property: &str) -> Option<&Definition> {
        self.entity_type?.definition(property)
    }

    /// Every type and definition. Quote in a problem only what is also in [`Draft::catalogue`].
    pub fn catalogue(&self) -> &Catalogue {
        self.draft.whole_catalogue()
    }

    /// As [`Draft::find`], with the entities and values that are hidden from the caller too. Quote none of them in a
    /// problem, and remember that a refusal itself tells something of them.
    pub async fn find(&self, query: &Query) -> Result<Page> {
        self.draft.find_as(Caller::Operator, query).await
    }

    /// As [`Draft::entity`], also if it is hidden from the caller.
    pub async fn entity(&self, id: Id) -> Result<Option<View>> {
        self.draft.load([id]).await?;
        Ok(self.draft.built(id).and_then(|entity| entity.view(Caller::Operator)))
    }

    /// The values that the caller gave, with their properties. Defaults and what an undo puts back are not among them.
    pub fn entered(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.by_caller(true)
    }

    /// The values that the caller removed or replaced, with their properties.
    pub fn removed(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.by_caller(false)
    }

    fn by_caller(&self, added: bool) -> impl Iterator<Item = (&str, &Value)> {
        let entries = self.entries.iter().filter(move |entry| entry.added == added && entry.origin == Origin::Entered);
        entries.map(|entry| (entry.row.property.as_str(), &entry.row.value))
    }

    /// Whether the property has other values than before. Check only what changed, so that old data which breaks
    /// a rule can still be edited.
    pub fn changed(&self, property: &str) -> bool {
        let values = |view: &'_ Option<View>| -> Vec<Value> {
            view.iter().flat_map(|view| view.values(property)).map(Value::content).collect()
        };
        values(&self.before) != values(&self.after)
    }

    pub fn is_undo(&self) -> bool {
        self.is_undo
    }
}

pub struct RuleEntry {
    pub name: &'static str,
    pub rule: &'static dyn Rule,
}

inventory::collect!(RuleEntry);

/// Adds a [`Rule`] to every Abiline server that this crate is linked into.
#[macro_export]
macro_rules! register_rule {
    ($rule:ident) => {
        $crate::internal::inventory::submit!($crate::internal::RuleEntry { name: stringify!($rule), rule: &$rule });
    };
}
