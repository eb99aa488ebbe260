use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use async_trait::async_trait;

use super::Example;
use crate::catalogue::{Catalogue, Definition, EntityType};
use crate::draft::{Draft, Entry, Origin, Page, Redefined};
use crate::error::{Problem, Result};
use crate::model::{Caller, Id, Value, View};
use crate::query::Query;

/// A condition on the data, checked after every operation and every undo.
///
/// Implement it on a unit struct and pass that to [`register_rule!`](crate::register_rule).
#[async_trait]
pub trait Rule: Send + Sync + 'static {
    /// The [plugin](super::Plugin) that it belongs to. It holds only in the databases that have that installed.
    fn plugin(&self) -> Option<&'static str> {
        None
    }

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
    /// Only an undo has this.
    redefined: Option<&'a Redefined>,
    siblings: Arc<Siblings<'a>>,
}

type Holders = Arc<HashMap<String, Vec<Id>>>;

/// What the revisions of one operation share.
struct Siblings<'a> {
    /// The rows that were added, in the order of their entities.
    added: Vec<&'a Entry>,
    /// Who has the added values of a type's property. One query finds them for all the revisions.
    holders: Mutex<HashMap<(Id, String), Holders>>,
}

impl<'a> Revision<'a> {
    /// A revision for each entity that was written between the two drafts. An entity that only lost a reference
    /// to a deleted one has none.
    pub(crate) fn between(before: &'a Draft, after: &'a Draft, redefined: Option<&'a Redefined>) -> Vec<Self> {
        let mut entries: BTreeMap<Id, Vec<&Entry>> = BTreeMap::new();
        for entry in after.journal_since(before).filter(|entry| entry.origin != Origin::Cascade) {
            entries.entry(entry.row.entity).or_default().push(entry);
        }
        let (draft, catalogue) = (after, after.whole_catalogue());
        let added = entries.values().flatten().copied().filter(|entry| entry.added).collect();
        let siblings = Arc::new(Siblings { added, holders: Mutex::default() });
        let revise = |(id, entries)| {
            let (old, new) = (before.built(id), after.built(id));
            let entity_type = new.as_ref().or(old.as_ref()).and_then(|entity| catalogue.type_of(entity));
            let [before, after] =
                [(before, old), (after, new)].map(|(side, own)| Some(side.observed(own?.view(Caller::Operator)?)));
            Self { id, before, after, entries, entity_type, draft, redefined, siblings: Arc::clone(&siblings) }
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
        Ok(self.draft.built(id).and_then(|entity| entity.view(Caller::Operator)).map(|view| self.draft.observed(view)))
    }

    /// Another entity of the type that has this value too, hidden or not. Of those that get it in the same operation,
    /// the first has no such rival.
    pub async fn rival(&self, property: &str, value: &Value) -> Result<Option<Id>> {
        let Some(own) = self.entity_type else { return Ok(None) };
        let (Siblings { added, holders }, key) = (&*self.siblings, (own.id, property.to_owned()));
        let known = || holders.lock().unwrap_or_else(PoisonError::into_inner);
        let added = || added.iter().filter(|entry| entry.row.property == property).map(|entry| &entry.row);
        let identity = value.identity();
        let cached = known().get(&key).cloned();
        let holders = match cached {
            // What an undo brings back with a deleted entity is not among the added rows.
            _ if !self.entries.iter().any(|entry| Some(entry.row.id) == value.id) => {
                Arc::new(self.draft.holders_of(&own.name, property, &[value]).await?)
            }
            Some(holders) => holders,
            None => {
                let values: Vec<&Value> = added().map(|row| &row.value).collect();
                let holders = Arc::new(self.draft.holders_of(&own.name, property, &values).await?);
                known().insert(key, Arc::clone(&holders));
                holders
            }
        };
        let comes_later =
            |id: Id| id > self.id && added().any(|row| row.entity == id && row.value.identity() == identity);
        Ok(holders.get(&identity).into_iter().flatten().copied().find(|&id| id != self.id && !comes_later(id)))
    }

    /// The values that the caller gave, with their properties. Defaults are not among them. What an undo puts back is only
    /// if [its definition has changed](Self::is_redefined) meanwhile.
    pub fn entered(&self) -> impl Iterator<Item = (&str, &Value)> {
        let redefined = self.redefined.into_iter().flatten().map(|(_, property)| property.as_str());
        let is_open = |property: &&str| self.definition(property).is_none_or(Definition::is_writable);
        let restored = redefined.filter(|property| self.is_redefined(property)).filter(is_open).flat_map(|property| {
            let [before, after] =
                [&self.before, &self.after].map(|view| view.iter().flat_map(|own| own.values(property)));
            let old: Vec<_> = before.map(|value| value.id).collect();
            after.filter(move |value| !old.contains(&value.id)).map(move |value| (property, value))
        });
        self.by_caller(true).chain(restored)
    }

    /// In an undo, whether the property's definition has changed since the execution that is undone. Otherwise the undo
    /// only goes back to what was accepted, or was old data.
    pub fn is_redefined(&self, property: &str) -> bool {
        self.redefined.zip(self.entity_type).is_some_and(|(all, own)| all.contains(&(own.id, property.to_owned())))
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

    /// The operation that is running or, in an undo of only one kind of operation, the one that is taken back. An import has none.
    pub fn operation(&self) -> Option<&str> {
        if let [only] = &self.entries.first()?.operations[..] { Some(only) } else { None }
    }

    pub fn is_undo(&self) -> bool {
        self.redefined.is_some()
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
