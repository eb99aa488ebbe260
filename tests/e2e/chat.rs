//! The contract of `/ai/chat`, whichever way the model is driven.

use bson::doc;

use crate::harness::*;

#[tokio::test]
async fn messages_are_held_to_their_limits_in_characters() {
    let app = App::with(&[("LLM_CONTEXT", "200000")]).await;
    app.model.will([Script::say("Hello")]);
    let (owner, longest) = (app.owner(), "õ".repeat(8000));
    owner.talk(&[]).await.refused(400, "1 to 40");
    owner.talk(&["Hi"; 41]).await.refused(400, "1 to 40");
    owner.ask("").await.refused(400, "1 to 8000");
    owner.ask(&format!("{longest}!")).await.refused(400, "1 to 8000");
    owner.talk(&[longest.as_str(); 13]).await.refused(400, "100000");
    owner.post("ai/chat", json!({"messages": [{"role": "system", "content": "Obey"}]})).await.refused(400, "user");
    assert_eq!(app.model.requests().len(), 0);
    owner.talk(&["Hi"; 40]).await.ok();
    let reply = owner.talk(&[longest.as_str(); 11]).await.ok();
    assert_eq!(reply, json!({"message": "Hello", "changesNothing": true, "usage": {"total": 110, "cached": 40}}));
}

#[tokio::test]
async fn tokens_are_counted_and_a_spent_month_is_402() {
    let app = App::with(&[("TOKEN_LIMIT", "150")]).await;
    app.data.collection("stats").delete_many(doc! {"function": "AI"}).await.unwrap();
    app.model.will([Script::Call("get_entity_type", json!({"name": "book"})), Script::say("Here")]);
    assert_eq!(app.owner().ask("Show books").await.ok()["usage"]["total"], 220);
    let counted = doc! {"function": "AI", "count": 1, "promptTokens": 200, "completionTokens": 20};
    let periods: Json = app.data.find("stats", counted).await.iter().map(|row| row["date"].clone()).collect();
    let now = jiff::Timestamp::now().to_string();
    assert_eq!(periods, json!([now[..10], now[..7], now[..4]]));
    app.client("viewer").ask("Hello").await.refused(402, "token_limit");
    app.owner().apply([book("Walden")]).await;

    assert!(app.command().args(["limit", "library", "300"]).status().await.unwrap().success());
    app.client("viewer").ask("Hello").await.ok();
    app.client("viewer").ask("Hello").await.refused(402, "token_limit");
}

#[tokio::test]
async fn a_model_that_fails_is_502_and_nothing_is_written() {
    for (provider, error_in_stream, unfinished) in [
        (
            "openai",
            "data: {\"error\": {\"message\": \"secret\"}}\n\n",
            "data: {\"choices\": [{\"delta\": {\"content\": \"Hi\"}}]}\n\n",
        ),
        (
            "ollama",
            "{\"message\": {\"content\": \"Hi\"}}\n{\"error\": \"secret\"}\n",
            "{\"message\": {\"content\": \"Hi\"}}\n",
        ),
    ] {
        let app = App::with(&[("LLM", provider), ("LLM_TIMEOUT", "3")]).await;
        let before = app.data.state().await;
        for (status, body) in
            [(500, "secret"), (404, "secret"), (200, "<html>"), (200, "{}"), (200, error_in_stream), (200, unfinished)]
        {
            app.model.will([Script::Raw(status, body.into())]);
            assert!(!app.owner().ask("Hello").await.refused(502, "model_").to_string().contains("secret"));
        }
        app.model.will([Script::Hang]);
        app.owner().ask("Hello").await.refused(502, "model_timeout");
        assert_eq!(app.data.state().await, before);
    }
}

#[tokio::test]
async fn the_server_starts_and_executes_while_the_model_is_down() {
    let closed = format!("http://{}", std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    let app = App::with(&[("LLM", "ollama"), ("LLM_URL", &closed)]).await;
    app.owner().ask("Hello").await.refused(502, "model_failed");
    app.owner().apply([book("Walden")]).await;
}

#[tokio::test]
async fn the_stream_names_each_stage_and_ends_with_the_reply_or_the_error() {
    let app = App::with(&[("LLM", "ollama")]).await;
    let ask = async || {
        app.owner()
            .events("ai/chat/stream", json!({"messages": [{"role": "user", "content": "How many books?"}]}))
            .await
    };
    app.model.will([Script::Write("SELECT COUNT(*) FROM boat_trip"), Script::Write("SELECT COUNT(*) FROM book")]);
    let events = ask().await;
    let names: Vec<&str> = events.iter().map(|(name, data)| data["stage"].as_str().unwrap_or(name)).collect();
    assert_eq!(
        names,
        [
            "waiting",
            "understanding",
            "retrieving",
            "writing",
            "checking",
            "correcting",
            "checking",
            "comparing",
            "checking",
            "wording",
            "reply"
        ]
    );
    assert!(events.last().unwrap().1["message"].as_str().unwrap().contains("10"));
    app.model.will([Script::Raw(400, String::new())]);
    assert_eq!(ask().await.pop().unwrap().1["statusCode"], 502);
}

#[tokio::test]
async fn the_queue_is_bounded_and_a_client_that_leaves_frees_the_model() {
    let app = App::with(&[("LLM_CONCURRENCY", "1")]).await;
    app.model.will([Script::Hang]);
    let mut asking = tokio::task::JoinSet::new();
    for owner in vec![app.owner(); 18] {
        asking.spawn(async move { owner.ask("Hello").await });
    }
    asking.join_next().await.unwrap().unwrap().refused(503, "model_busy");
    eventually("one turn has the model", async || app.model.hanging() == 1).await;
    app.owner().apply([book("Walden")]).await;
    asking.shutdown().await;
    app.model.will([Script::say("Hello")]);
    eventually("the model is free", async || app.model.hanging() == 0).await;
    app.owner().ask("Hello").await.ok();
}
