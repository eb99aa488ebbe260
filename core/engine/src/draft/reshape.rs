//! Changes that must reach all of something or none of it: a property's values, the mentions of a name, the references to an
//! entity. Each is refused unless the caller may edit all that it reaches, hidden or not.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::edit::{entered, refuse_protected};
use super::parts::weight_of;
use super::reach::not_editor_of;
use super::{Draft, Edit, Origin};
use crate::catalogue::Named;
use crate::digest::Fingerprint;
use crate::error::{Error, Result};
use crate::model::{Id, Right, Row, Value, View};
use crate::query::Query;

impl Draft {
    /// Loads them for writing, and returns those that have rows.
    async fn require_editor_of_all(&self, mut entities: Vec<Id>, what: &str) -> Result<Vec<Id>> {
        self.load_for_writing(&entities).await?;
        entities.retain(|&id| !self.is_foreign(id));
        let is_allowed = entities.iter().all(|&id| self.view_with(id, Right::Editor).is_ok());
        if is_allowed { Ok(entities) } else { Err(not_editor_of(what)) }
    }

    /// Gives every entity that the caller finds by the query these values, in place of those that their properties have.
    pub async fn set_where(&mut self, query: &Query, values: &[(&str, Value)]) -> Result<()> {
        values.iter().try_for_each(|(property, _)| refuse_protected(property))?;
        let entities = match self.given_part() {
            Some(part) => part,
            None => {
                let (mut found, mut refused, mut replaced) = (Vec::new(), None, Fingerprint::default());
                let properties: BTreeSet<&str> = values.iter().map(|(property, _)| *property).collect();
                let paths: Vec<&str> = properties.iter().copied().chain(["_editor.reference"]).collect();
                let see = |view: &View| {
                    found.push(view.id());
                    properties.iter().for_each(|property| replaced.add(view, property));
                    refused = refused.or((view.right() < Some(Right::Editor)).then_some(view.id()));
                    Ok(())
                };
                self.note_search(self.caller, query);
                self.visit(self.caller, std::slice::from_ref(query), &paths, see).await?;
                if let Some(id) = refused {
                    self.require(id, Right::Editor).await?;
                }
                found.sort();
                let weight = weight_of(values.iter().map(|(_, value)| value));
                self.share_of(found, replaced, |_| weight)?
            }
        };
        self.require_room(
            entities.len() * values.iter().flat_map(|(_, own)| &own.string).map(String::len).sum::<usize>(),
        )?;
        let edit = |id| values.iter().fold(Edit::new(id), |edit, (property, value)| edit.set(property, value.clone()));
        self.edit_all(entities.into_iter().map(edit).collect()).await?;
        self.end_part()
    }

    /// Stores each of a property's values under `name`, as `rewrite` gives it, and drops one for which that gives nothing.
    pub async fn rewrite_values(
        &mut self,
        type_name: &str,
        property: &str,
        name: &str,
        rewrite: impl Fn(&Value) -> Result<Option<Value>>,
    ) -> Result<()> {
        [property, name].into_iter().try_for_each(refuse_protected)?;
        let named = |view: &View, error: Error| Error::invalid(format!("\"{}\": {error}", view.name()));
        let entities = match self.given_part() {
            Some(part) => part,
            None => {
                let (mut heavy, mut replaced) = (HashMap::new(), Fingerprint::default());
                let fits = |view: &View| {
                    replaced.add(view, property);
                    heavy.extend(Some((view.id(), weight_of(view.values(property)))).filter(|(_, weight)| *weight > 1));
                    view.values(property).iter().try_for_each(|own| rewrite(own).map(drop)).map_err(|e| named(view, e))
                };
                let all = self.with_values(type_name, property, fits).await?;
                self.share_of(all, replaced, |id| heavy.get(&id).copied().unwrap_or(1))?
            }
        };
        let entities = self.require_editor_of_all(entities, "every entity that has a value for it").await?;
        let mut next = self.fork();
        for &id in &entities {
            let view = self.view(id)?;
            for row in self.rows_of(id, property) {
                let shown = view.values(property).iter().find(|value| value.id == Some(row.id)).unwrap_or(&row.value);
                let new = rewrite(shown).map_err(|error| named(&view, error))?;
                // Only a value that is left as it is may have more than a caller could enter, as a file or a counter has.
                let new = new
                    .map(|new| if new.says_the_same(shown) { Ok(row.value.clone()) } else { entered(name, &new) })
                    .transpose()?;
                if name != property || new.as_ref() != Some(&row.value) {
                    next.withdraw(&row, Origin::Implied);
                    match new {
                        Some(new) if new == row.value => next.push_again(&row, name, Origin::Implied)?,
                        Some(new) => _ = next.push(id, name, new, Origin::Implied),
                        None => {}
                    }
                }
            }
        }
        next.require_room(0)?;
        *self = next.settled(entities).await?;
        self.skip_rebuild_after_parts(self.entity_type(type_name)?.id);
        self.end_part()
    }

    /// Has the formulas and the reference queries that name a type or a property use its new name.
    pub async fn rename_mentions(&mut self, old: Named<'_>, new: &str) -> Result<()> {
        let mentions = self.whole_catalogue().mentions(old, new);
        let definitions = mentions.iter().map(|mention| mention.definition).collect();
        let definitions =
            self.require_editor_of_all(definitions, "the definitions whose formula or query names it").await?;
        let mut next = self.fork();
        for mention in mentions {
            self.refuse_system(mention.definition)?;
            next.replace(mention.definition, mention.setting, Some(mention.renamed.into()));
        }
        *self = next.settled(definitions).await?;
        Ok(())
    }

    /// Whether a formula or a reference query names it. For a rule, so whether or not the caller can see that one.
    pub fn is_mentioned(&self, named: Named<'_>) -> bool {
        !self.whole_catalogue().mentions(named, "?").is_empty()
    }

    pub fn is_read_from_any_type(&self, named: Named<'_>) -> bool {
        self.whole_catalogue().is_read_from_any_type(named)
    }

    /// Points the references to these entities, and their children, at `to`.
    pub async fn repoint(&mut self, from: &[Id], to: Id) -> Result<()> {
        const HOLDERS: &str = "every entity that refers to a duplicate or is under one";
        let holders = match self.given_part() {
            Some(part) => part,
            None => {
                let ids: Vec<String> = from.iter().map(Id::to_string).collect();
                let ids: Vec<&str> = ids.iter().map(String::as_str).collect();
                let by = |path| Query::default().filter_any(path, &ids);
                let queries = [by("_reference.reference.in")?, by("_parent.reference.in")?];
                let mut all = self.reach(&queries, &[], HOLDERS, |_| Ok(())).await?;
                all.retain(|holder| !from.contains(holder));
                self.share_of(all, Fingerprint::default(), |_| 1)?
            }
        };
        let holders = self.require_editor_of_all(holders, HOLDERS).await?;
        let is_moved = |row: &Arc<Row>| {
            row.value.reference.is_some_and(|target| from.contains(&target))
                && (row.property == "_parent" || refuse_protected(&row.property).is_ok())
                && !self.is_role_row(row)
        };
        let rows: Vec<Arc<Row>> = holders.iter().flat_map(|&id| self.rows(id).to_vec()).filter(is_moved).collect();
        self.load([to]).await?;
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
        self.end_part()
    }

    /// The id of a property's definition, on which the caller has this right.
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
