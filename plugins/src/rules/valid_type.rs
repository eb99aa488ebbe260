use abiline_engine::{
    Draft, EntityType, Example, Name, Problem, Result, Revision, Rule, async_trait, json, register_rule,
};

/// A type has a free, well-formed name, by whichever operation it is made or changed.
struct ValidType;

#[async_trait]
impl Rule for ValidType {
    async fn check(&self, revision: &Revision<'_>, draft: &Draft) -> Result<Vec<Problem>> {
        let Some(entity) = revision.after().filter(|entity| entity.type_name() == "entity") else {
            return Ok(Vec::new());
        };
        let mut problems = Vec::new();
        if let Some(name) = entity.string("name").filter(|_| revision.changed("name")) {
            let is_taken = revision.catalogue().types().any(|other| other.name == name && other.id != entity.id());
            let refuse = |code, fault: &str| {
                Problem::new(code, format!("The type name `{name:.100}` {fault}"), "choose another").on("name")
            };
            if EntityType::is_reserved(name) {
                problems.push(refuse("reserved_name", "is reserved"));
            } else if is_taken {
                problems.push(refuse("name_taken", "is taken"));
            }
            problems.extend(Name::check(name).err());
        }
        for (property, value) in revision.entered() {
            match (property, value.reference) {
                ("system", _) => problems.push(
                    Problem::new("system_type", "A system type cannot be made", "leave out `system`").on(property),
                ),
                // Otherwise anyone could put entities under any parent, by way of a type of their own.
                ("default_parent", Some(parent)) => drop(draft.require_parent(parent).await?),
                _ => {}
            }
        }
        Ok(problems)
    }

    fn examples(&self) -> Vec<Example> {
        let create = |name, more: &[_]| {
            let values = [&[json!({"type": "name", "string": name})], more].concat();
            Example::new("Make a type as an entity", json!({"type": "entity", "properties": values}))
                .of("create_entity")
        };
        let rename =
            json!({"_id": "@folder", "properties": [{"type": "name", "string": "book", "valueId": "@folder.name"}]});
        vec![
            create("shelf", &[]).gives("shelf", "_type", &["entity"]),
            create("book", &[]).refused(400, "`book` is taken"),
            create("plugin", &[]).refused(400, "reserved"),
            create("Book Shelf", &[]).refused(400, "lower-case"),
            create("shelf", &[json!({"type": "default_parent", "reference": "@Fiction"})])
                .by("Viktor Viewer")
                .refused(403, "expander"),
            Example::new("Rename folder to book", rename).of("update_entity").refused(400, "is taken"),
        ]
    }
}

register_rule!(ValidType);
