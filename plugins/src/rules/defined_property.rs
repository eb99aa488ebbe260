use abiline_engine::{Draft, Example, Problem, Result, Revision, Rule, async_trait, json, register_rule};

/// A value belongs to a property that its type defines.
struct DefinedProperty;

#[async_trait]
impl Rule for DefinedProperty {
    async fn check(&self, revision: &Revision<'_>, draft: &Draft) -> Result<Vec<Problem>> {
        let Some(entity_type) = revision.entity_type() else { return Ok(Vec::new()) };
        // A suggestion must not name a definition that the caller cannot read.
        let problem = |property: &str| match draft.catalogue().get(entity_type.id) {
            Some(readable) => readable.no_such_property(property),
            None => Problem::new("undefined_property", format!("There is no property `{property}`"), "define it first")
                .on(property),
        };
        let undefined = revision.entered().filter(|(property, _)| entity_type.definition(property).is_none());
        Ok(undefined.map(|(property, _)| problem(property)).collect())
    }

    fn examples(&self) -> Vec<Example> {
        let update =
            |request, value| Example::new(request, json!({"_id": "@Emma", "properties": [value]})).of("update_entity");
        vec![
            update("Set the yaer", json!({"type": "yaer", "number": 1816}))
                .refused(400, "no property `yaer`; did you mean `year`?"),
            update("Set the prize", json!({"type": "prize", "number": 9}))
                .by("Eva Editor")
                .refused(400, "define it first"),
        ]
    }
}

register_rule!(DefinedProperty);
