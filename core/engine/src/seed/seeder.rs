//! Writing the first rows of a database.

use crate::draft::{Origin, ServerDraft};
use crate::error::Result;
use crate::model::{Id, Value};
use crate::people::name_parts;

/// A property to define: its name, its English and Estonian labels, its kind, and settings such as `mandatory`
/// or `default=1`, separated by `; `.
pub(super) type Spec = (&'static str, &'static str, &'static str, &'static str, &'static str);

/// Writes rows directly, because the types that the usual checks rest on do not exist yet.
pub(super) struct Seeder<'a> {
    pub draft: &'a mut ServerDraft,
    pub entity: Id,
    pub property: Id,
    pub owner: Id,
    pub made: Vec<Id>,
}

pub(super) fn bilingual(property: &'static str, [english, estonian]: [&str; 2]) -> [(&'static str, Value); 2] {
    [(property, Value::from(english).in_language("en")), (property, Value::from(estonian).in_language("et"))]
}

impl Seeder<'_> {
    pub fn put(&mut self, id: Id, type_id: Id, values: impl IntoIterator<Item = (&'static str, Value)>) -> Id {
        let system = [("_type", type_id.into()), ("_owner", self.owner.into()), ("_created", self.draft.now().into())];
        for (property, value) in system.into_iter().chain(values) {
            self.draft.push(id, property, value, Origin::Implied);
        }
        self.made.push(id);
        id
    }

    pub fn add(&mut self, type_id: Id, values: impl IntoIterator<Item = (&'static str, Value)>) -> Id {
        self.put(self.draft.new_id(), type_id, values)
    }

    /// Adds an entity that inherits its parent's rights.
    pub fn add_under(
        &mut self,
        parent: Id,
        type_id: Id,
        values: impl IntoIterator<Item = (&'static str, Value)>,
    ) -> Id {
        self.add(type_id, [("_parent", parent.into()), ("_inheritrights", true.into())].into_iter().chain(values))
    }

    pub fn define(&mut self, id: Id, name: &str, labels: [&str; 2], plurals: [&str; 2], specs: &[Spec]) -> Id {
        let values = [("name", name.into()), ("_sharing", "domain".into())].into_iter();
        self.put(id, self.entity, values.chain(bilingual("label", labels)).chain(bilingual("label_plural", plurals)));
        for (place, &(name, english, estonian, kind, settings)) in (1..).zip(specs) {
            let sharing = if settings.contains("_sharing=") { None } else { Some(("_sharing", "domain".into())) };
            let settings = settings.split("; ").filter(|setting| !setting.is_empty()).map(|setting| {
                setting.split_once('=').map_or((setting, true.into()), |(property, text)| (property, text.into()))
            });
            let values =
                [("_parent", id.into()), ("name", name.into()), ("type", kind.into()), ("ordinal", place.into())];
            self.add(
                self.property,
                values.into_iter().chain(bilingual("label", [english, estonian])).chain(sharing).chain(settings),
            );
        }
        id
    }

    pub async fn finish(self) -> Result<()> {
        self.draft.0 = self.draft.fork().settled(self.made).await?;
        Ok(())
    }
}

pub(super) fn person_values(name: &str) -> Vec<(&'static str, Value)> {
    let parts = name_parts(name).into_iter().map(|(property, part)| (property, part.into()));
    [("_sharing", "domain".into())].into_iter().chain(parts).collect()
}
