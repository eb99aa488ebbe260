use abiline_engine::{
    Day, Draft, Error, Example, Id, NewEntity, Operation, Plugin, Result, Returns, Words, async_trait, json,
    register_operation,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::shop::ToolHire;

/// Hire out tools to a customer
#[derive(Deserialize, JsonSchema)]
pub struct HireOut {
    customer: Id,
    #[schemars(length(min = 1, max = 20))]
    tools: Vec<Id>,
    /// The first day, if it is not today.
    start: Option<Day>,
    /// The day on which they must be back.
    due: Day,
}

#[derive(Serialize, JsonSchema)]
pub struct Hired {
    price: f64,
}

#[async_trait]
impl Operation for HireOut {
    const NAME: &str = "hire_out";
    const PLUGIN: Option<&str> = Some(ToolHire::NAME);
    type Output = Returns<Hired>;

    async fn authorize(&self, draft: &Draft) -> Result<()> {
        draft.entity(self.customer).await.map(drop)
    }

    async fn describe(&self, draft: &Draft) -> Result<Words> {
        let mut tools = Vec::new();
        for &tool in &self.tools {
            tools.push(draft.name_of(tool).await?);
        }
        let (tools, customer, due) = (tools.join(", "), draft.name_of(self.customer).await?, self.due);
        let start = self.start.unwrap_or(Day(draft.today().await?));
        Ok(Words::of("en", format!("Hire {tools} to {customer} from {start} to {due}"))
            .and("fi", format!("Vuokraa {tools} asiakkaalle {customer} {start}–{due}")))
    }

    async fn apply(&self, draft: &mut Draft) -> Result<Returns<Hired>> {
        let start = self.start.unwrap_or(Day(draft.today().await?));
        if self.due < start {
            return Err(Error::invalid("It would be due before it starts"));
        }
        let (days, mut price) = (f64::from((self.due.0 - start.0).get_days().max(1)), 0.0);
        for &tool in &self.tools {
            price += days * draft.entity(tool).await?.number("daily_rate").unwrap_or(0.0);
        }
        let price = (price * 100.0).round() / 100.0;
        let hire = NewEntity::new("hire").with("customer", self.customer).with_all("tools", self.tools.clone());
        let hire = draft.create(hire.with("start", start).with("due", self.due).with("price", price)).await?;
        Ok(Returns(hire, Hired { price }))
    }

    fn examples() -> Vec<Example> {
        let on_monday = |request, params| Example::new(request, params).on("2027-03-15");
        let ladder = |due| json!({"customer": "@Paul Painter", "tools": ["@Ladder"], "due": due});
        vec![
            on_monday("Hire the ladder to Paul Painter until Friday", ladder("2027-03-19")).gives("H-1003", "price", &["24"]),
            on_monday(
                "Greta Gardener takes the cement mixer and the floor sander, back tomorrow",
                json!({"customer": "@Greta Gardener", "tools": ["@Cement mixer", "@Floor sander"], "due": "2027-03-16"}),
            )
            .returns(json!({"price": 55})),
            on_monday(
                "Reserve the floor sander for Carl Carpenter from 22 March to 25 March",
                json!({"customer": "@Carl Carpenter", "tools": ["@Floor sander"], "start": "2027-03-22", "due": "2027-03-25"}),
            )
            .returns(json!({"price": 90})),
            on_monday("Hire out the ladder until yesterday", ladder("2027-03-14")).refused(400, "before it starts"),
        ]
    }
}

register_operation!(HireOut);
