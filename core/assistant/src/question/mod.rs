//! Answering a question: the model writes the SQL, and code checks it, mends it and says what it did.

mod asked;
mod check;
mod explain;
mod present;
mod rows;
mod sql;
mod structure;
mod tables;

use std::time::Instant;

use abiline_engine::host::Host;
use abiline_engine::{Error, ErrorKind};
use abiline_llm::Turn;
use abiline_query::{Entry, Example};
use serde_json::json;

use crate::dialogue::{Dialogue, Step, Stop};
use crate::meter::Trace;
use crate::retrieve::{Hints, Schema, fold, inert, similar_examples, words};
use crate::tools::{RUN_QUERY, Toolbox};
use check::{Checker, Finding, Substitute};
use sql::Select;

pub(crate) use asked::Asked;
pub(crate) use structure::describe;
pub(crate) use tables::Tables;

/// How often a finding goes back to the model.
const RETRIES: usize = 2;
const MAX_SQL_TOKENS: usize = 320;
/// How many rows beyond the first are looked at for a tie.
const TIES: usize = 20;
const SHOWN_EXAMPLES: usize = 2;

/// The saved example that has the message's own words, and so needs no model.
pub(crate) fn saved_answer<'v>(asked: &Asked, vocabulary: &'v [Entry]) -> Option<&'v Example> {
    let bare = |text: &str| fold(text).trim_end_matches(['?', '.', '!']).replace(char::is_whitespace, "");
    similar_examples(&asked.message, vocabulary).into_iter().find(|each| bare(&each.question) == bare(&asked.message))
}

pub(crate) async fn run_saved(example: &Example, toolbox: &mut Toolbox<'_>) -> Step<String> {
    let language = toolbox.language;
    let how = language.pick("How I got it: by the saved example", "Kuidas ma selle sain: salvestatud näite järgi");
    Ok(format!("{}\n\n{how} \"{}\".", rows::in_words(toolbox.query(&example.sql).await??, language), example.question))
}

pub(crate) async fn answer(
    dialogue: &mut Dialogue<'_>,
    toolbox: &mut Toolbox<'_>,
    reader: &Host,
    tables: Tables,
    vocabulary: &[Entry],
    asked: &Asked,
) -> Step<String> {
    toolbox.is_unanswered = true;
    if let Some(doubt) = &asked.doubt {
        return Err(doubt.clone().into());
    }
    let (mut schema, unseen_tables) = tables.narrow(dialogue, reader, vocabulary, asked).await?;
    let hints = Hints::find(reader, &mut schema, &asked.message, &asked.earlier).await?;
    let examples = similar_examples(&asked.message, vocabulary).into_iter().take(SHOWN_EXAMPLES);
    let examples = examples.map(|each| inert(&format!("\"{}\" is answered by: {:.600}", each.question, each.sql)));
    let notes: Vec<String> = hints.notes.iter().cloned().chain(examples).collect();
    let notes = if notes.is_empty() { String::new() } else { format!("\n({})", notes.join(" ")) };
    let request = format!("{}{notes}\n{unseen_tables}", asked.for_model());

    let mut turns = vec![Turn::User(request.trim_end().to_owned())];
    let mut attempt =
        Attempt { reader, schema, hints, asked, findings: Vec::new(), texts: Vec::new(), outline: [0; 3] };
    loop {
        let written = match dialogue.continue_from(&turns, &json!({"type": "string"}), MAX_SQL_TOKENS).await {
            Err(Stop::Lost) => return Ok(Finding::Invalid(String::new()).for_person(toolbox.language)),
            written => written?,
        };
        let (text, started) = (written.as_str().unwrap_or_default(), Instant::now());
        let finding = match attempt.check(text).await? {
            Ok((select, substitutes)) => {
                match run(select, &substitutes, &attempt.schema, &asked.message, toolbox).await? {
                    Ok(reply) => return Ok(reply),
                    Err(finding) => finding,
                }
            }
            Err(finding) => {
                let refusal = Error::invalid(finding.for_model());
                toolbox.meter.record(Trace::of_call(RUN_QUERY, text, started, Err(&refusal), ""));
                finding
            }
        };
        if attempt.findings.len() == RETRIES || attempt.findings.contains(&finding) {
            return Ok(finding.for_person(toolbox.language));
        }
        turns.push(Turn::Assistant(written.to_string(), Vec::new()));
        turns.push(Turn::User(format!("{:.500} Write the corrected query.", inert(&finding.for_model()))));
        attempt.findings.push(finding);
    }
}

