use abiline_engine::{
    Draft, Edit, Error, Example, Id, Operation, Result, Right, Words, async_trait, json, register_operation,
};
use schemars::JsonSchema;
use serde::Deserialize;

/// Give a discount
///
/// Lowers an entity's price by a percentage.
#[derive(Deserialize, JsonSchema)]
struct Discount {
    #[serde(rename = "_id")]
    entity: Id,
    /// How much to take off.
    #[schemars(range(min = 1, max = 99))]
    percent: f64,
}

#[async_trait]
impl Operation for Discount {
    const NAME: &str = "discount";
    type Output = Id;

    async fn authorize(&self, draft: &Draft) -> Result<()> {
        draft.require(self.entity, Right::Editor).await.map(drop)
    }

    async fn describe(&self, draft: &Draft) -> Result<Words> {
        let (name, percent) = (draft.name_of(self.entity).await?, self.percent);
        Ok(Words::new(format!("Take {percent}% off \"{name}\""), format!("Hinda \"{name}\" {percent}% alla")))
    }

    async fn apply(&self, draft: &mut Draft) -> Result<Id> {
        let price = draft.entity(self.entity).await?.number("price");
        let price = price.ok_or_else(|| Error::invalid("It has no price to lower"))?;
        let lowered = (price * (100.0 - self.percent)).round() / 100.0;
        draft.edit(Edit::new(self.entity).set("price", lowered)).await?;
        Ok(self.entity)
    }

    fn examples() -> Vec<Example> {
        let quarter_off = |entity| json!({"_id": entity, "percent": 25});
        vec![
            Example::new("Give a 25% discount on Emma", quarter_off("@Emma")).gives("Emma", "price", &["9"]),
            Example::new("Take 25% off Postage", quarter_off("@Postage")).gives("Invoice 1001", "total", &["4.5"]),
            Example::new("Discount Emma", quarter_off("@Emma")).by("Viktor Viewer").refused(403, "editor"),
            Example::new("Discount Fiction", quarter_off("@Fiction")).refused(400, "no price"),
        ]
    }
}

register_operation!(Discount);
