//! The table that says when entities were added and edited. A model is told of it only when it has missed such a time.

use crate::{Column, Role, Schema, Stored, Table, fold};
use abiline_engine::Kind;
use abiline_query::CHANGES;

use super::layout::column;

pub fn add_changes(schema: &mut Schema) {
    if schema.is_external || schema.named(CHANGES).is_some() {
        return;
    }
    let stored = |table: &Table| Stored {
        text: table.name.clone(),
        folded: fold(&table.name),
        translations: table.aliases.clone(),
    };
    let names = schema.tables.iter().flat_map(|table| &table.columns).filter(|own| own.property == "name");
    let text = |name, property, values: Vec<Stored>| Column {
        seen: values.len(),
        values,
        ..column(name, property, Kind::String, Role::Plain)
    };
    let columns = vec![
        column("id", "_id", Kind::Number, Role::Key),
        text("type", "_type", schema.tables.iter().map(stored).collect()),
        text("name", "name", names.flat_map(|own| own.values.clone()).collect()),
        column("added_at", "_created", Kind::Datetime, Role::Plain),
        column("changed_at", "_changed", Kind::Datetime, Role::Plain),
    ];
    schema.tables.push(Table {
        name: CHANGES.to_owned(),
        titles: Vec::new(),
        aliases: Vec::new(),
        columns,
        is_whole: true,
        info: None,
    });
}
