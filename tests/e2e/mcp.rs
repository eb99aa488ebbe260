//! The two MCP services, and published APIs.

use bson::doc;
use reqwest::Method;

use crate::harness::*;

#[derive(Clone)]
struct Mcp {
    client: Client,
    path: String,
    header: &'static str,
    key: String,
}

impl Mcp {
    async fn agent(admin: &Client, body: Json) -> Self {
        let (path, made) =
            (format!("/api/box/mcp/{}", body["code"].as_str().unwrap()), admin.post("admin/agents", body).await.ok());
        Self { client: admin.holding(""), path, header: "x-agent-key", key: made["key"].as_str().unwrap().into() }
    }

    /// An app with one credential, whose path is returned too.
    async fn app(admin: &Client, code: &str, grants: Json) -> (Self, String) {
        admin.post("admin/apps", json!({"code": code, "mcpEnabled": true})).await.ok();
        let made = admin.post(&format!("admin/apps/{code}/credentials"), grants).await.ok();
        let mcp = Self {
            client: admin.holding(""),
            path: format!("/mcp/{code}"),
            header: "x-appkey",
            key: made["key"].as_str().unwrap().into(),
        };
        (mcp, format!("admin/apps/{code}/credentials/{}", made["_id"].as_str().unwrap()))
    }

    async fn send(&self, method: &str, params: Json) -> Reply {
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        Reply::of(self.client.posting(&self.path, message).await.header(self.header, &self.key)).await
    }

    async fn tools(&self) -> Vec<Json> {
        self.send("tools/list", json!({})).await.ok()["result"]["tools"].as_array().unwrap().clone()
    }

    async fn call(&self, name: &str, arguments: Json) -> Json {
        self.send("tools/call", json!({"name": name, "arguments": arguments})).await.ok()["result"]["structuredContent"]
            .take()
    }

    async fn lacks(&self, name: &str) -> bool {
        let refusal = self.send("tools/call", json!({"name": name, "arguments": {}})).await.body;
        self.tools().await.iter().all(|tool| tool["name"] != name) && refusal["error"]["code"] == -32602
    }

    async fn rest(&self, path: &str) -> Reply {
        Reply::of(self.client.request(Method::GET, &format!("published/{path}")).header(self.header, &self.key)).await
    }
}

fn api() -> Json {
    json!({
        "path": "books/dearer", "documentation": "Counts the dearer books", "sql": "SELECT count(*) FROM book WHERE price > :price",
        "parameters": [{"name": "price", "type": "number"}], "protocols": ["REST", "MCP"], "environment": "prod", "live": true,
    })
}

fn with(mut api: Json, changes: Json) -> Json {
    api.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    api
}

async fn publish(admin: &Client, api: Json) -> String {
    admin.post("admin/apis", api).await.ok()["_id"].as_str().unwrap().to_owned()
}

#[tokio::test]
async fn the_official_client_and_the_conformance_suite_pass_on_both_services() {
    let app = App::start().await;
    let owner = app.owner();
    let agent = Mcp::agent(&owner, json!({"code": "helper", "tools": ["run_query", "update_entity"]})).await;
    let (shop, _) = Mcp::app(&owner, "shop", json!({"apis": [publish(&owner, api()).await]})).await;
    for (mcp, tool, arguments) in [
        (agent, "run_query", json!({"sql": "SELECT count(*) FROM book WHERE price > 30"})),
        (shop, "books_dearer", json!({"price": 30})),
    ] {
        let url = format!("{}{}", app.server.url, mcp.path);
        let program = app.command().as_std().get_program().to_str().unwrap().to_owned();
        node("mcp/check.js", &[&program, &url, mcp.header, &mcp.key, tool, &arguments.to_string(), "[[4]]"]).await;
        assert_eq!(owner.get(&mcp.path).await.status, 405);
        let greeting = mcp.send(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}),
        );
        assert_eq!(greeting.await.ok()["result"]["protocolVersion"], "2025-06-18");
        let notice = owner.posting(&mcp.path, json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).await;
        let noted = notice.header(mcp.header, &mcp.key).send().await.unwrap();
        assert_eq!((noted.status().as_u16(), noted.text().await.unwrap()), (202, String::new()));
    }
}

