//! What becomes of a person's work, rights and name when they are disabled, merged or deleted.

use bson::doc;

use crate::harness::*;

async fn disable(app: &App, who: &str) {
    app.owner().post(&format!("admin/people/{}/disable", person(who)), json!({"heir": person("viewer")})).await.ok();
}

#[tokio::test]
async fn a_disabled_person_s_import_stops_and_an_administrator_undoes_it() {
    let app = App::start().await;
    let (owner, leaver) = (app.owner(), app.client("editor"));
    let import = leaver.check_file("type=part&name=parts.csv", parts(8_000)).await;
    let confirm = format!("imports/{}/confirm", import["_id"].as_str().unwrap());
    tokio::spawn(leaver.posting(&confirm, json!({})).await.send());
    eventually("it has begun", async || app.data.named("p1").await > 0).await;
    disable(&app, "editor").await;
    let stopped = owner.settled(&import).await;
    assert!(stopped["status"] == "failed" && stopped["failure"].to_string().contains("disabled"), "{stopped}");
    assert_eq!(stopped["progress"]["done"], app.data.count("property", doc! {"type": "code"}).await);
    let locked_out = app.data.collection("property").find_one(doc! {"type": "_disabled"}).await.unwrap().unwrap();
    let later = doc! {"$gt": locked_out.get_document("created").unwrap().get("at")};
    assert_eq!(app.data.count("property", doc! {"type": "code", "created.at": &later}).await, 0);

    assert_eq!((&stopped["diff"], &stopped["sheets"]), (&json!([]), &json!([])));
    let listed = &owner.get("admin/imports").await.ok()["imports"][0];
    assert_eq!((&listed["byName"], &listed["fileName"]), (&json!("Eero Toimetaja"), &json!("parts.csv")));
    assert_eq!(owner.get("imports").await.ok()["imports"], json!([]));
    app.client("outsider").on_import(&import, "undo", json!({})).await.refused(404, "not found");
    app.client("outsider").get("admin/imports").await.refused(403, "administrators");
    owner.on_import(&import, "confirm", json!({})).await.refused(404, "not found");

    // The heir is somebody else, so the administrator sees none of these entities.
    assert_eq!(owner.take_step(&import, "undo", json!({})).await["status"], "undone");
    assert_eq!(app.data.named("p1").await + app.data.named("part").await, 0);
    let by_others =
        doc! {"type": "_deleted", "created.by": {"$ne": app.data.oid("Olivia Omanik").await}, "created.at": later};
    assert_eq!(app.data.count("property", by_others).await, 0);
}

#[tokio::test]
async fn a_disabled_person_s_long_change_is_taken_back() {
    let app = App::with(&[("BATCH_SIZE", "1")]).await;
    let leaver = app.client("editor");
    leaver.import("type=part", parts(400)).await;
    let rename = json!({"operations": [and(on("rename_property", "part", "cost"), "name", "price")]});
    let request = tokio::spawn(Reply::of(leaver.posting("ai/execute", rename).await));
    eventually("it has begun", async || app.data.count("abiline_guard", doc! {"change.done": {"$gt": 0}}).await > 0)
        .await;
    let waiting = leaver.posting("ai/execute", json!({"operations": [book("Late")]})).await;
    let waiting = tokio::spawn(Reply::of(waiting));
    disable(&app, "editor").await;
    request.await.unwrap().failed(403, "disabled");
    assert_ne!(waiting.await.unwrap().status, 200);
    assert_eq!(app.data.named("Late").await, 0);
    assert_eq!(app.client("viewer").rows("SELECT sum(cost) FROM part").await, json!([[80_200]]));
}

