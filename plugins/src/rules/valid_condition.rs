use abiline_engine::schema::{CONDITION, TypeCondition};
use abiline_engine::{
    Draft, EntityType, Example, Problem, Result, Revision, Rule, View, async_trait, json, register_rule,
};

use crate::condition_kinds::{Misreading, misreading_in};
use crate::conditions::Test;

/// Only an administrator sets a condition. It runs as it is meant, reads only what its own entity's changes alter, and is met by the
/// stored entities that the caller can see.
struct ValidCondition;

fn runnable<'a>(entity_type: &'a EntityType, sql: &str) -> Result<Test<'a>, Problem> {
    let refuse =
        |fault: &str, hint: &str| Problem::new("invalid_condition", format!("The condition {sql:.200} {fault}"), hint);
    if let Some(Misreading { fault, hint }) = misreading_in(entity_type, sql) {
        return Err(refuse(&fault, &hint));
    }
    let cannot_run = |cause| refuse(&format!("would not run: {cause}"), "correct or remove the condition");
    let test = Test::new(entity_type, sql).map_err(cannot_run)?;
    for own in &test.properties {
        if own.list || own.multilingual {
            return Err(refuse(&format!("reads `{}`, which holds several values", own.name), "leave that out"));
        }
        if entity_type.reads_others(&own.name) {
            let hint = "put that in the `referenceQuery` of the property that refers to this type";
            return Err(refuse(&format!("reads `{}`, which changes with other entities", own.name), hint));
        }
    }
    if test.properties.is_empty() { Err(refuse("names no property", "correct it")) } else { Ok(test) }
}

async fn misfit(entity_type: &EntityType, test: &Test<'_>, sql: &str, draft: &Draft) -> Result<Option<Problem>> {
    let (properties, mut first, mut count) =
        (Vec::from_iter(test.properties.iter().map(|own| own.name.as_str())), None, 0);
    let see = |entity: &View| {
        if !test.is_met_by(entity) {
            first.get_or_insert_with(|| entity.name());
            count += 1;
        }
        Ok(())
    };
    draft.each_of_type(&entity_type.name, &properties, see).await?;
    let message = |name| format!("Entities that do not have {sql:.200}: {count}, such as \"{name:.80}\"");
    Ok(first.map(|name| Problem::new("stored_values", message(name), "change those first")))
}

#[async_trait]
impl Rule for ValidCondition {
    async fn check(&self, revision: &Revision<'_>, draft: &Draft) -> Result<Vec<Problem>> {
        let Some(entity) = revision.after().or(revision.before()) else { return Ok(Vec::new()) };
        let mut problems = Vec::new();
        if entity.type_name() == "property"
            && ["name", "type", "list", "multilingual", "formula"].iter().any(|own| revision.changed(own))
        {
            let parents = entity.values("_parent").iter().filter_map(|own| revision.catalogue().get(own.reference?));
            for own in parents.filter(|_| revision.before().is_some()) {
                problems.extend(own.conditions().filter_map(|condition| runnable(own, condition.sql).err()));
            }
        }
        let Some(entity_type) = revision.catalogue().get(revision.id()) else { return Ok(problems) };
        let is_own = |(property, _): &(&str, _)| *property == CONDITION;
        if revision.entered().chain(revision.removed()).any(|own| is_own(&own)) && !draft.is_administrator() {
            return Ok(vec![
                Problem::new("condition_not_allowed", "Only an administrator sets a condition", "ask one").forbidden(),
            ]);
        }
        let old: Vec<_> = revision.before().iter().flat_map(|own| own.values(CONDITION)).map(|own| own.id).collect();
        // Those that a rename has carried along mean what they did.
        let is_due = revision.is_undo() || revision.entered().any(|own| is_own(&own));
        for value in entity.values(CONDITION).iter().filter(|own| is_due && !old.contains(&own.id)) {
            let text = value.to_string();
            let sql = TypeCondition::read(&text).sql;
            problems.extend(match runnable(entity_type, sql) {
                Ok(test) => misfit(entity_type, &test, sql, draft).await?,
                Err(problem) => Some(problem),
            });
        }
        Ok(problems)
    }

    fn examples(&self) -> Vec<Example> {
        let on_books = |condition| json!({"type": "book", "condition": condition});
        let require = |condition| Example::new("Add a condition", on_books(condition)).of("add_condition");
        vec![
            require("prise > 0").refused(400, "no such column: prise"),
            require("\"prise\" > 0").refused(400, "no such column"),
            require("author <> 'Anon'").refused(400, "holds several values"),
            require("lending_count < 2").refused(400, "changes with other entities"),
            require("price < (WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n) SELECT max(i) FROM n)")
                .refused(400, "would not run"),
            require("year <> 1815").refused(400, "1, such as \"Emma\""),
            Example::new("Remove the price", json!({"type": "book", "property": "price"}))
                .of("remove_property")
                .after("add_condition", on_books("price >= 0"))
                .refused(400, "no such column: price"),
        ]
    }
}

register_rule!(ValidCondition);
