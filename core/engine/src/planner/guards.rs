//! What an installed plugin keeps to itself. Unlike a rule, this also sees a reference that goes with its target, and holds
//! for an undo.

use crate::catalogue::{RELIED_ON, VERSION_OF, marks};
use crate::draft::{Draft, Entry, Origin};
use crate::error::Problem;
use crate::model::{Entity, Id};

pub const GUARDED: &str = "guarded";
/// Of a type or a definition. Its labels, its order and its sharing are free.
const SHAPE: [&str; 12] = [
    "name",
    "type",
    "list",
    "multilingual",
    "mandatory",
    "unique",
    "readonly",
    "formula",
    "default",
    "reference_query",
    "set",
    "_deleted",
];

fn refusal(subject: String, guards: &[String]) -> Problem {
    let names = guards.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(" or ");
    Problem::new(
        GUARDED,
        format!("{subject} only by {names}"),
        if guards.len() > 1 { "use one of those" } else { "use that operation" },
    )
}

fn of_schema(entity: &Entity, property: &str) -> Option<Problem> {
    let plugin = marks(entity, RELIED_ON).into_iter().next()?;
    let is_moved = property == "_parent" && !entity.values("type").is_empty();
    (SHAPE.contains(&property) || is_moved).then(|| {
        let message = format!("The plugin {plugin} relies on `{}` as it is", entity.name().unwrap_or_default());
        Problem::new("relied_on", message, "change only its label, or have an administrator uninstall the plugin first")
    })
}

fn of_entry(Entry { row, origin, operations, .. }: &Entry, before: &Draft, after: &Draft) -> Option<Problem> {
    let (old, new) = (before.built(row.entity), after.built(row.entity));
    if let Some(problem) = old.as_ref().and_then(|old| of_schema(old, &row.property)) {
        return Some(problem);
    }
    let entity_type = after.whole_catalogue().type_of(new.as_ref().or(old.as_ref())?)?;
    let admits = |guards: &[String]| guards.is_empty() || guards.iter().any(|name| operations.contains(name));
    let name = &entity_type.name;
    if old.is_some() != new.is_some() && !entity_type.guarded_by.is_empty() {
        let deed = if new.is_some() { "made" } else { "deleted" };
        return (!admits(&entity_type.guarded_by))
            .then(|| refusal(format!("An entity of type {name} is {deed}"), &entity_type.guarded_by));
    }
    let definition = entity_type.definition(&row.property).filter(|own| new.is_some() && !admits(&own.guarded_by))?;
    let is_default =
        || definition.default_value(after.now()).ok().flatten().is_some_and(|own| own.says_the_same(&row.value));
    let subject = match origin {
        _ if old.is_none() && (*origin == Origin::Generated || is_default()) => return None,
        Origin::Cascade => format!("It is in `{}` of a {name}, which is changed", row.property),
        _ => format!("`{}` of a {name} is changed", row.property),
    };
    Some(refusal(subject, &definition.guarded_by).on(&row.property))
}

/// Each with its entity.
pub(super) fn trespasses(before: &Draft, after: &Draft) -> Vec<(Id, Problem)> {
    let has_plugins = before.whole_catalogue().plugins().next().is_some();
    // Only installing, upgrading and removing a plugin write that property, and so does their undo.
    if !has_plugins || after.journal_since(before).any(|entry| entry.row.property.starts_with(VERSION_OF)) {
        return Vec::new();
    }
    let mut found: Vec<(Id, Problem)> = after
        .journal_since(before)
        .filter_map(|entry| Some((entry.row.entity, of_entry(entry, before, after)?)))
        .collect();
    found.dedup_by(|a, b| a.0 == b.0 && a.1.message == b.1.message);
    found
}
