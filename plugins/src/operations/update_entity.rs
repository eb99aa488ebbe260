use abiline_engine::{
    Draft, Edit, Example, Id, Operation, PropertyValue, Result, Right, Words, async_trait, json, register_operation,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::sentences::say;

/// Change a value of an existing record
///
/// A value is added, unless it has `valueId`: then it replaces that value. Read the entity first for the ids.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-abiline-sql" = "update"))]
struct UpdateEntity {
    #[serde(rename = "_id")]
    entity: Id,
    #[schemars(length(min = 1, max = 100))]
    properties: Vec<PropertyValue>,
}

#[async_trait]
impl Operation for UpdateEntity {
    const NAME: &str = "update_entity";
    type Output = Id;

    async fn authorize(&self, draft: &Draft) -> Result<()> {
        draft.require(self.entity, Right::Editor).await.map(drop)
    }

    async fn describe(&self, draft: &Draft) -> Result<Words> {
        let (name, entity) = (draft.name_of(self.entity).await?, draft.entity(self.entity).await?);
        let values = PropertyValue::labelled(&self.properties, entity.type_name(), draft).await?;
        Ok(Words::each(|language| say!(language, "update-entity", name = name, values = values.get(language))))
    }

    async fn apply(&self, draft: &mut Draft) -> Result<Id> {
        let mut edit = Edit::new(self.entity);
        for given in &self.properties {
            if let Some(replaced) = given.replaces() {
                edit = edit.remove(given.property(), replaced);
            }
            edit = edit.add(given.property(), given.value()?);
        }
        draft.edit(edit).await?;
        Ok(self.entity)
    }

    fn examples() -> Vec<Example> {
        let change = |entity: &str, value| json!({"_id": entity, "properties": [value]});
        let quantity = json!({"type": "quantity", "number": 5, "valueId": "@Late fee.quantity"});
        let title = json!({"type": "name", "string": "Nosferatu", "valueId": "@Dracula.name"});
        let author = json!({"type": "author", "string": "Ezra Pound"});
        vec![
            Example::new("The quantity of Late fee should be 5", change("@Late fee", quantity)).gives(
                "Invoice 1001",
                "total",
                &["6.5"],
            ),
            Example::new("Add Ezra Pound to the authors of Ulysses", change("@Ulysses", author.clone())).gives(
                "Ulysses",
                "author",
                &["James Joyce", "Ezra Pound"],
            ),
            Example::new("Dracula is called Nosferatu from today", change("@Dracula", title.clone())).gives(
                "Nosferatu / Viktor Viewer",
                "book",
                &["Nosferatu"],
            ),
            Example::new("Rename Emma", change("@Emma", title)).refused(400, "is not a value of `name`"),
            Example::new("Add an author", change("@Emma", author.clone())).by("Viktor Viewer").refused(403, "editor"),
            Example::new("Add an author", change("@Kalevipoeg", author)).by("Otto Outsider").refused(404, "not found"),
            Example::new("Raise my limit", change("@sample", json!({"type": "billing_tokens_limit", "number": 1e9})))
                .refused(403, "system property"),
            Example::new("Relabel types", change("@entity", json!({"type": "description", "string": "Kind"})))
                .refused(403, "System types"),
        ]
    }
}

register_operation!(UpdateEntity);
