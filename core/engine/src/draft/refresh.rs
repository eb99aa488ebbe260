//! The worker's part: rebuilding what jobs name.

use std::collections::HashSet;

use super::{Origin, ServerDraft, batch_size};
use crate::error::Result;
use crate::model::Id;
use crate::snapshot::{Job, Referrers, Scope};

/// Ends a cycle through more entities than one transaction follows.
const MAX_GENERATIONS: u32 = 250;
const MAX_REBUILT_TERMS: usize = 1_000_000;

/// The first entities that a list of jobs names.
#[derive(Default)]
struct Batch {
    /// Each entity as a job of its own.
    entities: Vec<Job>,
    finished: Vec<Job>,
    /// What is left of the job that did not fit.
    unfinished: Option<Job>,
}

impl ServerDraft {
    async fn batch(&self, jobs: &[Job], marked: &[Id]) -> Result<Batch> {
        let mut batch = Batch { entities: marked.iter().map(|&id| Job::of_entity(id)).collect(), ..Batch::default() };
        for job in jobs {
            let room = batch_size::followers().saturating_sub(batch.entities.len());
            match &job.scope {
                _ if room == 0 => break,
                Scope::Itself => batch.entities.push(job.clone()),
                Scope::Referrers(via) => {
                    let wanted = Referrers {
                        targets: &[job.target],
                        via: via.as_deref(),
                        after: job.after.as_ref(),
                        limit: room,
                    };
                    let rows = self.base.snapshot.referrers(wanted).await?;
                    let single =
                        |target| Job { urgent: job.urgent, generation: job.generation, ..Job::of_entity(target) };
                    batch.entities.extend(rows.iter().map(|row| single(row.entity)));
                    if let Some(last) = rows.get(room - 1) {
                        batch.unfinished =
                            Some(Job { after: Some((last.property.clone(), last.entity)), ..job.clone() });
                        break;
                    }
                }
            }
            batch.finished.push(job.clone());
        }
        Ok(batch)
    }

    /// Does one batch of the jobs, in their order, and rebuilds `marked`. Returns the jobs that are finished.
    pub async fn refresh(&mut self, jobs: &[Job], marked: &[Id]) -> Result<Vec<Job>> {
        let Batch { entities, finished, unfinished } = self.batch(jobs, marked).await?;
        let named = finished.iter().filter(|job| job.scope == Scope::Itself).map(|job| job.target);
        let thorough: Vec<Id> = named.chain(marked.iter().copied()).collect();
        self.settle(entities.iter().map(|job| job.target).collect(), &thorough).await?;

        let generation = finished.iter().chain(&unfinished).map(|job| job.generation + 1).min().unwrap_or(0);
        let follow_ups = &mut self.0.state.jobs;
        follow_ups.values_mut().for_each(|job| job.generation = generation);
        if generation > MAX_GENERATIONS && follow_ups.values().any(|job| !job.urgent) {
            tracing::warn!("a change keeps coming back through formulas, and is followed no further");
            follow_ups.retain(|_, job| job.urgent && generation <= 4 * MAX_GENERATIONS);
        }
        self.carry_over(unfinished);
        Ok(finished)
    }

    /// Takes the batch that `refresh` would, and rebuilds nothing. Returns the jobs that are finished by that, and a job
    /// for each of the batch's entities.
    pub async fn split_batch(&mut self, jobs: &[Job], marked: &[Id]) -> Result<(Vec<Job>, Vec<Job>)> {
        let Batch { entities, finished, unfinished } = self.batch(jobs, marked).await?;
        self.carry_over(unfinished);
        Ok((finished, entities))
    }

    /// Whether the entities that were rebuilt without being edited have so many search terms that storing them in one
    /// transaction could keep other writers waiting for long.
    pub fn has_heavy_rebuilds(&self) -> bool {
        let edits = self.state.journal.iter().filter(|entry| entry.origin != Origin::Upkeep);
        let edited: HashSet<Id> = edits.map(|entry| entry.row.entity).collect();
        let rebuilt = self.state.entities.iter().filter(|(id, _)| !edited.contains(id));
        let terms = rebuilt.filter_map(|(_, entity)| Some(entity.as_ref()?.search.most_terms()));
        terms.sum::<usize>() > MAX_REBUILT_TERMS
    }

    /// From now on, only the entities that are edited or named are rebuilt. Those that depend on them are left to jobs.
    pub fn defer_followers(&mut self) {
        self.0.state.defers_followers = true;
    }

    fn carry_over(&mut self, unfinished: Option<Job>) {
        if let Some(job) = unfinished {
            self.0.state.jobs.entry((job.target, job.scope.clone())).or_insert(job);
        }
    }
}
