//! A file laid over the database: the entity of each row, the targets of its references, and the batches.
//!
//! It is worked out alike for the check, for the applying, and by a server that goes on after a crash. That holds because
//! the id of a new entity follows from the import's id and the row's place.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use abiline_engine::internal::{ServerDraft, digest};
use abiline_engine::{Id, Kind, Result, Value};
use abiline_sheets::{Cell, DateOrder, Decimal, Sheet, Spelling, fold, list_parts};
use jiff::tz::TimeZone;

use super::lookup::{self, Index, key_text};
use super::shapes::{ColumnMapping, RowProblem, SheetMapping};

/// One transaction takes this many rows, unless they have more values or text than that.
const BATCH_ROWS: usize = 500;
const BATCH_VALUES: usize = 10_000;
const BATCH_BYTES: usize = 1 << 20;

#[derive(Clone)]
pub(super) struct Batch {
    pub sheet: usize,
    pub rows: Range<usize>,
}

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
        Cell::Text(text) if column.list => list_parts(text).map(Cell::of_text).collect(),
        cell => vec![cell.clone()],
    };
    parts.retain(|part| !part.is_empty());
    parts
}

impl Layout {
    pub async fn new(
        reader: &ServerDraft,
        import: Id,
        sheets: Vec<Sheet>,
        mappings: Vec<SheetMapping>,
        zone: TimeZone,
    ) -> Result<Self> {
        let mut prefix = [0; 8];
        prefix[..4].copy_from_slice(&import.bytes()[..4]);
        prefix[4..].copy_from_slice(&digest(&import)[..24].parse::<Id>()?.bytes()[..4]);
        let (order, entities) = (sheet_order(&mappings), vec![Vec::new(); sheets.len()]);
        let mut layout =
            Self { sheets, mappings, zone, order: order.clone(), entities, targets: HashMap::new(), prefix };
        // A key may hold a reference, and a reference leads to a row's entity.
        for &sheet in &order {
            layout.find_targets(reader, sheet, &layout.mappings[sheet].key_columns()).await?;
            layout.entities[sheet] = layout.assign(reader, sheet).await?;
        }
        for sheet in order {
            layout.find_targets(reader, sheet, &Vec::from_iter(0..layout.mappings[sheet].columns.len())).await?;
            layout.refuse_repeats(reader, sheet);
        }
        Ok(layout)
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
        let column = column.map(|at| own.columns[at].clone());
        RowProblem {
            sheet: own.name.clone(),
            row: own.rows[row].number,
            column,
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
            entity.iter().for_each(|&id| index.add(fold(&row.cell(column).text()), id));
        }
        index
    }

    async fn assign(&self, reader: &ServerDraft, sheet: usize) -> Result<Vec<Result<Id, Box<RowProblem>>>> {
        let (mapping, key) = (&self.mappings[sheet], self.mappings[sheet].key_columns());
        let columns: Vec<&ColumnMapping> = key.iter().map(|&at| &mapping.columns[at]).collect();
        let stored = if key.is_empty() || mapping.new {
            Index::default()
        } else {
            lookup::by_key(reader, &mapping.entity_type, &columns).await?
        };
        let mut seen: HashMap<String, u32> = HashMap::new();
        let entity_of = |row: usize| {
            let refuse =
                |message: String, hint: &str| Box::new(self.problem(sheet, row, key.first().copied(), message, hint));
            if let Some((message, hint)) = self.sheets[sheet].flaw_of(row) {
                return Err(Box::new(self.problem(sheet, row, None, message, hint)));
            }
            let mut parts = Vec::new();
            for &at in &key {
                match self.values(sheet, row, at)?.first() {
                    Some(value) => parts.push(key_text(value)),
                    // A row that has been added to an export has no id and no counter yet.
                    None if mapping.columns[at].ignored => return Ok(self.new_id(sheet, row)),
                    None => return Err(refuse("The key is empty".into(), "fill it in")),
                }
            }
            let text = parts.join("\n");
            if !key.is_empty()
                && let Some(earlier) = seen.insert(text.clone(), self.sheets[sheet].rows[row].number)
            {
                return Err(refuse(format!("Row {earlier} has the same key"), "keep one of the two"));
            }
            match stored.get(&text) {
                Some(None) => Err(refuse("Several entities have this key".into(), "merge them, or choose another key")),
                None if !mapping.new && key.iter().any(|&at| mapping.columns[at].ignored) => Err(refuse(
                    "No entity has this key, and a new one cannot be given it".into(),
                    "empty the cell to add the row, or import with no key",
                )),
                found => Ok(found.flatten().unwrap_or_else(|| self.new_id(sheet, row))),
            }
        };
        Ok((0..self.sheets[sheet].rows.len()).map(entity_of).collect())
    }

