//! Guided mode: short steps, each answered under a JSON Schema. The model says what kind of request a message is. For a
//! change, code then finds what could be meant and the model chooses. Every sentence of the reply is written by code.

mod amounts;
mod bulk;
mod classify;
mod clear;
mod conditions;
mod creatable;
mod create;
mod feasible;
mod formula;
mod naming;
mod other;
mod primer;
mod property;
mod service;
mod shape;
mod subject;
mod texts;
mod types;
mod unnamed;
mod update;
mod values;

use std::collections::HashMap;

use abiline_engine::host::{Language, OperationPlugin};
use abiline_engine::{Catalogue, Draft, ErrorKind, Id, View};
use abiline_llm::Model;
use abiline_query::Entry;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde_json::{Value as Json, json};
use tokio::sync::Mutex;

use crate::conversation::{Conversation, Role};
use crate::dialogue::{Dialogue, Step, Stop};
use crate::error::{Failure, Result};
use crate::grounding::lexicon::COMMAND;
use crate::grounding::{Facts, Literal};
use crate::meter::Meter;
use crate::question::{self, Asked, Tables};
use crate::retrieve::{data_types, words};
use crate::tools::Toolbox;
use classify::Request;
use primer::CHAT;
use shape::Shape;

/// A longer message is no request that short steps can follow, and grounding it would be slow.
const MAX_WORDS: usize = 300;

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

