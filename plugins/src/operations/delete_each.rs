use abiline_engine::{
    Draft, Example, Id, Operation, Result, Right, Risk, Words, async_trait, json, register_operation,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::naming::first_names;
use crate::sentences::say;

/// Delete many whole records
///
/// References to them are dropped, and their children stay. At most 1,000 entities.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-abiline-sql" = "delete-many"))]
struct DeleteEach {
    #[schemars(length(min = 1, max = 1000))]
    entities: Vec<Id>,
}

#[async_trait]
impl Operation for DeleteEach {
    const NAME: &str = "delete_each";
    const RISK: Risk = Risk::High;
    type Output = ();

    async fn authorize(&self, draft: &Draft) -> Result<()> {
        for &entity in &self.entities {
            draft.require(entity, Right::Owner).await?;
        }
        Ok(())
    }

    async fn describe(&self, draft: &Draft) -> Result<Words> {
        let mut names = Vec::new();
        for &entity in &self.entities {
            names.push(draft.name_of(entity).await?);
        }
        Ok(Words::each(|language| say!(language, "delete-each", names = first_names(&names), count = names.len())))
    }

    async fn apply(&self, draft: &mut Draft) -> Result<()> {
        draft.delete_all(&self.entities).await
    }

    fn examples() -> Vec<Example> {
        let both = json!({"entities": ["@Emma", "@Dracula"]});
        vec![
            Example::new("Delete Emma and Dracula", both.clone()).deletes("Emma").deletes("Dracula").gives(
                "Fiction",
                "book_count",
                &["1"],
            ),
            Example::new("Delete Emma and Dracula", both).by("Eva Editor").refused(403, "owner"),
            Example::new("Delete Emma and the type book", json!({"entities": ["@Emma", "@book"]}))
                .refused(400, "still has entities"),
        ]
    }
}

register_operation!(DeleteEach);