    /// What a cell gives its property.
    pub fn values(&self, sheet: usize, row: usize, at: usize) -> Result<Vec<Value>, Box<RowProblem>> {
        let column = &self.mappings[sheet].columns[at];
        let spelling = Spelling {
            decimal: column.decimal.unwrap_or(Decimal::Point),
            date_order: column.date_order.unwrap_or(DateOrder::Dmy),
            zone: self.zone.clone(),
        };
        let read = |part: Cell| {
            let refuse = |fault: String, hint: &str| {
                Box::new(self.problem(sheet, row, Some(at), format!("\"{:.80}\" {fault}", part.text()), hint))
            };
            let (target, key) =
                (column.target.as_deref().unwrap_or("entity"), column.target_key.as_deref().unwrap_or("name"));
            let mut value = match self.targets.get(&(sheet, at)).map(|index| index.get(&fold(&part.text()))) {
                Some(Some(Some(id))) => Value::from(id),
                Some(Some(None)) => {
                    return Err(refuse(
                        format!("is the {key} of more than one {target}"),
                        "give its id, or choose another `targetKey`",
                    ));
                }
                Some(None) => {
                    return Err(refuse(
                        format!("is the {key} of no {target} that you can see"),
                        "correct the cell, or add that first",
                    ));
                }
                None => spelling.read(&part, column.kind.unwrap_or(Kind::String)).map_err(|wanted| {
                    refuse(
                        format!("is not {wanted}"),
                        if column.new {
                            "correct the cell, or give the column another `kind`"
                        } else {
                            "correct the cell"
                        },
                    )
                })?,
            };
            value.language.clone_from(&column.language);
            Ok(value)
        };
        parts(self.sheets[sheet].rows[row].cell(at), column).into_iter().map(read).collect()
    }

    /// Whether a column refers to rows that are not written before its own, so that it is filled in afterwards.
    pub fn is_filled_last(&self, sheet: usize, column: &ColumnMapping) -> bool {
        let not_yet = self.order.iter().skip_while(|&&other| other != sheet);
        !column.ignored
            && not_yet.into_iter().any(|&other| column.target.as_ref() == Some(&self.mappings[other].entity_type))
    }

    pub fn batches(&self) -> Vec<Batch> {
        let mut batches = Vec::new();
        for &sheet in &self.order {
            let (mut start, mut values, mut bytes, rows) = (0, 0, 0, &self.sheets[sheet].rows);
            for (place, row) in rows.iter().enumerate() {
                for (cell, column) in row.cells.iter().zip(&self.mappings[sheet].columns) {
                    let text = if let Cell::Text(text) = cell { &**text } else { "" };
                    values += if column.list { list_parts(text).count() } else { 1 };
                    bytes += text.len();
                }
                if place + 1 == rows.len()
                    || place + 1 - start == BATCH_ROWS
                    || values >= BATCH_VALUES
                    || bytes >= BATCH_BYTES
                {
                    batches.push(Batch { sheet, rows: start..place + 1 });
                    (start, values, bytes) = (place + 1, 0, 0);
                }
            }
        }
        batches
    }
}
