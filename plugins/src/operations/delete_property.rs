use abiline_engine::{
    Draft, Edit, Example, Operation, Result, Right, ValueId, Words, async_trait, json, register_operation,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::sentences::say;

/// Remove one value from an existing record
///
/// The entity and its other values stay.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-abiline-sql" = "remove-value"))]
struct DeleteProperty {
    /// The id of the value, not of its entity.
    #[serde(rename = "_id")]
    value: ValueId,
}

#[async_trait]
impl Operation for DeleteProperty {
    const NAME: &str = "delete_property";
    type Output = ();

    async fn authorize(&self, draft: &Draft) -> Result<()> {
        let (entity, ..) = draft.value(self.value.0).await?;
        draft.require(entity.id(), Right::Editor).await.map(drop)
    }

    async fn describe(&self, draft: &Draft) -> Result<Words> {
        let (entity, property, value) = draft.value(self.value.0).await?;
        Ok(Words::each(|language| {
            let (label, value) = (draft.label(&entity, &property, language), format!("{value:.60}"));
            say!(language, "delete-property", property = label, value = value, name = entity.name())
        }))
    }

    async fn apply(&self, draft: &mut Draft) -> Result<()> {
        let (entity, property, _) = draft.value(self.value.0).await?;
        draft.edit(Edit::new(entity.id()).remove(&property, self.value.0)).await
    }

    fn examples() -> Vec<Example> {
        vec![
            Example::new("Clear the year of Emma", json!({"_id": "@Emma.year"})).gives("Emma", "year", &[]),
            Example::new("Postage no longer has a price", json!({"_id": "@Postage.price"})).gives(
                "Invoice 1001",
                "total",
                &["1.5"],
            ),
            Example::new("Remove Emma's note", json!({"_id": "@Emma.note"})).by("Otto Outsider").refused(403, "editor"),
            Example::new("Remove Emma's price", json!({"_id": "@Emma.price"}))
                .by("Otto Outsider")
                .refused(404, "not found"),
            Example::new("Remove Emma's owner", json!({"_id": "@Emma._owner"})).refused(403, "system property"),
        ]
    }
}

register_operation!(DeleteProperty);
