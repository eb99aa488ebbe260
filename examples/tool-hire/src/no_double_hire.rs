use abiline_engine::{Draft, Example, Plugin, Problem, Result, Revision, Rule, View, async_trait, json, register_rule};

use crate::hires;
use crate::shop::ToolHire;

/// A tool is in one hire at a time. As a rule, it also holds for an undo and against hires that the caller cannot see.
struct NoDoubleHire;

#[async_trait]
impl Rule for NoDoubleHire {
    fn plugin(&self) -> Option<&'static str> {
        Some(ToolHire::NAME)
    }

    async fn check(&self, revision: &Revision<'_>, draft: &Draft) -> Result<Vec<Problem>> {
        let opens = revision.changed("tools") || revision.changed("returned");
        let is_open = |own: &&View| opens && own.type_name() == "hire" && own.day("returned").is_none();
        let Some(hire) = revision.after().filter(is_open) else { return Ok(Vec::new()) };
        let (Some(start), Some(due), today) = (hire.day("start"), hire.day("due"), draft.today().await?) else {
            return Ok(Vec::new());
        };
        let mut problems = Vec::new();
        for tool in hire.values("tools").iter().filter_map(|own| own.reference) {
            let others = revision.find(&hires::open()?.filter("tools.reference", &tool.to_string())?).await?.entities;
            if others
                .iter()
                .any(|other| other.id() != hire.id() && hires::takes_up(other, start, due.max(today), today))
            {
                let message = format!("{} is hired out then", draft.name_of(tool).await?);
                problems.push(Problem::new("double_hire", message, "take another tool, or other days").on("tools"));
            }
        }
        Ok(problems)
    }

    fn examples(&self) -> Vec<Example> {
        let chainsaw = |start| {
            let params =
                json!({"customer": "@Paul Painter", "tools": ["@Chainsaw"], "start": start, "due": "2027-03-26"});
            Example::new("Hire out the chainsaw", params).of("hire_out").on("2027-03-15")
        };
        vec![chainsaw("2027-03-24").refused(400, "hired out"), chainsaw("2027-03-25").gives("H-1003", "price", &["18"])]
    }
}

register_rule!(NoDoubleHire);
