//! Seeing one statement through to an answer, a proposal or a reason. What fails a check is written again.

use std::time::Instant;

use abiline_engine::internal::Confidence;
use abiline_engine::{Error, say};
use abiline_llm::PromptMessage;
use abiline_sql::{Place, words};
use serde_json::json;

use super::grammar::Opening;
use super::statements::MAX_SQL_TOKENS;
use crate::check::{self, Finding};
use crate::dialogue::NONE;
use crate::meter::{Stage, Trace};
use crate::question::{self, Runner, Wording};
use crate::retrieve::inert;
use crate::sql::{self, Statement};
use crate::stop::{Step, Stop};
use crate::tools::RUN_QUERY;
use crate::work::Work;

impl Work<'_, '_> {
    /// Returns the statement as it stood at the last attempt.
    pub(super) async fn see_through(
        &mut self,
        prompt: &str,
        statements: &[String],
        place: usize,
        must_read: bool,
    ) -> Step<String> {
        let (mut text, mut messages) = (statements[place].clone(), vec![PromptMessage::User(prompt.to_owned())]);
        let (mut findings, mut texts) = (Vec::new(), Vec::new());
        let mut reads = must_read;
        let remark = loop {
            if let Some(answer) = question::describe(&text, self.data, self.language()) {
                self.progress.answers.push(answer);
                return Ok(text);
            }
            self.toolbox.begin(Stage::Checking);
            let (started, parsed) = (Instant::now(), Statement::parse(&text));
            (self.progress.is_second_attempt, self.progress.has_inference) = (!findings.is_empty(), false);
            let is_query = abiline_sql::Statement::parse(&text, self.schema.dialect).is_some();
            reads |= findings.is_empty() && is_query;
            let dropped = parsed.as_ref().ok().and_then(|statement| self.dropped_text(statement, &mut texts));
            let outcome = match parsed {
                _ if let Some(text) = dropped => Err(match findings.last() {
                    Some(missing @ Finding::NoValue(..)) => missing.clone().into(),
                    _ => Finding::Unused(format!("'{text}'")).into(),
                }),
                _ if reads && is_query => self.answer(&text).await,
                Ok(_) if reads => Err(Finding::Invalid("Write exactly one SELECT.".into()).into()),
                Ok(Statement::Select(_)) => Err(Finding::Invalid("Write the change.".into()).into()),
                Ok(change) => self.change(change).await,
                Err(reason) => Err(Finding::Invalid(reason).into()),
            };
            let finding = match outcome {
                Ok(()) => {
                    if let [Finding::Exists(name)] = &findings[..]
                        && text.starts_with("UPDATE")
                    {
                        self.progress.remarks.push(say!(self.language(), "exists-instead", name = name));
                    }
                    return Ok(text);
                }
                Err(Stop::Found(finding)) => finding,
                Err(Stop::Lost) if let Some(first) = findings.first() => {
                    break first.for_person(self.language(), reads);
                }
                Err(Stop::Say(remark)) => break remark,
                Err(Stop::Lost) => break Finding::Invalid(String::new()).for_person(self.language(), reads),
                Err(failed) => return Err(failed),
            };
            let (name, refusal) = (if reads { RUN_QUERY } else { "change" }, Error::invalid(finding.for_model()));
            self.toolbox.meter.record(Trace::of_call(name, &text, started, Err(&refusal), ""));
            // A statement that is still wrong after one retry is a guess.
            if !findings.is_empty() {
                break finding.for_person(self.language(), reads);
            }
            let tables = self.tables_to_update(&text, &finding).filter(|_| !reads);
            // Shown its first attempt, a model keeps to that. But alone it would start at the first statement again.
            if tables.is_none() || place > 0 {
                messages.push(PromptMessage::Assistant(json!(text).to_string(), Vec::new()));
                let request = match tables.as_ref().map(|_| self.links_to_named()).filter(|links| !links.is_empty()) {
                    Some(links) => {
                        let names: Vec<String> = links.into_iter().map(|place| self.schema.full_name(place)).collect();
                        format!("Set one of these instead: {}.", names.join(", "))
                    }
                    None => "Write the corrected query.".to_owned(),
                };
                messages.push(PromptMessage::User(format!("{:.500} {request}", inert(&finding.for_model()))));
            }
            let schema = match tables {
                Some(tables) => Opening::UpdateOf(tables).schema(false),
                None if reads => Opening::Query.schema(true),
                None if text.starts_with("ALTER") || text.starts_with("CREATE") => Opening::Definition.schema(true),
                None if text.starts_with("UPDATE") && !matches!(finding, Finding::NotStoredYet(_)) => {
                    Opening::Update.schema(true)
                }
                None => Opening::Change.schema(true),
            };
            self.toolbox.begin(Stage::Correcting);
            let written = self.write(&messages, &schema, MAX_SQL_TOKENS.min(80 + text.len() / 3)).await?;
            let is_other = |new: &&str| (0..statements.len()).any(|at| at != place && statements[at] == *new);
            match sql::split(&written).into_iter().find(|new| !is_other(new) && *new != NONE) {
                Some(new) => new.clone_into(&mut text),
                None => break finding.for_person(self.language(), reads),
            }
            findings.push(finding);
        };
        self.progress.remarks.extend((!self.progress.remarks.contains(&remark)).then_some(remark));
        self.toolbox.is_unanswered = true;
        Ok(text)
    }