#[tokio::test]
async fn every_input_schema_is_one_that_clients_take() {
    fn check(schema: &Json) {
        assert!(schema.get("$ref").is_none() && (schema["type"] != "array" || schema["items"].is_object()), "{schema}");
        schema
            .as_object()
            .into_iter()
            .flat_map(|fields| fields.values())
            .chain(schema.as_array().into_iter().flatten())
            .for_each(check);
    }
    let app = App::of("custom-operation", &[]).await;
    let operations = app.owner().get("ai/operations").await.ok()["operations"].take();
    let own = [
        "get_entity_type",
        "get_entity",
        "search_entities",
        "run_query",
        "get_call_log",
        "get_report",
        "list_apis",
        "publish_api",
        "delete_api",
    ];
    let names: Vec<Json> =
        operations.as_array().unwrap().iter().map(|op| op["name"].clone()).chain(own.map(Json::from)).collect();
    let tools = Mcp::agent(&app.owner(), json!({"code": "all", "tools": names})).await.tools().await;
    assert_eq!(tools.len(), names.len() + 1);
    for tool in tools {
        let (schema, hints) = (&tool["inputSchema"], &tool["annotations"]);
        assert!(schema["type"] == "object" && schema.get("oneOf").is_none() && tool["description"] != "", "{tool}");
        assert!(hints["readOnlyHint"].is_boolean() && hints["destructiveHint"] == false);
        check(schema);
    }
}

#[tokio::test]
async fn an_agent_writes_through_a_card_unless_it_has_a_grant() {
    let app = App::start().await;
    let (owner, before) = (app.owner(), app.data.state().await);
    let body = json!({"code": "helper", "tools": ["update_entity", "create_entity", "publish_api"], "writeGrants": ["create_entity"]});
    app.client("viewer").post("admin/agents", body.clone()).await.refused(403, "administrators");
    let agent = Mcp::agent(&owner, body.clone()).await;
    app.other_database().await.post("/api/other/admin/agents", body).await.refused(409, "taken");
    assert!(agent.lacks("delete_entity").await && agent.lacks("search_entities").await);

    let card = agent.call("update_entity", replace("Small Tides", "price", 5)["params"].take()).await;
    assert_eq!(
        (&card["operations"][0]["changes"][0]["after"], app.data.state().await),
        (&json!([{"number": 5}]), before)
    );
    let confirm = async |card: &Json| {
        owner.post(&format!("ai/cards/{}/confirm", card["_id"].as_str().unwrap()), json!({})).await.ok()
    };
    assert_eq!(owner.get("ai/cards?pending=true").await.ok()["cards"][0], card);
    confirm(&card).await;
    assert_eq!(owner.get("ai/cards?pending=true").await.ok()["cards"], json!([]));
    assert_eq!(agent.call("get_proposal", json!({"_id": card["_id"]})).await["status"], "confirmed");
    assert_eq!(app.data.values("Small Tides", "price").await, ["5"]);

    let stale = agent.call("update_entity", replace("Small Tides", "price", 6)["params"].take()).await;
    owner.apply([replace("Small Tides", "price", 7)]).await;
    owner.post(&format!("ai/cards/{}/confirm", stale["_id"].as_str().unwrap()), json!({})).await.failed(409, "");
    assert_eq!(agent.call("get_proposal", json!({"_id": stale["_id"]})).await["status"], "failed");

    let executed = agent.call("create_entity", book("Walden")["params"].take()).await;
    assert_eq!(app.data.named("Walden").await, 1);
    owner.undo(executed["executionId"].as_str().unwrap()).await.ok();
    assert_eq!(app.data.named("Walden").await, 0);

    let card = agent.call("publish_api", api()).await;
    assert_eq!(owner.get("admin/apis").await.ok()["apis"], json!([]));
    confirm(&card).await;
    assert_eq!(owner.get("admin/apis").await.ok()["apis"][0]["tool"], "books_dearer");
    assert_eq!(owner.get("admin/logs?via=agent&kind=execution").await.ok()["count"], 4);
}

