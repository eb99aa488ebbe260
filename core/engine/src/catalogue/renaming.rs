//! The names that differ between two catalogues, for the SQL that has the old ones.

use std::collections::HashMap;

use super::Catalogue;

pub struct Renaming<'a> {
    pub old: &'a Catalogue,
    pub new: &'a Catalogue,
    types: HashMap<&'a str, &'a str>,
    /// By the old names of the type and the property.
    properties: HashMap<(&'a str, &'a str), &'a str>,
}

/// Gives a query, or with a type's old name an expression on that type, with the new names. Nothing if it cannot. The
/// engine reads no SQL, so the crate that does registers this.
pub struct Renamer(pub fn(&Renaming<'_>, &str, Option<&str>) -> Option<String>);

inventory::collect!(Renamer);

/// Whatever may be a name in it.
pub fn sql_words(sql: &str) -> impl Iterator<Item = &str> {
    sql.split(|c: char| !c.is_alphanumeric() && c != '_')
}

impl<'a> Renaming<'a> {
    /// Nothing if no name differs.
    pub(crate) fn between(old: &'a Catalogue, new: &'a Catalogue) -> Option<Self> {
        if std::ptr::eq(old, new) {
            return None;
        }
        let (mut types, mut properties) = (HashMap::new(), HashMap::new());
        for (before, after) in new.changed_since(old).filter_map(|after| Some((old.get(after.id)?, after))) {
            types.extend((before.name != after.name).then_some((before.name.as_str(), after.name.as_str())));
            for was in before.definitions.iter().filter(|own| own.id().is_some()) {
                let now = after.definitions.iter().find(|now| now.id() == was.id() && now.name != was.name);
                properties.extend(now.map(|now| ((before.name.as_str(), was.name.as_str()), now.name.as_str())));
            }
        }
        (types.len() + properties.len() > 0).then_some(Self { old, new, types, properties })
    }

    pub fn of_type(&self, name: &str) -> Option<&'a str> {
        self.types.get(name).copied()
    }

    pub fn of_property(&self, type_name: &str, name: &str) -> Option<&'a str> {
        self.properties.iter().find(|(old, _)| **old == (type_name, name)).map(|(_, new)| *new)
    }

    /// Whether a property has come to have this name.
    pub fn is_new_name(&self, name: &str) -> bool {
        self.properties.values().any(|new| new.eq_ignore_ascii_case(name))
    }

    pub(crate) fn apply(&self, sql: &str, of_type: Option<&str>) -> Option<String> {
        let has = |name: &&str| sql_words(sql).chain(of_type).any(|word| word.eq_ignore_ascii_case(name));
        let names_property =
            |((entity_type, old), new): (&(&str, &str), &&str)| has(entity_type) && (has(old) || has(new));
        if !self.types.keys().any(has) && !self.properties.iter().any(names_property) {
            return Some(sql.to_owned());
        }
        inventory::iter::<Renamer>.into_iter().next().and_then(|renamer| renamer.0(self, sql, of_type))
    }
}
