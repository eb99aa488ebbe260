//! `abiline eval`, with a scripted model.

use std::path::Path;

use crate::harness::Script::{ByMessage, Write};
use crate::harness::*;

/// Returns the report.
async fn eval(app: &App, suite: &Path, flags: &[&str]) -> Json {
    let report = app.mongo.folder.path().join("report.json");
    assert!(
        app.command().arg("eval").arg(suite).args(flags).arg("--json").arg(&report).status().await.unwrap().success()
    );
    std::fs::read_to_string(report).unwrap().parse().unwrap()
}

fn counts(report: &Json) -> [u64; 3] {
    ["right", "wrong", "unanswered"].map(|verdict| report["total"][verdict].as_u64().unwrap())
}

fn case(text: &str, expect: Json) -> Json {
    json!({"tag": "any", "messages": [{"role": "user", "content": text}], "expect": expect})
}

#[tokio::test]
async fn a_change_is_judged_by_the_data_that_results() {
    let app = App::with(&[("LLM", "ollama")]).await;
    app.model.will([Script::Change("UPDATE book SET price = 5 WHERE name = 'Small Tides'")]);
    let priced = |price: u32| {
        case(
            "Set the price of Small Tides to 5",
            json!({"updates": [{"entity": "Small Tides", "values": {"price": [price]}}]}),
        )
    };
    let cases = app.mongo.folder.path().join("cases.jsonl");
    std::fs::write(&cases, format!("{}\r\n{}\r\n", priced(5), priced(6))).unwrap();
    let report = eval(&app, &cases, &[]).await;
    assert_eq!((counts(&report), &report["total"]["wrongProposals"]), ([1, 1, 0], &json!(1)));
    assert_eq!(app.data.values("Small Tides", "price").await, ["20"]);
}

#[tokio::test]
async fn a_sqlite_suite_is_sampled_replayed_and_asked_bare_and_leaves_no_database() {
    let (app, suite) = (App::with(&[("LLM", "ollama")]).await, tempfile::tempdir().unwrap());
    let shop =
        "CREATE TABLE Album (AlbumId INT PRIMARY KEY, Title TEXT, ArtistId INT REFERENCES Artist, BillingCity TEXT);
        CREATE TABLE Artist (ArtistId INT PRIMARY KEY, Name TEXT, MentorId INT REFERENCES Artist(ArtistId));
        INSERT INTO Artist VALUES (1, 'Ann', 2), (2, 'Bo', NULL);
        INSERT INTO Album VALUES (7, 'One', 2, 'Riga'), (8, 'Two', 2, ''), (9, 'Three', 1, NULL);";
    rusqlite::Connection::open(suite.path().join("shop.sqlite")).unwrap().execute_batch(shop).unwrap();
    let cases = [
        ("which artist has the most albums", "SELECT 2, 'Bo'"),
        ("who has mentor 2", "SELECT Name, MentorId FROM Artist WHERE MentorId"),
        ("how many albums", "SELECT count(*) FROM Album"),
        ("how long are they", "SELECT 1"),
    ];
    let lines: String = cases.iter().map(|(text, sql)| format!("{}\n", case(text, json!({"sql": sql})))).collect();
    std::fs::write(suite.path().join("cases.jsonl"), lines).unwrap();
    let client = app.data.database.client();
    client.database("abiline_eval_of_a_killed_run").create_collection("entity").await.unwrap();

    app.model.will([ByMessage(vec![
        ("most", Write("SELECT a.name, COUNT(*) FROM album JOIN artist a USING (artist_id) GROUP BY 1 ORDER BY COUNT(*) DESC LIMIT 1")),
        ("mentor", Write("SELECT name, mentor_id FROM artist WHERE mentor_id = 2")),
        ("many", Write("SELECT COUNT(*) FROM artist")),
        ("", Write("SELECT length FROM album")),
    ])]);
    let replies = suite.path().join("replies");
    let kept = ["--replies", replies.to_str().unwrap()];
    assert_eq!(counts(&eval(&app, suite.path(), &kept).await), [2, 1, 1]);
    let prompts = json!(app.model.requests()).to_string();
    assert!(prompts.contains("CREATE TABLE artist") && !prompts.contains("CREATE TABLE person"));
    app.model.will([]);
    assert_eq!(counts(&eval(&app, suite.path(), &kept).await), [2, 1, 1]);
    assert!(app.model.requests().is_empty());

    assert_eq!(counts(&eval(&app, suite.path(), &["--perfect"]).await), [4, 0, 0]);
    for (flags, right) in [(&[][..], 1), (&["--without", "unknown_table"], 0)] {
        app.model.will([Write("SELECT count(*) FROM albums")]);
        let report = eval(&app, suite.path(), flags).await;
        assert_eq!((counts(&report)[0], &report["total"]["sureAndWrong"]), (right, &json!(2 * right)));
    }

    app.model.will([Write("SELECT count(*) FROM Album")]);
    assert_eq!(counts(&eval(&app, suite.path(), &["--bare"]).await), [1, 3, 0]);
    let sample = async || {
        let report = eval(&app, suite.path(), &["--bare", "--sample", "2", "--seed", "7"]).await;
        report["cases"].as_array().unwrap().iter().map(|case| case["request"].clone()).collect::<Vec<_>>()
    };
    let first = sample().await;
    assert_eq!((first.len(), &first), (2, &sample().await));
    assert!(client.list_database_names().await.unwrap().iter().all(|name| !name.contains("eval")));
}
