//! What an import needs of a draft, since it is checked, applied and undone in many batches.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;

use super::undo::given;
use super::{Base, Draft, Footprint, ServerDraft, Touch};
use crate::catalogue::{EntityType, MANAGED_TYPE};
use crate::error::Result;
use crate::model::{Id, Right, Row, View};
use crate::snapshot::Referrers;

const PAGE: usize = 5_000;

/// What is known so far, on the way through an import's batches from the last to the first.
pub struct Rehearsal {
    /// When its batches were applied.
    own_times: HashSet<Timestamp>,
    /// How many entities they have given a value, by type and property.
    filled: BTreeMap<(String, String), usize>,
}

impl Rehearsal {
    pub fn new(own_times: &[Timestamp]) -> Self {
        Self { own_times: own_times.iter().copied().collect(), filled: BTreeMap::new() }
    }
}

fn making_of(rows: impl Iterator<Item = Row>) -> Footprint {
    let mut made: BTreeMap<(Id, String), Vec<Id>> = BTreeMap::new();
    rows.for_each(|row| made.entry((row.entity, row.property)).or_default().push(row.id));
    let touch = |((entity, property), after)| Touch { entity, property, before: Vec::new(), after, cascade: false };
    made.into_iter().map(touch).collect()
}

impl ServerDraft {
    /// A copy for trying one batch, which cannot be committed. What it reads is forgotten with it.
    pub fn trial(&self) -> Self {
        let base = Base::new(Arc::clone(&self.base.snapshot));
        base.remember(self.state.catalogue.sources().cloned());
        Self(Draft { base: Arc::new(base), ..self.fork() })
    }

    pub fn right_on_type(&self, entity_type: &EntityType) -> Option<Right> {
        let right = entity_type.source.right_of(self.caller);
        if entity_type.admits_designer(self.caller) { right } else { right.min(Some(Right::Viewer)) }
    }

    /// Those of the entities that the caller can see, in one query.
    pub async fn views(&self, ids: &[Id]) -> Result<BTreeMap<Id, View>> {
        self.load(ids.to_vec()).await?;
        Ok(ids.iter().filter_map(|&id| Some((id, self.view(id).ok()?))).collect())
    }

    /// The entities that it makes, and its footprint on the others. That on the new ones follows from their rows.
    pub fn short_footprint(&self) -> (Vec<Id>, Footprint) {
        let is_new = |id: &Id| self.base.entity(*id).is_none();
        let made = self.state.rows.keys().copied().filter(|id| is_new(id) && self.built(*id).is_some()).collect();
        (made, self.footprint_on(|id| !is_new(&id)))
    }

    /// The footprint of making these entities at that time. One that has been deleted since needs no undoing.
    pub async fn footprint_of_making(&self, entities: &[Id], at: Timestamp) -> Result<Footprint> {
        self.load(entities.to_vec()).await?;
        let is_own = |row: &Row| {
            let has_lasted = row.deleted.is_none_or(|deleted| deleted.at != Some(at));
            row.created.at == Some(at) && has_lasted && self.built(row.entity).is_some() && !self.is_role_row(row)
        };
        Ok(making_of(self.base.snapshot.rows_of(entities, true).await?.into_iter().filter(is_own)))
    }

    /// The role holders of those of the entities that are types, as if they had been made with them. They go together.
    pub async fn footprint_of_roles_on(&self, entities: &[Id]) -> Result<Footprint> {
        let types = entities.iter().filter_map(|&id| self.whole_catalogue().get(id));
        let holders: Vec<Id> = types.filter_map(|own| Some(own.role_holder.as_ref()?.id)).collect();
        self.load_for_writing(&holders).await?;
        let rows = holders.into_iter().flat_map(|holder| self.rows(holder).to_vec());
        Ok(making_of(rows.filter(|row| !self.is_role_row(row)).map(Arc::unwrap_or_clone)))
    }

    /// The entity must have been loaded for writing.
    pub(crate) fn is_made_by(&self, rehearsal: &Rehearsal, entity: Id) -> bool {
        let is_own = |row: &Arc<Row>| row.created.at.is_some_and(|at| rehearsal.own_times.contains(&at));
        let is_own_type = |own: Id| own != entity && self.is_made_by(rehearsal, own);
        self.rows_of(entity, "_created").iter().any(is_own)
            || self.rows_of(entity, MANAGED_TYPE).iter().filter_map(|row| row.value.reference).any(is_own_type)
    }

    /// Refuses a batch whose rows others have changed, or have come to refer to.
    pub(crate) async fn refuse_later_work(&self, footprint: &Footprint, rehearsal: &mut Rehearsal) -> Result<()> {
        let reversed = self.rows_reversed(footprint, &rehearsal.own_times).await?;
        reversed
            .load(reversed.journal_since(self).filter_map(|entry| entry.row.value.reference).collect::<Vec<_>>())
            .await?;
        reversed.refuse_lost_targets(self)?;
        for touch in footprint.iter().filter(|touch| !touch.after.is_empty()) {
            if let Some(type_name) = self.built(touch.entity).and_then(|entity| entity.type_name().map(str::to_owned)) {
                *rehearsal.filled.entry((type_name, touch.property.clone())).or_default() += 1;
            }
        }
        let made = given(footprint, "_created");
        for &entity in &made {
            // On a type that the import has made, whatever others have added refers to the type or changes a row.
            let allowed = |own: &EntityType, name: &str| match made.contains(&own.source.id) {
                true => usize::MAX,
                false => rehearsal.filled.get(&(own.name.clone(), name.to_owned())).copied().unwrap_or(0),
            };
            self.refuse_orphaned_values(self, entity, allowed).await?;
        }
        // One query does for most batches. A type, or a row that many refer to, is paged through by itself.
        let all =
            self.base.snapshot.referrers(Referrers { targets: &made, via: None, after: None, limit: PAGE }).await?;
        if all.len() < PAGE {
            return self.refuse_others_references(all, rehearsal).await;
        }
        for target in made {
            let mut after = None;
            loop {
                let wanted = Referrers { targets: &[target], via: None, after: after.as_ref(), limit: PAGE };
                let rows = self.base.snapshot.referrers(wanted).await?;
                after = rows.get(PAGE - 1).map(|last| (last.property.clone(), last.entity));
                self.refuse_others_references(rows, rehearsal).await?;
                if after.is_none() {
                    break;
                }
            }
        }
        Ok(())
    }

    async fn refuse_others_references(&self, mut rows: Vec<Row>, rehearsal: &Rehearsal) -> Result<()> {
        rows.retain(|row| row.created.at.is_none_or(|at| !rehearsal.own_times.contains(&at)) && !self.is_role_row(row));
        self.load_for_writing(&rows.iter().map(|row| row.entity).collect::<Vec<_>>()).await?;
        // On an entity of the import's own, it is a copy that an undo has put back, or else a change that its batch finds.
        let later = rows.iter().find(|row| self.built(row.entity).is_some() && !self.is_made_by(rehearsal, row.entity));
        later.map_or(Ok(()), |row| Err(self.has_come_to_refer(row)))
    }
}
