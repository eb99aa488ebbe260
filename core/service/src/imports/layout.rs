//! A file laid over the database: the entity of each row, the targets of its references, and the batches.
//!
//! The id of a new entity follows from the import's id and the row's place, so it is the same for the check, for the
//! applying, and for a server that goes on after a crash.

use std::collections::{BTreeSet, HashMap, HashSet};

use abiline_engine::internal::{ServerDraft, digest};
use abiline_engine::{Error, Id, Kind, Result, Value};
use abiline_sheets::{Cell, RepeatedHour, Sheet, fold, list_parts, repeated_hours, tidy};
use jiff::tz::TimeZone;

use super::batches::{Batch, Findings, batches_of};
use super::index::Index;
use super::keys::KeyMatcher;
use super::lookup::{self, key_text};
use super::shapes::{ColumnMapping, RowProblem, SheetMapping};
use crate::row_version::column_tag;

/// A longer cell is mended in the file.
const MAX_MENDABLE: usize = 300;

pub(super) struct Layout {
    pub sheets: Vec<Sheet>,
    pub mappings: Vec<SheetMapping>,
    pub zone: TimeZone,
    /// The sheets that are imported, each after those that it refers to as far as that can be.
    pub order: Vec<usize>,
    /// For each sheet, each row's entity, or why it has none.
    pub entities: Vec<Vec<Result<Id, Box<RowProblem>>>>,
    /// By sheet and column.
    targets: HashMap<(usize, usize), Index>,
    /// By sheet and column, the rows whose time is in the second of two hours that the clocks show alike.
    second_hours: HashMap<(usize, usize), HashSet<usize>>,
    /// By sheet and column, what a row's version knows it by.
    pub tags: Vec<Vec<String>>,
    /// With which the id of each new entity begins.
    prefix: [u8; 8],
}

fn sheet_order(mappings: &[SheetMapping]) -> Vec<usize> {
    let (mut waiting, mut order): (Vec<usize>, _) =
        ((0..mappings.len()).filter(|&at| !mappings[at].skip).collect(), Vec::new());
    while !waiting.is_empty() {
        let refers = |own: usize, to: usize| {
            mappings[own].columns.iter().any(|column| column.target.as_ref() == Some(&mappings[to].entity_type))
        };
        let is_ready = |&own: &usize| waiting.iter().all(|&to| to == own || !refers(own, to));
        order.push(waiting.remove(waiting.iter().position(is_ready).unwrap_or(0)));
    }
    order
}

/// A list's cell as one for each value.
fn parts(cell: &Cell, column: &ColumnMapping) -> Vec<Cell> {
    let mut parts = match cell {
        Cell::Text(text) if column.list => list_parts(text).map(|part| Cell::of_text(&part)).collect(),
        cell => vec![cell.clone()],
    };
    parts.retain(|part| !part.is_empty());
    parts
}

impl Layout {
    /// As yet, no row has its entity and no reference its target.
    pub fn new(
        reader: &ServerDraft,
        import: Id,
        sheets: Vec<Sheet>,
        mappings: Vec<SheetMapping>,
        zone: TimeZone,
    ) -> Result<Self> {
        let fits = |(sheet, own): (&Sheet, &SheetMapping)| {
            (sheet.columns.len(), sheet.rows.len()) == (own.columns.len(), own.rows)
        };
        if sheets.len() != mappings.len() || !sheets.iter().zip(&mappings).all(fits) {
            return Err(Error::conflict("An earlier release has read this file in another way; send it again"));
        }
        let mut prefix = [0; 8];
        prefix[..4].copy_from_slice(&import.bytes()[..4]);
        prefix[4..].copy_from_slice(&digest(&import)[..24].parse::<Id>()?.bytes()[..4]);
        let (order, mut targets, mut second_hours, mut tags) =
            (sheet_order(&mappings), HashMap::new(), HashMap::new(), Vec::new());
        for (sheet, mapping) in mappings.iter().enumerate() {
            let entity_type = reader.catalogue().named(&mapping.entity_type);
            let tag = |own: &ColumnMapping| {
                column_tag(entity_type, own.property.as_deref().unwrap_or_default(), own.language.as_deref())
            };
            tags.push(mapping.columns.iter().map(tag).collect());
            for (at, column) in mapping.columns.iter().enumerate() {
                targets.extend(column.is_read_as(&[Kind::Reference]).then(|| ((sheet, at), Index::default())));
                if column.is_read_as(&[Kind::Datetime]) && column.repeated_hour.is_none() {
                    second_hours.insert(
                        (sheet, at),
                        repeated_hours(&sheets[sheet], at, &column.spelling(&zone)).unwrap_or_default(),
                    );
                }
            }
        }
        let entities = vec![Vec::new(); sheets.len()];
        Ok(Self { sheets, mappings, zone, order, entities, targets, second_hours, tags, prefix })
    }

