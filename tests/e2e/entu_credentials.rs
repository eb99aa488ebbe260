//! Credentials as newer Entu stores them: in a person's `auth`, with only a mask in `private`.

use bson::doc;
use bson::oid::ObjectId;

use crate::harness::*;

const KEY: &str = "a key that Entu has issued";

/// Gives the editor a key and an old login, and returns the key's id.
async fn issue_as_entu(data: &Data) -> ObjectId {
    let (entity, key, login) = (data.oid("Eero Toimetaja").await, ObjectId::new(), ObjectId::new());
    let digest = abiline_store::key_digest(KEY);
    data.collection("property").delete_many(doc! {"entity": entity, "type": {"$regex": "^entu_"}}).await.unwrap();
    let rows = [
        doc! {"_id": key, "entity": entity, "type": "entu_api_key", "string": &digest},
        doc! {"_id": login, "entity": entity, "type": "entu_user", "string": "eero@example.org"},
    ];
    data.collection("property").insert_many(rows).await.unwrap();
    let derived = doc! {
        "private.entu_api_key": [{"_id": key, "string": "***"}],
        "private.entu_user": [{"_id": login, "string": "eero@example.org"}],
        "auth": {"api": [{"_id": key, "string": digest}], "user": [{"_id": login, "email": "eero@example.org", "legacy": true}]},
    };
    data.collection("entity").update_one(doc! {"_id": entity}, doc! {"$set": derived}).await.unwrap();
    key
}

async fn entu_admits(data: &Data, key: &str) -> bool {
    data.count("entity", doc! {"auth.api.string": abiline_store::key_digest(key)}).await > 0
}

#[tokio::test]
async fn a_key_works_on_both_sides_until_it_is_revoked_here() {
    let app = App::start().await;
    assert!(app.run(&["check", "library", "--repair"]).await.0);
    let (key, editor, keys) =
        (issue_as_entu(&app.data).await, app.client("editor"), format!("entity/{}/keys", person("editor")));
    let (is_sound, said) = app.run(&["check", "library"]).await;
    assert!(is_sound, "{said}");
    editor.holding(KEY).get("/api/auth").await.ok();

    let logins = app.data.entity("Eero Toimetaja").await["auth"]["user"].take();
    let second = editor.post(&keys, json!({})).await.ok()["key"].as_str().unwrap().to_owned();
    assert_eq!([entu_admits(&app.data, KEY).await, entu_admits(&app.data, &second).await], [true, true]);
    assert_eq!(app.data.entity("Eero Toimetaja").await["auth"]["user"], logins);

    let claims = json!({"accounts": {"library": person("editor")}, "authAt": 1_700_000_000, "exp": 9_999_999_999_u64});
    let mut of_browser = claims.clone();
    of_browser["user"] = json!({"email": "eero@example.org"});
    editor.holding(&sign(claims.clone())).get("me").await.ok();
    editor.delete(&format!("{keys}/{key}")).await.ok();
    assert!(!entu_admits(&app.data, KEY).await);
    editor.holding(KEY).get("/api/auth").await.refused(403, "key_invalid");
    editor.holding(&sign(claims)).get("me").await.refused(403, "token_revoked");
    editor.holding(&sign(of_browser)).get("me").await.ok();

    for (action, is_admitted) in [("disable", false), ("enable", true)] {
        app.owner().post(&format!("admin/people/{}/{action}", person("editor")), json!({})).await.ok();
        assert_eq!(entu_admits(&app.data, &second).await, is_admitted);
    }
}

#[tokio::test]
async fn a_key_that_an_earlier_release_has_revoked_is_taken_out_at_the_start() {
    let app = App::start().await;
    let key = issue_as_entu(&app.data).await;
    app.data.collection("property").update_one(doc! {"_id": key}, doc! {"$set": {"deleted": {}}}).await.unwrap();
    let without_key = doc! {"$unset": {"private.entu_api_key": true}};
    app.data.collection("entity").update_one(doc! {"auth.api._id": key}, without_key).await.unwrap();
    let _next = app.another_server().await;
    eventually("Entu no longer finds the key", async || !entu_admits(&app.data, KEY).await).await;
}

#[tokio::test]
async fn check_finds_a_key_that_has_no_row() {
    let app = App::start().await;
    assert!(app.run(&["check", "library", "--repair"]).await.0);
    let key = issue_as_entu(&app.data).await;
    let stray = doc! {"$push": {"private.entu_api_key": {"_id": ObjectId::new(), "string": "***"}}};
    app.data.collection("entity").update_one(doc! {"auth.api._id": key}, stray).await.unwrap();
    let (is_sound, said) = app.run(&["check", "library"]).await;
    assert!(!is_sound && said.contains("differs in private"), "{said}");
}

#[tokio::test]
async fn only_an_owner_lets_entu_s_staff_in() {
    let app = App::start().await;
    app.data.set_administrator("editor", true).await;
    let (definition, database) = (ObjectId::new(), app.data.oid("database").await);
    let own = app.data.oid("library").await;
    let rows = [
        doc! {"entity": own, "type": "_owner", "reference": app.data.oid("Olivia Omanik").await},
        doc! {"entity": definition, "type": "_type", "reference": app.data.oid("property").await},
        doc! {"entity": definition, "type": "_parent", "reference": database},
        doc! {"entity": definition, "type": "name", "string": "support_until"},
        doc! {"entity": definition, "type": "type", "string": "datetime"},
    ];
    app.data.collection("property").insert_many(rows).await.unwrap();
    assert!(app.run(&["check", "library", "--repair"]).await.0);
    let until = json!([{"type": "support_until", "datetime": "2030-01-01T00:00:00Z"}]);
    let change = [op("update_entity", json!({"_id": own.to_hex(), "properties": until}))];
    app.client("editor").execute(change.clone()).await.failed(403, "owner");
    let given = app.owner().apply(change).await;
    app.owner().undo(&given).await.ok();
}
