//! The operations that define an import's new types and properties.

use abiline_engine::internal::{MAX_OPERATIONS, Plan, Purpose, ServerDraft};
use abiline_engine::{Error, Kind, Result, Right};
use serde_json::{Value as Json, json};

use super::shapes::{ColumnMapping, SheetMapping};

/// An entity is shown and searched by its `name`. With no such column, that is made of those which look like one.
fn name_formula(mapping: &SheetMapping) -> Option<String> {
    let written = || mapping.columns.iter().filter(|column| column.new);
    let property = |column: &ColumnMapping| column.property.clone();
    let texts = || written().filter(|column| column.kind == Some(Kind::String)).filter_map(property);
    let names: Vec<String> = texts().filter(|name| name.ends_with("name")).take(2).collect();
    let title = texts().find(|name| name == "title").into_iter().collect();
    let is_first_text = written().next().is_some_and(|first| first.kind == Some(Kind::String));
    let first_text = texts().take(is_first_text.into()).collect();
    let key = mapping.key_columns().into_iter().map(|at| &mapping.columns[at]).filter(|column| column.new);
    let numbered = [format!("'{}'", mapping.entity_type)]
        .into_iter()
        .chain(key.chain(written()).take(mapping.key_columns().len().max(1)).filter_map(property));
    let parts =
        [names, title, first_text, numbered.collect()].into_iter().find(|parts: &Vec<String>| !parts.is_empty())?;
    (mapping.new && mapping.column_of("name").is_none()).then(|| format!("{} ' ' CONCAT_WS", parts.join(" ")))
}

/// The property by which its rows are found. The name has an index already.
fn key_to_index(mapping: &SheetMapping) -> Option<&str> {
    let first = &mapping.columns[*mapping.key_columns().first()?];
    first.property.as_deref().filter(|name| !["name", "_id"].contains(name))
}

/// For a key that is defined already, if the person may change its definition.
async fn indexing(draft: &ServerDraft, mapping: &SheetMapping) -> Option<Json> {
    let definition = draft.catalogue().named(&mapping.entity_type)?.definition(key_to_index(mapping)?)?;
    let entity =
        draft.require(definition.id()?, Right::Editor).await.ok().filter(|own| own.values("index").is_empty())?;
    Some(
        json!({"op": "update_entity", "params": {"_id": entity.id(), "properties": [{"type": "index", "boolean": true}]}}),
    )
}

/// Nothing if the key is unique already.
fn making_unique(draft: &ServerDraft, mapping: &SheetMapping) -> Result<Option<Json>> {
    let [at] = mapping.key_columns()[..] else {
        return Err(Error::invalid(format!("`uniqueKey` needs a key of one property for {}", mapping.entity_type)));
    };
    let property = mapping.columns[at].property.as_deref().unwrap_or_default();
    let stored = draft.catalogue().named(&mapping.entity_type).and_then(|own| own.definition(property));
    let params = json!({"type": mapping.entity_type, "property": property, "unique": true});
    Ok((property != "_id" && stored.is_none_or(|own| !own.unique))
        .then(|| json!({"op": "change_property", "params": params})))
}

fn definitions(mapping: &SheetMapping) -> Vec<Json> {
    let define = |params: Json| json!({"op": "add_property_definition", "params": params});
    let own = (1..).zip(&mapping.columns).filter(|(_, column)| column.new).map(|(place, column)| {
        let mut params = json!({"entityType": mapping.entity_type, "name": column.property, "type": column.kind, "label": column.name});
        let optional = [
            ("ordinal", mapping.new.then(|| json!(place))),
            ("search", (column.property.as_deref() == Some("name")).then(|| json!(true))),
            ("index", (column.property.as_deref() == key_to_index(mapping)).then(|| json!(true))),
            ("referenceQuery", column.target.as_ref().map(|target| json!(format!("_type.string={target}")))),
        ];
        optional.into_iter().for_each(|(field, value)| value.into_iter().for_each(|value| params[field] = value));
        define(params)
    });
    let name = name_formula(mapping).map(|formula| {
        define(json!({"entityType": mapping.entity_type, "name": "name", "type": "string", "label": "Name", "formula": formula, "search": true}))
    });
    own.chain(name).collect()
}

pub(super) async fn define(draft: &mut ServerDraft, mappings: &[SheetMapping], has_unique_keys: bool) -> Result<()> {
    let wanted = || mappings.iter().filter(|mapping| !mapping.skip);
    let new_type = |own: &SheetMapping| json!({"op": "create_entity_type", "params": {"name": own.entity_type, "label": own.label}});
    let mut operations: Vec<Json> =
        wanted().filter(|own| own.new).map(new_type).chain(wanted().flat_map(definitions)).collect();
    for mapping in wanted() {
        let indexing = indexing(draft, mapping).await.filter(|own| !operations.contains(own));
        operations.extend(indexing);
        if has_unique_keys {
            operations.extend(making_unique(draft, mapping)?);
        }
    }
    for part in operations.chunks(MAX_OPERATIONS) {
        if let Some(failure) = Plan::check(&json!(part))?.run(draft, &[], Purpose::Execution).await?.failure {
            return Err(failure.error);
        }
    }
    Ok(())
}
