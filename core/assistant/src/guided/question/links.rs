//! How the entities of one type are tied to those of another.

use abiline_engine::{Definition, EntityType, Kind};
use abiline_query::{holds_list, identifier};

use super::typed::{Output, any_value, looked_up, qualified, yes_or_no};
use crate::guided::subject::is_under;
use crate::guided::values::prefer;
use crate::guided::{Guide, Step};

#[derive(Clone, Copy)]
pub(super) enum Link<'a> {
    /// By a reference of the first type's.
    To(&'a Definition),
    /// By a reference of the other type's.
    From(&'a Definition),
    Parent,
    Children,
}

impl Link<'_> {
    /// That an entity is tied to one of `other`'s which meets all the conditions.
    pub fn condition(self, table: &EntityType, other: &EntityType, conditions: &[String]) -> String {
        let filter = if conditions.is_empty() { String::new() } else { format!(" WHERE {}", conditions.join(" AND ")) };
        let select =
            |column: &str| format!("IN (SELECT {} FROM {}{filter})", identifier(column), identifier(&other.name));
        match self {
            Self::To(definition) => any_value(table, definition, &select("_id")),
            Self::Parent => format!("_parent {}", select("_id")),
            Self::Children => format!("_id {}", select("_parent")),
            Self::From(definition) if holds_list(definition) => {
                let (others, list) = (identifier(&other.name), qualified(other, &definition.name));
                format!("_id IN (SELECT item.value FROM {others}, json_each({list}) AS item{filter})")
            }
            Self::From(definition) => format!("_id {}", select(&definition.name)),
        }
    }

    /// The column that holds the one entity which it leads to, if it leads to one.
    pub fn column(&self) -> Option<&str> {
        match self {
            Self::To(definition) if !holds_list(definition) => Some(&definition.name),
            Self::Parent => Some("_parent"),
            _ => None,
        }
    }
}

impl<'a> Guide<'a, '_> {
    /// The tie between two types. Of several references, one that is named counts.
    pub(super) async fn link(&self, table: &'a EntityType, other: &'a EntityType) -> Step<Option<Link<'a>>> {
        let references = |from: &'a EntityType, to: &'a EntityType| {
            let is_named =
                move |d: &Definition| self.facts.properties(from).iter().any(|mention| mention.what.name == d.name);
            from.definitions
                .iter()
                .filter(move |d| d.target_type().as_ref() == Some(&to.name))
                .map(move |d| (d, is_named(d)))
        };
        let mut links: Vec<(Link, bool)> = (references(table, other).map(|(d, is_named)| (Link::To(d), is_named)))
            .chain(references(other, table).map(|(d, is_named)| (Link::From(d), is_named)))
            .collect();
        prefer(&mut links, |(_, is_named)| *is_named);
        for (child, parent, link) in [(table, other, Link::Parent), (other, table, Link::Children)] {
            if links.is_empty() && self.sample(child).await?.iter().any(|entity| is_under(entity, &parent.name)) {
                return Ok(Some(link));
            }
        }
        Ok(links.first().map(|(link, _)| *link))
    }

    /// The id of the one entity of `other` that a row leads to, directly or through one more type.
    pub(super) async fn reach(&self, table: &'a EntityType, other: &'a EntityType) -> Step<Option<String>> {
        let step =
            async |from, to| Step::Ok(self.link(from, to).await?.and_then(|link| link.column().map(str::to_owned)));
        if let Some(column) = step(table, other).await? {
            return Ok(Some(qualified(table, &column)));
        }
        for between in self.facts.data_types().filter(|each| each.id != table.id && each.id != other.id).take(12) {
            if let Some(first) = step(table, between).await?
                && let Some(second) = step(between, other).await?
            {
                return Ok(Some(looked_up(between, &second, &qualified(table, &first))));
            }
        }
        Ok(None)
    }

    /// The type that a reference points at: the one that it is limited to, or that of some value of it.
    pub(super) async fn target(&self, table: &EntityType, definition: &Definition) -> Step<Option<&'a EntityType>> {
        let name = match definition.target_type() {
            None if definition.kind == Kind::Reference => self
                .sample(table)
                .await?
                .iter()
                .find_map(|entity| entity.values(&definition.name).first()?.entity_type.clone()),
            limited => limited,
        };
        Ok(name.and_then(|name| self.facts.catalogue.named(&name)).filter(|target| target.definition("name").is_some()))
    }

    /// One value as a person reads it: an entity by its name, and a flag as yes or no.
    pub(super) async fn readable(&self, table: &EntityType, definition: &Definition, value: &str) -> Step<String> {
        Ok(match self.target(table, definition).await? {
            Some(target) => looked_up(target, "name", value),
            None if definition.kind == Kind::Boolean => yes_or_no(value, self.facts.language),
            None => value.to_owned(),
        })
    }

    /// A property as one cell.
    pub(super) async fn cell(&self, table: &EntityType, definition: &Definition) -> Step<Output> {
        let column = qualified(table, &definition.name);
        let sql = match holds_list(definition) {
            true => {
                let item = self.readable(table, definition, "item.value").await?;
                format!("(SELECT group_concat({item}, ', ') FROM json_each({column}) AS item)")
            }
            false if definition.kind == Kind::Reference => self.readable(table, definition, &column).await?,
            false => self.readable(table, definition, &identifier(&definition.name)).await?,
        };
        Ok(Output { sql, name: definition.name.clone() })
    }
}