#[tokio::test]
async fn a_key_has_its_creators_rights_of_now_and_stops_at_once_on_every_server() {
    let app = App::start().await;
    let (owner, viewer, other) = (app.owner(), app.client("viewer"), app.another_server().await);
    app.data.set_administrator("viewer", true).await;
    let mut agent = Mcp::agent(&viewer, json!({"code": "helper", "tools": ["run_query", "get_report"]})).await;
    let id = publish(&owner, with(api(), json!({"cacheSeconds": 600}))).await;
    let ((owners, _), (mut shop, credential)) =
        (Mcp::app(&owner, "own", json!({"apis": [id]})).await, Mcp::app(&viewer, "shop", json!({"apis": [id]})).await);
    viewer.post("admin/apps/own/credentials", json!({"apis": [id]})).await.refused(403, "creator");
    let changed = with(api(), json!({"sql": "SELECT :price"}));
    viewer.put(&format!("admin/apis/{id}"), changed).await.refused(403, "another person's rights");

    let counts = async |mcp: &Mcp| mcp.call("books_dearer", json!({"price": 30})).await["rows"][0][0].take();
    assert_eq!([counts(&owners).await, counts(&shop).await], [4, 3]);
    owner.at(&other.url).apply([replace("Small Tides", "price", 99)]).await;
    app.data.set_administrator("viewer", false).await;
    assert_eq!([counts(&owners).await, counts(&shop).await], [5, 4]);
    assert_eq!(agent.call("get_report", json!({})).await["error"]["statusCode"], 403);
    assert_eq!(
        agent.call("run_query", json!({"sql": "SELECT count(*) FROM book"})).await["rows"],
        viewer.rows("SELECT count(*) FROM book").await
    );

    let listed = [owner.get("admin/agents").await.ok(), owner.get("admin/apps").await.ok()];
    let stored = app
        .data
        .database
        .client()
        .database("abiline")
        .collection::<bson::Document>("agents")
        .find_one(doc! {})
        .await
        .unwrap();
    assert!(!json!(listed).to_string().contains("digest") && !format!("{stored:?}").contains(&agent.key));
    for (mcp, path) in [(&mut agent, "admin/agents/helper"), (&mut shop, &credential)] {
        mcp.client = mcp.client.at(&other.url);
        mcp.send("ping", json!({})).await.ok();
        owner.delete(path).await.ok();
        mcp.send("ping", json!({})).await.refused(403, "key_invalid");
    }
    Mcp { path: "/mcp/shop".into(), ..owners }.send("ping", json!({})).await.refused(403, "key_invalid");
}

#[tokio::test]
async fn each_of_the_five_conditions_alone_hides_a_tool_and_refuses_its_call() {
    let app = App::start().await;
    let (owner, tool) = (app.owner(), "books_dearer");
    let id = publish(&owner, api()).await;
    let (shop, credential) = Mcp::app(&owner, "shop", json!({"apis": [id]})).await;
    let path = format!("admin/apis/{id}");
    let changes = [
        json!({"protocols": ["REST"]}),
        json!({"environment": "dev"}),
        json!({"live": false}),
        json!({"authentication": "jwt"}),
    ];
    let others = [
        (&*credential, json!({"apis": []}), json!({"apis": [id]})),
        ("admin/apps/shop", json!({"mcpEnabled": false}), json!({"mcpEnabled": true})),
    ];
    for (path, without, again) in changes.map(|change| (&*path, with(api(), change), api())).into_iter().chain(others) {
        owner.put(path, without.clone()).await.ok();
        assert!(shop.lacks(tool).await, "{without}");
        owner.put(path, again).await.ok();
        assert_eq!(shop.call(tool, json!({"price": 30})).await["rows"], json!([[4]]));
    }
    for (names, expected) in
        [(json!({"skillCode": "skill"}), "skill"), (json!({"skillCode": "skill", "toolName": "tool"}), "tool")]
    {
        owner.put(&path, with(api(), names)).await.ok();
        assert_eq!(shop.tools().await[0]["name"], expected);
    }
    owner.post("admin/apis", with(api(), json!({"path": "Tool"}))).await.refused(409, "tool name");
    owner.post("admin/apis", json!({"path": "x", "sql": "DELETE FROM book"})).await.refused(400, "read-only");
}

