//! Changes that take many transactions. A small batch size makes a few hundred entities enough.

use bson::doc;

use crate::harness::*;

async fn with_parts() -> App {
    let app = App::with(&[("BATCH_SIZE", "2")]).await;
    app.owner().import("type=part", parts(200)).await;
    app.data.drained().await;
    app
}

fn set_cost(cost: u32) -> Json {
    let value = json!({"type": "cost", "number": cost});
    op("update_entities", json!({"type": "part", "filter": {"code.number": {"gt": 5}}, "properties": [value]}))
}

#[tokio::test]
async fn each_kind_is_previewed_applied_and_undone_in_parts() {
    let app = with_parts().await;
    let (owner, data) = (app.owner(), &app.data);
    owner.apply([define("part", "shelf", "reference"), formula("part", "double", "cost 2 MULTIPLY")]).await;
    let shelf = json!([{"type": "shelf", "reference": "@Science"}]);
    owner
        .apply([op(
            "update_entities",
            json!({"type": "part", "filter": {"code.number": {"gt": 0}}, "properties": shelf}),
        )])
        .await;
    data.assert_equals_a_rebuild("at the start").await;
    let start = data.live_values().await;
    let merge = op("merge_entities", json!({"_id": "@Fiction", "duplicates": ["@Science"]}));
    for (operation, count, sql, rows) in [
        (
            and(on("rename_property", "part", "cost"), "name", "price"),
            202,
            "SELECT sum(price), sum(double) FROM part",
            json!([20_100, 40_200]),
        ),
        (
            and(on("change_property", "part", "code"), "kind", "string"),
            201,
            "SELECT max(code) FROM part",
            json!(["99"]),
        ),
        (on("remove_property", "part", "code"), 201, "SELECT count(*) FROM property WHERE name = 'code'", json!([0])),
        (set_cost(0), 195, "SELECT sum(cost), sum(double) FROM part", json!([15, 30])),
        (merge, 204, "SELECT count(*) FROM part JOIN folder f ON f._id = shelf WHERE f.name = 'Fiction'", json!([200])),
    ] {
        let planned = owner.plan([operation]).await;
        assert_eq!(planned[0]["bulk"]["count"], count, "{sql}");
        let execution = owner.apply(planned.clone()).await;
        assert_eq!(owner.rows(sql).await[0], rows);
        assert!(
            data.count("abiline_parts", doc! {"execution": bson::oid::ObjectId::parse_str(&execution).unwrap()}).await
                >= 20
        );
        assert_eq!(owner.apply(planned).await, execution);
        data.assert_equals_a_rebuild(sql).await;
        owner.undo(&execution).await.ok();
        let now = data.live_values().await;
        let differs = start.keys().chain(now.keys()).find(|key| start.get(key) != now.get(key));
        assert_eq!(differs.map(|key| (key, start.get(key), now.get(key))), None, "{sql}");
    }
    data.assert_equals_a_rebuild("after the undos").await;
}

#[tokio::test]
async fn readers_see_all_or_nothing_of_one_whose_server_is_killed() {
    let mut app = with_parts().await;
    let (owner, other) = (app.owner(), app.another_server().await);
    let (reader, data) = (owner.at(&other.url), app.data.clone());
    let rename = json!({"operations": [and(on("rename_property", "part", "cost"), "name", "price")]});
    let request = tokio::spawn(owner.posting("ai/execute", rename).await.send());
    eventually("it has begun", async || {
        data.count("entity", doc! {"private.price.number": 1}).await > 0
            && data.count("abiline_guard", doc! {"change.done": {"$gt": 0}}).await > 0
    })
    .await;
    app.server.process.kill().await.unwrap();
    assert!(request.await.unwrap().is_err());

    let listed = reader.get("ai/executions").await.ok();
    assert!(listed["executions"][0]["progress"].as_u64().is_some_and(|percent| percent < 100), "{listed}");
    assert_eq!(reader.rows("SELECT sum(cost) FROM part").await, json!([[20_100]]));
    eventually("it is whole", async || {
        let count = reader.count("_type.string=part&price.number.exists=true").await;
        assert!(count == 0 || count == 200, "{count}");
        count == 200
    })
    .await;
    assert_eq!(reader.rows("SELECT sum(price) FROM part").await, json!([[20_100]]));
    assert_eq!(data.count("property", doc! {"type": "price", "entity": data.oid("p1").await}).await, 1);
}

