//! What an operation did, computed from the draft and limited to what the caller can see.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::change::{Action, Bulk, Change, Shown, digest_of_changes};
use crate::digest::digest;
use crate::draft::{Draft, Origin, Stage};
use crate::model::{Id, Row, Value, View, mask};

/// An operation that changes more entities than this, and deletes none, shows a sample.
const MAX_LISTED: usize = 20;
/// What a deletion takes with it is worth more room, and so many deleted entities are always shown.
const MAX_LISTED_WITH_DELETION: usize = 200;
const SAMPLE: usize = 10;
const MAX_EFFECTS: usize = 50;

#[derive(Debug, Clone, Default)]
pub struct Diff {
    pub changes: Vec<Change>,
    pub bulk: Option<Bulk>,
    pub effects: Vec<Change>,
}

struct Comparison<'a> {
    before: &'a Draft,
    after: &'a Draft,
    aliases: &'a HashMap<Id, String>,
}

impl Diff {
    pub(super) fn between(before: &Draft, after: &Draft, aliases: &HashMap<Id, String>) -> Self {
        Self {
            effects: Comparison { before, after, aliases }.effects(),
            ..Self::without_effects(before, after, aliases)
        }
    }

    pub(super) fn whole(before: &Draft, after: &Draft, aliases: &HashMap<Id, String>) -> Self {
        Self { changes: Comparison { before, after, aliases }.changes(), ..Self::default() }
    }

    pub(super) fn without_effects(before: &Draft, after: &Draft, aliases: &HashMap<Id, String>) -> Self {
        let mut changes = Comparison { before, after, aliases }.changes();
        let entities: IndexSet<String> = changes.iter().map(|change| change.entity.clone()).collect();
        let deletes = changes.iter().any(|change| change.action == Action::Delete);
        let is_bulk = entities.len() > if deletes { MAX_LISTED_WITH_DELETION } else { MAX_LISTED };
        let bulk = match after.stage() {
            // The draft has changed only a sample of them.
            Stage::Sampled(parts, replaced) => {
                let reached = parts.concat();
                let is_other =
                    |entity: &&String| entity.parse().is_ok_and(|id: Id| reached.binary_search(&id).is_err());
                let count = reached.len() + entities.iter().filter(is_other).count();
                Some(Bulk { count, digest: digest(&(digest_of_changes(&changes), &reached[..], replaced)) })
            }
            _ => is_bulk.then(|| Bulk { count: entities.len(), digest: digest_of_changes(&changes) }),
        };
        if bulk.is_some() {
            let mut deleted = IndexSet::new();
            changes.retain(|change| {
                change.action == Action::Delete
                    && deleted.insert_full(change.entity.clone()).0 < MAX_LISTED_WITH_DELETION
                    || entities.get_index_of(&change.entity) < Some(SAMPLE)
            });
        }
        Self { changes, bulk, effects: Vec::new() }
    }
}

impl Comparison<'_> {
    fn changes(&self) -> Vec<Change> {
        // For each property that was written, whether its entity only lost or regained a reference.
        let mut touched: IndexMap<(Id, String), bool> = IndexMap::new();
        let mut generated = BTreeSet::new();
        for entry in self.after.journal_since(self.before) {
            let Row { id, entity, property, .. } = &*entry.row;
            if property == "_deleted" {
                touched.extend(self.before.rows(*entity).iter().map(|row| ((*entity, row.property.clone()), false)));
            }
            *touched.entry((*entity, property.clone())).or_insert(true) &= entry.origin == Origin::Cascade;
            generated.extend((entry.origin == Origin::Generated).then_some(*id));
        }
        touched.retain(|(entity, property), is_cascade| {
            let shows = |draft: &Draft| draft.view(*entity).is_ok_and(|view| !view.values(property).is_empty());
            // A deletion hands its caller what it would leave with no owner, and its preview must not tell of that.
            let was_hidden = property == "_owner" && self.before.view(*entity).is_err();
            !matches!(property.as_str(), "_created" | "_deleted")
                && (!*is_cascade || shows(self.before) || shows(self.after) && !was_hidden)
        });
        let change = |(entity, property): (Id, String)| {
            let side = |draft: &Draft| -> Vec<Shown> {
                let rows = draft.built(entity).map(|_| draft.rows_of(entity, &property)).unwrap_or_default();
                let show = |row: Arc<Row>| Shown {
                    generated: generated.contains(&row.id),
                    ..self.show(&property, &row.value)
                };
                rows.into_iter().map(show).collect()
            };
            self.change(entity, &property, side(self.before), side(self.after))
        };
        touched.into_keys().filter_map(change).collect()
    }

    fn effects(&self) -> Vec<Change> {
        let mut effects = Vec::new();
        for entity in self.after.rebuilt_since(self.before) {
            let Some(after) = entity.view(self.after.reader()) else { continue };
            let before = self.before.view(entity.id).ok();
            // With another view than before, values appear and vanish that did not change.
            let is_same_view = |before: &View| before.right().is_some() == after.right().is_some();
            if self.before.built(entity.id).is_some() && !before.as_ref().is_some_and(is_same_view) {
                continue;
            }
            let names: BTreeSet<&str> =
                before.iter().chain([&after]).flat_map(View::properties).map(|(name, _)| name).collect();
            for name in names {
                let results = |view: Option<&View>| -> Vec<Shown> {
                    let values = view.into_iter().flat_map(|view| view.values(name));
                    values.filter(|value| value.id.is_none()).map(|value| self.show(name, value)).collect()
                };
                effects.extend(self.change(entity.id, name, results(before.as_ref()), results(Some(&after))));
            }
            if effects.len() >= MAX_EFFECTS {
                break;
            }
        }
        effects
    }

    fn change(&self, entity: Id, property: &str, before: Vec<Shown>, after: Vec<Shown>) -> Option<Change> {
        let action = match (self.before.built(entity), self.after.built(entity)) {
            (None, _) => Action::Create,
            (_, None) => Action::Delete,
            _ => Action::Update,
        };
        let name = [self.before, self.after]
            .into_iter()
            .find_map(|draft| Some(draft.view(entity).ok()?.string("name")?.to_owned()));
        (before != after).then(|| Change {
            entity: self.alias(entity),
            name,
            action,
            property: property.to_owned(),
            before,
            after,
        })
    }

    fn alias(&self, id: Id) -> String {
        self.aliases.get(&id).cloned().unwrap_or_else(|| id.to_string())
    }

    fn show(&self, property: &str, value: &Value) -> Shown {
        let mut value = value.content();
        mask(property, &mut value);
        let name = |target| self.after.built(target).or_else(|| self.before.built(target))?.name().map(str::to_owned);
        Shown {
            string: match value.reference {
                Some(target) => name(target),
                None => value.string.clone().or_else(|| value.field().is_none().then(|| value.to_string())),
            },
            number: value.number.filter(|number| number.is_finite()),
            boolean: value.boolean,
            reference: value.reference.map(|target| self.alias(target)),
            date: value.day().map(|day| day.to_string()),
            datetime: value.datetime.map(|instant| Value::from(instant).to_string()),
            language: value.language,
            generated: false,
        }
    }
}
