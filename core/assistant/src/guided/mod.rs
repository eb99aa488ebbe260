//! Guided mode: code finds what a message mentions and what could be meant, and the model chooses, in short
//! steps under a JSON Schema. Every sentence of the reply is written by code, so stored text cannot steer it.

mod amounts;
mod bulk;
mod clear;
mod conditions;
mod creatable;
mod create;
mod dialogue;
mod feasible;
mod formula;
mod naming;
mod other;
mod primer;
mod property;
mod question;
mod service;
mod shape;
mod subject;
mod texts;
mod types;
mod unnamed;
mod update;
mod values;

use std::collections::HashMap;

use abiline_engine::host::OperationPlugin;
use abiline_engine::{Draft, Error, ErrorKind, Id, Scenario, View};
use abiline_llm::Model;
use abiline_query::Entry;
use jiff::tz::TimeZone;
use serde_json::{Value as Json, json};
use tokio::sync::Mutex;

use crate::conversation::{Conversation, Role};
use crate::error::{Failure, Result};
use crate::grounding::lexicon::COMMAND;
use crate::grounding::{Facts, Literal};
use crate::meter::Meter;
use crate::tools::Toolbox;
use dialogue::Dialogue;
use primer::{CHAT, LOOK_UP, opening};
use shape::Shape;

/// A longer message is no request that short steps can follow, and grounding it would be slow.
const MAX_WORDS: usize = 300;

/// Why work on a request ends early.
enum Stop {
    /// With something to tell or to ask the person.
    Say(String),
    /// With no idea what is meant.
    Lost,
    Failed(Failure),
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        if error.is_storage() { Self::Failed(error.into()) } else { Self::Say(format!("{error}.")) }
    }
}

type Step<T> = std::result::Result<T, Stop>;

/// An operation's name and parameters.
type Call = (&'static str, Json);

/// The work on one request.
struct Guide<'a, 'd> {
    dialogue: &'d mut Dialogue<'a>,
    reader: &'a Draft,
    facts: Facts<'a>,
    /// What was said before, newest first. It stands in for "it".
    earlier: &'d [(Role, Facts<'a>)],
    vocabulary: &'a [Entry],
    shapes: &'d [Shape],
    zone: &'a TimeZone,
    label_languages: &'a [String],
    /// By the id of their type, so that each is read once.
    samples: Mutex<HashMap<Id, Vec<View>>>,
}

pub(crate) async fn warm_up(model: &Model, operations: &[&'static OperationPlugin]) -> Result<()> {
    let (meter, shapes) = (Meter::default(), Shape::all(operations));
    match Dialogue::new(model, &meter, opening(&shapes)).ask("Hello", &json!({"enum": [CHAT]}), 1).await {
        Err(Stop::Failed(failure)) => Err(failure),
        _ => Ok(()),
    }
}

pub(crate) async fn converse(
    model: &Model,
    toolbox: &mut Toolbox<'_>,
    conversation: &Conversation,
    label_languages: &[String],
) -> Result<String> {
    let language = toolbox.language;
    if !conversation.asks_something() {
        return Ok(language.pick("Noted. What would you like next?", "Selge. Mida soovid järgmiseks?").to_owned());
    }
    let reader = &toolbox.workspace.reader().await?;
    let (request, before) = with_what_it_answers(reader, conversation).await?;
    let mut earlier = Vec::new();
    let recent: Vec<_> =
        conversation.messages[..before].iter().rev().filter(|m| !m.is_outcome_note()).take(8).collect();
    // Of the replies, only the last can be what "it" means.
    for (_, message) in recent.iter().enumerate().filter(|(age, message)| *age == 0 || message.role == Role::User) {
        earlier.extend(gather(reader, conversation, &message.content).await.ok().map(|facts| (message.role, facts)));
    }

    let (shapes, vocabulary) = (&Shape::all(toolbox.operations), &toolbox.vocabulary(reader).await?);
    let mut dialogue = Dialogue::new(model, toolbox.meter, opening(shapes));
    let mut remarks: Vec<String> = Vec::new();
    for clause in request.clauses() {
        let facts =
            if clause == request.text { request.clone() } else { gather(reader, conversation, &clause).await? };
        let (dialogue, zone) = (&mut dialogue, &conversation.zone);
        let mut guide = Guide {
            dialogue,
            reader,
            facts,
            earlier: &earlier,
            vocabulary,
            shapes,
            zone,
            label_languages,
            samples: Mutex::default(),
        };
        let remark = match guide.handle(toolbox).await {
            Ok(()) => None,
            Err(Stop::Say(text)) => Some(text),
            Err(Stop::Lost) => Some(guide.help()),
            Err(Stop::Failed(failure)) => return Err(failure),
        };
        let facts = guide.facts;
        remarks.extend(remark.filter(|remark| !remarks.contains(remark)));
        earlier.insert(0, (Role::User, facts));
    }
    Ok(remarks.join("\n\n"))
}

async fn gather<'a>(reader: &'a Draft, conversation: &Conversation, text: &str) -> Result<Facts<'a>> {
    if text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).count() > MAX_WORDS {
        return Err(Failure::TooLong);
    }
    Ok(Facts::gather(reader, text, conversation.language(), conversation.today()).await?)
}

