use abiline_engine::schema::{CONDITION, TypeCondition};
use abiline_engine::{
    Draft, Edit, Error, Example, Id, Operation, Result, Right, Scenario, TypeName, Words, async_trait, json,
    register_operation,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::sentences::say;

/// Stop requiring a condition of a table's rows
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-abiline-administrators" = true))]
struct RemoveCondition {
    /// The table.
    #[serde(rename = "type")]
    entity_type: TypeName,
    /// Its SQL, as it is stored.
    #[schemars(length(min = 1, max = 2000))]
    condition: String,
}

#[async_trait]
impl Operation for RemoveCondition {
    const NAME: &str = "remove_condition";
    const SCENARIO: Scenario = Scenario::SchemaDesign;
    type Output = Id;

    async fn authorize(&self, draft: &Draft) -> Result<()> {
        draft.require(draft.entity_type(&self.entity_type)?.id, Right::Editor).await.map(drop)
    }

    async fn describe(&self, _: &Draft) -> Result<Words> {
        Ok(Words::each(
            |language| say!(language, "remove-condition", type = self.entity_type, condition = self.condition),
        ))
    }

    async fn apply(&self, draft: &mut Draft) -> Result<Id> {
        let entity_type = draft.entity_type(&self.entity_type)?;
        let plain = |sql: &str| sql.split_whitespace().collect::<String>().to_lowercase();
        let own = draft.entity(entity_type.id).await?;
        let found = own
            .values(CONDITION)
            .iter()
            .find(|old| plain(TypeCondition::read(&old.to_string()).sql) == plain(&self.condition));
        let Some(value) = found.and_then(|old| old.id) else {
            let all: Vec<&str> = entity_type.conditions().map(|own| own.sql).collect();
            return Err(Error::invalid(format!("{} has no such condition; it has {all:?}", entity_type.name)));
        };
        draft.edit(Edit::new(own.id()).remove(CONDITION, value)).await.map(|()| own.id())
    }

    fn examples() -> Vec<Example> {
        let on_books = |condition| json!({"type": "book", "condition": condition});
        let removal = |condition| {
            Example::new("Prices may be negative again", on_books(condition))
                .after("add_condition", on_books("price >= 0"))
        };
        vec![
            removal("PRICE>=0").gives("book", CONDITION, &[]),
            removal("price > 0").refused(400, "it has [\"price >= 0\"]"),
        ]
    }
}

register_operation!(RemoveCondition);
