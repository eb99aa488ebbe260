//! Checking and applying, each of which any server can take up where another has left off.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use abiline_engine::internal::ServerDraft;
use abiline_engine::{Error as EngineError, Id};
use abiline_store::records::{BatchReport, JsonText, StoredImport};
use serde_json::json;

use super::batches::{Batch, Findings};
use super::details::Details;
use super::habits::remember;
use super::layout::Layout;
use super::rows::Pass;
use super::schema;
use super::shapes::{Counts, RowProblem};
use crate::database_settings::parse_zone;
use crate::error::{Error, Result};
use crate::member::Member;

/// By the sheet and the place of the row.
type Refused = HashMap<(usize, usize), RowProblem>;

/// A row that refers to one which the import makes: its sheet, its place, the column, and the target.
type Link = (usize, usize, usize, Id);

pub(super) struct Work {
    pub member: Member,
    pub import: StoredImport,
    pub details: Details,
    /// How many rows it has got through.
    pub done: Arc<AtomicUsize>,
    /// By the sheet, how many cells of an export the check has passed over, and the row and the column of the first.
    pub outdated: HashMap<usize, (usize, [usize; 2])>,
}

/// A row cannot refer to one that is refused, and so on from there.
fn refused_for_targets(layout: &Layout, links: &[Link], mut lost: Vec<Id>) -> Refused {
    let (mut referrers, mut refused) = (HashMap::<Id, Vec<&Link>>::new(), Refused::new());
    links.iter().for_each(|link| referrers.entry(link.3).or_default().push(link));
    while let Some(target) = lost.pop() {
        for &(sheet, row, column, _) in referrers.remove(&target).into_iter().flatten() {
            refused.insert(
                (sheet, row),
                layout.problem(sheet, row, Some(column), "The row that it refers to is refused", "correct that one"),
            );
            lost.extend(layout.entities[sheet][row].iter());
        }
    }
    refused
}

impl Work {
    /// With the reader that it was made by. A key may be derived, and so are the rights by which its entity is found.
    async fn layout(&self) -> Result<(ServerDraft, Layout)> {
        let sheets = self.details.sheets(&self.member.database, self.import.id).await?;
        let zone = parse_zone(&self.details.choices.time_zone)?;
        self.member.database.caught_up().await?;
        let reader = self.member.draft().await?;
        let layout = Layout::new(&reader, self.import.id, sheets, self.details.mappings.clone(), zone)?;
        Ok((reader, layout))
    }

    /// After a failure, the batches that are applied stay as they were checked.
    pub async fn check(&mut self) -> Result<()> {
        let ((mut draft, mut layout), database) = (self.layout().await?, self.member.database.clone());
        layout.look_up(&draft).await?;
        let (applied, batches) = (database.applied_batches(self.import.id).await?.len(), layout.batches().len());
        let mut kept = Vec::new();
        if applied == 0 {
            schema::define(&mut draft, &layout.mappings, self.details.choices.unique_key).await?;
        } else {
            database.imports().carry_reports(&self.import, self.details.check, applied).await?;
            let mut reports = database.imports().reports(self.import.id, self.import.revision).await?;
            reports.truncate(applied);
            let findings = Findings::of_all(&reports)
                .ok_or_else(|| Error::conflict("An earlier release has begun this import; undo it"))?;
            layout.keep_to(&findings);
            kept.extend(reports.into_iter().zip(findings));
        }
        if applied >= batches.max(1) && !std::mem::replace(&mut self.details.skips_lost_links, true) {
            let note = "All the rows are in, but not all the references between them. A row's references that are refused once more stay empty";
            layout.mappings[layout.order[0]].notes.push(note.to_owned());
        }
        let for_targets = self.check_rows(&layout, &draft, &kept, &Refused::new()).await?;
        if !for_targets.is_empty() {
            self.check_rows(&layout, &draft, &kept, &for_targets).await?;
        }
        for (sheet, (count, [row, column])) in std::mem::take(&mut self.outdated) {
            let (own, notes) = (&layout.sheets[sheet], &mut layout.mappings[sheet].notes);
            let (number, heading, cell) =
                (own.rows[row].number, &own.columns[column], own.rows[row].cell(column).text());
            let note = format!(
                "Cells that are as they were exported differ from what is stored now, and are not applied ({count}). The first is \"{cell:.80}\" in row {number}, {heading}"
            );
            notes.extend((!notes.contains(&note)).then_some(note));
        }
        (self.details.mappings, self.details.check) = (layout.mappings, self.import.revision);
        Ok(database.imports().remove_reports_before(self.import.id, self.import.revision).await?)
    }

