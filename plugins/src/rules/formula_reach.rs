use abiline_engine::{
    Definition, Draft, EntityType, Example, Formula, Problem, Result, Revision, Rule, Sharing, View, async_trait, json,
    register_rule,
};

/// Only an administrator defines a formula that reads other entities, or that is shared more widely than its
/// inputs. Formulas are evaluated with no regard to rights, so either would show anyone what they cannot see.
struct FormulaReach;

#[async_trait]
impl Rule for FormulaReach {
    async fn check(&self, revision: &Revision<'_>, draft: &Draft) -> Result<Vec<Problem>> {
        let Some(entity) = revision.after().filter(|entity| entity.type_name() == "property") else {
            return Ok(Vec::new());
        };
        let sharing = |view: &View| view.string("_sharing").and_then(Sharing::from_word);
        let is_widened = sharing(entity) > revision.before().and_then(sharing);
        let is_redefined = ["formula", "name", "_parent"].iter().any(|property| revision.changed(property));
        let mut problems = Vec::new();
        if draft.is_administrator() || !(is_widened || is_redefined) {
            return Ok(problems);
        }
        for (entity_type, definition) in revision.catalogue().holding(entity) {
            // Where a formula cannot be evaluated, the result of an earlier one stays, whatever that has read.
            let Some(formula) = parsed(definition).filter(|formula| !formula.has_computed_pattern()) else {
                // One that is new and does not parse is refused for that.
                let is_refused = parsed(definition).is_none() && revision.changed("formula");
                let unchecked = definition.formula.as_ref().filter(|_| !is_refused);
                problems.extend(unchecked.map(|_| refusal(definition, "cannot be checked")));
                continue;
            };
            let reach = reach(entity_type, definition);
            let fault = formula.fields().find_map(|field| match (field.remote(), field.own_property()?) {
                (Some(_), _) | (_, "_id" | "_type" | "_parent" | "_sharing") => None,
                (None, input) => {
                    let shared = entity_type.definition(input).map(|input| input.sharing).unwrap_or_default();
                    (shared < reach).then(|| format!("is shared more widely than `{input}`, which it reads"))
                }
            });
            let remote =
                formula.fields().any(|field| field.remote().is_some()).then(|| "reads other entities".to_owned());
            problems.extend(remote.or(fault).map(|fault| refusal(definition, &fault)));
        }
        Ok(problems)
    }

    fn examples(&self) -> Vec<Example> {
        let define = |formula| {
            let promotion = json!({"_id": "@book", "rights": [{"person": "@Otto Outsider", "right": "expander"}]});
            Example::new(
                "Add a formula to books",
                json!({"entityType": "book", "name": "result", "type": "number", "formula": formula}),
            )
            .of("add_property_definition")
            .after("set_access", promotion)
            .by("Otto Outsider")
        };
        vec![
            define("year 100 SUM").gives("Emma", "result", &["1915"]),
            define("price 0 SUM").refused(403, "shared more widely than `price`"),
            define("name name 'x' REGEX").refused(403, "cannot be checked"),
            define("_owner").refused(403, "shared more widely"),
            define("_referrer.lending.borrower").refused(403, "reads other entities"),
        ]
    }
}

fn refusal(definition: &Definition, fault: &str) -> Problem {
    let message = format!("The formula of `{}` {fault}", definition.name);
    Problem::new("administrators_only", message, "ask an administrator to define it").on("formula").forbidden()
}

fn parsed(definition: &Definition) -> Option<Formula> {
    Formula::parse(definition.formula.as_deref()?).ok()
}

/// How widely a formula's result is shown: by its own sharing, or by that of any formula which reads it.
fn reach(entity_type: &EntityType, definition: &Definition) -> Sharing {
    let mut showing = vec![definition];
    let mut others: Vec<_> = entity_type.definitions.iter().filter_map(|other| Some((other, parsed(other)?))).collect();
    let reads =
        |formula: &Formula, input: &Definition| formula.fields().any(|field| field.own_property() == Some(&input.name));
    while let Some(place) = others.iter().position(|(_, formula)| showing.iter().any(|input| reads(formula, input))) {
        showing.push(others.swap_remove(place).0);
    }
    // Any reference shows its target's name, whatever the sharing of that property.
    let shown = |definition: &&Definition| match definition.name.as_str() {
        "name" => definition.sharing.max(entity_type.sharing),
        _ => definition.sharing,
    };
    showing.iter().map(shown).max().unwrap_or_default()
}

register_rule!(FormulaReach);
