//! What each row of a batch would write, and writing it through the planner.

use std::collections::{BTreeMap, HashSet};

use abiline_engine::internal::{PlannedRow, RowWrite, ServerDraft, digest, is_code, write_rows};
use abiline_engine::{Edit, Id, Kind, NewEntity, Result, Value, View};
use abiline_sheets::Cell;

use super::batches::Batch;
use super::index::loose;
use super::layout::Layout;
use super::shapes::{CellDiff, Clashes, Counts, RowDiff, RowProblem};
use crate::columns::{ID, PARENT, VERSION, cell_of, values_of};
use crate::row_version::RowVersion;

/// What a pass over the rows is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pass {
    /// Nothing of the import is stored, so references between its rows are left out.
    Check,
    /// References to rows that are not written yet are left out.
    Write,
    /// Only those.
    Link,
}

/// One property that a row changes.
struct Change {
    column: usize,
    before: Vec<Value>,
    after: Vec<Value>,
}

enum Verdict<T> {
    Same,
    /// It is as it was exported, and what is stored is not.
    Outdated,
    Edited(T),
}

pub(super) struct RowPlan {
    pub place: usize,
    entity: Id,
    existing: Option<View>,
    changes: Vec<Change>,
    outdated: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Outcome {
    /// The rows that change something.
    pub written: Vec<RowPlan>,
    /// The row and the column of each cell of an export that is not applied, though it differs from what is stored.
    pub outdated: Vec<(usize, usize)>,
    /// By the row's place.
    pub refused: BTreeMap<usize, Vec<RowProblem>>,
}

impl RowPlan {
    pub fn is_new(&self) -> bool {
        self.existing.is_none()
    }

    pub fn targets(&self) -> impl Iterator<Item = (usize, Id)> {
        self.changes
            .iter()
            .flat_map(|change| change.after.iter().filter_map(|value| Some((change.column, value.reference?))))
    }
}

impl Outcome {
    pub fn counts(&self, batch: &Batch) -> Counts {
        let (new, refused) = (self.written.iter().filter(|plan| plan.is_new()).count(), self.refused.len());
        let changes = self.written.iter().flat_map(|plan| &plan.changes);
        Counts {
            new,
            changed: self.written.len() - new,
            unchanged: batch.rows.len() - self.written.len() - refused,
            refused,
            removed: changes.map(|own| own.before.len().saturating_sub(own.after.len())).sum(),
        }
    }

    /// The file is the same, so this is too unless the entities that it meets have changed.
    pub fn digest(&self) -> String {
        let change = |own: &Change| (own.column, own.before.iter().map(|value| value.id).collect::<Vec<_>>());
        let row = |own: &RowPlan| {
            (own.entity, own.changes.iter().map(change).collect::<Vec<_>>(), own.targets().collect::<Vec<_>>())
        };
        digest(&self.written.iter().map(row).collect::<Vec<_>>())
    }
}

fn is_same(old: &[&Value], new: &[Value]) -> bool {
    let content =
        |value: &Value| (value.field(), value.reference.map_or_else(|| value.to_string(), |id| id.to_string()));
    old.iter().map(|value| content(value)).collect::<HashSet<_>>() == new.iter().map(content).collect()
}

impl Layout {
    fn change(
        &self,
        sheet: usize,
        row: usize,
        at: usize,
        existing: Option<&View>,
    ) -> Result<Verdict<Change>, Box<RowProblem>> {
        let (column, own) = (&self.mappings[sheet].columns[at], &self.sheets[sheet].rows[row]);
        let Some(property) = column.property.as_deref().filter(|_| !column.ignored && !own.lacks(at)) else {
            return Ok(Verdict::Same);
        };
        let before = existing.map(|entity| values_of(entity, property, column.own_language())).unwrap_or_default();
        let after = self.values(sheet, row, at);
        if after.as_ref().is_ok_and(|after| is_same(&before, after)) {
            return Ok(Verdict::Same);
        }
        match existing
            .map(|entity| self.compare(sheet, row, at, entity.id(), &before, after.as_deref().ok()))
            .transpose()?
        {
            Some(Verdict::Same) => return Ok(Verdict::Same),
            Some(Verdict::Outdated) => return Ok(Verdict::Outdated),
            _ => {}
        }
        if property == PARENT && existing.is_some() {
            return Err(Box::new(self.problem(
                sheet,
                row,
                Some(at),
                "An import does not move an entity",
                "leave the cell as it was",
            )));
        }
        Ok(Verdict::Edited(Change { column: at, before: before.into_iter().cloned().collect(), after: after? }))
    }

