use std::borrow::Cow;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::{Caller, DISABLED, ENTU_USER, Entity, Id, Properties, Right, Value, is_credential, values};

/// An entity as one caller may see it. Credentials are masked.
#[derive(Debug, Clone, PartialEq)]
pub struct View {
    id: Id,
    right: Option<Right>,
    properties: Arc<Properties>,
    observer: Observer,
}

type See = dyn Fn(&str, &[Value]) + Send + Sync;

/// It is told of each property that is read.
#[derive(Clone, Default)]
struct Observer(Option<Arc<See>>);

impl PartialEq for Observer {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl std::fmt::Debug for Observer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("_")
    }
}

impl Entity {
    /// What `caller` sees of this entity, or nothing if it is hidden from them.
    pub fn view(&self, caller: Caller) -> Option<View> {
        if !self.is_readable_by(caller) {
            return None;
        }
        let right = self.right_of(caller);
        let mut properties = Arc::clone(if right.is_some() { &self.private } else { &self.shared });
        if properties.keys().any(|name| is_credential(name)) {
            for (name, values) in Arc::make_mut(&mut properties) {
                values.iter_mut().for_each(|value| mask(name, value));
            }
        }
        Some(View { id: self.id, right, properties, observer: Observer::default() })
    }
}

/// Leaves of a credential only what tells it from the person's others.
pub(crate) fn mask(property: &str, value: &mut Value) {
    if !is_credential(property) {
        return;
    }
    if value.string.is_some() || property != ENTU_USER {
        value.string = Some("***".to_owned());
    }
    for (key, field) in value.extra.iter_mut().flat_map(|extra| extra.iter_mut()) {
        if !matches!(key.as_str(), "email" | "provider" | "passkey_device") {
            *field = "***".into();
        }
    }
}

impl View {
    pub(crate) fn of(id: Id, properties: Properties) -> Self {
        Self { id, right: None, properties: Arc::new(properties), observer: Observer::default() }
    }

    pub fn id(&self) -> Id {
        self.id
    }

    /// The caller's right. There is none when they see the entity only because it is shared.
    pub fn right(&self) -> Option<Right> {
        self.right
    }

    pub fn values(&self, property: &str) -> &[Value] {
        let values = values(&self.properties, property);
        self.observer.0.iter().for_each(|see| see(property, values));
        values
    }

    pub(crate) fn observed_by(self, see: impl Fn(&str, &[Value]) + Send + Sync + 'static) -> Self {
        Self { observer: Observer(Some(Arc::new(see))), ..self }
    }

    pub fn properties(&self) -> impl Iterator<Item = (&str, &[Value])> {
        let all = self.properties.iter().map(|(name, values)| (name.as_str(), values.as_slice()));
        all.inspect(|(name, values)| self.observer.0.iter().for_each(|see| see(name, values)))
    }

    pub fn string(&self, property: &str) -> Option<&str> {
        self.values(property).first()?.string.as_deref()
    }

    pub fn number(&self, property: &str) -> Option<f64> {
        self.values(property).first()?.number
    }

    pub fn boolean(&self, property: &str) -> Option<bool> {
        self.values(property).first()?.boolean
    }

    pub fn reference(&self, property: &str) -> Option<Id> {
        self.values(property).first()?.reference
    }

    /// The first value of a property of kind date.
    pub fn day(&self, property: &str) -> Option<jiff::civil::Date> {
        self.values(property).first()?.day()
    }

    /// The first name, or the id of an entity that shows none.
    pub fn name(&self) -> String {
        self.string("name").map_or_else(|| self.id.to_string(), str::to_owned)
    }

    pub fn type_name(&self) -> &str {
        self.string("_type").unwrap_or_default()
    }

    pub fn is_disabled(&self) -> bool {
        self.boolean(DISABLED) == Some(true)
    }

    /// Whether the person has an API key, or a way to sign in to Entu.
    #[doc(hidden)]
    pub fn has_credential(&self) -> bool {
        self.properties.keys().any(|name| is_credential(name))
    }

    /// The same view with only what the paths name: a property, or as in `name.string` one field of its values.
    #[doc(hidden)]
    pub fn only(&self, paths: &[&str]) -> Self {
        let select = |(name, values): (&String, &Vec<Value>)| {
            let fields: Vec<&str> =
                paths.iter().filter_map(|path| path.strip_prefix(name.as_str())?.strip_prefix('.')).collect();
            if paths.contains(&name.as_str()) {
                return Some((name.clone(), values.clone()));
            }
            (!fields.is_empty()).then(|| (name.clone(), values.iter().map(|value| value.only(&fields)).collect()))
        };
        Self { properties: Arc::new(self.properties.iter().filter_map(select).collect()), ..self.clone() }
    }
}

impl JsonSchema for View {
    fn schema_name() -> Cow<'static, str> {
        "Entity".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let values = generator.subschema_for::<Vec<Value>>();
        json_schema!({"type": "object", "required": ["_id"], "properties": {"_id": {"type": "string"}}, "additionalProperties": values})
    }
}

/// The shape that Entu's API gives an entity.
impl Serialize for View {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("_id", &self.id)?;
        for (name, values) in self.properties.iter() {
            map.serialize_entry(name, values)?;
        }
        map.end()
    }
}
