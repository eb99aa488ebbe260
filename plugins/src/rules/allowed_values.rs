use abiline_engine::{
    Draft, Example, Problem, Result, Revision, Rule, Value, async_trait, closest, json, register_rule,
};

/// A value is one of its definition's `set`, if that has any.
struct AllowedValues;

#[async_trait]
impl Rule for AllowedValues {
    async fn check(&self, revision: &Revision<'_>, draft: &Draft) -> Result<Vec<Problem>> {
        let readable = revision.entity_type().and_then(|entity_type| draft.catalogue().get(entity_type.id));
        let problem = |(property, value): (&str, &Value)| {
            let (set, given) = (&revision.definition(property)?.set, value.to_string());
            let hint = match readable.and_then(|entity_type| entity_type.definition(property)) {
                _ if set.is_empty() || set.contains(&given) => return None,
                None => "use one of its allowed values".to_owned(),
                Some(_) => match closest(&given, set.iter().map(String::as_str)) {
                    Some(similar) => format!("did you mean \"{similar}\"?"),
                    None => format!("use one of {}", set.join(", ")),
                },
            };
            Some(Problem::new("not_in_set", format!("`{property}` cannot be \"{given:.60}\""), hint).on(property))
        };
        Ok(revision.entered().filter_map(problem).collect())
    }

    fn examples(&self) -> Vec<Example> {
        let update =
            |request, value| Example::new(request, json!({"_id": "@Emma", "properties": [value]})).of("update_entity");
        let status =
            |status| update("Set the status", json!({"type": "status", "string": status, "valueId": "@Emma.status"}));
        vec![
            status("lost").gives("Emma", "status", &["lost"]),
            status("Lent").refused(400, "did you mean \"lent\"?"),
            status("burnt").refused(400, "use one of available, lent, lost"),
        ]
    }
}

register_rule!(AllowedValues);
