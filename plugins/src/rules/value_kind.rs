use abiline_engine::{Draft, Example, Problem, Result, Revision, Rule, Value, async_trait, json, register_rule};

/// A value is of the kind that its definition gives.
struct ValueKind;

#[async_trait]
impl Rule for ValueKind {
    async fn check(&self, revision: &Revision<'_>, _: &Draft) -> Result<Vec<Problem>> {
        let problem = |(property, value): (&str, &Value)| {
            let definition = revision.definition(property).filter(|definition| definition.is_writable())?;
            let (expected, given) = (definition.kind.field()?, value.field()?);
            let message = format!("`{property}` takes a {expected}, not a {given}");
            (expected != given)
                .then(|| Problem::new("wrong_kind", message, format!("give it in `{expected}`")).on(property))
        };
        Ok(revision.entered().filter_map(problem).collect())
    }

    fn examples(&self) -> Vec<Example> {
        let update =
            |request, value| Example::new(request, json!({"_id": "@Emma", "properties": [value]})).of("update_entity");
        vec![
            update("Set the year", json!({"type": "year", "string": "1816", "valueId": "@Emma.year"}))
                .refused(400, "`year` takes a number, not a string; give it in `number`"),
        ]
    }
}

register_rule!(ValueKind);
