//! MCP's authorization flow for the agents' service.

use std::collections::HashMap;

use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use bson::{Document, doc};
use reqwest::{Method, Url};
use sha2::{Digest, Sha256};

use crate::harness::*;

const CALLBACK: &str = "https://client.example.org/back?from=abiline";
const VERIFIER: &str = "0123456789-0123456789-0123456789-0123456789";
const TOOLS: [&str; 4] = ["run_query", "get_report", "update_entity", "create_entity"];

fn with(mut object: Json, changes: Json) -> Json {
    object.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    object
}

fn text(json: &Json) -> &str {
    json.as_str().unwrap()
}

fn stored(app: &App) -> mongodb::Collection<Document> {
    app.data.database.client().database("abiline").collection("consents")
}

async fn with_agent(settings: &[(&str, &str)]) -> (App, Json) {
    let app = App::with(settings).await;
    let body = json!({"code": "helper", "tools": TOOLS, "writeGrants": ["update_entity", "create_entity"]});
    let agent = app.owner().post("admin/agents", body).await.ok();
    (app, agent)
}

#[track_caller]
fn oauth_refusal(reply: Reply, status: u16, code: &str) {
    assert_eq!(reply.refused(status, "")["error"], code);
}

async fn register(app: &App, metadata: Json) -> Reply {
    let usual = json!({"client_name": "Claude", "redirect_uris": [CALLBACK], "token_endpoint_auth_method": "none"});
    app.owner().holding("").post("/oauth/register", with(usual, metadata)).await
}

/// A registered client of the agent `helper`.
#[derive(Clone)]
struct Program {
    http: Client,
    id: String,
    request: Json,
}

impl Program {
    async fn new(app: &App) -> Self {
        Self::of(app, &register(app, json!({})).await)
    }

    fn of(app: &App, registered: &Reply) -> Self {
        assert_eq!(registered.status, 201, "{}", registered.body);
        let id = text(&registered.body["client_id"]).to_owned();
        let request = json!({
            "response_type": "code", "client_id": id, "redirect_uri": CALLBACK, "state": "a&b=c",
            "code_challenge": BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(VERIFIER)), "code_challenge_method": "S256",
            "resource": format!("{}/api/box/mcp/helper", app.server.url),
        });
        Self { http: app.owner().holding(""), id, request }
    }

    fn asking(&self, changes: Json) -> Self {
        Self { request: with(self.request.clone(), changes), ..self.clone() }
    }

    async fn consent(&self, person: &Client, tools: &[&str]) -> Reply {
        person.post("/api/auth/consent", json!({"request": self.request, "tools": tools})).await
    }

    /// The form that exchanges the code.
    async fn code(&self, person: &Client, tools: &[&str]) -> Json {
        let url = Url::parse(text(&self.consent(person, tools).await.ok()["url"])).unwrap();
        let answer: HashMap<_, _> = url.query_pairs().collect();
        assert_eq!([&answer["from"], &answer["state"], &answer["iss"]], ["abiline", "a&b=c", &person.url]);
        json!({
            "grant_type": "authorization_code", "code": answer["code"], "code_verifier": VERIFIER,
            "redirect_uri": CALLBACK, "resource": self.request["resource"],
        })
    }

    async fn send(&self, route: &str, form: Json) -> Reply {
        let request = self.http.request(Method::POST, &format!("/oauth/{route}"));
        Reply::of(request.form(&with(json!({"client_id": self.id}), form))).await
    }

    async fn connect(&self, person: &Client, tools: &[&str]) -> Json {
        self.send("token", self.code(person, tools).await).await.ok()
    }

    async fn refresh(&self, tokens: &Json) -> Reply {
        self.send("token", json!({"grant_type": "refresh_token", "refresh_token": tokens["refresh_token"]})).await
    }

    async fn rpc(&self, agent: &str, token: &Json, method: &str, params: Json) -> Reply {
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        self.http.holding(text(token)).post(&format!("/api/box/mcp/{agent}"), message).await
    }

    async fn call(&self, tokens: &Json, name: &str, arguments: Json) -> Json {
        let params = json!({"name": name, "arguments": arguments});
        self.rpc("helper", &tokens["access_token"], "tools/call", params).await.body["result"]["structuredContent"]
            .take()
    }

    async fn tools(&self, tokens: &Json) -> Vec<String> {
        let listed = self.rpc("helper", &tokens["access_token"], "tools/list", json!({})).await.ok();
        listed["result"]["tools"].as_array().unwrap().iter().map(|tool| text(&tool["name"]).to_owned()).collect()
    }

    async fn assert_ended(&self, tokens: &Json) {
        self.rpc("helper", &tokens["access_token"], "ping", json!({})).await.refused(401, "token_invalid");
        oauth_refusal(self.refresh(tokens).await, 400, "invalid_grant");
    }
}

