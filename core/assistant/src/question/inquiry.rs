//! The road from a question to its answer: retrieve, write, check, and when in doubt write again.

use abiline_engine::internal::Confidence;
use abiline_engine::{Scenario, say};
use abiline_llm::{Model, PromptMessage};
use abiline_query::{CHANGES, Entry, Example, Table};
use abiline_sql::{Change, Data, Finding, Keys, Schema, compared_texts, fold, lower, words};
use jiff::civil::Date;

use super::kind::Kind;
use super::prompt::Prompt;
use super::reading::{Reading, Runner};
use super::sentence::Subject;
use super::wording::Wording;
use super::{sentence, structure};
use crate::answer::Answer;
use crate::asked::Asked;
use crate::dialogue::Dialogue;
use crate::error::Result;
use crate::meter::Stage;
use crate::picking;
use crate::retrieve::{Hints, Tables, inert, plain_tables, resemblance, similar_examples};
use crate::stop::Step;
use crate::tools::Toolbox;

/// A column takes about 7 tokens, and the tables get a quarter of the context.
const CONTEXT_PER_COLUMN: usize = 28;
const SHOWN_EXAMPLES: usize = 2;
const MAX_REJECTED: usize = 3;
/// The natural logarithm of a statement's probability, below which the model is in doubt.
const LEAST_SURE: f64 = -2.0;
const ANOTHER_WAY: &str = "Use only the tables that are needed, and no aliases.";

/// The step that words an answer. No score depends on it, so `eval` can switch it off as it can a rule.
pub const SENTENCE: &str = "sentence";

pub(crate) struct Inquiry<'a> {
    model: &'a Model,
    data: &'a Data<'a>,
    vocabulary: &'a [Entry],
    tables: Tables,
    prompt: Prompt,
}

/// A statement that has run, with how it came about.
struct Attempt {
    written: String,
    reading: Reading,
    /// It ran as it was first written, and the model was sure of its words.
    is_confident: bool,
}

impl<'a> Inquiry<'a> {
    pub async fn open(model: &'a Model, data: &'a Data<'a>, vocabulary: &'a [Entry]) -> Result<Self> {
        let tables = Tables::load(data, vocabulary, model.context() / CONTEXT_PER_COLUMN, Keys::Own).await?;
        let mut prompt = Prompt::plain(&tables, data.source().dialect());
        prompt.opening.extend(Kind::examples());
        Ok(Self { model, data, vocabulary, tables, prompt })
    }

    pub fn opening(&self) -> &[PromptMessage] {
        &self.prompt.opening
    }

    pub async fn read_ahead(&self) -> Result<()> {
        Ok(self.model.read_ahead(&self.prompt.opening).await?)
    }

    pub async fn kind(&self, toolbox: &Toolbox<'_>, asked: &Asked) -> Step<Kind> {
        self.read_ahead().await?;
        Kind::of(&asked.for_model(), &mut self.dialogue(toolbox)).await
    }

