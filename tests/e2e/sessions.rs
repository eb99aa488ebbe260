//! Stored conversations and their cards.

use bson::doc;
use reqwest::Method;

use crate::harness::Script::Call;
use crate::harness::*;

/// Has the model propose an operation, and returns the card.
pub async fn propose(app: &App, client: &Client, session: &str, mut operation: Json) -> Json {
    app.data.fill_in(&mut operation).await;
    let name = operation["op"].as_str().unwrap().to_owned().leak();
    app.model.will([Call(name, operation["params"].take()), Script::say("Here.")]);
    let events = client.say(session, json!({"content": "Do it", "scenario": "data_editing"})).await;
    events.iter().find(|(name, _)| name == "proposal").unwrap_or_else(|| panic!("{events:?}")).1.clone()
}

fn tools(request: &Json) -> Vec<&str> {
    request["tools"].as_array().unwrap().iter().map(|tool| tool["function"]["name"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn a_turn_is_routed_traced_streamed_and_stored() {
    let app = App::start().await;
    let (owner, count) = (app.owner(), Call("run_query", json!({"sql": "SELECT count(*) FROM book"})));
    let session = owner.converse().await;
    app.model.will([Script::say("{\"scenario\": \"data_query\"}"), count, Script::say("Ten.")]);
    let events = owner.events(&format!("{session}/messages"), json!({"content": "How many books?"})).await;
    let names: Vec<&str> =
        events.iter().map(|(name, data)| data["kind"].as_str().or(data["stage"].as_str()).unwrap_or(name)).collect();
    assert_eq!(
        names.join(" "),
        "start waiting understanding model retrieving thinking model reading sql thinking model text result done"
    );
    assert_eq!(
        tools(&app.model.requests()[1]),
        [
            "get_entity_type",
            "get_entity",
            "search_entities",
            "run_query",
            "get_access",
            "list_executions",
            "pin_question",
            "list_questions",
            "unpin_question",
            "list_words",
            "forget_word",
            "teach",
            "get_history"
        ]
    );
    let stored = owner.get(&session).await.ok();
    assert_eq!(
        (&stored["title"], &stored["messages"][1]["result"]["rows"]),
        (&json!("How many books?"), &json!([[10]]))
    );

    for (role, answer, has_log) in
        [("owner", Script::say("banana"), true), ("viewer", Script::Raw(403, String::new()), false)]
    {
        app.model.will([answer, Script::say("Hello")]);
        app.client(role).say(&app.client(role).converse().await, json!({"content": "Hm"})).await;
        let offered = app.model.requests().pop().unwrap();
        assert!(["run_query", "update_entity", "create_entity_type"].iter().all(|name| tools(&offered).contains(name)));
        assert_eq!(tools(&offered).contains(&"get_report"), has_log);
    }
    let viewer = app.client("viewer");
    let ask = format!("{}/messages", viewer.converse().await);
    viewer.post(&ask, json!({"content": "Logs", "scenario": "operations"})).await.refused(403, "administrators");
    viewer.post(&ask, json!({"content": " "})).await.refused(400, "empty");

    app.model.will([Script::Raw(500, String::new())]);
    let events = owner.say(&session, json!({"content": "And now?"})).await;
    assert_eq!((&events[events.len() - 2].1["statusCode"], &*events[events.len() - 1].0), (&json!(502), "done"));
}

#[tokio::test]
async fn a_card_survives_turns_and_a_restart_and_two_servers_confirm_it_once() {
    let mut app = App::start().await;
    let session = app.owner().converse().await;
    let card = propose(&app, &app.owner(), &session, book("Walden")).await;
    app.model.will([Script::say("Hello")]);
    app.owner().say(&session, json!({"content": "Hi"})).await;
    app.server.process.kill().await.unwrap();
    app.server = app.another_server().await;
    let (owner, other) = (app.owner(), app.another_server().await);
    assert_eq!((owner.get(&session).await.ok()["pending"].take(), app.data.named("Walden").await), (card.clone(), 0));

    let (confirm, clients) = (format!("{session}/confirm"), [owner.clone(), owner.at(&other.url)]);
    let racing = clients.iter().cycle().take(8).map(|client| client.post(&confirm, json!({"cardId": card["_id"]})));
    let replies: Vec<Json> = futures_util::future::join_all(racing).await.into_iter().map(Reply::ok).collect();
    assert!(replies.iter().all(|reply| reply["executionId"].is_string() && reply["results"] == replies[0]["results"]));
    assert_eq!(
        (app.data.named("Walden").await, app.data.count("abiline_log", doc! {"kind": "execution"}).await),
        (1, 1)
    );
    Reply::of(owner.request(Method::POST, &confirm)).await.refused(409, "card_not_pending");

    app.model.will([Script::say("Hello")]);
    owner.say(&session, json!({"content": "Did it work?", "scenario": "data_query"})).await;
    assert_eq!(app.model.requests()[0].to_string().matches("confirmed and applied").count(), 1);
    owner.undo(replies[0]["executionId"].as_str().unwrap()).await.ok();
    assert_eq!(owner.get(&session).await.ok()["cards"][0]["status"], "undone");
    app.model.will([Script::say("Hello")]);
    owner.say(&session, json!({"content": "And now?", "scenario": "data_query"})).await;
    assert!(app.model.requests()[0].to_string().contains("later undone"));
}

#[tokio::test]
async fn a_card_that_is_replaced_rejected_or_expired_is_not_applied() {
    let app = App::start().await;
    let (owner, before) = (app.owner(), app.data.state().await);
    let session = owner.converse().await;
    let (confirm, reject) = (format!("{session}/confirm"), format!("{session}/reject"));
    let first = propose(&app, &owner, &session, book("Walden")).await;
    let second = propose(&app, &owner, &session, delete("Small Tides")).await;
    assert_eq!([&first["risk"], &second["risk"]], ["normal", "high"]);
    owner.post(&confirm, json!({"cardId": first["_id"]})).await.refused(409, "replaced");
    owner.post(&reject, json!({"cardId": first["_id"]})).await.refused(409, "replaced");
    assert_eq!(owner.post(&reject, json!({})).await.ok()["card"]["_id"], second["_id"]);
    owner.post(&confirm, json!({"cardId": second["_id"]})).await.refused(409, "rejected");

    let hasty = Server::start(app.command().args(["serve", "--card-timeout", "1"])).await;
    propose(&app, &owner.at(&hasty.url), &session, book("Walden")).await;
    eventually("the card expires", async || owner.get(&session).await.ok()["pending"].is_null()).await;
    owner.post(&confirm, json!({})).await.refused(409, "expired");
    assert_eq!(app.data.state().await, before);
}

#[tokio::test]
async fn a_turn_outlives_its_client_and_can_be_stopped_from_any_server() {
    let app = App::start().await;
    let (owner, other) = (app.owner(), app.another_server().await);
    let session = owner.converse().await;
    let (ask, body) = (format!("{session}/messages"), json!({"content": "Hi", "scenario": "data_query"}));
    app.model.will([Script::Slowly(Box::new(Script::say("Late")))]);
    drop(owner.posting(&ask, body.clone()).await.send().await.unwrap());
    eventually("the reply is stored", async || owner.get(&session).await.ok()["busy"] == false).await;
    assert_eq!(owner.get(&session).await.ok()["messages"][1]["content"], "Late");

    app.model.will([Script::Hang]);
    let mut stream = owner.posting(&ask, body.clone()).await.send().await.unwrap();
    assert!(stream.chunk().await.unwrap().unwrap().starts_with(b"event: trace"));
    while !stream.chunk().await.unwrap().expect("a comment keeps the stream alive").starts_with(b":") {}
    owner.at(&other.url).post(&ask, body).await.refused(409, "turn_under_way");
    owner.at(&other.url).post(&format!("{session}/stop"), json!({})).await.ok();
    assert!(stream.text().await.unwrap().contains("stopped"));
    eventually("the model is free", async || app.model.hanging() == 0).await;
}

#[tokio::test]
async fn a_conversation_is_its_persons_own_and_its_databases() {
    let app = App::start().await;
    let (editor, owner, other) = (app.client("editor"), app.owner(), app.other_database().await);
    let session = editor.converse().await;
    let card = propose(&app, &editor, &session, replace("Small Tides", "price", 1)).await;
    for (client, base) in [(&owner, "/api/library"), (&other, "/api/other")] {
        client.get(&format!("{base}/{session}")).await.refused(404, "not found");
        client.delete(&format!("{base}/{session}")).await.refused(404, "not found");
        for action in ["messages", "confirm", "reject", "stop"] {
            client
                .post(&format!("{base}/{session}/{action}"), json!({"content": "Hi"}))
                .await
                .refused(404, "not found");
        }
        client
            .post(&format!("{base}/ai/cards/{}/confirm", card["_id"].as_str().unwrap()), json!({}))
            .await
            .refused(404, "not found");
        assert_eq!(client.get(&format!("{base}/ai/sessions")).await.ok()["sessions"], json!([]));
    }
    assert_eq!(other.get("/api/other/admin/logs").await.ok()["count"], 0);
    editor.delete(&session).await.ok();
    assert_eq!(app.data.count("abiline_messages", doc! {}).await + app.data.count("abiline_cards", doc! {}).await, 0);
}

#[tokio::test]
async fn a_card_whose_confirmation_the_database_cut_short_is_finished() {
    let app = App::start().await;
    let (owner, data) = (app.owner(), &app.data);
    let session = owner.converse().await;
    let card = propose(&app, &owner, &session, book("Walden")).await;
    data.validate("property", doc! {"string": {"$ne": "Walden"}}).await;
    owner
        .post(&format!("ai/cards/{}/confirm", card["_id"].as_str().unwrap()), json!({}))
        .await
        .refused(503, "database");
    data.validate("property", doc! {}).await;
    eventually("it is confirmed", async || owner.get(&session).await.ok()["cards"][0]["status"] == "confirmed").await;
    assert_eq!(data.named("Walden").await, 1);
}
