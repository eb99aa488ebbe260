//! Several servers on one replica set, and servers that stop.

use std::time::Duration;

use bson::doc;
use futures_util::future::join_all;

use crate::harness::*;

#[tokio::test]
async fn of_concurrent_writers_on_two_servers_one_wins() {
    let app = App::start().await;
    let second = app.another_server().await;
    let clients = [app.owner(), app.owner().at(&second.url)];
    let race = async |count: usize, mut operation: Json| {
        app.data.fill_in(&mut operation).await;
        let replies =
            join_all(clients.iter().cycle().take(count).map(|client| client.execute([operation.clone()]))).await;
        assert!(replies.iter().all(|reply| reply.status == 200), "{replies:?}");
        replies.iter().filter(|reply| reply.body.get("error").is_none()).count()
    };
    assert_eq!(race(20, op("create_entity_type", json!({"name": "shelf", "label": "Shelf"}))).await, 1);
    assert_eq!(race(10, replace("Small Tides", "price", 5)).await, 1);
    assert_eq!(app.data.values("Small Tides", "price").await, ["5"]);
    assert_eq!(race(10, create("invoice", None, json!({}))).await, 10);
    let numbers = app.data.collection("property").distinct("number", doc! {"type": "invoice_no"}).await.unwrap();
    assert_eq!(numbers.len(), 13);

    let proposed = app.owner().plan([book("Walden")]).await.remove(0);
    assert_eq!(race(10, proposed).await, 10);
    assert_eq!(app.data.named("Walden").await, 1);
    app.data.assert_equals_a_rebuild("after the races").await;
}

#[tokio::test]
async fn no_server_keeps_what_another_has_changed() {
    let app = App::start().await;
    let second = app.another_server().await;
    let (here, there) = (app.client("editor"), app.owner().at(&second.url));
    here.execute([add("Small Tides", "pages", 90)]).await.failed(400, "no property `pages`");
    there
        .apply([op("add_property_definition", json!({"entityType": "book", "name": "pages", "type": "number"}))])
        .await;
    here.apply([add("Small Tides", "pages", 90)]).await;
    there.apply([grant("Library", "editor", "viewer")]).await;
    here.execute([replace("Small Tides", "pages", 91)]).await.failed(403, "editor");
}

fn dawdle() -> Json {
    op("misbehave", json!({"_id": "@Small Tides", "way": "dawdle"}))
}

#[tokio::test]
async fn a_server_killed_in_its_turn_leaves_nothing_and_another_takes_over() {
    let mut app = App::of("faulty-plugins", &[]).await;
    let second = app.another_server().await;
    app.owner().apply([book("Acknowledged")]).await;
    let request = app.owner().posting("ai/execute", json!({"operations": [book("Lost"), dawdle()]})).await;
    let doomed = tokio::spawn(request.send());
    let admin = app.data.database.client().database("admin");
    let holds_guard = async || {
        let pipeline = [doc! {"$currentOp": {}}, doc! {"$match": {"transaction.timeOpenMicros": {"$gt": 500_000}}}];
        admin.aggregate(pipeline).await.unwrap().advance().await.unwrap()
    };
    eventually("the server is in its turn", holds_guard).await;
    app.server.process.kill().await.unwrap();
    assert!(doomed.await.unwrap().is_err());

    // A writer gives up after 30 s, and MongoDB alone would hold the guard for 60.
    app.owner().at(&second.url).apply([book("Next")]).await;
    assert_eq!(
        (app.data.named("Acknowledged").await, app.data.count("property", doc! {"string": "Lost"}).await),
        (1, 0)
    );
}

#[tokio::test]
async fn a_slow_writer_is_not_taken_for_a_dead_one() {
    let app = App::of("faulty-plugins", &[]).await;
    let second = app.another_server().await;
    let (here, there) = (app.owner(), app.owner().at(&second.url));
    let waiting = async {
        tokio::time::sleep(Duration::from_millis(500)).await;
        there.apply([book("Next")]).await
    };
    tokio::join!(here.apply([dawdle()]), waiting);
    assert!(!second.log().contains("ending the transactions"));
}

#[tokio::test]
async fn an_interrupted_server_finishes_its_requests() {
    let mut app = App::start().await;
    app.model.will([Script::Slowly(Script::say("Hello").into())]);
    let owner = app.owner();
    let interrupt = async {
        eventually("the model is asked", async || !app.model.requests().is_empty()).await;
        app.server.interrupt();
    };
    assert_eq!(tokio::join!(owner.ask("Hi"), interrupt).0.ok()["message"], "Hello");
    assert!(app.server.process.wait().await.unwrap().success());
}

#[tokio::test]
async fn a_request_that_mongodb_refuses_fails_none_that_wait_with_it() {
    let app = App::start().await;
    app.data.validate("entity", doc! {"private.name.string": {"$ne": "Book 5"}}).await;
    let owner = app.owner();
    let replies = join_all((0..12).map(|number| owner.execute([book(&format!("Book {number}"))]))).await;
    let statuses: Vec<u16> = replies.iter().map(|reply| reply.status).collect();
    assert_eq!(statuses, (0..12).map(|number| if number == 5 { 503 } else { 200 }).collect::<Vec<_>>());
    assert_eq!(owner.count("name.string.regex=^Book [0-9]").await, 11);
}
