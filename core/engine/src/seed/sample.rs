//! The sample library of the demo and of plugins' examples.

use jiff::civil::date;

use super::seeder::{Seeder, Spec, bilingual, person_values};
use crate::draft::ServerDraft;
use crate::error::Result;
use crate::model::{Id, Value};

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

/// Adds a small library to a database that [`initialise`](super::initialise) has just filled.
pub async fn add_sample(draft: &mut ServerDraft, owner: Id) -> Result<()> {
    let [entity, property, person] =
        ["entity", "property", "person"].map(|name| draft.entity_type(name).map(|found| found.id));
    let database = draft.whole_catalogue().database().map_or(owner, |database| database.id);
    let (person, ids) = (person?, [(); 5].map(|()| draft.new_id()));
    let mut seeder = Seeder { draft, entity: entity?, property: property?, owner, made: Vec::new() };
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