    /// For a cell that differs from what is stored. Of an export, only one that its person has edited replaces that.
    fn compare(
        &self,
        sheet: usize,
        row: usize,
        at: usize,
        entity: Id,
        before: &[&Value],
        after: Option<&[Value]>,
    ) -> Result<Verdict<()>, Box<RowProblem>> {
        let (mapping, own, tag) = (&self.mappings[sheet], &self.sheets[sheet].rows[row], &self.tags[sheet][at]);
        let (column, given) = (&mapping.columns[at], own.cell(at));
        let stored = cell_of(before, column.list, &self.zone);
        // An export does not keep everything, such as which of two namesakes is meant, so a cell that is as it was counts.
        let may_be_misread = column.kind == Some(Kind::Number) && after.is_some();
        if !may_be_misread && Cell::of_text(&stored.text()).text() == given.text() {
            return Ok(Verdict::Same);
        }
        let refuse = |message: String, hint| Err(self.problem(sheet, row, Some(at), message, hint).into());
        let Some(version) = mapping.column_of(VERSION).map(|at| own.cell(at)).filter(|cell| !cell.is_empty()) else {
            return Ok(Verdict::Edited(()));
        };
        let Some(version) = RowVersion::read(version, entity) else {
            // The file may come from another database, in which case its ids are nobody's here.
            let is_own = mapping.column_of(ID).is_some_and(|at| own.cell(at).text() == entity.to_string());
            let hint = "export the row again, or empty that cell to apply all of the row";
            return if is_own {
                refuse(format!("The row's {VERSION} is damaged, or is another row's"), hint)
            } else {
                Ok(Verdict::Edited(()))
            };
        };
        // A spreadsheet writes numbers and dates anew when it saves a file, and drops the zeros before a code.
        let respelled = after.filter(|_| column.kind != Some(Kind::Reference));
        let respelled = respelled.map(|values| cell_of(&values.iter().collect::<Vec<_>>(), column.list, &self.zone));
        match mapping.clashes {
            _ if is_code(&stored.text()) && loose(&stored.text()) == given.text() => Ok(Verdict::Outdated),
            _ if version.had(tag, given) || respelled.is_some_and(|cell| version.had(tag, &cell)) => {
                Ok(Verdict::Outdated)
            }
            _ if column.kind == Some(Kind::Datetime) && !version.is_in(&self.zone) => {
                refuse("The file was exported in another time zone".into(), "give that as the `timeZone`")
            }
            // A property that had no column in the export has nothing to lose if it is empty.
            _ if version.had(tag, &stored) || stored.is_empty() && !version.has_column(tag) => Ok(Verdict::Edited(())),
            Some(clashes) => Ok(if clashes == Clashes::File { Verdict::Edited(()) } else { Verdict::Same }),
            None => refuse(
                format!(
                    "The file has \"{:.80}\", and the database has got \"{:.80}\" since the export",
                    given.text(),
                    stored.text()
                ),
                "give `clashes` as file or database to say which is kept",
            ),
        }
    }

    fn plan(
        &self,
        sheet: usize,
        place: usize,
        views: &BTreeMap<Id, View>,
        pass: Pass,
    ) -> Result<RowPlan, Vec<RowProblem>> {
        let entity = self.entities[sheet][place].clone().map_err(|problem| vec![*problem])?;
        let existing = views.get(&entity).cloned();
        if existing.is_none() && (pass == Pass::Link || !self.is_new(entity)) {
            return Err(vec![self.problem(sheet, place, None, "Its entity is gone", "import the file again")]);
        }
        let columns = &self.mappings[sheet].columns;
        let (mut changes, mut outdated, mut problems) = (Vec::new(), Vec::new(), Vec::new());
        for at in (0..columns.len()).filter(|&at| pass != Pass::Link || self.is_filled_last(sheet, &columns[at])) {
            match self.change(sheet, place, at, existing.as_ref()) {
                Ok(Verdict::Edited(change)) if pass != Pass::Link || self.leads_to_new(&change) => changes.push(change),
                Ok(Verdict::Outdated) => outdated.push(at),
                Ok(_) => {}
                Err(problem) => problems.push(*problem),
            }
        }
        if problems.is_empty() { Ok(RowPlan { place, entity, existing, changes, outdated }) } else { Err(problems) }
    }

