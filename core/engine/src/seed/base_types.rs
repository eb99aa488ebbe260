//! What every database starts with: the base types, its own entity, and a first administrator.

use super::seeder::{Seeder, person_values};
use crate::draft::{Origin, ServerDraft};
use crate::error::{Error, Result};
use crate::model::Id;

/// Fills an empty database with its base types and first administrator, and returns that person.
pub async fn initialise(draft: &mut ServerDraft, database_name: &str, owner_name: &str) -> Result<Id> {
    if draft.catalogue().types().next().is_some() {
        return Err(Error::conflict(format!("Database {database_name} is already set up")));
    }
    if owner_name.trim().is_empty() {
        return Err(Error::invalid("The first administrator needs a name"));
    }
    let [entity, property, database_type, person, database, owner] = [(); 6].map(|()| draft.new_id());
    let mut seeder = Seeder { draft, entity, property, owner, made: Vec::new() };
    let name = ("name", "Name", "Nimi", "string", "mandatory; search");
    let label = ("label", "Label", "Silt", "string", "multilingual");
    let kind = ("type", "Type", "Tüüp", "string", "mandatory");
    seeder.define(entity, "entity", ["Entity type", "Objektitüüp"], ["Entity types", "Objektitüübid"], &[name, label]);
    seeder.define(
        property,
        "property",
        ["Property", "Parameeter"],
        ["Properties", "Parameetrid"],
        &[name, kind, label],
    );
    seeder.define(database_type, "database", ["Database", "Andmebaas"], ["Databases", "Andmebaasid"], &[name]);
    let of_person = [
        ("forename", "First name", "Eesnimi", "string", "mandatory"),
        ("surname", "Last name", "Perenimi", "string", ""),
        ("email", "E-mail", "E-post", "string", "search; _sharing=private"),
        ("name", "Name", "Nimi", "string", "search; formula=forename surname ' ' CONCAT_WS"),
    ];
    seeder.define(person, "person", ["Person", "Isik"], ["People", "Isikud"], &of_person);
    // So that the administrators manage every person, and the members see each other's names.
    seeder.draft.push(person, "default_parent", database.into(), Origin::Implied);
    seeder.put(
        database,
        database_type,
        [("name", database_name.into()), ("_sharing", "domain".into()), ("_inheritrights", true.into())],
    );
    seeder.put(owner, person, person_values(owner_name).into_iter().chain([("_parent", database.into())]));
    seeder.finish().await?;
    Ok(owner)
}
