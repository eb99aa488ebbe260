use abiline_engine::{Draft, Example, Problem, Result, Revision, Rule, async_trait, json, register_rule};

/// No two entities of a type have the same value of a property that is `unique`, whoever can see them.
struct Unique;

#[async_trait]
impl Rule for Unique {
    async fn check(&self, revision: &Revision<'_>, draft: &Draft) -> Result<Vec<Problem>> {
        let (Some(entity), Some(entity_type)) = (revision.after(), revision.entity_type()) else {
            return Ok(Vec::new());
        };
        let mut problems = Vec::new();
        for name in entity_type.definitions.iter().filter(|own| own.unique).map(|own| &own.name) {
            let old: Vec<String> =
                revision.before().iter().flat_map(|own| own.values(name)).map(|own| own.identity()).collect();
            for value in entity.values(name).iter().filter(|own| own.id.is_some() && !old.contains(&own.identity())) {
                let Some(rival) = revision.rival(name, value).await? else { continue };
                let seen = draft.entity(rival).await.ok().filter(|own| !own.values(name).is_empty());
                let holder = seen
                    .map_or_else(|| format!("Another {}", entity_type.name), |own| format!("\"{:.80}\"", own.name()));
                let message = format!("{holder} has the {name} \"{value:.80}\" already");
                problems.push(Problem::new("not_unique", message, "give each its own").on(name));
            }
        }
        Ok(problems)
    }

    fn examples(&self) -> Vec<Example> {
        let book = |name| {
            Example::new("Add a book", json!({"type": "book", "properties": [{"type": "name", "string": name}]}))
                .of("create_entity")
                .after("change_property", json!({"type": "book", "property": "name", "unique": true}))
        };
        vec![
            book("Persuasion").gives("Persuasion", "name", &["Persuasion"]),
            book("Emma").refused(400, "\"Emma\" has the name \"Emma\" already"),
            book("Kalevipoeg").by("Otto Outsider").refused(400, "Another book has the name"),
        ]
    }
}

register_rule!(Unique);
