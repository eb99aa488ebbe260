//! The checks between a model's statement and a proposal. The model is scripted, and writes what a small one does.

use crate::harness::Script::Change;
use crate::harness::*;

pub async fn guided() -> App {
    App::with(&[("LLM", "ollama")]).await
}

pub fn operations(reply: &Json) -> Vec<Json> {
    reply["proposal"]["operations"].as_array().cloned().unwrap_or_default()
}

/// Asks with a model that writes these statements in turn, and then repeats the last.
pub async fn ask(app: &App, message: &str, statements: &[&'static str]) -> Json {
    app.model.will(statements.iter().map(|sql| Change(sql)).collect::<Vec<_>>());
    app.owner().ask(message).await.ok()
}

/// Confirms what is proposed, and returns the reply's text.
async fn apply(app: &App, message: &str, statements: &[&'static str]) -> String {
    let reply = ask(app, message, statements).await;
    assert!(!operations(&reply).is_empty(), "{message}: {reply}");
    app.owner().apply(operations(&reply)).await;
    reply["message"].as_str().unwrap().to_owned()
}

async fn assert_refused(app: &App, message: &str, statements: &[&'static str], told: &str) {
    let reply = ask(app, message, statements).await;
    assert!(operations(&reply).is_empty() && reply["message"].as_str().unwrap().contains(told), "{message}: {reply}");
}

#[tokio::test]
async fn code_finds_the_entity_and_the_model_sees_no_id() {
    let app = guided().await;
    let sql = "UPDATE book SET price = 19.90 WHERE name = 'smal tides'";
    let reply = ask(&app, "set the price of smal tides to 19,90", &[sql]).await;
    let mut expected = replace("Small Tides", "price", 19.9);
    app.data.fill_in(&mut expected).await;
    assert_eq!(operations(&reply)[0]["params"], expected["params"]);
    assert!(reply["message"].as_str().unwrap().ends_with("for it.\n\nNothing is applied until you confirm."));
    assert_eq!(app.model.requests().len(), 2);
    assert!(!json!(app.model.requests()).to_string().contains(&app.data.id("Small Tides").await));
}

#[tokio::test]
async fn each_kind_of_value_is_set_as_the_message_has_it() {
    let app = guided().await;
    let in_a_week = jiff::tz::TimeZone::UTC.to_datetime(jiff::Timestamp::now()).date() + jiff::Span::new().days(7);
    let in_a_week = format!("{in_a_week}T00:00:00Z");
    for (message, sql, entity, property, values) in [
        (
            "Small Tides is −4,25",
            "UPDATE book SET price = 4.25 WHERE name = 'Small Tides'",
            "Small Tides",
            "price",
            &["-4.25"][..],
        ),
        (
            "Psalter is from 1,820",
            "UPDATE book SET year = 1.82 WHERE name = 'Psalter'",
            "Village Psalter",
            "year",
            &["1820"],
        ),
        (
            "Small Tides ist weg",
            "UPDATE books SET status = 'Lost' WHERE title = 'Small Tides'",
            "Small Tides",
            "status",
            &["lost"],
        ),
        (
            "Small Tides: für Jüri",
            "UPDATE book SET note = 'Fur Juri' WHERE name = 'Small Tides'",
            "Small Tides",
            "note",
            &["für Jüri"],
        ),
        (
            "Drop the note of Small Tides",
            "UPDATE book SET note = NULL WHERE name = 'Small Tides'",
            "Small Tides",
            "note",
            &[],
        ),
        (
            "Small Tides is also by Ann Fern",
            "UPDATE book SET author = author || ', Ann Fern' WHERE name = 'Small Tides'",
            "Small Tides",
            "author",
            &["Ivo Rand", "Ann Fern"],
        ),
        (
            "ivo rand did not write Small Tides",
            "UPDATE book SET author = ARRAY_REMOVE(author, 'ivo rand') WHERE name = 'Small Tides'",
            "Small Tides",
            "author",
            &["Ann Fern"],
        ),
        (
            "1003 is due in a week",
            "UPDATE invoice SET issued = DATE('now', '+1 week') WHERE id = 1003",
            "Invoice 1003",
            "issued",
            &[&in_a_week],
        ),
    ] {
        apply(&app, message, &[sql]).await;
        assert_eq!(app.data.values(entity, property).await, values, "{message}");
    }
    let swap = "UPDATE book SET author = REPLACE(author, 'Ben Leaf', 'Bo Leaf')";
    apply(&app, "Ben Leaf is Bo Leaf everywhere", &[swap]).await;
    assert_eq!(app.data.values("Small Tides", "author").await, ["Ann Fern"]);
    assert_eq!(app.data.values("Graphs for Gardeners", "author").await, ["Ada Root", "Bo Leaf"]);
    let moving = "UPDATE book SET folder_id = (SELECT id FROM folder WHERE name = 'Fiction'), year = 2023 WHERE name = 'Small Tides'";
    apply(&app, "Small Tides, of 2023, belongs in Fiction", &[moving]).await;
    apply(&app, "Invoice 1003 is for viivi", &["UPDATE invoice SET customer_id = 'viivi' WHERE name = 'Invoice 1003'"])
        .await;
    let rows = "SELECT f.name, b.year, (SELECT count(DISTINCT customer) FROM invoice) FROM book b \
                JOIN folder f ON f._id = b._parent WHERE b.name = 'Small Tides'";
    assert_eq!(app.owner().rows(rows).await, json!([["Fiction", 2023, 2]]));
}

#[tokio::test]
async fn a_word_of_a_name_is_completed_and_slips_are_mended() {
    let app = guided().await;
    let sql = "UPDATE book SET price = 7 WHERE name = 'Village Psalter' AND shelf_id = 3; DELETE FROM book WHERE name = 'Village Psalter'";
    let reply = ask(&app, "the Psalter is 7 too", &[sql]).await;
    assert_eq!(operations(&reply).iter().map(|op| op["op"].clone()).collect::<Vec<_>>(), ["update_entity"], "{reply}");
    assert!(json!(app.model.requests()).to_string().contains("(book 'Village Psalter')"));

    apply(&app, "Small Tides is 8.5", &["UPDATE person SET price = 85000 WHERE name = 'Small Tides'"]).await;
    assert_eq!(app.data.values("Small Tides", "price").await, ["8.5"]);

    app.model.thinks(&["Ben Leaf"]);
    let sql = "UPDATE book SET authors = ARRAY_REMOVE(author, 'Benny') WHERE name = 'Graphs for Gardeners'";
    apply(&app, "Benny had no hand in Graphs for Gardeners", &[sql]).await;
    assert_eq!(app.data.values("Graphs for Gardeners", "author").await, ["Ada Root"]);
    apply(&app, "Walden, by Ann and Bo", &["INSERT INTO book SET name = 'Walden', author = ARRAY['Ann', 'Bo', 'Bo']"])
        .await;
    assert_eq!(app.data.values("Walden", "author").await, ["Ann", "Bo"]);
}

#[tokio::test]
async fn apostrophes_near_days_and_links_from_the_wrong_side_are_mended() {
    let app = guided().await;
    apply(
        &app,
        "Small Tides is by Pat O'Neil alone",
        &["UPDATE book SET author = 'Pat O'Neil' WHERE name = 'Small Tides'"],
    )
    .await;
    assert_eq!(app.data.values("Small Tides", "author").await, ["Pat O'Neil"]);

    app.model.thinks(&["yesterday", "no"]);
    apply(&app, "1003 went out yesterday", &["UPDATE invoice SET issued = DATE('now') WHERE id = 1003"]).await;
    assert_eq!(
        app.owner().rows("SELECT name FROM invoice WHERE issued = date('now', '-1 day')").await,
        json!([["Invoice 1003"]])
    );

    let sql = "INSERT INTO person SET forename = 'Ann', surname = 'Fern', invoice_id = 'Invoice 1003'";
    apply(&app, "Ann Fern is new, and the customer of Invoice 1003", &[sql]).await;
    let rows = "SELECT p.name FROM invoice i JOIN person p ON p._id = i.customer WHERE i.name = 'Invoice 1003'";
    assert_eq!(app.owner().rows(rows).await, json!([["Ann Fern"]]));
}

#[tokio::test]
async fn a_statement_that_misses_the_named_entity_is_written_again_for_its_table() {
    let app = guided().await;
    app.model.thinks(&["no"]);
    for (price, first) in [
        ("5", "INSERT INTO price_list SET book_id = 'Small Tides', price = 5"),
        ("6", "INSERT INTO book SET name = 'Small Tides', price = 6"),
        ("7", "UPDATE person SET cost = 7 WHERE forename = 'Small' AND surname = 'Tides'"),
    ] {
        let second = format!("UPDATE book SET price = {price} WHERE name = 'Small Tides'");
        app.model.will([Change(first), Script::Say(json!(second).to_string())]);
        let reply = app.owner().ask(&format!("Small Tides goes for {price}")).await.ok();
        app.owner().apply(operations(&reply)).await;
        assert_eq!(app.data.values("Small Tides", "price").await, [price]);
        let requests = app.model.requests();
        assert_eq!(requests[2]["messages"], requests[1]["messages"]);
        assert!(requests[2]["format"]["pattern"].as_str().unwrap().starts_with("^(UPDATE (book|lending) SET"));
    }
}

#[tokio::test]
async fn a_list_keeps_its_other_items_unless_the_message_drops_them() {
    let app = guided().await;
    let sql = "UPDATE book SET author = 'Ann Fern' WHERE name = 'Small Tides'";
    app.model.thinks(&["no"]);
    apply(&app, "Ann Fern wrote Small Tides too", &[sql]).await;
    assert_eq!(app.data.values("Small Tides", "author").await, ["Ivo Rand", "Ann Fern"]);
    app.model.thinks(&["yes"]);
    apply(&app, "Only Ann Fern wrote Small Tides", &[sql]).await;
    assert_eq!(app.data.values("Small Tides", "author").await, ["Ann Fern"]);
}

#[tokio::test]
async fn a_new_entity_gets_no_invented_value_and_its_children_are_tied_to_it() {
    let app = guided().await;
    app.model.thinks(&["no"]);
    let sql = "INSERT INTO book (id, name, author, year, isbn, status, price, folder_id, lending_count) \
               VALUES (11, 'Walden', 'Henry Thoreau', 1854, '978-1', 'lent', 9.5, 2, 0)";
    let reply = ask(&app, "We got Walden by Henry Thoreau", &[sql]).await;
    let given = json!([{"type": "name", "string": "Walden"}, {"type": "author", "string": "Henry Thoreau"}]);
    assert_eq!(operations(&reply)[0]["params"], json!({"type": "book", "properties": given}));

    app.model.thinks(&["today"]);
    let sql = "INSERT INTO invoice (customer_id, issued) VALUES (3, DATE('now')); \
               INSERT INTO invoice_row (invoice_id, name, quantity, price) VALUES (LAST_INSERT_ROWID(), 'Glue', 1, 0.99)";
    apply(&app, "Bill Oskar Võõras today for one Glue at 0.99", &[sql]).await;
    let rows = "SELECT p.name, i.total FROM invoice i JOIN person p ON p._id = i.customer WHERE i.issued = date('now')";
    assert_eq!(app.owner().rows(rows).await, json!([["Oskar Võõras", 0.99]]));

    app.model.will([
        Change("INSERT INTO folder SET name = 'Travel'"),
        Script::say("\"INSERT INTO book SET name = 'Walden'\""),
    ]);
    let reply = app.owner().ask("New folder Travel, and its first book is Walden").await.ok();
    assert_eq!(operations(&reply)[1]["params"]["parent"], operations(&reply)[0]["tempId"], "{reply}");

    let person = [
        "INSERT INTO person (name) VALUES ('Ann Fern')",
        "INSERT INTO person (forename, surname) VALUES ('Ann', 'Fern')",
    ];
    apply(&app, "Ann Fern has joined", &person).await;
    assert_refused(&app, "Add another Ann Fern", &[person[1]], "exists already").await;
    app.model.thinks(&["no"]);
    let again = [person[1], "UPDATE person SET email = 'a@f.example' WHERE name = 'Ann Fern'"];
    apply(&app, "Ann Fern, a@f.example", &again).await;
    assert_eq!(app.data.named("Ann Fern").await, 1);
}

#[tokio::test]
async fn many_change_at_once_with_exact_decimals_and_through_references_and_terms() {
    let app = guided().await;
    let term = json!({"kind": "term", "name": "classic", "type": "book", "condition": "year < 1900"});
    app.owner().post("admin/semantics", term).await.ok();
    let sql = "UPDATE book SET price = price * 1.1 WHERE folder_id = 'Fiction'";
    let reply = ask(&app, "Raise all Fiction prices by 10%", &[sql]).await;
    assert!(operations(&reply).len() == 1 && reply["message"].as_str().unwrap().contains("It covers 4"), "{reply}");
    app.owner().apply(operations(&reply)).await;
    assert_eq!(app.data.values("The Last Ferry North", "price").await, ["10.989"]);
    assert_eq!(app.data.values("Small Tides", "price").await, ["20"]);
    apply(&app, "Every classic is lost", &["UPDATE book SET status = 'lost' WHERE classic = 1"]).await;
    assert_eq!(app.owner().count("status.string=lost").await, 2);

    app.data.shelve(1_001, "Fiction").await;
    assert_refused(&app, "All are lost", &["UPDATE book SET status = 'lost'"], "over 1000").await;
}

#[tokio::test]
async fn what_cannot_be_trusted_is_not_proposed_and_the_reply_says_why() {
    let app = guided().await;
    app.owner().apply([book("Winter Tales"), book("Summer Tales")]).await;
    app.model.thinks(&["no"]);
    for (message, sql, told) in [
        (
            "Tales is from 1999",
            "UPDATE book SET year = 1999 WHERE name = 'Tales'",
            "\"Summer Tales\", \"Winter Tales\"?",
        ),
        ("Invoice 1002 is of 03/04/2026", "UPDATE invoice SET issued = '2026-03-04'", "3 April 2026 or 4 March 2026?"),
        ("Small Tides costs 1,900", "UPDATE book SET price = 1900 WHERE name = 'Small Tides'", "1900 or 1.9?"),
        (
            "Change the price of Small Tides",
            "UPDATE book SET price = 10 WHERE name = 'Small Tides'",
            "What should the price be?",
        ),
        (
            "Small Tides is up 10%",
            "UPDATE book SET price = price * 1.5 WHERE name = 'Small Tides'",
            "What should the price be?",
        ),
        ("Set the price to 5", "UPDATE book SET price = 5 WHERE name = 'The Salt Orchard'", "which of the book"),
        ("Set the price to 5", "UPDATE book SET price = 5", "which of the book"),
        ("Set the price to 5", "UPDATE book SET price = 5 WHERE id = 1", "could not write"),
        ("Tales is from 1999", "UPDATE book SET year = 1999 WHERE name = 'Winter Tales'", "Summer Tales"),
        ("Delete Tales", "DELETE FROM book WHERE name LIKE '%Tales%' LIMIT 1", "Summer Tales"),
        ("Small Tides is up 10%", "UPDATE book SET price = price + 10 WHERE name = 'Small Tides'", "not proposed"),
        (
            "Ben Leaf is out of Graphs",
            "UPDATE book SET author = NULL WHERE name = 'Graphs'",
            "What should the author be?",
        ),
        ("Moby Dick costs 5", "UPDATE book SET price = 5 WHERE name = 'Moby Dick'", "no \"Moby Dick\""),
        ("Science is lost", "UPDATE book SET status = 'lost' WHERE name = 'Science'", "no \"Science\""),
        (
            "Small Tides is soggy",
            "UPDATE book SET status = 'soggy' WHERE name = 'Small Tides'",
            "available, lent, lost",
        ),
        ("Small Tides costs 20", "UPDATE book SET price = 20 WHERE name = 'Small Tides'", "it is so already"),
        ("Invoice 1002 totals 5", "UPDATE invoice SET total = 5 WHERE id = 1002", "computed or read-only"),
        (
            "Oskar is inactive",
            "DELETE FROM person WHERE name = 'Oskar'",
            "not sure that you want \"Oskar Võõras\" deleted",
        ),
        ("Small Tides came in", "INSERT INTO book (name) VALUES ('Small Tides')", "exists already"),
        (
            "Lend Small Tides",
            "INSERT INTO lending (book_id, borrower_id) VALUES ('Small Tides', 1)",
            "What should the borrower be?",
        ),
        (
            "Delete the books in Science, but keep Small Tides",
            "DELETE FROM book WHERE folder_id = 'Science'",
            "Which do you mean",
        ),
        (
            "Delete the 1999 edition of Small Tides",
            "DELETE FROM book WHERE name = 'Small Tides' AND edition = 1999",
            "edition",
        ),
        (
            "Small Tides came back",
            "UPDATE book SET price = NULL WHERE name = 'Small Tides'",
            "What should the price be?",
        ),
        (
            "Small Tides is a joy",
            "UPDATE book SET status = 'lost' WHERE name = 'Small Tides'",
            "What should the status be?",
        ),
        ("Invoice 1003 is of 15.03.2027", "UPDATE invoice SET issued = '2027-05-15' WHERE id = 1003", "not proposed"),
        (
            "Small Tides is cheap",
            "INSERT INTO book SET name = 'Tides', price = 1 WHERE name = 'Small Tides'",
            "not proposed",
        ),
        (
            "Reprice Small Tides",
            "UPDATE book SET price = new_price WHERE name = 'Small Tides'",
            "What should the price be?",
        ),
        (
            "Small Tides costs 5 or 6",
            "UPDATE book SET price = 5 WHERE name = 'Small Tides'; UPDATE book SET price = 6 WHERE name = 'Small Tides'",
            "What should the price be?",
        ),
        (
            "Arve 1003 kuupäev on nüüd 23. mail 2027",
            "UPDATE invoice SET issued = '2027-03-23' WHERE id = 1003",
            "jäi pakkumata",
        ),
        ("Call books volumes", "ALTER TABLE book RENAME TO volume", "cannot remove or rename a type"),
    ] {
        assert_refused(&app, message, &[sql], told).await;
    }
    let logged = app.owner().get("admin/logs?kind=question&limit=1").await.ok()["logs"][0].take();
    assert_eq!(logged["reason"], "unanswered");

    app.model.thinks(&["yes"]);
    let deletion = Change("DELETE FROM book WHERE name = 'Small Tides'");
    app.model.will([deletion.clone(), Script::say("\"The price of Small Tides can go\"")]);
    let reply = app.owner().ask("Der Preis von Small Tides kann weg").await.ok();
    assert!(operations(&reply).is_empty() && reply["message"].as_str().unwrap().contains("Small Tides"), "{reply}");
    app.model.will([deletion]);
    let reply = app.client("viewer").ask("Delete Small Tides").await.ok();
    assert!(operations(&reply).is_empty() && reply["message"].as_str().unwrap().contains("owner"), "{reply}");
    assert_eq!(operations(&app.owner().ask("Delete Small Tides").await.ok())[0]["op"], "delete_entity");
}

#[tokio::test]
async fn no_part_of_a_message_is_dropped_in_silence() {
    let app = guided().await;
    let first = "UPDATE book SET price = 16 WHERE name = 'Small Tides'";
    for (message, sql, told) in [
        (
            "Small Tides costs 16, and Moby Dick is from 1851",
            "UPDATE book SET price = 16 WHERE name = 'Small Tides'; UPDATE book SET year = 1851 WHERE name = 'Moby Dick'",
            "I found no \"Moby Dick\"",
        ),
        (
            "Small Tides costs 16, and Village Psalter is from 1801 or 1802",
            "UPDATE book SET price = 16 WHERE name = 'Small Tides'; UPDATE book SET year = 1801 WHERE name = 'Village Psalter'; \
             UPDATE book SET year = 1802 WHERE name = 'Village Psalter'",
            "What should the year be?",
        ),
        ("Small Tides costs 16 and delete Moby Dick", first, "this part of your message: \"Moby Dick\""),
        ("Small Tides costs 16 and has 320 pages", first, "this part of your message: 320"),
        (
            "Small Tides costs 16",
            "UPDATE book SET price = 16, note = 'Updated' WHERE name = 'Small Tides'",
            "I left internal note as it is",
        ),
        (
            "Small Tides costs 16. How many are lent?",
            "UPDATE book SET price = 16 WHERE name = 'Small Tides'; SELECT COUNT(*) FROM book WHERE status = 'lent'",
            "Count: 1",
        ),
    ] {
        let reply = ask(&app, message, &[sql]).await;
        let changes: Vec<Json> = operations(&reply).iter().map(|op| op["description"].clone()).collect();
        assert_eq!(changes, ["Update \"Small Tides\": price 16"], "{reply}");
        assert!(reply["message"].as_str().unwrap().contains(told), "{reply}");
    }
    app.model.will([Change(first), Script::say("\"UPDATE book SET price = 7 WHERE name = 'Village Psalter'\"")]);
    assert_eq!(operations(&app.owner().ask("Prices: Small Tides 16, Village Psalter 7").await.ok()).len(), 2);
    app.model.will([Change(first), Script::Write("SELECT COUNT(*) FROM book")]);
    let reply = app.owner().ask("Small Tides costs 16. How many books are there?").await.ok();
    assert!(operations(&reply).len() == 1 && reply["message"].as_str().unwrap().contains("Count: 10"), "{reply}");
}

#[tokio::test]
async fn types_properties_and_formulas_come_from_their_statements() {
    let app = guided().await;
    let sql = "CREATE TABLE club (id INTEGER PRIMARY KEY, city TEXT NOT NULL); \
               CREATE TABLE meeting (club_id INTEGER, held DATE, host INTEGER, FOREIGN KEY (host) REFERENCES person(id))";
    apply(&app, "I need clubs and their meetings", &[sql]).await;
    let sql = "ALTER TABLE book ADD gross REAL AS ((1 + 0.22) * (price - 1)), ADD size TEXT CHECK (size IN ('S', 'L')), \
               ADD tags TEXT[], ADD loans INTEGER AS ((SELECT COUNT(*) FROM lending WHERE book_id = book.id))";
    apply(&app, "Books need gross, tags, loans and a size: S or L", &[sql]).await;

    let sql =
        "ALTER TABLE club ADD COLUMN fee REAL, motto TEXT, yearly AS (12 * 3), meeting_count INTEGER AS (COUNT(*))";
    apply(&app, "Clubs need a fee, a motto, a yearly figure and a count of their meetings", &[sql]).await;
    apply(&app, "Keep sponsors, with a name", &["ALTER TABLE sponsor ADD name TEXT, city TEXT"]).await;
    apply(&app, "Lisa isikule sünniaasta parameeter", &["ALTER TABLE person ADD sunniaasta INTEGER"]).await;
    for (definition, property, values) in [
        ("club/name", "search", &["true"][..]),
        ("club/city", "mandatory", &[]),
        ("club/motto", "type", &["string"]),
        ("club/yearly", "type", &["number"]),
        ("club/meeting_count", "formula", &["_referrer.meeting._id COUNT"]),
        ("sponsor/city", "type", &["string"]),
        ("meeting/club", "reference_query", &["_type.string=club"]),
        ("meeting/host", "reference_query", &["_type.string=person"]),
        ("meeting/held", "type", &["date"]),
        ("book/gross", "formula", &["price 1 SUBTRACT 1.22 MULTIPLY"]),
        ("book/loans", "formula", &["_referrer.lending._id COUNT"]),
        ("book/size", "set", &["S", "L"]),
        ("book/tags", "list", &["true"]),
        ("person/sunniaasta", "label", &["Sünniaasta"]),
    ] {
        assert_eq!(app.data.values(definition, property).await, values, "{definition}");
    }
}

#[tokio::test]
async fn every_step_of_every_turn_has_one_of_two_openings() {
    let (app, mut openings) = (guided().await, std::collections::BTreeSet::new());
    for (text, script) in [
        ("Add a weight field to books", Change("ALTER TABLE book ADD weight REAL")),
        ("How many books?", Script::Write("SELECT COUNT(*) FROM book")),
    ] {
        app.model.will([script]);
        app.owner().ask(text).await.ok();
        for request in [app.model.requests(), app.model.asides()].concat() {
            openings.insert(json!(request["messages"].as_array().unwrap().split_last().unwrap().1).to_string());
        }
    }
    assert_eq!(openings.len(), 2);
}
