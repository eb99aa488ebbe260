//! Adding people, locking them out, and what they leave behind.

use bson::doc;
use reqwest::Method;

use crate::harness::*;

fn about(who: &str, action: &str) -> String {
    format!("admin/people/{}/{action}", person(who))
}

fn note(name: &str) -> Json {
    create("folder", None, json!({"name": name}))
}

#[tokio::test]
async fn an_administrator_adds_lists_and_promotes_people() {
    let app = App::start().await;
    let (owner, before) = (app.owner(), app.data.state().await);
    app.client("editor").get("admin/people").await.refused(403, "administrators");
    app.client("editor").post("admin/people", json!({"name": "Ann"})).await.refused(403, "administrators");
    owner.post("admin/people", json!({"name": " "})).await.refused(400, "needs a name");
    owner.post("admin/people", json!({"name": "Ann", "email": "ann.example.org"})).await.refused(400, "no e-mail");
    owner.post("admin/people", json!({"name": "eero  TOIMETAJA"})).await.refused(409, "is here already");
    assert_eq!(app.data.state().await, before);

    let ann = owner.post("admin/people", json!({"name": " Ann Mary  Lee", "email": "Ann@Example.org "})).await.ok();
    assert_eq!(
        (&ann["name"], &ann["login"], &ann["status"]),
        (&json!("Ann Mary Lee"), &json!("ann@example.org"), &json!("invited"))
    );
    assert!(ann["invitation"]["url"].as_str().unwrap().starts_with(&format!("{}/#invitation=", app.server.url)));
    owner.post("admin/people", json!({"name": "Other", "email": "ANN@example.org"})).await.refused(409, "Ann Mary Lee");
    owner.post(&about("viewer", "invitation"), json!({"email": "ann@example.org"})).await.refused(409, "signs in as");

    owner.apply([role("invoice", "editor", "viewer")]).await;
    let listed = owner.get("admin/people?limit=2").await.ok();
    assert_eq!((&listed["count"], &listed["people"][1]["roles"]), (&json!(5), &json!({"invoice": "viewer"})));
    assert_eq!(owner.get("admin/people?q=viivi").await.ok()["people"][0]["_id"], person("viewer"));

    let (outsider, path) = (app.client("outsider"), format!("admin/people/{}", person("outsider")));
    owner.put(&path, json!({"administrator": true})).await.ok();
    assert_eq!(
        (outsider.get("me").await.ok()["administrator"].take(), outsider.count("_type.string=invoice").await),
        (json!(true), 3)
    );
    outsider.put(&path, json!({"administrator": false})).await.ok();
    assert_eq!(outsider.count("_type.string=invoice").await, 0);
    let own = format!("admin/people/{}", person("owner"));
    owner.put(&own, json!({"administrator": false})).await.refused(400, "no administrator");

    // A deleted person's address can be used again.
    owner.apply([delete("Ann Mary Lee")]).await;
    owner.post("admin/people", json!({"name": "Ann Other", "email": "ann@example.org"})).await.ok();
}

