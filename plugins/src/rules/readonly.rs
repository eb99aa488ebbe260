use abiline_engine::{Draft, Example, Kind, Problem, Result, Revision, Rule, async_trait, json, register_rule};

/// Nobody writes a read-only property, a formula's result or a counter, and a file cannot be given as a value.
struct Readonly;

#[async_trait]
impl Rule for Readonly {
    async fn check(&self, revision: &Revision<'_>, _: &Draft) -> Result<Vec<Problem>> {
        let problem = |property: &str, is_removal: bool| {
            let definition = revision.definition(property).filter(|definition| !definition.is_writable())?;
            let (reason, hint) = match definition.kind {
                _ if definition.formula.is_some() => ("is computed by a formula", "change what it is computed from"),
                Kind::Counter => ("is a counter", "leave it out, and a new entity gets the next number"),
                Kind::File if is_removal && !definition.readonly => return None,
                Kind::File => ("holds files", "upload them through Entu"),
                _ => ("is read-only", "leave it as it is"),
            };
            Some(Problem::new("readonly", format!("`{property}` {reason}"), hint).on(property))
        };
        let entered = revision.entered().filter_map(|(property, _)| problem(property, false));
        Ok(entered.chain(revision.removed().filter_map(|(property, _)| problem(property, true))).collect())
    }

    fn examples(&self) -> Vec<Example> {
        let update =
            |request, value| Example::new(request, json!({"_id": "@Emma", "properties": [value]})).of("update_entity");
        let numbered = json!({"type": "invoice", "properties": [{"type": "number", "string": "INV-7"}]});
        vec![
            update("Set the ISBN", json!({"type": "isbn", "string": "0141439580"})).refused(400, "`isbn` is read-only"),
            update("Set the count", json!({"type": "lending_count", "number": 9}))
                .refused(400, "computed by a formula"),
            Example::new("Add invoice 7", numbered).of("create_entity").refused(400, "`number` is a counter"),
            Example::new("Remove the number", json!({"_id": "@Invoice 1001.number"}))
                .of("delete_property")
                .refused(400, "counter"),
        ]
    }
}

register_rule!(Readonly);
