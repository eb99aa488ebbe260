use abiline_engine::schema::Named;
use abiline_engine::{Draft, Example, Problem, Result, Revision, Rule, async_trait, json, register_rule};

/// Values, formulas and SQL know a type or a property by its name. Renaming one must take the first two along, and whatever
/// else is left behind gets a warning.
struct NameInUse;

#[async_trait]
impl Rule for NameInUse {
    async fn check(&self, revision: &Revision<'_>, draft: &Draft) -> Result<Vec<Problem>> {
        let before = revision.before().filter(|entity| matches!(entity.type_name(), "entity" | "property"));
        let Some(before) = before.filter(|_| revision.changed("name") || revision.changed("_parent")) else {
            return Ok(Vec::new());
        };
        let (name, is_type) = (before.string("name").unwrap_or_default(), before.type_name() == "entity");
        let parent = before.reference("_parent").and_then(|id| revision.catalogue().get(id));
        let named = match parent {
            _ if is_type && revision.catalogue().named(name).is_none() => Named { entity_type: name, property: None },
            Some(own) if !is_type && own.definition(name).is_none() => {
                Named { entity_type: &own.name, property: Some(name) }
            }
            _ => return Ok(Vec::new()),
        };
        if is_type && name == "person" && revision.after().is_some() {
            return Ok(vec![Problem::new(
                "name_in_use",
                "Abiline signs people in through the type `person`",
                "change its label instead",
            )]);
        }
        let has_values = !is_type && draft.has_values(named.entity_type, name).await?;
        let left_behind = [
            (has_values, format!("The values of `{name}` would be hidden")),
            (draft.is_mentioned(named), format!("A formula or a reference query names `{name}`")),
        ];
        let problem = |message| match revision.after() {
            Some(_) if revision.is_undo() => Problem::new("name_in_use", message, "undo the later changes first"),
            Some(_) => {
                Problem::new("name_in_use", message, if is_type { "use rename_type" } else { "use rename_property" })
            }
            None => Problem::new(
                "name_in_use",
                message,
                if has_values { "remove_property removes them too" } else { "correct that too" },
            )
            .warning(),
        };
        let mut problems: Vec<Problem> =
            left_behind.into_iter().filter(|(is_so, _)| *is_so).map(|(_, message)| problem(message)).collect();
        if !draft.is_mentioned(named) && draft.is_read_from_any_type(named) {
            let message = format!("A formula reads `{name}` of any type, with `*`, and would no longer get this one's");
            problems.push(Problem::new("name_in_use", message, "correct that too").warning());
        }
        if !is_type && name == "name" {
            let message =
                format!("Entities of the type {} would have no name to be shown and found by", named.entity_type);
            problems.push(Problem::new("name_in_use", message, "change its label instead").warning());
        }
        // A rename carries the SQL along.
        let statements = if revision.after().is_none() { draft.statements_naming(named).await? } else { Vec::new() };
        if !statements.is_empty() {
            let message =
                format!("`{name}` is in the SQL of {:.1000}, which would stop working", statements.join(", "));
            problems.push(Problem::new("breaks_statement", message, "correct that afterwards").warning());
        }
        Ok(problems)
    }

    fn examples(&self) -> Vec<Example> {
        let rename = |entity: &str, name| {
            let value = json!({"type": "name", "string": name, "valueId": format!("@{entity}.name")});
            Example::new("Rename it as an entity", json!({"_id": format!("@{entity}"), "properties": [value]}))
                .of("update_entity")
        };
        vec![
            rename("book/price", "cost").refused(400, "would be hidden; use rename_property"),
            rename("invoice_row/total", "sum").refused(400, "A formula or a reference query names `total`"),
            rename("lending", "loan").refused(400, "use rename_type"),
            rename("book/isbn", "code").gives("book/code", "name", &["code"]),
            Example::new("Rename name to title", json!({"type": "book", "property": "name", "name": "title"}))
                .of("rename_property")
                .warns("would have no name"),
            Example::new("Delete the definition of price", json!({"_id": "@book/price"}))
                .of("delete_entity")
                .warns("remove_property"),
        ]
    }
}

register_rule!(NameInUse);