/// The checks of one question's statements.
struct Attempt<'a> {
    reader: &'a Host,
    schema: Schema,
    hints: Hints,
    asked: &'a Asked,
    findings: Vec<Finding>,
    /// The texts that the last statement compared.
    texts: Vec<String>,
    /// How many outputs the last statement had, and 1 each for a grouping and a limit.
    outline: [usize; 3],
}

impl Attempt<'_> {
    /// Told of a fault, a model may drop a condition and answer about everybody, or answer an easier question.
    fn keep_meaning(&mut self, select: Select) -> Result<Select, Finding> {
        let outline = [select.outputs.len(), select.is_grouped().into(), select.limit.is_some().into()];
        if let Some(slip @ (Finding::NoName(..) | Finding::NoJoin(..) | Finding::NoValue(..))) = self.findings.last()
            && outline.iter().zip(self.outline).any(|(&now, before)| now < before)
        {
            return Err(slip.clone());
        }
        self.outline = outline;
        let (texts, said) = (check::texts(&select), words(&self.asked.message));
        let is_said =
            |text: &&String| words(text).iter().all(|word| said.contains(word) && !self.schema.has_word(word));
        let mut dropped = self.texts.iter().filter(|text| !texts.contains(&text.as_str()) && !words(text).is_empty());
        match (dropped.find(is_said).filter(|_| texts.len() < self.texts.len()), self.findings.last()) {
            (Some(_), Some(missing @ Finding::NoValue(..))) => return Err(missing.clone()),
            (Some(text), _) => return Err(Finding::Unused(format!("'{text}'"))),
            _ => self.texts = texts.into_iter().map(str::to_owned).collect(),
        }
        Ok(select)
    }

    async fn check(&mut self, text: &str) -> Step<Result<(Select, Vec<Substitute>), Finding>> {
        let parsed = sql::parse(text).map_err(Finding::Invalid).and_then(|own| self.keep_meaning(own));
        let mut select = match parsed.and_then(|mut own| Checker::resolve(&mut own, &self.schema).map(|()| own)) {
            Ok(select) => select,
            Err(finding) => return Ok(Err(finding)),
        };
        for (place, text) in check::sought(&select, &self.schema) {
            self.schema.look_up_value(self.reader, place, &text).await?;
        }
        let unused = check::unused(&select, &self.schema, &self.hints, &self.asked.message, &self.asked.earlier);
        Ok(Checker::mend(&mut select, &self.schema).and_then(|taken| unused.map_or(Ok((select, taken)), Err)))
    }
}

async fn run(
    mut select: Select,
    substitutes: &[Substitute],
    schema: &Schema,
    message: &str,
    toolbox: &mut Toolbox<'_>,
) -> Step<Result<String, Finding>> {
    let language = toolbox.language;
    let how = explain::explain(&select, schema, language);
    present::present(&mut select, schema, message);
    // Of those that tie for first place, any one would be an arbitrary pick.
    let ranked = match (&select.order[..], select.limit, select.offset) {
        ([(key, _)], Some(1), 0) => select.outputs.iter().position(|output| output.expr == *key),
        _ => None,
    };
    select.limit = ranked.map(|_| 1 + TIES).or(select.limit);
    let table = match toolbox.query(&sql::print(&select, schema)).await? {
        Ok(table) => table,
        Err(error) if error.kind() == ErrorKind::Invalid && error.problems().iter().all(|p| p.code != "sql_limit") => {
            return Ok(Err(Finding::Invalid(format!("{error}."))));
        }
        Err(error) => return Err(error.into()),
    };
    if let Some(column) = ranked {
        let ties = table.rows.iter().take_while(|row| row[column] == table.rows[0][column]).count();
        table.truncated = ties > TIES;
        table.rows.truncate(ties);
        select.limit = Some(ties.max(1));
        table.sql = sql::print(&select, schema);
    }
    let tie = language.pick(" These share the first place.", " Need jagavad esikohta.");
    let tie = if ranked.is_some() && table.rows.len() > 1 { tie } else { "" };
    let told = |(typed, stored): &Substitute| {
        language.pick(
            format!("\n\nI found no \"{typed}\", and took \"{stored}\" for it."),
            format!("\n\nVäärtust \"{typed}\" ei ole, nii et kasutasin: \"{stored}\"."),
        )
    };
    let taken: String = substitutes.iter().map(told).collect();
    let reply = format!("{}{taken}\n\n{how}{tie}", rows::in_words(table, language));
    toolbox.is_unanswered = false;
    Ok(Ok(reply))
}
