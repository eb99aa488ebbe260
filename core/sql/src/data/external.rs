//! How an outside database's tables become those that a model sees: with plain names, one key each, and sampled values.

use std::collections::HashSet;
use std::time::Duration;

use crate::{Column, Place, Role, Schema, Stored, Table, fold, words};
use abiline_engine::internal::unless_refused;
use abiline_engine::{Kind, Result};
use abiline_query::{ColumnInfo, Dialect, Source, Sql, TableInfo};
use jiff::civil::Date;
use serde_json::Value as Json;

use super::layout::{MAX_TARGETS, column, find_links, is_named_after, key_stem};
use super::sample::{MAX_VALUE_BYTES, PER_LOOKUP, SAMPLE_ROWS};

/// For what only helps the model. A slow view, or a column with no index, is done without.
const HINT_TIME: Duration = Duration::from_secs(1);

pub struct External<'a> {
    pub source: &'a dyn Source,
    pub sql: Sql,
}

/// A small model gets a name in quotes wrong, so it is given one that needs none.
fn plain_name(name: &str) -> String {
    Some(words(name).join("_")).filter(|plain| !plain.is_empty()).unwrap_or_else(|| "unnamed".to_owned())
}

/// Without its schema, unless another table has that name too.
pub(super) fn table_name(table: &TableInfo, all: &[TableInfo]) -> String {
    let is_unique =
        |own: &&String| table.name == **own || all.iter().filter(|other| other.path.last() == Some(own)).count() == 1;
    plain_name(table.path.last().filter(is_unique).unwrap_or(&table.name))
}

/// Nobody names bytes, and JSON is too long to show.
fn is_sampled(column: &ColumnInfo) -> bool {
    let declared = column.declared.to_lowercase();
    !["blob", "bytea", "binary", "json", "geom", "vector"].iter().any(|word| declared.contains(word))
}

/// Adds these cells to the values that it knows.
fn learn_cells<'c>(column: &mut Column, cells: impl Iterator<Item = &'c Json>) {
    let mut known: HashSet<String> = column.values.iter().map(|value| value.text.clone()).collect();
    known.reserve(cells.size_hint().0);
    let mut learn = |text: &str| {
        column.seen += 1;
        if text.len() <= MAX_VALUE_BYTES && !known.contains(text) {
            known.insert(text.to_owned());
            column.values.push(Stored { folded: fold(text), text: text.to_owned(), translations: Vec::new() });
        }
    };
    for cell in cells {
        match cell {
            Json::Null => {}
            Json::String(list) if column.is_list => match serde_json::from_str::<Vec<String>>(list) {
                Ok(items) => items.iter().for_each(|item| learn(item)),
                Err(_) => learn(list),
            },
            Json::String(text) => learn(text),
            other => learn(&abiline_query::Table::text(other)),
        }
    }
}

/// SQLite lets a column hold anything, whatever it is declared as.
fn evident_kind(column: &Column, declared: Option<Kind>) -> Kind {
    let all = |test: fn(&str) -> bool| column.values.iter().all(|value| test(&value.text));
    let (are_numbers, are_days) = (
        all(|text| text.parse::<f64>().is_ok()),
        all(|text| text.get(..10).is_some_and(|day| day.parse::<Date>().is_ok())),
    );
    match declared {
        Some(Kind::Date) if are_days && !all(|text| text.len() == 10) => Kind::Datetime,
        Some(Kind::Date | Kind::Datetime) if !are_days => {
            if are_numbers {
                Kind::Number
            } else {
                Kind::String
            }
        }
        Some(Kind::Boolean) if !are_numbers => Kind::String,
        None if are_numbers && column.seen > 0 => Kind::Number,
        declared => declared.unwrap_or(Kind::String),
    }
}

