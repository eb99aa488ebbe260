use abiline_engine::{
    Draft, Example, Id, Operation, PropertyValue, Result, Risk, TypeName, Words, async_trait, json, register_operation,
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::create_entity::new_entity;

use crate::sentences::say;

/// Add many new records of one kind
///
/// At most 1,000 entities. If this operation's tempId is $1, later ones refer to its third entity as $1_3.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-abiline-sql" = "insert-many"))]
struct CreateEach {
    #[serde(rename = "type")]
    entity_type: TypeName,
    #[schemars(length(min = 1, max = 1000))]
    entities: Vec<Creation>,
}

#[derive(Deserialize, JsonSchema)]
struct Creation {
    /// The entity to put it under, whose rights and sharing it takes.
    parent: Option<Id>,
    #[schemars(length(max = 100))]
    properties: Vec<PropertyValue>,
}

#[async_trait]
impl Operation for CreateEach {
    const NAME: &str = "create_each";
    const RISK: Risk = Risk::High;
    type Output = ();

    /// The right on each parent is checked as its child is made.
    async fn authorize(&self, draft: &Draft) -> Result<()> {
        draft.entity_type(&self.entity_type).map(drop)
    }

    async fn describe(&self, draft: &Draft) -> Result<Words> {
        let (entity_type, count) = (draft.entity_type(&self.entity_type)?, self.entities.len());
        Ok(Words::each(|language| say!(language, "create-each", type = entity_type.label(language), count = count)))
    }

    async fn apply(&self, draft: &mut Draft) -> Result<()> {
        let all = self.entities.iter().map(|each| new_entity(&self.entity_type, each.parent, &each.properties));
        draft.create_all(all.collect::<Result<_>>()?).await.map(drop)
    }

    fn examples() -> Vec<Example> {
        let book = |name| json!({"parent": "@Fiction", "properties": [{"type": "name", "string": name}]});
        let books = json!({"type": "book", "entities": [book("Walden"), book("Middlemarch")]});
        let invoice = json!({"properties": [{"type": "issued", "date": "2027-05-02"}]});
        let nameless = json!({"type": "book", "entities": [book("Walden"), {"properties": []}]});
        vec![
            Example::new("We got Walden and Middlemarch", books.clone())
                .by("Eva Editor")
                .gives("Middlemarch", "status", &["available"])
                .gives("Fiction", "book_count", &["5"]),
            Example::new("Two invoices for 2 May 2027", json!({"type": "invoice", "entities": [invoice, invoice]}))
                .gives("Invoice 1003", "number", &["INV-1003"]),
            Example::new("Add two books", books).by("Viktor Viewer").refused(403, "expander"),
            Example::new("Add Walden and another", nameless).refused(400, "name"),
        ]
    }
}

register_operation!(CreateEach);
