//! Reading through the caller's view.

use super::Draft;
use crate::catalogue::EntityType;
use crate::derive::search_of;
use crate::error::{Error, ErrorKind, Problem, Result, closest, excerpt};
use crate::model::{Caller, Entity, Id, Right, Row, Value, View};
use crate::query::{Part, Query};

/// One page of what a query finds.
#[derive(Debug)]
#[non_exhaustive]
pub struct Page {
    pub entities: Vec<View>,
    /// How many match in all.
    pub count: usize,
}

impl Draft {
    /// An entity, or `NotFound` if it is missing or hidden.
    pub async fn entity(&self, id: Id) -> Result<View> {
        self.load([id]).await?;
        self.view(id)
    }

    /// An entity on which the caller holds at least `right`.
    pub async fn require(&self, id: Id, right: Right) -> Result<View> {
        self.load([id]).await?;
        self.view_with(id, right)
    }

    /// The name of an entity for a description, or its id if the caller cannot see one.
    pub async fn name_of(&self, id: Id) -> Result<String> {
        self.load([id]).await?;
        Ok(self.view(id).map_or_else(|_| id.to_string(), |view| view.name()))
    }

    pub(crate) fn view(&self, id: Id) -> Result<View> {
        let view = self.built(id).and_then(|entity| entity.view(self.caller));
        view.map(|view| self.observed(view)).ok_or_else(|| Error::not_found(format!("Entity {id} not found")))
    }

    pub(super) fn view_with(&self, id: Id, right: Right) -> Result<View> {
        let view = self.view(id)?;
        if right > Right::Viewer && self.built(id).is_some_and(|entity| entity.is_mirror) {
            return Err(Error::forbidden(format!("\"{}\" is a read-only copy from another database", view.name())));
        }
        if view.right() < Some(right) {
            return Err(Error::forbidden(format!("You need the {right} right on \"{}\"", view.name())));
        }
        if right > Right::Viewer {
            self.refuse_without_owner_role(id)?;
        }
        Ok(view)
    }

    /// An entity that the caller may put others under.
    pub async fn require_parent(&self, id: Id) -> Result<View> {
        let parent = self.require(id, Right::Expander).await;
        let parent = parent.map_err(|error| error.recast(ErrorKind::NotFound, ErrorKind::Invalid))?;
        if self.whole_catalogue().is_role_holder(id) {
            return Err(Error::invalid(format!(
                "\"{}\" only holds roles, and cannot be given as a parent",
                parent.name()
            )));
        }
        Ok(parent)
    }

    /// A type that the caller can read.
    pub fn entity_type(&self, name: &str) -> Result<&EntityType> {
        let catalogue = self.catalogue();
        catalogue.named(name).ok_or_else(|| {
            let similar = closest(name, catalogue.types().map(|entity_type| entity_type.name.as_str()));
            let hint = similar.map(|similar| format!("; did you mean `{similar}`?")).unwrap_or_default();
            Error::invalid(format!("Entity type {} not found{hint}", excerpt(name)))
        })
    }

    /// A live value that the caller can see, with its entity and the name of its property.
    pub async fn value(&self, id: Id) -> Result<(View, String, Value)> {
        let missing = || Error::not_found(format!("Value {id} not found"));
        let row = self.row(id).await?.ok_or_else(missing)?;
        self.load([row.entity]).await?;
        let entity = self.view(row.entity).map_err(|_| missing())?;
        let value = entity.values(&row.property).iter().find(|value| value.id == Some(id)).ok_or_else(missing)?.clone();
        Ok((entity, row.property, value))
    }

    /// A row, live or not, whoever may see it.
    pub(super) async fn row(&self, id: Id) -> Result<Option<Row>> {
        match self.state.journal.iter().rfind(|entry| entry.row.id == id) {
            Some(entry) => Ok(Some(Row::clone(&entry.row))),
            None => Ok(self.base.rows_by_id(&[id]).await?.pop()),
        }
    }

