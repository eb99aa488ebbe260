use abiline_engine::{
    Definition, Draft, Example, Kind, Name, Problem, Query, Result, Revision, Rule, Value, async_trait, json,
    register_rule,
};

/// A definition belongs to a type, has a free name there, and has settings that can work.
struct ValidDefinition;

#[async_trait]
impl Rule for ValidDefinition {
    async fn check(&self, revision: &Revision<'_>, draft: &Draft) -> Result<Vec<Problem>> {
        let Some(entity) = revision.after().filter(|entity| entity.type_name() == "property") else {
            return Ok(Vec::new());
        };
        let changed = |properties: &[&str]| {
            revision.before().is_none() || properties.iter().any(|property| revision.changed(property))
        };
        let mut problems = Vec::new();
        if changed(&["_parent"]) && !revision.is_undo() && revision.catalogue().holding(entity).next().is_none() {
            problems.push(Problem::new(
                "no_type",
                "A definition belongs under an entity type",
                "make a type its parent",
            ));
        }
        for (entity_type, definition) in revision.catalogue().holding(entity) {
            let name = &definition.name;
            if changed(&["name", "_parent"]) {
                problems.extend(Name::check(name).err());
                let refuse = |code, fault: &str| {
                    Problem::new(code, format!("The property name `{name:.100}` {fault}"), "choose another").on("name")
                };
                if name.starts_with("entu_") || name.starts_with("billing_") {
                    problems.push(refuse("reserved_name", "is reserved"));
                } else if entity_type.definitions.iter().filter(|other| other.name == *name).count() > 1 {
                    problems.push(refuse("name_taken", &format!("is taken on {}", entity_type.name)));
                }
            }
            if changed(&["type"]) && definition.kind == Kind::File && !revision.is_undo() {
                let hint = "files that Entu has stored can be read, and a link fits in a string";
                problems.push(
                    Problem::new("no_uploads", format!("Abiline cannot upload a file to `{name}`"), hint)
                        .on("type")
                        .warning(),
                );
            }
            if changed(&["default", "type", "set"]) {
                problems.extend(default_problem(definition, draft).await?);
            }
            if let Some(Err(error)) =
                definition.reference_query.as_deref().filter(|_| changed(&["reference_query"])).map(Query::parse)
            {
                problems.push(
                    Problem::new("invalid_query", error.to_string(), "write it like _type.string=person")
                        .on("reference_query"),
                );
            }
            if changed(&["set", "type"])
                && !definition.set.is_empty()
                && !matches!(definition.kind, Kind::String | Kind::Text | Kind::Number)
            {
                problems.push(
                    Problem::new("invalid_set", format!("A {} takes no `set`", definition.kind), "leave it out")
                        .on("set"),
                );
            }
        }
        if changed(&["decimals"])
            && entity.number("decimals").is_some_and(|n| n.fract() != 0.0 || !(0.0..=100.0).contains(&n))
        {
            problems.push(
                Problem::new("invalid_decimals", "`decimals` is out of range", "give a whole number from 0 to 100")
                    .on("decimals"),
            );
        }
        Ok(problems)
    }

    fn examples(&self) -> Vec<Example> {
        let define = |kind, setting: &str, value| {
            let params = json!({"entityType": "book", "name": "extra", "type": kind, setting: value});
            Example::new("Add a property to books", params).of("add_property_definition")
        };
        let create = |parent, name| {
            let values = json!([{"type": "name", "string": name}, {"type": "type", "string": "string"}]);
            Example::new(
                "Make a definition as an entity",
                json!({"type": "property", "parent": parent, "properties": values}),
            )
            .of("create_entity")
        };
        vec![
            define("number", "default", json!("1,5")).gives("book/extra", "default", &["1,5"]),
            define("number", "default", json!("many")).refused(400, "`many` is not a number"),
            define("date", "default", json!("+2 weeks")).refused(400, "is not a date"),
            define("reference", "default", json!("000000000000000000000000")).refused(400, "not found"),
            define("reference", "referenceQuery", json!("person")).refused(400, "_type.string=person"),
            define("boolean", "set", json!(["yes"])).refused(400, "takes no `set`"),
            define("file", "label", json!("Cover")).warns("cannot upload"),
            define("number", "decimals", json!(-1)).refused(400, "whole number"),
            create("@book", "year").refused(400, "`year` is taken on book"),
            create("@person", "entu_api_key").refused(400, "reserved"),
            create("@Fiction", "extra").refused(400, "belongs under an entity type"),
            create("@entity", "extra").refused(403, "System types"),
        ]
    }
}

async fn default_problem(definition: &Definition, draft: &Draft) -> Result<Option<Problem>> {
    let fault = match definition.default_value(draft.now()) {
        Err(error) => error.to_string(),
        Ok(Some(Value { reference: Some(target), .. }))
            if draft.matches(target, &Query::default()).await?.is_none() =>
        {
            format!("entity {target} not found")
        }
        Ok(Some(value)) if !definition.set.is_empty() && !definition.set.contains(&value.to_string()) => {
            "it is not in `set`".to_owned()
        }
        Ok(_) => return Ok(None),
    };
    Ok(Some(
        Problem::new("invalid_default", format!("`default` cannot be used: {fault}"), "correct it or leave it out")
            .on("default"),
    ))
}

register_rule!(ValidDefinition);
