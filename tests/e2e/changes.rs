//! The checks between a model's statement and a proposal. The model is scripted, and writes what a small one does.

use crate::harness::Script::{Change, Hesitant};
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
            "UPDATE book SET price = -4.25 WHERE name = 'Small Tides'",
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
            "UPDATE book SET status = 'Lost' WHERE name = 'Small Tides'",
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
            "UPDATE book SET author = ARRAY_APPEND(author, 'Ann Fern') WHERE name = 'Small Tides'",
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
            "UPDATE invoice SET issued = DATE('now', '+1 week') WHERE name = '1003'",
            "Invoice 1003",
            "issued",
            &[&in_a_week],
        ),
    ] {
        apply(&app, message, &[sql]).await;
        assert_eq!(app.data.values(entity, property).await, values, "{message}");
    }
    let later = "UPDATE invoice SET issued = DATE(issued, '+2 weeks') WHERE name = 'Invoice 1003'";
    apply(&app, "Move 1003 on by two weeks", &[later]).await;
    assert_eq!(
        app.owner().rows("SELECT name FROM invoice WHERE issued = date('now', '+21 days')").await,
        json!([["Invoice 1003"]])
    );
    let swap = "UPDATE book SET author = ARRAY_REPLACE(author, 'Ben Leaf', 'Bo Leaf')";
    apply(&app, "Ben Leaf is Bo Leaf everywhere", &[swap]).await;
    assert_eq!(app.data.values("Small Tides", "author").await, ["Ann Fern"]);
    assert_eq!(app.data.values("Graphs for Gardeners", "author").await, ["Ada Root", "Bo Leaf"]);
    let moving = "UPDATE book SET folder = (SELECT name FROM folder WHERE name = 'fiction'), year = 2023 WHERE name = 'Small Tides'";
    apply(&app, "Small Tides, of 2023, belongs in Fiction", &[moving]).await;
    apply(&app, "Invoice 1003 is for viivi", &["UPDATE invoice SET customer = 'viivi' WHERE name = 'Invoice 1003'"])
        .await;
    let rows = "SELECT f.name, b.year, (SELECT count(DISTINCT customer) FROM invoice) FROM book b \
                JOIN folder f ON f._id = b._parent WHERE b.name = 'Small Tides'";
    assert_eq!(app.owner().rows(rows).await, json!([["Fiction", 2023, 2]]));
}

#[tokio::test]
async fn the_model_is_held_to_real_tables_columns_and_values() {
    let app = guided().await;
    ask(&app, "the Psalter is 7 too", &["UPDATE book SET price = 7 WHERE name = 'Village Psalter'"]).await;
    let request = app.model.requests().pop().unwrap();
    assert!(request["messages"].to_string().contains("): 'Village Psalter'"));
    let pattern = regex::Regex::new(request["format"]["pattern"].as_str().unwrap()).unwrap();
    for (sql, is_allowed) in [
        ("UPDATE book SET status = 'lost', price = ROUND(price * 1.1, 2) WHERE name IN ('a', 'b')", true),
        (
            "INSERT INTO book SET name = 'Pat O'Neil, again; and again', author = ARRAY['a', 'b']; DELETE FROM folder",
            true,
        ),
        ("INSERT INTO lending SET book = 'Emma', borrower = 'Eva'; SELECT COUNT(*) FROM book", true),
        ("UPDATE book SET price = 1 WHERE name = 'Emma' AND year = 1815", false),
        ("INSERT INTO book SET name = 'Emma''WHERE year = 1815'", false),
        ("UPDATE novel SET price = 1", false),
        ("UPDATE book SET price = 1, is_lost = TRUE", false),
        ("UPDATE book SET status = 'soggy'", false),
        ("INSERT INTO lending SET name = 'Emma / Eva'", false),
    ] {
        assert_eq!(pattern.is_match(sql), is_allowed, "{sql}");
    }
}

#[tokio::test]
async fn a_name_is_found_by_a_part_and_a_new_name_may_share_a_word_with_it() {
    let app = guided().await;
    apply(
        &app,
        "Small Tides is by Pat O'Neil alone",
        &["UPDATE book SET author = 'Pat O'Neil' WHERE name = 'Small Tides'"],
    )
    .await;
    assert_eq!(app.data.values("Small Tides", "author").await, ["Pat O'Neil"]);
    apply(
        &app,
        "rename the psalter to Town Psalter",
        &["UPDATE book SET name = 'Town Psalter' WHERE name = 'psalter'"],
    )
    .await;
    assert_eq!(app.data.named("Town Psalter").await, 1);
    let lending = "INSERT INTO lending SET name = 'Small Tides / Oskar', book = 'Small Tides', borrower = 'Oskar Hill'";
    apply(&app, "Lend Small Tides to Oskar", &[lending]).await;
}