    /// Finds the rows' entities and the references' targets as the database has them now.
    pub async fn look_up(&mut self, reader: &ServerDraft) -> Result<()> {
        // A key may hold a reference, and a reference leads to a row's entity.
        for sheet in self.order.clone() {
            self.find_targets(reader, sheet, &self.mappings[sheet].key_columns()).await?;
            self.assign(reader, sheet).await?;
        }
        for sheet in self.order.clone() {
            self.find_targets(reader, sheet, &Vec::from_iter(0..self.mappings[sheet].columns.len())).await?;
            self.refuse_repeats(reader, sheet);
        }
        Ok(())
    }

    pub fn findings(&self, Batch { sheet, rows }: &Batch) -> Findings {
        let entity =
            |row: usize| Some((row, *self.entities[*sheet][row].as_ref().ok().filter(|&&id| !self.is_new(id))?));
        let mut targets = BTreeSet::new();
        for (&(_, at), index) in self.targets.iter().filter(|((own, _), _)| own == sheet) {
            let cells = self.sheets[*sheet].rows[rows.clone()].iter().map(|row| row.cell(at));
            let texts =
                cells.flat_map(|cell| parts(cell, &self.mappings[*sheet].columns[at])).map(|part| tidy(&part.text()));
            targets.extend(texts.filter_map(|text| index.target(&text)?.map(|id| (at, text, id))));
        }
        Findings {
            entities: rows.clone().filter_map(entity).collect(),
            targets: Vec::from_iter(targets),
            ..Findings::default()
        }
    }

    /// Has the first batches keep to what their check has found.
    pub fn keep_to(&mut self, findings: &[Findings]) {
        for (Batch { sheet, rows }, found) in self.batches().into_iter().zip(findings) {
            let own: Vec<_> = rows.clone().map(|row| Ok(self.new_id(sheet, row))).collect();
            let known = self.entities[sheet].len();
            self.entities[sheet].splice(rows.start..rows.end.min(known), own);
            found.entities.iter().for_each(|&(row, id)| self.entities[sheet][row] = Ok(id));
            found
                .targets
                .iter()
                .for_each(|(at, text, id)| self.targets.entry((sheet, *at)).or_default().pin(text.clone(), *id));
        }
    }

    /// Each batch is checked by itself, so no rule would see that two of them have the same unique value.
    fn refuse_repeats(&mut self, reader: &ServerDraft, sheet: usize) {
        let (mapping, mut repeats) = (&self.mappings[sheet], Vec::new());
        let definitions = reader.catalogue().named(&mapping.entity_type).into_iter().flat_map(|own| &own.definitions);
        let unique = definitions.filter(|own| own.unique).filter_map(|own| mapping.column_of(&own.name));
        for at in unique.filter(|&at| mapping.key_columns() != [at]) {
            let mut first: HashMap<String, usize> = HashMap::new();
            for row in (0..self.sheets[sheet].rows.len()).filter(|&row| self.entities[sheet][row].is_ok()) {
                let values = self.values(sheet, row, at).unwrap_or_default();
                let earliest = values.iter().map(|value| *first.entry(value.identity()).or_insert(row)).min();
                if let Some(earlier) = earliest.filter(|&earlier| earlier != row) {
                    let message = format!(
                        "Row {} has the same value, which must be unique",
                        self.sheets[sheet].rows[earlier].number
                    );
                    repeats.push((row, self.problem(sheet, row, Some(at), message, "give each its own")));
                }
            }
        }
        repeats.into_iter().for_each(|(row, problem)| self.entities[sheet][row] = Err(problem.into()));
    }

    /// Whether this import makes it.
    pub fn is_new(&self, id: Id) -> bool {
        id.bytes().starts_with(&self.prefix)
    }

    fn new_id(&self, sheet: usize, row: usize) -> Id {
        let mut bytes = [0; 12];
        bytes[..8].copy_from_slice(&self.prefix);
        bytes[8..].copy_from_slice(&((sheet as u32) << 24 | row as u32).to_be_bytes());
        Id::from_bytes(bytes)
    }

