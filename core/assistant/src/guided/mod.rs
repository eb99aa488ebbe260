//! Guided mode: code finds what a message mentions and what could be meant, and the model chooses, in short
//! steps under a JSON Schema. Every sentence of the reply is written by code, so stored text cannot steer it.

mod answer;
mod conditions;
mod define;
mod dialogue;
mod edit;
mod formula;
mod other;
mod shape;
mod subject;
mod values;

use abiline_engine::host::OperationPlugin;
use abiline_engine::{Draft, Error, ErrorKind};
use jiff::tz::TimeZone;
use serde_json::{Value as Json, json};

use crate::conversation::{Conversation, Role};
use crate::error::{Failure, Result};
use crate::grounding::lexicon::COMMAND;
use crate::grounding::{Facts, Literal};
use crate::model::{Meter, Model};
use crate::tools::Toolbox;
use dialogue::{CHAT, Dialogue, LOOK_UP, label, opening};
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
    earlier: &'d [Facts<'a>],
    shapes: &'d [Shape],
    zone: &'a TimeZone,
    label_languages: &'a [String],
}

pub(crate) async fn warm_up(model: &Model, operations: &[&OperationPlugin]) -> Result<()> {
    let meter = Meter::default();
    match Dialogue::new(model, &meter, opening(operations)).ask("Hello", &json!({"enum": [CHAT]}), 1).await {
        Err(Stop::Failed(failure)) => Err(failure),
        _ => Ok(()),
    }
}

pub(crate) async fn converse(
    model: &Model,
    meter: &Meter,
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
        conversation.messages[..before].iter().rev().filter(|m| !m.is_outcome_note()).take(4).collect();
    for message in recent {
        earlier.extend(gather(reader, conversation, &message.content).await.ok().map(|facts| (message.role, facts)));
    }
    // What the person wrote counts for more than a reply, which may list many things.
    earlier.sort_by_key(|(role, _)| *role == Role::Assistant);
    let mut earlier: Vec<Facts> = earlier.into_iter().map(|(_, facts)| facts).collect();

    let shapes: Vec<Shape> = toolbox.operations.iter().map(|plugin| Shape::of(plugin)).collect();
    let mut dialogue = Dialogue::new(model, meter, opening(toolbox.operations));
    let mut remarks: Vec<String> = Vec::new();
    for clause in request.clauses() {
        let facts =
            if clause == request.text { request.clone() } else { gather(reader, conversation, &clause).await? };
        let (dialogue, zone) = (&mut dialogue, &conversation.zone);
        let mut guide = Guide { dialogue, reader, facts, earlier: &earlier, shapes: &shapes, zone, label_languages };
        let remark = match guide.handle(toolbox).await {
            Ok(()) => None,
            Err(Stop::Say(text)) => Some(text),
            Err(Stop::Lost) => Some(guide.help()),
            Err(Stop::Failed(failure)) => return Err(failure),
        };
        let facts = guide.facts;
        remarks.extend(remark.filter(|remark| !remarks.contains(remark)));
        earlier.insert(0, facts);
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

impl Guide<'_, '_> {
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
        let mut feasible = Vec::new();
        // A question gets no proposal, whatever a model would make of it.
        if !self.facts.is_question() {
            for shape in self.shapes {
                if self.is_feasible(shape).await? {
                    feasible.push(shape);
                }
            }
        }
        let mut labels: Vec<&str> = feasible.iter().map(|shape| label(shape.plugin)).collect();
        labels.push(LOOK_UP);
        if !self.is_about_data() {
            labels.push(CHAT);
        }
        let chosen = self.dialogue.classify(&self.annotated(), &labels).await?;
        if let Some(Literal::Doubt(question)) =
            self.facts.literals.iter().map(|m| &m.what).find(|l| matches!(l, Literal::Doubt(_)))
        {
            return Err(Stop::Say(question.clone()));
        }
        let Some(shape) = feasible.get(chosen) else {
            return Err(if labels[chosen] == LOOK_UP { Stop::Say(self.answer().await?) } else { Stop::Lost });
        };
        loop {
            let steps = self.dialogue.steps;
            let calls = self.fill(shape, toolbox).await?;
            let Err(refusal) = toolbox.propose(calls).await? else { return Ok(()) };
            // The model can correct only what it chose, and gets one chance.
            if refusal.kind() != ErrorKind::Invalid || self.dialogue.steps == steps || self.dialogue.refusal.is_some() {
                return self
                    .say(format!("I cannot propose that. {refusal}."), format!("Seda ma pakkuda ei saa. {refusal}."));
            }
            self.dialogue.refusal = Some(refusal.to_string());
        }
    }

    /// The request with what its words name, which a small model cannot know.
    fn annotated(&self) -> String {
        self.facts.text.clone()
    }
}