    fn dialogue<'d>(&'d self, toolbox: &'d Toolbox<'_>) -> Dialogue<'d> {
        Dialogue::new(self.model, toolbox.meter, self.prompt.opening.clone())
    }

    /// For a question about the tables and their columns.
    pub async fn describe(&self, toolbox: &Toolbox<'_>, asked: &Asked) -> Step<String> {
        toolbox.meter.enter(Scenario::DataQuery);
        structure::ask(&mut self.dialogue(toolbox), self.data, asked, toolbox.language).await
    }

    /// Runs the example that has the message's own words, if there is one that still runs.
    pub async fn recall(&self, toolbox: &mut Toolbox<'_>, asked: &Asked) -> Step<Option<String>> {
        let ratings = toolbox.workspace.ratings().await?;
        let may_serve = |example: &&Example| {
            let rating = ratings.iter().find(|rating| rating.example == **example);
            // A person's own may have been a follow-up, whose words mean something else after other messages.
            is_same(&example.question, &asked.message)
                && rating.is_none_or(|own| own.is_right && asked.earlier.is_empty())
        };
        let Some(example) = similar_examples(&asked.message, self.vocabulary).into_iter().find(may_serve) else {
            return Ok(None);
        };
        let Ok(table) = toolbox.run(&example.sql).await? else { return Ok(None) };
        let how = say!(toolbox.language, "outline-saved", question = example.question);
        let answer = Answer { how: Some(how), ..Answer::new(table, Some(Confidence::High)) };
        let exchange =
            [PromptMessage::User(asked.message.clone()), PromptMessage::Assistant(example.sql.clone(), Vec::new())];
        self.deliver(toolbox, answer, Wording::default(), asked, &exchange, &Schema::default()).await.map(Some)
    }

    /// Nothing if the model writes a change.
    pub async fn answer(&self, toolbox: &mut Toolbox<'_>, asked: &Asked, today: Date) -> Step<Option<String>> {
        let language = toolbox.language;
        if let Some(doubt) = asked.doubts.first() {
            toolbox.meter.enter(Scenario::DataQuery);
            toolbox.is_unanswered = true;
            return Ok(Some(doubt.question(language)));
        }
        toolbox.begin(Stage::Retrieving);
        self.read_ahead().await?;
        let (schema, mut messages) = self.retrieve(toolbox, asked).await?;
        let mut runner =
            Runner { data: self.data, vocabulary: self.vocabulary, schema, asked, is_whole_message: true, today };

        toolbox.begin(Stage::Writing);
        let written = self.prompt.write(&messages, self.model, toolbox.meter).await?;
        if matches!(Change::parse(&written.sql), Ok(Some(_))) {
            return Ok(None);
        }
        toolbox.meter.enter(Scenario::DataQuery);
        if let Some(description) = structure::describe(&written.sql, self.data, language) {
            return Ok(Some(description));
        }
        if let Some(fields) =
            structure::fields_instead(&written.sql, &mut self.dialogue(toolbox), self.data, asked, language).await?
        {
            return Ok(Some(fields));
        }
        let is_sure = written.log_probability.is_some_and(|own| own >= LEAST_SURE);
        let first = match self.see_through(toolbox, &mut runner, &messages, written.sql, is_sure).await? {
            Ok(attempt) => attempt,
            Err(fault) => {
                toolbox.is_unanswered = true;
                return Ok(Some(say!(language, "no-answer", cause = fault.for_person(language))));
            }
        };
        let rejected = rejected_results(toolbox, asked).await?;
        let is_rejected = |reading: &Reading| rejected.iter().any(|own| own.is_confirmed_by(&reading.table));
        let (mut first, mut confidence, alternative) =
            self.with_second_reading(toolbox, &mut runner, &messages, first, &is_rejected).await;
        let is_rejected = is_rejected(&first.reading);
        let has_tie = self.has_tie(toolbox, &first.reading, &runner.schema).await?;
        if has_tie || first.reading.repairs.iter().any(Finding::is_guess) {
            confidence = Confidence::Low;
        }
        toolbox.statements = vec![first.written.split_whitespace().collect::<Vec<_>>().join(" ")];
        messages.push(PromptMessage::Assistant(std::mem::take(&mut first.written), Vec::new()));
        let (mut answer, mut wording) = Wording::of(first.reading, Some(confidence));
        answer.alternative = alternative.map(|other| Wording::of(other, Some(Confidence::Low)).0.into());
        wording.remarks.extend(
            is_rejected
                .then(|| say!(language, "marked-wrong"))
                .into_iter()
                .chain(has_tie.then(|| say!(language, "tie"))),
        );
        self.deliver(toolbox, answer, wording, asked, &messages, &runner.schema).await.map(Some)
    }

    /// Where the first statement is in doubt, another is written. Gives the better one, how sure that is, and the other's
    /// reading if it differs.
    async fn with_second_reading(
        &self,
        toolbox: &Toolbox<'_>,
        runner: &mut Runner<'_>,
        messages: &[PromptMessage],
        mut first: Attempt,
        is_rejected: &(dyn Fn(&Reading) -> bool + Sync),
    ) -> (Attempt, Confidence, Option<Reading>) {
        let (asked, mut confidence, mut alternative) = (runner.asked, Confidence::High, None);
        let has_borrowed = has_borrowed_a_name(&first.reading, &runner.schema, asked);
        if !first.is_confident || has_borrowed || is_rejected(&first.reading) {
            toolbox.begin(Stage::Comparing);
            let another = if has_borrowed {
                vec![PromptMessage::User(self.request(&asked.message, &runner.schema))]
            } else {
                another_way(messages)
            };
            // Its failure is no reason to withhold the first.
            let second = self.attempt(toolbox, runner, &another).await.unwrap_or_default();
            let agrees = second.as_ref().is_some_and(|own| first.reading.table.is_confirmed_by(&own.reading.table));
            // Two wrong statements easily agree on finding nothing.
            if !agrees
                || first.reading.table.rows.is_empty()
                || !first.reading.doubts.is_empty()
                || is_rejected(&first.reading)
            {
                confidence = Confidence::Low;
            }
            if let Some(mut second) = second.filter(|own| !agrees && own.reading.doubts.is_empty()) {
                if has_borrowed || is_better(&second.reading, &first.reading, asked) {
                    std::mem::swap(&mut first, &mut second);
                }
                alternative = Some(second.reading);
            }
        }
        (first, confidence, alternative)
    }

    /// The tables for the question, and the messages that follow the opening.
    async fn retrieve(&self, toolbox: &Toolbox<'_>, asked: &Asked) -> Step<(Schema, Vec<PromptMessage>)> {
        let mut schema = picking::tables_for(
            &self.tables,
            &mut self.dialogue(toolbox),
            self.data,
            self.vocabulary,
            asked,
            Keys::Own,
        )
        .await?;
        let hints = Hints::find(self.data, &mut schema, &asked.message).await?.for_question;
        let mut request = asked.for_model();
        if !hints.is_empty() {
            request += &format!("\n({})", hints.join(" "));
        }
        let shown = similar_examples(&asked.message, self.vocabulary).into_iter().take(SHOWN_EXAMPLES).rev();
        let examples = shown.flat_map(|own| {
            [PromptMessage::User(inert(&own.question)), PromptMessage::Assistant(inert(&own.sql), Vec::new())]
        });
        let messages = examples.chain([PromptMessage::User(self.request(&request, &schema))]).collect();
        Ok((schema, messages))
    }

    /// With the question's tables before it, if the opening has only their names.
    fn request(&self, question: &str, schema: &Schema) -> String {
        match self.tables {
            Tables::All(_) => question.to_owned(),
            Tables::Named(_) => format!("{}\n\n{question}", plain_tables(schema.shown(), schema)),
        }
    }

    /// Runs a statement. The model is told once of what is wrong with it, and may keep to it.
    async fn see_through(
        &self,
        toolbox: &Toolbox<'_>,
        runner: &mut Runner<'_>,
        messages: &[PromptMessage],
        written: String,
        is_sure: bool,
    ) -> Step<std::result::Result<Attempt, Finding>> {
        let known: Vec<String> = runner.schema.shown().map(|table| table.name.clone()).collect();
        let first = match runner.run(toolbox, &written).await? {
            Ok(reading) if reading.doubts.is_empty() => {
                return Ok(Ok(Attempt { is_confident: is_sure && reading.repairs.is_empty(), written, reading }));
            }
            other => other,
        };
        let (schema, faults) = (&runner.schema, first.as_ref().map_or_else(|faults| faults, |reading| &reading.doubts));
        let mut told: Vec<String> = faults.iter().map(|fault| format!("{:.400}", inert(&fault.for_writer()))).collect();
        told.push(plain_tables(schema.shown().filter(|table| !known.contains(&table.name)), schema));
        if !schema.is_external && faults.iter().any(|fault| fault.misses_time()) {
            told.push(format!("When a row was added or edited is in {CHANGES} (type, name, added_at, changed_at)."));
        }
        let request = PromptMessage::User(format!("{} Write the corrected query.", told.join(" ").trim()));
        let messages = [messages, &[PromptMessage::Assistant(written.clone(), Vec::new()), request]].concat();

        toolbox.begin(Stage::Correcting);
        Ok(match (first, self.attempt(toolbox, runner, &messages).await) {
            (Ok(first), Ok(Some(second))) if is_better(&second.reading, &first, runner.asked) => Ok(second),
            (Ok(reading), _) => Ok(Attempt { written, reading, is_confident: false }),
            (Err(mut faults), second) => second?.ok_or_else(|| faults.remove(0)),
        })
    }

    /// A further statement, if it runs.
    async fn attempt(
        &self,
        toolbox: &Toolbox<'_>,
        runner: &mut Runner<'_>,
        messages: &[PromptMessage],
    ) -> Step<Option<Attempt>> {
        let written = self.prompt.write(messages, self.model, toolbox.meter).await?.sql;
        Ok(runner.run(toolbox, &written).await?.ok().map(|reading| Attempt { written, reading, is_confident: false }))
    }

    /// Whether a statement takes the first row of an order in which the second is its equal.
    async fn has_tie(&self, toolbox: &Toolbox<'_>, reading: &Reading, schema: &Schema) -> Step<bool> {
        let Some(probe) = reading.statement.as_ref().and_then(|own| own.first_two_keys()) else { return Ok(false) };
        Ok(toolbox
            .read(&lower(&probe, schema))
            .await?
            .is_ok_and(|keys| matches!(&keys.rows[..], [one, other] if one == other)))
    }

    /// Hands the result over at once, and then has it put in words.
    async fn deliver(
        &self,
        toolbox: &mut Toolbox<'_>,
        answer: Answer,
        mut wording: Wording,
        asked: &Asked,
        exchange: &[PromptMessage],
        schema: &Schema,
    ) -> Step<String> {
        toolbox.meter.enter(Scenario::DataQuery);
        toolbox.meter.deliver(&answer);
        let language = toolbox.language;
        (toolbox.lead, toolbox.standing_reply) =
            (Some(wording.lead(&answer, language)), Some(wording.message(&answer, schema, language)));
        toolbox.result = Some(answer.clone());
        if toolbox.rules.is_on(SENTENCE) {
            toolbox.begin(Stage::Wording);
            let written = async {
                self.read_ahead().await?;
                let subject = Subject {
                    question: &asked.message,
                    language,
                    table: &answer.table,
                    exchange,
                    has_bound: wording.has_bound,
                };
                sentence::write(&subject, &self.prompt, self.model, toolbox.meter).await
            };
            // The result stands without it.
            wording.sentence = written.await.unwrap_or_default();
        }
        toolbox.lead = Some(wording.lead(&answer, language));
        Ok(wording.message(&answer, schema, language))
    }
}

