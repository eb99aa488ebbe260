//! No entity can stop the rebuilds of the others.

use bson::doc;

use crate::harness::*;

#[tokio::test]
async fn the_names_that_references_cache_always_fit() {
    let app = App::start().await;
    let (outsider, data) = (app.client("outsider"), &app.data);
    let links = and(define("node", "link", "reference"), "list", true);
    outsider.apply([define_type("node"), define("node", "name", "string"), links]).await;
    outsider.apply(["Hub", "Fat"].map(|name| create("node", None, json!({"name": name})))).await;
    let (hub, fat) = (data.id("Hub").await, data.id("Fat").await);
    let hundred = json!({"_id": fat, "properties": vec![json!({"type": "link", "reference": hub}); 100]});
    outsider.apply([op("update_each", json!({"entities": vec![hundred; 30]}))]).await;
    for _ in 0..10 {
        outsider.apply(vec![create("node", None, json!({"link": "@Hub"})); 25]).await;
    }
    let long = "語".repeat(1_000);
    outsider.apply([replace("Hub", "name", long.as_str())]).await;
    data.drained().await;
    assert_eq!(data.count("entity", doc! {"private.link.string": &long}).await, 250);
    let cached = data.values("Fat", "link").await;
    assert!(cached.len() == 3_000 && cached.iter().all(|name| name.len() > 100 && long.starts_with(name)));
}

#[tokio::test]
async fn an_entity_that_cannot_be_stored_is_set_aside_and_hides_nothing_late() {
    let app = App::start().await;
    let (owner, viewer, data) = (app.owner(), app.client("viewer"), &app.data);
    data.shelve(210, "Science").await;
    let stuck = data.id("Vol 7").await;
    // Any rebuild of this one is refused.
    let as_it_is = data.collection("entity").find_one(doc! {"private.name.string": "Vol 7"}).await.unwrap().unwrap();
    let choices = [doc! {"private.name.string": {"$ne": "Vol 7"}}, doc! {"aggregated": as_it_is.get("aggregated")}];
    data.validate("entity", doc! {"$or": choices.to_vec()}).await;

    owner.apply([formula("book", "next_year", "year 1 SUM")]).await;
    let queue = async || owner.get("admin/jobs").await.ok();
    eventually("the others are rebuilt", async || {
        queue().await["count"] == 1 && queue().await["failed"][0]["entity"] == stuck
    })
    .await;
    assert_eq!(owner.count("next_year.number=1501").await, 209);
    viewer.get("admin/jobs").await.refused(403, "administrators");
    let repair = app.command().args(["check", "library", "--repair"]).output().await.unwrap();
    assert!(!repair.status.success() && String::from_utf8_lossy(&repair.stderr).contains(&stuck));

    let with_a_right = async || viewer.count("year.number=1500&_owner.reference.exists=true").await;
    assert_eq!(with_a_right().await, 210);
    owner.apply([grant("Library", "viewer", "none")]).await;
    assert_eq!(with_a_right().await, 0);
    viewer.get(&format!("entity/{stuck}")).await.refused(404, "not found");

    data.validate("entity", doc! {}).await;
    assert!(app.command().args(["check", "library", "--repair"]).output().await.unwrap().status.success());
    assert_eq!((owner.count("next_year.number=1501").await, queue().await), (210, json!({"count": 0, "failed": []})));
}

#[tokio::test]
async fn a_follower_that_cannot_be_stored_does_not_fail_the_change() {
    let app = App::start().await;
    app.data.validate("entity", doc! {"private.customer.string": {"$ne": "Oskar Oma"}}).await;
    app.owner().apply([replace("Oskar Võõras", "surname", "Oma")]).await;
    eventually("the rest follows", async || app.owner().count("q=mosses+oma").await == 1).await;
    app.data.validate("entity", doc! {}).await;
    app.data.drained().await;
    assert_eq!(app.data.values("Invoice 1002", "customer").await, ["Oskar Oma"]);
}

#[tokio::test]
async fn rebuilds_with_very_many_search_terms_take_a_transaction_each() {
    let app = App::start().await;
    let owner = app.owner();
    owner.apply([define("book", "quote", "string")]).await;
    let quoted = create("book", Some("Science"), json!({"name": "Quoted", "quote": "ab".repeat(2_000)}));
    owner.apply(vec![quoted; 25]).await;
    owner.apply([add("book/quote", "search", true)]).await;
    app.data.drained().await;
    let found = app.data.find("entity", doc! {"search.private": "abab"}).await;
    let moments: std::collections::HashSet<String> =
        found.iter().map(|entity| entity["aggregated"].to_string()).collect();
    assert!(found.len() == 25 && moments.len() > 20, "{} in {} transactions", found.len(), moments.len());
}
