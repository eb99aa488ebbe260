use abiline_engine::{
    Draft, Example, Operation, PropertyName, Result, Right, Risk, Scenario, TypeName, Words, async_trait, json,
    register_operation,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::sentences::say;

/// Drop a column from a table altogether
///
/// Deletes the definition, and its values on every entity. To empty it on one entity, use `delete_property`.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-abiline-sql" = "drop-column"))]
struct RemoveProperty {
    /// The table.
    #[serde(rename = "type")]
    entity_type: TypeName,
    /// The column.
    property: PropertyName,
}

#[async_trait]
impl Operation for RemoveProperty {
    const NAME: &str = "remove_property";
    const SCENARIO: Scenario = Scenario::SchemaDesign;
    const RISK: Risk = Risk::High;
    type Output = ();

    async fn authorize(&self, draft: &Draft) -> Result<()> {
        draft.require_definition(&self.entity_type, &self.property, Right::Owner).await.map(drop)
    }

    async fn describe(&self, draft: &Draft) -> Result<Words> {
        let Self { entity_type, property } = self;
        let (count, entities) = draft.count_values(entity_type, property).await?;
        Ok(Words::each(
            |language| say!(language, "remove-property", type = entity_type, property = property, count = count, entities = entities),
        ))
    }

    async fn apply(&self, draft: &mut Draft) -> Result<()> {
        let Self { entity_type, property } = self;
        draft.delete(draft.require_definition(entity_type, property, Right::Owner).await?).await?;
        draft.rewrite_values(entity_type, property, property, |_| Ok(None)).await
    }

    fn examples() -> Vec<Example> {
        let remove = |entity_type, property| json!({"type": entity_type, "property": property});
        vec![
            Example::new("We don't need the note field on books any more", remove("book", "note"))
                .gives("Emma", "note", &[])
                .deletes("book/note"),
            Example::new("Delete the column quantity", remove("invoice_row", "quantity"))
                .warns("A formula or a reference query names"),
            Example::new("Remove the years", remove("book", "year")).by("Eva Editor").refused(403, "owner"),
        ]
    }
}

register_operation!(RemoveProperty);
