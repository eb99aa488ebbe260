use abiline_engine::{
    Draft, Example, Id, Problem, Result, Revision, Rule, Value, View, async_trait, json, register_rule,
};

/// A property without `list` has one value, or one in each language if it is multilingual.
struct SingleValue;

#[async_trait]
impl Rule for SingleValue {
    async fn check(&self, revision: &Revision<'_>, _: &Draft) -> Result<Vec<Problem>> {
        let Some(entity) = revision.after() else { return Ok(Vec::new()) };
        let problem = |(property, value): (&str, &Value)| {
            let definition =
                revision.definition(property).filter(|definition| !definition.list && definition.is_writable())?;
            let rivals = |view: &View| -> Vec<Option<Id>> {
                let competes = |other: &&Value| !definition.multilingual || other.language == value.language;
                view.values(property).iter().filter(competes).map(|other| other.id).collect()
            };
            let (before, after) = (revision.before().map(rivals).unwrap_or_default(), rivals(entity));
            // Old data may have several values already, and replacing one of them makes nothing worse.
            if after.len() <= before.len().max(1) {
                return None;
            }
            let problem = match after.iter().find(|id| before.contains(id)) {
                Some(Some(id)) => Problem::new(
                    "not_a_list",
                    format!("`{property}` already has a value"),
                    format!("pass valueId {id} to replace it"),
                ),
                _ => Problem::new("not_a_list", format!("`{property}` takes one value"), "give only one"),
            };
            Some(problem.on(property))
        };
        Ok(revision.entered().filter_map(problem).collect())
    }

    fn examples(&self) -> Vec<Example> {
        let update =
            |request, value| Example::new(request, json!({"_id": "@Emma", "properties": [value]})).of("update_entity");
        let name = |language| json!({"_id": "@Fiction", "properties": [{"type": "name", "string": "Romane", "language": language}]});
        let twice =
            json!({"type": "book", "properties": [{"type": "name", "string": "A"}, {"type": "name", "string": "B"}]});
        vec![
            update("Set the year", json!({"type": "year", "number": 1816}))
                .refused(400, "`year` already has a value; pass valueId"),
            Example::new("Add a book with two titles", twice)
                .of("create_entity")
                .refused(400, "`name` takes one value"),
            Example::new("Add a German name", name("de")).of("update_entity").gives(
                "Fiction",
                "name",
                &["Fiction", "Ilukirjandus", "Romane"],
            ),
            Example::new("Add a second English name", name("en"))
                .of("update_entity")
                .refused(400, "already has a value"),
        ]
    }
}

register_rule!(SingleValue);
