use abiline_engine::schema::{CONDITION, TypeCondition};
use abiline_engine::{
    Draft, Edit, Example, Id, Operation, Result, Right, Scenario, TypeName, Words, async_trait, json,
    register_operation,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::sentences::say;

/// Require a condition of every row of a table
///
/// A change that would break it is refused from then on. For a condition that is there already, it sets the message.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-abiline-sql" = "add-check", "x-abiline-administrators" = true))]
struct AddCondition {
    /// The table.
    #[serde(rename = "type")]
    entity_type: TypeName,
    /// In SQL, on the row's own columns, such as `ends >= starts`.
    #[schemars(length(min = 1, max = 1000))]
    condition: String,
    /// What a person is told who breaks it.
    #[schemars(length(min = 1, max = 200))]
    message: Option<String>,
}

#[async_trait]
impl Operation for AddCondition {
    const NAME: &str = "add_condition";
    const SCENARIO: Scenario = Scenario::SchemaDesign;
    type Output = Id;

    async fn authorize(&self, draft: &Draft) -> Result<()> {
        draft.require(draft.entity_type(&self.entity_type)?.id, Right::Editor).await.map(drop)
    }

    async fn describe(&self, _: &Draft) -> Result<Words> {
        Ok(Words::each(|language| say!(language, "add-condition", type = self.entity_type, condition = self.condition)))
    }

    async fn apply(&self, draft: &mut Draft) -> Result<Id> {
        let own = draft.entity(draft.entity_type(&self.entity_type)?.id).await?;
        let new = TypeCondition { sql: self.condition.trim(), message: self.message.as_deref() };
        let same = own.values(CONDITION).iter().filter(|old| TypeCondition::read(&old.to_string()).sql == new.sql);
        let edit = same.filter_map(|old| old.id).fold(Edit::new(own.id()), |edit, old| edit.remove(CONDITION, old));
        draft.edit(edit.add(CONDITION, new.to_string())).await.map(|()| own.id())
    }

    fn examples() -> Vec<Example> {
        let require =
            |condition| json!({"type": "book", "condition": condition, "message": "A price cannot be negative"});
        vec![
            Example::new("A book's price must never be negative", require("price >= 0")).gives(
                "book",
                CONDITION,
                &["-- A price cannot be negative\nprice >= 0"],
            ),
            Example::new("No negative prices", require("price >= 0")).by("Eva Editor").refused(403, "editor"),
        ]
    }
}

register_operation!(AddCondition);
