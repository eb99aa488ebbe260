//! Webhooks and listeners, against receivers that the tests start.

use std::os::unix::fs::PermissionsExt;
use std::sync::{Arc, Mutex};

use aws_lc_rs::hmac;
use axum::http::{HeaderMap, StatusCode, Uri};
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use bson::doc;
use bson::oid::ObjectId;

use crate::harness::*;

const LOOPBACK: [(&str, &str); 1] = [("WEBHOOK_NETWORKS", "127.0.0.1")];

#[derive(Clone)]
struct Received {
    path: String,
    headers: HeaderMap,
    body: String,
}

impl Received {
    fn json(&self) -> Json {
        self.body.parse().unwrap()
    }

    fn is_signed_with(&self, secret: &Json) -> bool {
        let key = BASE64_STANDARD.decode(secret.as_str().unwrap().strip_prefix("whsec_").unwrap()).unwrap();
        let [id, time, signature] =
            ["id", "timestamp", "signature"].map(|part| self.headers[format!("webhook-{part}")].to_str().unwrap());
        let tag = BASE64_STANDARD.decode(signature.strip_prefix("v1,").unwrap()).unwrap();
        hmac::verify(&hmac::Key::new(hmac::HMAC_SHA256, &key), format!("{id}.{time}.{}", self.body).as_bytes(), &tag)
            .is_ok()
    }
}

struct Receiver {
    url: String,
    received: Arc<Mutex<Vec<Received>>>,
}

impl Receiver {
    /// It gives these answers first, and then 200. Each has a `Location`.
    async fn start(answers: &'static [u16]) -> Self {
        let received = Arc::new(Mutex::new(Vec::new()));
        let kept = Arc::clone(&received);
        let router = axum::Router::new().fallback(async move |uri: Uri, headers: HeaderMap, body: String| {
            let mut all = kept.lock().unwrap();
            all.push(Received { path: uri.path().to_owned(), headers, body });
            (StatusCode::from_u16(*answers.get(all.len() - 1).unwrap_or(&200)).unwrap(), [("location", "/elsewhere")])
        });
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/hook", listener.local_addr().unwrap());
        tokio::spawn(async move { axum::serve(listener, router).await });
        Self { url, received }
    }

    /// All that it has got, once nothing waits.
    async fn all(&self, app: &App) -> Vec<Received> {
        settled(app).await;
        std::mem::take(&mut *self.received.lock().unwrap())
    }
}

async fn settled(app: &App) {
    let waiting = doc! {"dueAt": {"$ne": null}};
    eventually("every event is delivered", async || app.data.count("abiline_deliveries", waiting.clone()).await == 0)
        .await;
}

fn on_books(url: &str) -> Json {
    json!({"type": "book", "events": ["add", "edit", "delete"], "url": url})
}

