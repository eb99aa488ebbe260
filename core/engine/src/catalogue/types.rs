use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::definition::{Definition, Kind, Translation, translations};
use crate::formula::{Field, Formula, Link};
use crate::model::{Caller, Entity, Id, ROLE_HOLDER, Right, Sharing, View};

/// The names of the types of types, of definitions and of the database's own entity.
pub(crate) const ENTITY: &str = "entity";
pub(crate) const PROPERTY: &str = "property";
pub(crate) const DATABASE: &str = "database";
/// A role holder's properties: the type that it is for, and each occasion on which somebody put their own entities under
/// it. With the underscore, neither a plugin nor a client of Entu can write them.
pub(crate) const MANAGED_TYPE: &str = "_managed_type";
pub(crate) const SHARED_BY: &str = "_shared_by";

/// A type of entity, with its properties.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct EntityType {
    pub id: Id,
    pub name: String,
    #[doc(hidden)]
    pub labels: Vec<Translation>,
    #[doc(hidden)]
    pub plurals: Vec<Translation>,
    pub sharing: Sharing,
    /// A system type, and its definitions, cannot be changed.
    pub system: bool,
    /// In the order of their `ordinal`.
    pub definitions: Vec<Definition>,
    pub(crate) source: Arc<Entity>,
    /// A managed type has one.
    pub(crate) role_holder: Option<Arc<Entity>>,
    /// The entities of its definitions.
    parts: Vec<Arc<Entity>>,
    /// Places in `definitions`: each formula after those that it reads. Those on a cycle are left out.
    formula_order: Vec<usize>,
}

impl EntityType {
    /// Whether only Abiline itself may have a type of this name.
    pub fn is_reserved(name: &str) -> bool {
        matches!(name, DATABASE | ENTITY | "menu" | "plugin" | PROPERTY | ROLE_HOLDER)
    }

    fn read(entity: &Arc<Entity>, parts: Vec<Arc<Entity>>, role_holder: Option<Arc<Entity>>) -> Option<Self> {
        let (name, mut definitions) = (entity.name()?.to_owned(), parts.iter().filter_map(Definition::read).collect());
        add_built_in(&name, &mut definitions);
        set_aside_unknown_operators(&mut definitions);
        definitions.sort_by(|a, b| a.ordinal.unwrap_or(f64::MAX).total_cmp(&b.ordinal.unwrap_or(f64::MAX)));
        Some(Self {
            id: entity.id,
            labels: translations(entity, "label"),
            plurals: translations(entity, "label_plural"),
            sharing: Sharing::of(&entity.private).unwrap_or_default(),
            system: Self::is_reserved(&name) || !entity.values("system").is_empty(),
            formula_order: formula_order(&definitions),
            source: Arc::clone(entity),
            role_holder,
            parts,
            name,
            definitions,
        })
    }

    pub fn definition(&self, name: &str) -> Option<&Definition> {
        self.definitions.iter().find(|definition| definition.name == name)
    }

    /// Whether access to it is given by roles.
    #[doc(hidden)]
    pub fn is_managed(&self) -> bool {
        self.role_holder.is_some()
    }

    /// How widely a property's values are shown: its own sharing, capped by the type's.
    pub(crate) fn exposure(&self, definition: &Definition) -> Sharing {
        definition.sharing.min(self.sharing)
    }

    /// The formulas that can be evaluated, in the order to do so.
    pub(crate) fn formulas(&self) -> impl Iterator<Item = (&str, &Formula)> {
        self.formula_order.iter().filter_map(|&place| {
            let definition = &self.definitions[place];
            Some((definition.name.as_str(), definition.parsed.as_deref()?))
        })
    }

    /// The properties whose formula Abiline cannot evaluate, as another program may have written it.
    pub(crate) fn foreign_formulas(&self) -> impl Iterator<Item = &str> {
        let places = 0..self.definitions.len();
        let foreign =
            places.filter(|place| self.definitions[*place].formula.is_some() && !self.formula_order.contains(place));
        foreign.map(|place| self.definitions[place].name.as_str())
    }

    /// Whether the formula of `property` reads its own result, or that of a formula which does.
    pub fn is_circular(&self, property: &str) -> bool {
        self.definition(property).is_some_and(|definition| definition.parsed.is_some())
            && self.formulas().all(|(name, _)| name != property)
    }

