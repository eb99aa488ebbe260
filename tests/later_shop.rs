//! The types of the tool-hire example as a later version might have them.

use abiline_engine::{Draft, Edit, Kind, Plugin, PropertySpec, Query, Result, TypeSpec, async_trait, register_plugin};

struct LaterShop;

#[async_trait]
impl Plugin for LaterShop {
    const NAME: &str = "tool_hire";
    const VERSION: u32 = 2;
    type Settings = ();

    fn types() -> Vec<TypeSpec> {
        let tool = TypeSpec::new("tool", "Tool")
            .with(PropertySpec::new("name", Kind::String, "Name").mandatory())
            .with(PropertySpec::new("rate", Kind::Number, "Rate").formerly("daily_rate"))
            .with(PropertySpec::new("deposit", Kind::Number, "Deposit").mandatory());
        vec![tool]
    }

    async fn upgrade(_: u32, draft: &mut Draft) -> Result<()> {
        for tool in draft.find(&Query::of_type("tool")).await?.entities {
            draft.edit(Edit::new(tool.id()).set("deposit", 10.0 * tool.number("rate").unwrap_or(0.0))).await?;
        }
        Ok(())
    }
}

register_plugin!(LaterShop);
