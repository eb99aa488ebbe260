//! Answers about the types and their properties. The model only picks the type.

use abiline_engine::host::{Host, Language};
use abiline_engine::{Definition, EntityType};

use super::{Asked, Tables};
use crate::dialogue::{Dialogue, Step};
use crate::retrieve::data_types;

const LIST_TYPES: &str = "SHOW TABLES";

pub(crate) async fn describe(
    dialogue: &mut Dialogue<'_>,
    reader: &Host,
    asked: &Asked,
    language: Language,
) -> Step<String> {
    let types = data_types(reader.catalogue());
    let options: Vec<_> = [None].into_iter().chain(Tables::offered(reader, asked).into_iter().map(Some)).collect();
    let said = |option: &Option<&EntityType>| {
        option.map_or(LIST_TYPES.to_owned(), |each| format!("SHOW COLUMNS FROM {}", each.name))
    };
    let Some(EntityType { name, definitions, .. }) = dialogue.choose(&asked.for_model(), &options, said).await? else {
        let names: Vec<&str> = types.iter().map(|each| each.name.as_str()).collect();
        return Ok(format!("{}: {}.", language.pick("The entity types are", "Objektitüübid on"), names.join(", ")));
    };
    let heading = language.pick(format!("The properties of {name}:"), format!("Objektitüübi {name} parameetrid:"));
    Ok(definitions.iter().fold(heading, |all, each| format!("{all}\n- {}", definition(each, language))))
}

fn definition(definition: &Definition, language: Language) -> String {
    let mut notes = vec![definition.kind.to_string()];
    notes.extend(definition.target_type().map(|target| format!("→ {target}")));
    notes.extend(definition.mandatory.then(|| language.pick("mandatory", "kohustuslik").to_owned()));
    notes.extend((!definition.set.is_empty()).then(|| definition.set.join(" / ")));
    notes.extend(definition.formula.iter().filter(|formula| !formula.is_empty()).map(|formula| format!("= {formula}")));
    format!("{} ({})", definition.name, notes.join(", "))
}