    /// All that the derived part of this type's entities depends on.
    pub(crate) fn derivation(&self) -> Vec<(&str, Sharing, bool, Option<&str>)> {
        let mut parts: Vec<_> = (self.definitions.iter())
            .map(|d| (d.name.as_str(), self.exposure(d), d.search, d.formula.as_deref()))
            .filter(|&(_, exposure, search, formula)| exposure > Sharing::Private || search || formula.is_some())
            .collect();
        parts.sort();
        parts
    }
}

/// A word in capitals that is no property of the type is taken for an operator of a newer Entu.
fn set_aside_unknown_operators(definitions: &mut [Definition]) {
    for place in 0..definitions.len() {
        let is_operator = |word: &str| {
            word.starts_with(char::is_uppercase)
                && !word.contains(char::is_lowercase)
                && definitions.iter().all(|other| other.name != word)
        };
        let has_one = |formula: &Arc<Formula>| formula.fields().filter_map(Field::own_property).any(is_operator);
        if definitions[place].parsed.as_ref().is_some_and(has_one) {
            definitions[place].parsed = None;
        }
    }
}

fn formula_order(definitions: &[Definition]) -> Vec<usize> {
    let mut waiting: Vec<usize> = (0..definitions.len()).filter(|&i| definitions[i].parsed.is_some()).collect();
    let mut order = Vec::new();
    loop {
        let is_waiting = |name: &str| waiting.iter().any(|&i| definitions[i].name == name);
        let (blocked, ready): (Vec<usize>, Vec<usize>) = waiting.iter().partition(|&&i| {
            let mut fields = definitions[i].parsed.iter().flat_map(|formula| formula.fields());
            fields.any(|field| field.own_property().is_some_and(is_waiting))
        });
        if ready.is_empty() {
            return order;
        }
        order.extend(ready);
        waiting = blocked;
    }
}

/// Abiline reads these properties of types and definitions, so their shape is fixed whether or not a database
/// defines them. A stored definition still decides their sharing and search.
fn add_built_in(type_name: &str, definitions: &mut Vec<Definition>) {
    let plain = Definition::built_in;
    let required = |name| Definition { mandatory: true, ..plain(name, Kind::String) };
    let text = |name| Definition { multilingual: true, ..plain(name, Kind::Text) };
    let list = |name, kind| Definition { list: true, ..plain(name, kind) };
    let mut built_in = vec![required("name"), text("label"), text("label_plural"), text("description")];
    match type_name {
        ENTITY => built_in.push(list("default_parent", Kind::Reference)),
        PROPERTY => {
            let kinds = Kind::WORDS.iter().map(|&word| word.to_owned()).collect();
            built_in.extend([Definition { set: kinds, ..required("type") }, text("group"), list("set", Kind::String)]);
            built_in.extend(
                ["mandatory", "multilingual", "list", "readonly", "search", "index"].map(|n| plain(n, Kind::Boolean)),
            );
            built_in.extend(["formula", "default", "reference_query"].map(|name| plain(name, Kind::String)));
            built_in.extend(["ordinal", "decimals"].map(|name| plain(name, Kind::Number)));
        }
        _ => return,
    }
    for fixed in built_in {
        match definitions.iter_mut().find(|stored| stored.name == fixed.name) {
            Some(stored) => {
                let Definition { labels, sharing, search, ordinal, source, .. } = stored.clone();
                *stored = Definition { labels, sharing, search, ordinal, source, ..fixed };
            }
            None => definitions.push(fixed),
        }
    }
}

/// The types of a database.
#[derive(Debug, Clone, Default)]
pub struct Catalogue {
    types: BTreeMap<Id, Arc<EntityType>>,
    /// The entities whose type is one of `SOURCE_TYPES`.
    sources: BTreeMap<Id, Arc<Entity>>,
    database: Option<Arc<Entity>>,
}

impl Catalogue {
    /// The types of the entities that it is made of.
    #[doc(hidden)]
    pub const SOURCE_TYPES: [&str; 4] = [ENTITY, PROPERTY, DATABASE, ROLE_HOLDER];

    pub(crate) fn includes(entity: &Entity) -> bool {
        entity.type_name().is_some_and(|name| Self::SOURCE_TYPES.contains(&name))
    }

