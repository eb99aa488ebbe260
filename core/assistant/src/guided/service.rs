//! Using a tool that is about the server itself, such as the report on its calls.

use serde_json::{Map, Value as Json};

use crate::dialogue::Step;
use crate::grounding::lexicon::NAMING;
use crate::grounding::{Facts, Literal};
use crate::tools::{Service, Toolbox};

/// Its parameters `from` and `to` take the days that are named, and `name` takes a name.
pub(super) async fn serve(service: &Service, facts: &Facts<'_>, toolbox: &mut Toolbox<'_>) -> Step<String> {
    let days = facts.literals.iter().find_map(|literal| match literal.what {
        Literal::Day(day, _) => Some((day, day)),
        Literal::Period(from, to) => Some((from, to.yesterday().ok()?)),
        _ => None,
    });
    let phrases = facts.phrases(&[], false);
    let name =
        phrases.iter().find(|span| facts.words[span.start].quote.is_some() || facts.follows(span.start, 1, NAMING));
    let found = [
        ("from", days.map(|days| days.0.to_string())),
        ("to", days.map(|days| days.1.to_string())),
        ("name", name.map(|span| facts.text_of(span))),
    ];
    let taken = found.into_iter().filter(|(key, _)| service.schema["properties"].get(key).is_some());
    let arguments: Map<String, Json> = taken.filter_map(|(key, value)| Some((key.to_owned(), value?.into()))).collect();
    let result = toolbox.call(service.name, arguments.into()).await??;
    Ok(result["text"].as_str().unwrap_or_default().to_owned())
}
