//! The checks between a model's SQL and the answer.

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

/// Each statement gives these rows, in any order, and the model is told of no fault.
async fn assert_rows(app: &App, cases: &[(&'static str, Json)]) {
    let sorted = |rows: &Json| {
        let mut rows: Vec<String> = rows.as_array().unwrap().iter().map(Json::to_string).collect();
        rows.sort();
        rows
    };
    for (sql, rows) in cases {
        let answer = answer(
            app,
            &format!("tell me {}", ["1002", "2026"].into_iter().find(|own| sql.contains(own)).unwrap_or("")),
            &[sql],
        )
        .await;
        assert_eq!(sorted(&answer["rows"]), sorted(rows), "{sql}: {answer}");
        assert!(!json!(app.model.requests()).to_string().contains("Write the corrected query"), "{sql}: {answer}");
        let has_guessed = answer["message"].as_str().unwrap().contains(", and took");
        assert!(has_guessed || answer["confidence"] == "high", "{sql}: {answer}");
    }
}

#[tokio::test]
async fn a_statement_that_cannot_run_is_repaired_if_there_is_one_way_and_the_reply_says_so() {
    let app = guided().await;
    let borrowers = json!([["Viivi Vaataja"], ["Eero Toimetaja"]]);
    assert_rows(
        &app,
        &[
            ("SELECT COUNT(*) FROM Books", json!([[10]])),
            (
                "SELECT T1.year FROM lending T1 JOIN book T2 ON T1.book_id = T2.id WHERE T1.returned = 1",
                json!([[1998]]),
            ),
            ("SELECT book.year FROM book b WHERE book_name = 'Small Tides'", json!([[2022]])),
            ("SELECT year FROM lending WHERE returned = true", json!([[1998]])),
            ("SELECT year FROM lending WHERE returned = 'TRUE'", json!([[1998]])),
            ("SELECT p.name FROM book b JOIN person p ON b.person_id = p.id WHERE b.year = 1998", borrowers),
            ("SELECT COUNT(DISTINCT book_id) FROM lending a JOIN lending b ON a.book_id = b.book_id", json!([[3]])),
        ],
    )
    .await;
    let told = answer(&app, "How many?", &["SELECT COUNT(*) FROM books"]).await;
    assert_eq!(told["message"], "Count: 10\n\nI corrected books to book.\n\nHow I got it:\n- Tables: book");
}

#[tokio::test]
async fn references_and_lists_are_plain_columns_and_are_shown_by_name() {
    assert_rows(&guided().await, &[
        ("WITH n AS (SELECT book_id AS id, COUNT(*) c FROM lending GROUP BY 1) SELECT COUNT(*) FROM book JOIN n USING (id)", json!([[3]])),
        ("SELECT SUM(b.price) FROM lending l JOIN book b ON l.book_id = b.id WHERE b.year = 1998", json!([[25]])),
        ("SELECT id FROM book WHERE year < 2000 INTERSECT SELECT book_id FROM lending", json!([["The Salt Orchard"], ["Mosses of the Baltic"]])),
        ("WITH n AS (SELECT book_id, COUNT(*) c FROM lending GROUP BY 1) SELECT book_id FROM n WHERE c > 1", json!([["The Salt Orchard"]])),
        ("SELECT book_id, borrower FROM lending WHERE returned", json!([["The Salt Orchard", "Eero Toimetaja"]])),
        ("SELECT id, name FROM book WHERE year = 2022", json!([["Small Tides"]])),
        ("SELECT COUNT(*) FROM lending l JOIN book b ON l.book = b._id", json!([[4]])),
        ("SELECT author FROM book WHERE author = 'Ben Leaf'", json!([["Ada Root, Ben Leaf"]])),
        ("SELECT COUNT(*) FROM (SELECT * FROM book) WHERE author <> 'Ben Leaf'", json!([[9]])),
        ("SELECT author, COUNT(*) FROM book WHERE author LIKE '%Leaf' GROUP BY author", json!([["Ben Leaf", 1]])),
        ("SELECT COUNT(DISTINCT author) FROM book", json!([[10]])),
        ("SELECT value FROM book, json_each(book.author) WHERE year = 2022", json!([["Ivo Rand"]])),
        ("SELECT COUNT(*) FROM lending WHERE lent_at > '2026-02-11 00:00:00'", json!([[5]])),
        ("SELECT year / 100 * 100, COUNT(*) FROM book WHERE year > 1900 GROUP BY 1", json!([[1900, 3], [2000, 5]])),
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
    assert_rows(
        &guided().await,
        &[
            ("SELECT year FROM book WHERE name = ' öö ja SOKOLAAD'", json!([[2011]])),
            ("SELECT year FROM book WHERE name = 'Smal Tides'", json!([[2022]])),
            ("SELECT year FROM book WHERE name = 'Psalter'", json!([[1821]])),
            ("SELECT COUNT(*) FROM book WHERE status = 'Lost'", json!([[0]])),
            ("SELECT COUNT(*) FROM book WHERE folder_id = 'Teadus'", json!([[3]])),
            ("SELECT COUNT(*) FROM lending WHERE borrower_id = 'viivi'", json!([[2]])),
            ("SELECT total FROM invoice WHERE id = 1002", json!([[51.7]])),
        ],
    )
    .await;
}

#[tokio::test]
async fn the_conventions_hold_unless_the_statement_says_otherwise() {
    let app = guided().await;
    assert_rows(
        &app,
        &[
            ("SELECT name FROM book ORDER BY price LIMIT 1", json!([["The Last Ferry North"]])),
            ("SELECT price FROM book ORDER BY price NULLS FIRST LIMIT 1", json!([[null]])),
            (
                "SELECT (SELECT COUNT(*) FROM lending) / COUNT(*), COUNT(*) / 4, COUNT(*) / 4 * 4 FROM book",
                json!([[0.5, 2.5, 8]]),
            ),
            ("SELECT floor(-1.5), ceil(7), sqrt(16), power(2, 3), ln(0)", json!([[-2, 7, 4, 8, null]])),
            ("SELECT COUNT(*) FROM book WHERE id NOT IN (SELECT book_id FROM lending)", json!([[7]])),
            ("SELECT sum(year / 10000) > 0, CAST(7 / COUNT(*) AS INTEGER) FROM book", json!([[1, 0]])),
            ("SELECT COUNT(*) FROM book b LEFT JOIN lending l ON l.book_id = b.id WHERE l.returned = 0 AND l.id IS NULL", json!([[0]])),
            ("SELECT COUNT(name) = COUNT(*) FROM folder FULL JOIN invoice USING (name)", json!([[1]])),
            ("SELECT COUNT(*) FROM book WHERE price <> 20", json!([[9]])),
            ("SELECT COUNT(*) FROM lending WHERE returned = 0", json!([[4]])),
            ("SELECT name FROM book WHERE year > 2000 AND price = (SELECT MAX(price) FROM book)", json!([])),
        ],
    )
    .await;
    let told = answer(&app, "Which books are below −5?", &["SELECT name FROM book WHERE price < -5"]).await;
    assert_eq!(told["message"], "I found none.\n\nHow I got it:\n- Tables: book\n- Filters: price < -5");
    assert!(json!(app.model.requests()).to_string().contains("below -5?"));
    let tie = answer(
        &app,
        "Who borrows most?",
        &["SELECT borrower_id FROM lending GROUP BY 1 ORDER BY COUNT(*) DESC LIMIT 1"],
    )
    .await;
    assert!(tie["message"].as_str().unwrap().contains("Others share that place."), "{tie}");
}

#[tokio::test]
async fn a_change_takes_the_rows_that_its_condition_means() {
    let app = guided().await;
    app.model.will([Script::Change(
        "UPDATE book SET status = 'lost' WHERE year > 2000 AND price = (SELECT MAX(price) FROM book)",
    )]);
    let reply = app.owner().ask("The dearest book is lost, if it is from after 2000").await.ok();
    assert!(reply["proposal"].is_null() && reply["message"].as_str().unwrap().contains("nothing matches"), "{reply}");
}

#[tokio::test]
async fn the_model_is_told_of_a_finding_once_and_the_person_of_the_doubt_that_stays() {
    let app = guided().await;
    for (question, sql, told) in [
        ("Revenue across our 3 shops", "SELECT SUM(price) FROM book", "what 3 stands for"),
        (
            "Which are by them?",
            "SELECT name FROM book WHERE author IN ('Ivo Rand', 'Zebedee Quill')",
            "no \"Zebedee Quill\"",
        ),
        (
            "Who has which?",
            "SELECT p.name FROM person p LEFT JOIN book b ON p.id = b.id",
            "how person.id relates to book.id",
        ),
        ("Which is lent least?", "SELECT name FROM book GROUP BY id ORDER BY COUNT(*)", "one book at a time"),
        ("Sales?", "SELECT SUM(i.total) FROM invoice i JOIN invoice_row r ON r.invoice_id = i.id", "many times"),
        ("Value and authors?", "SELECT SUM(price), COUNT(DISTINCT author) FROM book", "many times"),
        ("Due next month?", "SELECT COUNT(*) FROM lending WHERE due > '2023-05-01'", "the date 2023-05-01"),
        (
            "Due this quarter?",
            "SELECT COUNT(*) FROM lending WHERE due > DATE('now', 'start of quarter')",
            "start of quarter",
        ),
        (
            "Lent until 2026-02-11?",
            "SELECT COUNT(*) FROM lending WHERE lent_at <= '2026-02-11'",
            "miss some of the days",
        ),
    ] {
        let answer = answer(&app, question, &[sql]).await;
        let first = answer["message"].as_str().unwrap().lines().next().unwrap();
        assert!(first.starts_with("I am not sure") && first.contains(told) && answer["rows"] != json!([]), "{answer}");
        assert_eq!(answer["confidence"], "low");
    }
    let statements =
        ["SELECT year FROM book WHERE name = 'Ivo Rand'", "SELECT year FROM book WHERE author = 'Ivo Rand'"];
    assert_eq!(answer(&app, "When did Ivo Rand write?", &statements).await["rows"], json!([[2022]]));
    assert!(app.model.requests()[1].to_string().contains("That is a value of book.author"));

    // A retry may not answer about everybody instead.
    let statements = ["SELECT name FROM book WHERE author = 'zebedee quill'", "SELECT name FROM book"];
    assert_eq!(answer(&app, "What has zebedee quill written?", &statements).await["rows"], json!([]));
    let slip = answer(&app, "Who wrote smal tides?", &["SELECT author FROM book WHERE name = 'smal tides'"]).await;
    assert!(slip["message"].as_str().unwrap().contains("I found no \"smal tides\", and took \"Small Tides\" for it."));
    assert_eq!(slip["confidence"], "low");
    let doubt = answer(&app, "What is due on 03/04/2026?", &["SELECT 1"]).await;
    assert!(doubt["message"].as_str().unwrap().contains("3 April 2026 or 4 March 2026"));
}

#[tokio::test]
async fn a_statement_that_still_cannot_run_gives_no_answer() {
    let app = guided().await;
    for (statements, told) in [
        (&["SELECT weight FROM book"][..], "column weight"),
        (&["SELECT name FROM shelf"], "table shelf"),
        (&["SELECT name FROM book WHERE price = MAX(price)", "SELECT (SELECT *)"], "could not write a query"),
    ] {
        let answer = answer(&app, "Tell me", statements).await;
        assert!(
            answer["sql"] == "" && answer["confidence"].is_null() && answer["message"].as_str().unwrap().contains(told),
            "{answer}"
        );
        let logged = app.owner().get("admin/logs?kind=question&limit=1").await.ok()["logs"][0].take();
        assert_eq!((&logged["success"], &logged["reason"]), (&json!(false), &json!("unanswered")));
    }
    let times = answer(
        &app,
        "What was added?",
        &[
            "SELECT name FROM book WHERE created_at > 1",
            "SELECT COUNT(*) FROM _changes WHERE type = 'book' AND added_at > '2'",
        ],
    )
    .await;
    assert_eq!(times["rows"], json!([[10]]));
}

#[tokio::test]
async fn a_title_that_shares_a_word_with_the_question_is_no_filter() {
    let app = guided().await;
    app.owner().apply([book("It Was A Very Good Year"), book("Six Months Ago"), book("Revenue"), book("Sales")]).await;
    for question in ["Show me sales by year", "Invoices for books by month", "Revenue per month in 2026"] {
        let sql = "SELECT strftime('%Y-%m', issued), COUNT(*) FROM invoice WHERE issued LIKE '2026%' GROUP BY 1";
        assert_eq!(answer(&app, question, &[sql]).await["rows"], json!([["2026-10", 3]]));
        let last = app.model.requests()[0]["messages"].as_array().unwrap().last().unwrap()["content"].clone();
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
        app.model.will([Script::Pick("book"), Write(sql)]);
        let messages = json!({"messages": [{"role": "user", "content": question}]});
        assert_eq!(app.owner().post("ai/query", messages).await.ok()["rows"], json!([[1979]]));
        let prompt = app.model.requests()[1]["messages"].to_string();
        assert!(prompt.contains("CREATE TABLE book") && !prompt.contains("CREATE TABLE kind") && prompt.len() < 12_000);
    }
    // A table that the model has not picked is found by its name, or by that of its column.
    for sql in ["SELECT COUNT(due) FROM lending", "SELECT COUNT(due) FROM book"] {
        app.model.will([Script::Pick("book"), Write(sql)]);
        let answer = app
            .owner()
            .post("ai/query", json!({"messages": [{"role": "user", "content": "How many are out?"}]}))
            .await
            .ok();
        assert!(
            answer["sql"].as_str().unwrap().contains("lending") && answer["rows"][0][0].as_u64() > Some(0),
            "{answer}"
        );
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
    let prompts = json!(app.model.requests()[..1]).to_string();
    assert!(
        !reply["message"].as_str().unwrap().contains("1200")
            && !prompts.contains("Atlas")
            && !prompts.contains("vault")
    );
}
