//! Values whose property has no definition, and which no table or form therefore shows.

use super::{NewEntity, ServerDraft};
use crate::catalogue::{Kind, PROPERTY};
use crate::error::Result;
use crate::model::{Id, is_protected};

/// The definition that such values need.
#[derive(Clone)]
pub struct Stranded {
    pub entity_type: Id,
    pub type_name: String,
    pub property: String,
    pub kind: Kind,
    pub is_list: bool,
    pub is_multilingual: bool,
}

impl ServerDraft {
    /// The entity must have been loaded.
    pub fn stranded_on(&self, id: Id) -> Vec<Stranded> {
        let Some(entity) = self.built(id).filter(|_| !self.is_foreign(id)) else { return Vec::new() };
        let Some(own) = self.whole_catalogue().type_of(&entity).filter(|own| !own.system) else { return Vec::new() };
        let is_undefined = |name: &str| !is_protected(name) && own.definition(name).is_none();
        let undefined = entity.private.iter().filter(|(name, _)| is_undefined(name));
        let stranded = undefined.filter_map(|(name, values)| {
            let first = values.iter().find(|value| value.id.is_some())?;
            Some(Stranded {
                entity_type: own.id,
                type_name: own.name.clone(),
                property: name.clone(),
                kind: first.field().and_then(Kind::from_word).unwrap_or(Kind::File),
                is_list: values.iter().filter(|value| value.language == first.language).count() > 1,
                is_multilingual: values.iter().any(|value| value.language.is_some()),
            })
        });
        stranded.collect()
    }

    /// The definition is private, so nobody sees the values who could not before.
    pub async fn define_stranded(&mut self, stranded: &Stranded) -> Result<()> {
        // They were found earlier, perhaps in the middle of a long change.
        let Some(own) = self.whole_catalogue().get(stranded.entity_type) else { return Ok(()) };
        if own.definition(&stranded.property).is_some() || !self.has_values(&own.name, &stranded.property).await? {
            return Ok(());
        }
        let definition = NewEntity::new(PROPERTY)
            .under(stranded.entity_type)
            .with("name", stranded.property.as_str())
            .with("type", stranded.kind.word())
            .with_all("list", stranded.is_list.then_some(true))
            .with_all("multilingual", stranded.is_multilingual.then_some(true));
        let id = self.new_id();
        self.stage_new(id, &definition).await?;
        self.replace(id, "_sharing", None);
        self.replace(id, "_inheritrights", Some(true.into()));
        self.settle(vec![id], &[]).await
    }
}