#[tokio::test]
async fn a_model_that_has_missed_may_only_update_the_entity_that_is_named() {
    let app = guided().await;
    for (price, first) in [
        ("5", Hesitant("UPDATE book SET cost = 5 WHERE name = 'Small Tides'")),
        ("6", Hesitant("INSERT INTO book SET name = 'Small Tides', price = 6")),
        ("7", Change("UPDATE person SET email = '7' WHERE name = 'Small Tides'")),
    ] {
        let second = format!("UPDATE book SET price = {price} WHERE name = 'Small Tides'");
        app.model.will([first, Script::Say(json!(second).to_string())]);
        let reply = app.owner().ask(&format!("Small Tides goes for {price}")).await.ok();
        app.owner().apply(operations(&reply)).await;
        assert_eq!(app.data.values("Small Tides", "price").await, [price]);
        let pattern = regex::Regex::new(app.model.requests()[2]["format"]["pattern"].as_str().unwrap()).unwrap();
        assert!(pattern.is_match(&second) && !pattern.is_match(&second.replace("Small Tides", "Village Psalter")));
    }
}

#[tokio::test]
async fn a_list_keeps_its_other_items_unless_the_message_drops_them() {
    let app = guided().await;
    let sql = "UPDATE book SET author = 'Ann Fern' WHERE name = 'Small Tides'";
    app.model.thinks(&["no"]);
    apply(&app, "Ann Fern wrote Small Tides too", &[sql]).await;
    assert_eq!(app.data.values("Small Tides", "author").await, ["Ivo Rand", "Ann Fern"]);
    app.model.thinks(&[]);
    apply(&app, "Only Ann Fern wrote Small Tides", &[sql]).await;
    assert_eq!(app.data.values("Small Tides", "author").await, ["Ann Fern"]);
}

#[tokio::test]
async fn a_new_entity_gets_no_invented_value_and_its_children_are_tied_to_it() {
    let app = guided().await;
    app.model.thinks(&["no"]);
    let sql = "INSERT INTO book SET name = 'Walden', author = 'Henry Thoreau', year = 1854, isbn = '978-1', status = 'lent', \
               price = 9.5, folder = 'Fiction'";
    let reply = ask(&app, "We got Walden by Henry Thoreau", &[sql]).await;
    let given = json!([{"type": "name", "string": "Walden"}, {"type": "author", "string": "Henry Thoreau"}]);
    assert_eq!(operations(&reply)[0]["params"], json!({"type": "book", "properties": given}));

    app.model.thinks(&["yes"]);
    let sql = "INSERT INTO invoice (customer, issued) VALUES ('Oskar', DATE('now')); \
               INSERT INTO invoice_row (invoice, name, quantity, price) VALUES (LAST_INSERT_ROWID(), 'Glue', 1, 0.99)";
    apply(&app, "Bill Oskar Võõras today for one Glue at 0.99", &[sql]).await;
    let rows = "SELECT p.name, i.total FROM invoice i JOIN person p ON p._id = i.customer WHERE i.issued = date('now')";
    assert_eq!(app.owner().rows(rows).await, json!([["Oskar Võõras", 0.99]]));

    let both = "INSERT INTO folder SET name = 'Travel'; INSERT INTO book SET name = 'Walden', folder = 'Travel'";
    let reply = ask(&app, "New folder Travel, and its first book is Walden", &[both]).await;
    assert_eq!(operations(&reply)[1]["params"]["parent"], operations(&reply)[0]["tempId"], "{reply}");

    let person = "INSERT INTO person SET forename = 'Ann', surname = 'Fern'";
    apply(&app, "Ann Fern has joined", &[person]).await;
    assert_refused(&app, "Add another Ann Fern", &[person], "exists already").await;
    assert_eq!(app.data.named("Ann Fern").await, 1);
}

