use abiline_engine::{
    Draft, Error, Example, Id, NewEntity, Operation, PropertyValue, Result, TypeName, Words, async_trait, json,
    register_operation,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::sentences::say;

/// Add a new record
///
/// Creates an entity of an existing type. Defaults, counters and formulas are filled in by the server.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-abiline-sql" = "insert"))]
struct CreateEntity {
    #[serde(rename = "type")]
    entity_type: TypeName,
    /// The entity to put it under, whose rights and sharing it takes.
    parent: Option<Id>,
    #[schemars(length(max = 100))]
    properties: Vec<PropertyValue>,
}

pub(super) fn new_entity(entity_type: &str, parent: Option<Id>, properties: &[PropertyValue]) -> Result<NewEntity> {
    let mut entity = NewEntity::new(entity_type).under(parent);
    for given in properties {
        if given.replaces().is_some() {
            return Err(Error::invalid(format!(
                "`{}` has a valueId, but a new entity has nothing to replace",
                given.property()
            )));
        }
        entity = entity.with(given.property(), given.value()?);
    }
    Ok(entity)
}

#[async_trait]
impl Operation for CreateEntity {
    const NAME: &str = "create_entity";
    type Output = Id;

    async fn authorize(&self, draft: &Draft) -> Result<()> {
        draft.entity_type(&self.entity_type)?;
        if let Some(parent) = self.parent {
            draft.require_parent(parent).await?;
        }
        Ok(())
    }

    async fn describe(&self, draft: &Draft) -> Result<Words> {
        let entity_type = draft.entity_type(&self.entity_type)?;
        let parent = match self.parent {
            Some(parent) => Some(draft.name_of(parent).await?),
            None => None,
        };
        let values = PropertyValue::labelled(&self.properties, &entity_type.name, draft).await?;
        let colon = if self.properties.is_empty() { "" } else { ": " };
        Ok(Words::each(|language| {
            let lead = match &parent {
                Some(parent) => {
                    say!(language, "create-entity-under", type = entity_type.label(language), parent = parent)
                }
                None => say!(language, "create-entity", type = entity_type.label(language)),
            };
            format!("{lead}{colon}{}", values.get(language))
        }))
    }

    async fn apply(&self, draft: &mut Draft) -> Result<Id> {
        draft.create(new_entity(&self.entity_type, self.parent, &self.properties)?).await
    }

    fn examples() -> Vec<Example> {
        let book = json!({"type": "book", "parent": "@Fiction", "properties": [{"type": "name", "string": "Walden"}]});
        let invoice = |issued| json!({"type": "invoice", "properties": [{"type": "issued", "date": issued}]});
        let key = json!({"type": "person", "properties": [{"type": "entu_api_key", "string": "secret"}]});
        vec![
            Example::new("We got a new book, Walden by Thoreau", book.clone())
                .by("Eva Editor")
                .gives("Walden", "status", &["available"])
                .gives("Walden", "_sharing", &["domain"])
                .gives("Walden", "_owner", &["Olga Owner", "Eva Editor"])
                .gives("Fiction", "book_count", &["4"]),
            Example::new("Invoice Eva Editor on 2 May 2027", invoice("2 May 2027"))
                .gives("Invoice 1002", "number", &["INV-1002"])
                .gives("Invoice 1002", "issued", &["2027-05-02"]),
            Example::new("Add Walden", book).by("Viktor Viewer").refused(403, "expander"),
            Example::new("Add an invoice", invoice("2026-02-30"))
                .refused(400, "`issued`: `2026-02-30` is not a real date"),
            Example::new("Add an invoice", invoice("Book 7")).refused(400, "is not a date"),
            Example::new("Add a person with a key", key).refused(403, "system property"),
            Example::new("Add a database", json!({"type": "database", "properties": []}))
                .refused(400, "cannot be created"),
        ]
    }
}

register_operation!(CreateEntity);
