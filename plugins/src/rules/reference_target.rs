use abiline_engine::{Draft, Example, Problem, Query, Result, Revision, Rule, async_trait, json, register_rule};

/// A reference points at an entity that the caller can read and that its `reference_query` finds.
struct ReferenceTarget;

#[async_trait]
impl Rule for ReferenceTarget {
    async fn check(&self, revision: &Revision<'_>, draft: &Draft) -> Result<Vec<Problem>> {
        let readable = revision.entity_type().and_then(|entity_type| draft.catalogue().get(entity_type.id));
        let mut problems = Vec::new();
        for (property, target) in revision.entered().filter_map(|(property, value)| Some((property, value.reference?)))
        {
            let source = revision.definition(property).and_then(|definition| definition.reference_query.as_deref());
            // A query that Entu stored may not parse here. It then limits nothing, rather than block every write.
            let query = source.and_then(|source| Query::parse(source).ok()).unwrap_or_default();
            let problem = match draft.matches(target, &query).await? {
                Some(true) => continue,
                None => Problem::new(
                    "unknown_target",
                    format!("`{property}`: entity {target} not found"),
                    "refer to one that you can read",
                ),
                Some(false) => {
                    let shown = readable.and_then(|entity_type| entity_type.definition(property)).and(source);
                    let hint =
                        shown.map_or("choose another".to_owned(), |source| format!("choose one that matches {source}"));
                    Problem::new(
                        "wrong_target",
                        format!("`{property}` cannot refer to \"{}\"", draft.name_of(target).await?),
                        hint,
                    )
                }
            };
            problems.push(problem.on(property));
        }
        Ok(problems)
    }

    fn examples(&self) -> Vec<Example> {
        let lend = |book| {
            let values =
                json!([{"type": "book", "reference": book}, {"type": "borrower", "reference": "@Otto Outsider"}]);
            Example::new("Lend a book to Otto", json!({"type": "lending", "properties": values})).of("create_entity")
        };
        vec![
            lend("@Emma").gives("Emma", "lending_count", &["1"]),
            lend("@Fiction").refused(400, "cannot refer to \"Fiction\"; choose one that matches _type.string=book"),
            lend("000000000000000000000000").refused(400, "not found"),
            lend("@Kalevipoeg").by("Otto Outsider").refused(400, "not found"),
        ]
    }
}

register_rule!(ReferenceTarget);
