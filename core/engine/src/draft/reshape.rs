//! Changes that must reach all of something or none of it: a property's values, the mentions of a name, the references to an
//! entity. Each is refused unless the caller may edit all that it reaches, hidden or not.

use std::collections::BTreeSet;

use super::edit::{entered, refuse_protected};
use super::{Draft, Origin};
use crate::catalogue::Named;
use crate::error::{Error, Result};
use crate::model::{Caller, Id, Right, Value, View};
use crate::query::Query;

/// They change in one transaction, so that the change is whole and can be undone.
const MAX_ENTITIES: usize = 10_000;

fn having(type_name: &str, property: &str) -> Result<Query> {
    Query::of_type(type_name).filter(&format!("{property}._id.exists"), "true")
}

impl Draft {
    async fn require_editor_of_all(&self, entities: &[Id], what: &str) -> Result<()> {
        self.load_for_writing(entities).await?;
        let refusal =
            |_| Error::forbidden(format!("This must change {what}, and you are not an editor of all of them"));
        entities.iter().try_for_each(|&id| self.view_with(id, Right::Editor).map(drop).map_err(refusal))
    }

    async fn entities_with_values(&self, type_name: &str, property: &str) -> Result<Vec<Id>> {
        let query = having(type_name, property)?;
        if self.find_as(Caller::Operator, &query.clone().limit(0)).await?.count > MAX_ENTITIES {
            return Err(Error::invalid(format!(
                "Over {MAX_ENTITIES} entities have a value for `{property}`, which is more than one change can reach"
            )));
        }
        let found = self.find_as(Caller::Operator, &query.limit(MAX_ENTITIES)).await?.entities;
        let mut entities: Vec<Id> = found.iter().map(|entity| entity.id()).collect();
        self.base.load_rows(&entities).await?;
        entities.retain(|&id| !self.is_foreign(id));
        self.require_editor_of_all(&entities, &format!("every entity that has a value for `{property}`")).await?;
        Ok(entities)
    }

    /// Every entity that has a value for the property.
    #[doc(hidden)]
    pub async fn with_values(&self, type_name: &str, property: &str) -> Result<Vec<View>> {
        self.entities_with_values(type_name, property).await?.into_iter().map(|id| self.view(id)).collect()
    }

    /// How many values the property has, and on how many entities.
    #[doc(hidden)]
    pub async fn count_values(&self, type_name: &str, property: &str) -> Result<(usize, usize)> {
        let entities = self.entities_with_values(type_name, property).await?;
        Ok((entities.iter().map(|&id| self.rows_of(id, property).len()).sum(), entities.len()))
    }

    /// Stores each of a property's values under `name`, as `rewrite` gives it, and drops one for which that gives nothing.
    #[doc(hidden)]
    pub async fn rewrite_values(
        &mut self,
        type_name: &str,
        property: &str,
        name: &str,
        rewrite: impl Fn(&Value) -> Result<Option<Value>>,
    ) -> Result<()> {
        [property, name].into_iter().try_for_each(refuse_protected)?;
        let (entities, mut next) = (self.entities_with_values(type_name, property).await?, self.fork());
        for &id in &entities {
            let view = self.view(id)?;
            for row in self.rows_of(id, property) {
                let shown = view.values(property).iter().find(|value| value.id == Some(row.id)).unwrap_or(&row.value);
                let new = rewrite(shown).map_err(|error| Error::invalid(format!("\"{}\": {error}", view.name())))?;
                // Only a value that is left as it is may have more than a caller could enter, as a file or a counter has.
                let new = new
                    .map(|new| if new.says_the_same(shown) { Ok(row.value.clone()) } else { entered(name, &new) })
                    .transpose()?;
                if name != property || new.as_ref() != Some(&row.value) {
                    next.withdraw(&row, Origin::Implied);
                    new.map(|new| next.push(id, name, new, Origin::Implied));
                }
            }
        }
        next.require_room(0)?;
        *self = next.settled(entities).await?;
        Ok(())
    }