#[tokio::test]
async fn many_change_at_once_rounded_to_their_decimals_and_through_references_and_terms() {
    let app = guided().await;
    let term = json!({"kind": "term", "name": "classic", "type": "book", "condition": "year < 1900"});
    app.owner().post("admin/semantics", term).await.ok();
    let sql = "UPDATE book SET price = price * 1.1 WHERE folder = 'Fiction'";
    let reply = ask(&app, "Raise all Fiction prices by 10%", &[sql]).await;
    assert!(operations(&reply).len() == 1 && reply["message"].as_str().unwrap().contains("It covers 4"), "{reply}");
    app.owner().apply(operations(&reply)).await;
    assert_eq!(app.data.values("The Last Ferry North", "price").await, ["10.99"]);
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
            "\"Winter Tales\", \"Summer Tales\"?",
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
        ("Set the price to 5", "UPDATE book SET price = 5 WHERE name = 'Lantern Street'", "which of the book"),
        ("Set the price to 5", "UPDATE book SET price = 5", "which of the book"),
        ("Set the price to 5", "UPDATE book SET price = 5 WHERE id = 1", "no such column"),
        ("Tales is from 1999", "UPDATE book SET year = 1999 WHERE name = 'Winter Tales'", "Summer Tales"),
        ("Moby Dick costs 5", "UPDATE book SET price = 5 WHERE name = 'Moby Dick'", "no \"Moby Dick\""),
        ("Science is lost", "UPDATE book SET status = 'lost' WHERE name = 'Science'", "no \"Science\""),
        (
            "Small Tides is soggy",
            "UPDATE book SET status = 'soggy' WHERE name = 'Small Tides'",
            "available, lent, lost",
        ),
        ("Small Tides costs 20", "UPDATE book SET price = 20 WHERE name = 'Small Tides'", "it is so already"),
        (
            "Invoice 1002 totals 5",
            "UPDATE invoice SET total = 5 WHERE name = 'Invoice 1002'",
            "filled in by the server",
        ),
        ("Oskar is inactive", "DELETE FROM person WHERE name = 'Oskar'", "a whole person deleted"),
        ("Small Tides came in", "INSERT INTO book (name) VALUES ('Small Tides')", "exists already"),
        (
            "Lend Small Tides",
            "INSERT INTO lending (book, borrower) VALUES ('Small Tides', 'Oskar')",
            "What should the borrower be?",
        ),
        (
            "Invoice 1003 is of 15.03.2027",
            "UPDATE invoice SET issued = '2027-05-15' WHERE name = 'Invoice 1003'",
            "What should the",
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
        ("Call books volumes", "ALTER TABLE book RENAME TO volume", "not supported"),
    ] {
        assert_refused(&app, message, &[sql], told).await;
    }
    let logged = app.owner().get("admin/logs?kind=question&limit=1").await.ok()["logs"][0].take();
    assert_eq!(logged["reason"], "unanswered");
}

#[tokio::test]
async fn a_deletion_or_a_merge_is_proposed_only_if_it_is_sure_to_have_been_asked_for() {
    let app = guided().await;
    let deletion = "DELETE FROM book WHERE name = 'Small Tides'";
    app.model.thinks(&["its price"]);
    let reply = ask(
        &app,
        "Der Preis von Small Tides kann weg",
        &[deletion, "UPDATE book SET price = NULL WHERE name = 'Small Tides'"],
    )
    .await;
    assert_eq!(operations(&reply)[0]["op"], "delete_property", "{reply}");
    app.model.thinks(&[]);
    let wider = "DELETE FROM book WHERE folder = 'Science'";
    assert_refused(&app, "Delete the books in Science, but keep Small Tides", &[wider], "Which do you mean").await;
    app.model.will([Change(deletion)]);
    let reply = app.client("viewer").ask("Delete Small Tides").await.ok();
    assert!(operations(&reply).is_empty() && reply["message"].as_str().unwrap().contains("owner"), "{reply}");
    assert_eq!(operations(&app.owner().ask("Delete Small Tides").await.ok())[0]["op"], "delete_entity");

    for (message, sql, op) in [
        ("Small Tides is gone", deletion, "delete_entity"),
        ("Oskar instead of Viivi", "MERGE 'Viivi' INTO 'Oskar'", "merge_entities"),
        ("No price", "ALTER TABLE book DROP COLUMN price", "remove_property"),
    ] {
        app.model.will([Hesitant(sql)]);
        let reply = app.owner().ask(message).await.ok();
        let question = reply["message"].as_str().unwrap();
        assert!(operations(&reply).is_empty() && question.starts_with("Is this what you want?"), "{reply}");
        app.model.will([Change(sql)]);
        app.model.thinks(&["no"]);
        assert!(operations(&app.owner().talk(&[message, question, "no, leave it"]).await.ok()).is_empty());
        app.model.thinks(&[]);
        assert_eq!(operations(&app.owner().talk(&[message, question, "yes"]).await.ok())[0]["op"], op);
    }
}

