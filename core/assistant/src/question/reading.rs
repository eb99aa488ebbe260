//! One reading of a question: a statement that has been checked, repaired where it had to be, and run.

use std::time::Instant;

use abiline_engine::{Error, ErrorKind};
use abiline_query::{CHANGES, Entry, Table};
use abiline_sql::{
    Context, Data, Finding, Question, Review, Schema, Statement, add_changes, compared_texts, lower, numerals, outline,
    quote_keywords, widen,
};
use jiff::civil::Date;

use crate::asked::Asked;
use crate::meter::{Stage, Trace, TraceKind};
use crate::retrieve::numbers;
use crate::stop::Step;
use crate::tools::Toolbox;

/// One repair may uncover the need for another.
const MAX_REPAIRS: usize = 2;

pub(crate) struct Reading {
    /// With its repairs, in the names that the model knows.
    pub statement: Option<Statement>,
    pub table: Table,
    pub how: Option<String>,
    pub repairs: Vec<Finding>,
    /// What is still wrong with it, as far as code can tell.
    pub doubts: Vec<Finding>,
    /// The texts that it compares columns with.
    pub texts: Vec<String>,
}

pub(crate) struct Runner<'a> {
    pub data: &'a Data<'a>,
    pub vocabulary: &'a [Entry],
    /// It grows by the tables that a statement turns out to need.
    pub schema: Schema,
    pub asked: &'a Asked,
    /// Beside other statements, one need not use all the numbers of the message.
    pub is_whole_message: bool,
    pub today: Date,
}

impl Runner<'_> {
    /// Fails with why the statement cannot run.
    pub async fn run(&mut self, toolbox: &Toolbox<'_>, written: &str) -> Step<Result<Reading, Vec<Finding>>> {
        let (first, quoted) = (self.run_as_written(toolbox, written).await?, quote_keywords(written, &self.schema));
        // A small model leaves the quotes off a table such as `order`.
        if first.is_ok() || quoted == written { Ok(first) } else { self.run_as_written(toolbox, &quoted).await }
    }

    async fn run_as_written(&mut self, toolbox: &Toolbox<'_>, written: &str) -> Step<Result<Reading, Vec<Finding>>> {
        toolbox.begin(Stage::Checking);
        let Some(mut statement) = Statement::parse(written, self.schema.dialect) else {
            let reading = |table| Reading {
                statement: None,
                table,
                how: None,
                repairs: Vec::new(),
                doubts: Vec::new(),
                texts: Vec::new(),
            };
            return Ok(query(toolbox, written).await?.map(reading).map_err(|refusal| vec![refusal]));
        };
        self.add_tables(&statement).await?;
        let (numbers, numerals) = (numbers(&self.asked.message), numerals(&self.asked.requests));
        let question = self.is_whole_message.then_some(Question { numbers: &numbers, numerals: &numerals });
        let (mut repairs, mut rounds) = (Vec::new(), 0);
        loop {
            let compared = compared_texts(&statement, &self.schema);
            for (place, text) in &compared {
                self.data.look_up_value(&mut self.schema, *place, text).await?;
            }
            let context = Context { schema: &self.schema, question, today: self.today };
            let (checked, doubts) = note(toolbox.rules.check(&statement, &context), toolbox, &mut repairs);
            let refusal = match query(toolbox, &lower(&checked, &self.schema)).await? {
                Ok(table) => {
                    let (how, texts) =
                        (outline(&checked, &self.schema, toolbox.language), compared.into_iter().map(|(_, text)| text));
                    return Ok(Ok(Reading {
                        statement: Some(checked),
                        table,
                        how,
                        repairs,
                        doubts,
                        texts: texts.collect(),
                    }));
                }
                Err(refusal) => refusal,
            };
            let (repaired, faults) = note(toolbox.rules.after_refusal(&checked, &context), toolbox, &mut repairs);
            rounds += 1;
            if repaired == checked || rounds > MAX_REPAIRS {
                return Ok(Err(if faults.is_empty() { vec![refusal] } else { faults }));
            }
            statement = repaired;
        }
    }

    /// A name that the model's tables lack is sought in those that it has not been shown.
    async fn add_tables(&mut self, statement: &Statement) -> Step<()> {
        let unknown = statement.unknown_names(&self.schema);
        widen(&mut self.schema, &unknown, self.data, self.vocabulary).await?;
        if unknown.iter().any(|name| name == CHANGES) {
            add_changes(&mut self.schema);
        }
        Ok(())
    }
}

/// Traces each finding under its rule's name. Returns the statement, and the findings that are no repairs.
fn note(
    Review { statement, findings }: Review,
    toolbox: &Toolbox<'_>,
    repairs: &mut Vec<Finding>,
) -> (Statement, Vec<Finding>) {
    let mut faults = Vec::new();
    for (rule, finding) in findings {
        let summary = if finding.is_repair() { Ok(finding.for_writer()) } else { Err(finding.for_writer()) };
        toolbox.meter.record(Trace::new(TraceKind::Check, rule, Instant::now(), summary));
        if finding.is_repair() { &mut *repairs } else { &mut faults }.push(finding);
    }
    (statement, faults)
}

/// A model can correct a statement that the database refuses, but not one that is too costly.
async fn query(toolbox: &Toolbox<'_>, sql: &str) -> Step<Result<Table, Finding>> {
    let is_fault = |error: &Error| {
        error.kind() == ErrorKind::Invalid && error.problems().iter().all(|own| own.code != "sql_limit")
    };
    match toolbox.run(sql).await? {
        Ok(table) => Ok(Ok(table)),
        Err(error) if is_fault(&error) => Ok(Err(Finding::Refused(format!("{error}.")))),
        Err(error) => Err(error.into()),
    }
}