#[tokio::test]
async fn a_disabled_person_is_stopped_everywhere_and_their_heir_takes_over() {
    let app = App::start().await;
    app.data.set_administrator("editor", true).await;
    let other_server = app.another_server().await;
    let (owner, leaver) = (app.owner(), app.client("editor").at(&other_server.url));
    for batch in 0..21 {
        leaver.apply((0..25).map(|place| note(&format!("Note {batch} {place}"))).collect::<Vec<_>>()).await;
    }
    leaver.apply([grant("Note 0 0", "outsider", "owner"), grant("Note 0 1", "viewer", "noaccess")]).await;
    let key = leaver.post(&format!("entity/{}/keys", person("editor")), json!({})).await.ok();
    let agent = leaver.post("admin/agents", json!({"code": "helper", "tools": ["run_query"]})).await.ok();
    leaver.post("admin/apps", json!({"code": "shop"})).await.ok();
    let credential = leaver.post("admin/apps/shop/credentials", json!({"apis": []})).await.ok();
    let statuses = async || {
        let as_app =
            leaver.request(Method::GET, "published/none").header("x-appkey", credential["key"].as_str().unwrap());
        [
            leaver.get("me").await.status,
            leaver.holding(key["key"].as_str().unwrap()).get("/api/auth").await.status,
            leaver.call_as_agent(&agent, op("run_query", json!({"sql": "SELECT 1"}))).await.status,
            Reply::of(as_app).await.status,
        ]
    };
    assert_eq!(statuses().await, [200, 200, 200, 404]);

    for heir in [person("editor"), app.data.id("Fiction").await] {
        owner.post(&about("editor", "disable"), json!({"heir": heir})).await.refused(400, "heir");
    }
    owner.post(&about("owner", "disable"), json!({"heir": person("editor")})).await.refused(400, "yourself");
    let left = owner.post(&about("editor", "disable"), json!({"heir": person("viewer")})).await.ok();
    assert_eq!((&left["status"], &left["handedOver"]), (&json!("disabled"), &json!(524)));
    assert_eq!(statuses().await, [403; 4]);
    leaver.get("me").await.refused(403, "person_disabled");
    let heir = app.client("viewer");
    assert_eq!(heir.count(&format!("_owner.reference={}", person("viewer"))).await, 524);
    let history = heir.get(&format!("entity/{}/history", app.data.id("Note 0 1").await)).await.ok();
    assert_eq!(history["changes"][0]["by"], person("editor"));
    assert_eq!(heir.count("_type.string=person&name.string=Eero Toimetaja").await, 1);

    // An owner who is disabled does not count as one.
    assert_eq!(owner.post(&about("outsider", "disable"), json!({})).await.ok()["handedOver"], 1);
    assert_eq!(owner.count("name.string=Note 0 0").await, 1);
    owner.post(&about("editor", "enable"), json!({})).await.ok();
    assert_eq!(statuses().await, [200, 200, 200, 404]);
}

#[tokio::test]
async fn no_deletion_leaves_an_entity_without_an_owner() {
    let app = App::start().await;
    let (owner, editor) = (app.owner(), app.client("editor"));
    editor.apply([note("Secret plans")]).await;
    let planned = owner.plan([delete("Eero Toimetaja")]).await;
    assert!(!json!(planned).to_string().contains("Secret plans"));
    let deletion = owner.apply(planned).await;
    assert_eq!(app.data.values("Secret plans", "_owner").await, ["Olivia Omanik"]);
    owner.undo(&deletion).await.ok();
    assert_eq!(app.data.values("Secret plans", "_owner").await, ["Eero Toimetaja"]);

    // This book then has its owner only through its folder.
    editor.apply([grant("Atlas of Lost Islands", "editor", "none")]).await;
    owner.apply([delete("Rare books")]).await;
    assert_eq!(app.data.values("Atlas of Lost Islands", "_owner").await, ["Olivia Omanik"]);
}

#[tokio::test]
async fn check_finds_what_has_no_owner_and_gives_it_to_an_administrator() {
    let app = App::start().await;
    app.client("editor").apply([note("Lost"), define_type("lost_type")]).await;
    assert!(app.run(&["check", "library", "--repair"]).await.0);
    // As an earlier release, or Entu, leaves them when it deletes their only owner.
    let lost = [app.data.oid("Lost").await, app.data.oid("lost_type").await];
    let references = doc! {"entity": {"$in": &lost[..]}, "type": {"$in": ["_owner", "_created"]}};
    app.data.collection("property").update_many(references, doc! {"$set": {"deleted": {}}}).await.unwrap();
    let queue = doc! {"$set": {"queued": bson::DateTime::now()}};
    app.data.collection("entity").update_many(doc! {"_id": {"$in": &lost[..]}}, queue).await.unwrap();
    app.data.drained().await;

    let (passed, said) = app.run(&["check", "library"]).await;
    assert!(!passed && said.matches("has no owner").count() == 2 && said.contains(&lost[0].to_hex()), "{said}");
    assert!(app.run(&["check", "library", "--repair"]).await.0);
    assert_eq!(app.owner().names("name.string.in=Lost,lost_type").await, ["Lost", "lost_type"]);
    assert!(app.run(&["check", "library"]).await.0);
}

