//! The first contents of a database: its base types and administrator, and the sample library.

use jiff::civil::date;

use crate::draft::{Host, Origin};
use crate::error::{Error, Result};
use crate::model::{Id, Value};

/// A property to define: its name, its English and Estonian labels, its kind, and settings such as `mandatory`
/// or `default=1`, separated by `; `.
type Spec = (&'static str, &'static str, &'static str, &'static str, &'static str);

/// Writes rows directly, because the types that the usual checks rest on do not exist yet.
struct Seeder<'a> {
    host: &'a mut Host,
    entity: Id,
    property: Id,
    owner: Id,
    made: Vec<Id>,
}

fn bilingual(property: &'static str, [english, estonian]: [&str; 2]) -> [(&'static str, Value); 2] {
    [(property, Value::from(english).in_language("en")), (property, Value::from(estonian).in_language("et"))]
}

impl Seeder<'_> {
    fn put(&mut self, id: Id, type_id: Id, values: impl IntoIterator<Item = (&'static str, Value)>) -> Id {
        let system = [("_type", type_id.into()), ("_owner", self.owner.into()), ("_created", self.host.now().into())];
        for (property, value) in system.into_iter().chain(values) {
            self.host.push(id, property, value, Origin::Implied);
        }
        self.made.push(id);
        id
    }

    fn add(&mut self, type_id: Id, values: impl IntoIterator<Item = (&'static str, Value)>) -> Id {
        self.put(self.host.new_id(), type_id, values)
    }

    /// Adds an entity that inherits its parent's rights.
    fn add_under(&mut self, parent: Id, type_id: Id, values: impl IntoIterator<Item = (&'static str, Value)>) -> Id {
        self.add(type_id, [("_parent", parent.into()), ("_inheritrights", true.into())].into_iter().chain(values))
    }

    fn define(&mut self, id: Id, name: &str, labels: [&str; 2], plurals: [&str; 2], specs: &[Spec]) -> Id {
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

    async fn finish(self) -> Result<()> {
        self.host.0 = self.host.fork().settled(self.made).await?;
        Ok(())
    }
}

fn person_values(name: &str) -> Vec<(&'static str, Value)> {
    let words: Vec<&str> = name.split_whitespace().collect();
    let mut values = vec![("_sharing", "domain".into())];
    match &words[..] {
        [forenames @ .., surname] if !forenames.is_empty() => {
            values.extend([("forename", forenames.join(" ").into()), ("surname", (*surname).into())]);
        }
        _ => values.push(("forename", name.trim().into())),
    }
    values
}

/// Fills an empty database with its base types and first administrator, and returns that person.
pub async fn initialise(host: &mut Host, database_name: &str, owner_name: &str) -> Result<Id> {
    if host.catalogue().types().next().is_some() {
        return Err(Error::conflict(format!("Database {database_name} is already set up")));
    }
    if owner_name.trim().is_empty() {
        return Err(Error::invalid("The first administrator needs a name"));
    }
    let [entity, property, database_type, person, database, owner] = [(); 6].map(|()| host.new_id());
    let mut seeder = Seeder { host, entity, property, owner, made: Vec::new() };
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
    seeder.host.push(person, "default_parent", database.into(), Origin::Implied);
    seeder.put(
        database,
        database_type,
        [("name", database_name.into()), ("_sharing", "domain".into()), ("_inheritrights", true.into())],
    );
    seeder.put(owner, person, person_values(owner_name).into_iter().chain([("_parent", database.into())]));
    seeder.finish().await?;
    Ok(owner)
}

const BOOK: &[Spec] = &[
    ("name", "Title", "Pealkiri", "string", "mandatory; search"),
    ("author", "Author", "Autor", "string", "list; search"),
    ("year", "Year", "Aasta", "number", ""),
    ("price", "Price", "Hind", "number", "_sharing=private"),
    ("status", "Status", "Olek", "string", "default=available; set=available; set=lent; set=lost"),
    ("note", "Note", "Märkus", "string", ""),
    ("isbn", "ISBN", "ISBN", "string", "readonly"),
    ("lending_count", "Times lent", "Laenutusi", "number", "formula=_referrer.lending._id COUNT"),
];
const FOLDER: &[Spec] = &[
    ("name", "Name", "Nimi", "string", "mandatory; multilingual; search"),
    ("book_count", "Books", "Raamatuid", "number", "formula=_child.book._id COUNT"),
];
const LENDING: &[Spec] = &[
    ("book", "Book", "Raamat", "reference", "mandatory; reference_query=_type.string=book"),
    ("borrower", "Borrower", "Laenaja", "reference", "mandatory; reference_query=_type.string=person"),
    ("due", "Due", "Tähtaeg", "date", "default=+14d"),
    ("returned", "Returned", "Tagastatud", "boolean", "default=false"),
    ("name", "Name", "Nimi", "string", "search; formula=book.book.name borrower.person.name ' / ' CONCAT_WS"),
];
const INVOICE: &[Spec] = &[
    ("number", "Number", "Number", "counter", ""),
    ("customer", "Customer", "Klient", "reference", "reference_query=_type.string=person"),
    ("issued", "Issued", "Kuupäev", "date", ""),
    ("name", "Name", "Nimi", "string", "search; formula='Invoice ' number"),
    ("total", "Total", "Kokku", "number", "formula=_child.invoice_row.total SUM"),
];
const INVOICE_ROW: &[Spec] = &[
    ("name", "Item", "Nimetus", "string", "mandatory; search"),
    ("quantity", "Quantity", "Kogus", "number", "default=1"),
    ("price", "Price", "Hind", "number", ""),
    ("total", "Total", "Kokku", "number", "formula=quantity price MULTIPLY"),
];

/// Adds a small library to a database that [`initialise`] has just filled.
pub async fn add_sample(host: &mut Host, owner: Id) -> Result<()> {
    let [entity, property, person] =
        ["entity", "property", "person"].map(|name| host.entity_type(name).map(|found| found.id));
    let database = host.whole_catalogue().database().map_or(owner, |database| database.id);
    let (person, ids) = (person?, [(); 5].map(|()| host.new_id()));
    let mut seeder = Seeder { host, entity: entity?, property: property?, owner, made: Vec::new() };
    let folder = seeder.define(ids[0], "folder", ["Folder", "Kaust"], ["Folders", "Kaustad"], FOLDER);
    let book = seeder.define(ids[1], "book", ["Book", "Raamat"], ["Books", "Raamatud"], BOOK);
    let lending = seeder.define(ids[2], "lending", ["Lending", "Laenutus"], ["Lendings", "Laenutused"], LENDING);
    let invoice = seeder.define(ids[3], "invoice", ["Invoice", "Arve"], ["Invoices", "Arved"], INVOICE);
    let row =
        seeder.define(ids[4], "invoice_row", ["Invoice row", "Arve rida"], ["Invoice rows", "Arve read"], INVOICE_ROW);

    let [editor, viewer, _] = ["Eva Editor", "Viktor Viewer", "Otto Outsider"]
        .map(|name| seeder.add_under(database, person, person_values(name)));
    let team = [("_editor", editor.into()), ("_viewer", viewer.into()), ("_inheritrights", true.into())];
    let library = seeder.add(folder, bilingual("name", ["Library", "Raamatukogu"]).into_iter().chain(team));
    let shared = || ("_sharing", Value::from("domain"));
    let fiction =
        seeder.add_under(library, folder, bilingual("name", ["Fiction", "Ilukirjandus"]).into_iter().chain([shared()]));
    let rare = seeder.add_under(library, folder, bilingual("name", ["Rare books", "Haruldused"]));

    let mut shelve = |parent, title: &str, author: &str, year: i32, price: f64, more: Vec<(&'static str, Value)>| {
        let status = if title == "Dracula" { "lent" } else { "available" };
        let values =
            [("name", title.into()), ("author", author.into()), ("year", year.into()), ("price", price.into())];
        seeder.add_under(parent, book, values.into_iter().chain([("status", status.into())]).chain(more))
    };
    shelve(fiction, "Emma", "Jane Austen", 1815, 12.0, vec![shared(), ("note", "signed copy".into())]);
    let dracula = shelve(fiction, "Dracula", "Bram Stoker", 1897, 9.5, vec![shared()]);
    shelve(fiction, "Ulysses", "James Joyce", 1922, 24.0, vec![shared()]);
    shelve(rare, "Kalevipoeg", "Friedrich Reinhold Kreutzwald", 1862, 450.0, Vec::new());

    let loan = [
        ("book", dracula.into()),
        ("borrower", viewer.into()),
        ("due", date(2027, 1, 15).into()),
        ("returned", false.into()),
    ];
    seeder.add_under(library, lending, loan);
    let number = Value { number: Some(1001.0), ..Value::from("INV-1001") };
    let bill = [
        ("number", number),
        ("customer", viewer.into()),
        ("issued", date(2026, 12, 1).into()),
        ("_inheritrights", true.into()),
    ];
    let bill = seeder.add(invoice, bill);
    seeder.add_under(bill, row, [("name", "Late fee".into()), ("quantity", 3.into()), ("price", 0.5.into())]);
    seeder.add_under(bill, row, [("name", "Postage".into()), ("quantity", 1.into()), ("price", 4.into())]);
    seeder.finish().await
}
