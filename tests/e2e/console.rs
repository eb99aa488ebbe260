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