#[tokio::test]
async fn a_parameters_type_is_inferred_or_asked_for() {
    let app = App::start().await;
    let owner = app.owner();
    let right = owner.rows("SELECT count(*) FROM book WHERE price * 1.2 > 36").await;
    assert_eq!(right, json!([[4]]));
    let sql = "SELECT count(*) FROM book WHERE price * 1.2 > :min";
    for (path, parameters, stored) in [
        ("left-out", json!([]), "number"),
        ("untyped", json!([{"name": "min", "description": "With tax"}]), "number"),
        // The console of an earlier release stored this unasked.
        ("text", json!([{"name": "min", "type": "string"}]), "string"),
    ] {
        let api = json!({"path": path, "sql": sql, "parameters": parameters, "authentication": "jwt", "live": true});
        assert_eq!(owner.post("admin/apis", api).await.ok()["parameters"][0]["type"], stored);
        assert_eq!(owner.get(&format!("published/{path}?min=36")).await.ok()["rows"], right);
    }
    let mut echo = json!({"path": "echo", "sql": "SELECT :word", "authentication": "jwt", "live": true});
    owner.post("admin/apis", echo.clone()).await.refused(400, "what :word is");
    echo["parameters"] = json!([{"name": "word", "type": "string"}]);
    owner.post("admin/apis", echo).await.ok();
    assert_eq!(owner.get("published/echo?word=36").await.ok()["rows"], json!([["36"]]));
    let id = json!([{"name": "id", "type": "integer"}]);
    let sql = "SELECT CAST(:id AS TEXT)";
    owner
        .post("admin/apis", json!({"path": "id", "sql": sql, "parameters": id, "authentication": "jwt", "live": true}))
        .await
        .ok();
    assert_eq!(owner.get("published/id?id=1234567890123456789").await.ok()["rows"], json!([["1234567890123456789"]]));
}

