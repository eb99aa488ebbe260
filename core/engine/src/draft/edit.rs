//! Changing an entity's values.

use super::{Draft, Origin};
use crate::catalogue::DATABASE;
use crate::error::{Error, Result, excerpt};
use crate::model::{Id, Right, SUPPORT_UNTIL, Value, estimate_terms, is_protected};

/// An entity's document holds its text twice, beside its search terms, and MongoDB allows 16 MB.
const MAX_TEXT_BYTES: usize = 4_000_000;
const MAX_VALUES: usize = 5_000;
/// For one request, whose text is held in memory several times over.
const MAX_WRITTEN_BYTES: usize = 32 << 20;
/// MongoDB indexes some 200,000 a second, while every other writer of the database waits.
const MAX_WRITTEN_TERMS: usize = 3_000_000;

/// Changes to the values of one entity.
#[derive(Debug, Clone)]
#[must_use = "an edit does nothing until it is given to the draft"]
pub struct Edit {
    pub(crate) entity: Id,
    steps: Vec<(String, Step)>,
}

#[derive(Debug, Clone)]
enum Step {
    Add(Value),
    Set(Value),
    Remove(Id),
    Clear,
}

impl Edit {
    pub fn new(entity: Id) -> Self {
        Self { entity, steps: Vec::new() }
    }

    fn then(mut self, property: &str, step: Step) -> Self {
        self.steps.push((property.to_owned(), step));
        self
    }

    /// Adds a value beside those that the property has.
    pub fn add(self, property: &str, value: impl Into<Value>) -> Self {
        self.then(property, Step::Add(value.into()))
    }

    /// Makes this the property's value in its language. Set a list by calling this once for each value.
    pub fn set(self, property: &str, value: impl Into<Value>) -> Self {
        self.then(property, Step::Set(value.into()))
    }

    /// Removes one live value of the property.
    pub fn remove(self, property: &str, value: Id) -> Self {
        self.then(property, Step::Remove(value))
    }

    /// Removes all of the property's values.
    pub fn clear(self, property: &str) -> Self {
        self.then(property, Step::Clear)
    }
}

pub(super) fn refuse_protected(property: &str) -> Result<()> {
    if is_protected(property) {
        return Err(Error::forbidden(format!(
            "`{}` is a system property, which this cannot change",
            excerpt(property)
        )));
    }
    if property.is_empty() || !property.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        return Err(Error::invalid(format!("`{}` is not a property name", excerpt(property))));
    }
    Ok(())
}

/// A value as a caller may give it, even if a plugin copied it from another entity.
pub(super) fn entered(property: &str, value: &Value) -> Result<Value> {
    let value = Value { extra: None, ..value.content() };
    if value.fields().count() != 1 || value.number.is_some_and(|number| !number.is_finite()) {
        return Err(Error::invalid(format!("`{property}` needs exactly one value, and a number must be finite")));
    }
    Ok(value)
}

impl Draft {
    /// Needs the editor right.
    pub async fn edit(&mut self, edit: Edit) -> Result<()> {
        self.edit_all(vec![edit]).await
    }

    /// Edits many entities with as few queries as one.
    pub async fn edit_all(&mut self, edits: Vec<Edit>) -> Result<()> {
        let given = edits.iter().flat_map(|edit| &edit.steps).filter_map(|(_, step)| match step {
            Step::Add(value) | Step::Set(value) => value.string.as_ref(),
            Step::Remove(_) | Step::Clear => None,
        });
        self.require_room(given.map(String::len).sum())?;
        let entities: Vec<Id> = edits.iter().map(|edit| edit.entity).collect();
        self.load_for_writing(&entities).await?;
        let mut next = self.fork();
        for edit in &edits {
            next.stage_edit(edit).await?;
        }
        *self = next.settled(entities).await?;
        Ok(())
    }

    /// Writes an edit's rows. The entity must have been loaded for writing, and must then be settled.
    pub(crate) async fn stage_edit(&mut self, edit: &Edit) -> Result<()> {
        self.view_with(edit.entity, Right::Editor)?;
        self.refuse_unwritable(edit.entity)?;
        let written = self.state.journal.len();
        self.take_steps(edit).await?;
        self.count_terms(edit.entity, written)
    }