#[tokio::test]
async fn merging_people_passes_on_their_roles_and_what_they_own() {
    let app = App::start().await;
    let [owner, duplicate, _, kept] = ROLES.map(|who| app.client(who));
    duplicate.apply([create("folder", None, json!({"name": "Secret plans"}))]).await;
    owner.apply([role("invoice", "editor", "editor"), role("invoice", "outsider", "viewer")]).await;
    owner.apply([grant("Eero Toimetaja", "outsider", "owner")]).await;
    let merge = op("merge_entities", json!({"_id": "@Oskar Võõras", "duplicates": ["@Eero Toimetaja"]}));
    owner.apply([grant("Oskar Võõras", "outsider", "editor")]).await;
    kept.execute([merge.clone()]).await.failed(403, "Only an administrator");

    owner.apply([grant("Invoice 1001", "editor", "noaccess")]).await;
    let before = app.data.live_values().await;
    let planned = owner.plan([merge]).await;
    assert!(planned[0]["description"].as_str().unwrap().contains("roles, rights and ownership pass to"));
    assert!(!json!(planned).to_string().contains("Secret plans"));
    let merged = owner.apply(planned).await;
    assert_eq!(app.data.values("Secret plans", "_owner").await, ["Oskar Võõras"]);
    assert_eq!(owner.get("admin/people?q=oskar").await.ok()["people"][0]["roles"], json!({"invoice": "editor"}));
    assert_eq!(kept.count("name.string=Invoice 1001").await, 1);
    app.data.set_administrator("viewer", true).await;
    let own = format!("admin/people/{}", person("owner"));
    app.client("viewer").put(&own, json!({"administrator": false})).await.ok();
    owner.undo(&merged).await.refused(403, "Only an administrator");
    app.client("viewer").put(&own, json!({"administrator": true})).await.ok();
    app.data.set_administrator("viewer", false).await;
    owner.undo(&merged).await.ok();
    let now = app.data.live_values().await;
    let differs = before.keys().chain(now.keys()).find(|key| before.get(key) != now.get(key));
    assert_eq!(differs.map(|key| (key, before.get(key), now.get(key))), None);
}

#[tokio::test]
async fn a_merge_says_that_it_makes_an_administrator_and_keeps_no_disabled_person() {
    let app = App::start().await;
    app.data.set_administrator("editor", true).await;
    let merge = [op("merge_entities", json!({"_id": "@Oskar Võõras", "duplicates": ["@Eero Toimetaja"]}))];
    let planned = app.owner().plan(merge.clone()).await;
    assert!(planned[0]["description"].as_str().unwrap().contains("becomes an administrator"));
    disable(&app, "outsider").await;
    app.owner().execute(merge).await.failed(400, "is disabled");
}

#[tokio::test]
async fn history_keeps_a_deleted_person_s_name() {
    let app = App::start().await;
    app.client("editor").apply([book("Walden")]).await;
    let made = async || app.owner().rows("SELECT _created FROM book WHERE name = 'Walden'").await;
    let made_at = made().await;
    app.owner().apply([delete("Eero Toimetaja"), delete("Fiction")]).await;
    assert!(made_at[0][0].is_string() && made().await == made_at);
    let history = app.owner().get(&format!("entity/{}/history", app.data.id("Walden").await)).await.ok();
    let ownership = history["changes"].as_array().unwrap().iter().find(|change| change["type"] == "_owner").unwrap();
    assert_eq!([&ownership["byName"], &ownership["new"]["string"]], ["Eero Toimetaja"; 2]);
    assert!(!history.to_string().contains("Fiction"));
    assert!(app.run(&["check", "library", "--repair"]).await.0);
}

#[tokio::test]
async fn only_administrators_add_people_to_a_database_that_init_has_made() {
    let app = App::start().await;
    let founder = app.other_database().await;
    let ann = founder.post("/api/other/admin/people", json!({"name": "Ann"})).await.ok()["_id"].take();
    let as_ann = founder.holding(&sign(json!({"accounts": {"other": ann}, "exp": 9_999_999_999_u64})));
    let newcomer = json!({"operations": [create("person", None, json!({"forename": "Bo"}))]});
    as_ann.post("/api/other/ai/execute", newcomer.clone()).await.failed(403, "Only an administrator");
    let editor = op("set_type_access", json!({"type": "person", "person": ann, "right": "editor"}));
    founder.post("/api/other/ai/execute", json!({"operations": [editor]})).await.ok();
    as_ann.post("/api/other/ai/execute", newcomer).await.ok();
}