    pub fn problem(
        &self,
        sheet: usize,
        row: usize,
        column: Option<usize>,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> RowProblem {
        let own = &self.sheets[sheet];
        let cell = column
            .map(|at| own.rows[row].cell(at).text_with(self.mappings[sheet].columns[at].spelling(&self.zone).decimal));
        let (cell, column) = (
            cell.filter(|text| text.len() <= MAX_MENDABLE).map(String::from),
            column.map(|at| own.columns[at].clone()),
        );
        RowProblem {
            sheet: own.name.clone(),
            row: own.rows[row].number,
            column,
            cell,
            message: message.into(),
            hint: hint.into(),
        }
    }

    async fn find_targets(&mut self, reader: &ServerDraft, sheet: usize, columns: &[usize]) -> Result<()> {
        for &at in columns {
            let column = &self.mappings[sheet].columns[at];
            if column.kind != Some(Kind::Reference) || column.ignored {
                continue;
            }
            let texts =
                self.sheets[sheet].cells(at).flat_map(|cell| parts(cell, column)).map(|part| part.text().into_owned());
            let Some(target) = column.target.clone() else {
                let index = lookup::anywhere(reader, &texts.collect(), |id| self.is_new(id)).await?;
                self.targets.insert((sheet, at), index);
                continue;
            };
            let wanted: HashSet<String> = texts.map(|text| fold(&text)).collect();
            let own = self.order.iter().copied().find(|&other| self.mappings[other].entity_type == target);
            let given = column.target_key.clone().or_else(|| self.likeliest_key(own?, &wanted));
            let (property, stored) = lookup::in_type(reader, &target, given.as_deref(), &wanted).await?;
            let mut index = own.map(|own| self.index_of_rows(own, &property)).unwrap_or_default();
            index.merge(stored);
            self.mappings[sheet].columns[at].target_key = Some(property);
            self.targets.insert((sheet, at), index);
        }
        Ok(())
    }

    /// The property of a sheet's own that has the most of these texts, if any has one.
    fn likeliest_key(&self, sheet: usize, wanted: &HashSet<String>) -> Option<String> {
        let columns =
            self.mappings[sheet].columns.iter().enumerate().filter(|(_, own)| own.kind != Some(Kind::Reference));
        let found = |at| {
            self.sheets[sheet]
                .cells(at)
                .map(|cell| fold(&cell.text()))
                .filter(|text| wanted.contains(text))
                .collect::<HashSet<_>>()
                .len()
        };
        let counted = columns.filter_map(|(at, own)| Some((found(at), own.property.clone()?)));
        counted.rev().max_by_key(|(count, _)| *count).filter(|(count, _)| *count > 0).map(|(_, property)| property)
    }

    fn index_of_rows(&self, sheet: usize, property: &str) -> Index {
        let mut index = Index::default();
        let Some(column) = self.mappings[sheet].column_of(property) else { return index };
        for (row, entity) in self.sheets[sheet].rows.iter().zip(&self.entities[sheet]) {
            entity.iter().for_each(|&id| index.add(tidy(&row.cell(column).text()), id));
        }
        index
    }

    /// Nothing if the row is a new one whatever is stored.
    fn key_of(&self, sheet: usize, row: usize, key: &[usize]) -> Result<Option<String>, Box<RowProblem>> {
        if let Some((message, hint)) = self.sheets[sheet].flaw_of(row) {
            return Err(self.problem(sheet, row, None, message, hint).into());
        }
        let mut parts = Vec::new();
        for &at in key {
            match self.values(sheet, row, at)?.first() {
                Some(value) => parts.push(key_text(value)),
                None if self.sheets[sheet].rows[row].lacks(at) => {
                    return Err(self
                        .problem(
                            sheet,
                            row,
                            Some(at),
                            "The row ends before its key",
                            "give it all its cells, even empty ones",
                        )
                        .into());
                }
                // A row that has been added to an export has no id and no counter yet.
                None if self.mappings[sheet].columns[at].ignored => return Ok(None),
                None => return Err(self.problem(sheet, row, Some(at), "The key is empty", "fill it in").into()),
            }
        }
        Ok((!key.is_empty()).then(|| parts.join("\n")))
    }

    async fn assign(&mut self, reader: &ServerDraft, sheet: usize) -> Result<()> {
        let (mapping, key, rows) =
            (&self.mappings[sheet], self.mappings[sheet].key_columns(), &self.sheets[sheet].rows);
        let keys: Vec<_> = (0..rows.len()).map(|row| self.key_of(sheet, row, &key)).collect();
        let texts: Vec<&str> = keys.iter().flatten().flatten().map(String::as_str).collect();
        let columns: Vec<&ColumnMapping> = key.iter().map(|&at| &mapping.columns[at]).collect();
        let stored = match reader.catalogue().named(&mapping.entity_type) {
            Some(own) if !texts.is_empty() => lookup::by_key(reader, &own.name, &columns, &texts).await?,
            _ => Index::default(),
        };
        let (mut matcher, mut entities) = (KeyMatcher::new(&stored, mapping.key_case), Vec::new());
        for (row, text) in keys.iter().enumerate() {
            let refuse =
                |message: &str, hint| Err(self.problem(sheet, row, key.first().copied(), message, hint).into());
            entities.push(
                match text.as_ref().map(|text| text.as_ref().map(|text| matcher.entity(rows[row].number, text))) {
                    Err(problem) => Err(problem.clone()),
                    Ok(Some(Err((message, hint)))) => refuse(&message, hint),
                    Ok(Some(Ok(Some(id)))) => Ok(id),
                    Ok(Some(Ok(None))) if !mapping.new && columns.iter().any(|own| own.ignored) => refuse(
                        "No entity that you can see has this key, so it may have been deleted, and a new one cannot be given it",
                        "empty the cell to add the row, or import with no key",
                    ),
                    Ok(_) => Ok(self.new_id(sheet, row)),
                },
            );
        }
        matcher.report(&mut self.mappings[sheet]);
        self.entities[sheet] = entities;
        Ok(())
    }

    /// What a cell gives its property.
    pub fn values(&self, sheet: usize, row: usize, at: usize) -> Result<Vec<Value>, Box<RowProblem>> {
        let column = &self.mappings[sheet].columns[at];
        let is_second_hour = column.repeated_hour == Some(RepeatedHour::Second)
            || self.second_hours.get(&(sheet, at)).is_some_and(|rows| rows.contains(&row));
        let (target, key) =
            (column.target.as_deref().unwrap_or("entity"), column.target_key.as_deref().unwrap_or("name"));
        let (spelling, mut values) = (column.spelling(&self.zone), Vec::new());
        for part in parts(self.sheets[sheet].rows[row].cell(at), column) {
            let found = self
                .targets
                .get(&(sheet, at))
                .filter(|_| part.fault().is_none())
                .map(|index| index.target(&tidy(&part.text())));
            let value = match found {
                Some(Some(Some(id))) => Ok(Some(id.into())),
                Some(Some(None)) => Err((
                    format!("is the {key} of more than one {target}"),
                    "give its id, or choose another `targetKey`",
                )),
                Some(None) => Err((
                    format!("is the {key} of no {target} that you can see"),
                    "correct the cell, or add that first",
                )),
                None => spelling.read(&part, column.kind.unwrap_or(Kind::String), is_second_hour).map_err(|fault| {
                    let has_choice = column.new && part.fault().is_none();
                    (
                        fault,
                        if has_choice {
                            "correct the cell, or give the column another `kind`"
                        } else {
                            "correct the cell"
                        },
                    )
                }),
            };
            let value = value.map_err(|(fault, hint)| {
                let quoted =
                    if let Cell::Fault(_) = part { "The cell".to_owned() } else { format!("\"{:.80}\"", part.text()) };
                self.problem(sheet, row, Some(at), format!("{quoted} {fault}"), hint)
            })?;
            values.extend(value.map(|mut value| {
                value.language.clone_from(&column.language);
                value
            }));
        }
        Ok(values)
    }

    /// Whether a column refers to rows that are not written before its own, so that it is filled in afterwards.
    pub fn is_filled_last(&self, sheet: usize, column: &ColumnMapping) -> bool {
        let not_yet = self.order.iter().skip_while(|&&other| other != sheet);
        !column.ignored
            && not_yet.into_iter().any(|&other| column.target.as_ref() == Some(&self.mappings[other].entity_type))
    }

    pub fn batches(&self) -> Vec<Batch> {
        self.order.iter().flat_map(|&sheet| batches_of(sheet, &self.sheets[sheet], &self.mappings[sheet])).collect()
    }
}