#[tokio::test]
async fn statements_that_belong_together_are_proposed_together_or_not_at_all() {
    let app = guided().await;
    for (message, sql) in [
        (
            "Bill Oskar on 2027-03-01 for Glue at 1 and Tape at x",
            "INSERT INTO invoice SET customer = 'Oskar', issued = '2027-03-01'; \
             INSERT INTO invoice_row SET name = 'Glue', price = 1, invoice = LAST_INSERT_ROWID(); \
             INSERT INTO invoice_row SET name = 'Tape', price = 'x', invoice = LAST_INSERT_ROWID()",
        ),
        (
            "Delete Invoice 1002 with its rows",
            "DELETE FROM invoice_row WHERE bill = 'Invoice 1002'; DELETE FROM invoice WHERE name = 'Invoice 1002'",
        ),
        (
            "Replace Small Tides with Walden, at x",
            "DELETE FROM book WHERE name = 'Small Tides'; INSERT INTO book SET name = 'Walden', price = 'x'",
        ),
        ("I need clubs and teams", "CREATE TABLE club (city TEXT); CREATE TABLE team (size AS (random()))"),
    ] {
        assert_refused(&app, message, &[sql], "also left out what belongs with that").await;
    }
    let question = "ASK Which of Oskar's invoices do you mean?";
    assert_refused(&app, "Cancel Oskar's invoice", &[question], "Which of Oskar's invoices do you mean?").await;
}

#[tokio::test]
async fn a_calculation_that_gives_nothing_leaves_every_language_alone() {
    let app = guided().await;
    let summary = json!([{"type": "summary", "string": "Mõõn", "language": "et"}]);
    let id = app.data.id("Small Tides").await;
    app.owner().apply([json!({"op": "update_entity", "params": {"_id": id, "properties": summary}})]).await;
    let sql = "UPDATE book SET summary = (SELECT note FROM book WHERE price = 999) WHERE name = 'Small Tides'";
    assert_refused(&app, "The summary of Small Tides is the note of the book at 999", &[sql], "What should the").await;
}

#[tokio::test]
async fn a_pasted_list_is_one_operation() {
    let app = guided().await;
    let rows: Vec<String> = (0..60).map(|n| format!("('Volume {n}')")).collect();
    let sql = json!({"sql": format!("INSERT INTO book (name) VALUES {}", rows.join(", "))});
    app.owner().apply(app.owner().post("ai/plan", sql).await.ok()["operations"].as_array().unwrap().clone()).await;
    let message: String = (0..60).map(|n| format!("Volume {n}\t{n}.25\r\n")).collect();
    let sql: String = (0..60).map(|n| format!("UPDATE book SET price = {n}.25 WHERE name = 'Volume {n}'; ")).collect();
    let reply = ask(&app, &message, &[sql.leak()]).await;
    assert_eq!(reply["message"].as_str().unwrap().lines().count(), 4, "{reply}");
    app.owner().apply(operations(&reply)).await;
    assert_eq!(app.data.values("Volume 59", "price").await, ["59.25"]);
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
            "Small Tides costs 16, and needs a note",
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
}

#[tokio::test]
async fn types_properties_and_formulas_come_from_their_statements() {
    let app = guided().await;
    let sql = "CREATE TABLE club (id INTEGER PRIMARY KEY, city TEXT NOT NULL); \
               CREATE TABLE meeting (club_id INTEGER, held DATE, host INTEGER, FOREIGN KEY (host) REFERENCES person(id))";
    apply(&app, "I need clubs and their meetings", &[sql]).await;
    let sql = "ALTER TABLE book ADD gross REAL AS ((1 + 0.22) * (price - 1)), ADD size TEXT CHECK (size IN ('S', 'L')), \
               ADD tags TEXT[], ADD loans INTEGER AS ((SELECT COUNT(*) FROM lending WHERE book = book.name))";
    apply(&app, "Books need gross, tags, loans and a size: S or L", &[sql]).await;

    let sql =
        "ALTER TABLE club ADD motto TEXT, ADD yearly NUMERIC AS (12 * 3), ADD meeting_count AS (COUNT(meeting.id))";
    apply(&app, "Clubs need a fee, a motto, a yearly figure and a count of their meetings", &[sql]).await;
    apply(&app, "Lisa isikule sünniaasta parameeter", &["ALTER TABLE person ADD sunniaasta INTEGER"]).await;
    for (definition, property, values) in [
        ("club/name", "search", &["true"][..]),
        ("club/city", "mandatory", &[]),
        ("club/motto", "type", &["string"]),
        ("club/yearly", "type", &["number"]),
        ("club/meeting_count", "formula", &["_referrer.meeting._id COUNT"]),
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
        ("Small Tides is 5", Change("UPDATE book SET price = 5 WHERE name = 'Small Tides'")),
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
