use abiline_engine::{
    Draft, Error, Example, Filter, Id, Operation, PropertyValue, Query, Result, Risk, TypeName, Words, async_trait,
    json, register_operation,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::sentences::say;

/// Change all records that match a condition
///
/// Sets the values on every entity of the type that the filter matches, in place of those that the properties
/// have.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-abiline-sql" = "update-where"))]
struct UpdateEntities {
    #[serde(rename = "type")]
    entity_type: TypeName,
    filter: Filter,
    #[schemars(length(min = 1, max = 20))]
    properties: Vec<PropertyValue>,
}

impl UpdateEntities {
    fn query(&self) -> Result<Query> {
        if self.filter.is_empty() {
            return Err(Error::invalid("The filter is empty; say which entities to change"));
        }
        self.filter.narrow(Query::of_type(&self.entity_type))
    }
}

#[async_trait]
impl Operation for UpdateEntities {
    const NAME: &str = "update_entities";
    const RISK: Risk = Risk::High;
    type Output = ();

    /// The right on each match is checked as it is edited.
    async fn authorize(&self, draft: &Draft) -> Result<()> {
        draft.entity_type(&self.entity_type)?;
        draft.check_query(&self.query()?).await
    }

    async fn describe(&self, draft: &Draft) -> Result<Words> {
        let Self { entity_type, filter, .. } = self;
        let count = draft.find(&self.query()?.limit(0)).await?.count;
        if count == 0 {
            return Err(Error::invalid(format!("No {entity_type} matches {filter}")));
        }
        let (values, mut filter) =
            (PropertyValue::labelled(&self.properties, entity_type, draft).await?, filter.to_string());
        for id in filter.clone().split('"').filter_map(|text| text.parse::<Id>().ok()) {
            if let Ok(entity) = draft.entity(id).await {
                filter = filter.replace(&id.to_string(), &entity.name());
            }
        }
        let entity_type = draft.entity_type(entity_type)?;
        Ok(Words::each(|language| {
            let (label, values) = (entity_type.label(language), values.get(language));
            say!(language, "update-entities", type = label, filter = filter, count = count, values = values)
        }))
    }

    async fn apply(&self, draft: &mut Draft) -> Result<()> {
        if let Some(given) = self.properties.iter().find(|given| given.replaces().is_some()) {
            return Err(Error::invalid(format!(
                "`{}` has a valueId, which belongs to one entity; leave it out",
                given.property()
            )));
        }
        let values = self.properties.iter().map(|given| Ok((given.property(), given.value()?)));
        draft.set_where(&self.query()?, &values.collect::<Result<Vec<_>>>()?).await
    }

    fn examples() -> Vec<Example> {
        let lose =
            |filter| json!({"type": "book", "filter": filter, "properties": [{"type": "status", "string": "lost"}]});
        vec![
            Example::new("All books older than 1880 are lost", lose(json!({"year.number": {"lt": 1880}})))
                .gives("Emma", "status", &["lost"])
                .gives("Kalevipoeg", "status", &["lost"])
                .gives("Ulysses", "status", &["available"]),
            Example::new("Everything is lost", lose(json!({}))).refused(400, "filter is empty"),
            Example::new("Old books are lost", lose(json!({"yaer.number": {"ne": 2000}})))
                .refused(400, "did you mean `year`?"),
            Example::new("New books are lost", lose(json!({"year.number": {"gt": 2000}})))
                .refused(400, "No book matches"),
            Example::new("Old books are lost", lose(json!({"year.number": 1815})))
                .by("Viktor Viewer")
                .refused(403, "editor"),
        ]
    }
}

register_operation!(UpdateEntities);
