use abiline_engine::schema::Named;
use abiline_engine::{
    Draft, Edit, Example, Id, NewTypeName, Operation, Result, Right, Risk, Scenario, TypeName, Words, async_trait,
    json, register_operation,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::sentences::say;

/// Rename a whole table
///
/// The formulas and reference queries that name it follow. Its label stays.
#[derive(Deserialize, JsonSchema)]
struct RenameType {
    /// Its name now.
    #[serde(rename = "type")]
    entity_type: TypeName,
    /// Its new name.
    name: NewTypeName,
}

#[async_trait]
impl Operation for RenameType {
    const NAME: &str = "rename_type";
    const OFFERED: bool = false;
    const SCENARIO: Scenario = Scenario::SchemaDesign;
    const RISK: Risk = Risk::High;
    type Output = Id;

    async fn authorize(&self, draft: &Draft) -> Result<()> {
        draft.require(draft.entity_type(&self.entity_type)?.id, Right::Editor).await.map(drop)
    }

    async fn describe(&self, _: &Draft) -> Result<Words> {
        Ok(Words::each(|language| say!(language, "rename-type", type = self.entity_type, name = self.name)))
    }

    async fn apply(&self, draft: &mut Draft) -> Result<Id> {
        let id = draft.entity_type(&self.entity_type)?.id;
        draft.rename_mentions(Named { entity_type: &self.entity_type, property: None }, &self.name).await?;
        draft.edit(Edit::new(id).set("name", &*self.name)).await?;
        Ok(id)
    }

    fn examples() -> Vec<Example> {
        vec![
            Example::new("Call the table of books volume", json!({"type": "book", "name": "volume"}))
                .gives("Emma", "_type", &["volume"])
                .gives("Fiction", "book_count", &["3"])
                .gives("lending/book", "reference_query", &["_type.string=volume"]),
            Example::new("Rename book to folder", json!({"type": "book", "name": "folder"})).refused(400, "is taken"),
            Example::new("Rename person to member", json!({"type": "person", "name": "member"}))
                .refused(400, "signs people in"),
        ]
    }
}

register_operation!(RenameType);
