use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use abiline_engine::{
    Definition, Draft, Example, Id, Kind, Problem, Result, Revision, Rule, Value, View, async_trait, json,
    register_rule,
};

/// A definition becomes stricter only if the stored values fit it, by whichever operation or undo.
struct StoredValues;

/// What a definition asks of its values that it did not before.
struct Demands {
    set: bool,
    one_value: bool,
    kind: bool,
}

impl Demands {
    fn fault(&self, definition: &Definition, values: &[Value]) -> Option<String> {
        let is_outside = |own: &&Value| self.set && !definition.set.contains(&own.to_string());
        let is_other_kind = |own: &&Value| self.kind && own.field() != definition.kind.field();
        let has_rival =
            |own: &Value| self.one_value && values.iter().filter(|other| other.language == own.language).count() > 1;
        let outside =
            values.iter().find(is_outside).map(|own| format!("`{own:.80}`, which would no longer be allowed"));
        let other_kind =
            || values.iter().find(is_other_kind).map(|own| format!("`{own:.80}`, which is no {}", definition.kind));
        outside.or_else(other_kind).or_else(|| values.iter().any(has_rival).then(|| "several values".to_owned()))
    }
}

async fn misfit(type_name: &str, definition: &Definition, demands: Demands, draft: &Draft) -> Result<Option<Problem>> {
    let mut found = None;
    let see = |entity: &View| {
        if found.is_none() {
            let fault = demands.fault(definition, entity.values(&definition.name));
            found = fault.map(|fault| format!("\"{}\" has {fault}", entity.name()));
        }
        Ok(())
    };
    draft.with_values(type_name, &definition.name, see).await?;
    Ok(found.map(|message| Problem::new("stored_values", message, "change it first")))
}

/// Only among what the caller can see, since a refusal would tell of the rest.
async fn duplicate(type_name: &str, definition: &Definition, draft: &Draft) -> Result<Option<Problem>> {
    // Two hashes of each value, and not the value, so that a large type takes little memory.
    let (hashers, mut holders, mut found) = ([RandomState::new(), RandomState::new()], HashMap::<_, Id>::new(), None);
    let see = |entity: &View| {
        for value in entity.values(&definition.name) {
            let earlier = holders.insert(hashers.each_ref().map(|own| own.hash_one(value.identity())), entity.id());
            if found.is_none() && earlier.is_some_and(|id| id != entity.id()) {
                found = Some(format!("Several entities have the {} \"{value:.80}\"", definition.name));
            }
        }
        Ok(())
    };
    draft.each_of_type(type_name, &[&definition.name], see).await?;
    Ok(found.map(|message| Problem::new("stored_values", message, "change or merge them first")))
}

#[async_trait]
impl Rule for StoredValues {
    async fn check(&self, revision: &Revision<'_>, draft: &Draft) -> Result<Vec<Problem>> {
        let Some(entity) = revision.after().filter(|entity| entity.type_name() == "property") else {
            return Ok(Vec::new());
        };
        let mut problems = Vec::new();
        for (entity_type, definition) in revision.catalogue().holding(entity) {
            let refuse = |message: &str, hint| Problem::new("invalid_unique", message, hint).on("unique");
            if definition.unique && (definition.formula.is_some() || definition.kind == Kind::File) {
                problems.extend(
                    (revision.changed("unique") || revision.changed("formula"))
                        .then(|| refuse("A formula or a file cannot be unique", "make its inputs unique")),
                );
            } else if revision.changed("unique")
                && (definition.unique || revision.before().is_some())
                && !draft.is_administrator()
            {
                // Whoever sets it can learn, by trying, which values are hidden from them.
                problems.push(refuse("Only an administrator decides what is unique", "ask one").forbidden());
            } else if definition.unique && revision.changed("unique") {
                problems.extend(duplicate(&entity_type.name, definition, draft).await?);
            }
            let Some(before) = revision.before().filter(|_| definition.formula.is_none()) else { continue };
            let (old_set, old_kind) = (before.values("set"), before.string("type").and_then(Kind::from_word));
            let is_wider = !old_set.is_empty() && old_set.iter().all(|own| definition.set.contains(&own.to_string()));
            let demands = Demands {
                set: revision.changed("set") && !definition.set.is_empty() && !is_wider,
                one_value: before.boolean("list") == Some(true) && !definition.list,
                kind: definition.kind.field().is_some()
                    && old_kind.is_some_and(|old| old.field() != definition.kind.field()),
            };
            // A long change has converted only a sample so far, and is checked again at its end.
            if (demands.set || demands.one_value || demands.kind) && draft.long_change().is_none() {
                // Texts such as "1.0" and "1" become one number.
                if definition.unique && demands.kind && !revision.changed("unique") {
                    problems.extend(duplicate(&entity_type.name, definition, draft).await?);
                }
                problems.extend(misfit(&entity_type.name, definition, demands, draft).await?);
            }
        }
        Ok(problems)
    }

    fn examples(&self) -> Vec<Example> {
        let as_number = json!({"_id": "@book/note", "properties": [{"type": "type", "string": "number", "valueId": "@book/note.type"}]});
        let unique = |entity_type, property| {
            Example::new("Make it unique", json!({"type": entity_type, "property": property, "unique": true}))
                .of("change_property")
        };
        vec![
            Example::new("Make notes numbers", as_number)
                .of("update_entity")
                .refused(400, "\"Emma\" has `signed copy`, which is no number"),
            unique("book", "status").refused(400, "Several entities have the status \"available\""),
            unique("invoice", "total").refused(400, "A formula or a file cannot be unique"),
        ]
    }
}

register_rule!(StoredValues);
