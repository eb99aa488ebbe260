//! Whether a message is for one of the installed plugins, and for which of their operations and read tools.

use abiline_llm::PromptMessage;

use super::callable::{Callable, closest};
use crate::asked::Asked;
use crate::dialogue::{Dialogue, NONE, pair};
use crate::stop::Step;
use crate::tools::Toolbox;

/// With more than these, only those with the closest examples are listed.
const MAX_LISTED: usize = 12;
const RETRIEVED: usize = 4;
/// What else a message may be: a label, its meaning and examples.
const OTHERS: [(&str, &str, &[&str]); 3] = [
    (
        "query",
        "Any other question about the data",
        &["How many orders did Tom Hill have in May?", "Who has order 12, and what does it cost?"],
    ),
    (
        "edit",
        "Add or correct a detail that no action above is for",
        &["Ann Berg's phone is now 555 0100", "Add a new supplier called Acme"],
    ),
    (NONE, "Anything else", &["Yes, thanks"]),
];

fn ask(message: &str) -> String {
    format!("{message}\n\nAction?")
}

/// With the logarithm of the choice's probability. The model is not asked where no plugin is installed.
pub(crate) async fn route(
    dialogue: &mut Dialogue<'_>,
    toolbox: &Toolbox<'_>,
    asked: &Asked,
) -> Step<Option<(Callable, Option<f64>)>> {
    choose(dialogue, toolbox, asked, &Callable::of_applications(toolbox), &OTHERS).await
}

/// The same for a message that is known to be a change, which only one of these could make.
pub(crate) async fn route_among(
    dialogue: &mut Dialogue<'_>,
    toolbox: &Toolbox<'_>,
    asked: &Asked,
    guards: &[Callable],
) -> Step<Option<(Callable, Option<f64>)>> {
    choose(dialogue, toolbox, asked, guards, &OTHERS[2..]).await
}

async fn choose(
    dialogue: &mut Dialogue<'_>,
    toolbox: &Toolbox<'_>,
    asked: &Asked,
    all: &[Callable],
    others: &[(&'static str, &str, &[&'static str])],
) -> Step<Option<(Callable, Option<f64>)>> {
    if all.is_empty() {
        return Ok(None);
    }
    let requests =
        |own: &Callable| Vec::from_iter(own.examples(&asked.message, toolbox).iter().map(|each| each.request));
    let mut listed: Vec<(Callable, Vec<&str>, String)> = all
        .iter()
        .map(|own| (*own, requests(own), format!("{} {}", own.description(), requests(own).join(" "))))
        .collect();
    if listed.len() > MAX_LISTED {
        listed = closest(listed, |own| &own.2, &asked.message, MAX_LISTED);
    }
    let meanings = listed.iter().map(|(own, ..)| format!("\n{}: {}", own.name(), own.description()));
    let meanings: String =
        meanings.chain(others.iter().map(|(label, meaning, _)| format!("\n{label}: {meaning}"))).collect();

    // What is the same for every message comes first, so that a local model reads it once.
    let mut shown: Vec<(&str, &str)> =
        listed.iter().filter_map(|(own, requests, _)| Some((*requests.first()?, own.name()))).collect();
    let of_others = others.iter().flat_map(|(label, _, requests)| requests.iter().map(|request| (*request, *label)));
    for (place, example) in of_others.enumerate() {
        shown.insert((2 * place).min(shown.len()), example);
    }
    let further =
        listed.iter().flat_map(|(own, requests, _)| requests.iter().skip(1).map(|request| (*request, own.name())));
    shown.extend(closest(further.collect(), |own| own.0, &asked.message, RETRIEVED));
    let list = pair((&format!("Name the action that each of the next messages asks for.{meanings}"), "OK"));
    let examples = shown.into_iter().flat_map(|(request, label)| pair((&ask(request), label)));
    let before: Vec<PromptMessage> = list.into_iter().chain(examples).collect();

    let options = listed.iter().map(|(own, ..)| (own.name(), Some(*own))).chain(others.iter().map(|own| (own.0, None)));
    let ((_, chosen), log_probability) = dialogue
        .choose_scored(&before, &ask(&asked.for_model()), &Vec::from_iter(options), |own| own.0.to_owned())
        .await?;
    Ok(chosen.map(|own| (own, log_probability)))
}
