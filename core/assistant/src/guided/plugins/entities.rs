//! The entities that a call is about: by their own names, or by those of what they refer to.

use std::collections::BTreeSet;

use abiline_engine::internal::ServerDraft;
use abiline_engine::{Id, Query, View, say};
use abiline_sql::words;
use serde_json::Value as Json;

use crate::asked::has_like;
use crate::dialogue::MAX_CHOICES;
use crate::guided::ground::{Grounds, Source, ask_which, identify, table_of};
use crate::guided::whole::names_of;
use crate::stop::Step;

/// How a model names the person who asks.
const ME: &str = "me";
const PERSON: &str = "person";
/// Of the entities that refer to what a message names, only so many are read.
const MAX_RELATED: usize = 200;

#[derive(Clone, Copy)]
pub(crate) struct Finder<'a> {
    pub grounds: &'a Grounds<'a>,
    pub reader: &'a ServerDraft,
}

impl Finder<'_> {
    /// That of a parameter which is named after it, perhaps with an `s`, or names it in its schema.
    pub fn table_for(&self, key: &str, schema: &Json) -> Option<usize> {
        let names = [schema["x-abiline-type"].as_str(), Some(key), key.strip_suffix('s')];
        names.into_iter().flatten().find_map(|name| self.grounds.table(name))
    }

    fn targets(&self, table: usize) -> impl Iterator<Item = (&str, usize)> {
        self.grounds.schema.tables[table].columns.iter().filter_map(|own| Some((own.property.as_str(), own.target()?)))
    }

    /// What the person has said of the names of a table's rows, and of the rows that those refer to. Left free, a model
    /// takes a name from its examples.
    pub fn said_names(&self, table: usize) -> Option<Vec<String>> {
        let (schema, requests) = (&self.grounds.schema, &self.grounds.asked.requests);
        let tables: Vec<usize> = [table].into_iter().chain(self.targets(table).map(|(_, target)| target)).collect();
        let labels =
            tables.iter().flat_map(|&own| schema.tables[own].labels().into_iter().map(move |column| (own, column)));
        let part = |name: &str| {
            let is_said = |part: &&str| !words(part).is_empty() && has_like(requests, part);
            name.split_whitespace().filter(is_said).collect::<Vec<_>>().join(" ")
        };
        let mut parts: BTreeSet<String> =
            labels.flat_map(|place| &schema.column(place).values).map(|name| part(&name.text)).collect();
        parts.remove("");
        if !(1..=MAX_CHOICES).contains(&parts.len()) {
            return None;
        }
        parts.extend((schema.tables[table].name == PERSON).then(|| ME.to_owned()));
        Some(parts.into_iter().collect())
    }

    /// Those that the person has named so. There is at least one.
    async fn named(&self, table: usize, name: &str) -> Step<Vec<View>> {
        let (grounds, own) = (self.grounds, &self.grounds.schema.tables[table]);
        if let Some(caller) = self.reader.caller().filter(|_| name == ME && own.name == PERSON) {
            return Ok(vec![self.reader.entity(caller).await?]);
        }
        let unsure =
            || grounds.give_up(say!(grounds.language, "cause-unsure-rows", table = own.label(grounds.language)));
        let (name, source) = identify(grounds, table, name)?;
        let label = own.labels().first().copied().filter(|_| source != Source::Nowhere).ok_or_else(unsure)?;
        let query = Query::of_type(&own.name).filter(&format!("{}.string.eq", own.columns[label].property), &name)?;
        let found = self.reader.find(&query.limit(MAX_CHOICES)).await?.entities;
        if found.is_empty() { Err(unsure()) } else { Ok(found) }
    }

    pub fn only(&self, found: &[View]) -> Step<Id> {
        if let [only] = found { Ok(only.id()) } else { Err(ask_which(self.grounds, names_of(found))) }
    }

    pub async fn entity(&self, table: usize, name: &str) -> Step<Id> {
        self.only(&self.named(table, name).await?)
    }

    /// Those of that name. Where the name is of something that they refer to, as a customer's is for a hire, it is those
    /// that refer to all that the message names.
    pub async fn candidates(&self, table: usize, name: &str) -> Step<Vec<View>> {
        let grounds = self.grounds;
        let target =
            table_of(grounds, &[name]).filter(|&own| own != table && self.targets(table).any(|(_, to)| to == own));
        let Some(target) = target else { return self.named(table, name).await };
        let mut named = vec![(target, self.entity(target, name).await?)];
        for (other, name) in
            grounds.hints.entities.iter().filter(|(own, _)| self.targets(table).any(|(_, to)| to == *own))
        {
            named.push((*other, self.entity(*other, name).await?));
        }
        let (own, mut found) = (&grounds.schema.tables[table], Vec::<View>::new());
        for (property, _) in self.targets(table).filter(|(_, to)| *to == target) {
            let query = Query::of_type(&own.name).filter(&format!("{property}.reference"), &named[0].1.to_string())?;
            let page = self.reader.find(&query.limit(MAX_RELATED)).await?;
            if page.count as usize > MAX_RELATED {
                return Err(ask_which(grounds, names_of(&page.entities)));
            }
            let is_new = |entity: &View| found.iter().all(|known| known.id() != entity.id());
            found.extend(Vec::from_iter(page.entities.into_iter().filter(is_new)));
        }
        let refers_to =
            |entity: &View, id| entity.properties().flat_map(|(_, values)| values).any(|own| own.reference == Some(id));
        found.retain(|entity| named.iter().all(|(_, id)| refers_to(entity, *id)));
        let none = || {
            grounds.give_up(say!(grounds.language, "cause-no-value", text = name, column = own.label(grounds.language)))
        };
        if found.is_empty() { Err(none()) } else { Ok(found) }
    }
}
