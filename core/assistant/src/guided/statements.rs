//! Having the model write all the statements of a message.

use abiline_engine::say;
use abiline_llm::PromptMessage;
use abiline_sql::{Place, Table, numerals, words};
use serde_json::{Value as Json, json};

use super::classify::{Request, classify};
use super::grammar::Opening;
use crate::asked::EARLIER_MESSAGES;
use crate::check;
use crate::dialogue::NONE;
use crate::question::LISTED;
use crate::retrieve::resemblance;
use crate::sql::{self, Expr, Select, Statement};
use crate::stop::{Step, Stop};
use crate::work::{Created, Work};

pub(super) const MAX_SQL_TOKENS: usize = 400;
const MAX_STATEMENTS: usize = 12;

impl Work<'_, '_> {
    /// `prompt` is the message with what retrieval has found for it.
    pub(super) async fn carry_out(&mut self, prompt: &str, opening: Opening) -> Step<()> {
        let is_question = matches!(opening, Opening::Query);
        // The answer to a question of Abiline's own is easily taken for small talk.
        let schema = opening.schema(!self.asked.answers_question);
        let written = self.write(&[PromptMessage::User(prompt.to_owned())], &schema, MAX_SQL_TOKENS).await?;
        let mut statements: Vec<String> = sql::split(&written).into_iter().map(str::to_owned).collect();
        statements.dedup();
        if statements.len() > MAX_STATEMENTS {
            return Err(crate::Failure::TooLong.into());
        }
        if statements.iter().all(|text| text == NONE) && !is_question {
            return Err(Stop::Lost);
        }
        // A model that is shown an earlier request may do that again too.
        let (now, before) = (words(&self.asked.message), words(&self.asked.earlier));
        let is_old = |text: &String| {
            let quoted = text.split('\'').skip(1).step_by(2).flat_map(words);
            let values: Vec<String> = quoted.chain(numerals(text).iter().flat_map(|n| words(&n.to_string()))).collect();
            text.matches('\'').count() / 2 + numerals(text).len() > 1
                && values.iter().all(|word| before.contains(word))
                && !values.iter().all(|word| now.contains(word))
        };
        if self.asked.undecided.is_some() && !statements.iter().all(is_old) {
            statements.retain(|text| !is_old(text));
        }
        self.drop_alternatives(&mut statements)?;
        statements.resize(statements.len().max(1), String::new());

        self.progress.expects_update = matches!(opening, Opening::Update);
        for place in 0..statements.len() {
            statements[place] = self.see_through(prompt, &statements, place, is_question && place == 0).await?;
        }
        self.insert_the_rest(prompt, &mut statements).await?;

        if !is_question {
            if self.progress.answers.iter().all(|answer| self.is_repeat(answer)) {
                statements.extend(self.answer_last_sentence().await?);
            }
            self.drop_repeated_answers();
        }
        self.update_the_rest(prompt, &mut statements).await?;
        if !self.toolbox.proposal().is_empty() {
            let things = self.left_out(&statements);
            let remark = say!(self.language(), "unused", things = things.join(", "));
            self.progress.remarks.extend((!things.is_empty()).then_some(remark));
        }
        Ok(())
    }

    /// Beside a change, a model may answer an earlier question again, which would read as the change's result.
    fn is_repeat(&self, answer: &str) -> bool {
        let paragraphs = |text: &str| format!("\n\n{text}\n\n");
        let mut recent = self.conversation.replies().take(EARLIER_MESSAGES);
        // The text of a long list lacks rows, which may have changed.
        let is_whole = self.toolbox.result.as_ref().is_none_or(|answer| answer.table.rows.len() <= LISTED);
        is_whole
            && !self.toolbox.proposal().is_empty()
            && recent.any(|reply| paragraphs(&reply.content).contains(&paragraphs(answer)))
    }

    /// The person may have asked again, so a remark points to the earlier answer.
    fn drop_repeated_answers(&mut self) {
        let answers = std::mem::take(&mut self.progress.answers);
        // Only the last answer's rows are kept.
        let are_rows_repeated = answers.last().is_some_and(|last| self.is_repeat(last));
        let (repeats, fresh): (Vec<_>, Vec<_>) = answers.into_iter().partition(|answer| self.is_repeat(answer));
        self.progress.answers = fresh;
        self.progress.remarks.extend((!repeats.is_empty()).then(|| say!(self.language(), "answer-holds")));
        self.toolbox.result.take_if(|_| are_rows_repeated);
    }

