//! Carrying stored SQL along when a type or a property gets another name.

use std::collections::{BTreeSet, HashSet};

use super::{Draft, Origin};
use crate::catalogue::{CONDITION, Named, Renaming, TypeCondition, sql_words};
use crate::error::{Problem, Result};
use crate::model::{Id, Value};
use crate::snapshot::SavedStatement;

impl Draft {
    async fn saved_statements(&self) -> Result<Vec<SavedStatement>> {
        let current = |saved: SavedStatement| self.state.statements.get(&saved.id).cloned().unwrap_or(saved);
        Ok(self.base.snapshot.saved_statements().await?.into_iter().map(current).collect())
    }

    /// Only an administrator learns which they are.
    fn titles<'a>(&self, statements: impl Iterator<Item = &'a SavedStatement>) -> Vec<String> {
        let title = |saved: &SavedStatement| match self.is_administrator() {
            true => saved.title.clone(),
            false => "a term, a published API or a saved question".to_owned(),
        };
        statements.map(title).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The terms, metrics, examples, published APIs and saved questions whose SQL has these names.
    pub async fn statements_naming(&self, named: Named<'_>) -> Result<Vec<String>> {
        let names_it = |saved: &&SavedStatement| {
            let has = |name: &str| {
                sql_words(&saved.sql).chain(saved.entity_type.as_deref()).any(|word| word.eq_ignore_ascii_case(name))
            };
            has(named.entity_type) && named.property.is_none_or(has)
        };
        Ok(self.titles(self.saved_statements().await?.iter().filter(names_it)))
    }

    /// Has the stored SQL use the names that have changed since `before`, or refuses with what cannot.
    pub(crate) async fn carry_statements(&mut self, before: &Self) -> Result<()> {
        let catalogue = std::sync::Arc::clone(&self.state.catalogue);
        let Some(renaming) = Renaming::between(&before.state.catalogue, &catalogue) else { return Ok(()) };
        let mut stuck = Vec::new();
        for saved in self.saved_statements().await? {
            let entity_type =
                saved.entity_type.as_deref().map(|name| renaming.of_type(name).unwrap_or(name).to_owned());
            match renaming.apply(&saved.sql, saved.entity_type.as_deref()) {
                Some(sql) if sql == saved.sql && entity_type == saved.entity_type => {}
                Some(sql) => {
                    _ = self.state.statements.insert(saved.id.clone(), SavedStatement { sql, entity_type, ..saved })
                }
                // Nobody else could mend it, so it would stand in the way for good.
                None if saved.is_private => {}
                None => stuck.push(saved),
            }
        }
        if !stuck.is_empty() {
            let message =
                format!("The new name cannot be put into the SQL of {:.1000}", self.titles(stuck.iter()).join(", "));
            return Err(Problem::new("breaks_statement", message, "simplify or remove that first").into());
        }
        self.carry_conditions(before, &renaming).await
    }

    /// One that cannot be carried is left for the rules to refuse.
    async fn carry_conditions(&mut self, before: &Self, renaming: &Renaming<'_>) -> Result<()> {
        let types = before.state.catalogue.types().filter(|own| own.conditions().next().is_some());
        let types: Vec<(Id, &str)> = types.map(|own| (own.id, own.name.as_str())).collect();
        self.load_for_writing(&types.iter().map(|(id, _)| *id).collect::<Vec<_>>()).await?;
        // What an undo has just put back has the right names already.
        let fresh: HashSet<Id> = self.journal_since(before).map(|entry| entry.row.id).collect();
        let mut edited = Vec::new();
        for (id, name) in types {
            for row in self.rows_of(id, CONDITION).into_iter().filter(|row| !fresh.contains(&row.id)) {
                let old = TypeCondition::read(row.value.string.as_deref().unwrap_or_default());
                if let Some(sql) = renaming.apply(old.sql, Some(name)).filter(|sql| sql != old.sql) {
                    self.withdraw(&row, Origin::Implied);
                    self.push(
                        id,
                        CONDITION,
                        Value::from(TypeCondition { sql: &sql, ..old }.to_string()),
                        Origin::Implied,
                    );
                    edited.push(id);
                }
            }
        }
        self.settle(edited, &[]).await
    }
}
