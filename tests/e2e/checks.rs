//! The checks between a model's SQL and the answer. Each statement here has a fault that a small model makes.

use crate::harness::Script::Write;
use crate::harness::*;

async fn guided() -> App {
    App::with(&[("LLM", "ollama")]).await
}

/// Asks with a model that writes these statements in turn, and then repeats the last.
async fn answer(app: &App, question: &str, statements: &[&'static str]) -> Json {
    app.model.will(statements.iter().map(|sql| Write(sql)).collect::<Vec<_>>());
    let answer = app.owner().post("ai/query", json!({"messages": [{"role": "user", "content": question}]})).await.ok();
    if let Some(sql) = answer["sql"].as_str().filter(|sql| !sql.is_empty()) {
        assert_eq!(app.owner().rows(sql).await, answer["rows"], "{answer}");
    }
    answer
}

/// Each statement gives these rows, in any order, with no second attempt.
async fn assert_mended(app: &App, cases: &[(&'static str, Json)]) {
    let sorted = |rows: &Json| {
        let mut rows: Vec<String> = rows.as_array().unwrap().iter().map(Json::to_string).collect();
        rows.sort();
        rows
    };
    for (sql, rows) in cases {
        let answer = answer(app, if sql.contains("1002") { "tell me of 1002" } else { "tell me" }, &[sql]).await;
        assert_eq!(sorted(&answer["rows"]), sorted(rows), "{sql}: {answer}");
        assert_eq!(app.model.requests().len(), 2, "{sql}: {answer}");
    }
}

#[tokio::test]
async fn names_and_joins_are_mended_along_the_references() {
    let borrowers = json!([["Viivi Vaataja"], ["Eero Toimetaja"]]);
    assert_mended(&guided().await, &[
        ("SELECT COUNT(*) FROM Books", json!([[10]])),
        ("SELECT COUNT(*) FROM book WHERE STRFTIME('%w', 'now', 'start of week') = '1'", json!([[10]])),
        ("WITH n AS (SELECT book_id AS id, COUNT(*) c FROM lending GROUP BY 1) SELECT COUNT(*) FROM book JOIN n USING (id)", json!([[3]])),
        ("SELECT COUNT(*) FROM lending l JOIN book b ON l.book_id = b.id WHERE l.name = b.note", json!([[0]])),
        ("SELECT SUM(b.price) FROM lending l JOIN book b ON l.book_id = b.id WHERE b.year = 1998", json!([[25]])),
        ("SELECT T1.year FROM lending T1 JOIN book T2 ON T1.book_id = T2.id WHERE T1.returned = 1", json!([[1998]])),
        ("SELECT year FROM lending WHERE returned = true", json!([[1998]])),
        ("SELECT p.name FROM person p JOIN book b ON p.id = b.id JOIN lending l ON l.book_id = b.id WHERE b.year = 1998", borrowers.clone()),
        ("SELECT p.name FROM book b JOIN person p ON b.person_id = p.id WHERE b.year = 1998", borrowers),
        ("SELECT COUNT(*) FROM book WHERE id IN (SELECT id FROM lending)", json!([[3]])),
        ("SELECT COUNT(*) FROM book WHERE id NOT IN (SELECT book_id FROM lending)", json!([[7]])),
        ("SELECT COUNT(*) FROM book WHERE folder_id NOT IN (SELECT book_id FROM lending)", json!([[7]])),
        ("SELECT COUNT(*) FROM book WHERE id NOT IN (SELECT folder_id FROM lending)", json!([[7]])),
        ("SELECT COUNT(*) FROM book WHERE folder_id NOT IN (SELECT folder_id FROM lending)", json!([[7]])),
        ("SELECT id FROM book WHERE year < 2000 INTERSECT SELECT book_id FROM lending", json!([["The Salt Orchard"], ["Mosses of the Baltic"]])),
        ("WITH n AS (SELECT book_id, COUNT(*) c FROM lending GROUP BY 1) SELECT book_id FROM n WHERE c > 1", json!([["The Salt Orchard"]])),
        ("SELECT book_id, borrower_id FROM lending WHERE returned", json!([["The Salt Orchard", "Eero Toimetaja"]])),
        (
            "SELECT p.name, ROUND(SUM(i.total), 1) AS s FROM person p JOIN invoice i ON i.customer_id = p.id \
             JOIN invoice_row r ON r.invoice_id = i.id GROUP BY p.id ORDER BY s DESC LIMIT 5",
            json!([["Oskar Võõras", 51.7], ["Viivi Vaataja", 2.8]]),
        ),
    ]).await;
}

#[tokio::test]
async fn a_number_of_the_question_may_be_in_a_table_s_name() {
    let app = guided().await;
    app.owner().apply([define_type("sale_2024"), define("sale_2024", "name", "string")]).await;
    let answer = answer(&app, "How many sales had 2024?", &["SELECT COUNT(*) FROM sale_2024"]).await;
    assert_eq!(answer["rows"], json!([[0]]), "{answer}");
}

#[tokio::test]
async fn a_text_is_matched_to_what_is_stored() {
    assert_mended(
        &guided().await,
        &[
            ("SELECT year FROM book WHERE name = ' öö ja SOKOLAAD'", json!([[2011]])),
            ("SELECT year FROM book WHERE name = 'Smal Tides'", json!([[2022]])),
            ("SELECT year FROM book WHERE name = 'Psalter'", json!([[1821]])),
            ("SELECT year FROM book WHERE name LIKE '%sokolaad%'", json!([[2011]])),
            ("SELECT year FROM book WHERE name = 'Ivo Rand'", json!([[2022]])),
            ("SELECT COUNT(*) FROM book WHERE status = 'Lost'", json!([[0]])),
            ("SELECT COUNT(*) FROM book WHERE folder_id = 'Teadus'", json!([[3]])),
            ("SELECT COUNT(*) FROM lending WHERE borrower_id = 'viivi'", json!([[2]])),
            ("SELECT total FROM invoice WHERE id = 1002", json!([[51.7]])),
            ("SELECT author FROM book WHERE author = 'Ben Leaf'", json!([["Ada Root, Ben Leaf"]])),
            ("SELECT COUNT(DISTINCT author) FROM book", json!([[10]])),
        ],
    )
    .await;
}

#[tokio::test]
async fn what_sqlite_would_get_wrong_without_a_word_is_mended() {
    let app = guided().await;
    assert_mended(&app, &[
        ("SELECT name FROM book ORDER BY price LIMIT 1", json!([["The Last Ferry North", 9.99]])),
        ("SELECT (SELECT COUNT(*) FROM lending) / COUNT(*) FROM book", json!([[0.5]])),
        ("SELECT COUNT(*) FROM invoice WHERE YEAR(issued) = 2026", json!([[3]])),
        ("SELECT COUNT(*) FROM invoice WHERE issued = '2026-10'", json!([[3]])),
        ("SELECT COUNT(*) FROM lending WHERE lent_at <= '2026-02-11'", json!([[1]])),
        ("SELECT year / 100 * 100, COUNT(*) FROM book WHERE year > 1900 GROUP BY 1", json!([[1900, 3], [2000, 5]])),
        ("SELECT COUNT(*) FROM lending WHERE lent_at > '2026-02-11 00:00:00'", json!([[5]])),
        ("SELECT b.status, COUNT(*) FROM book b LEFT JOIN lending l ON l.book_id = b.id WHERE l.id IS NULL GROUP BY 1", json!([["available", 7]])),
        (
            "SELECT b.name FROM book b JOIN lending l ON l.book_id = b.id JOIN person p ON p.id = l.borrower_id \
             WHERE p.forename = 'Viivi' AND p.forename = 'Eero'",
            json!([["The Salt Orchard"]]),
        ),
        ("SELECT b.name FROM book b JOIN lending l ON l.book_id = b.id WHERE b.year = 1998", json!([["The Salt Orchard"]])),
        ("SELECT status, COUNT(*) FROM book", json!([["available", 9], ["lent", 1]])),
        ("SELECT b.name, COUNT(*) FROM book b LEFT JOIN lending l ON l.book_id = b.id WHERE b.year = 2022 GROUP BY b.id", json!([["Small Tides", 0]])),
        ("SELECT name FROM book WHERE year > 2000 AND price = (SELECT MAX(price) FROM book)", json!([["Graphs for Gardeners"]])),
        ("SELECT COUNT(*) FROM book WHERE id = (SELECT book_id FROM lending)", json!([[3]])),
        ("SELECT borrower_id FROM lending GROUP BY 1 ORDER BY COUNT(*) DESC LIMIT 1", json!([["Viivi Vaataja", 2], ["Eero Toimetaja", 2]])),
    ]).await;
    let told = answer(&app, "Which books are below −5?", &["SELECT name FROM book WHERE price < -5"]).await;
    assert_eq!(told["message"], "I found none.\n\nHow I got it: from book, where price is below -5.");
    assert!(json!(app.model.requests()).to_string().contains("below -5?"));
}

#[tokio::test]
async fn a_finding_goes_back_to_the_model_and_then_to_the_person() {
    let app = guided().await;
    let all = "SELECT name FROM book";
    for (question, statements, told) in [
        ("Which books are below −5?", &["SELECT name FROM book WHERE price < 5"][..], "what -5 stands for"),
        ("Who wrote Small Tides?", &[all], "'Small Tides'"),
        (
            "What has zebedee quill written?",
            &["SELECT name FROM book WHERE author = 'zebedee quill'", all],
            "no \"zebedee quill\"",
        ),
        (
            "Which is dearest?",
            &["SELECT name FROM book WHERE price = MAX(price)", "SELECT (SELECT *)"],
            "could not write",
        ),
        ("who wrote small tides", &["SELECT writer FROM book WHERE name = 'small tides'", all], "'small tides'"),
        ("Which is lent least?", &["SELECT name FROM book GROUP BY id ORDER BY COUNT(*) LIMIT 1"], "could not write"),
        ("Names and weights?", &["SELECT name, weight FROM book", all], "column weight"),
        ("Lent often?", &["SELECT name FROM book GROUP BY name HAVING COUNT(*) > 5"], "could not write"),
        (
            "Due this quarter?",
            &["SELECT name FROM lending WHERE due > DATE('now', 'start of quarter')"],
            "could not write",
        ),
        (
            "Due soon?",
            &["SELECT name FROM lending WHERE due BETWEEN DATE('now', '+1 months') AND DATE('now')"],
            "could not write",
        ),
        ("What was billed?", &["SELECT total FROM invoice WHERE id = 1001"], "could not write"),
        (
            "Lent from both years?",
            &["SELECT l.name FROM lending l JOIN book b ON l.book_id = b.id WHERE b.year = 1998 AND b.year = 2011"],
            "values of year",
        ),
        ("When was it bought?", &["SELECT NULL FROM book"], "could not write"),
        ("How heavy are they?", &["SELECT weight FROM book"], "column weight"),
        (
            "Which are both?",
            &["SELECT name FROM book WHERE status = 'lent' AND status = 'available'"],
            "values of status",
        ),
        (
            "Sales per item?",
            &["SELECT SUM(i.total), MAX(r.price) FROM invoice i JOIN invoice_row r ON r.invoice_id = i.id"],
            "many times",
        ),
        ("What is there?", &["DELETE FROM book", "SELECT nope(1)", "SELECT"], "could not write a query"),
    ] {
        let answer = answer(&app, question, statements).await;
        assert!(answer["rows"] == json!([]) && answer["message"].as_str().unwrap().contains(told), "{answer}");
        assert!((3..=4).contains(&app.model.requests().len()));
        let logged = app.owner().get("admin/logs?kind=question&limit=1").await.ok()["logs"][0].take();
        assert_eq!((&logged["success"], &logged["reason"]), (&json!(false), &json!("unanswered")));
    }
    let mended =
        answer(&app, "Who wrote Small Tides?", &[all, "SELECT author FROM book WHERE name = 'Small Tides'"]).await;
    assert_eq!(mended["rows"], json!([["Ivo Rand"]]));
    let slip = answer(&app, "Who wrote smal tides?", &["SELECT author FROM book WHERE name = 'smal tides'"]).await;
    assert!(slip["message"].as_str().unwrap().contains("I found no \"smal tides\", and took \"Small Tides\" for it."));
    let doubt = answer(&app, "What is due on 03/04/2026?", &[all]).await;
    assert!(doubt["message"].as_str().unwrap().contains("3 April 2026 or 4 March 2026"));
}

#[tokio::test]
async fn a_title_that_shares_a_word_with_the_question_is_no_filter() {
    let app = guided().await;
    app.owner().apply([book("It Was A Very Good Year"), book("Six Months Ago"), book("Revenue"), book("Sales")]).await;
    for question in ["Show me sales by year", "Invoices for books by month", "Revenue per month in 2026"] {
        let sql = "SELECT strftime('%Y-%m', issued), COUNT(*) FROM invoice WHERE issued LIKE '2026%' GROUP BY 1";
        assert_eq!(answer(&app, question, &[sql]).await["rows"], json!([["2026-10", 3]]));
        let last = app.model.requests()[1]["messages"].as_array().unwrap().last().unwrap()["content"].clone();
        assert_eq!(last, question);
    }
}

#[tokio::test]
async fn among_many_types_and_rows_the_model_picks_tables_and_code_finds_the_value() {
    let app = guided().await;
    app.data.shelve(2_100, "Fiction").await;
    app.owner().apply([create("book", None, json!({"name": "Zulu Dawn", "note": "Torn Cover", "year": 1979}))]).await;
    for batch in 0..8 {
        let new = |n| op("create_entity_type", json!({"name": format!("kind_{batch}_{n}"), "label": "Kind"}));
        app.owner().apply((0..25).map(new).collect::<Vec<_>>()).await;
    }
    for (question, sql) in [
        ("When was Zulu Dawn written?", "SELECT year FROM book WHERE name = 'zulu dawn'"),
        ("which has a torn cover", "SELECT year FROM book WHERE note = 'torn cover'"),
    ] {
        app.model.will([Script::say("\"SELECT\""), Script::say("[\"book\"]"), Write(sql)]);
        let messages = json!({"messages": [{"role": "user", "content": question}]});
        assert_eq!(app.owner().post("ai/query", messages).await.ok()["rows"], json!([[1979]]));
        let prompt = app.model.requests()[2]["messages"].to_string();
        assert!(prompt.contains("CREATE TABLE book") && !prompt.contains("CREATE TABLE kind") && prompt.len() < 12_000);
    }
}

#[tokio::test]
async fn a_new_name_is_compared_with_the_stored_ones_by_index() {
    let app = guided().await;
    app.data.shelve(2_100, "Fiction").await;
    app.data.database.run_command(bson::doc! {"profile": 2}).await.unwrap();
    app.model.will([Script::Change("INSERT INTO book (name) VALUES ('Walden')")]);
    assert!(app.owner().ask("Add the book Walden").await.ok()["proposal"].is_object());
    let mut reads = app.data.find("system.profile", bson::doc! {"command.aggregate": "entity"}).await;
    reads.retain(|read| read["command"].to_string().contains("(?i)"));
    assert!(!reads.is_empty() && reads.iter().all(|read| read["docsExamined"].as_u64() < Some(100)), "{reads:?}");
}

#[tokio::test]
async fn the_model_is_shown_only_what_the_asker_may_read() {
    let app = guided().await;
    app.model.will([Write("SELECT price FROM book WHERE name = 'Atlas of Lost Islands'")]);
    let reply = app.client("outsider").ask("What does the atlas cost?").await.ok();
    let prompts = json!(app.model.requests()[..2]).to_string();
    assert!(
        !reply["message"].as_str().unwrap().contains("1200")
            && !prompts.contains("Atlas")
            && !prompts.contains("vault")
    );
}