#[tokio::test]
async fn a_webhook_is_told_of_each_committed_change_that_its_maker_can_see() {
    let (app, receiver) = (App::with(&LOOPBACK).await, Receiver::start(&[]).await);
    let (owner, maker) = (app.owner(), app.client("editor"));
    maker.post("admin/webhooks", on_books(&receiver.url)).await.refused(403, "administrators");
    app.data.set_administrator("editor", true).await;
    let webhook = maker.post("admin/webhooks", on_books(&receiver.url)).await.ok();
    assert_eq!(maker.get("admin/webhooks").await.ok()["webhooks"], json!([webhook]));
    assert_eq!(owner.get("admin/webhooks").await.ok()["webhooks"][0]["secret"], Json::Null);

    owner.plan([book("Only planned")]).await;
    owner
        .post("ai/execute", json!({"operations": [book("Not kept"), add("Small Tides", "pages", 1)], "atomic": true}))
        .await
        .failed(400, "");
    owner
        .apply([add("A Keeper’s Diary", "author", "Hidden"), replace("Invoice 1002", "customer", "@Eero Toimetaja")])
        .await;
    owner
        .apply([create("book", Some("Fiction"), json!({"name": "Walden"})), add("Small Tides", "author", "Ann")])
        .await;
    let ids = [app.data.id("Small Tides").await, app.data.id("Walden").await];
    let deletion = owner.apply([delete("Walden")]).await;
    owner.undo(&deletion).await.ok();
    let received = receiver.all(&app).await;
    let mut told: Vec<_> = received
        .iter()
        .map(Received::json)
        .map(|body| json!([body["db"], body["entity"]["_id"], body["plugin"]]))
        .collect();
    told.sort_by_key(Json::to_string);
    let expected = [(0, "edit"), (1, "add"), (1, "add"), (1, "delete")];
    assert_eq!(told, expected.map(|(at, event)| json!(["library", ids[at], format!("entity-{event}-webhook")])));
    assert!(received.iter().all(|each| each.is_signed_with(&webhook["secret"])));

    let with_token = owner.holding(received[0].json()["token"].as_str().unwrap());
    assert_eq!(with_token.count("_type.string=book").await, maker.count("_type.string=book").await);
    with_token.execute([book("Forged")]).await.refused(403, "only read");
    with_token.post(&format!("entity/{}/keys", person("editor")), json!({})).await.refused(403, "only read");

    let deliveries = maker.get("admin/deliveries").await.ok();
    assert_eq!((&deliveries["count"], &deliveries["deliveries"][0]["status"]), (&json!(4), &json!("delivered")));
    owner.delete(&format!("admin/webhooks/{}", webhook["_id"].as_str().unwrap())).await.ok();
    owner.apply([add("Small Tides", "author", "Bo")]).await;
    assert!(receiver.all(&app).await.is_empty());
}

#[tokio::test]
async fn an_event_outlives_its_server_and_is_retried_with_no_redirect_followed() {
    let (mut app, receiver) = (App::with(&LOOPBACK).await, Receiver::start(&[307, 500]).await);
    app.owner().post("admin/webhooks", on_books(&receiver.url)).await.ok();
    app.owner().apply([book("Walden")]).await;
    app.server.process.kill().await.unwrap();
    let _next = app.another_server().await;
    let received = receiver.all(&app).await;
    assert_eq!(received.len(), 3);
    assert!(
        received
            .iter()
            .all(|each| each.path == "/hook" && each.headers["webhook-id"] == received[0].headers["webhook-id"])
    );
}

/// As Entu stores one for the type `book`, with rows by this person.
async fn add_plugin(data: &Data, url: &str, maker: &str) {
    let (kind, plugin, book) = (ObjectId::new(), ObjectId::new(), data.oid("book").await);
    let mut rows = [
        doc! {"entity": kind, "type": "_type", "reference": data.oid("entity").await},
        doc! {"entity": kind, "type": "name", "string": "plugin"},
        doc! {"entity": plugin, "type": "_type", "reference": kind},
        doc! {"entity": plugin, "type": "type", "string": "entity-edit-webhook"},
        doc! {"entity": plugin, "type": "url", "string": url},
        doc! {"entity": book, "type": "plugin", "reference": plugin},
    ];
    let created = doc! {"at": bson::DateTime::now(), "by": person(maker).parse::<ObjectId>().unwrap()};
    rows.iter_mut().for_each(|row| _ = row.insert("created", created.clone()));
    data.collection("property").insert_many(rows).await.unwrap();
    for id in [kind, plugin, book] {
        data.collection("entity")
            .update_one(doc! {"_id": id}, doc! {"$currentDate": {"queued": true}})
            .upsert(true)
            .await
            .unwrap();
    }
    data.drained().await;
}

