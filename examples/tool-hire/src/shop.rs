//! The plugin itself: its types, its settings and its sample.

use abiline_engine::jiff::civil::date;
use abiline_engine::{
    Draft, Kind, NewEntity, Operation, Plugin, PropertySpec, Result, TypeSpec, async_trait, register_plugin,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::hire_out::HireOut;
use crate::return_hire::ReturnHire;

pub struct ToolHire;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Settings {
    /// For each tool and each day that it is late.
    #[schemars(range(min = 0))]
    pub late_fee_per_day: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { late_fee_per_day: 5.0 }
    }
}

#[async_trait]
impl Plugin for ToolHire {
    const NAME: &str = "tool_hire";
    const VERSION: u32 = 1;
    type Settings = Settings;

    fn types() -> Vec<TypeSpec> {
        let name = || PropertySpec::new("name", Kind::String, "Name");
        let money = |name, label| PropertySpec::new(name, Kind::Number, label).decimals(2);
        let tool = TypeSpec::new("tool", "Tool")
            .plural("Tools")
            .with(name().mandatory().unique())
            .with(money("daily_rate", "Daily rate").mandatory());
        let customer = TypeSpec::new("customer", "Customer")
            .plural("Customers")
            .with(name().mandatory())
            .with(PropertySpec::new("phone", Kind::String, "Phone"));
        let hire = TypeSpec::new("hire", "Hire")
            .plural("Hires")
            .guarded_by([HireOut::NAME])
            .with(PropertySpec::new("name", Kind::Counter, "Number").default("H-1000"))
            .with(PropertySpec::reference("customer", "customer", "Customer").mandatory())
            .with(PropertySpec::reference("tools", "tool", "Tools").list().mandatory())
            .with(PropertySpec::new("start", Kind::Date, "Start").mandatory())
            .with(PropertySpec::new("due", Kind::Date, "Due").mandatory())
            .with(money("price", "Price"))
            .with(PropertySpec::new("returned", Kind::Date, "Returned").guarded_by([ReturnHire::NAME]))
            .with(money("late_fee", "Late fee").guarded_by([ReturnHire::NAME]))
            .with(PropertySpec::new("note", Kind::Text, "Note").open());
        vec![tool, customer, hire]
    }

    async fn sample(draft: &mut Draft) -> Result<()> {
        let tools = [
            ("Hammer drill", 12.0),
            ("Ladder", 6.0),
            ("Cement mixer", 25.0),
            ("Chainsaw", 18.0),
            ("Floor sander", 30.0),
        ];
        let tools = tools.map(|(name, rate)| NewEntity::new("tool").with("name", name).with("daily_rate", rate));
        let tools = draft.create_all(tools.into()).await?;
        let customers = ["Carl Carpenter", "Greta Gardener", "Paul Painter"]
            .map(|name| NewEntity::new("customer").with("name", name));
        let customers = draft.create_all(customers.into()).await?;
        let hire = |customer: usize, tool: usize, price, [start, due]: [i8; 2]| {
            let hire = NewEntity::new("hire").with("customer", customers[customer]).with("tools", tools[tool]);
            hire.with("start", date(2027, 3, start)).with("due", date(2027, 3, due)).with("price", price)
        };
        let returned = hire(0, 1, 6.0, [1, 2]).with("returned", date(2027, 3, 2)).with("late_fee", 0.0);
        draft.create_all(vec![returned, hire(0, 0, 48.0, [8, 12]), hire(1, 3, 252.0, [10, 24])]).await.map(drop)
    }
}

register_plugin!(ToolHire);
