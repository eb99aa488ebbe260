//! What an operation takes, read from the marks in its schema.

use abiline_engine::host::{Mark, OperationPlugin};
use serde_json::Value as Json;

use super::{Call, Guide, Step};
use crate::tools::Toolbox;

pub(super) struct Field {
    pub name: &'static str,
    pub schema: &'static Json,
    /// For an array, the mark of its items.
    pub mark: Option<Mark>,
    pub is_required: bool,
}

pub(super) struct Shape {
    pub plugin: &'static OperationPlugin,
    pub fields: Vec<Field>,
}

/// The way in which an operation's parameters are filled in.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    NewType,
    NewProperty,
    /// Values for the entities that a filter finds.
    Bulk,
    /// Values for a new entity of a type.
    Create,
    /// Values for an entity.
    Update,
    /// One stored value.
    StoredValue,
    Other,
}

impl Shape {
    pub fn all(plugins: &[&'static OperationPlugin]) -> Vec<Self> {
        plugins.iter().map(|plugin| Self::of(plugin)).collect()
    }

    /// The first line of the operation's description.
    pub fn summary(&self) -> &'static str {
        self.plugin.description().lines().next().unwrap_or(self.plugin.name)
    }

    /// What a model calls it.
    pub fn label(&self) -> &'static str {
        match self.form() {
            Form::NewType => "CREATE TABLE",
            Form::NewProperty => "ALTER TABLE",
            Form::Create => "INSERT INTO",
            Form::Update | Form::Bulk => "UPDATE",
            Form::StoredValue => "REMOVE",
            Form::Other => self.summary(),
        }
    }

    pub fn has(&self, field: &str) -> bool {
        self.fields.iter().any(|known| known.name == field)
    }

    fn of(plugin: &'static OperationPlugin) -> Self {
        let fields = plugin.schema["properties"].as_object().into_iter().flatten().map(|(name, schema)| Field {
            name,
            schema,
            mark: Mark::of(schema).or(Mark::of(&schema["items"]).filter(|&mark| mark == Mark::PropertyValue)),
            is_required: plugin.schema["required"]
                .as_array()
                .is_some_and(|required| required.iter().any(|other| other == name)),
        });
        Self { plugin, fields: fields.collect() }
    }

    pub fn marked(&self, mark: Mark) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(move |field| field.mark == Some(mark))
    }

    pub fn required(&self, mark: Mark) -> usize {
        self.marked(mark).filter(|field| field.is_required).count()
    }

    pub fn form(&self) -> Form {
        let has = |mark| self.required(mark) > 0;
        match () {
            _ if has(Mark::NewType) => Form::NewType,
            _ if has(Mark::NewProperty) && has(Mark::Type) => Form::NewProperty,
            _ if has(Mark::Filter) && has(Mark::Type) => Form::Bulk,
            _ if has(Mark::PropertyValue) && has(Mark::Entity) => Form::Update,
            _ if has(Mark::PropertyValue) && has(Mark::Type) => Form::Create,
            _ if has(Mark::Value) => Form::StoredValue,
            _ => Form::Other,
        }
    }

    /// Parameters with each value under the first field that has its mark. A null is left out.
    pub fn call(&self, values: impl IntoIterator<Item = (Mark, Json)>) -> Call {
        let mut params = serde_json::Map::new();
        for (mark, value) in values {
            let field = self.marked(mark).find(|field| !params.contains_key(field.name));
            params.extend(field.filter(|_| !value.is_null()).map(|field| (field.name.to_owned(), value)));
        }
        (self.plugin.name, params.into())
    }
}

impl Guide<'_, '_> {
    pub(super) async fn fill(&mut self, shape: &Shape, toolbox: &Toolbox<'_>) -> Step<Vec<Call>> {
        if matches!(shape.form(), Form::NewType | Form::NewProperty) {
            self.facts.keep_entities(|_, _| false);
        }
        let mut calls = match shape.form() {
            Form::NewType => self.define_types(shape, toolbox).await?,
            Form::NewProperty => self.define_properties(shape).await?,
            Form::Bulk => self.change_many(shape).await?,
            Form::Create => self.create(shape, toolbox).await?,
            Form::Update => self.update(shape).await?,
            Form::StoredValue => self.pick_stored_values(shape).await?,
            Form::Other => self.name_entities(shape).await?,
        };
        for (_, params) in calls.iter_mut().filter(|(name, _)| *name == shape.plugin.name) {
            self.fill_remaining(shape, params).await?;
        }
        Ok(calls)
    }
}