#[tokio::test]
async fn a_plugin_entity_reads_as_the_writer_only_if_administrators_have_set_it_up() {
    let app = App::with(&LOOPBACK).await;
    let [trusted, members] = [Receiver::start(&[]).await, Receiver::start(&[]).await];
    add_plugin(&app.data, &trusted.url, "owner").await;
    add_plugin(&app.data, &members.url, "outsider").await;
    let editor = app.client("editor");
    editor.apply([replace("Small Tides", "price", 21), book("Walden")]).await;
    let [edit] = &trusted.all(&app).await[..] else { panic!("not one event") };
    let as_writer = editor.holding(edit.json()["token"].as_str().unwrap());
    assert_eq!(as_writer.count("_type.string=book").await, editor.count("_type.string=book").await);
    as_writer.execute([book("Forged")]).await.refused(403, "only read");
    // An Entu that ignores `use` must find no account in it.
    let claims = BASE64_URL_SAFE_NO_PAD.decode(as_writer.token.split('.').nth(1).unwrap()).unwrap();
    assert_eq!(serde_json::from_slice::<Json>(&claims).unwrap().get("accounts"), None);
    assert!(members.all(&app).await.is_empty(), "the price is hidden from its maker");

    editor.apply([replace("Small Tides", "name", "Low Tides")]).await;
    let as_maker = editor.holding(members.all(&app).await[0].json()["token"].as_str().unwrap());
    assert_eq!(as_maker.count("_type.string=invoice").await, 0);

    let former = Receiver::start(&[]).await;
    app.data.set_administrator("viewer", true).await;
    add_plugin(&app.data, &former.url, "viewer").await;
    app.owner()
        .post(&format!("admin/people/{}/disable", person("viewer")), json!({"heir": person("owner")}))
        .await
        .ok();
    editor.apply([replace("Low Tides", "price", 22)]).await;
    assert!(former.all(&app).await.is_empty());
}

#[tokio::test]
async fn the_operator_can_ask_for_entu_s_full_tokens() {
    let (app, receiver) =
        (App::with(&[LOOPBACK[0], ("WEBHOOK_FULL_TOKENS", "true")]).await, Receiver::start(&[]).await);
    add_plugin(&app.data, &receiver.url, "owner").await;
    app.client("editor").apply([replace("Small Tides", "price", 21)]).await;
    app.owner().holding(receiver.all(&app).await[0].json()["token"].as_str().unwrap()).apply([book("Walden")]).await;
}

#[tokio::test]
async fn a_copy_has_no_credentials_and_calls_no_webhook_unless_asked() {
    let (app, receiver) = (App::with(&LOOPBACK).await, Receiver::start(&[]).await);
    let (owner, path) = (app.owner(), app.mongo.folder.path().join("library.backup"));
    let (file, keys) = (path.to_str().unwrap(), format!("entity/{}/keys", person("owner")));
    assert!(app.run(&["check", "library", "--repair"]).await.0);
    add_plugin(&app.data, &receiver.url, "owner").await;
    let added = owner.post("admin/webhooks", on_books(&receiver.url)).await.ok()["_id"].take();
    let key = owner.post(&keys, json!({})).await.ok();
    owner.post("admin/people", json!({"name": "Ann"})).await.ok();
    owner.apply([replace("Small Tides", "price", 21)]).await;
    assert_eq!(receiver.all(&app).await.len(), 2);
    let waiting = doc! {"$set": {"dueAt": "2999-01-01T00:00:00.000Z"}};
    app.data.collection("abiline_deliveries").update_many(doc! {}, waiting).await.unwrap();
    assert!(app.run(&["backup", "library", file]).await.0);
    owner.delete(&format!("{keys}/{}", key["_id"].as_str().unwrap())).await.ok();

    let (is_done, said) = app.run(&["restore", file, "--as", "copy"]).await;
    assert!(is_done && said.contains("person invite copy") && said.contains("paused"), "{said}");
    let (copy, with_key) = (Data::at(&app.mongo.url, "copy").await, owner.holding(key["key"].as_str().unwrap()));
    with_key.get("/api/auth").await.refused(403, "key_invalid");
    let has_credential = doc! {"$or": [{"auth": {"$exists": true}}, {"private.entu_api_key": {"$exists": true}}]};
    for (collection, filter) in
        [("abiline_logins", doc! {}), ("abiline_deliveries", doc! {}), ("entity", has_credential)]
    {
        assert_eq!(copy.count(collection, filter).await, 0, "{collection}");
    }
    let in_copy = owner.holding(&sign(json!({"accounts": {"copy": person("owner")}, "exp": 9_999_999_999_u64})));
    let edit = async |author: &str| {
        in_copy.post("/api/copy/ai/execute", json!({"operations": [add("Small Tides", "author", author)]})).await.ok();
        let waits = doc! {"dueAt": {"$ne": null}};
        eventually("nothing waits", async || copy.count("abiline_deliveries", waits.clone()).await == 0).await;
        receiver.received.lock().unwrap().len()
    };
    assert_eq!(edit("Ann").await, 0);
    let resumed =
        in_copy.put(&format!("/api/copy/admin/webhooks/{}", added.as_str().unwrap()), json!({"paused": false})).await;
    assert_eq!((resumed.ok()["paused"].take(), edit("Bo").await), (json!(false), 1));

    assert!(app.run(&["restore", file, "--as", "moved", "--keep-credentials", "--keep-webhooks"]).await.0);
    let moved = owner.holding(with_key.get("/api/auth").await.ok()["token"].as_str().unwrap());
    assert_eq!(moved.get("/api/moved/admin/webhooks").await.ok()["webhooks"][1]["paused"], false);
    assert_eq!(moved.get("/api/moved/admin/deliveries").await.ok()["count"], 2);
}

