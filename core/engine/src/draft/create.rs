//! Making an entity, with all that a new one is given: an owner, parents, sharing, defaults and counters.

use std::sync::Arc;

use super::edit::{entered, refuse_protected};
use super::{Draft, Origin};
use crate::catalogue::{DATABASE, Definition, ENTITY, EntityType, Kind, PROPERTY};
use crate::error::{Error, Result};
use crate::model::{Id, Sharing, Value, is_protected, number_text};

#[derive(Debug, Clone)]
#[must_use = "an entity is made only when this is given to the draft"]
pub struct NewEntity {
    type_name: String,
    parent: Option<Id>,
    values: Vec<(String, Value)>,
}

impl NewEntity {
    pub fn new(type_name: &str) -> Self {
        Self { type_name: type_name.to_owned(), parent: None, values: Vec::new() }
    }

    pub fn under(mut self, parent: impl Into<Option<Id>>) -> Self {
        self.parent = parent.into();
        self
    }

    pub fn with(self, property: &str, value: impl Into<Value>) -> Self {
        self.with_all(property, [value])
    }

    /// Gives the property each of the values, so an `Option` gives it one or none.
    pub fn with_all(mut self, property: &str, values: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        self.values.extend(values.into_iter().map(|value| (property.to_owned(), value.into())));
        self
    }
}

impl Draft {
    /// Needs a type that the caller can read, and the expander right on the parent. The caller becomes the owner.
    pub async fn create(&mut self, new: NewEntity) -> Result<Id> {
        let catalogue = Arc::clone(&self.state.catalogue);
        let entity_type = match new.type_name.as_str() {
            DATABASE => return Err(Error::invalid("An entity of type database cannot be created")),
            // Any member may define types, whether or not these two are shared with them.
            name @ (ENTITY | PROPERTY) => catalogue.named(name),
            name => catalogue.get(self.entity_type(name)?.id),
        };
        let entity_type =
            entity_type.ok_or_else(|| Error::invalid("The database lacks its base types; see `abiline init`"))?;
        if let Some(parent) = new.parent {
            if entity_type.name == PROPERTY && self.entity(parent).await.is_ok() {
                self.refuse_system(parent)?;
            }
            self.require_parent(parent).await?;
        }

        let mut next = self.fork();
        let id = next.new_entity(entity_type.id);
        for (property, value) in &new.values {
            refuse_protected(property)?;
            next.push(id, property, entered(property, value)?, Origin::Entered);
        }
        next.refuse_oversize(id)?;
        next.place(id, new.parent, entity_type).await?;
        for definition in entity_type.definitions.iter().filter(|d| d.formula.is_none() && !is_protected(&d.name)) {
            if next.rows_of(id, &definition.name).is_empty() {
                next.fill_in(id, definition).await?;
            }
        }
        *self = next.settled(vec![id]).await?;
        Ok(id)
    }

    pub(crate) fn new_id(&self) -> Id {
        self.base.new_id()
    }

    fn new_entity(&mut self, type_id: Id) -> Id {
        let id = self.new_id();
        self.push(id, "_type", type_id.into(), Origin::Implied);
        if let Some(person) = self.caller() {
            self.push(id, "_owner", person.into(), Origin::Implied);
        }
        self.push(id, "_created", Value { reference: self.caller(), ..self.now.into() }, Origin::Generated);
        id
    }

    async fn place(&mut self, id: Id, parent: Option<Id>, entity_type: &EntityType) -> Result<()> {
        let defaults = entity_type.source.references("default_parent").filter(|&default| Some(default) != parent);
        let wanted: Vec<Id> = parent.into_iter().chain(defaults).collect();
        self.load(wanted.clone()).await?;
        let parents: Vec<_> = wanted.into_iter().filter_map(|parent| self.built(parent)).collect();
        for parent in &parents {
            self.push(id, "_parent", parent.id.into(), Origin::Implied);
        }
        if let Some(widest) = parents.iter().filter_map(|parent| parent.sharing).max().filter(|&s| s > Sharing::Private)
        {
            self.push(id, "_sharing", widest.word().into(), Origin::Implied);
        }
        if parents.iter().any(|parent| parent.flag("_inheritrights")) {
            self.push(id, "_inheritrights", true.into(), Origin::Implied);
        }
        Ok(())
    }

    async fn fill_in(&mut self, id: Id, definition: &Definition) -> Result<()> {
        if definition.kind == Kind::Counter {
            let next = count_on(self.highest(&definition.name).await?);
            self.push(id, &definition.name, next, Origin::Generated);
        // A default that Entu stored may be unreadable or dangling. It is left out rather than block every creation.
        } else if let Ok(Some(value)) = definition.default_value(self.now) {
            self.load(value.reference).await?;
            if value.reference.is_none_or(|target| self.built(target).is_some()) {
                let varies = matches!(definition.kind, Kind::Date | Kind::Datetime);
                self.push(id, &definition.name, value, if varies { Origin::Generated } else { Origin::Implied });
            }
        }
        Ok(())
    }

    async fn highest(&self, property: &str) -> Result<Option<Value>> {
        let stored = self.base.highest(property).await?;
        let pending = self.state.journal.iter().filter(|entry| entry.added && entry.row.property == property);
        let candidates = stored.iter().chain(pending.map(|entry| &entry.row.value));
        let numbered = candidates.filter_map(|value| Some((value.number?, value)));
        Ok(numbered.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, value)| value.clone()))
    }
}

/// The next number, in the place and at the width of the last run of digits in the highest one's text.
fn count_on(highest: Option<Value>) -> Value {
    let highest = highest.unwrap_or_default();
    let number = highest.number.unwrap_or(0.0).floor().max(0.0) + 1.0;
    let text = highest.string.unwrap_or_default();
    let end = text.rfind(|c: char| c.is_ascii_digit()).map_or(text.len(), |last| last + 1);
    let before = text[..end].trim_end_matches(|c: char| c.is_ascii_digit());
    let string = format!("{before}{:0>width$}{}", number_text(number), &text[end..], width = end - before.len());
    Value { number: Some(number), ..string.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_counter_keeps_the_text_around_its_number() {
        let after = |text: &str, number| count_on(Some(Value { number: Some(number), ..text.into() })).to_string();
        assert_eq!(after("INV-1003", 1003.0), "INV-1004");
        assert_eq!(after("2026/0099 ä", 99.0), "2026/0100 ä");
        assert_eq!(count_on(None).to_string(), "1");
    }
}
