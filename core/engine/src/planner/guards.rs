//! What an installed plugin keeps to itself. Unlike a rule, this also sees a reference that goes with its target, and holds
//! for an undo.

use crate::catalogue::{RELIED_ON, VERSION_OF, marks};
use crate::draft::{Draft, Entry, Origin};
use crate::error::Problem;
use crate::installation::Installation;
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

fn refusal(subject: String, guards: &[String], hint: Option<&str>) -> Problem {
    let names = guards.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(" or ");
    let usual = if guards.len() > 1 { "use one of those" } else { "use that operation" };
    Problem::new(GUARDED, format!("{subject} only by {names}"), hint.unwrap_or(usual))
}

/// The operations that make a guarded type's entities could not give it a value.
fn of_added_demand(entity: &Entity, after: &Draft, lifted: &[&str]) -> Option<Problem> {
    let entity_type = entity.references("_parent").find_map(|id| after.whole_catalogue().get(id))?;
    let definition = entity_type.definitions.iter().find(|own| own.id() == Some(entity.id))?;
    let blocks = definition.mandatory
        && definition.default.is_none()
        && definition.is_writable()
        && !entity_type.guarded_by.is_empty();
    let subject =
        format!("`{}` cannot be mandatory, since an entity of type {} is made", definition.name, entity_type.name);
    (blocks && lifted.is_empty() && marks(entity, RELIED_ON).is_empty())
        .then(|| refusal(subject, &entity_type.guarded_by, Some("leave it optional, or give it a default")))
}

fn of_schema(entity: &Entity, property: &str, lifted: &[&str]) -> Option<Problem> {
    let plugin = marks(entity, RELIED_ON).into_iter().find(|own| !lifted.contains(&own.as_str()))?;
    let is_moved = property == "_parent" && !entity.values("type").is_empty();
    (SHAPE.contains(&property) || is_moved).then(|| {
        let message = format!("The plugin {plugin} relies on `{}` as it is", entity.name().unwrap_or_default());
        Problem::new("relied_on", message, "change only its label, or have an administrator uninstall the plugin first")
    })
}

fn of_entry(
    Entry { row, origin, operations, .. }: &Entry,
    before: &Draft,
    after: &Draft,
    lifted: &[&str],
) -> Option<Problem> {
    let (old, new) = (before.built(row.entity), after.built(row.entity));
    if let Some(problem) = old.as_ref().and_then(|old| of_schema(old, &row.property, lifted)) {
        return Some(problem);
    }
    let is_demand = ["mandatory", "default"].contains(&&*row.property);
    if let Some(problem) = new.as_ref().filter(|_| is_demand).and_then(|own| of_added_demand(own, after, lifted)) {
        return Some(problem);
    }
    let entity_type = after.whole_catalogue().type_of(new.as_ref().or(old.as_ref())?)?;
    let admits = |guards: &[String]| guards.is_empty() || guards.iter().any(|name| operations.contains(name));
    // The guards are those of the first plugin that relies on it.
    let is_lifted = |id: Option<Id>| {
        let first = id.and_then(|id| after.built(id)).and_then(|own| marks(&own, RELIED_ON).into_iter().next());
        first.is_some_and(|own| lifted.contains(&own.as_str()))
    };
    let name = &entity_type.name;
    if old.is_some() != new.is_some() && !entity_type.guarded_by.is_empty() {
        let deed = if new.is_some() { "made" } else { "deleted" };
        return (!admits(&entity_type.guarded_by) && !is_lifted(Some(entity_type.id))).then(|| {
            refusal(
                format!("An entity of type {name} is {deed}"),
                &entity_type.guarded_by,
                new.is_none().then_some("leave it, or undo what has made it"),
            )
        });
    }
    // Whoever has made it owns it, and hiding it from the others would be as good as deleting it.
    let hides = ["_noaccess", "_inheritrights"].contains(&&*row.property) && *origin != Origin::Cascade;
    if hides && old.is_some() && new.is_some() && !admits(&entity_type.guarded_by) && !after.is_administrator() {
        return Some(
            Problem::new(GUARDED, format!("Only an administrator hides an entity of type {name}"), "ask one")
                .forbidden(),
        );
    }
    let definition = entity_type
        .definition(&row.property)
        .filter(|own| new.is_some() && !admits(&own.guarded_by) && !is_lifted(own.id()))?;
    let is_default =
        || definition.default_value(after.now()).ok().flatten().is_some_and(|own| own.says_the_same(&row.value));
    let subject = match origin {
        _ if old.is_none() && (*origin == Origin::Generated || is_default()) => return None,
        Origin::Cascade => format!("It is in `{}` of a {name}, which is changed", row.property),
        _ => format!("`{}` of a {name} is changed", row.property),
    };
    let hint = (*origin == Origin::Cascade).then_some("keep it while it is in use");
    Some(refusal(subject, &definition.guarded_by, hint).on(&row.property))
}

/// Each with its entity.
pub(super) fn trespasses(before: &Draft, after: &Draft) -> Vec<(Id, Problem)> {
    if [before, after].iter().all(|own| own.whole_catalogue().plugins().next().is_none()) {
        return Vec::new();
    }
    // Only installing, upgrading and removing a plugin write its version, and so does their undo.
    let versions: Vec<(Id, &str)> = after
        .journal_since(before)
        .filter_map(|entry| Some((entry.row.entity, entry.row.property.strip_prefix(VERSION_OF)?)))
        .collect();
    let lifted = Vec::from_iter(versions.iter().map(|own| own.1));
    let mut found: Vec<(Id, Problem)> = after
        .journal_since(before)
        .filter_map(|entry| Some((entry.row.entity, of_entry(entry, before, after, &lifted)?)))
        .collect();
    for (database, name) in
        versions.into_iter().filter(|own| after.is_undo() && !Installation::of(own.1).has_its_types(after))
    {
        let message = format!("The types of the plugin {name} have been changed since");
        found.push((database, Problem::new("relied_on", message, "change them back, or install it anew")));
    }
    found.dedup_by(|a, b| a.0 == b.0 && a.1.message == b.1.message);
    found
}
