//! Stored data: that of each released format opens, and damage is found and mended.

use bson::{Bson, doc};

use crate::harness::*;

/// The dump was made by the release that brought the format in. It is never made again.
#[tokio::test]
async fn format_1_opens_whole() {
    let app = App::start().await;
    for line in fixture("format-1.jsonl").lines() {
        let (namespace, document): (String, Json) = serde_json::from_str(line).unwrap();
        let (database, collection) = namespace.split_once('.').unwrap();
        let document = Bson::try_from(document).unwrap().as_document().cloned().unwrap();
        app.data.database.client().database(database).collection(collection).insert_one(document).await.unwrap();
    }
    let token = app.command().args(["token", "shop", "Shop Owner"]).output().await.unwrap().stdout;
    let owner = app.owner().holding(String::from_utf8(token).unwrap().trim());
    let get = async |path: &str| owner.get(&format!("/api/shop/{path}")).await.ok();
    let post = async |path: &str, body: Json| owner.post(&format!("/api/shop/{path}"), body).await.ok();
    let rows =
        async || post("ai/query", json!({"sql": "SELECT name, price FROM part ORDER BY 1"})).await["rows"].take();
    assert_eq!(rows().await, json!([["Bolt", 2], ["Nut", 1]]));

    let session =
        get(&format!("ai/sessions/{}", get("ai/sessions").await["sessions"][0]["_id"].as_str().unwrap())).await;
    assert_eq!(
        (&session["messages"][1]["result"]["rows"], &session["cards"][1]["status"]),
        (&json!([[2]]), &json!("confirmed"))
    );
    assert_eq!(session["cards"][0]["operations"][0]["changes"][0]["after"], json!([{"number": 3}]));
    post(&format!("ai/executions/{}/undo", session["cards"][1]["outcome"]["executionId"].as_str().unwrap()), json!({}))
        .await;
    assert_eq!(rows().await, json!([["Bolt", 5], ["Nut", 1]]));
    assert_eq!(get("admin/semantics").await["entries"][0]["condition"], "price < 2");
    assert_eq!(get("admin/settings").await["timeZone"], "Europe/Tallinn");
    assert_eq!(get("admin/apis").await["apis"][0]["tool"], "parts");
    assert_eq!(get("admin/agents").await["agents"][0]["tools"], json!(["run_query"]));
    assert_eq!(get("admin/apps").await["apps"][0]["credentials"][0]["rateLimit"], 60);
    // The log has entries of its own age only for as long as it keeps them.
    assert!(get("admin/logs").await["logs"].as_array().unwrap().iter().all(|call| call["user"] == session["user"]));
    assert!(app.command().args(["check", "shop"]).status().await.unwrap().success());
}

/// It has what the first dump lacks: a role, a password, a disabled person and two imports. It is never made again either.
#[tokio::test]
async fn a_backup_of_a_team_in_format_1_opens_whole() {
    let mut app = App::start().await;
    // A server would remove the imports for their age.
    app.server.process.kill().await.unwrap();
    let run = async |arguments: &[&str]| {
        let (is_done, said) = app.run(arguments).await;
        assert!(is_done, "{said}");
        said
    };
    run(&["restore", project("tests/fixtures/format-1-team.backup").to_str().unwrap()]).await;
    run(&["check", "team"]).await;
    assert!(run(&["person", "list", "team"]).await.contains("Leaver\t\tdisabled"));
    run(&["undo-import", "team", "Team Owner", "6b347ea52ce7894b3a266fae"]).await;

    let server = app.another_server().await;
    let visitor = app.owner().at(&server.url).holding("");
    let login = json!({"login": "clerk@example.org", "password": "a password for the dump"});
    let clerk = visitor.holding(visitor.post("/api/auth/password", login).await.ok()["token"].as_str().unwrap());
    let parts = clerk.post("/api/team/ai/query", json!({"sql": "SELECT code, price FROM part ORDER BY 1"})).await.ok();
    assert_eq!(parts["rows"], json!([["007", 2], ["012", 1]]));
}

#[tokio::test]
async fn check_finds_what_differs_from_its_rows_and_repair_mends_it() {
    let app = App::start().await;
    let check = async |flags: &[&str]| {
        let output = app.command().args(["check", "library"]).args(flags).output().await.unwrap();
        (output.status.success(), String::from_utf8(output.stdout).unwrap())
    };
    app.data.shelve(250, "Fiction").await;
    check(&["--repair"]).await;
    assert_eq!(check(&[]).await, (true, String::new()));

    let (sound, entities) = (app.data.documents().await, app.data.collection("entity"));
    let ids = [
        app.data.oid("Small Tides").await,
        app.data.oid("Vol 250").await,
        app.data.oid("Vol 1").await,
        bson::oid::ObjectId::new(),
    ];
    entities.update_one(doc! {"_id": ids[0]}, doc! {"$set": {"private.price.0.number": 1}}).await.unwrap();
    entities.update_one(doc! {"_id": ids[1]}, doc! {"$unset": {"search": true}}).await.unwrap();
    entities.delete_one(doc! {"_id": ids[2]}).await.unwrap();
    entities.insert_one(doc! {"_id": ids[3], "private": {}}).await.unwrap();
    let (damaged, (passed, report)) = (app.data.documents().await, check(&[]).await);
    assert!(!passed && ids.iter().all(|id| report.contains(&id.to_hex())), "{report}");
    Data::assert_same(&app.data.documents().await, &damaged, "a check writes nothing");
    assert!(check(&["--repair"]).await.0);
    // A document with no rows may be another program's, so it stays.
    assert_eq!(entities.delete_one(doc! {"_id": ids[3]}).await.unwrap().deleted_count, 1);
    Data::assert_same(&app.data.documents().await, &sound, "after the repair");
}
