//! Compiling a message's statements so that a request is proposed whole or not at all.

use abiline_engine::internal::{OperationPlugin, Proposed};
use abiline_engine::{Error, View, say};
use abiline_sql::{Change, Compiled, Compiler, Literal, Schema, Way, outline};
use serde_json::Value as Json;

use super::ground::{Grounded, Grounds, ask_which};
use super::written::uses_last_row;
use crate::stop::{Step, Stop};
use crate::tools::Toolbox;

pub(super) enum Action {
    Change(Box<Grounded>),
    Call(&'static OperationPlugin, Json),
}

/// One statement of the model's.
pub(super) struct Part {
    pub text: String,
    /// Nothing if it could not be read.
    pub written: Option<Change>,
    /// Nothing if it has failed before it came to be compiled.
    pub action: Option<Action>,
}

#[derive(Default)]
pub(super) struct Compilation {
    pub operations: Vec<Proposed>,
    /// The places of the parts that have failed, each with why.
    pub stops: Vec<(usize, Stop)>,
    /// Whether a part that was sound has been left out with one that was not.
    pub has_held_back: bool,
    /// The places of the parts that it has.
    pub proposed: Vec<usize>,
    pub remarks: Vec<String>,
    /// The entities that the statements have matched.
    pub matched: Vec<View>,
}

/// Changes of different entities are independent. Making or deleting one is not, of what is done in a linked table,
/// and an entity that is deleted may be meant to give way to one that is made.
fn belong_together(one: &Part, other: &Part, schema: &Schema) -> bool {
    let is_tied = uses_last_row(&one.text) || uses_last_row(&other.text);
    let (Some(one), Some(other)) = (&one.written, &other.written) else { return true };
    let names = |change: &Change| {
        let picking = change.selection().into_iter().flat_map(|rows| rows.query.literals().into_iter().skip(1));
        let given = change
            .assignments()
            .into_iter()
            .filter(|each| each.column == "name")
            .filter_map(|each| each.value.literal());
        picking.chain(given).collect::<Vec<Literal>>()
    };
    let place = |change: &Change| schema.tables.iter().position(|own| own.name.eq_ignore_ascii_case(change.table()));
    match (one, other, place(one).zip(place(other))) {
        (Change::Alter { .. }, ..) | (_, Change::Alter { .. }, _) | (.., None) => true,
        (Change::Insert { .. }, ..) | (_, Change::Insert { .. }, _) if is_tied => true,
        (Change::Insert { .. }, Change::Delete(_), Some((first, second)))
        | (Change::Delete(_), Change::Insert { .. }, Some((first, second)))
            if first == second =>
        {
            true
        }
        (.., Some((first, second))) if first == second => names(one).iter().any(|name| names(other).contains(name)),
        (Change::Update { .. }, Change::Update { .. }, _) => false,
        (.., Some((first, second))) => schema.steps(first).iter().any(|(_, to)| to.0 == second),
    }
}

pub(super) fn names_of(entities: &[View]) -> impl Iterator<Item = String> {
    // Namesakes are told apart by the first value in which they differ.
    let first = |entity: &View, property: &str| {
        entity.values(property).iter().find(|own| !own.carries_roles()).map(ToString::to_string)
    };
    entities.iter().map(move |entity| {
        let mut properties =
            entity.properties().map(|(name, _)| name).filter(|name| !name.starts_with('_') || *name == "_parent");
        let differs = properties.find(|name| entities.iter().any(|other| first(other, name) != first(entity, name)));
        let has_namesake = entities.iter().any(|other| other.id() != entity.id() && other.name() == entity.name());
        let detail = differs
            .and_then(|name| first(entity, name))
            .filter(|_| has_namesake)
            .map(|value| format!(" ({value:.40})"));
        format!("\"{:.60}\"{}", entity.name(), detail.unwrap_or_default())
    })
}

pub(super) fn refusal(error: Error, grounds: &Grounds<'_>) -> Stop {
    if error.is_storage() { error.into() } else { Stop::Say(say!(grounds.language, "refused", cause = error)) }
}

/// Refuses a statement that has reached other rows than it names, or has changed none. Returns a remark on its reach.
fn review(own: &Grounded, Compiled { matched, changed }: &Compiled, grounds: &Grounds<'_>) -> Step<Option<String>> {
    let (language, Some(rows)) = (grounds.language, own.change.selection()) else { return Ok(None) };
    let conditions = outline(&rows.query, &grounds.schema, language);
    let reach = conditions
        .and_then(|all| Some(all.split_once("\n- ")?.1.replace("\n- ", "; ")))
        .unwrap_or_else(|| rows.query.to_string());
    if matched.is_empty() {
        return Err(grounds.give_up(say!(language, "cause-no-rows", rows = reach)));
    }
    // A condition that takes in an entity which the message names may be wider than the message.
    let is_named = |entity: &View| grounds.hints.entities.iter().any(|(_, name)| *name == entity.name());
    let is_wider = own.named == 0 && own.is_destructive() && matched.len() > 1 && matched.iter().any(is_named);
    if is_wider || own.named > 0 && matched.len() > own.named {
        return Err(ask_which(grounds, names_of(matched)));
    }
    match own.change.assignments().into_iter().find(|each| each.value.literal().is_none()) {
        Some(computed) if *changed == 0 => Err(Stop::Say(say!(language, "ask-value", property = computed.column))),
        None if *changed == 0 => {
            let names = names_of(matched).take(8).collect::<Vec<_>>().join(", ");
            let removes = own.change.assignments().iter().any(|each| each.way == Way::Remove);
            Ok(Some(say!(language, if removes { "nothing-to-remove" } else { "unchanged" }, names = names)))
        }
        _ => Ok((own.named == 0).then(|| say!(language, "bulk-reach", count = matched.len(), rows = reach))),
    }
}

async fn add(compiler: &mut Compiler<'_>, action: &Action, grounds: &Grounds<'_>, all: &mut Compilation) -> Step<()> {
    let own = match action {
        Action::Call(plugin, params) => {
            return compiler.call(plugin, params.clone()).await.map_err(|error| refusal(error, grounds));
        }
        Action::Change(own) => own,
    };
    let compiled =
        compiler.add(own.change.clone(), Some(&grounds.schema)).await.map_err(|error| refusal(error, grounds))?;
    all.remarks.extend(review(own, &compiled, grounds)?.into_iter().chain(own.remarks.clone()));
    all.matched.extend(compiled.matched.into_iter().take(8));
    Ok(())
}

/// The `earlier` operations stand first. No model is asked, since all is read from one snapshot.
pub(super) async fn compile(
    parts: &[Part],
    earlier: &[Proposed],
    grounds: &Grounds<'_>,
    toolbox: &Toolbox<'_>,
) -> Step<Compilation> {
    let (reader, offered) = (toolbox.workspace.reader().await?, toolbox.offered());
    let mut failed: Vec<usize> = (0..parts.len()).filter(|&place| parts[place].action.is_none()).collect();
    let mut stops = Vec::new();
    loop {
        let mut out = failed.clone();
        let mut next = 0;
        while let Some(&known) = out.get(next) {
            let belongs =
                |place: &usize| !out.contains(place) && belong_together(&parts[known], &parts[*place], &grounds.schema);
            out.extend((0..parts.len()).filter(belongs).collect::<Vec<_>>());
            next += 1;
        }
        let mut compiler = Compiler::open(&reader, toolbox.sql(), &offered, earlier).await?;
        let (mut all, known) =
            (Compilation { has_held_back: out.len() > failed.len(), ..Compilation::default() }, failed.len());
        for (place, action) in parts.iter().enumerate().filter_map(|(place, own)| Some((place, own.action.as_ref()?))) {
            // What follows from a failure of this round would only repeat it.
            if out.contains(&place)
                || failed[known..].iter().any(|&own| belong_together(&parts[own], &parts[place], &grounds.schema))
            {
                continue;
            }
            match add(&mut compiler, action, grounds, &mut all).await {
                Ok(()) => all.proposed.push(place),
                Err(failure @ Stop::Failed(_)) => return Err(failure),
                Err(stop) => {
                    failed.push(place);
                    stops.push((place, stop));
                }
            }
        }
        if failed.len() == known {
            let operations = compiler.finish().await.map_err(|error| refusal(error, grounds))?;
            return Ok(Compilation { operations, stops, ..all });
        }
    }
}