    /// Has the formulas and the reference queries that name a type or a property use its new name.
    #[doc(hidden)]
    pub async fn rename_mentions(&mut self, old: Named<'_>, new: &str) -> Result<()> {
        let mentions = self.whole_catalogue().mentions(old, new);
        let definitions: Vec<Id> = mentions.iter().map(|mention| mention.definition).collect();
        self.require_editor_of_all(&definitions, "the definitions whose formula or query names it").await?;
        let mut next = self.fork();
        for mention in mentions {
            self.refuse_system(mention.definition)?;
            next.replace(mention.definition, mention.setting, Some(mention.renamed.into()));
        }
        *self = next.settled(definitions).await?;
        Ok(())
    }

    /// Whether a formula or a reference query names it. For a rule, so whether or not the caller can see that one.
    #[doc(hidden)]
    pub fn is_mentioned(&self, named: Named<'_>) -> bool {
        !self.whole_catalogue().mentions(named, "?").is_empty()
    }

    #[doc(hidden)]
    pub fn is_read_from_any_type(&self, named: Named<'_>) -> bool {
        self.whole_catalogue().is_read_from_any_type(named)
    }

    /// Likewise, whether any entity has a value under this name.
    #[doc(hidden)]
    pub async fn has_values(&self, type_name: &str, property: &str) -> Result<bool> {
        let Ok(query) = having(type_name, property) else { return Ok(false) };
        Ok(self.find_as(Caller::Operator, &Query { sample: true, ..query.limit(1) }).await?.count > 0)
    }

    /// The terms, metrics, examples, published APIs and saved questions whose SQL has these names. Only an administrator learns which.
    #[doc(hidden)]
    pub async fn statements_naming(&self, named: Named<'_>) -> Result<Vec<String>> {
        let mut statements = self.base.snapshot.saved_statements().await?;
        statements.retain(|saved| {
            let has = |name: &str| {
                saved.sql.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word.eq_ignore_ascii_case(name))
            };
            has(named.entity_type) && named.property.is_none_or(has)
        });
        let titles = statements.into_iter().map(|saved| {
            if self.is_administrator() { saved.title } else { "a term, a published API or a saved question".to_owned() }
        });
        Ok(titles.collect::<BTreeSet<_>>().into_iter().collect())
    }

    /// Points the references to these entities, and their children, at `to`.
    #[doc(hidden)]
    pub async fn repoint(&mut self, from: &[Id], to: Id) -> Result<()> {
        let mut rows = self.references_to(from).await?;
        rows.retain(|row| {
            self.built(row.entity).is_some() && (row.property == "_parent" || refuse_protected(&row.property).is_ok())
        });
        let holders: Vec<Id> = rows.iter().map(|row| row.entity).collect::<BTreeSet<_>>().into_iter().collect();
        self.require_editor_of_all(&holders, "every entity that refers to a duplicate or is under one").await?;
        let mut next = self.fork();
        for row in &rows {
            self.refuse_system(row.entity)?;
            next.withdraw(row, Origin::Implied);
            let has_it = next.rows_of(row.entity, &row.property).iter().any(|other| other.value.reference == Some(to));
            if !has_it && row.entity != to {
                next.push(
                    row.entity,
                    &row.property,
                    Value { reference: Some(to), ..row.value.clone() },
                    Origin::Implied,
                );
            }
        }
        let next = next.settled(holders).await?;
        for child in rows.iter().filter(|row| row.property == "_parent") {
            self.refuse_as_parent(to, child.entity).await?;
            next.check_move(self, child.entity).await?;
        }
        *self = next;
        Ok(())
    }

    /// The id of a property's definition, on which the caller has this right.
    #[doc(hidden)]
    pub async fn require_definition(&self, type_name: &str, property: &str, right: Right) -> Result<Id> {
        let entity_type = self.entity_type(type_name)?;
        let id = entity_type
            .definition(property)
            .and_then(|own| own.id())
            .ok_or_else(|| entity_type.no_such_property(property))?;
        self.refuse_system(id)?;
        self.require(id, right).await.map(|_| id)
    }
}