/// Has the model read the opening, with a database's tables if one is given.
pub(crate) async fn warm_up(
    model: &Model,
    toolbox: Option<(&Toolbox<'_>, Date)>,
    operations: &[&'static OperationPlugin],
) -> Result<()> {
    let (meter, shapes) = (Meter::default(), Shape::all(operations));
    let turns = match toolbox {
        None => primer::examples(&shapes),
        Some((toolbox, today)) => {
            let reader = toolbox.workspace.reader().await?;
            let tables = Tables::load(&reader, &toolbox.vocabulary(&reader).await?, model.context()).await?;
            primer::opening(&shapes, &tables.for_model(), today, &[])
        }
    };
    match Dialogue::new(model, &meter, turns).ask("Hello", &json!({"enum": [CHAT]}), 1).await {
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
    if !conversation.asks_something() {
        return Ok(toolbox
            .language
            .pick("Noted. What would you like next?", "Selge. Mida soovid järgmiseks?")
            .to_owned());
    }
    check_length(conversation.requests().next().unwrap_or_default())?;
    match respond(model, toolbox, conversation, label_languages).await {
        Ok(text) | Err(Stop::Say(text)) => Ok(text),
        Err(Stop::Lost) => Ok(help(toolbox.workspace.reader().await?.catalogue(), toolbox.language)),
        Err(Stop::Failed(failure)) => Err(failure),
    }
}

async fn respond(
    model: &Model,
    toolbox: &mut Toolbox<'_>,
    conversation: &Conversation,
    label_languages: &[String],
) -> Step<String> {
    let (reader, asked) = (&toolbox.workspace.reader().await?, &Asked::of(conversation));
    let (shapes, vocabulary) = (&Shape::all(toolbox.operations), &toolbox.vocabulary(reader).await?);
    if let Some(example) = question::saved_answer(asked, vocabulary).filter(|_| classify::takes_questions(toolbox)) {
        return question::run_saved(example, toolbox).await;
    }
    let tables = Tables::load(reader, vocabulary, model.context()).await?;
    let opening = primer::opening(shapes, &tables.for_model(), conversation.today(), &toolbox.services());
    let dialogue = &mut Dialogue::new(model, toolbox.meter, opening);
    match classify::classify(dialogue, toolbox, shapes, asked).await? {
        Request::Question => question::answer(dialogue, toolbox, reader, tables, vocabulary, asked).await,
        Request::Structure => question::describe(dialogue, reader, asked, toolbox.language).await,
        Request::Service(service) => {
            let facts = gather(reader, conversation, conversation.requests().next().unwrap_or_default()).await?;
            service::serve(&service, &facts, toolbox).await
        }
        Request::Other(label) => {
            dialogue.kind = Some(label);
            Ok(change(dialogue, toolbox, reader, shapes, vocabulary, conversation, label_languages).await?)
        }
    }
}

/// Adds the operations of each of a message's clauses to the proposal, and returns what there is to say.
async fn change<'a>(
    dialogue: &mut Dialogue<'a>,
    toolbox: &mut Toolbox<'_>,
    reader: &'a Draft,
    shapes: &[Shape],
    vocabulary: &'a [Entry],
    conversation: &'a Conversation,
    label_languages: &'a [String],
) -> Result<String> {
    let (request, before) = with_what_it_answers(reader, conversation).await?;
    let mut earlier = Vec::new();
    let recent: Vec<_> =
        conversation.messages[..before].iter().rev().filter(|m| !m.is_outcome_note()).take(8).collect();
    // Of the replies, only the last can be what "it" means.
    for (_, message) in recent.iter().enumerate().filter(|(age, message)| *age == 0 || message.role == Role::User) {
        earlier.extend(gather(reader, conversation, &message.content).await.ok().map(|facts| (message.role, facts)));
    }

    let mut remarks: Vec<String> = Vec::new();
    // Each of several clauses has a kind of its own, and Estonian is put to the model again with its words glossed.
    dialogue.kind = dialogue.kind.filter(|_| request.clauses().len() == 1 && request.language == Language::English);
    for clause in request.clauses() {
        let facts =
            if clause == request.text { request.clone() } else { gather(reader, conversation, &clause).await? };
        let (dialogue, zone) = (&mut *dialogue, &conversation.zone);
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
            Err(Stop::Lost) => Some(help(reader.catalogue(), guide.facts.language)),
            Err(Stop::Failed(failure)) => return Err(failure),
        };
        let facts = guide.facts;
        remarks.extend(remark.filter(|remark| !remarks.contains(remark)));
        earlier.insert(0, (Role::User, facts));
    }
    Ok(remarks.join("\n\n"))
}

fn help(catalogue: &Catalogue, language: Language) -> String {
    let names: Vec<&str> = data_types(catalogue).into_iter().map(|each| each.name.as_str()).take(12).collect();
    let names = names.join(", ");
    language.pick(
        format!("I can answer questions about your data ({names}), and propose changes to its entities, properties and types. Name what you mean and give the values."),
        format!("Oskan vastata küsimustele sinu andmete kohta ({names}) ning pakkuda objektide, parameetrite ja objektitüüpide muudatusi. Nimeta, mida sa mõtled, ja anna väärtused."),
    )
}

fn check_length(text: &str) -> Result<()> {
    if words(text).len() > MAX_WORDS { Err(Failure::TooLong) } else { Ok(()) }
}

async fn gather<'a>(reader: &'a Draft, conversation: &Conversation, text: &str) -> Result<Facts<'a>> {
    check_length(text)?;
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

    fn names_vocabulary(&self) -> bool {
        !self.facts.terms(self.vocabulary).is_empty()
    }

    fn names_metric(&self) -> bool {
        self.facts.terms(self.vocabulary).iter().any(|mention| matches!(mention.what, Entry::Metric(_)))
    }

    /// Adds the request's operations to the proposal, or stops with what to say instead.
    async fn handle(&mut self, toolbox: &mut Toolbox<'_>) -> Step<()> {
        self.dialogue.refusal = None;
        let (mut feasible, labels) = self.possibilities(toolbox).await?;
        let label = match self.dialogue.kind.filter(|kind| labels.contains(kind)) {
            Some(kind) => kind,
            None => self.dialogue.choose(&self.facts.for_model(), &labels, |label| (*label).to_owned()).await?,
        };
        if let Some(Literal::Doubt(question, _)) =
            self.facts.literals.iter().map(|m| &m.what).find(|literal| matches!(literal, Literal::Doubt(..)))
        {
            return Err(Stop::Say(question.clone()));
        }
        match label {
            CHAT if self.facts.is_prohibition() => {
                return self.say("Nothing has been changed.", "Midagi ei ole muudetud.");
            }
            CHAT => return Err(Stop::Lost),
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