#[tokio::test]
async fn the_official_client_connects_through_the_consent_page() {
    let (app, _) = with_agent(&[]).await;
    let path = format!("admin/people/{}/invitation", person("editor"));
    let invited = app.owner().post(&path, json!({"email": "ed@example.org"})).await.ok();
    let invitation = app.owner().holding(text(&invited["invitation"]["token"]));
    invitation.post("/api/auth/invitation", json!({"password": "a long password"})).await.ok();
    node("mcp/oauth.js", &[&app.server.url, &app.owner().token]).await;
}

#[tokio::test]
async fn a_request_without_credentials_is_told_where_to_get_them_and_keys_work_as_before() {
    let (app, agent) = with_agent(&[("PUBLIC_URL", "https://abiline.example.org/")]).await;
    let (stranger, ping) = (app.owner().holding(""), json!({"jsonrpc": "2.0", "id": 1, "method": "ping"}));
    let challenge = async |client: &Client, code: &str, host: &str| {
        let request = client.posting(&format!("/api/box/mcp/{code}"), ping.clone()).await;
        let response = request.header("host", host).send().await.unwrap();
        assert_eq!(response.status(), 401);
        response.headers()["www-authenticate"].to_str().unwrap().to_owned()
    };
    for code in ["helper", "missing"] {
        let path = format!("/.well-known/oauth-protected-resource/api/box/mcp/{code}");
        let expected = format!(r#"Bearer resource_metadata="https://abiline.example.org{path}""#);
        assert_eq!(challenge(&stranger, code, "other.example.org").await, expected);
        // A member's own token is not one for this resource.
        assert_eq!(challenge(&app.owner(), code, "other.example.org").await, expected + r#", error="invalid_token""#);
        let metadata = stranger.get(&path).await.ok();
        assert_eq!(metadata["resource"], format!("https://abiline.example.org/api/box/mcp/{code}"));
        assert_eq!(metadata["authorization_servers"], json!(["https://abiline.example.org"]));
    }
    let server = stranger.get("/.well-known/oauth-authorization-server").await.ok();
    assert_eq!(server["issuer"], "https://abiline.example.org");
    assert_eq!(server["code_challenge_methods_supported"], json!(["S256"]));
    stranger.post("/api/box/mcp/a%22b", ping.clone()).await.refused(404, "no agent's code");
    stranger.holding("wrong").post("/api/box/mcp/helper", ping.clone()).await.refused(403, "key_invalid");
    stranger.holding(text(&agent["key"])).post("/api/box/mcp/helper", ping.clone()).await.ok();

    let plain = Server::start(app.command().env_remove("ABILINE_PUBLIC_URL").arg("serve")).await;
    assert!(challenge(&stranger.at(&plain.url), "helper", "db.test:81").await.contains("\"http://db.test:81/.well"));
    assert!(!challenge(&stranger.at(&plain.url), "helper", "a\", error=\"x").await.contains("error"));
}

#[tokio::test]
async fn registering_stores_nothing_and_takes_only_safe_addresses() {
    let (app, _) = with_agent(&[]).await;
    let own = app.data.database.client().database("abiline");
    let before = own.list_collection_names().await.unwrap().len();
    let long = format!("https://example.org/{}", "x".repeat(1_000));
    for uri in ["javascript:alert(1)", "http://example.org/", "https://example.org/#a", "https://a@b.org/", "/", &long]
    {
        oauth_refusal(register(&app, json!({"redirect_uris": [CALLBACK, uri]})).await, 400, "invalid_redirect_uri");
    }
    oauth_refusal(register(&app, json!({"redirect_uris": []})).await, 400, "invalid_redirect_uri");
    let signed = json!({"token_endpoint_auth_method": "private_key_jwt"});
    oauth_refusal(register(&app, signed).await, 400, "invalid_client_metadata");
    oauth_refusal(register(&app, json!({"logo_uri": "x".repeat(20_000)})).await, 413, "invalid_request");
    let named = register(&app, json!({"client_name": format!("A\u{202e}\n{}", "é".repeat(500))})).await;
    assert_eq!(named.body["client_name"], format!("A {}", "é".repeat(58)));
    assert_eq!(own.list_collection_names().await.unwrap().len(), before);

    // By default a client has a secret, which registering the same again does not give.
    let confidential = async || register(&app, json!({"token_endpoint_auth_method": null})).await;
    let (first, second) = (confidential().await, confidential().await);
    let (program, secret) = (Program::of(&app, &first), &first.body["client_secret"]);
    let form = program.code(&app.owner(), &["run_query"]).await;
    for wrong in [json!({}), json!({"client_secret": second.body["client_secret"]})] {
        oauth_refusal(program.send("token", with(form.clone(), wrong)).await, 401, "invalid_client");
    }
    let basic = crate::harness::http().post(format!("{}/oauth/token", app.server.url));
    let response = basic.basic_auth(&program.id, Some(text(secret))).form(&form).send().await.unwrap();
    assert_eq!(response.headers()["cache-control"], "no-store");
    let token = response.json::<Json>().await.unwrap()["refresh_token"].take();
    program
        .send("token", json!({"grant_type": "refresh_token", "refresh_token": token, "client_secret": secret}))
        .await
        .ok();
}

#[tokio::test]
async fn a_request_that_is_not_in_order_gets_no_code() {
    let (app, _) = with_agent(&[]).await;
    let (program, viewer) = (Program::new(&app).await, app.client("viewer"));
    let another = Program::of(&app, &register(&app, json!({"redirect_uris": ["https://thief.example.org/"]})).await);
    let forged = format!("{}.{}", another.id.split_once('.').unwrap().0, program.id.split_once('.').unwrap().1);
    for (change, code) in [
        (json!({"client_id": forged, "redirect_uri": "https://thief.example.org/"}), "invalid_client"),
        (json!({"redirect_uri": format!("{CALLBACK}&more")}), "invalid_redirect_uri"),
        (json!({"redirect_uri": CALLBACK.replace(".org", ".org:444")}), "invalid_redirect_uri"),
        (json!({"response_type": "token"}), "unsupported_response_type"),
        (json!({"code_challenge": ""}), "invalid_request"),
        (json!({"code_challenge_method": "plain"}), "invalid_request"),
        (json!({"resource": ""}), "invalid_target"),
        (json!({"resource": "https://other.example.org/api/box/mcp/helper"}), "invalid_target"),
    ] {
        program.asking(change).consent(&viewer, &["run_query"]).await.refused(400, code);
    }
    // The agent lacks the first, and the second is for administrators.
    for tools in [&["delete_entity"][..], &["get_report"], &[]] {
        program.consent(&viewer, tools).await.refused(400, "tools on offer");
    }
    program.consent(&viewer.holding("no.token"), &["run_query"]).await.refused(403, "token_invalid");
    let reading = sign(json!({"accounts": {"library": person("viewer")}, "use": "read", "exp": 9_999_999_999_u64}));
    program.consent(&viewer.holding(&reading), &["run_query"]).await.refused(403, "only read");
    let neighbour = app.other_database().await;
    let refusal = program.consent(&neighbour, &["run_query"]).await;
    assert_eq!(stored(&app).count_documents(doc! {}).await.unwrap(), 0);

    let local = Program::of(&app, &register(&app, json!({"redirect_uris": ["http://127.0.0.1:1/back"]})).await);
    local
        .asking(json!({"redirect_uri": "http://127.0.0.1:2/else"}))
        .consent(&viewer, &["run_query"])
        .await
        .refused(400, "redirect");
    let local = local.asking(json!({"redirect_uri": "http://127.0.0.1:2/back"}));
    for _ in 0..50 {
        assert!(
            text(&local.consent(&viewer, &["run_query"]).await.ok()["url"]).starts_with("http://127.0.0.1:2/back?")
        );
    }
    local.consent(&viewer, &["run_query"]).await.refused(409, "revoke one");

    app.owner().delete("admin/agents/helper").await.ok();
    assert_eq!(program.consent(&neighbour, &["run_query"]).await, refusal);
    refusal.refused(400, "invalid_target");
}

#[tokio::test]
async fn a_code_and_a_refresh_token_work_once_on_any_server() {
    let (app, _) = with_agent(&[]).await;
    let (program, viewer, other) = (Program::new(&app).await, app.client("viewer"), app.another_server().await);
    let elsewhere = Program { http: program.http.at(&other.url), ..program.clone() };
    let form = program.code(&viewer, &["run_query"]).await;
    for (change, code) in [
        (json!({"code_verifier": VERIFIER.replace('0', "1")}), "invalid_grant"),
        (json!({"code_verifier": ""}), "invalid_grant"),
        (json!({"redirect_uri": "https://client.example.org/"}), "invalid_grant"),
        (json!({"client_id": Program::new(&app).await.id}), "invalid_grant"),
        (json!({"resource": format!("{}/api/box/mcp/second", app.server.url)}), "invalid_target"),
        (json!({"grant_type": "refresh_token", "refresh_token": form["code"]}), "invalid_grant"),
        (json!({"grant_type": "client_credentials"}), "unsupported_grant_type"),
    ] {
        oauth_refusal(program.send("token", with(form.clone(), change)).await, 400, code);
    }
    oauth_refusal(program.http.post("/oauth/token", form.clone()).await, 415, "invalid_request");
    let tokens = elsewhere.send("token", form.clone()).await.ok();
    assert_eq!(program.tools(&tokens).await, ["run_query"]);
    oauth_refusal(program.send("token", form).await, 400, "invalid_grant");
    elsewhere.assert_ended(&tokens).await;

    let first = program.connect(&viewer, &["run_query"]).await;
    let (one, twin) = tokio::join!(program.refresh(&first), elsewhere.refresh(&first));
    let second = one.ok();
    assert!(twin.ok()["refresh_token"] == second["refresh_token"] && second["refresh_token"] != first["refresh_token"]);
    assert_eq!(elsewhere.tools(&second).await, ["run_query"]);
    let age = async |field: &str| {
        stored(&app).update_many(doc! {}, doc! {"$set": {field: "2020-01-01T00:00:00.000Z"}}).await.unwrap();
    };
    age("renewedAt").await;
    oauth_refusal(program.refresh(&first).await, 400, "invalid_grant");
    program.assert_ended(&second).await;

    let (late, idle) = (program.code(&viewer, &["run_query"]).await, program.connect(&viewer, &["run_query"]).await);
    // As the server seals one, since no test can wait for an hour.
    let expiring_in = |seconds: i64| {
        let id = text(&idle["access_token"]).split_once('.').unwrap().0;
        let content = format!("{id}.{}", jiff::Timestamp::now().as_second() + seconds);
        json!(format!(
            "{content}.{}",
            abiline_store::key_digest(&sign(json!({"for": format!("the OAuth access {content}")})))
        ))
    };
    program.rpc("helper", &expiring_in(600), "ping", json!({})).await.ok();
    program.rpc("helper", &expiring_in(-1), "ping", json!({})).await.refused(401, "token_invalid");
    age("until").await;
    oauth_refusal(program.send("token", late).await, 400, "invalid_grant");
    program.assert_ended(&idle).await;
}

#[tokio::test]
async fn a_client_has_the_picked_tools_and_its_person_s_rights_and_only_proposes() {
    let (app, _) = with_agent(&[]).await;
    let (program, owner, editor) = (Program::new(&app).await, app.owner(), app.client("editor"));
    let (viewer, count) = (app.client("viewer"), "SELECT count(*) FROM book");
    let reader = program.connect(&viewer, &["run_query"]).await;
    assert_eq!(program.call(&reader, "run_query", json!({"sql": count})).await["rows"], viewer.rows(count).await);
    assert_ne!(viewer.rows(count).await, owner.rows(count).await);

    // The agent's own key would apply this at once.
    let (writer, before) = (program.connect(&editor, &["update_entity", "run_query"]).await, app.data.state().await);
    let card = program.call(&writer, "update_entity", replace("Small Tides", "price", 5)["params"].take()).await;
    assert_eq!(program.call(&writer, "create_entity", book("Walden")["params"].take()).await, Json::Null);
    assert_eq!((&card["status"], app.data.state().await), (&json!("pending"), before));
    assert_eq!(editor.get("ai/cards?pending=true").await.ok()["cards"], json!([card]));
    assert_eq!(owner.get("ai/cards").await.ok()["cards"], json!([]));
    assert!(text(&card["agent"]).starts_with("helper/Claude#"));
    let twin = program.connect(&editor, &["update_entity"]).await;
    assert_eq!(program.call(&twin, "get_proposal", json!({"_id": card["_id"]})).await["error"]["statusCode"], 404);
    editor.post(&format!("ai/cards/{}/confirm", text(&card["_id"])), json!({})).await.ok();
    assert_eq!(program.call(&writer, "get_proposal", json!({"_id": card["_id"]})).await["status"], "confirmed");

    owner.put("admin/agents/helper", json!({"tools": ["run_query", "get_entity"]})).await.ok();
    assert_eq!(program.tools(&writer).await, ["run_query", "get_proposal"]);

    // The token is good for nothing else, and nothing else is good in its place.
    owner.post("admin/agents", json!({"code": "second", "tools": TOOLS})).await.ok();
    program.rpc("second", &reader["access_token"], "ping", json!({})).await.refused(401, "token_invalid");
    program.rpc("helper", &reader["refresh_token"], "ping", json!({})).await.refused(401, "token_invalid");
    let holder = viewer.holding(text(&reader["access_token"]));
    holder.get("me").await.refused(403, "token_invalid");
    program.consent(&holder, &["get_entity"]).await.refused(403, "token_invalid");
}

#[tokio::test]
async fn a_consent_ends_with_the_key_that_it_was_given_with() {
    let (app, _) = with_agent(&[]).await;
    let (program, editor, keys) =
        (Program::new(&app).await, app.client("editor"), format!("entity/{}/keys", person("editor")));
    let key = editor.post(&keys, json!({})).await.ok();
    let signed_in = editor.holding(text(&key["key"])).get("/api/auth").await.ok();
    let tokens = program.connect(&editor.holding(text(&signed_in["token"])), &["run_query"]).await;
    editor.delete(&format!("{keys}/{}", text(&key["_id"]))).await.ok();
    program.assert_ended(&tokens).await;
}

#[tokio::test]
async fn access_ends_with_the_consent_the_person_s_sign_ins_or_the_agent() {
    let (app, _) = with_agent(&[]).await;
    let (program, owner, editor) = (Program::new(&app).await, app.owner(), app.client("editor"));
    let connect = async || {
        let tokens = program.connect(&editor, &["update_entity"]).await;
        program.call(&tokens, "update_entity", replace("Small Tides", "price", 5)["params"].take()).await;
        assert_eq!(editor.get("ai/cards").await.ok()["cards"][0].get("agentRevoked"), None);
        tokens
    };
    let assert_ended = async |tokens: &Json| {
        program.assert_ended(tokens).await;
        assert_eq!(editor.get("ai/cards").await.ok()["cards"][0]["agentRevoked"], true);
        assert_eq!(editor.get("consents").await.ok()["consents"], json!([]));
    };
    let (bystander, neighbour) = (program.connect(&owner, &["run_query"]).await, app.other_database().await);

    for revoker in [&editor, &owner] {
        let tokens = connect().await;
        let listed = editor.get("consents").await.ok()["consents"].take();
        assert_eq!(listed, json!([owner.get("admin/consents").await.ok()["consents"][0]]));
        assert_eq!([&listed[0]["host"], &listed[0]["person"]], ["client.example.org", &person("editor")]);
        let path = format!("consents/{}", text(&listed[0]["_id"]));
        app.client("viewer").delete(&path).await.refused(404, "not found");
        neighbour.delete(&format!("/api/other/{path}")).await.refused(404, "not found");
        revoker.delete(&path).await.ok();
        assert_ended(&tokens).await;
    }
    editor.get("admin/consents").await.refused(403, "administrators");

    for kind in ["access_token", "refresh_token"] {
        let tokens = connect().await;
        oauth_refusal(
            Program::new(&app).await.send("revoke", json!({"token": tokens[kind]})).await,
            400,
            "invalid_grant",
        );
        for _ in 0..2 {
            program.send("revoke", json!({"token": tokens[kind]})).await.ok();
        }
        assert_ended(&tokens).await;
    }

    let (tokens, about) = (connect().await, format!("admin/people/{}", person("editor")));
    owner.post(&format!("{about}/disable"), json!({})).await.ok();
    program.assert_ended(&tokens).await;
    owner.post(&format!("{about}/enable"), json!({})).await.ok();
    assert_ended(&tokens).await;

    let tokens = connect().await;
    let invited = owner.post(&format!("{about}/invitation"), json!({"email": "ed@example.org"})).await.ok();
    let invitation = owner.holding(text(&invited["invitation"]["token"]));
    invitation.post("/api/auth/invitation", json!({"password": "a long password"})).await.ok();
    assert_ended(&tokens).await;
    let tokens = connect().await;
    let change = json!({"login": "ed@example.org", "password": "a long password", "newPassword": "a longer password"});
    program.http.put("/api/auth/password", change).await.ok();
    assert_ended(&tokens).await;
    assert_eq!(program.tools(&bystander).await, ["run_query"]);

    let tokens = connect().await;
    owner.delete("admin/agents/helper").await.ok();
    app.data.set_administrator("viewer", true).await;
    app.client("viewer").post("admin/agents", json!({"code": "helper", "tools": TOOLS})).await.ok();
    assert_ended(&tokens).await;

    // An agent stops with its creator, whoever is connected to it.
    let tokens = connect().await;
    owner.post(&format!("admin/people/{}/disable", person("viewer")), json!({})).await.ok();
    program.assert_ended(&tokens).await;
    program.consent(&editor, &["run_query"]).await.refused(400, "creator");
}

#[tokio::test]
async fn a_backup_has_no_consent_and_a_restore_brings_none_back() {
    let (app, _) = with_agent(&[]).await;
    let (program, folder) = (Program::new(&app).await, tempfile::TempDir::new().unwrap());
    let (tokens, file) = (program.connect(&app.owner(), &["run_query"]).await, folder.path().join("backup"));
    assert!(app.run(&["backup", "library", file.to_str().unwrap()]).await.0);
    assert!(!String::from_utf8_lossy(&std::fs::read(&file).unwrap()).contains("client.example.org"));
    program.send("revoke", json!({"token": tokens["refresh_token"]})).await.ok();
    assert!(app.run(&["restore", file.to_str().unwrap(), "--replace"]).await.0);
    program.assert_ended(&tokens).await;
}
