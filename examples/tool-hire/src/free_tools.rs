use abiline_engine::{
    Day, Draft, Error, Example, Id, Plugin, Query, ReadTool, Result, Words, async_trait, json, register_read_tool,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::hires;
use crate::shop::ToolHire;

/// List the tools that are free on some days
#[derive(Deserialize, JsonSchema)]
struct FreeTools {
    from: Day,
    /// The last day, if there are several.
    to: Option<Day>,
}

#[derive(Serialize, JsonSchema)]
struct FreeTool {
    tool: String,
    daily_rate: Option<f64>,
}

#[async_trait]
impl ReadTool for FreeTools {
    const NAME: &str = "free_tools";
    const PLUGIN: Option<&str> = Some(ToolHire::NAME);
    type Row = FreeTool;

    async fn describe(&self, _: &Draft) -> Result<Words> {
        Ok(format!("The tools that are free from {} to {}", self.from, self.to.unwrap_or(self.from)).into())
    }

    async fn read(&self, draft: &Draft) -> Result<Vec<FreeTool>> {
        let (first, last, today) = (self.from.0, self.to.unwrap_or(self.from).0, draft.today().await?);
        if last < first {
            return Err(Error::invalid("The last day is before the first"));
        }
        // To somebody who may read no hires, every tool would look free.
        draft.entity_type("hire").map_err(|_| Error::forbidden("You need a role on hires for this"))?;
        let open = draft.find(&hires::open()?).await?.entities;
        let taking = open.iter().filter(|hire| hires::takes_up(hire, first, last, today));
        let taken: Vec<Id> = taking.flat_map(|hire| hire.values("tools")).filter_map(|tool| tool.reference).collect();
        let tools = draft.find(&Query::of_type("tool").sort_by("name.string")?.limit(10_000)).await?.entities;
        let free = tools.iter().filter(|tool| !taken.contains(&tool.id()));
        Ok(free.map(|tool| FreeTool { tool: tool.name(), daily_rate: tool.number("daily_rate") }).collect())
    }

    fn examples() -> Vec<Example> {
        let on_monday = |request, params, free: &[&str]| {
            Example::new(request, params)
                .on("2027-03-15")
                .returns(free.iter().map(|name| json!({"tool": name})).collect())
        };
        vec![
            on_monday(
                "Which tools are free next week?",
                json!({"from": "2027-03-22", "to": "2027-03-28"}),
                &["Cement mixer", "Floor sander", "Hammer drill", "Ladder"],
            ),
            on_monday(
                "What is available today?",
                json!({"from": "2027-03-15"}),
                &["Cement mixer", "Floor sander", "Ladder"],
            ),
        ]
    }
}

register_read_tool!(FreeTools);
