//! Property values as models write them unasked, `{"price": 22}`, in the form that an operation takes.

use abiline_engine::internal::{Mark, unless_refused};
use abiline_engine::{Draft, EntityType, Kind, Result, View};
use serde_json::{Value as Json, json};

/// Rewrites each list of property values in `arguments`. A value that already has the declared form stays as it is.
pub(super) async fn spell_out(arguments: &mut Json, schema: &Json, reader: &Draft) -> Result<()> {
    let mut pending = vec![(arguments, schema)];
    while let Some((object, schema)) = pending.pop() {
        let Json::Object(fields) = object else { continue };
        let marked = |mark| {
            let mut named = fields.iter().filter(|(name, _)| Mark::of(&schema["properties"][name]) == Some(mark));
            named.find_map(|(_, value)| value.as_str())
        };
        // Beside a type, an id is a parent and not the entity that gets the values.
        let entity = match (marked(Mark::Type), marked(Mark::Entity).and_then(|id| id.parse().ok())) {
            (None, Some(id)) => unless_refused(reader.entity(id).await)?,
            _ => None,
        };
        let type_name = marked(Mark::Type).or(entity.as_ref().map(View::type_name));
        let entity_type = type_name.and_then(|name| reader.entity_type(name).ok());
        for (name, field) in fields {
            let item_schema = &schema["properties"][name]["items"];
            if Mark::of(item_schema) == Some(Mark::PropertyValue) {
                *field = items(field).iter().flat_map(|item| values(item, entity_type, entity.as_ref())).collect();
            } else if let Json::Array(items) = field {
                pending.extend(items.iter_mut().map(|item| (item, item_schema)));
            }
        }
    }
    Ok(())
}

fn items(value: &Json) -> &[Json] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// `item` is in the declared form, or `{"name": "price", "value": 22}`, or `{"price": 22, "year": 1815}`.
fn values(item: &Json, entity_type: Option<&EntityType>, entity: Option<&View>) -> Vec<Json> {
    let Some(fields) = item.as_object() else { return vec![item.clone()] };
    let is_defined = |name: &str| entity_type.is_some_and(|own| own.definition(name).is_some());
    // A type may have a property that is itself called `type`, `name` or `value`.
    let names_property = |name: &str| is_defined(name) || !fields.keys().all(|key| is_defined(key));
    let of_property = |(name, given): (&str, &Json)| -> Vec<Json> {
        items(given).iter().map(|one| value(name, one, entity_type, entity)).collect()
    };
    // A grammar makes the model write `type`, which it then takes for the kind: `{"price": 22, "type": "number"}`.
    let gives_kind = item["type"].as_str().is_some_and(|word| Kind::from_word(word).is_some() && !is_defined(word));
    if gives_kind && !is_defined("type") && fields.keys().any(|key| is_defined(key)) {
        let rest = fields.iter().filter(|(key, _)| *key != "type").map(|(key, given)| (key.clone(), given.clone()));
        return values(&rest.collect(), entity_type, entity);
    }
    let named = ["type", "property", "name"].iter().find_map(|key| item[key].as_str());
    match (named, item.get("value")) {
        (Some(name), Some(given)) if names_property(name) => {
            let mut values = of_property((name, given));
            for (key, kept) in fields.iter().filter(|(key, _)| ["valueId", "language"].contains(&key.as_str())) {
                values.iter_mut().for_each(|value| value[key] = kept.clone());
            }
            values
        }
        (Some(name), _) if item["type"] == name && names_property(name) => vec![item.clone()],
        _ => fields.iter().flat_map(|(name, given)| of_property((name, given))).collect(),
    }
}

fn value(property: &str, given: &Json, entity_type: Option<&EntityType>, entity: Option<&View>) -> Json {
    let definition = entity_type.and_then(|own| own.definition(property));
    let field = definition.and_then(|definition| definition.kind.field()).unwrap_or(match given {
        Json::Number(_) => "number",
        Json::Bool(_) => "boolean",
        _ => "string",
    });
    let given = if field == "string" && given.is_number() { given.to_string().into() } else { given.clone() };
    let mut value = json!({"type": property, field: given});
    // Where there is room for one value, "price: 22" can only mean that the old one goes.
    if definition.is_some_and(|definition| !definition.list && !definition.multilingual)
        && let Some([old]) = entity.map(|entity| entity.values(property))
    {
        value["valueId"] = json!(old.id);
    }
    value
}