/// The newest message, joined to the request that it completes if it is the answer to a question. Also how many
/// messages come before that.
async fn with_what_it_answers<'a>(reader: &'a Draft, conversation: &Conversation) -> Result<(Facts<'a>, usize)> {
    let mut first = conversation.messages.len() - 1;
    let mut facts = gather(reader, conversation, conversation.messages[first].content.trim()).await?;
    while let [.., request, reply] = &conversation.messages[..first]
        && (request.role, reply.role) == (Role::User, Role::Assistant)
        && reply.content.trim_end().ends_with('?')
        && !request.is_outcome_note()
        && !facts.is_question()
        && !facts.has(COMMAND)
    {
        facts =
            gather(reader, conversation, &format!("{}: {}", request.content.trim().trim_end_matches('.'), facts.text))
                .await?;
        first -= 2;
    }
    Ok((facts, first))
}

impl<'a> Guide<'a, '_> {
    /// What the person has written before, newest first.
    fn requests(&self) -> impl Iterator<Item = &Facts<'a>> {
        self.earlier.iter().filter(|(role, _)| *role == Role::User).map(|(_, facts)| facts)
    }

    fn say<T>(&self, english: impl Into<String>, estonian: impl Into<String>) -> Step<T> {
        Err(Stop::Say(self.facts.language.pick(english.into(), estonian.into())))
    }

    fn help(&self) -> String {
        let names: Vec<&str> = self.facts.data_types().map(|entity_type| entity_type.name.as_str()).take(12).collect();
        let names = names.join(", ");
        self.facts.language.pick(
            format!("I can answer questions about your data ({names}), and propose changes to its entities, properties and types. Name what you mean and give the values."),
            format!("Oskan vastata küsimustele sinu andmete kohta ({names}) ning pakkuda objektide, parameetrite ja objektitüüpide muudatusi. Nimeta, mida sa mõtled, ja anna väärtused."),
        )
    }

    /// Adds the request's operations to the proposal, or stops with what to say instead.
    async fn handle(&mut self, toolbox: &mut Toolbox<'_>) -> Step<()> {
        self.dialogue.refusal = None;
        let mut services = self.named_services(toolbox);
        services.retain(|service| !(service.writes && self.facts.is_question()));
        let (mut feasible, mut labels) = self.possibilities(toolbox).await?;
        if !services.is_empty()
            && (toolbox.scenario.is_some()
                || self.facts.types.is_empty() && self.facts.entities.is_empty()
                || services.iter().any(|s| s.writes))
        {
            labels.clear();
        }
        labels.extend(services.iter().map(|service| service.label));
        let label = self.dialogue.choose(&self.facts.for_model(), &labels, |label| (*label).to_owned()).await?;
        if let Some(Literal::Doubt(question, _)) =
            self.facts.literals.iter().map(|m| &m.what).find(|literal| matches!(literal, Literal::Doubt(..)))
        {
            return Err(Stop::Say(question.clone()));
        }
        if let Some(service) = services.iter().find(|service| service.label == label) {
            return Err(Stop::Say(self.serve(service, toolbox).await?));
        }
        match label {
            CHAT if self.facts.is_prohibition() => {
                return self.say("Nothing has been changed.", "Midagi ei ole muudetud.");
            }
            CHAT => return Err(Stop::Lost),
            LOOK_UP => {
                toolbox.meter.enter(Scenario::DataQuery);
                return Err(Stop::Say(self.answer(toolbox).await?));
            }
            _ => feasible.retain(|shape| shape.label() == label),
        }
        let shape =
            self.dialogue.choose(&self.facts.for_model(), &feasible, |shape| shape.summary().to_owned()).await?;
        toolbox.meter.enter(shape.plugin.scenario);
        let facts = self.facts.clone();
        loop {
            let steps = self.dialogue.steps;
            let calls = self.fill(shape, toolbox).await?;
            let Err(refusal) = toolbox.propose(calls).await? else { return Ok(()) };
            // The model can correct only what it chose, and gets one chance.
            if refusal.kind() != ErrorKind::Invalid || self.dialogue.steps == steps || self.dialogue.refusal.is_some() {
                return self
                    .say(format!("I cannot propose that. {refusal}."), format!("Seda ma pakkuda ei saa. {refusal}."));
            }
            (self.facts, self.dialogue.refusal) = (facts.clone(), Some(refusal.to_string()));
        }
    }
}