/// What the statements give today that the person has called wrong for this question. Another wording of one is no better.
async fn rejected_results(toolbox: &Toolbox<'_>, asked: &Asked) -> Step<Vec<Table>> {
    let (ratings, mut tables) = (toolbox.workspace.ratings().await?, Vec::new());
    let mut own: Vec<_> =
        ratings.iter().filter(|own| !own.is_right && is_same(&own.example.question, &asked.message)).collect();
    own.truncate(MAX_REJECTED);
    for rating in own {
        tables.extend(toolbox.read(&rating.example.sql).await?.ok());
    }
    Ok(tables)
}

fn another_way(messages: &[PromptMessage]) -> Vec<PromptMessage> {
    let mut messages = messages.to_vec();
    if let Some(PromptMessage::User(request)) = messages.last_mut() {
        *request += &format!("\n{ANOTHER_WAY}");
    }
    messages
}

/// Asked for all the books, a small model may keep to the one book or the filter of an earlier turn.
fn has_borrowed_a_name(reading: &Reading, schema: &Schema, asked: &Asked) -> bool {
    let Some(statement) = &reading.statement else { return false };
    let (now, before) = (words(&asked.message), words(&asked.earlier));
    compared_texts(statement, schema).iter().any(|(place, text)| {
        let table = &schema.tables[place.0];
        words(text).iter().all(|word| before.contains(word) && !now.contains(word))
            && resemblance(table.aliases.iter().chain([&table.name]).map(String::as_str), &now) > 0
    })
}

fn is_same(one: &str, other: &str) -> bool {
    let bare = |text: &str| {
        fold(&crate::retrieve::normalise(text).0).trim_end_matches(['?', '.', '!']).replace(char::is_whitespace, "")
    };
    bare(one) == bare(other)
}

/// Told of a fault, a model may drop a text that the question has, and answer about everybody.
fn is_better(second: &Reading, first: &Reading, asked: &Asked) -> bool {
    let said = words(&asked.requests);
    let is_said = |text: &&String| words(text).iter().all(|word| said.contains(word));
    let has_dropped =
        first.texts.iter().filter(is_said).any(|text| !second.texts.iter().any(|own| fold(own) == fold(text)))
            && second.texts.len() < first.texts.len();
    second.doubts.len() < first.doubts.len() && !has_dropped
}