    /// The catalogue that these entities make. A type whose entities are the very ones that it has here is not read again.
    #[doc(hidden)]
    pub fn revised(&self, sources: BTreeMap<Id, Arc<Entity>>) -> Self {
        let (mut own, mut database) = (Vec::new(), None);
        let (mut parts, mut role_holders) = (HashMap::<Id, Vec<&Arc<Entity>>>::new(), HashMap::new());
        for entity in sources.values() {
            match entity.type_name() {
                Some(ENTITY) => own.push(entity),
                Some(PROPERTY) => {
                    entity.references("_parent").for_each(|parent| parts.entry(parent).or_default().push(entity))
                }
                Some(ROLE_HOLDER) => role_holders.extend(entity.references(MANAGED_TYPE).next().map(|id| (id, entity))),
                _ => _ = database.get_or_insert_with(|| Arc::clone(entity)),
            }
        }
        let read = |entity: &Arc<Entity>| {
            let (parts, role_holder) = (parts.remove(&entity.id).unwrap_or_default(), role_holders.remove(&entity.id));
            let given = [entity].into_iter().chain(role_holder).chain(parts.iter().copied()).map(Arc::as_ptr);
            let is_same = |known: &&Arc<EntityType>| {
                given.eq([&known.source].into_iter().chain(&known.role_holder).chain(&known.parts).map(Arc::as_ptr))
            };
            let known = self.types.get(&entity.id).filter(is_same).cloned();
            known.or_else(|| {
                EntityType::read(entity, parts.into_iter().cloned().collect(), role_holder.cloned()).map(Arc::new)
            })
        };
        let types = own.into_iter().filter_map(read).map(|entity_type| (entity_type.id, entity_type)).collect();
        Self { types, database, sources }
    }

    /// Its types that are not the very ones that `old` has.
    pub(crate) fn changed_since<'a>(&'a self, old: &'a Self) -> impl Iterator<Item = &'a EntityType> {
        let changed = self.types.values().filter(|own| old.types.get(&own.id).is_none_or(|old| !Arc::ptr_eq(old, own)));
        changed.map(Arc::as_ref)
    }

    pub(crate) fn sources(&self) -> &BTreeMap<Id, Arc<Entity>> {
        &self.sources
    }

    /// The part that `caller` can read, and the outlines of the `evident` definitions of those types.
    pub(crate) fn seen_by(&self, caller: Caller, evident: &[(Id, Option<Id>)]) -> Self {
        let readable = self.types.values().filter(|entity_type| entity_type.source.is_readable_by(caller));
        let types = readable.map(|whole| {
            if whole.definitions.iter().all(|definition| definition.is_readable_by(caller)) {
                return (whole.id, Arc::clone(whole));
            }
            let seen = |definition: Definition| match definition.is_readable_by(caller) {
                true => Some(definition),
                false => evident.contains(&(whole.id, definition.id())).then(|| definition.outline()),
            };
            let mut part = EntityType::clone(whole);
            part.definitions = part.definitions.drain(..).filter_map(seen).collect();
            part.formula_order = formula_order(&part.definitions);
            (part.id, Arc::new(part))
        });
        Self { types: types.collect(), ..Self::default() }
    }

    pub fn types(&self) -> impl Iterator<Item = &EntityType> {
        self.types.values().map(Arc::as_ref)
    }

    pub fn named(&self, name: &str) -> Option<&EntityType> {
        self.types().find(|entity_type| entity_type.name == name)
    }

    pub fn get(&self, id: Id) -> Option<&EntityType> {
        self.types.get(&id).map(Arc::as_ref)
    }

    /// For an entity of type `property`, each type that it is under, with the definition that it is there.
    pub fn holding<'a>(&'a self, definition: &'a View) -> impl Iterator<Item = (&'a EntityType, &'a Definition)> {
        definition.values("_parent").iter().filter_map(|parent| {
            let entity_type = self.get(parent.reference?)?;
            Some((entity_type, entity_type.definitions.iter().find(|held| held.id() == Some(definition.id()))?))
        })
    }

    pub(crate) fn type_of(&self, entity: &Entity) -> Option<&EntityType> {
        self.get(entity.type_id()?)
    }

    pub(crate) fn database(&self) -> Option<&Arc<Entity>> {
        self.database.as_ref()
    }

    pub(crate) fn is_role_holder(&self, id: Id) -> bool {
        self.sources.get(&id).is_some_and(|entity| entity.type_name() == Some(ROLE_HOLDER))
    }

    pub(crate) fn is_administrator(&self, caller: Caller) -> bool {
        caller == Caller::Operator
            || self.database().is_some_and(|entity| entity.right_of(caller) >= Some(Right::Editor))
    }

    /// Every way in which a formula reads another entity, with the type that has the formula.
    pub(crate) fn links(&self) -> impl Iterator<Item = (&EntityType, &Link)> {
        self.types().flat_map(|owner| {
            let fields = owner.formulas().flat_map(|(_, formula)| formula.fields());
            fields.filter_map(Field::link).map(move |link| (owner, link))
        })
    }
}
