//! Bringing a database's types in line with what a plugin declares.

use crate::catalogue::{Definition, ENTITY, GUARDED_BY, Kind, PROPERTY, RELIED_ON, marks};
use crate::draft::{Draft, Edit, NewEntity};
use crate::error::{Error, Result};
use crate::model::{Id, Right, Value};
use crate::plugin::{PropertySpec, TypeSpec, Words};

fn labels(words: &Words) -> impl Iterator<Item = Value> {
    words.all().map(|(language, text)| Value::from(text).in_language(language))
}

/// All that a plugin decides of a definition. Labels and the like are the administrator's once it is made.
fn shape(spec: &PropertySpec) -> Vec<(&'static str, Vec<Value>)> {
    let flag = |name| (name, Vec::from_iter(spec.flags.contains(&name).then(|| true.into())));
    let one = |name, text: Option<String>| (name, Vec::from_iter(text.map(Value::from)));
    vec![
        one("type", Some(spec.kind.word().into())),
        one("reference_query", spec.target.map(|target| format!("_type.string={target}"))),
        one("formula", spec.formula.map(String::from)),
        one("default", spec.default.map(String::from)),
        ("set", spec.allowed.iter().map(|&own| own.into()).collect()),
        flag("mandatory"),
        flag("unique"),
        flag("list"),
    ]
}

/// The plugins that rely on a type or a definition, with the one that has declared it first.
fn reliers(draft: &Draft, id: Id) -> Vec<String> {
    draft.built(id).map(|entity| marks(&entity, RELIED_ON)).unwrap_or_default()
}

/// The guards are those of the first plugin that relies on it.
async fn rely_on(draft: &mut Draft, id: Id, plugin: &str, guards: Option<&[&str]>) -> Result<()> {
    let mut all = reliers(draft, id);
    let other = all.first().filter(|first| *first != plugin).cloned();
    if let Some(other) = other.as_ref().filter(|_| guards.is_some_and(|own| !own.is_empty())) {
        let name = draft.name_of(id).await?;
        return Err(Error::conflict(format!("`{name}` belongs to the plugin {other}, so {plugin} cannot guard it")));
    }
    all.retain(|own| guards.is_some() || own != plugin);
    all.extend((guards.is_some() && !all.iter().any(|own| own == plugin)).then(|| plugin.to_owned()));
    let mut changes = vec![(RELIED_ON.to_owned(), all.into_iter().map(Value::from).collect())];
    let guards = guards.unwrap_or_default().iter().map(|&own| own.into()).collect();
    changes.extend(other.is_none().then(|| (GUARDED_BY.to_owned(), guards)));
    draft.set_marks(id, changes).await
}

/// One that is there already is taken over, with its entities.
async fn declare_type(draft: &mut Draft, spec: &TypeSpec) -> Result<Id> {
    let Some(id) = draft.whole_catalogue().named(spec.name).map(|own| own.id) else {
        let new = NewEntity::new(ENTITY).with("name", spec.name).with_all("label", labels(&spec.label));
        return draft.create(new.with_all("label_plural", spec.plural.iter().flat_map(labels))).await;
    };
    let refusal = |_| Error::forbidden(format!("The name `{}` is taken by a type that you may not change", spec.name));
    draft.require(id, Right::Editor).await.map(|_| id).map_err(refusal)
}

fn stored(draft: &Draft, type_name: &str, property: &str) -> Option<Definition> {
    draft.whole_catalogue().named(type_name)?.definition(property).cloned()
}

async fn declare_property(draft: &mut Draft, plugin: &str, own: (&TypeSpec, Id), place: usize) -> Result<Id> {
    let (entity_type, spec) = (own.0.name, &own.0.properties[place]);
    let wishes = ["search", "index"]
        .into_iter()
        .filter(|flag| spec.flags.contains(flag) || (*flag, spec.name) == ("search", "name"));
    let Some((old, id)) = stored(draft, entity_type, spec.name).and_then(|old| old.id().map(|id| (old, id))) else {
        let new = NewEntity::new(PROPERTY).under(own.1).with("name", spec.name).with("ordinal", place as f64 + 1.0);
        let new = new.with_all("label", labels(&spec.label)).with_all("decimals", spec.decimals.map(f64::from));
        let new = wishes.fold(new, |new, flag| new.with(flag, true));
        return draft.create(shape(spec).into_iter().fold(new, |new, (name, values)| new.with_all(name, values))).await;
    };
    let first = reliers(draft, id).into_iter().next();
    if first.as_deref() != Some(plugin)
        && (old.kind.field(), old.list) != (spec.kind.field(), spec.flags.contains(&"list"))
    {
        let wanted = format!("{}{}", if spec.flags.contains(&"list") { "list of " } else { "" }, spec.kind);
        let name = spec.name;
        return Err(Error::conflict(format!(
            "{entity_type} has a property `{name}` that is no {wanted}; rename or change it first"
        )));
    }
    if first.as_ref().is_some_and(|first| first != plugin) {
        return Ok(id);
    }
    if first.is_none()
        && !old.is_writable()
        && spec.formula.is_none()
        && old.kind != Kind::Counter
        && !own.0.guards_of(spec).is_empty()
    {
        return Err(Error::conflict(format!(
            "`{}` of {entity_type} cannot be written, and the plugin must; rename or change it first",
            spec.name
        )));
    }
    // A formula that the plugin does not know of, such as that of a person's name, is all that gives the property its values.
    let settings =
        shape(spec).into_iter().filter(|(name, values)| *name != "formula" || !values.is_empty() || first.is_some());
    let edit = settings.fold(Edit::new(id), |edit, (name, values)| match values.is_empty() {
        true => edit.clear(name),
        false => values.into_iter().fold(edit, |edit, value| edit.set(name, value)),
    });
    draft.edit(wishes.fold(edit, |edit, flag| edit.set(flag, true))).await.map(|()| id)
}

/// What the plugin has relied on and no longer declares is let go, and stays with its data.
pub(super) async fn declare(draft: &mut Draft, plugin: &str, specs: &[TypeSpec]) -> Result<()> {
    let mut types = Vec::new();
    for spec in specs {
        let id = declare_type(draft, spec).await?;
        rely_on(draft, id, plugin, Some(&spec.guards)).await?;
        types.push(id);
    }
    let mut declared = types.clone();
    for (spec, type_id) in specs.iter().zip(types) {
        for (place, property) in spec.properties.iter().enumerate() {
            let id = declare_property(draft, plugin, (spec, type_id), place).await?;
            rely_on(draft, id, plugin, Some(spec.guards_of(property))).await?;
            declared.push(id);
        }
    }
    let sources =
        draft.whole_catalogue().sources().filter(|own| marks(own, RELIED_ON).iter().any(|name| name == plugin));
    for id in sources.map(|own| own.id).filter(|id| !declared.contains(id)).collect::<Vec<_>>() {
        rely_on(draft, id, plugin, None).await?;
    }
    Ok(())
}
