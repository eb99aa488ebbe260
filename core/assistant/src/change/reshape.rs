//! `ALTER TABLE` on a column that is there: renaming it, dropping it, and changing what it allows.

use abiline_engine::{Kind, say};
use abiline_sql::{Column, words};
use serde_json::{Value as Json, json};

use super::define::identifier;
use super::{Call, Verb};
use crate::check::{self, Finding};
use crate::sql::{NewColumn, Reshaping};
use crate::stop::{Step, Stop};
use crate::work::Work;

const KINDS: [(&str, Kind); 4] =
    [("a text", Kind::String), ("a number", Kind::Number), ("a date", Kind::Date), ("a tick", Kind::Boolean)];
const CHANGES: [(&str, &str); 2] = [
    (
        "Pets should have a weight too |  | What is to be done with the field weight: add it, make it required, make it optional, make it a text or none?",
        "add it",
    ),
    (
        "Kein Besuch mehr ohne Datum |  | What is to be done with the field day: add it, make it required, make it optional, make it a text or none?",
        "make it required",
    ),
];
const REMOVALS: [(&str, &str); 2] = [
    (
        "Le poids n'est plus obligatoire |  | What is to be done with the field weight: remove it, make it optional or none?",
        "make it optional",
    ),
    (
        "Nobody uses the size of pets, away with it |  | What is to be done with the field size: remove it, make it optional or none?",
        "remove it",
    ),
];

impl Work<'_, '_> {
    /// The table, unless the message names one of its rows. Asked about one row, a model may alter the whole table.
    pub(super) fn whole_table(&self, name: &str) -> Step<usize> {
        let table = check::table(&self.schema, name)?;
        let is_a_row = |name: &str| !words(name).iter().all(|word| self.schema.has_word(word));
        match self.hints.entities.iter().find(|(own, name)| *own == table && is_a_row(name)) {
            Some((_, name)) => Err(Finding::OneRow(name.clone()).into()),
            None => Ok(table),
        }
    }

    pub(super) async fn reshape(&mut self, table: &str, changes: Vec<(String, Reshaping)>) -> Step<Vec<Call>> {
        let (table, mut calls) = (self.whole_table(table)?, Vec::new());
        for (name, change) in changes {
            let columns = || self.schema.tables[table].columns.iter().filter(|own| !own.property.starts_with('_'));
            let known = || columns().map(|own| own.name.as_str()).collect::<Vec<_>>().join(", ");
            let column = columns().find(|own| own.name == name || own.property == name);
            let column = column.ok_or_else(|| Finding::NoColumn(name.clone(), known()))?.clone();
            let (verb, mut params) = match change {
                Reshaping::Drop => self.removal(&column).await?,
                Reshaping::Rename(new)
                    if !self.asked.mentions(&new.replace('_', " ")) && !self.asked.mentions(&new) =>
                {
                    return Err(Stop::Say(say!(self.language(), "ask-value", property = "name")));
                }
                Reshaping::Rename(new) => (Verb::RenameColumn, json!({"name": identifier(&new)})),
                Reshaping::Require(mandatory) => (Verb::AlterColumn, json!({"mandatory": mandatory})),
                Reshaping::Redefine(new) => (Verb::AlterColumn, self.differences(&column, new).await?),
            };
            (params["type"], params["property"]) = (json!(self.schema.tables[table].name), json!(column.property));
            calls.push((self.operation(verb)?, params));
        }
        Ok(calls)
    }

    /// Told that a value is no longer needed, a model may drop its column, so it is asked again.
    async fn removal(&mut self, column: &Column) -> Step<(Verb, Json)> {
        let question = format!("What is to be done with the field {}", column.property);
        match self.pick(&REMOVALS, &question, &["remove it", "make it optional"]).await? {
            Some(0) => Ok((Verb::DropColumn, json!({}))),
            Some(_) => Ok((Verb::AlterColumn, json!({"mandatory": false}))),
            None => Err(Stop::Lost),
        }
    }

    /// A model writes a kind and NOT NULL from habit, or leaves them out, so it is asked what the message wants.
    async fn differences(&mut self, old: &Column, new: NewColumn) -> Step<Json> {
        let (name, mut params) = (&old.property, serde_json::Map::new());
        let mut ways = vec![
            ("add it".to_owned(), None),
            ("make it required".to_owned(), Some(("mandatory", json!(true)))),
            ("make it optional".to_owned(), Some(("mandatory", json!(false)))),
        ];
        // The kind that it has is offered too, or else the model would pick the nearest other.
        let change = |kind: Kind| (kind.field() != old.kind.field()).then(|| ("kind", json!(kind)));
        ways.extend(KINDS.map(|(word, kind)| (format!("make it {word}"), change(kind))));
        let names: Vec<&String> = ways.iter().map(|(words, _)| words).collect();
        let picked = self.pick(&CHANGES, &format!("What is to be done with the field {name}"), &names).await?;
        params.extend(picked.and_then(|at| ways[at].1.clone()).map(|(field, value)| (field.to_owned(), value)));
        if new.is_list
            && !old.is_list
            && self.agrees(&format!("Does that mean that {name} holds several values?")).await?
        {
            params.insert("list".into(), true.into());
        }
        let is_known = |value: &String| old.allowed.contains(value) || old.values.iter().any(|own| own.text == *value);
        let spelt = |value: &String| if is_known(value) { Some(value.clone()) } else { self.asked.spelling_of(value) };
        let allowed: Vec<String> = new.allowed.iter().filter_map(spelt).collect();
        let is_asked_for = allowed.len() > 1 && allowed.iter().any(|value| self.asked.mentions(value));
        params.extend(is_asked_for.then(|| ("set".into(), json!(allowed))));
        if params.is_empty() { Err(Finding::Exists(name.clone()).into()) } else { Ok(params.into()) }
    }
}
