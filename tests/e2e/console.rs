//! The web console, in a real browser.

use crate::harness::*;

#[tokio::test]
async fn a_person_can_do_it_all_in_chromium() {
    let app = App::with(&[("LLM", "ollama")]).await;
    let owner = app.owner();
    app.model.will([Script::ByMessage(vec![
        ("per status", Script::Write("SELECT status, COUNT(*) FROM book GROUP BY status")),
        ("from 1234", Script::Write("SELECT name FROM book WHERE year = 1234")),
        ("", Script::Change("UPDATE book SET price = 22 WHERE name = 'Small Tides'")),
    ])]);
    owner.apply([create("book", Some("Fiction"), json!({"name": "<img src=x onerror=alert(1)>", "year": 1234}))]).await;

    let agent = owner.post("admin/agents", json!({"code": "helper", "tools": ["update_entity"]})).await.ok();
    owner.call_as_agent(&agent, replace("Lantern Street", "price", 1)).await.ok();
    owner.apply([replace("Lantern Street", "price", 2)]).await;

    let expired = sign(json!({"accounts": {"library": person("owner")}, "exp": 1}));
    let key = owner.post(&format!("entity/{}/keys", person("owner")), json!({})).await.ok();
    node("browser/console.js", &[&app.server.url, &owner.token, &expired, key["key"].as_str().unwrap()]).await;
}

#[tokio::test]
async fn from_init_a_team_is_invited_given_roles_and_locked_out() {
    let [listen, provider] = [free_address(), free_address()].map(|address| address.to_string());
    let (console, issuer) = (format!("http://{listen}"), format!("http://{provider}"));
    let app = App::with(&[
        ("LISTEN", &listen),
        ("PUBLIC_URL", &console),
        ("OIDC_ISSUER", &issuer),
        ("OIDC_CLIENT_ID", "abiline"),
        ("OIDC_CLIENT_SECRET", "the client's secret"),
    ])
    .await;
    let founder = app.other_database().await;
    for (entity_type, name) in [("customer", "Acme"), ("invoice", "First bill")] {
        let operations = [
            define_type(entity_type),
            define(entity_type, "name", "string"),
            create(entity_type, None, json!({"name": name})),
        ];
        founder.post("/api/other/ai/execute", json!({"operations": operations})).await.ok();
    }
    let (_, said) = app.run(&["person", "invite", "other", "Other Owner"]).await;
    node("browser/team.js", &[said.lines().next().unwrap(), &issuer]).await;
}

#[tokio::test]
async fn tables_are_sorted_filtered_and_edited_by_hand() {
    let app = App::start().await;
    let owner = app.owner();
    let label = json!([{"string": "The code that is painted on the shelf's end", "language": "en"}]);
    let code = and(and(define("shelf", "code", "string"), "search", true), "label", label);
    owner
        .apply([define_type("shelf"), define("shelf", "title", "string"), define("shelf", "keeper", "reference"), code])
        .await;
    let shelves = [("North wall", "N-1"), ("South wall", "S-2")];
    owner.apply(shelves.map(|(title, code)| create("shelf", None, json!({"title": title, "code": code})))).await;
    owner.apply(vec![create("folder", Some("Finance"), json!({"name": "Year"})); 12]).await;
    node("browser/data.js", &[&app.server.url, &owner.token, &app.client("outsider").token]).await;
}

#[tokio::test]
async fn a_conversation_stays_true_to_double_clicks_two_devices_and_two_tabs() {
    let app = App::with(&[("LLM", "ollama")]).await;
    let owner = app.owner();
    app.model.will([Script::ByMessage(vec![
        ("Think hard", Script::Hang),
        ("together", Script::Write("SELECT sum(price) FROM book")),
        ("Question", Script::Raw(400, "not now".into())),
        ("", Script::Change("UPDATE book SET price = 22 WHERE name = 'Small Tides'")),
    ])]);
    for number in 0..54 {
        owner.say(&owner.converse().await, json!({"content": format!("Question {number}")})).await;
    }
    let agent = owner.post("admin/agents", json!({"code": "helper", "tools": ["delete_entity"]})).await.ok();
    let arguments = [&app.server.url, &owner.token, &app.client("viewer").token, agent["key"].as_str().unwrap()];
    node("browser/chat.js", &arguments).await;
}

