//! One reply of the model's, grounded and compiled.

use std::time::Instant;

use abiline_engine::internal::{Proposed, ServerDraft};
use abiline_engine::{Error, say};
use abiline_sql::{Change, Data, Statement, Way, compared_texts, quote_keywords};

use super::grammar::ASK;
use super::ground::{Grounds, Source};
use super::merge::merge;
use super::plugins::Finder;
use super::whole::{self, Action, Compilation, Part};
use super::written::{Written, uses_last_row};
use crate::dialogue::Dialogue;
use crate::meter::{Stage, Trace};
use crate::stop::{Step, Stop};
use crate::tools::Toolbox;

/// What a statement that is no query is traced as.
const CHANGE: &str = "change";

/// What a turn's statements are read against.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub toolbox: &'a Toolbox<'a>,
    pub grounds: &'a Grounds<'a>,
    /// As the waiting card would leave it.
    pub data: &'a Data<'a>,
    pub reader: &'a ServerDraft,
    pub waiting: &'a [Proposed],
}

pub(super) struct Attempt {
    pub parts: Vec<Part>,
    /// The questions that stand beside the changes.
    pub queries: Vec<String>,
    /// Without the waiting card, unless it builds on that.
    pub compiled: Compilation,
    pub is_on_waiting: bool,
    /// If it is not, the person is asked before it is proposed.
    pub is_trusted: bool,
}

impl Attempt {
    pub async fn of(written: &Written, setting: Setting<'_>, dialogue: &mut Dialogue<'_>) -> Step<Self> {
        if let Some(question) = written.text.strip_prefix(ASK).filter(|own| own.contains('?')) {
            return Err(Stop::Say(format!("{:.300}", question.replace("''", "'"))));
        }
        setting.toolbox.begin(Stage::Checking);
        let (mut grounds, asked) = (setting.grounds.clone(), setting.grounds.asked);
        let is_query = |text: &&str| {
            Statement::parse(&quote_keywords(text, &grounds.schema), grounds.schema.dialect)
                .is_some_and(|own| own.only_reads())
        };
        let (queries, texts): (Vec<&str>, Vec<&str>) = written.statements(asked).into_iter().partition(is_query);
        let (mut parts, mut stops) = (Vec::<Part>::new(), Vec::new());
        // Then none of them can be taken for one that the model has added of itself.
        let are_tied = texts.iter().any(|text| uses_last_row(text));
        for text in &texts {
            let mut part = Part { text: (*text).to_owned(), written: None, action: None };
            match action(&mut part, texts.len() == 1, &mut grounds, setting, dialogue).await {
                Ok(action) => part.action = Some(action),
                Err(failed @ Stop::Failed(_)) => return Err(failed),
                Err(Stop::Unfounded(_)) if !are_tied && parts.iter().any(|own| own.action.is_some()) => continue,
                Err(stop) => stops.push((parts.len(), stop)),
            }
            parts.push(part);
        }
        let source = |part: &Part| if let Some(Action::Change(own)) = &part.action { Some(own.source) } else { None };
        // Thanked for a change, a model writes it once more. Only a question of Abiline's own calls for that.
        let is_repeat = |part: &Part| {
            asked.statements.contains(&part.text)
                && source(part) < Some(Source::Message)
                && !asked.last_reply.contains('?')
        };
        if queries.is_empty() && parts.iter().all(is_repeat) {
            return Err(Stop::Lost);
        }
        if stops.is_empty() && !are_tied && parts.iter().any(|part| source(part) == Some(Source::Message)) {
            parts.retain(|part| source(part) != Some(Source::EarlierTurn));
        }
        stops.extend(alternatives(&mut parts, &grounds));
        let is_risky = |part: &Part| {
            part.action.as_ref().is_some_and(|own| !matches!(own, Action::Change(own) if !own.is_risky()))
        };
        let is_trusted = if parts.iter().any(is_risky) { written.is_sure() } else { written.is_plausible() };
        let queries = queries.into_iter().map(str::to_owned).collect();
        Ok(Self { queries, ..Self::compile(parts, stops, is_trusted, setting).await? })
    }

