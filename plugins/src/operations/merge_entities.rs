use abiline_engine::{
    Draft, Edit, Error, Example, Id, Operation, Result, Right, Risk, Value, View, Words, async_trait, json,
    register_operation,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::sentences::say;

/// Merge duplicate records into one
///
/// References to the duplicates and their children move to the record that stays, and its empty properties are filled from
/// them. Where they differ, its own value stays. The duplicates are deleted.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-abiline-sql" = "merge"))]
struct MergeEntities {
    /// The one that stays.
    #[serde(rename = "_id")]
    entity: Id,
    /// Those that go.
    #[schemars(length(min = 1, max = 100))]
    duplicates: Vec<Id>,
}

/// What the duplicates have that the kept entity has not, each with its property.
#[derive(Default)]
struct Differences {
    taken: Vec<(String, Value)>,
    lost: Vec<(String, Value)>,
}

impl MergeEntities {
    async fn compare(&self, draft: &Draft) -> Result<(View, Vec<View>, Differences)> {
        let (kept, mut duplicates) = (draft.require(self.entity, Right::Editor).await?, Vec::<View>::new());
        for &id in &self.duplicates {
            let duplicate = draft.require(id, Right::Owner).await?;
            if id == self.entity
                || duplicate.type_name() != kept.type_name()
                || duplicates.iter().any(|other| other.id() == id)
            {
                return Err(Error::invalid(format!("\"{}\" is not another {}", duplicate.name(), kept.type_name())));
            }
            if kept.is_disabled() && !duplicate.is_disabled() && draft.hold_rights(&[id]).await? {
                return Err(Error::invalid(format!(
                    "\"{}\" is disabled; keep the other one, or enable them first",
                    kept.name()
                )));
            }
            duplicates.push(duplicate);
        }
        let (entity_type, mut differences) = (draft.entity_type(kept.type_name())?, Differences::default());
        if entity_type.system {
            return Err(Error::invalid("Types and definitions cannot be merged"));
        }
        let is_inside = |value: &Value| {
            value.reference.is_some_and(|target| target == self.entity || self.duplicates.contains(&target))
        };
        let stored = duplicates
            .iter()
            .flat_map(View::properties)
            .filter(|(name, _)| !name.starts_with('_') && !name.starts_with("entu_"));
        for (name, value) in stored.flat_map(|(name, values)| values.iter().map(move |value| (name, value))) {
            let taken = differences.taken.iter().filter(|(own, _)| own == name).map(|(_, value)| value);
            let held: Vec<&Value> =
                kept.values(name).iter().chain(taken).filter(|own| own.language == value.language).collect();
            let is_held =
                held.iter().any(|own| (own.reference, own.to_string()) == (value.reference, value.to_string()));
            let has_room =
                entity_type.definition(name).is_some_and(|own| own.is_writable() && (own.list || held.is_empty()));
            if value.id.is_some() && !is_held && !is_inside(value) {
                if has_room { &mut differences.taken } else { &mut differences.lost }
                    .push((name.to_owned(), value.clone()));
            }
        }
        Ok((kept, duplicates, differences))
    }
}

#[async_trait]
impl Operation for MergeEntities {
    const NAME: &str = "merge_entities";
    const RISK: Risk = Risk::High;
    type Output = Id;

    async fn authorize(&self, draft: &Draft) -> Result<()> {
        self.compare(draft).await.map(drop)
    }

    async fn describe(&self, draft: &Draft) -> Result<Words> {
        let (kept, duplicates, Differences { lost, .. }) = self.compare(draft).await?;
        let names: Vec<String> = duplicates.iter().map(|duplicate| format!("\"{:.80}\"", duplicate.name())).collect();
        let conflict = |(name, value): &(String, Value)| {
            let own =
                kept.values(name).first().map(|own| format!(" (≠ \"{:.60}\")", own.to_string())).unwrap_or_default();
            format!("{name} \"{:.60}\"{own}", value.to_string())
        };
        let conflicts = format!("{:.2000}", lost.iter().map(conflict).collect::<Vec<_>>().join(", "));
        let passes_rights = draft.hold_rights(&self.duplicates).await?;
        let promotes = !draft.administers(self.entity) && self.duplicates.iter().any(|&id| draft.administers(id));
        Ok(Words::each(|language| {
            let sentences = [
                Some(say!(language, "merge-entities", duplicates = names.join(", "), name = kept.name())),
                passes_rights.then(|| say!(language, "merge-entities-rights", name = kept.name())),
                promotes.then(|| say!(language, "merge-entities-administrator", name = kept.name())),
                (!lost.is_empty()).then(|| say!(language, "merge-entities-conflicts", values = conflicts)),
            ];
            sentences.into_iter().flatten().collect::<Vec<_>>().join(". ")
        }))
    }

    async fn apply(&self, draft: &mut Draft) -> Result<Id> {
        let (_, _, Differences { taken, .. }) = self.compare(draft).await?;
        draft.repoint(&self.duplicates, self.entity).await?;
        draft.pass_on_rights(&self.duplicates, self.entity).await?;
        draft
            .edit(taken.into_iter().fold(Edit::new(self.entity), |edit, (name, value)| edit.add(&name, value)))
            .await?;
        for &duplicate in &self.duplicates {
            draft.delete(duplicate).await?;
        }
        Ok(self.entity)
    }

    fn examples() -> Vec<Example> {
        let merge = |kept, duplicate| json!({"_id": kept, "duplicates": [duplicate]});
        vec![
            Example::new("Dracula is a duplicate of Ulysses, merge them", merge("@Ulysses", "@Dracula"))
                .deletes("Dracula")
                .gives("Ulysses", "author", &["James Joyce", "Bram Stoker"])
                .gives("Ulysses", "year", &["1922"])
                .gives("Ulysses / Viktor Viewer", "book", &["Ulysses"]),
            Example::new("Combine Rare books into Fiction", merge("@Fiction", "@Rare books")).gives(
                "Fiction",
                "book_count",
                &["4"],
            ),
            Example::new("Merge Emma into Ulysses", merge("@Ulysses", "@Emma")).gives(
                "Ulysses",
                "note",
                &["signed copy"],
            ),
            Example::new("Merge Fiction into Emma", merge("@Emma", "@Fiction")).refused(400, "not another book"),
            Example::new("Merge Emma into Ulysses", merge("@Ulysses", "@Emma")).by("Eva Editor").refused(403, "owner"),
        ]
    }
}

register_operation!(MergeEntities);
