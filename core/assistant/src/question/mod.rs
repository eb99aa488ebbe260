//! Answering a question: code checks the model's query, mends it, runs it and says what it did.

mod explain;
mod present;
mod relative;
mod rows;
mod structure;

use abiline_engine::say;
use abiline_query::{Entry, Example};

use crate::asked::Asked;
use crate::check::{self, Checker, Finding};
use crate::retrieve::{Schema, fold, similar_examples};
use crate::sql::{self, Expr, Op, Select};
use crate::stop::{Step, refused};
use crate::tools::Toolbox;
use crate::work::Work;

pub(crate) use explain::explain_rows;
pub(crate) use rows::LISTED;
pub(crate) use structure::describe;

/// How many rows beyond the first are looked at for a tie.
const TIES: usize = 20;

/// The saved example that has the message's own words, so that no query has to be written.
pub(crate) fn saved_answer<'v>(asked: &Asked, vocabulary: &'v [Entry]) -> Option<&'v Example> {
    let bare = |text: &str| fold(text).trim_end_matches(['?', '.', '!']).replace(char::is_whitespace, "");
    similar_examples(&asked.message, vocabulary).into_iter().find(|each| bare(&each.question) == bare(&asked.message))
}

pub(crate) async fn run_saved(example: &Example, toolbox: &mut Toolbox<'_>) -> Step<String> {
    let language = toolbox.language;
    let how = say!(language, "how", way = say!(language, "how-saved", question = example.question));
    Ok(format!("{}\n\n{how}", rows::in_words(toolbox.query(&example.sql).await??, &Schema::default(), language)))
}

impl Work<'_, '_> {
    /// A period that ends before it begins has no rows, which would pass for an answer.
    async fn check_periods(&self, select: &Select) -> Step<()> {
        let is_day = |end: &Expr| matches!(end.as_call(), Some(("date", parts)) if parts.iter().all(|part| part.text().is_some()));
        let is_reversed = |part: &Expr| match part {
            Expr::Apply(Op::Between, sides) if sides[1..].iter().all(is_day) => {
                Some(Expr::Apply(Op::Compare(">"), sides[1..].to_vec()).into())
            }
            _ => None,
        };
        let tests =
            Select { outputs: select.parts().into_iter().filter_map(is_reversed).collect(), ..Select::default() };
        if !tests.outputs.is_empty() && self.cells(&tests).await?.iter().flatten().any(|truth| *truth == 1) {
            return Err(
                Finding::Invalid("That period ends before it begins. Correct the dates of BETWEEN.".into()).into()
            );
        }
        Ok(())
    }

    pub async fn answer(&mut self, mut select: Select) -> Step<()> {
        self.resolve(&mut select).await?;
        if let Some(fields) = self.fields_instead(&select).await? {
            self.progress.answers.push(fields);
            return Ok(());
        }
        let (schema, language, Asked { message, earlier, .. }) = (&self.schema, self.language(), self.asked);
        // Beside other statements, it need not use all that the message says.
        let unused =
            check::unused(&select, schema, &self.hints, message, earlier).filter(|_| self.progress.is_one_question);
        let substitutes = Checker::mend(&mut select, schema)?;
        unused.map_or(Ok(()), Err)?;
        self.check_periods(&select).await?;

        let how = explain::explain(&select, schema, language);
        present::present(&mut select, schema, message);
        // Of those that tie for first place, any one would be an arbitrary pick.
        let ranked = match (&select.order[..], select.limit, select.offset) {
            ([(key, _)], Some(1), 0) => select.outputs.iter().position(|output| output.expr == *key),
            _ => None,
        };
        select.limit = ranked.map(|_| 1 + TIES).or(select.limit);
        let relative = self.relative(&select).await?;
        let schema = &self.schema;
        // It runs with the dates themselves, which the database can filter by.
        let table = self.toolbox.query(&sql::print(&select, schema)).await?.map_err(refused)?;
        let mut select = relative.unwrap_or(select);
        if let Some(column) = ranked {
            let ties = table.rows.iter().take_while(|row| row[column] == table.rows[0][column]).count();
            table.truncated = ties > TIES;
            table.rows.truncate(ties);
            select.limit = Some(ties.max(1));
        }
        table.sql = sql::print(&select, schema);
        let mut paragraphs = vec![rows::in_words(table, schema, language)];
        let told = substitutes
            .iter()
            .map(|(typed, all)| say!(language, "substituted", typed = typed, stored = all.join("\", \"")));
        paragraphs.extend(told);
        paragraphs.push(if ranked.is_some() && table.rows.len() > 1 {
            how + " " + &say!(language, "tie")
        } else {
            how
        });
        self.progress.answers.push(paragraphs.join("\n\n"));
        Ok(())
    }
}
