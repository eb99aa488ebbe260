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
    let params = json!({"name": "update_entity", "arguments": replace("Lantern Street", "price", 1)["params"]});
    let call = owner
        .posting("/api/box/mcp/helper", json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}))
        .await;
    Reply::of(call.header("x-agent-key", agent["key"].as_str().unwrap())).await.ok();
    owner.apply([replace("Lantern Street", "price", 2)]).await;

    let expired = sign(json!({"accounts": {"library": person("owner")}, "exp": 1}));
    let key = owner.post(&format!("entity/{}/keys", person("owner")), json!({})).await.ok();
    node("browser/console.js", &[&app.server.url, &owner.token, &expired, key["key"].as_str().unwrap()]).await;
}
