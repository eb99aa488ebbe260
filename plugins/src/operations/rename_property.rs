use abiline_engine::schema::Named;
use abiline_engine::{
    Draft, Edit, Example, Id, NewPropertyName, Operation, PropertyName, Result, Right, Risk, Scenario, TypeName, Words,
    async_trait, json, register_operation,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::sentences::say;

/// Rename a field of a table
///
/// Its values, and the formulas and reference queries that read it, follow. Its label stays.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-abiline-sql" = "rename-column"))]
struct RenameProperty {
    /// The table.
    #[serde(rename = "type")]
    entity_type: TypeName,
    /// Its name now.
    property: PropertyName,
    /// Its new name.
    name: NewPropertyName,
}

#[async_trait]
impl Operation for RenameProperty {
    const NAME: &str = "rename_property";
    const SCENARIO: Scenario = Scenario::SchemaDesign;
    const RISK: Risk = Risk::High;
    type Output = Id;

    async fn authorize(&self, draft: &Draft) -> Result<()> {
        draft.require_definition(&self.entity_type, &self.property, Right::Editor).await.map(drop)
    }

    async fn describe(&self, draft: &Draft) -> Result<Words> {
        let Self { entity_type, property, name } = self;
        let (count, _) = draft.count_values(entity_type, property).await?;
        Ok(Words::each(
            |language| say!(language, "rename-property", type = entity_type, property = property, name = name, count = count),
        ))
    }

    async fn apply(&self, draft: &mut Draft) -> Result<Id> {
        let Self { entity_type, property, name } = self;
        let definition = draft.require_definition(entity_type, property, Right::Editor).await?;
        draft.rename_mentions(Named { entity_type, property: Some(property) }, name).await?;
        draft.edit(Edit::new(definition).set("name", &**name)).await?;
        draft.rewrite_values(entity_type, property, name, |value| Ok(Some(value.clone()))).await?;
        Ok(definition)
    }

    fn examples() -> Vec<Example> {
        let rename = |entity_type, property, name| json!({"type": entity_type, "property": property, "name": name});
        vec![
            Example::new("Call the price column of invoice rows cost instead", rename("invoice_row", "price", "cost"))
                .gives("Postage", "cost", &["4"])
                .gives("Postage", "price", &[])
                .gives("invoice_row/total", "formula", &["quantity cost MULTIPLY"])
                .gives("Invoice 1001", "total", &["5.5"]),
            Example::new("Rename the field total to amount", rename("invoice_row", "total", "amount"))
                .gives("invoice/total", "formula", &["_child.invoice_row.amount SUM"])
                .gives("Invoice 1001", "total", &["5.5"]),
            Example::new("Rename number to code", rename("invoice", "number", "code")).gives(
                "Invoice 1001",
                "code",
                &["INV-1001"],
            ),
            Example::new("Rename note to year", rename("book", "note", "year")).refused(400, "is taken"),
            Example::new("Rename prise to cost", rename("book", "prise", "cost")).refused(400, "did you mean `price`"),
            Example::new("Rename note to remark", rename("book", "note", "remark"))
                .by("Eva Editor")
                .refused(403, "editor"),
        ]
    }
}

register_operation!(RenameProperty);