#[tokio::test]
async fn rest_and_mcp_run_one_chain() {
    let app = App::with(&[("TRUSTED_PROXIES", "127.0.0.1")]).await;
    let owner = app.owner();
    let named = json!({"path": "named", "sql": "SELECT name FROM book WHERE name = :name", "parameters": [{"name": "name", "type": "string"}]});
    let ids = [publish(&owner, api()).await, publish(&owner, with(api(), named)).await];
    let (shop, credential) = Mcp::app(&owner, "shop", json!({"apis": ids})).await;
    assert_eq!(
        shop.rest("books/dearer?price=29,99").await.ok(),
        shop.call("books_dearer", json!({"price": 29.99})).await
    );
    assert_eq!(shop.call("named", json!({"name": "x' OR '1'='1"})).await["rows"], json!([]));
    assert_eq!(shop.rest("named?name=Small%20Tides").await.ok()["rows"], json!([["Small Tides"]]));
    shop.rest("books/dearer?price=dear").await.refused(400, "`price` is of the type");
    assert_eq!(shop.call("books_dearer", json!({})).await["error"]["statusCode"], 400);
    assert_eq!(owner.get("admin/logs?via=app").await.ok()["count"], 6);

    owner.put(&credential, json!({"apis": ids, "ipAllowlist": ["192.0.2.0/24"]})).await.ok();
    shop.rest("named?name=x").await.refused(403, "address_not_allowed");
    shop.send("tools/list", json!({})).await.refused(403, "address_not_allowed");
    assert_eq!(owner.get("admin/logs?reason=address_not_allowed").await.ok()["count"], 2);
    let proxied = shop
        .client
        .request(Method::GET, "published/named?name=x")
        .header("x-appkey", &shop.key)
        .header("x-forwarded-for", "192.0.2.7");
    Reply::of(proxied).await.ok();

    // Three calls cannot each fall in a minute of its own.
    let (limited, _) = Mcp::app(&owner, "limited", json!({"apis": ids, "rateLimit": 1})).await;
    limited.rest("named?name=x").await.ok();
    let [second, third] =
        [limited.call("named", json!({"name": "x"})).await["error"].take(), limited.rest("named?name=x").await.body];
    assert!(second["code"] == "rate_limit" || third["statusCode"] == 429);

    owner.get("published/books/dearer?price=30").await.refused(404, "for this caller");
    owner
        .put(&format!("admin/apis/{}", ids[0]), with(api(), json!({"authentication": "jwt", "cacheSeconds": 60})))
        .await
        .ok();
    for (role, count) in [("owner", 4), ("viewer", 3)] {
        assert_eq!(app.client(role).get("published/books/dearer?price=30").await.ok()["rows"], json!([[count]]));
    }
}

#[tokio::test]
async fn a_number_divides_as_a_real_and_an_integer_can_be_a_limit() {
    let app = App::start().await;
    let parameters = json!([{"name": "vat", "type": "number"}, {"name": "rows", "type": "integer"}]);
    let sql = "SELECT :vat / 100 FROM book LIMIT :rows";
    publish(&app.owner(), with(api(), json!({"sql": sql, "parameters": parameters, "authentication": "jwt"}))).await;
    assert_eq!(app.owner().get("published/books/dearer?vat=22&rows=2").await.ok()["rows"], json!([[0.22], [0.22]]));
}

#[tokio::test]
async fn an_administrator_has_a_query_published_by_a_card() {
    let app = App::with(&[("LLM", "ollama")]).await;
    let owner = app.owner();
    let session = owner.converse().await;
    app.model.will([Script::ByMessage(vec![
        ("How many", Script::Write("SELECT COUNT(*) FROM book")),
        ("to be called", Script::say("\"book count\"")),
        ("Publish", Script::Choose("publish")),
        ("Which", Script::Choose("apis")),
    ])]);
    let say = async |text: &str| json!(owner.say(&session, json!({"content": text})).await).to_string();
    say("How many books do we have?").await;
    assert!(
        say("Publish this query as an API called book count").await.contains("Nothing is applied until you confirm")
    );
    assert!(say("Which APIs are published?").await.contains("Published APIs: 0"));
    owner.post(&format!("{session}/confirm"), json!({})).await.ok();
    let published = owner.get("admin/apis").await.ok()["apis"][0].take();
    assert_eq!(
        (&published["tool"], owner.rows(published["sql"].as_str().unwrap()).await),
        (&json!("book_count"), json!([[10]]))
    );
}

#[tokio::test]
async fn nested_arguments_may_be_json_text() {
    let app = App::start().await;
    let tools =
        json!({"code": "texts", "tools": ["search_entities", "create_entity"], "writeGrants": ["create_entity"]});
    let agent = Mcp::agent(&app.owner(), tools).await;
    let values = json!([{"type": "name", "string": "[1]"}, {"type": "year", "number": 7}]).to_string();
    agent.call("create_entity", json!({"type": "book", "properties": values})).await;
    let found = agent.call("search_entities", json!({"type": "book", "filter": r#"{"year.number": 7}"#})).await;
    assert_eq!((&found["count"], app.data.named("[1]").await), (&json!(1), 1), "{found}");
}
