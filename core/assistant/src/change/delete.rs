//! `DELETE`, and the questions that tell a deletion from the removal of a value.

use abiline_engine::View;
use abiline_llm::PromptMessage;
use abiline_sql::{Column, Place, is_variant, words};
use serde_json::json;

use super::rows::Found;
use super::{Call, MAX_CHOICES, Verb};
use crate::check::Finding;
use crate::dialogue::pair;
use crate::sql::Select;
use crate::stop::Step;
use crate::work::Work;

const REMOVALS: [(&str, &str); 2] = [
    (
        "Dracula war doppelt, weg damit |  | What is to be removed: its author, its price, the whole book or none?",
        "the whole book",
    ),
    ("Quita el móvil de Lise Roy |  | What is to be removed: its phone, its city, the whole vet or none?", "its phone"),
];
const TRANSLATION: (&str, &str) =
    ("Quita el móvil de Lise Roy |  | Say that in English.", "Remove Lise Roy's mobile number");

impl Work<'_, '_> {
    /// Which part of a row the message asks to remove, as the model sees it. The key stands for the whole row.
    pub(super) async fn part_removed(&mut self, table: usize) -> Step<Option<Place>> {
        let is_part = |&place: &Place| {
            place.0 == table && self.schema.column(place).is_writable && self.schema.column(place).name != "name"
        };
        let parts: Vec<Place> = self.schema.places().filter(is_part).take(MAX_CHOICES).collect();
        let names =
            parts.iter().map(|&place| format!("its {}", self.schema.column(place).name.trim_end_matches("_id")));
        let names: Vec<String> = names.chain([format!("the whole {}", self.schema.tables[table].name)]).collect();
        Ok(self.what_is_removed(&names).await?.map(|picked| parts.get(picked).copied().unwrap_or((table, 0))))
    }

    pub(super) async fn what_is_removed(&mut self, names: &[String]) -> Step<Option<usize>> {
        self.pick(&REMOVALS, "What is to be removed", names).await
    }

    pub(super) async fn delete(&mut self, rows: Select) -> Step<Vec<Call>> {
        let (operation, found) = (self.operation(Verb::Delete)?, self.find_rows(rows).await?);
        // Nobody changes an entity in order to delete it. The model has tried to take its old value away.
        if found.rows.iter().all(|(entity, _)| self.is_changed(entity)) {
            return Ok(Vec::new());
        }
        self.confirm_reach(&found).await?;
        match self.part_removed(found.table).await? {
            Some((_, 0)) => {}
            part => {
                let column = part.map(|place| self.schema.column(place).name.clone());
                return Err(Finding::UnsureDeletion(found.names(), column).into());
            }
        }
        if found.reach.is_none() && self.names_a_value(&found).await? {
            return Err(self.give_up(Finding::UnsureDeletion(found.names(), None).cause(self.language())));
        }
        Ok(found.rows.iter().map(|(entity, _)| (operation, json!({"_id": entity.id()}))).collect())
    }

    /// Whether the message names a value that the entity has, which may be all that is to go. Names of columns are
    /// mostly English, so it is read in English too.
    async fn names_a_value(&mut self, found: &Found) -> Step<bool> {
        let mut messages = Vec::from(pair(TRANSLATION));
        messages.push(PromptMessage::User(format!("{}\n\nSay that in English.", self.asked.message)));
        let english = self.dialogue.continue_from(&messages, &json!({"type": "string"}), 120).await?;
        let mut said = words(&format!("{} {}", self.asked.message, english.as_str().unwrap_or_default()));
        let table = &self.schema.tables[found.table];
        let own = words(&format!("{} {} {}", found.names(), table.name, table.aliases.join(" ")));
        said.retain(|word| !own.contains(word));
        let is_said = |name: &String| {
            let parts: Vec<String> = words(name).into_iter().filter(|word| !own.contains(word)).collect();
            let has = |word: &String| said.iter().any(|each| each == word || each.len() > 3 && is_variant(each, word));
            !parts.is_empty() && parts.iter().all(has)
        };
        let is_meant = |entity: &View, column: &Column| {
            column.is_writable
                && column.name != "name"
                && column.target().is_none()
                && !entity.values(&column.property).is_empty()
                && column.aliases.iter().chain([&column.name]).any(is_said)
        };
        Ok(found.rows.iter().any(|(entity, _)| table.columns.iter().any(|column| is_meant(entity, column))))
    }
}
