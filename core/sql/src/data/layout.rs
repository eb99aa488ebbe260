//! How types, their samples and the semantic layer become tables.

use std::collections::HashSet;

use crate::{Column, Keys, Role, Schema, Table, words};
use abiline_engine::internal::{ServerDraft, Translation, is_protected};
use abiline_engine::{Catalogue, Definition, EntityType, Kind, Result};
use abiline_query::{Entry, data_types, holds_list, is_usable};
use futures_util::future::try_join_all;

use super::sample::{Sample, learn};

/// How many types are added to those that the model has picked, because those refer to them.
pub(super) const MAX_TARGETS: usize = 8;

fn strings<'t>(labels: impl IntoIterator<Item = &'t Translation>) -> Vec<String> {
    labels.into_iter().map(|label| label.string.clone()).collect()
}

pub(super) fn column(name: &str, property: &str, kind: Kind, role: Role) -> Column {
    Column {
        name: name.to_lowercase(),
        property: property.to_owned(),
        titles: Vec::new(),
        aliases: Vec::new(),
        role,
        kind,
        is_list: false,
        is_writable: property == "_parent",
        is_required: false,
        is_multilingual: false,
        allowed: Vec::new(),
        values: Vec::new(),
        seen: 0,
    }
}

fn defined(name: &str, definition: &Definition, kind: Kind, role: Role) -> Column {
    Column {
        titles: definition.labels.clone(),
        aliases: strings(&definition.labels),
        is_list: holds_list(definition),
        is_writable: definition.is_writable(),
        is_required: definition.mandatory && definition.default.is_none(),
        is_multilingual: definition.multilingual,
        allowed: definition.set.clone(),
        ..column(name, &definition.name, kind, role)
    }
}

/// The tables of `/ai/query`, with nothing but their names.
pub(crate) fn as_stored(catalogue: &Catalogue) -> Schema {
    let table = |own: &EntityType| {
        let plain = own.definitions.iter().map(|each| column(&each.name, &each.name, each.kind, Role::Plain));
        let columns = [column("_id", "_id", Kind::String, Role::Key)].into_iter().chain(plain).collect();
        Table { name: own.name.clone(), titles: Vec::new(), aliases: Vec::new(), columns, is_whole: false, info: None }
    };
    Schema { tables: catalogue.types().map(table).collect(), ..Schema::default() }
}

/// What stands before the ending with which columns of keys are usually named.
pub(super) fn key_stem(name: &str) -> Option<&str> {
    name.strip_suffix("id").or(name.strip_suffix("code")).map(|stem| stem.trim_end_matches('_'))
}

impl Sample<'_> {
    fn definitions(&self) -> impl Iterator<Item = &Definition> {
        self.entity_type.definitions.iter().filter(|each| !is_protected(&each.name) && is_usable(&each.name))
    }

    fn references(&self) -> impl Iterator<Item = (&Definition, String)> {
        let all = self.definitions().filter(|each| each.kind == Kind::Reference && each.formula.is_none());
        let seen = |each: &Definition| self.targets(&each.name).first().map(|&name| name.to_owned());
        all.filter_map(move |each| Some((each, each.target_type().or_else(|| seen(each))?)))
    }

    fn plain_column(&self, definition: &Definition) -> Column {
        let mut values = self.rows.iter().flat_map(|row| row.values(&definition.name)).peekable();
        let kind = match definition.kind {
            Kind::Formula if values.peek().is_some_and(|value| value.date.is_some()) => Kind::Date,
            Kind::Formula if values.peek().is_some_and(|value| value.datetime.is_some()) => Kind::Datetime,
            Kind::Formula if values.peek().is_some() && values.all(|value| value.string.is_none()) => Kind::Number,
            Kind::Formula | Kind::Reference => Kind::String,
            kind => kind,
        };
        let mut own = defined(&definition.name, definition, kind, Role::Plain);
        own.seen = learn(&mut own, &self.rows);
        own
    }

    /// Without its references, which need the other tables' keys.
    fn table(&self, keys: Keys, all: &[Sample<'_>]) -> Table {
        let EntityType { name, labels, plurals, .. } = self.entity_type;
        let plain = self.definitions().filter(|each| each.kind != Kind::Reference || each.formula.is_some());
        let mut columns: Vec<Column> = plain.map(|each| self.plain_column(each)).collect();
        let is_first = |column: &Column| self.definitions().next().is_some_and(|each| each.name == column.property);
        // An imported reference has kept the name of the column whose values it had.
        let is_referred_to = |column: &Column| {
            column.name != "name"
                && all
                    .iter()
                    .flat_map(Sample::references)
                    .any(|(own, target)| own.name == column.property && target == *name)
        };
        let is_key = |column: &Column| {
            (key_stem(&column.name).is_some_and(|stem| is_first(column) || name.starts_with(stem))
                || is_referred_to(column))
                && !column.is_list
                && column.seen > 0
                && [column.seen, column.values.len()] == [self.rows.len(); 2]
        };
        let name_place = columns.iter().position(|own| own.name == "name" && own.is_text() && !own.is_list);
        let own_place = columns.iter().position(is_key).filter(|_| keys != Keys::Ids);
        let key = match own_place.or(name_place.filter(|_| keys == Keys::Names)) {
            Some(place) => Column { role: Role::Key, ..columns.remove(place) },
            None => {
                let is_taken = self.definitions().any(|each| each.name == "id");
                column(if is_taken { "row_id" } else { "id" }, "_id", Kind::Number, Role::Key)
            }
        };
        columns.insert(0, key);
        Table {
            name: name.clone(),
            titles: labels.clone(),
            aliases: strings(labels.iter().chain(plurals)),
            columns,
            is_whole: self.is_whole(),
            info: None,
        }
    }
}

