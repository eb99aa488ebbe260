use abiline_engine::{
    Draft, Example, Id, Operation, Query, Result, Right, Risk, Words, async_trait, json, register_operation,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::sentences::say;

/// Delete a whole record
///
/// References to it are dropped. Its children stay, without it as their parent. The caller gets what would be left with
/// no owner.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-abiline-sql" = "delete"))]
struct DeleteEntity {
    #[serde(rename = "_id")]
    entity: Id,
}

#[async_trait]
impl Operation for DeleteEntity {
    const NAME: &str = "delete_entity";
    const RISK: Risk = Risk::High;
    type Output = Id;

    async fn authorize(&self, draft: &Draft) -> Result<()> {
        draft.require(self.entity, Right::Owner).await.map(drop)
    }

    async fn describe(&self, draft: &Draft) -> Result<Words> {
        let entity = draft.entity(self.entity).await?;
        let mut losses = Vec::new();
        for (filter, sentence) in
            [("_reference.reference", "delete-entity-referrers"), ("_parent.reference", "delete-entity-children")]
        {
            let count = draft.find(&Query::default().filter(filter, &self.entity.to_string())?.limit(0)).await?.count;
            losses.extend((count > 0).then_some((sentence, count)));
        }
        losses.extend((entity.type_name() == "person").then_some(("delete-person", 0)));
        let entity_type = draft.catalogue().named(entity.type_name());
        Ok(Words::each(|language| {
            let label = entity_type.map_or_else(|| entity.type_name().to_owned(), |own| own.label(language));
            let lead = say!(language, "delete-entity", type = label, name = entity.name());
            losses.iter().fold(lead, |all, (sentence, count)| all + ". " + &say!(language, sentence, count = count))
        }))
    }

    async fn apply(&self, draft: &mut Draft) -> Result<Id> {
        draft.delete(self.entity).await?;
        Ok(self.entity)
    }

    fn examples() -> Vec<Example> {
        vec![
            Example::new("Delete the book Dracula", json!({"_id": "@Dracula"}))
                .deletes("Dracula")
                .gives("Fiction", "book_count", &["2"])
                .deletes("Dracula / Viktor Viewer"),
            Example::new("Get rid of Postage altogether", json!({"_id": "@Postage"})).gives(
                "Invoice 1001",
                "total",
                &["1.5"],
            ),
            Example::new("Delete Emma", json!({"_id": "@Emma"})).by("Eva Editor").refused(403, "owner"),
            Example::new("Delete the type book", json!({"_id": "@book"})).refused(400, "still has entities"),
            Example::new("Delete the database", json!({"_id": "@sample"})).refused(400, "cannot delete"),
        ]
    }
}

register_operation!(DeleteEntity);
