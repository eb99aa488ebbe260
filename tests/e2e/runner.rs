//! The job runner, and what keeps one member from holding up a server.

use std::time::Duration;

use abiline_store::{JobKind, JobName, Store};
use bson::doc;
use futures_util::future::join_all;

use crate::harness::*;

#[tokio::test]
async fn an_idle_server_asks_nothing_of_its_databases() {
    let app = App::start().await;
    app.owner().apply([book("Last")]).await;
    let shared = Data::at(&app.mongo.url, "abiline").await;
    let soon = || doc! {"dueAt": {"$lt": bson::DateTime::now().saturating_add_millis(60_000)}};
    eventually("no job is due", async || shared.count("tickets", soon()).await == 0).await;
    // Its profile is a collection of its own, which the change stream does not watch.
    app.data.database.run_command(doc! {"profile": 2}).await.unwrap();
    tokio::time::sleep(Duration::from_secs(4)).await;
    assert_eq!(app.data.find("system.profile", doc! {"appName": "abiline"}).await, Vec::<Json>::new());
}

#[tokio::test]
async fn a_lease_that_has_run_out_cannot_end_its_successor() {
    let mongo = Mongo::start().await;
    let (store, shared) = (Store::connect(&mongo.url).await.unwrap(), Data::at(&mongo.url, "abiline").await);
    let job = JobName { database: "shop".into(), kind: JobKind::Import, key: "1".into() };
    let stalled = store.lease(&job).await.unwrap().unwrap();
    assert!(store.lease(&job).await.unwrap().is_none());
    shared.collection("leases").update_many(doc! {}, doc! {"$set": {"busyUntil": "2000"}}).await.unwrap();
    let successor = store.lease(&job).await.unwrap().unwrap();
    stalled.hold().await;
    stalled.end().await;
    assert!(store.lease(&job).await.unwrap().is_none());
    successor.end().await;
    assert!(store.lease(&job).await.unwrap().is_some());
}

#[tokio::test]
async fn one_database_s_imports_leave_a_place_for_another_s() {
    let app = App::start().await;
    let (owner, other) = (app.owner(), app.other_database().await);
    let many = join_all((0..6).map(|_| owner.send_file("type=part", parts(4_000))));
    let one = async {
        eventually("they are waiting", async || app.data.count("abiline_imports", doc! {}).await == 6).await;
        let request = other.request(reqwest::Method::POST, "/api/other/imports?type=part").body(parts(1));
        let id = Reply::of(request).await.body["_id"].clone();
        let is_checked = async || {
            other.get(&format!("/api/other/imports/{}", id.as_str().unwrap())).await.ok()["status"] == "pending"
        };
        eventually("it is checked", is_checked).await;
        app.data.count("abiline_imports", doc! {"status": "checking"}).await
    };
    assert!(tokio::join!(many, one).1 >= 3);
}

#[tokio::test]
async fn downloads_that_nobody_reads_are_few_and_stop_nothing() {
    let app = App::start().await;
    let (owner, editor) = (app.owner(), app.client("editor"));
    let long = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 16) SELECT hex(zeroblob(400000)) FROM n";
    let download = async |client: &Client| {
        client.posting("ai/query", json!({"sql": long})).await.header("accept", "text/csv").send().await.unwrap()
    };
    let mut unread = Vec::new();
    for _ in 0..9 {
        unread.push(download(&owner).await);
    }
    assert_eq!(
        unread.iter().map(|own| own.status().as_u16()).collect::<Vec<_>>(),
        [[200; 8].to_vec(), vec![503]].concat()
    );
    assert_eq!(download(&editor).await.status(), 200);
    owner.apply([book("Meanwhile")]).await;
}
