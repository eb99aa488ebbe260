//! What comes before the types of an upgrade are declared.

use crate::catalogue::Named;
use crate::draft::{Draft, Edit, MAX_UNSPLIT};
use crate::error::{Error, Result};
use crate::model::Caller;
use crate::plugin::TypeSpec;
use crate::query::Query;

/// An upgrade runs with its administrator's rights, and would pass over these without a word.
pub(super) async fn refuse_hidden(draft: &Draft, specs: &[TypeSpec]) -> Result<()> {
    for spec in Vec::from_iter(specs.iter().filter(|own| draft.whole_catalogue().named(own.name).is_some())) {
        let all = Query::of_type(spec.name).limit(0);
        if draft.find(&all).await?.count < draft.find_as(Caller::Operator, &all).await?.count {
            let cause =
                format!("Some entities of type {} are hidden from you, and the upgrade would miss them", spec.name);
            return Err(Error::conflict(format!("{cause}; have their owners share them with you")));
        }
    }
    Ok(())
}

/// All at first, since a new property may take a name that another has given up.
pub(super) async fn rename(draft: &mut Draft, specs: &[TypeSpec]) -> Result<()> {
    let all = Vec::from_iter(specs.iter().flat_map(|own| own.properties.iter().map(|spec| (own.name, spec))));
    for (entity_type, spec) in all {
        let stored = |name: &str| draft.whole_catalogue().named(entity_type)?.definition(name)?.id();
        let former = spec.former_names.iter().find_map(|&old| Some((old, stored(old)?)));
        let Some((old, id)) = former.filter(|_| stored(spec.name).is_none()) else { continue };
        if draft.count_values(entity_type, old).await?.1 > MAX_UNSPLIT {
            return Err(Error::conflict(format!(
                "An upgrade renames `{old}` on at most {MAX_UNSPLIT} entities; uninstall the plugin, rename it to `{}`, and install again",
                spec.name
            )));
        }
        draft.rename_mentions(Named { entity_type, property: Some(old) }, spec.name).await?;
        draft.edit(Edit::new(id).set("name", spec.name)).await?;
        draft.rewrite_values(entity_type, old, spec.name, |value| Ok(Some(value.clone()))).await?;
    }
    Ok(())
}
