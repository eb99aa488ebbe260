//! The call log and its report.

use bson::doc;

use crate::harness::Script::Call;
use crate::harness::*;
use crate::sessions::propose;

#[tokio::test]
async fn the_report_has_the_figures_of_a_known_history() {
    let app = App::with(&[("TOKEN_LIMIT", "900000")]).await;
    let owner = app.owner();
    let session = owner.converse().await;
    for (name, decision) in [("One", "confirm"), ("Two", "reject"), ("Three", "confirm")] {
        propose(&app, &owner, &session, book(name)).await;
        let settled = owner.post(&format!("{session}/{decision}"), json!({})).await.ok();
        if name == "One" {
            owner.undo(settled["executionId"].as_str().unwrap()).await.ok();
        }
    }
    owner.rows("SELECT 1").await;
    owner.sql("DELETE FROM book").await.refused(400, "read-only");
    app.client("viewer").execute([replace("Small Tides", "price", 1)]).await.failed(403, "editor");
    app.model.will([Script::Raw(500, String::new())]);
    owner.ask("Hello").await.refused(502, "model");

    let report = owner.get("admin/report").await.ok();
    let rate = |scenario: Json, total: u32, succeeded: u32| json!({"scenario": scenario, "total": total, "succeeded": succeeded, "successRate": f64::from(succeeded) / f64::from(total)});
    assert_eq!(
        report["scenarios"],
        json!([rate(json!(null), 1, 0), rate(json!("data_editing"), 7, 6), rate(json!("data_query"), 2, 1)])
    );
    let reasons: Vec<&Json> =
        report["failures"].as_array().unwrap().iter().map(|failures| &failures["reason"]).collect();
    assert_eq!(reasons, ["model_failed", "forbidden", "sql_not_read_only"]);
    assert_eq!(report["proposals"], json!({"proposed": 3, "confirmed": 2, "rejected": 1, "undone": 1}));
    assert_eq!([&report["tokens"]["days"][0]["tokens"], &report["tokens"]["limit"]], [660, 900_000]);
    let questions = owner.get("admin/logs?kind=question").await.ok()["logs"].take();
    let mut latencies: Vec<u64> =
        questions.as_array().unwrap().iter().map(|call| call["latencyMs"].as_u64().unwrap()).collect();
    latencies.sort();
    assert_eq!([&report["latencyMs"]["p50"], &report["latencyMs"]["p99"]], [latencies[1], latencies[3]]);

    let page = owner.get("admin/logs?success=false&limit=1&skip=1").await.ok();
    assert_eq!((&page["count"], &page["logs"][0]["user"]), (&json!(3), &json!(person("viewer"))));
    assert_eq!(owner.get("admin/logs?to=1.1.2020").await.ok()["count"], 0);
    for path in ["admin/logs", "admin/report"] {
        app.client("viewer").get(path).await.refused(403, "administrators");
    }

    owner.undo(owner.execute([book("Four")]).await.ok()["executionId"].as_str().unwrap()).await.ok();
    assert_eq!(owner.get("admin/report").await.ok()["proposals"], report["proposals"]);
    app.model.will([Call("no_such_tool", json!({}))]);
    owner.ask("Hello").await.ok();
    assert_eq!(owner.get("admin/logs?kind=question&limit=1").await.ok()["logs"][0]["success"], false);

    let guided = Server::start(app.command().args(["serve", "--llm-mode", "guided"])).await;
    app.model.will([Script::Choose("report"), Script::Choose("today")]);
    let events = owner.at(&guided.url).say(&session, json!({"content": "Why did queries fail today?"})).await;
    assert!(json!(events).to_string().contains("data query, sql not read only: 1"), "{events:?}");
}

#[tokio::test]
async fn the_log_keeps_no_results_no_secrets_and_by_default_no_stateless_text() {
    let app = App::start().await;
    let (owner, talkative) = (app.owner(), Server::start(app.command().args(["serve", "--log-text"])).await);
    let script = [Call("search_entities", json!({"query": "tides"})), Script::say("Small Tides")];
    let log = async || json!(app.data.find("abiline_log", doc! {}).await).to_string();
    app.model.will(script.clone());
    owner.ask("Find tides").await.ok();
    assert!(log().await.contains("search_entities") && !log().await.contains("ides"));

    app.model.will(script);
    owner
        .at(&talkative.url)
        .ask(&format!("Find tides with {}, password: hunter2, and set the token to hunter2", owner.token))
        .await
        .ok();
    let log = log().await;
    assert!(
        log.contains("Find tides") && !["Small Tides", "hunter2", &owner.token].iter().any(|text| log.contains(text))
    );
}

#[tokio::test]
async fn entries_are_forgotten_after_the_days_that_are_set() {
    let app = App::with(&[("LOG_DAYS", "2")]).await;
    app.owner().rows("SELECT 1").await;
    let old = format!("{:.3}", jiff::Timestamp::now() - jiff::SignedDuration::from_hours(49));
    app.data.collection("abiline_log").insert_one(doc! {"_id": "old", "at": old}).await.unwrap();
    // A start asks for the clean-up, which either server may do.
    let _server = app.another_server().await;
    eventually("only the new entry is left", async || app.data.count("abiline_log", doc! {}).await == 1).await;
}
