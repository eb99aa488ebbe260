use std::collections::BTreeMap;
use std::sync::Arc;

use super::definition::{Definition, Kind, Translation, translations};
use super::marks::{GUARDED_BY, marks};
use super::sources::{DATABASE, ENTITY, PROPERTY, Replacement, Sources};
use crate::formula::{Field, Formula, Link};
use crate::model::{Caller, Entity, Id, ROLE_HOLDER, Right, Sharing, View};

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
    /// The only operations that may make or delete its entities. Empty means any.
    pub guarded_by: Vec<String>,
    /// In the order of their `ordinal`.
    pub definitions: Vec<Definition>,
    pub(crate) source: Arc<Entity>,
    /// A managed type has one.
    pub(crate) role_holder: Option<Arc<Entity>>,
    /// Whoever can read these can read it and all its definitions. Adjacent ones differ in their readers.
    gates: Vec<Arc<Entity>>,
    /// Places in `definitions`: each formula after those that it reads. Those on a cycle are left out.
    formula_order: Vec<usize>,
}

impl EntityType {
    /// Whether only Abiline itself may have a type of this name.
    pub fn is_reserved(name: &str) -> bool {
        matches!(name, DATABASE | ENTITY | "menu" | "plugin" | PROPERTY | ROLE_HOLDER)
    }

    fn read(id: Id, sources: &Sources) -> Option<Self> {
        let entity = sources.under(id, ENTITY).next()?;
        let name = entity.name()?.to_owned();
        let mut definitions: Vec<_> = sources.under(id, PROPERTY).filter_map(Definition::read).collect();
        let own = definitions.iter().filter_map(|definition| definition.source.as_ref());
        let mut gates: Vec<_> = [entity].into_iter().chain(own).cloned().collect();
        gates.dedup_by(|a, b| a.has_readers_of(b));
        add_built_in(&name, &mut definitions);
        set_aside_unknown_operators(&mut definitions);
        definitions.sort_by(|a, b| a.ordinal.unwrap_or(f64::MAX).total_cmp(&b.ordinal.unwrap_or(f64::MAX)));
        Some(Self {
            id,
            labels: translations(entity, "label"),
            plurals: translations(entity, "label_plural"),
            sharing: Sharing::of(&entity.private).unwrap_or_default(),
            system: Self::is_reserved(&name) || !entity.values("system").is_empty(),
            guarded_by: marks(entity, GUARDED_BY),
            formula_order: formula_order(&definitions),
            source: Arc::clone(entity),
            role_holder: sources.under(id, ROLE_HOLDER).last().cloned(),
            gates,
            name,
            definitions,
        })
    }

    /// As much of it as its entities show.
    fn outline(&self) -> Self {
        let source =
            Arc::new(Entity { private: Arc::default(), shared: Arc::default(), ..Entity::clone(&self.source) });
        Self { labels: Vec::new(), plurals: Vec::new(), source, ..self.clone() }
    }

    pub fn definition(&self, name: &str) -> Option<&Definition> {
        self.definitions.iter().find(|definition| definition.name == name)
    }

    /// Whether access to it is given by roles.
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

    /// Whether the property is a formula that reads other entities, itself or through another of this type's.
    pub fn reads_others(&self, property: &str) -> bool {
        let reads =
            |field: &Field| field.link().is_some() || field.own_property().is_some_and(|own| self.reads_others(own));
        self.formulas().any(|(name, formula)| name == property && formula.fields().any(reads))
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
        ENTITY => built_in.extend([list("default_parent", Kind::Reference), list("condition", Kind::Text)]),
        PROPERTY => {
            let kinds = Kind::WORDS.iter().map(|&word| word.to_owned()).collect();
            built_in.extend([Definition { set: kinds, ..required("type") }, text("group"), list("set", Kind::String)]);
            built_in.extend(
                ["mandatory", "multilingual", "list", "readonly", "search", "index", "unique"]
                    .map(|n| plain(n, Kind::Boolean)),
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
    sources: Sources,
    database: Option<Arc<Entity>>,
}

impl Catalogue {
    /// The types of the entities that it is made of.
    #[doc(hidden)]
    pub const SOURCE_TYPES: [&str; 4] = [ENTITY, PROPERTY, DATABASE, ROLE_HOLDER];

    pub(crate) fn includes(entity: &Entity) -> bool {
        entity.type_name().is_some_and(|name| Self::SOURCE_TYPES.contains(&name))
    }

    /// The catalogue after these changes. Only the types that they touch are rebuilt.
    #[doc(hidden)]
    pub fn revised(&self, replacements: &[Replacement]) -> Self {
        let Self { mut types, mut sources, mut database } = self.clone();
        for id in sources.revise(replacements) {
            types.remove(&id);
            types.extend(EntityType::read(id, &sources).map(|entity_type| (id, Arc::new(entity_type))));
        }
        let is_database = |entity: &&Arc<Entity>| entity.type_name() == Some(DATABASE);
        if replacements.iter().any(|Replacement { old, new }| old.iter().chain(new).any(|own| is_database(&own))) {
            database = sources.all().find(is_database).cloned();
        }
        Self { types, sources, database }
    }

    /// Its types that are not the very ones that `old` has.
    pub(crate) fn changed_since<'a>(&'a self, old: &'a Self) -> impl Iterator<Item = &'a EntityType> {
        let changed = self.types.values().filter(|own| old.types.get(&own.id).is_none_or(|old| !Arc::ptr_eq(old, own)));
        changed.map(Arc::as_ref)
    }

    pub(crate) fn sources(&self) -> impl Iterator<Item = &Arc<Entity>> {
        self.sources.all()
    }

    /// The part that `caller` can read, and the outlines of what is `evident`: a definition of a type, or with none the type.
    pub(crate) fn seen_by(&self, caller: Caller, evident: &[(Id, Option<Id>)]) -> Self {
        let types = self.types.values().filter_map(|whole| {
            if whole.gates.iter().all(|entity| entity.is_readable_by(caller)) {
                return Some((whole.id, Arc::clone(whole)));
            }
            let mut part = match whole.source.is_readable_by(caller) {
                true => EntityType::clone(whole),
                false => evident.contains(&(whole.id, None)).then(|| whole.outline())?,
            };
            let seen = |definition: Definition| match definition.is_readable_by(caller) {
                true => Some(definition),
                false => evident.contains(&(whole.id, definition.id())).then(|| definition.outline()),
            };
            part.definitions = part.definitions.drain(..).filter_map(seen).collect();
            part.formula_order = formula_order(&part.definitions);
            Some((part.id, Arc::new(part)))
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
        self.sources.under(id, ROLE_HOLDER).any(|entity| entity.id == id)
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