    /// Given "in May or June", a model sets the one and then the other. Neither is proposed, and the reply asks which.
    fn drop_alternatives(&mut self, statements: &mut Vec<String>) -> Step<()> {
        let mut assigned: Vec<(&String, Select, Place, Expr)> = Vec::new();
        let (mut dropped, mut questions) = (Vec::new(), Vec::new());
        for text in &*statements {
            let Ok(Statement::Update(rows, assignments)) = Statement::parse(text) else { continue };
            let Some(table) = sql::head(text).and_then(|(_, name)| check::table(&self.schema, name).ok()) else {
                continue;
            };
            for (name, value) in assignments {
                let place = check::column(&self.schema, table, &name).ok();
                let Some(place) = place.filter(|&place| !self.schema.column(place).is_list) else { continue };
                let rival = assigned.iter().find(|(_, others, column, other)| {
                    *others == rows && *column == place && *other != value && *other != Expr::Null
                });
                if let Some((earlier, ..)) = rival {
                    dropped.extend([String::clone(earlier), text.clone()]);
                    questions.push(self.question_for(place));
                }
                assigned.push((text, rows.clone(), place, value));
            }
        }
        questions.dedup();
        statements.retain(|text| !dropped.contains(text));
        if statements.is_empty() && !questions.is_empty() {
            return Err(Stop::Say(questions.join(" ")));
        }
        self.progress.remarks.extend(questions);
        // So that the model is not asked for them again, as a part that it has overlooked.
        self.progress.context.extend(dropped);
        Ok(())
    }

    pub(super) async fn write(&mut self, messages: &[PromptMessage], schema: &Json, max_tokens: usize) -> Step<String> {
        match self.dialogue.continue_from(messages, schema, max_tokens).await {
            Err(Stop::Lost) => Ok(String::new()),
            written => Ok(sql::escape_apostrophes(written?.as_str().unwrap_or_default())),
        }
    }

    /// A model often stops after one new row, though the message has another name or speaks of the row's children.
    async fn insert_the_rest(&mut self, prompt: &str, statements: &mut Vec<String>) -> Step<()> {
        let [Created { table: own, .. }] = self.progress.created[..] else { return Ok(()) };
        let (written, said) = (words(&statements.join(" ")), words(&self.asked.message));
        let is_child = |table: &&Table| {
            table.columns.iter().any(|column| column.is_parent() && column.target() == Some(own))
                && table.name != self.schema.tables[own].name
                && resemblance(table.aliases.iter().chain([&table.name]).map(String::as_str), &said) > 0
        };
        let children = self.schema.tables.iter().filter(is_child).map(|table| format!("each {}", table.name));
        let names =
            self.hints.unknown_names.iter().filter(|name| !words(name).iter().any(|word| written.contains(word)));
        let missing: Vec<String> = children.chain(names.cloned()).collect();
        self.write_the_rest(prompt, statements, &missing, "INSERT").await
    }

    /// The same for a row of figures, of which a stored name and a number are both left over.
    async fn update_the_rest(&mut self, prompt: &str, statements: &mut Vec<String>) -> Step<()> {
        let missing = self.left_out(statements);
        let is_stored = |thing: &String| self.hints.entities.iter().any(|(_, name)| thing.trim_matches('"') == name);
        let is_pair = missing.iter().any(is_stored) && missing.iter().any(|thing| thing.parse::<f64>().is_ok());
        if !is_pair || self.toolbox.proposal().is_empty() {
            return Ok(());
        }
        self.write_the_rest(prompt, statements, &missing, "UPDATE").await
    }

    /// Takes only the statements with this verb, and gives them no second attempt.
    async fn write_the_rest(
        &mut self,
        prompt: &str,
        statements: &mut Vec<String>,
        missing: &[String],
        verb: &str,
    ) -> Step<()> {
        if missing.is_empty() {
            return Ok(());
        }
        let request = PromptMessage::User(format!("Now only the rest: {:.200}.", missing.join(", ")));
        let written = PromptMessage::Assistant(json!(statements.join("; ")).to_string(), Vec::new());
        let messages = [PromptMessage::User(prompt.to_owned()), written, request];
        let more = self.write(&messages, &Opening::Change.schema(true), MAX_SQL_TOKENS / 2).await?;
        for text in sql::split(&more).into_iter().filter(|text| text.starts_with(verb)).take(MAX_STATEMENTS) {
            let Ok(statement) = Statement::parse(text) else { continue };
            match self.change(statement).await {
                Ok(()) => statements.push(text.to_owned()),
                Err(failed @ Stop::Failed(_)) => return Err(failed),
                Err(_) => {}
            }
        }
        Ok(())
    }

    fn left_out(&self, statements: &[String]) -> Vec<String> {
        let used = statements.join(" ") + " " + &self.progress.context.join(" ");
        check::left_out(&used, &self.hints, &self.asked.message)
    }

    /// A question that follows a change is easily overlooked, so a last sentence with its mark is put by itself.
    async fn answer_last_sentence(&mut self) -> Step<Option<String>> {
        let message = &self.asked.message;
        let start = [". ", "! ", "; "].into_iter().filter_map(|end| message.rfind(end)).max();
        let Some(sentence) = start.map(|at| &message[at + 2..]).filter(|last| last.ends_with('?')) else {
            return Ok(None);
        };
        if !matches!(classify(&mut self.dialogue, self.toolbox, sentence).await?, Request::Question) {
            return Ok(None);
        }
        let written = self
            .write(&[PromptMessage::User(sentence.to_owned())], &Opening::Query.schema(true), MAX_SQL_TOKENS)
            .await?;
        self.see_through(sentence, &[written], 0, true).await.map(Some)
    }
}