    /// Refuses so much more text if the request would then write too much. Every write checks this, and an operation
    /// that copies a value to many entities can ask before it does.
    #[doc(hidden)]
    pub fn require_room(&self, bytes: usize) -> Result<()> {
        if self.state.written_bytes + bytes > MAX_WRITTEN_BYTES {
            let limit = MAX_WRITTEN_BYTES >> 20;
            return Err(Error::invalid(format!("One request writes at most {limit} MiB of text; split it")));
        }
        Ok(())
    }

    /// Counts the searchable text that an entity has been given from this place in the journal on.
    pub(super) fn count_terms(&mut self, entity: Id, from: usize) -> Result<()> {
        let Some(entity_type) = self.type_by_rows(entity) else { return Ok(()) };
        let added = self.state.journal[from..].iter().filter(|entry| entry.added).map(|entry| &entry.row);
        let searchable = added.filter(|row| entity_type.definition(&row.property).is_some_and(|own| own.search));
        let terms: usize = searchable.filter_map(|row| row.value.string.as_deref()).map(estimate_terms).sum();
        self.state.written_terms += terms;
        if self.state.written_terms > MAX_WRITTEN_TERMS {
            return Err(Error::invalid(format!(
                "The searchable text of one request gives at most {MAX_WRITTEN_TERMS} search terms; split it"
            )));
        }
        Ok(())
    }

    async fn take_steps(&mut self, Edit { entity, steps }: &Edit) -> Result<()> {
        for (property, step) in steps {
            refuse_protected(property)?;
            if self.is_support_access(*entity, property) {
                self.view_with(*entity, Right::Owner)?;
            }
            let live = self.rows_of(*entity, property);
            match step {
                Step::Add(value) => _ = self.push(*entity, property, entered(property, value)?, Origin::Entered),
                Step::Set(value) => {
                    let is_kept = |kept: &Value| {
                        let sets_it = |step: &Step| matches!(step, Step::Set(value) if value.says_the_same(kept));
                        kept.language != value.language
                            || steps.iter().any(|(name, step)| name == property && sets_it(step))
                    };
                    live.iter().filter(|row| !is_kept(&row.value)).for_each(|row| self.withdraw(row, Origin::Entered));
                    if !live.iter().any(|row| row.value.says_the_same(value)) {
                        self.push(*entity, property, entered(property, value)?, Origin::Entered);
                    }
                }
                Step::Remove(id) => match live.iter().find(|row| row.id == *id) {
                    Some(row) => self.withdraw(row, Origin::Entered),
                    None if self
                        .row(*id)
                        .await?
                        .is_some_and(|row| row.entity == *entity && row.property == *property) =>
                    {
                        return Err(Error::conflict(format!(
                            "Value {id} of `{property}` has been replaced or removed since"
                        )));
                    }
                    None => return Err(Error::invalid(format!("{id} is not a value of `{property}` on this entity"))),
                },
                Step::Clear => live.iter().for_each(|row| self.withdraw(row, Origin::Entered)),
            }
        }
        let grows = steps.iter().any(|(_, step)| matches!(step, Step::Add(_) | Step::Set(_)));
        if grows { self.refuse_oversize(*entity) } else { Ok(()) }
    }

    /// Whether it is the property that lets Entu's own staff into the database, which only an owner may change.
    pub(super) fn is_support_access(&self, entity: Id, property: &str) -> bool {
        property == SUPPORT_UNTIL && self.built(entity).is_some_and(|own| own.type_name() == Some(DATABASE))
    }

    pub(super) fn refuse_oversize(&self, entity: Id) -> Result<()> {
        let rows = self.rows(entity);
        let text: usize = rows.iter().filter_map(|row| row.value.string.as_ref()).map(String::len).sum();
        if text > MAX_TEXT_BYTES || rows.len() > MAX_VALUES {
            return Err(Error::invalid(format!("An entity holds at most {MAX_VALUES} values and 4 MB of text")));
        }
        Ok(())
    }
}
