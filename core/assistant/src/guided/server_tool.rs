//! Using a tool that is about the server itself, such as the report on its calls.

use abiline_engine::say;
use jiff::ToSpan;
use jiff::civil::Date;
use serde_json::json;

use super::plugins::monday_of;
use crate::asked::Asked;
use crate::dialogue::{Dialogue, NONE};
use crate::retrieve::days;
use crate::stop::Step;
use crate::tools::{ServerTool, Toolbox};

const PUBLISHING: [(&str, &str); 4] = [
    ("Make that an API called pets |  | How is it to be published: as it is, with an input or none?", "as it is"),
    (
        "An API of that, where the caller gives the kind |  | How is it to be published: as it is, with an input or none?",
        "with an input",
    ),
    (
        "Veröffentliche das, mit dem Gewicht als Parameter |  | How is it to be published: as it is, with an input or none?",
        "with an input",
    ),
    ("Publish that for our website |  | How is it to be published: as it is, with an input or none?", "as it is"),
];

/// The periods that the model picks from, each with its first and last day. It would get their dates wrong.
fn periods(today: Date) -> [(&'static str, Option<[Date; 2]>); 9] {
    let monday = monday_of(today);
    let last_month = today.first_of_month() - 1.day();
    [
        (NONE, None),
        ("today", Some([today; 2])),
        ("yesterday", Some([today - 1.day(); 2])),
        ("this week", Some([monday, today])),
        ("last week", Some([monday - 7.days(), monday - 1.day()])),
        ("the last 7 days", Some([today - 6.days(), today])),
        ("this month", Some([today.first_of_month(), today])),
        ("last month", Some([last_month.first_of_month(), last_month])),
        ("this year", Some([today.first_of_year(), today])),
    ]
}

/// Its parameters `from` and `to` take the days that are named, and `name` takes a name. A small model cannot
/// write `parameters`, so a request for those is declined.
pub(super) async fn call(
    tool: &ServerTool,
    dialogue: &mut Dialogue<'_>,
    toolbox: &mut Toolbox<'_>,
    asked: &Asked,
    today: Date,
) -> Step<String> {
    let (mut arguments, takes) = (json!({}), |name: &str| tool.schema["properties"].get(name).is_some());
    if takes("from") {
        let days = days(&asked.message);
        let period = match days.iter().min().zip(days.iter().max()) {
            Some((from, to)) => Some([*from, *to]),
            None => {
                let question = format!("{}\n\nWhich period does that name?", asked.for_model());
                dialogue.choose(&question, &periods(today), |(name, _)| (*name).to_owned()).await?.1
            }
        };
        arguments = period.map_or(arguments, |[from, to]| json!({"from": from, "to": to}));
    }
    if takes("parameters") {
        let question = format!("{}\n\nHow is it to be published", asked.message);
        if dialogue.pick(&PUBLISHING, &question, &["as it is", "with an input"]).await? == Some(1) {
            return Ok(say!(toolbox.language, "api-parameters"));
        }
    }
    if takes("name") {
        let question = format!("{}\n\nWhat is it to be called? Give only that name, or {NONE}.", asked.for_model());
        let name = dialogue.ask(&question, &json!({"type": "string", "maxLength": 60}), 60).await?;
        let is_said = |name: &&str| *name != NONE && asked.message.to_lowercase().contains(&name.to_lowercase());
        name.as_str().filter(is_said).into_iter().for_each(|name| arguments["name"] = name.into());
    }
    let result = toolbox.call(tool.name, arguments).await??;
    Ok(result["text"].as_str().unwrap_or_default().to_owned())
}
