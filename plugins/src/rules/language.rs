use abiline_engine::{Draft, Example, Problem, Result, Revision, Rule, Value, async_trait, json, register_rule};

/// Only a multilingual property's values have a language.
struct Language;

#[async_trait]
impl Rule for Language {
    async fn check(&self, revision: &Revision<'_>, _: &Draft) -> Result<Vec<Problem>> {
        let problem = |(property, value): (&str, &Value)| {
            value.language.as_ref().and(revision.definition(property)).filter(|definition| !definition.multilingual)?;
            Some(
                Problem::new("not_multilingual", format!("`{property}` is not multilingual"), "leave out `language`")
                    .on(property),
            )
        };
        Ok(revision.entered().filter_map(problem).collect())
    }

    fn examples(&self) -> Vec<Example> {
        let update =
            |request, value| Example::new(request, json!({"_id": "@Emma", "properties": [value]})).of("update_entity");
        vec![
            update("Add an author", json!({"type": "author", "string": "Anon", "language": "en"}))
                .refused(400, "not multilingual"),
        ]
    }
}

register_rule!(Language);