impl External<'_> {
    fn for_hints(&self) -> Sql {
        Sql { time_limit: self.sql.time_limit.min(HINT_TIME), ..self.sql.clone() }
    }

    /// These tables, and some that they refer to.
    pub(super) async fn schema(&self, picked: &[&TableInfo]) -> Result<Schema> {
        let all = self.source.tables();
        let targets = picked.iter().flat_map(|table| &table.columns).filter_map(|column| column.references.as_ref());
        let wanted: HashSet<&String> = targets.map(|(table, _)| table).collect();
        let is_target =
            |table: &&TableInfo| wanted.contains(&table.name) && picked.iter().all(|own| own.name != table.name);
        let mut schema =
            Schema { tables: Vec::new(), dialect: self.source.dialect(), is_external: true, ..Schema::default() };
        let shown: Vec<&TableInfo> =
            picked.iter().copied().chain(all.iter().filter(is_target).take(MAX_TARGETS)).collect();
        for info in shown {
            let mut table = self.table(info, &all).await?;
            while schema.tables.iter().any(|other| other.name == table.name) {
                table.name += "_2";
            }
            schema.tables.push(table);
        }
        find_links(&mut schema);
        follow_foreign_keys(&mut schema);
        Ok(schema)
    }

    async fn table(&self, info: &TableInfo, all: &[TableInfo]) -> Result<Table> {
        let sampled: Vec<&ColumnInfo> = info.columns.iter().filter(|column| is_sampled(column)).collect();
        let sample = unless_refused(self.source.sample(&self.for_hints(), info, &sampled, SAMPLE_ROWS).await)?;
        let is_whole = sample.as_ref().is_some_and(|sample| sample.rows.len() < SAMPLE_ROWS && !sample.truncated);
        let rows = sample.map(|sample| sample.rows).unwrap_or_default();
        let mut table = Table {
            name: table_name(info, all),
            titles: Vec::new(),
            aliases: Vec::new(),
            columns: Vec::new(),
            is_whole,
            info: Some(info.clone()),
        };
        for stored in &info.columns {
            let mut own =
                column(&plain_name(&stored.name), &stored.name, stored.kind.unwrap_or(Kind::String), Role::Plain);
            (own.is_list, own.is_writable, own.allowed) = (stored.is_list, false, stored.allowed.clone());
            if let Some(place) = sampled.iter().position(|other| other.name == stored.name) {
                learn_cells(&mut own, rows.iter().map(|row| &row[place]));
            }
            if self.source.dialect() == Dialect::Sqlite {
                own.kind = evident_kind(&own, stored.kind);
            }
            table.add(own);
        }
        let key = match key_of(info, &table, rows.len(), all) {
            Some(place) => Column { role: Role::Key, ..table.columns.remove(place) },
            None => {
                let is_taken = table.columns.iter().any(|own| own.name == "id");
                column(if is_taken { "row_id" } else { "id" }, "_id", Kind::Number, Role::Key)
            }
        };
        table.columns.insert(0, key);
        Ok(table)
    }

    /// Adds the values of a column that meet a condition, which is given the column as text.
    async fn learn(
        &self,
        sql: &Sql,
        schema: &mut Schema,
        place: Place,
        condition: impl Fn(&str) -> String,
    ) -> Result<()> {
        let (dialect, table) = (self.source.dialect(), &mut schema.tables[place.0]);
        let column = &mut table.columns[place.1];
        let Some((info, stored)) = table.info.as_ref().and_then(|info| Some((info, info.column(&column.property)?)))
        else {
            return Ok(());
        };
        let (name, mut from) = (dialect.identifier(&stored.name), info.in_sql(dialect));
        let text = match stored.kind {
            _ if stored.is_list => {
                from += &format!(", unnest({name}) item(value)");
                "item.value".to_owned()
            }
            Some(Kind::String) => name,
            _ => dialect.as_text(&name),
        };
        let statement = format!("SELECT DISTINCT {text} FROM {from} WHERE {} LIMIT {PER_LOOKUP}", condition(&text));
        if let Some(found) = unless_refused(sql.run(self.source, &statement).await)? {
            learn_cells(column, found.rows.iter().map(|row| &row[0]));
        }
        Ok(())
    }

    pub(super) async fn look_up_names(&self, schema: &mut Schema, names: &[String]) -> Result<()> {
        let names: Vec<String> = names.iter().map(|name| self.source.dialect().literal(name)).collect();
        let is_wanted =
            |&(table, at): &Place| !schema.tables[table].is_whole && schema.tables[table].labels().contains(&at);
        for place in schema.places().filter(is_wanted).collect::<Vec<_>>() {
            self.learn(&self.for_hints(), schema, place, |column| format!("{column} IN ({})", names.join(", ")))
                .await?;
        }
        Ok(())
    }

    pub(super) async fn look_up_value(&self, schema: &mut Schema, place: Place, text: &str) -> Result<()> {
        let (dialect, folded) = (self.source.dialect(), fold(text));
        let pattern = text.trim().replace('!', "!!").replace('%', "!%").replace('_', "!_");
        let (exact, trimmed) = (dialect.literal(text), dialect.literal(text.trim()));
        let conditions: [&(dyn Fn(&str) -> String + Sync); 3] = [
            &|column| format!("{column} = {exact}"),
            &|column| format!("lower(trim({column})) = lower({trimmed})"),
            &|column| format!("lower({column}) LIKE lower({}) ESCAPE '!'", dialect.literal(&format!("%{pattern}%"))),
        ];
        for (step, condition) in conditions.into_iter().enumerate() {
            // "Münster" in the sample does not rule out a "Munster" past it.
            let is_known =
                schema.column(place).values.iter().any(|own| own.text == text || step > 0 && own.folded == folded);
            if schema.tables[place.0].is_whole || is_known {
                break;
            }
            self.learn(&self.sql, schema, place, condition).await?;
        }
        Ok(())
    }
}