#[tokio::test]
async fn one_of_two_readings_is_chosen_and_then_shared() {
    let app = App::with(&[("LLM", "ollama")]).await;
    app.model.will([
        Script::Unsure("SELECT count(*) FROM book"),
        Script::Write("SELECT count(*) FROM book WHERE status = 'lent'"),
    ]);
    node("browser/answers.js", &[&app.server.url, &app.owner().token]).await;
}

#[tokio::test]
async fn a_conversation_outlasts_the_server_s_stop() {
    let mut app = App::with(&[("LLM", "ollama"), ("LISTEN", &free_address().to_string())]).await;
    app.model
        .will([Script::ByMessage(vec![("folders", Script::Hang), ("", Script::Write("SELECT count(*) FROM book"))])]);
    let (url, token) = (app.server.url.clone(), app.owner().token);
    let restart = async {
        eventually("the second question is being answered", async || app.model.hanging() == 1).await;
        app.server.process.kill().await.unwrap();
        app.model.will([Script::Write("SELECT count(*) FROM folder")]);
        // Long enough for the browser to find the server away.
        tokio::time::sleep(std::time::Duration::from_secs(2)).await;
        app.another_server().await
    };
    let arguments = [url.as_str(), &token];
    tokio::join!(node("browser/outage.js", &arguments), restart);
}

#[tokio::test]
async fn an_administrator_needs_no_curl() {
    let postgres = SqlServer::start(Engine::Postgres).await;
    postgres.execute("CREATE TABLE parcel AS SELECT generate_series(1, 3) AS id").await;
    let host = format!("127.0.0.1:{}", postgres.port);
    let app = App::with(&[("LLM", "ollama"), ("SOURCE_HOSTS", &host), ("WEBHOOK_NETWORKS", "127.0.0.1")]).await;
    app.model.will([Script::ByMessage(vec![
        ("parcels", Script::Write("SELECT count(*) FROM parcel")),
        ("", Script::Write("SELECT name FROM book WHERE dearness > 1")),
    ])]);
    node("browser/admin.js", &[&app.server.url, &app.owner().token, &postgres.url()]).await;
}

#[tokio::test]
async fn several_results_a_link_to_an_export_and_a_new_key_are_shown() {
    let app = App::start().await;
    let chart = |kind| {
        let sql = "SELECT status, count(*) FROM book GROUP BY 1";
        Script::Call("run_query", json!({"sql": sql, "title": format!("As a {kind}"), "chart": kind}))
    };
    let text = "| Book | Price |\n|---|--:|\n| A \\| B | **5** |\n\n[Export](#/data/book?export=csv), [away](https://example.org)";
    app.model.will([
        Script::say("unsure"),
        chart("pie"),
        chart("bar"),
        Script::say(text),
        Script::say("unsure"),
        Script::Call("publish_api", json!({"path": "all", "sql": "SELECT name FROM book"})),
        Script::Call("issue_key", json!({"app": "kiosk", "paths": ["all"]})),
        Script::say("Here."),
    ]);
    node("browser/colleague.js", &[&app.server.url, &app.owner().token]).await;
}

#[tokio::test]
async fn a_plugin_is_installed_set_up_and_used() {
    let app = App::of("tool-hire", &[("LLM", "ollama")]).await;
    app.model.will([
        Script::Choose("return_hire"),
        Script::say(r#"{"hire": "H-1003"}"#),
        Script::Choose("free_tools"),
        Script::say(r#"{"from": "tomorrow"}"#),
    ]);
    node("browser/plugins.js", &[&app.server.url, &app.owner().token]).await;
}
