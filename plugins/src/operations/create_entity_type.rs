use abiline_engine::{
    Draft, Example, Id, NewEntity, NewTypeName, Operation, Result, Scenario, Text, Words, async_trait, json,
    register_operation,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::sentences::say;

/// Start keeping a new kind of records
///
/// Creates an entity type. Give it properties with `add_property_definition`, using this operation's tempId.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-abiline-sql" = "create-table"))]
#[serde(rename_all = "camelCase")]
struct CreateEntityType {
    /// Singular, such as `book`.
    name: NewTypeName,
    label: Text,
    label_plural: Option<Text>,
    description: Option<Text<5000>>,
}

#[async_trait]
impl Operation for CreateEntityType {
    const NAME: &str = "create_entity_type";
    const SCENARIO: Scenario = Scenario::SchemaDesign;
    type Output = Id;

    /// Any member may.
    async fn authorize(&self, _: &Draft) -> Result<()> {
        Ok(())
    }

    async fn describe(&self, _: &Draft) -> Result<Words> {
        Ok(Words::each(|language| say!(language, "create-entity-type", name = self.name)))
    }

    async fn apply(&self, draft: &mut Draft) -> Result<Id> {
        let entity_type = NewEntity::new("entity")
            .with("name", &*self.name)
            .with_all("label", self.label.values())
            .with_all("label_plural", self.label_plural.iter().flat_map(Text::values))
            .with_all("description", self.description.iter().flat_map(Text::values));
        draft.create(entity_type).await
    }

    fn examples() -> Vec<Example> {
        let labels = json!([{"string": "Shelf", "language": "en"}, {"string": "Riiul", "language": "et"}]);
        vec![
            Example::new(
                "We want to manage suppliers and their contracts too",
                json!({"name": "supplier", "label": "Supplier"}),
            )
            .by("Otto Outsider")
            .gives("supplier", "_owner", &["Otto Outsider"]),
            Example::new(
                "Create a table of shelves with a code and a height",
                json!({"name": "shelf", "label": labels}),
            )
            .gives("shelf", "label", &["Shelf", "Riiul"]),
            Example::new("Create a type for books", json!({"name": "book", "label": "Book"})).refused(400, "is taken"),
            Example::new("Create a type for menus", json!({"name": "menu", "label": "Menu"})).refused(400, "reserved"),
        ]
    }
}

register_operation!(CreateEntityType);
