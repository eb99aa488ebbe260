//! What an operation takes, read from the marks in its schema, and whether a message could mean it.

use abiline_engine::host::{Mark, OperationPlugin};
use serde_json::Value as Json;

use super::{Call, Guide, Step};
use crate::grounding::Literal;
use crate::grounding::lexicon::{PROPERTY_NOUN, TYPE_NOUN};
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
    pub fn of(plugin: &'static OperationPlugin) -> Self {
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
    pub(super) fn is_about_data(&self) -> bool {
        let facts = &self.facts;
        let names_property = facts.data_types().any(|entity_type| !facts.properties(entity_type).is_empty());
        !facts.entities.is_empty()
            || !facts.types.is_empty()
            || names_property
            || facts.has(PROPERTY_NOUN)
            || facts.has(TYPE_NOUN)
    }

    /// Whether the operation has a use for all that the message mentions. One that lacks its entity stays on offer,
    /// so that the answer is a question and not the next best change.
    pub(super) async fn is_feasible(&self, shape: &Shape) -> Step<bool> {
        let facts = &self.facts;
        let subjects = self.subjects().await?;
        let subject = subjects.first().map(|mention| &mention.what[0]);
        let subject_type = subject.and_then(|subject| facts.type_of(subject));
        let has_day = facts.literals.iter().any(|literal| matches!(literal.what, Literal::Day(..)));
        let is_schema_talk = facts.has(PROPERTY_NOUN) && subject.is_none();
        let has_name = self.leftovers(None).iter().any(|phrase| facts.is_marked(phrase) && phrase.start > 0);
        // With a type and nothing that could name one of its entities, no single entity is meant.
        let may_lack_subject = !is_schema_talk && (has_name || facts.types.is_empty() || !self.names_many());
        Ok(match shape.form() {
            Form::NewType => facts.entities.is_empty() && facts.literals.is_empty() && !self.new_names().is_empty(),
            Form::NewProperty => {
                facts.entities.is_empty()
                    && !has_day
                    && (is_schema_talk || !facts.types.is_empty() && !self.new_names().is_empty())
            }
            Form::Bulk => {
                self.names_many()
                    && !is_schema_talk
                    && facts
                        .types
                        .iter()
                        .any(|mention| self.clues(mention.what, false).len() + usize::from(has_name) >= 2)
            }
            Form::Create => !is_schema_talk && !self.creatable().await?.is_empty(),
            Form::Update => match subject {
                Some(subject) => self.says_something_new(subject),
                None => may_lack_subject && self.is_about_data() || !facts.literals.is_empty(),
            },
            Form::StoredValue => match subject {
                Some(subject) => !self.stored_values(subject).is_empty(),
                None => may_lack_subject && facts.literals.is_empty() && self.is_about_data(),
            },
            Form::Other => {
                let (wanted, takes_more) =
                    (shape.required(Mark::Entity), shape.fields.iter().any(|field| field.mark != Some(Mark::Entity)));
                let has_values = subject_type
                    .is_some_and(|t| !facts.properties(t).is_empty() || !facts.choices(t).is_empty())
                    || !facts.literals.is_empty();
                let others = self.bystanders(&subjects).len();
                let has_entities = match (wanted, subject) {
                    (0, _) => true,
                    (1, None) => may_lack_subject,
                    (_, None) => false,
                    (_, Some(_)) => subjects.len() + others >= wanted && (takes_more || others < wanted),
                };
                has_entities && (takes_more || !has_values)
            }
        })
    }

    pub(super) async fn fill(&mut self, shape: &Shape, toolbox: &Toolbox<'_>) -> Step<Vec<Call>> {
        let mut calls = match shape.form() {
            Form::NewType => self.define_types(shape, toolbox).await?,
            Form::NewProperty => self.define_properties(shape).await?,
            Form::Bulk => self.change_many(shape).await?,
            Form::Create => self.create(shape).await?,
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
