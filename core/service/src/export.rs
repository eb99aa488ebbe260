//! A type's entities as a file, in a form that an import reads back.

use std::collections::BTreeSet;
use std::io::Write;

use abiline_assistant::Workspace;
use abiline_engine::internal::{Language, ServerDraft};
use abiline_engine::{Query, View};
use abiline_sheets::{Cell, Format, Writer};
use jiff::tz::TimeZone;
use tokio::runtime::Handle;

use crate::columns::{ID, PARENT, cell_of, definitions, heading, values_of};
use crate::error::{Error, Result};
use crate::imports::SCAN_TIME;
use crate::member::Member;

struct Column {
    heading: String,
    property: String,
    /// A multilingual property has a column for each language that is in use.
    language: Option<Option<String>>,
}

/// It is known to be possible, and nothing of it is written yet.
pub struct Export {
    reader: ServerDraft,
    type_name: String,
    query: Query,
    columns: Vec<Column>,
    zone: TimeZone,
}

impl Export {
    /// With a filter, only the entities that this query string of `GET /entity` finds.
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
        let query = Query::parse(filter.unwrap_or_default())?.filter("_type.string", type_name)?;
        let translated: Vec<&String> =
            definitions(entity_type).filter(|own| own.multilingual).map(|own| &own.name).collect();
        let mut paths: Vec<String> = translated.iter().map(|name| format!("{name}.language")).collect();
        paths.push(format!("{PARENT}.entity_type"));
        let (mut languages, mut has_parents) = (BTreeSet::new(), false);
        let mut see = |entity: &View| {
            has_parents |= !values_of(entity, PARENT, None).is_empty();
            for &name in &translated {
                languages.extend(entity.values(name).iter().map(|value| (name, value.language.clone())));
            }
        };
        let mut batches = reader.scan(std::slice::from_ref(&query), &paths, SCAN_TIME);
        while let Some(batch) = batches.next().await? {
            batch.iter().for_each(&mut see);
        }

        let plain = |heading: &str, property: &str| Column {
            heading: heading.to_owned(),
            property: property.to_owned(),
            language: None,
        };
        let mut columns = Vec::new();
        for definition in definitions(entity_type) {
            let (label, count) = (heading(entity_type, definition, language), columns.len());
            columns.extend(languages.iter().filter(|(name, _)| **name == definition.name).map(|(name, code)| Column {
                heading: code.as_ref().map_or_else(|| label.clone(), |code| format!("{label} ({code})")),
                property: (*name).clone(),
                language: Some(code.clone()),
            }));
            columns.extend((columns.len() == count).then(|| plain(&label, &definition.name)));
        }
        columns.extend(has_parents.then(|| plain(PARENT, PARENT)).into_iter().chain([plain(ID, ID)]));
        Ok(Self { type_name: type_name.to_owned(), query, columns, zone, reader })
    }

    /// Only these properties, with commas between them.
    pub fn narrowed(mut self, properties: Option<&str>) -> Self {
        if let Some(wanted) = properties {
            self.columns
                .retain(|column| column.property == ID || wanted.split(',').any(|name| name.trim() == column.property));
        }
        self
    }

    /// On a thread of its own, which waits whenever `out` does.
    pub async fn write(self, format: Format, out: impl Write + Send + 'static) -> Result<()> {
        let runtime = Handle::current();
        let write = move || {
            let headings: Vec<String> = self.columns.iter().map(|column| column.heading.clone()).collect();
            let paths: BTreeSet<String> =
                self.columns.iter().map(|column| column.property.clone()).filter(|own| own != ID).collect();
            let mut writer = Writer::new(format, out, &self.type_name, &headings)?;
            let mut batches = self.reader.scan(std::slice::from_ref(&self.query), &Vec::from_iter(paths), SCAN_TIME);
            // `out` may wait on the runtime itself, so it is not written to from inside `block_on`.
            while let Some(batch) = runtime.block_on(batches.next())? {
                batch.iter().try_for_each(|entity| writer.write(&self.row(entity)))?;
            }
            Ok(writer.finish()?)
        };
        tokio::task::spawn_blocking(write).await.map_err(Error::internal)?
    }

    fn row(&self, entity: &View) -> Vec<Cell> {
        let cell = |column: &Column| match column.property.as_str() {
            ID => Cell::of_text(&entity.id().to_string()),
            property => {
                cell_of(&values_of(entity, property, column.language.as_ref().map(Option::as_deref)), &self.zone)
            }
        };
        self.columns.iter().map(cell).collect()
    }
}
