use abiline_engine::{Draft, Example, Problem, Result, Revision, Rule, async_trait, json, register_rule};

use crate::conditions::Test;

/// An entity meets its type's conditions. Old data that does not can still be edited in its other properties.
struct Condition;

#[async_trait]
impl Rule for Condition {
    async fn check(&self, revision: &Revision<'_>, draft: &Draft) -> Result<Vec<Problem>> {
        let (Some(entity), Some(entity_type)) = (revision.after(), revision.entity_type()) else {
            return Ok(Vec::new());
        };
        let mut problems = Vec::new();
        for condition in entity_type.conditions() {
            // One that another program has stored may not run. It then requires nothing, rather than block every write.
            let Ok(test) = Test::new(entity_type, condition.sql) else { continue };
            let changed = test.properties.iter().find(|own| revision.changed(&own.name));
            if (changed.is_none() && revision.before().is_some()) || test.is_met_by(entity) {
                continue;
            }
            let seen = draft.entity(entity.id()).await.ok();
            let culprit = seen.map(|own| format!(", unlike \"{:.80}\"", own.name())).unwrap_or_default();
            let hint = match draft.catalogue().get(entity_type.id) {
                Some(_) => format!("every {} must have {}{culprit}", entity_type.name, condition.sql),
                None => "change its values".to_owned(),
            };
            let problem = Problem::new("condition", condition.message.unwrap_or("A condition is not met"), hint);
            problems.push(changed.into_iter().fold(problem, |problem, own| problem.on(&own.name)));
        }
        Ok(problems)
    }

    fn examples(&self) -> Vec<Example> {
        let required = json!({"type": "book", "condition": "price < year / 2", "message": "That is too dear"});
        let priced = |price: f64| {
            let value = json!({"type": "price", "number": price, "valueId": "@Emma.price"});
            Example::new("Set the price", json!({"_id": "@Emma", "properties": [value]}))
                .of("update_entity")
                .after("add_condition", required.clone())
        };
        let with_no_year = json!({"type": "book", "properties": [{"type": "name", "string": "New"}, {"type": "price", "number": 5000}]});
        vec![
            priced(907.25).gives("Emma", "price", &["907.25"]),
            priced(908.0).refused(400, "That is too dear; every book must have price < year / 2, unlike \"Emma\""),
            Example::new("Add a book", with_no_year)
                .of("create_entity")
                .after("add_condition", required.clone())
                .gives("New", "price", &["5000"]),
        ]
    }
}

register_rule!(Condition);