    /// Stores a report on each batch after those that are `kept`. Returns the rows that must be refused too, because they
    /// refer to one that is.
    async fn check_rows(
        &mut self,
        layout: &Layout,
        draft: &ServerDraft,
        kept: &[(BatchReport, Findings)],
        known: &Refused,
    ) -> Result<Refused> {
        let (mut links, mut lost) = (Vec::new(), Vec::new());
        (self.details.counts, self.details.problem_count) = (Counts::default(), 0);
        self.details.written_sheets.clear();
        self.outdated.clear();
        self.done.store(0, Ordering::Relaxed);
        for (place, batch) in (0..).zip(layout.batches()) {
            let sheet = batch.sheet;
            if let Some((report, findings)) = kept.get(place as usize) {
                lost.extend(report.refused.iter().flat_map(|&row| layout.entities[sheet][row as usize].iter()));
                self.count(layout, &batch, findings);
                continue;
            }
            let skipped: HashSet<usize> = batch.rows.clone().filter(|&row| known.contains_key(&(sheet, row))).collect();
            let mut outcome = layout.write(&mut draft.trial(), &batch, &skipped, Pass::Check).await?;
            outcome.refused.extend(skipped.into_iter().map(|row| (row, vec![known[&(sheet, row)].clone()])));
            outcome.outdated.iter().for_each(|&cell| self.outdated.entry(sheet).or_insert((0, cell.into())).0 += 1);
            for plan in &outcome.written {
                links.extend(
                    plan.targets().filter(|own| layout.is_new(own.1)).map(|(at, to)| (sheet, plan.place, at, to)),
                );
            }
            lost.extend(outcome.refused.keys().flat_map(|&row| layout.entities[sheet][row].iter()));

            let diff = outcome.written.iter().map(|plan| json!(layout.diff(sheet, plan)).to_string()).collect();
            let problems: Vec<String> =
                outcome.refused.values().flatten().map(|problem| json!(problem).to_string()).collect();
            let findings =
                Findings { counts: outcome.counts(&batch), problems: problems.len(), ..layout.findings(&batch) };
            let report = BatchReport {
                place,
                refused: outcome.refused.keys().map(|&row| row as u32).collect(),
                digest: outcome.digest(),
                findings: Some(JsonText(json!(findings))),
            };
            self.member.database.imports().save_report(&self.import, &report, diff, problems).await?;
            self.count(layout, &batch, &findings);
        }
        Ok(refused_for_targets(layout, &links, lost))
    }

    fn count(&mut self, layout: &Layout, batch: &Batch, Findings { counts, problems, .. }: &Findings) {
        self.details.counts += *counts;
        self.details.problem_count += problems;
        self.details
            .written_sheets
            .extend((counts.new + counts.changed > 0).then(|| layout.sheets[batch.sheet].name.clone()));
        self.done.fetch_add(batch.rows.len(), Ordering::Relaxed);
    }

    pub async fn apply(&self) -> Result<()> {
        let database = &self.member.database;
        let (reader, mut layout) = self.layout().await?;
        let mut reports = database.imports().reports(self.import.id, self.details.check).await?;
        let applied = database.applied_batches(self.import.id).await?.len();
        // At the start, a new look shows whether somebody has taken a key since the check. Later, it would meet the import's own work.
        match (applied > 0).then(|| Findings::of_all(&reports)).flatten() {
            Some(findings) => layout.keep_to(&findings),
            None => layout.look_up(&reader).await?,
        }
        reports.iter_mut().for_each(|report| report.findings = None);
        let layout = Arc::new(layout);
        let batches: Vec<(Batch, BatchReport)> = layout.batches().into_iter().zip(reports).collect();
        let has_links = |(batch, _): &&(Batch, BatchReport)| {
            layout.mappings[batch.sheet].columns.iter().any(|column| layout.is_filled_last(batch.sheet, column))
        };
        let mut steps: Vec<_> = batches.iter().map(|own| Some((own.clone(), Pass::Write))).collect();
        steps.extend(batches.iter().filter(has_links).map(|own| Some((own.clone(), Pass::Link))));
        // The types are defined with the first batch, or alone if the file has no rows.
        steps.resize(steps.len().max(1), None);

        let (has_unique_keys, skips_lost_links) = (self.details.choices.unique_key, self.details.skips_lost_links);
        for (place, step) in steps.into_iter().enumerate() {
            let rows =
                step.iter().filter(|(_, pass)| *pass == Pass::Write).map(|((batch, _), _)| batch.rows.len()).sum();
            let (layout, step) = (Arc::clone(&layout), Arc::new(step));
            if place >= applied {
                let stored = database.apply_batch(&self.import, place as i32, move |draft| {
                    let (layout, step) = (Arc::clone(&layout), Arc::clone(&step));
                    Box::pin(async move {
                        if place == 0 {
                            schema::define(draft, &layout.mappings, has_unique_keys).await?;
                        }
                        let Some(((batch, report), pass)) = &*step else { return Ok(()) };
                        write_as_checked(draft, &layout, batch, report, *pass, skips_lost_links).await
                    })
                });
                stored.await?;
            }
            self.done.fetch_add(rows, Ordering::Relaxed);
        }
        remember(database, &self.member.draft().await?, self.import.id, &self.details).await
    }
}

/// What was approved is what is applied.
async fn write_as_checked(
    draft: &mut ServerDraft,
    layout: &Layout,
    batch: &Batch,
    report: &BatchReport,
    pass: Pass,
    skips_lost_links: bool,
) -> abiline_engine::Result<()> {
    let skipped = report.refused.iter().map(|&row| row as usize).collect();
    let outcome = layout.write(draft, batch, &skipped, pass).await?;
    if let Some(RowProblem { row, message, .. }) =
        outcome.refused.values().flatten().next().filter(|_| !skips_lost_links)
    {
        return Err(EngineError::conflict(format!("Row {row} passed the check, and is refused now: {message}")));
    }
    if pass == Pass::Write && outcome.digest() != report.digest {
        let [first, last] =
            [batch.rows.start, batch.rows.end - 1].map(|place| layout.sheets[batch.sheet].rows[place].number);
        return Err(EngineError::conflict(format!(
            "The data that rows {first} to {last} meet has changed since the check"
        )));
    }
    Ok(())
}
