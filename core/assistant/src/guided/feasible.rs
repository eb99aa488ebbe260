//! What a message could mean. A thing is on offer only if it has a use for all that the message mentions, so that the
//! model's mistakes are among the plausible ones.

use super::primer::CHAT;
use super::shape::{Form, Shape};
use super::subject::Named;
use super::{Guide, Step};
use crate::grounding::Literal;
use crate::grounding::lexicon::{ALL, AUXILIARY, COMMAND, Class, PROPERTY_NOUN, TELLING, TYPE_NOUN};
use crate::tools::Toolbox;
use abiline_engine::host::Mark;

impl<'d> Guide<'_, 'd> {
    /// The operations that are on offer, and all that the model may answer.
    pub(super) async fn possibilities(&self, toolbox: &Toolbox<'_>) -> Step<(Vec<&'d Shape>, Vec<&'static str>)> {
        let (facts, mut feasible) = (&self.facts, Vec::new());
        let subjects = self.subjects().await?;
        // A question gets no proposal, whatever a model would make of it.
        for shape in self.shapes.iter().filter(|shape| toolbox.offers(shape.plugin) && !facts.is_question()) {
            if self.is_feasible(shape, &subjects).await? {
                feasible.push(shape);
            }
        }
        feasible.sort_by_key(|shape| shape.label());
        let mut labels: Vec<&str> = feasible.iter().map(|shape| shape.label()).collect();
        let brings_value = !facts.has(TELLING)
            && feasible.iter().any(|shape| shape.form() == Form::Update)
            && subjects.first().is_some_and(|subject| self.brings_value(&subject.what[0]));
        let relates_two =
            feasible.iter().any(|shape| shape.required(Mark::Entity) > 1) && !facts.has(TELLING) && !self.names_many();
        let brings_value = brings_value || relates_two && facts.has(AUXILIARY);
        let is_order = facts.has(COMMAND) || facts.has(PROPERTY_NOUN) || self.has_plain_value();
        let is_order =
            is_order || facts.has(TELLING) || facts.has(ALL) && feasible.iter().any(|shape| shape.form() == Form::Bulk);
        let is_about_data = self.is_about_data() || self.names_vocabulary();
        if facts.is_prohibition() {
            return Ok((feasible, vec![CHAT]));
        }
        let is_meant = is_about_data && (is_order || feasible.is_empty())
            || !facts.entities.is_empty()
                && subjects.first().is_some_and(|subject| self.names_part_of(&subject.what[0]));
        labels.extend((!brings_value && !is_meant || labels.is_empty()).then_some(CHAT));
        Ok((feasible, labels))
    }

    fn is_about_data(&self) -> bool {
        let facts = &self.facts;
        !facts.entities.is_empty()
            || !facts.types.is_empty()
            || !facts.literals.is_empty()
            || facts.data_types().any(|entity_type| facts.spans_of_parts(entity_type).next().is_some())
            || facts.has(PROPERTY_NOUN)
            || facts.has(TYPE_NOUN)
    }

    /// Whether there is a number, a day or an address that nothing is compared with.
    fn has_plain_value(&self) -> bool {
        let mut literals = self.facts.literals.iter();
        literals.any(|m| !matches!(m.what, Literal::Period(..)) && self.facts.comparison(&m.span).is_none())
    }

    /// One that lacks its entity stays on offer, so that the answer is a question and not the next best change.
    async fn is_feasible(&self, shape: &Shape, subjects: &[Named]) -> Step<bool> {
        let facts = &self.facts;
        let subject = subjects.first().map(|mention| &mention.what[0]);
        let names_entity = facts.entities.iter().any(|mention| !facts.is_weak(mention));
        let has_day = facts.literals.iter().any(|literal| matches!(literal.what, Literal::Day(..)));
        let is_schema_talk =
            (facts.has(PROPERTY_NOUN) || facts.has(TYPE_NOUN) && !self.has_name(None)) && !names_entity;
        let is_bulk = !is_schema_talk && !self.names_metric() && self.bulk_type().is_some();
        let is_for_all = is_bulk && facts.has(ALL);
        // With a type in the plural and nothing that could name one of its entities, no single entity is meant.
        let is_introduced = facts.types.iter().any(|m| facts.follows(m.span.start, 2, Class("as", "")));
        let may_lack_subject = !is_schema_talk
            && !is_introduced
            && (self.has_name(None)
                || facts.has(COMMAND) && !self.names_many()
                || self.has_plain_value() && facts.types.is_empty());
        Ok(match shape.form() {
            // A bare phrase asks to see something.
            Form::NewType | Form::NewProperty
                if !is_schema_talk
                    && ![COMMAND, AUXILIARY, Class("let", "")].into_iter().any(|class| facts.has(class)) =>
            {
                false
            }
            Form::NewType => {
                !(names_entity || subject.is_some() && facts.has(Class("it", "")) && !is_schema_talk)
                    && facts.literals.is_empty()
                    && self.may_name_type()
            }
            Form::NewProperty => !names_entity && !has_day && !is_for_all && self.may_name_property(),
            Form::Bulk => is_bulk,
            _ if is_for_all || is_schema_talk => false,
            Form::Create => !self.creatable().await?.is_empty(),
            Form::Update => match subject {
                Some(subject) => {
                    self.brings_value(subject)
                        || self.lacks_value(subject)
                        || self.known_value(subject).await?.is_some()
                }
                None => may_lack_subject && self.is_about_data(),
            },
            Form::StoredValue => match subject {
                Some(subject) => !self.stored_values(subject).is_empty(),
                None => may_lack_subject && facts.literals.is_empty() && self.is_about_data(),
            },
            Form::Other => {
                let wanted = shape.required(Mark::Entity);
                let takes_more = shape.fields.iter().any(|field| field.mark != Some(Mark::Entity));
                let names_part = subject.is_some_and(|subject| self.names_part_of(subject));
                let others =
                    self.bystanders(subjects).iter().filter(|other| wanted > 1 || !facts.is_weak(other)).count();
                let has_values = names_part
                    || subject.is_some_and(|subject| self.added_item(subject).is_some())
                    || self.has_plain_value() && !has_day
                    || subject.is_some_and(|subject| wanted == 1 && !self.stored_values(subject).is_empty());
                let has_entities = match (wanted, subject) {
                    (0, _) => true,
                    (1, None) => may_lack_subject,
                    (_, None) => false,
                    (1, Some(_)) => takes_more || others == 0,
                    (_, Some(_)) => others + 1 >= wanted && (takes_more || others < wanted),
                };
                let has_number = |field: &super::shape::Field| {
                    let is_number = matches!(field.schema["type"].as_str(), Some("number" | "integer"));
                    !field.is_required || !is_number || self.has_plain_value() || !names_part
                };
                // Without an order, only a place of the usual kind is taken for a new parent.
                let is_place =
                    match (subject.and_then(|subject| facts.type_of(subject)), self.bystanders(subjects).first()) {
                        (Some(own), Some(other)) if shape.has("parent") && !facts.has(COMMAND) => {
                            self.may_go_under(own, &other.what[0]).await?
                        }
                        _ => true,
                    };
                is_place && has_entities && (takes_more || !has_values) && shape.fields.iter().all(has_number)
            }
        })
    }
}
