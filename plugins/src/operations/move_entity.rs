use abiline_engine::{
    Draft, Example, Id, Operation, Result, Right, Risk, Words, async_trait, json, register_operation,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::sentences::say;

/// Move a record under another record
///
/// If it inherits rights, it takes those of its new parent. Its sharing stays.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-abiline-sql" = "move"))]
struct MoveEntity {
    /// The record that moves.
    #[serde(rename = "_id")]
    entity: Id,
    /// Where it moves to.
    parent: Id,
}

#[async_trait]
impl Operation for MoveEntity {
    const NAME: &str = "move_entity";
    const RISK: Risk = Risk::High;
    type Output = Id;

    async fn authorize(&self, draft: &Draft) -> Result<()> {
        draft.require(self.entity, Right::Editor).await?;
        draft.require_parent(self.parent).await.map(drop)
    }

    async fn describe(&self, draft: &Draft) -> Result<Words> {
        let (name, parent) = (draft.name_of(self.entity).await?, draft.name_of(self.parent).await?);
        Ok(Words::each(|language| say!(language, "move-entity", name = name, parent = parent)))
    }

    async fn apply(&self, draft: &mut Draft) -> Result<Id> {
        draft.move_to(self.entity, Some(self.parent)).await?;
        Ok(self.entity)
    }

    fn examples() -> Vec<Example> {
        let promotion = json!({"_id": "@Rare books", "rights": [{"person": "@Eva Editor", "right": "owner"}]});
        vec![
            Example::new("Put Emma into Rare books", json!({"_id": "@Emma", "parent": "@Rare books"}))
                .by("Eva Editor")
                .gives("Fiction", "book_count", &["2"])
                .gives("Rare books", "book_count", &["2"]),
            Example::new("Put Emma where I own it", json!({"_id": "@Emma", "parent": "@Rare books"}))
                .after("set_access", promotion)
                .by("Eva Editor")
                .refused(403, "needs the owner right"),
            Example::new("Put Library into Fiction", json!({"_id": "@Library", "parent": "@Fiction"}))
                .refused(400, "under itself"),
        ]
    }
}

register_operation!(MoveEntity);
