//! The formulas and reference queries that name a type or a property, and how they read once it has another name.

use super::{Catalogue, Definition, EntityType};
use crate::formula::Formula;
use crate::model::Id;

/// A type, or one of its properties.
#[derive(Debug, Clone, Copy)]
pub struct Named<'a> {
    pub entity_type: &'a str,
    pub property: Option<&'a str>,
}

/// One setting of a definition, as it must become.
pub(crate) struct Mention {
    pub definition: Id,
    pub setting: &'static str,
    pub renamed: String,
}

impl Catalogue {
    pub(crate) fn mentions(&self, old: Named<'_>, new: &str) -> Vec<Mention> {
        let mut mentions = Vec::new();
        for (owner, definition) in self.types().flat_map(|owner| owner.definitions.iter().map(move |own| (owner, own)))
        {
            let formula = definition
                .formula
                .as_ref()
                .map(|source| ("formula", source, self.renamed_formula(owner, source, old, new)));
            let query = definition
                .reference_query
                .as_ref()
                .map(|source| ("reference_query", source, renamed_query(definition, source, old, new)));
            let changed = formula.into_iter().chain(query).filter(|(_, source, renamed)| *source != renamed);
            mentions.extend(
                changed.filter_map(|(setting, _, renamed)| {
                    Some(Mention { definition: definition.id()?, setting, renamed })
                }),
            );
        }
        mentions
    }

    /// Whether a formula reads this property of whichever type has it, with `*`. That cannot follow one type's renaming.
    pub(crate) fn is_read_from_any_type(&self, named: Named<'_>) -> bool {
        let is_read = std::cell::Cell::new(false);
        for owner in self.types() {
            for source in owner.definitions.iter().filter_map(|own| own.formula.as_ref()) {
                Formula::with_fields(source, |parts| {
                    if let [relation, entity_type, read] = parts
                        && (entity_type.as_str(), Some(read.as_str())) == ("*", named.property)
                        && owner.definition(relation).and_then(Definition::target_type).is_none()
                    {
                        is_read.set(true);
                    }
                });
            }
        }
        is_read.get()
    }

    fn renamed_formula(&self, owner: &EntityType, source: &str, old: Named<'_>, new: &str) -> String {
        let rename = |part: &mut String, name: &str| {
            if part == name {
                new.clone_into(part);
            }
        };
        Formula::with_fields(source, |parts| match (parts, old.property) {
            ([_, entity_type, _], None) => rename(entity_type, old.entity_type),
            ([own], Some(property)) if owner.name == old.entity_type => rename(own, property),
            ([relation, entity_type, read], Some(property)) => {
                // `*` stands for this type if the reference is limited to it, or if no other has such a property.
                let is_only = || match owner.definition(relation).and_then(Definition::target_type) {
                    Some(target) => target == old.entity_type,
                    None => {
                        self.types().all(|other| other.name == old.entity_type || other.definition(property).is_none())
                    }
                };
                if entity_type == old.entity_type || entity_type == "*" && is_only() {
                    rename(read, property);
                }
                if owner.name == old.entity_type {
                    rename(relation, property);
                }
            }
            _ => {}
        })
    }
}

fn renamed_query(definition: &Definition, source: &str, old: Named<'_>, new: &str) -> String {
    let is_on_type = definition.target_type().as_deref() == Some(old.entity_type);
    let path = |path: &str| {
        let (sign, unsigned) = path.split_at(usize::from(path.starts_with('-')));
        let rest = old
            .property
            .and_then(|property| unsigned.strip_prefix(property))
            .filter(|rest| rest.is_empty() || rest.starts_with('.'));
        rest.filter(|_| is_on_type).map_or_else(|| path.to_owned(), |rest| format!("{sign}{new}{rest}"))
    };
    let each = |list: &str, change: &dyn Fn(&str) -> String| list.split(',').map(change).collect::<Vec<_>>().join(",");
    let pair = |pair: &str| match pair.split_once('=') {
        Some((key, names)) if key.starts_with("_type.string") && old.property.is_none() => {
            format!("{key}={}", each(names, &|name| if name == old.entity_type { new } else { name }.to_owned()))
        }
        Some((key @ ("sort" | "props"), paths)) => format!("{key}={}", each(paths, &path)),
        Some((key, value)) if key.contains('.') => format!("{}={value}", path(key)),
        _ => pair.to_owned(),
    };
    source.split('&').map(pair).collect::<Vec<_>>().join("&")
}
