//! The types that a plugin declares.

use super::Words;
use crate::catalogue::Kind;

/// A type as a [plugin](super::Plugin) needs it.
#[derive(Debug, Clone)]
#[must_use]
pub struct TypeSpec {
    pub(crate) name: &'static str,
    pub(crate) label: Words,
    pub(crate) plural: Option<Words>,
    pub(crate) properties: Vec<PropertySpec>,
    pub(crate) guards: Vec<&'static str>,
}

impl TypeSpec {
    /// Its entities are shown and found by the property `name`, so declare one.
    pub fn new(name: &'static str, label: impl Into<Words>) -> Self {
        Self { name, label: label.into(), plural: None, properties: Vec::new(), guards: Vec::new() }
    }

    pub fn plural(self, label: impl Into<Words>) -> Self {
        Self { plural: Some(label.into()), ..self }
    }

    /// Only these operations make and delete its entities. Only they write its properties too, apart from those that are
    /// [`open`](PropertySpec::open) or are [guarded by others](PropertySpec::guarded_by).
    pub fn guarded_by(self, operations: impl IntoIterator<Item = &'static str>) -> Self {
        Self { guards: Vec::from_iter(operations), ..self }
    }

    pub fn with(mut self, property: PropertySpec) -> Self {
        self.properties.push(property);
        self
    }

    /// The operations that may write one of its properties. With none, any may.
    pub(crate) fn guards_of<'a>(&'a self, property: &'a PropertySpec) -> &'a [&'static str] {
        property.guards.as_ref().unwrap_or(&self.guards)
    }
}

/// A property as a plugin needs it.
#[derive(Debug, Clone)]
#[must_use]
pub struct PropertySpec {
    pub(crate) name: &'static str,
    pub(crate) kind: Kind,
    pub(crate) label: Words,
    pub(crate) flags: Vec<&'static str>,
    pub(crate) target: Option<&'static str>,
    pub(crate) allowed: Vec<&'static str>,
    pub(crate) formula: Option<&'static str>,
    pub(crate) default: Option<&'static str>,
    pub(crate) decimals: Option<u8>,
    pub(crate) former_names: Vec<&'static str>,
    pub(crate) guards: Option<Vec<&'static str>>,
}

impl PropertySpec {
    pub fn new(name: &'static str, kind: Kind, label: impl Into<Words>) -> Self {
        let (flags, allowed, former_names) = Default::default();
        let (target, formula, default, decimals, guards) = Default::default();
        Self {
            name,
            kind,
            label: label.into(),
            flags,
            target,
            allowed,
            formula,
            default,
            decimals,
            former_names,
            guards,
        }
    }

    /// A reference to an entity of the type `target`.
    pub fn reference(name: &'static str, target: &'static str, label: impl Into<Words>) -> Self {
        Self { target: Some(target), ..Self::new(name, Kind::Reference, label) }
    }

    fn flagged(mut self, flag: &'static str) -> Self {
        self.flags.push(flag);
        self
    }

    pub fn mandatory(self) -> Self {
        self.flagged("mandatory")
    }

    pub fn unique(self) -> Self {
        self.flagged("unique")
    }

    /// It holds several values.
    pub fn list(self) -> Self {
        self.flagged("list")
    }

    /// Its words can be searched. Those of `name` always can.
    pub fn searchable(self) -> Self {
        self.flagged("search")
    }

    /// Makes filters on it quick in a large type.
    pub fn indexed(self) -> Self {
        self.flagged("index")
    }

    /// The only values that it may have.
    pub fn allowing(self, values: impl IntoIterator<Item = &'static str>) -> Self {
        Self { allowed: Vec::from_iter(values), ..self }
    }

    /// In postfix, such as `price quantity MULTIPLY`.
    pub fn formula(self, formula: &'static str) -> Self {
        Self { formula: Some(formula), ..self }
    }

    /// What a new entity gets, even if the property is guarded. For a date it may be an offset, such as `+14d`.
    /// For a counter it is the first value.
    pub fn default(self, value: &'static str) -> Self {
        Self { default: Some(value), ..self }
    }

    /// How many decimals it is shown with.
    pub fn decimals(self, count: u8) -> Self {
        Self { decimals: Some(count), ..self }
    }

    /// Its name in an earlier version. An upgrade renames it, with its values.
    pub fn formerly(mut self, name: &'static str) -> Self {
        self.former_names.push(name);
        self
    }

    /// Only these operations write it. One that guards its type may also give it to a new entity.
    pub fn guarded_by(self, operations: impl IntoIterator<Item = &'static str>) -> Self {
        Self { guards: Some(Vec::from_iter(operations)), ..self }
    }

    /// It can be edited by hand, though its type is guarded.
    pub fn open(self) -> Self {
        self.guarded_by([])
    }
}