#[tokio::test]
async fn the_operator_adds_lists_and_disables_people() {
    let app = App::with(&[("PUBLIC_URL", "https://Abiline.example.org/")]).await;
    app.other_database().await;
    let run = async |arguments: &[&str]| app.run(&[&["person"], arguments].concat()).await;
    let (_, said) = run(&["disable", "other", "Other Owner"]).await;
    assert!(said.contains("no administrator"), "{said}");
    let (_, said) = run(&["add", "other", "Ann Lee", "--email", "ann@example.org", "--admin"]).await;
    assert!(said.starts_with("https://abiline.example.org/#invitation="), "{said}");
    assert!(run(&["disable", "other", "other owner", "--heir", "ANN@example.org"]).await.0);
    let (_, said) = run(&["list", "other"]).await;
    let lines: Vec<&str> = said.lines().map(|line| &line[25..]).collect();
    assert_eq!(lines, ["Ann Lee\tann@example.org\tinvited\tadministrator", "Other Owner\t\tdisabled\tadministrator"]);
    assert!(app.run(&["check", "other"]).await.0);
    assert!(run(&["enable", "other", "Other Owner"]).await.0);
}

#[tokio::test]
async fn a_revoked_agent_s_waiting_cards_say_so() {
    let app = App::start().await;
    let owner = app.owner();
    let agent = owner.post("admin/agents", json!({"code": "helper", "tools": ["update_entity"]})).await.ok();
    owner.call_as_agent(&agent, replace("Small Tides", "price", 1)).await.ok();
    assert_eq!(owner.get("ai/cards").await.ok()["cards"][0].get("agentRevoked"), None);
    owner.delete("admin/agents/helper").await.ok();
    assert_eq!(owner.get("ai/cards").await.ok()["cards"][0]["agentRevoked"], true);
}

#[tokio::test]
async fn owning_a_person_or_being_an_heir_is_no_way_to_more_rights() {
    let app = App::start().await;
    let (owner, outsider) = (app.owner(), app.client("outsider"));
    outsider.apply([create("person", None, json!({"forename": "Planted", "surname": "Person"}))]).await;
    let planted = app.data.id("Planted Person").await;
    outsider.post(&format!("entity/{planted}/keys"), json!({})).await.refused(403, "administrator");
    let colleague = owner.holding(&sign(json!({"accounts": {"library": planted}, "exp": 9_999_999_999_u64})));
    colleague.apply([note("Secret plans")]).await;
    outsider.execute([delete("Planted Person")]).await.failed(403, "no owner");
    owner.put(&format!("admin/people/{planted}"), json!({"administrator": true})).await.ok();
    outsider.execute([delete("Planted Person")]).await.failed(403, "Only an administrator");

    // A former administrator may have kept the links that they made.
    let invited = colleague.post(&about("owner", "invitation"), json!({})).await.ok();
    owner.put(&format!("admin/people/{planted}"), json!({"administrator": false})).await.ok();
    owner
        .holding(invited["invitation"]["token"].as_str().unwrap())
        .get("/api/auth/invitation")
        .await
        .refused(403, "invitation");

    // The founder is the only owner of this database's own entity.
    let founder = app.other_database().await;
    founder.post("/api/other/admin/people", json!({"name": "Heir"})).await.ok();
    founder.post("/api/other/admin/people", json!({"name": "Deputy", "administrator": true})).await.ok();
    let other = Data::at(&app.mongo.url, "other").await;
    let rights = json!([{"person": other.id("Deputy").await, "right": "editor"}]);
    let operations = [op("set_access", json!({"_id": other.id("other").await, "rights": rights}))];
    founder.post("/api/other/ai/execute", json!({"operations": operations})).await.ok();
    assert!(app.run(&["person", "disable", "other", "Other Owner", "--heir", "Heir"]).await.0);
    assert_eq!(other.values("other", "_owner").await, ["Other Owner", "Deputy"]);
}
