//! Who may add a source and who may ask it, and that its URL stays secret.

use super::{SHOP, run, shop};
use crate::harness::Script::Call;
use crate::harness::*;

#[tokio::test]
async fn the_operator_hides_one_more_column_without_showing_another() {
    let (app, server) = shop(Engine::Postgres, &[]).await;
    let change = async |flags: &[&str]| app.run(&[&["source", "change", "library", "Shop"], flags].concat()).await;
    let hidden = async || app.owner().get("admin/sources").await.ok()["sources"][0]["hiddenColumns"].take();
    assert!(change(&["--hide", "customer.city"]).await.0);
    assert_eq!(hidden().await, json!(["customer.city", "customer.pin"]));
    assert!(change(&["--unhide", "customer.pni"]).await.1.contains("is not a hidden column"));
    server.execute("ALTER TABLE customer RENAME COLUMN pin TO code").await;
    assert!(change(&["--unhide", "customer.PIN", "--hide", "customer.code"]).await.0);
    assert_eq!(hidden().await, json!(["customer.city", "customer.code"]));
}

#[tokio::test]
async fn administrators_add_only_allowed_hosts_and_choose_who_may_ask() {
    let server = SqlServer::start(Engine::Postgres).await;
    let app = App::with(&[("SOURCE_HOSTS", &format!("db.example.org, 127.0.0.1:{}", server.port))]).await;
    let (owner, viewer) = (app.owner(), app.client("viewer"));
    server.execute(SHOP).await;
    let adding = |url: String| json!({"name": "shop", "url": url, "hiddenColumns": ["customer.pin"]});
    viewer.post("admin/sources", adding(server.url())).await.refused(403, "administrators");
    for (url, status, why) in [
        (server.url().replace("127.0.0.1", "localhost"), 403, "ABILINE_SOURCE_HOSTS"),
        (format!("sqlite:{}", server.path("shop.db").display()), 403, "operator"),
        (format!("{}?sslrootcert={}", server.url(), server.path("ca.pem").display()), 403, "operator"),
        (server.url() + "?host=localhost", 400, "only the options"),
        (server.url_of("reader:lily"), 400, "refused the account"),
    ] {
        assert!(!owner.post("admin/sources", adding(url)).await.refused(status, why).to_string().contains("lily"));
    }
    assert!(owner.post("admin/sources", adding(server.owners_url())).await.ok()["warnings"][0].is_string());
    owner.post("admin/sources", adding(server.url())).await.refused(409, "taken");
    owner.put("admin/sources/shop", json!({"tables": ["customers"]})).await.refused(400, "did you mean `customer`");
    assert_eq!(owner.put("admin/sources/shop", json!({"url": server.url()})).await.ok()["warnings"], json!([]));

    let unknown = viewer.post("ai/query", json!({"source": "shoe", "sql": "SELECT 1"})).await.refused(404, "not found");
    assert_eq!(run(&viewer, "SELECT 1").await.body.to_string().replace("shop", "shoe"), unknown.to_string());
    viewer.post("ai/sessions", json!({"source": "shop"})).await.refused(404, "not found");
    assert_eq!(viewer.get("sources").await.ok(), json!({"sources": []}));
    app.other_database().await.get("/api/other/sources/shop").await.refused(404, "not found");
    owner.put("admin/sources/shop", json!({"people": [person("viewer")]})).await.ok();
    assert_eq!(viewer.get("sources").await.ok()["sources"][0]["kind"], "postgresql");
    assert!(!viewer.get("sources/shop").await.ok().to_string().contains("pin"));

    // A model that calls tools gets the one, and writes the source's own dialect.
    let session = format!(
        "ai/sessions/{}",
        viewer.post("ai/sessions", json!({"source": "shop", "scenario": "data_query"})).await.ok()["_id"]
            .as_str()
            .unwrap()
    );
    app.model.will([Call("run_query", json!({"sql": "SELECT count(*)::int FROM \"Order\""})), Script::say("Four.")]);
    let events = viewer.say(&session, json!({"content": "How many orders?"})).await;
    assert!(events.iter().any(|(name, data)| name == "result" && data["rows"] == json!([[4]])), "{events:?}");
    let request = app.model.requests().remove(0);
    assert!(
        request["tools"][0].to_string().contains("PostgreSQL") && !request["tools"].to_string().contains("get_entity")
    );
    assert!(request["messages"][0]["content"].as_str().unwrap().contains("\"Order\"(id integer key"), "{request}");

    let agent = owner.post("admin/agents", json!({"code": "clerk", "tools": ["run_query", "list_sources"]})).await.ok();
    for (call, told) in [
        (op("list_sources", json!({"source": "shop"})), "customer.id"),
        (op("run_query", json!({"sql": "SELECT max(city) FROM customer", "source": "shop"})), "Tartu"),
    ] {
        assert!(owner.call_as_agent(&agent, call).await.ok().to_string().contains(told));
    }
    let log = owner.get("admin/logs").await.ok().to_string();
    let stored = app.data.collection("abiline_sources").find_one(bson::doc! {}).await.unwrap().unwrap();
    let seen = [
        log.clone(),
        stored.to_string(),
        owner.get("admin/sources/shop").await.ok().to_string(),
        request.to_string(),
        app.server.log(),
    ];
    assert!(log.contains("\"dataSource\":\"shop\"") && !seen.concat().contains("lily"), "{seen:?}");

    for (setting, status) in [("ABILINE_SOURCE_HOSTS", 403), ("ABILINE_JWT_SECRET", 409)] {
        let other = Server::start(app.command().env(setting, "another.example.org").arg("serve")).await;
        let token = app
            .command()
            .env(setting, "another.example.org")
            .args(["token", "library", &person("owner")])
            .output()
            .await
            .unwrap();
        let client = owner.at(&other.url).holding(String::from_utf8(token.stdout).unwrap().trim());
        run(&client, "SELECT 1").await.refused(status, setting);
    }
    owner.delete("admin/sources/shop").await.ok();
    viewer.post(&format!("{session}/messages"), json!({"content": "And now?"})).await.refused(404, "not found");
}