    /// For a question that stands beside a change.
    async fn answer(&mut self, written: &str) -> Step<()> {
        let Self { data, vocabulary, asked, .. } = *self;
        let (schema, today) = (self.schema.clone(), self.conversation.today());
        let mut runner = Runner { data, vocabulary, schema, asked, is_whole_message: false, today };
        let reading =
            runner.run(self.toolbox, written).await?.map_err(|faults| Finding::Invalid(faults[0].for_writer()))?;
        let confidence = (!reading.doubts.is_empty() || self.progress.is_second_attempt).then_some(Confidence::Low);
        let (answer, wording) = Wording::of(reading, confidence);
        self.progress.answers.push(wording.message(&answer, &runner.schema, self.language()));
        self.toolbox.result = Some(answer);
        Ok(())
    }

    /// The references that could lead to an entity that the message names.
    fn links_to_named(&self) -> Vec<Place> {
        let is_named = |to: usize| self.hints.entities.iter().any(|(table, _)| *table == to);
        self.schema.places().filter(|&place| self.schema.column(place).target().is_some_and(is_named)).collect()
    }

    /// Where a statement has missed the entities that the message names: their tables, and those that refer to them.
    fn tables_to_update(&self, statement: &str, finding: &Finding) -> Option<Vec<String>> {
        if let Finding::OneRow(name) = finding {
            let own = self.hints.entities.iter().find(|(_, own)| own == name)?;
            return Some(vec![self.schema.tables[own.0].name.clone()]);
        }
        let (verb, written) = sql::head(statement)?;
        let own = check::table(&self.schema, written).ok();
        let named: Vec<usize> = self.hints.entities.iter().map(|(table, _)| *table).collect();
        let has_missed = match finding {
            Finding::NoTable(..) | Finding::Exists(_) => true,
            Finding::NoColumn(..) | Finding::NoValue(..) => {
                verb == "DELETE FROM" && own.is_some_and(|own| named.contains(&own)) && named.len() > 1
                    || verb == "UPDATE" && named.iter().any(|&table| Some(table) != own)
            }
            _ => false,
        };
        let links = self.links_to_named().into_iter();
        let mut tables: Vec<usize> = named.iter().copied().chain(links.map(|(table, _)| table)).collect();
        // A column that is named after a table shows the link written from the wrong side.
        let is_reversed = matches!(finding, Finding::NoColumn(name, _) if check::table(&self.schema, name.trim_end_matches("_id")).is_ok_and(|other| named.contains(&other)));
        tables.retain(|&table| verb != "UPDATE" || Some(table) != own || !is_reversed && named.contains(&table));
        tables.sort_unstable();
        tables.dedup();
        (has_missed && !tables.is_empty())
            .then(|| tables.iter().map(|&table| self.schema.tables[table].name.clone()).collect())
    }

    /// Told of a fault, a model may drop a condition and write about everybody. `known` has the texts that its last
    /// attempt compared.
    fn dropped_text(&self, statement: &Statement, known: &mut Vec<String>) -> Option<String> {
        let (Statement::Select(rows) | Statement::Update(rows, _) | Statement::Delete(rows)) = statement else {
            return None;
        };
        let (texts, said) = (check::texts(rows), words(&self.asked.message));
        // A question may have had a condition that nobody asked for, and does well to lose it.
        let matters = |text: &&String| {
            !matches!(statement, Statement::Select(_))
                || words(text).iter().all(|word| said.contains(word) && !self.schema.has_word(word))
        };
        let kept = words(&texts.join(" "));
        let mut dropped = known.iter().filter(|text| !words(text).iter().all(|word| kept.contains(word)));
        let dropped = dropped.find(matters).filter(|_| texts.len() < known.len()).cloned();
        if dropped.is_none() {
            *known = texts.into_iter().map(str::to_owned).collect();
        }
        dropped
    }
}