    /// Whether `query` finds this entity. Nothing if it is missing or hidden.
    pub async fn matches(&self, id: Id, query: &Query) -> Result<Option<bool>> {
        self.load([id]).await?;
        let Some(entity) = self.built(id).filter(|entity| entity.is_readable_by(self.caller)) else {
            self.note_wide_read();
            return Ok(None);
        };
        self.note_query(query);
        let entity_type = self.whole_catalogue().type_of(&entity).filter(|_| !query.words.is_empty());
        let searchable = Entity { search: search_of(&entity.private, entity_type), ..Entity::clone(&entity) };
        Ok(Some(query.select(&searchable, self.caller).is_some()))
    }

    pub async fn find(&self, query: &Query) -> Result<Page> {
        self.find_as(self.caller, query).await
    }

    /// What a person finds also depends on inherited rights, and an order may on anything.
    pub(super) fn note_search(&self, caller: Caller, query: &Query) {
        if caller == Caller::Operator && query.sort.is_empty() { self.note_query(query) } else { self.note_wide_read() }
    }

    pub(crate) async fn find_as(&self, caller: Caller, query: &Query) -> Result<Page> {
        self.note_search(caller, query);
        let pending = self.state.entities.values().flatten();
        let mut views: Vec<View> = pending.filter_map(|entity| query.select(entity, caller)).collect();
        // Pending matches may sort anywhere, so the page can be cut only once both are merged.
        let stored_part = if views.is_empty() { query.clone() } else { query.up_to_page() };
        let except: Vec<Id> = self.state.entities.keys().copied().collect();
        let found = self.base.snapshot.find(&stored_part, caller, &except).await?;
        let count = found.count + views.len();
        let merged = Query { skip: query.skip - stored_part.skip, ..query.clone() };
        views.extend(self.base.remember(found.entities).iter().filter_map(|entity| entity.view(caller)));
        Ok(Page { entities: merged.page(views).into_iter().map(|view| self.observed(view)).collect(), count })
    }

    /// Refuses a query that names a property its type lacks, or the wrong kind of value. Such a filter matches
    /// nothing or everything, and is nearly always a slip.
    pub async fn check_query(&self, query: &Query) -> Result<()> {
        let Some(type_name) = query.type_name() else { return Ok(()) };
        let Some(entity_type) = self.catalogue().named(type_name) else { return Ok(()) };
        let mut tested = Vec::new();
        for condition in &query.conditions {
            tested.extend(condition.properties().filter(|name| !name.starts_with('_')).map(|name| (name, condition)));
        }
        for (name, condition) in tested {
            let part = condition.part.name();
            let definition = entity_type.definition(name);
            let kind = definition.filter(|definition| definition.formula.is_none()).and_then(|d| d.kind.field());
            let problem = match kind {
                None if definition.is_none() => entity_type.no_such_property(name),
                Some(kind)
                    if kind != part && kind != "reference" && !matches!(condition.part, Part::Id | Part::Language) =>
                {
                    Problem::new(
                        "wrong_kind",
                        format!("`{name}` holds no {part}"),
                        format!("filter by `{name}.{kind}`"),
                    )
                }
                _ => continue,
            };
            // The caller may see values whose definition they cannot read.
            let in_use = Query::of_type(type_name).filter(&format!("{name}.{part}.exists"), "true")?.limit(0);
            if self.find(&in_use).await?.count == 0 {
                return Err(problem.on(name).into());
            }
        }
        Ok(())
    }
}

impl EntityType {
    /// The problem of naming a property that this type lacks, with the closest one that it has.
    pub fn no_such_property(&self, name: &str) -> Problem {
        let names: Vec<&str> = self.definitions.iter().map(|definition| definition.name.as_str()).collect();
        let hint = match closest(name, names.iter().copied()) {
            Some(similar) => format!("did you mean `{similar}`?"),
            None if names.is_empty() => "define it first".to_owned(),
            None => format!("define it first, or use one of {}", names.join(", ")),
        };
        Problem::new("undefined_property", format!("`{}` has no property `{name}`", self.name), hint).on(name)
    }
}