    fn leads_to_new(&self, change: &Change) -> bool {
        change.after.iter().any(|value| value.reference.is_some_and(|target| self.is_new(target)))
    }

    fn planned(&self, sheet: usize, plan: &RowPlan, pass: Pass) -> PlannedRow {
        let mapping = &self.mappings[sheet];
        let (mut new, mut edit, mut postponed) =
            (NewEntity::new(&mapping.entity_type), Edit::new(plan.entity), Vec::new());
        for change in &plan.changes {
            let column = &mapping.columns[change.column];
            let property = column.property.as_deref().unwrap_or_default();
            let is_early = pass == Pass::Check || pass == Pass::Write && self.is_filled_last(sheet, column);
            match property {
                _ if is_early && self.leads_to_new(change) => postponed.push(property.to_owned()),
                PARENT => new = new.under(change.after.first().and_then(|parent| parent.reference)),
                _ if plan.is_new() => new = new.with_all(property, change.after.clone()),
                _ => {
                    let gone = change
                        .before
                        .iter()
                        .filter(|old| !change.after.iter().any(|new| is_same(&[old], std::slice::from_ref(new))));
                    let come = change
                        .after
                        .iter()
                        .filter(|new| !change.before.iter().any(|old| is_same(&[old], std::slice::from_ref(new))));
                    edit = gone.filter_map(|old| old.id).fold(edit, |edit, old| edit.remove(property, old));
                    edit = come.fold(edit, |edit, new| edit.add(property, new.clone()));
                }
            }
        }
        PlannedRow {
            write: if plan.is_new() { RowWrite::Create(plan.entity, new) } else { RowWrite::Edit(edit) },
            postponed,
        }
    }

    /// Writes a batch to the draft, without the rows in `skipped`.
    pub async fn write(
        &self,
        draft: &mut ServerDraft,
        batch: &Batch,
        skipped: &HashSet<usize>,
        pass: Pass,
    ) -> Result<Outcome> {
        let (sheet, places) = (batch.sheet, batch.rows.clone().filter(|place| !skipped.contains(place)));
        let entities = places.clone().filter_map(|place| self.entities[sheet][place].as_ref().ok().copied());
        let views =
            draft.views(&entities.filter(|&id| pass == Pass::Link || !self.is_new(id)).collect::<Vec<_>>()).await?;
        let (mut outcome, mut plans) = (Outcome::default(), Vec::new());
        for place in places {
            match self.plan(sheet, place, &views, pass) {
                Ok(plan) => {
                    outcome.outdated.extend(plan.outdated.iter().map(|&at| (place, at)));
                    plans.extend((plan.is_new() || !plan.changes.is_empty()).then_some(plan));
                }
                Err(problems) => _ = outcome.refused.insert(place, problems),
            }
        }
        let planned: Vec<PlannedRow> = plans.iter().map(|plan| self.planned(sheet, plan, pass)).collect();
        let mut refusals = write_rows(draft, &planned).await?;
        for (at, plan) in plans.into_iter().enumerate() {
            let Some(problems) = refusals.remove(&at) else {
                outcome.written.push(plan);
                continue;
            };
            let of_row = problems.into_iter().map(|problem| {
                let column = problem.property.as_deref().and_then(|property| self.mappings[sheet].column_of(property));
                let hint =
                    if problem.hint.is_empty() { "skip the row, or ask an owner".to_owned() } else { problem.hint };
                self.problem(sheet, plan.place, column, problem.message, hint)
            });
            outcome.refused.insert(plan.place, of_row.collect());
        }
        Ok(outcome)
    }

    pub fn diff(&self, sheet: usize, plan: &RowPlan) -> RowDiff {
        let (own, row) = (&self.mappings[sheet], &self.sheets[sheet].rows[plan.place]);
        let cell = |change: &Change| {
            let column = &own.columns[change.column];
            let text = |values: &[Value]| {
                format!("{:.300}", cell_of(&values.iter().collect::<Vec<_>>(), column.list, &self.zone).text())
            };
            let after = if column.kind == Some(Kind::Reference) {
                format!("{:.300}", row.cell(change.column).text())
            } else {
                text(&change.after)
            };
            CellDiff { property: column.property.clone().unwrap_or_default(), before: text(&change.before), after }
        };
        RowDiff {
            sheet: own.name.clone(),
            row: row.number,
            id: plan.existing.as_ref().map(|entity| entity.id().to_string()),
            name: plan.existing.as_ref().map(View::name),
            changes: plan.changes.iter().map(cell).collect(),
        }
    }
}