#[tokio::test]
async fn an_address_that_is_not_listed_is_refused_when_it_is_given_and_when_it_is_connected_to() {
    let (app, receiver) = (App::with(&[("WEBHOOK_NETWORKS", "127.0.0.2")]).await, Receiver::start(&[]).await);
    let (owner, by_name) = (app.owner(), receiver.url.replace("127.0.0.1", "localhost"));
    for url in [&receiver.url, &by_name, &by_name.replace("http", "https")] {
        owner.post("admin/webhooks", on_books(url)).await.refused(400, "ABILINE_WEBHOOK_NETWORKS");
    }
    owner.post("admin/webhooks", on_books("hook")).await.refused(400, "https://");
    add_plugin(&app.data, &by_name, "owner").await;
    owner.apply([replace("Small Tides", "price", 21)]).await;
    let is_refused = async || owner.get("admin/deliveries").await.ok().to_string().contains("ABILINE_WEBHOOK_NETWORKS");
    eventually("the delivery is refused", is_refused).await;
    assert!(receiver.received.lock().unwrap().is_empty());
}

#[tokio::test]
async fn a_refund_is_held_to_hidden_ones_and_then_mailed() {
    let mut app = App::of("custom-operation", &[]).await;
    let folder = tempfile::tempdir().unwrap();
    let (sendmail, mailbox) = (folder.path().join("sendmail"), folder.path().join("mailbox"));
    // It fails the first time.
    let script =
        format!("#!/bin/sh\nbox={}\n[ -e $box ] || {{ : > $box; exit 1; }}\n/bin/cat >> $box\n", mailbox.display());
    std::fs::write(&sendmail, script).unwrap();
    std::fs::set_permissions(&sendmail, PermissionsExt::from_mode(0o755)).unwrap();
    app.server =
        Server::start(app.command().env("PATH", folder.path()).env("REFUND_MAIL_TO", "books@example.org").arg("serve"))
            .await;

    let (owner, editor) = (app.owner(), app.client("editor"));
    owner
        .apply([define_type("refund"), define("refund", "invoice", "reference"), define("refund", "amount", "number")])
        .await;
    owner.apply([grant("refund", "editor", "viewer")]).await;
    let refund = |amount: i32| create("refund", None, json!({"invoice": "@Invoice 1002", "amount": amount}));
    owner.apply([refund(40)]).await;
    assert_eq!(editor.count("_type.string=refund").await, 0);
    editor.execute([refund(40)]).await.failed(400, "exceed");
    settled(&app).await;
    let mail = std::fs::read_to_string(mailbox).unwrap();
    assert!(
        mail.starts_with("To: books@example.org\n") && mail.ends_with("\n\n40 is refunded on Invoice 1002.\n"),
        "{mail}"
    );
    assert_eq!(mail.matches("To: ").count(), 1);
}
