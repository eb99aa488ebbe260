use abiline_engine::{
    Draft, Edit, Error, Example, Id, Operation, PropertyName, PropertyValue, Result, Right, Risk, ValueId, Words,
    async_trait, json, register_operation,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::naming::first_names;
use crate::sentences::say;

/// Change many records, each with values of its own
///
/// A value is added, unless it has `valueId`: then it replaces that value. At most 1,000 entities.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-abiline-sql" = "update-many"))]
struct UpdateEach {
    #[schemars(length(min = 1, max = 1000))]
    entities: Vec<Update>,
}

#[derive(Deserialize, JsonSchema)]
struct Update {
    #[serde(rename = "_id")]
    entity: Id,
    #[schemars(length(max = 100))]
    properties: Option<Vec<PropertyValue>>,
    /// The ids of values to take away.
    #[schemars(length(max = 100))]
    remove: Option<Vec<ValueId>>,
    /// The properties that lose all their values before any is added.
    #[schemars(length(max = 100))]
    clear: Option<Vec<PropertyName>>,
    /// Where it moves to.
    parent: Option<Id>,
}

impl Update {
    /// Each value to take away, with the property that has it.
    async fn removals(&self, draft: &Draft) -> Result<Vec<(String, Id)>> {
        let entity = draft.entity(self.entity).await?;
        let holder = |&ValueId(id): &ValueId| {
            // `_reference` repeats each reference, under the same id.
            let mut own = entity.properties().filter(|(property, _)| *property != "_reference");
            let found = own.find(|(_, values)| values.iter().any(|value| value.id == Some(id)));
            let missing = || Error::invalid(format!("{id} is not a value of \"{}\"", entity.name()));
            found.map(|(property, _)| (property.to_owned(), id)).ok_or_else(missing)
        };
        self.remove.iter().flatten().map(holder).collect()
    }
}

#[async_trait]
impl Operation for UpdateEach {
    const NAME: &str = "update_each";
    const RISK: Risk = Risk::High;
    type Output = ();

    async fn authorize(&self, draft: &Draft) -> Result<()> {
        for update in &self.entities {
            draft.require(update.entity, Right::Editor).await?;
        }
        Ok(())
    }

    async fn describe(&self, draft: &Draft) -> Result<Words> {
        let (mut names, mut properties) = (Vec::new(), std::collections::BTreeSet::new());
        for update in &self.entities {
            names.push(draft.name_of(update.entity).await?);
            properties.extend(update.properties.iter().flatten().map(|given| given.property().to_owned()));
            properties.extend(update.removals(draft).await?.into_iter().map(|(property, _)| property));
            properties.extend(update.clear.iter().flatten().map(|property| property.to_string()));
            properties.extend(update.parent.map(|_| "_parent".to_owned()));
        }
        if properties.is_empty() {
            return Err(Error::invalid("Give `properties`, `remove`, `clear` or `parent` for at least one entity"));
        }
        let (count, names) = (names.len(), first_names(&names));
        let first = draft.entity(self.entities[0].entity).await?;
        if let [Update { properties: Some(given), remove: None, parent: None, .. }] = &self.entities[..]
            && properties.iter().all(|name| given.iter().any(|own| own.property() == name))
        {
            let (name, values) =
                (draft.name_of(first.id()).await?, PropertyValue::labelled(given, first.type_name(), draft).await?);
            return Ok(Words::each(|language| {
                say!(language, "update-entity", name = name, values = values.get(language))
            }));
        }
        Ok(Words::each(|language| {
            let labels: Vec<String> = properties.iter().map(|name| draft.label(&first, name, language)).collect();
            say!(language, "update-each", properties = labels.join(", "), names = names, count = count)
        }))
    }

    async fn apply(&self, draft: &mut Draft) -> Result<()> {
        let mut edits = Vec::new();
        for update in &self.entities {
            let mut edit = Edit::new(update.entity);
            for (property, value) in update.removals(draft).await? {
                edit = edit.remove(&property, value);
            }
            edit = update.clear.iter().flatten().fold(edit, |edit, property| edit.clear(property));
            for given in update.properties.iter().flatten() {
                edit = given.replaces().into_iter().fold(edit, |edit, old| edit.remove(given.property(), old));
                edit = edit.add(given.property(), given.value()?);
            }
            edits.push(edit);
        }
        draft.edit_all(edits).await?;
        for (entity, parent) in self.entities.iter().filter_map(|update| Some((update.entity, update.parent?))) {
            draft.move_to(entity, Some(parent)).await?;
        }
        Ok(())
    }

    fn examples() -> Vec<Example> {
        let emma = json!({"_id": "@Emma", "properties": [{"type": "price", "number": 13.2, "valueId": "@Emma.price"}]});
        let both = json!({"entities": [emma, {"_id": "@Dracula", "remove": ["@Dracula.year"]}]});
        let rare = json!({"entities": [{"_id": "@Dracula", "clear": ["year"], "parent": "@Rare books"}]});
        let misplaced = json!({"entities": [{"_id": "@Dracula", "remove": ["@Emma.year"]}]});
        vec![
            Example::new("Emma costs 10% more, and Dracula has no year", both.clone())
                .gives("Emma", "price", &["13.2"])
                .gives("Dracula", "year", &[]),
            Example::new("Dracula is a rare book of no known year", rare)
                .gives("Rare books", "book_count", &["2"])
                .gives("Dracula", "year", &[]),
            Example::new("Emma costs 10% more", both).by("Viktor Viewer").refused(403, "editor"),
            Example::new("Dracula has no year", misplaced).refused(400, "is not a value of"),
            Example::new("Change Emma", json!({"entities": [{"_id": "@Emma"}]})).refused(400, "at least one"),
        ]
    }
}

register_operation!(UpdateEach);
