//! What kind of request a message is. The model decides, by how it would begin the statement.

use abiline_engine::Scenario;
use abiline_engine::host::Language;

use super::primer::{CHAT, QUESTION, STRUCTURE};
use super::shape::Shape;
use crate::dialogue::{Dialogue, Step};
use crate::question::Asked;
use crate::tools::{Service, Toolbox};

/// The languages that are most easily taken for Estonian, after itself.
const LANGUAGES: [&str; 6] = ["Estonian", "English", "German", "Dutch", "Swedish", "Portuguese"];

#[derive(Clone)]
pub(super) enum Request {
    /// About the data.
    Question,
    /// About the types and their properties.
    Structure,
    Service(Service),
    /// A change or nothing, by its label.
    Other(&'static str),
}

pub(super) fn takes_questions(toolbox: &Toolbox<'_>) -> bool {
    !matches!(toolbox.scenario, Some(Scenario::Operations))
}

pub(super) async fn classify(
    dialogue: &mut Dialogue<'_>,
    toolbox: &mut Toolbox<'_>,
    shapes: &[Shape],
    asked: &Asked,
) -> Step<Request> {
    let mut options = vec![(QUESTION, Request::Question), (STRUCTURE, Request::Structure)];
    options.retain(|_| takes_questions(toolbox));
    let services = toolbox.services().into_iter();
    options.extend(services.filter_map(|service| Some((service.example?.1, Request::Service(service)))));
    let changes = shapes.iter().filter(|shape| toolbox.offers(shape.plugin)).map(Shape::label);
    for label in changes.chain(takes_questions(toolbox).then_some(CHAT)) {
        options.extend(options.iter().all(|(known, _)| *known != label).then_some((label, Request::Other(label))));
    }
    let (_, request) = dialogue.choose(&asked.for_model(), &options, |(label, _)| (*label).to_owned()).await?;
    if matches!(request, Request::Question | Request::Structure) {
        toolbox.meter.enter(Scenario::DataQuery);
        // Spelling alone takes a German question for an Estonian one.
        if toolbox.language == Language::Estonian {
            let question = format!("{}\n\nWhich human language is that in?", asked.for_model());
            if dialogue.choose(&question, &LANGUAGES, |name| (*name).to_owned()).await? != LANGUAGES[0] {
                toolbox.speak(Language::English);
            }
        }
    }
    Ok(request)
}