pub(super) async fn of_types(reader: &ServerDraft, types: &[&EntityType], keys: Keys) -> Result<Schema> {
    let mut samples = try_join_all(types.iter().map(|each| Sample::read(reader, each)).collect::<Vec<_>>()).await?;
    let mut wanted: HashSet<String> = samples.iter().flat_map(Sample::references).map(|(_, name)| name).collect();
    wanted.extend(samples.iter().flat_map(|sample| sample.targets("_parent")).map(str::to_owned));
    let mut targets = data_types(reader.catalogue());
    targets.retain(|each| wanted.contains(&each.name) && types.iter().all(|known| known.id != each.id));
    for target in targets.into_iter().take(MAX_TARGETS) {
        samples.push(Sample::read(reader, target).await?);
    }
    let mut schema = Schema {
        tables: samples.iter().map(|sample| sample.table(keys, &samples)).collect(),
        keys,
        ..Schema::default()
    };
    find_links(&mut schema);
    for (table, sample) in samples.iter().enumerate() {
        add_references(&mut schema, table, sample);
    }
    Ok(schema)
}

fn add_references(schema: &mut Schema, table: usize, sample: &Sample<'_>) {
    for (definition, target) in sample.references() {
        let Some(target) = schema.named(&target) else { continue };
        let (name, key) = (&definition.name, schema.tables[target].key());
        let ending = if key.is_text() || key_stem(name).is_some() || *name == key.name { "" } else { "_id" };
        let mut own = defined(&format!("{name}{ending}"), definition, key.kind, Role::Reference(target));
        own.seen = learn(&mut own, &sample.rows);
        schema.tables[table].add(own);
    }
    for name in sample.targets("_parent") {
        let Some(target) = schema.named(name) else { continue };
        let ending = if schema.tables[target].is_keyed_by_name() { "" } else { "_id" };
        let name = format!("{}{ending}", if target == table { "parent" } else { name });
        let mut own = column(&name, "_parent", schema.tables[target].key().kind, Role::Reference(target));
        own.seen = learn(&mut own, &sample.rows);
        schema.tables[table].add(own);
    }
}

/// Finds the columns that are named after another table or its key, and hold its keys.
pub(super) fn find_links(schema: &mut Schema) {
    for place in schema.places().filter(|place| place.1 > 0).collect::<Vec<_>>() {
        let own = schema.column(place);
        let stem = key_stem(&own.name).unwrap_or(&own.name);
        let is_target = |table: &Table| {
            let key = table.key();
            // Small numbers are keys of every table, but codes are seldom found in another by chance.
            let is_code = key.is_text() && key_stem(&own.name).is_some();
            let is_named = own.name == key.name || is_named_after(&table.name, stem) || is_code;
            let keys = || key.values.iter().map(|value| &value.text).collect::<HashSet<_>>();
            let holds_keys = |keys: HashSet<&String>| match table.is_whole {
                true => own.values.iter().filter(|v| keys.contains(&v.text)).count() * 10 >= own.values.len() * 9,
                false => own.values.iter().any(|value| keys.contains(&value.text)),
            };
            is_named
                && !table.is_keyed_by_name()
                && !stem.is_empty()
                && key.kind == own.kind
                && own.seen > 0
                && holds_keys(keys())
        };
        if let Some(target) = (0..schema.tables.len()).find(|&t| t != place.0 && is_target(&schema.tables[t])) {
            schema.tables[place.0].columns[place.1].role = Role::Link(target);
        }
    }
}

/// A term or a metric becomes a column, since a small model uses a name more surely than it copies a formula.
pub(super) fn add_entry(schema: &mut Schema, entry: &Entry) {
    let Some(table) = entry.entity_type().and_then(|name| schema.named(name)) else { return };
    let (kind, role) = match entry {
        Entry::Metric(_) => (Kind::Number, Role::Metric(entry.operand())),
        _ => (Kind::Boolean, Role::Term(entry.operand())),
    };
    let mut own = column(&words(entry.names()[0]).join("_"), "_id", kind, role);
    own.aliases = entry.names().into_iter().map(str::to_owned).collect();
    schema.tables[table].add(own);
}

/// Whether a table has this name, allowing for a plural's ending.
pub(super) fn is_named_after(table: &str, stem: &str) -> bool {
    !stem.is_empty() && table.starts_with(stem) && table.len() <= stem.len() + 2
}