#[tokio::test]
async fn one_that_is_refused_late_is_taken_back() {
    let app = with_parts().await;
    let (owner, data) = (app.owner(), &app.data);
    owner.apply([op("add_condition", json!({"type": "part", "condition": "cost > 0 OR code < 190"}))]).await;
    let start = data.live_values().await;
    owner.execute([set_cost(0)]).await.failed(400, "taken back");
    assert!(data.live_values().await == start);
    assert!(owner.get("ai/executions").await.ok()["executions"][0]["failure"].is_string());

    let execution = owner.apply([set_cost(7)]).await;
    owner.apply([replace("p199", "cost", 8)]).await;
    owner.undo(&execution).await.refused(409, "has been changed since");
    assert_eq!(owner.count("_type.string=part&cost.number=7").await, 194);
    owner.apply([replace("p199", "cost", 7)]).await;
    owner.undo(&execution).await.ok();
    assert!(data.live_values().await == start);
}

#[tokio::test]
async fn its_parts_are_cut_by_what_they_write() {
    let app = App::start().await;
    let owner = app.owner();
    owner.import("type=part", parts(350)).await;
    owner.apply([define("part", "manual", "text")]).await;
    // Together these are more text than one request may write.
    let value = json!({"type": "manual", "string": "-".repeat(100_000)});
    let all = json!({"type": "part", "filter": {"code.number": {"gt": 0}}, "properties": [value]});
    owner.apply([op("update_entities", all)]).await;
    owner.apply([and(on("rename_property", "part", "manual"), "name", "guide")]).await;
    assert_eq!(owner.count("_type.string=part&guide.string.exists=true").await, 350);
}

#[tokio::test]
async fn one_whose_rules_read_what_it_outdates_is_carried_through() {
    let app = with_parts().await;
    let owner = app.owner();
    let mut shelf = define("part", "shelf", "reference");
    shelf["params"]["referenceQuery"] = json!("_type.string=folder&load.number.gte=0");
    owner.apply([formula("folder", "load", "_referrer.part._id COUNT"), shelf]).await;
    owner.apply([formula("part", "beside", "shelf.*.load")]).await;
    let value = json!({"type": "shelf", "reference": "@Science"});
    let all = json!({"type": "part", "filter": {"code.number": {"gt": 0}}, "properties": [value]});
    owner.apply([op("update_entities", all)]).await;
    assert_eq!(owner.rows("SELECT min(beside), count(shelf) FROM part").await, json!([[200, 200]]));
    app.data.assert_equals_a_rebuild("after the change").await;
}

#[tokio::test]
async fn a_merge_moves_more_references_than_a_deletion_could_drop() {
    let app = App::start().await;
    let owner = app.owner();
    owner.import("type=part", parts(5_001)).await;
    owner.apply([define("part", "shelf", "reference")]).await;
    let shelf = json!([{"type": "shelf", "reference": "@Science"}]);
    let filter = json!({"code.number": {"gt": 0}});
    owner.apply([op("update_entities", json!({"type": "part", "filter": filter, "properties": shelf}))]).await;
    owner.apply([op("merge_entities", json!({"_id": "@Fiction", "duplicates": ["@Science"]}))]).await;
    assert_eq!(owner.count(&format!("shelf.reference={}", app.data.id("Fiction").await)).await, 5_001);
}

#[tokio::test]
async fn a_long_merge_of_people_needs_an_administrator_and_passes_on_rights() {
    let app = with_parts().await;
    let (owner, kept) = (app.owner(), app.client("outsider"));
    app.client("editor").apply([create("folder", None, json!({"name": "Secret plans"}))]).await;
    owner.apply([define("part", "buyer", "reference"), role("part", "outsider", "editor")]).await;
    owner.apply([grant("Eero Toimetaja", "outsider", "owner"), grant("Oskar Võõras", "outsider", "editor")]).await;
    let buyer = json!([{"type": "buyer", "reference": "@Eero Toimetaja"}]);
    let filter = json!({"code.number": {"gt": 0}});
    owner.apply([op("update_entities", json!({"type": "part", "filter": filter, "properties": buyer}))]).await;
    let merge = [op("merge_entities", json!({"_id": "@Oskar Võõras", "duplicates": ["@Eero Toimetaja"]}))];
    kept.execute(merge.clone()).await.failed(403, "Only an administrator");
    assert_eq!(owner.count(&format!("buyer.reference={}", person("editor"))).await, 200);
    let planned = owner.plan(merge).await;
    assert!(planned[0]["description"].as_str().unwrap().contains("roles, rights and ownership pass to"));
    owner.apply(planned).await;
    assert_eq!(owner.count(&format!("buyer.reference={}", person("outsider"))).await, 200);
    assert_eq!(app.data.values("Secret plans", "_owner").await, ["Oskar Võõras"]);
}