/// The one column that tells a table's rows apart. One that refers to another table stays a link to that.
fn key_of(info: &TableInfo, table: &Table, rows: usize, all: &[TableInfo]) -> Option<usize> {
    let find = |is_it: &dyn Fn(usize, &ColumnInfo) -> bool| {
        info.columns.iter().enumerate().position(|(place, own)| own.references.is_none() && is_it(place, own))
    };
    let declared = info.columns.iter().filter(|own| own.is_key).count();
    let references = || all.iter().flat_map(|other| &other.columns).filter_map(|own| own.references.as_ref());
    let is_unique = |own: &Column| rows > 0 && [own.seen, own.values.len()] == [rows; 2];
    let is_referred_to = |own: &ColumnInfo| references().any(|(to, name)| *to == info.name && *name == own.name);
    let is_named_so = |place: usize| {
        let is_anothers = |stem: &str| all.iter().any(|other| is_named_after(&table_name(other, all), stem));
        key_stem(&table.columns[place].name).is_some_and(|stem| {
            is_named_after(&table.name, stem) || !is_anothers(stem) && (place == 0 || table.name.starts_with(stem))
        })
    };
    find(&|_, own| own.is_key && declared == 1)
        .or_else(|| find(&|place, own| is_referred_to(own) && is_unique(&table.columns[place])))
        .or_else(|| find(&|place, _| declared == 0 && is_named_so(place) && is_unique(&table.columns[place])))
}

fn follow_foreign_keys(schema: &mut Schema) {
    let referred_to = |schema: &Schema, place: Place| {
        let (table, column) =
            schema.tables[place.0].info.as_ref()?.column(&schema.column(place).property)?.references.as_ref()?;
        let table = schema.named(table)?;
        Some((table, schema.tables[table].columns.iter().position(|own| own.property == *column)?))
    };
    for place in schema.places().collect::<Vec<_>>() {
        // Where a table's key refers to another's, a reference to the one holds keys of the other too.
        let chain = std::iter::successors(referred_to(schema, place), |&next| referred_to(schema, next));
        if let Some((target, _)) = chain.take(MAX_TARGETS).find(|&(_, column)| column == 0) {
            schema.tables[place.0].columns[place.1].role = Role::Link(target);
        }
    }
}
