use abiline_engine::{Draft, Example, Problem, Result, Revision, Right, Rule, async_trait, json, register_rule};

/// A price over 10,000 needs an owner.
struct LargePrice;

#[async_trait]
impl Rule for LargePrice {
    async fn check(&self, revision: &Revision<'_>, draft: &Draft) -> Result<Vec<Problem>> {
        let is_large = revision.entered().any(|(name, value)| name == "price" && value.number > Some(10_000.0));
        if !is_large || draft.entity(revision.id()).await?.right() == Some(Right::Owner) {
            return Ok(Vec::new());
        }
        let problem = Problem::new("large_price", "A price over 10,000 needs an owner", "ask an owner to set it");
        Ok(vec![problem.on("price").forbidden()])
    }

    fn examples(&self) -> Vec<Example> {
        let price = json!({"type": "price", "number": 20_000, "valueId": "@Emma.price"});
        let raise =
            Example::new("Emma costs 20000", json!({"_id": "@Emma", "properties": [price]})).of("update_entity");
        vec![raise.clone().gives("Emma", "price", &["20000"]), raise.by("Eva Editor").refused(403, "needs an owner")]
    }
}

register_rule!(LargePrice);
