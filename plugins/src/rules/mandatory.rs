use abiline_engine::{Draft, Example, Problem, Result, Revision, Rule, Value, async_trait, json, register_rule};

/// A new entity has a value for each mandatory property, and the last such value is not removed.
struct Mandatory;

#[async_trait]
impl Rule for Mandatory {
    async fn check(&self, revision: &Revision<'_>, _: &Draft) -> Result<Vec<Problem>> {
        let (Some(entity), Some(entity_type)) = (revision.after(), revision.entity_type()) else {
            return Ok(Vec::new());
        };
        let is_blank = |value: &Value| {
            value.reference.is_none() && value.string.as_ref().is_some_and(|text| text.trim().is_empty())
        };
        let missing = (entity_type.definitions.iter())
            .filter(|definition| definition.mandatory && definition.is_writable())
            .filter(|definition| revision.before().is_none() || revision.changed(&definition.name))
            // An undo may go back to old data that lacked the value.
            .filter(|definition| !revision.is_undo() || revision.is_redefined(&definition.name))
            .filter(|definition| entity.values(&definition.name).iter().all(is_blank));
        let problem =
            |name: &str| Problem::new("mandatory", format!("`{name}` is mandatory"), "give it a value").on(name);
        Ok(missing.map(|definition| problem(&definition.name)).collect())
    }

    fn examples(&self) -> Vec<Example> {
        let book =
            |values| Example::new("Add a book", json!({"type": "book", "properties": values})).of("create_entity");
        let genre = json!({"entityType": "book", "name": "genre", "type": "string", "mandatory": true});
        vec![
            book(json!([])).refused(400, "`name` is mandatory; give it a value"),
            book(json!([{"type": "name", "string": " "}])).refused(400, "`name` is mandatory"),
            Example::new("Remove the title", json!({"_id": "@Emma.name"}))
                .of("delete_property")
                .refused(400, "mandatory"),
            Example::new("Edit an old book that has no genre", json!({"_id": "@Emma.note"}))
                .of("delete_property")
                .after("add_property_definition", genre)
                .gives("Emma", "note", &[]),
        ]
    }
}

register_rule!(Mandatory);
