//! A type's entities as a file, in a form that an import reads back.

use std::collections::BTreeSet;
use std::io::Write;

use abiline_assistant::Workspace;
use abiline_engine::internal::{Language, ServerDraft};
use abiline_engine::{Id, Query, View};
use abiline_sheets::{Cell, Format, Writer};
use jiff::tz::TimeZone;
use tokio::runtime::Handle;

use crate::columns::{ID, PARENT, VERSION, cell_of, definitions, heading, values_of};
use crate::error::{Error, Result};
use crate::imports::SCAN_TIME;
use crate::member::Member;
use crate::row_version::{RowVersion, column_tag};

/// How many entities of a sorted export are fetched at a time.
const BATCH: usize = 1_000;

struct Column {
    heading: String,
    property: String,
    /// A multilingual property has a column for each language that is in use.
    language: Option<Option<String>>,
    is_list: bool,
    /// For a row's version, unless an import would not write the column.
    tag: Option<String>,
}

/// It is known to be possible, and nothing of it is written yet.
pub struct Export {
    reader: ServerDraft,
    type_name: String,
    query: Query,
    /// If the query sorts, all that it finds.
    order: Option<Vec<Id>>,
    /// Those before the version and the id.
    columns: Vec<Column>,
    zone: TimeZone,
}

impl Export {
    /// With a filter, only the entities that this query string of `GET /entity` finds, in its order.
    pub async fn of_type(
        member: &Member,
        type_name: &str,
        filter: Option<&str>,
        language: Language,
        zone: TimeZone,
    ) -> Result<Self> {
        member.database.require_current().await?;
        let reader = member.reader().await?.frozen().await?;
        let entity_type = reader.entity_type(type_name).map_err(|error| Error::not_found(error.to_string()))?;
        let mut query = Query::parse(filter.unwrap_or_default())?.filter("_type.string", type_name)?;
        let translated: Vec<&String> =
            definitions(entity_type).filter(|own| own.multilingual).map(|own| &own.name).collect();
        let mut paths: Vec<String> = translated.iter().map(|name| format!("{name}.language")).collect();
        paths.push(format!("{PARENT}.entity_type"));
        // A whole property is read, since MongoDB refuses a path beside a part of it.
        for (property, _) in query.sort.iter().filter_map(|key| key.field.as_ref()) {
            paths.retain(|path| path.split('.').next() != Some(property));
            paths.push(property.clone());
        }
        let (mut languages, mut has_parents, mut unsorted) = (BTreeSet::new(), false, Vec::new());
        let mut see = |entity: &View| {
            has_parents |= !values_of(entity, PARENT, None).is_empty();
            for &name in &translated {
                languages.extend(entity.values(name).iter().map(|value| (name, value.language.clone())));
            }
        };
        let mut batches = reader.scan(std::slice::from_ref(&query), &paths, SCAN_TIME);
        while let Some(batch) = batches.next().await? {
            batch.iter().for_each(&mut see);
            unsorted.extend(batch.into_iter().filter(|_| !query.sort.is_empty()));
        }
        (query.skip, query.limit) = (0, usize::MAX);
        let sorted = query.page(unsorted);
        let order = (!query.sort.is_empty()).then(|| sorted.iter().map(View::id).collect());

        let mut columns = Vec::new();
        for definition in definitions(entity_type) {
            let (label, name) = (heading(entity_type, definition, language), &definition.name);
            let codes: Vec<_> =
                languages.iter().filter(|(own, _)| *own == name).map(|(_, code)| Some(code.clone())).collect();
            for language in if codes.is_empty() { vec![None] } else { codes } {
                let code = language.clone().flatten();
                columns.push(Column {
                    heading: code.as_ref().map_or_else(|| label.clone(), |code| format!("{label} ({code})")),
                    tag: definition.is_writable().then(|| column_tag(Some(entity_type), name, code.as_deref())),
                    property: name.clone(),
                    is_list: definition.list,
                    language,
                });
            }
        }
        let (heading, property, tag) = (PARENT.to_owned(), PARENT.to_owned(), Some(column_tag(None, PARENT, None)));
        columns.extend(has_parents.then_some(Column { heading, property, language: None, is_list: false, tag }));
        Ok(Self { type_name: type_name.to_owned(), query, order, columns, zone, reader })
    }

    /// Only these properties, in this order, with commas between them.
    pub fn narrowed(mut self, properties: Option<&str>) -> Self {
        if let Some(wanted) = properties {
            let place = |column: &Column| wanted.split(',').position(|name| name.trim() == column.property);
            self.columns.retain(|column| place(column).is_some());
            self.columns.sort_by_key(place);
        }
        self
    }

    /// On a thread of its own, which waits whenever `out` does.
    pub async fn write(self, format: Format, out: impl Write + Send + 'static) -> Result<()> {
        let runtime = Handle::current();
        let write = move || {
            let headings = self.columns.iter().map(|column| column.heading.as_str()).chain([VERSION, ID]);
            let mut writer =
                Writer::new(format, out, &self.type_name, &headings.map(String::from).collect::<Vec<_>>())?;
            // `out` may wait on the runtime itself, so it is not written to from inside `block_on`.
            if let Some(order) = &self.order {
                for ids in order.chunks(BATCH) {
                    let views = runtime.block_on(self.reader.trial().views(ids))?;
                    ids.iter().filter_map(|id| views.get(id)).try_for_each(|entity| writer.write(&self.row(entity)))?;
                }
                return Ok(writer.finish()?);
            }
            let paths: BTreeSet<String> = self.columns.iter().map(|column| column.property.clone()).collect();
            let mut batches = self.reader.scan(std::slice::from_ref(&self.query), &Vec::from_iter(paths), SCAN_TIME);
            while let Some(batch) = runtime.block_on(batches.next())? {
                batch.iter().try_for_each(|entity| writer.write(&self.row(entity)))?;
            }
            Ok(writer.finish()?)
        };
        tokio::task::spawn_blocking(write).await.map_err(Error::internal)?
    }

    fn row(&self, entity: &View) -> Vec<Cell> {
        let (mut cells, mut version) = (Vec::new(), RowVersion::new(entity.id(), &self.zone));
        for Column { property, language, is_list, tag, .. } in &self.columns {
            let cell =
                cell_of(&values_of(entity, property, language.as_ref().map(Option::as_deref)), *is_list, &self.zone);
            tag.iter().for_each(|tag| version.add(tag, &cell));
            cells.push(cell);
        }
        cells.extend([version.to_cell(), Cell::of_text(&entity.id().to_string())]);
        cells
    }
}