    /// `stops` say why the parts without an action have none.
    pub async fn compile(
        parts: Vec<Part>,
        mut stops: Vec<(usize, Stop)>,
        is_trusted: bool,
        setting: Setting<'_>,
    ) -> Step<Self> {
        let (Setting { toolbox, grounds, waiting, .. }, started) = (setting, Instant::now());
        let mut compiled = whole::compile(&parts, &[], grounds, toolbox).await?;
        // It may be about an entity that the waiting card makes, or take one of that card's values back.
        let is_on_waiting = !waiting.is_empty() && (compiled.operations.is_empty() || !compiled.stops.is_empty());
        if is_on_waiting {
            compiled = whole::compile(&parts, waiting, grounds, toolbox).await?;
        }
        stops.append(&mut compiled.stops);
        for (place, stop) in &stops {
            if let Stop::Say(cause) | Stop::Unfounded(cause) = stop {
                toolbox.meter.record(Trace::of_call(
                    CHANGE,
                    &parts[*place].text,
                    started,
                    Err(&Error::invalid(cause)),
                    "",
                ));
            }
        }
        Ok(Self { parts, queries: Vec::new(), compiled: Compilation { stops, ..compiled }, is_on_waiting, is_trusted })
    }

    /// Those that it adds to the waiting card's.
    pub fn operations(&self, waiting: &[Proposed]) -> &[Proposed] {
        self.compiled.operations.get(if self.is_on_waiting { waiting.len() } else { 0 }..).unwrap_or_default()
    }

    /// The names and numbers of the message that no statement has. It may also name what its entities have already.
    pub fn unused(&self, grounds: &Grounds<'_>) -> Vec<String> {
        let values = self.compiled.matched.iter().flat_map(|entity| entity.properties()).flat_map(|(_, values)| values);
        let lines = self.compiled.operations.iter().flat_map(|each| each.description.clone());
        let texts = self.parts.iter().map(|part| part.text.clone()).chain(self.queries.clone());
        let used: Vec<String> = texts.chain(values.map(ToString::to_string)).chain(lines).collect();
        grounds.hints.left_out(&used.join(" "), &grounds.asked.message)
    }
}

/// Reads and grounds one statement. `is_only` says that the model has written no other.
async fn action(
    part: &mut Part,
    is_only: bool,
    grounds: &mut Grounds<'_>,
    setting: Setting<'_>,
    dialogue: &mut Dialogue<'_>,
) -> Step<Action> {
    if part.text.starts_with("MERGE") {
        let (plugin, params) =
            merge(&part.text, Finder { grounds, reader: setting.reader }, dialogue, setting.toolbox).await?;
        return Ok(Action::Call(plugin, params));
    }
    let change =
        Change::parse(&quote_keywords(&part.text, &grounds.schema)).map_err(|error| whole::refusal(error, grounds))?;
    let change = part.written.insert(change.ok_or(Stop::Lost)?).clone();
    let mut sought = change.selection().map(|rows| compared_texts(&rows.query, &grounds.schema)).unwrap_or_default();
    sought.extend(change.given_names(&grounds.schema));
    for (place, text) in sought {
        setting.data.look_up_value(&mut grounds.schema, place, &text).await?;
    }
    Ok(Action::Change(grounds.ground(change, is_only, dialogue).await?.into()))
}

/// Given "in May or June", a model sets the one and then the other. Neither is proposed, and the reply asks which.
fn alternatives(parts: &mut [Part], grounds: &Grounds<'_>) -> Vec<(usize, Stop)> {
    let set = |part: &Part| match &part.written {
        Some(Change::Update { rows, values }) => {
            let own = values.iter().filter(|each| each.way == Way::Set && each.value.literal().is_some());
            own.map(|each| (rows.clone(), each.column.clone(), each.value.clone())).collect()
        }
        _ => Vec::new(),
    };
    let all: Vec<_> = parts.iter().flat_map(set).collect();
    let stop = |(place, part): (usize, &mut Part)| {
        let has_rival =
            |own: &(_, String, _)| all.iter().any(|other| (&other.0, &other.1) == (&own.0, &own.1) && other.2 != own.2);
        let (_, column, _) = set(part).into_iter().find(has_rival)?;
        part.action.take()?;
        Some((place, Stop::Say(say!(grounds.language, "ask-value", property = column.replace('_', " ")))))
    };
    parts.iter_mut().enumerate().filter_map(stop).collect()
}
