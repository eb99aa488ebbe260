//! Diffs, approval and once-only execution.

use bson::doc;

use crate::harness::*;

#[tokio::test]
async fn a_plan_shows_the_exact_change_and_writes_nothing() {
    let app = App::start().await;
    let before = app.data.state().await;
    let mut priced = replace("Handling", "price", 2);
    priced["description"] = "Nothing much".into();
    let planned = app.owner().plan([priced, replace("Invoice 1002", "customer", "@Eero Toimetaja")]).await;
    let change = json!({
        "entity": app.data.id("Handling").await, "name": "Handling", "action": "update",
        "property": "price", "before": [{"number": 1.25}], "after": [{"number": 2}]
    });
    assert_eq!(planned[0]["changes"], json!([change]));
    assert_eq!(planned[0]["description"], "Update \"Handling\": price 2");
    let effects = planned[0]["effects"].as_array().unwrap();
    let total =
        effects.iter().find(|effect| effect["name"] == "Invoice 1002" && effect["property"] == "total").unwrap();
    assert_eq!(json!([total["before"], total["after"]]), json!([[{"number": 51.7}], [{"number": 53.2}]]));
    assert_eq!(planned[1]["changes"][0]["before"][0]["string"], "Oskar Võõras");

    let failing =
        app.owner().post("ai/plan", json!({"operations": [book("Walden"), add("Handling", "price", 1)]})).await;
    assert_eq!(failing.failed(400, "already has a value")["operations"].as_array().unwrap().len(), 1);
    assert_eq!(app.data.state().await, before);
}

#[tokio::test]
async fn a_diff_shows_nothing_that_the_caller_cannot_see() {
    let app = App::start().await;
    app.owner()
        .apply([grant("Handling", "outsider", "editor"), grant("Mosses of the Baltic", "outsider", "owner")])
        .await;
    let planned =
        app.client("outsider").plan([replace("Handling", "quantity", 9), delete("Mosses of the Baltic")]).await;
    let shown = json!(planned).to_string();
    assert!(shown.contains("11.25") && shown.contains("waterdamaged spine"), "{shown}");
    let lending = app.data.id("Mosses of the Baltic / Oskar Võõras").await;
    assert!(!shown.contains("51.7") && !shown.contains(&lending) && !shown.contains("lose a reference"), "{shown}");
}

#[tokio::test]
async fn an_operation_that_would_now_do_something_else_is_409() {
    let app = App::start().await;
    let (owner, editor) = (app.owner(), app.client("editor"));
    for (operation, meanwhile, text) in [
        (replace("Small Tides", "price", 22), replace("Small Tides", "price", 21), "replaced or removed"),
        (add("Small Tides", "note", "mine"), add("Small Tides", "note", "theirs"), "`note` of \"Small Tides\""),
        (delete("Village Psalter"), add("Village Psalter", "note", "found"), "`note` of \"Village Psalter\""),
        (add("The Last Ferry North", "author", "Anon"), delete("The Last Ferry North"), "not found"),
    ] {
        let planned = owner.plan([operation]).await;
        editor.apply([meanwhile]).await;
        let before = app.data.state().await;
        owner.execute(planned).await.failed(409, text);
        assert_eq!(app.data.state().await, before);
    }

    let lending = create("lending", None, json!({"book": "@Small Tides", "borrower": "@Oskar Võõras"}));
    let invoice = create("invoice", None, json!({}));
    let row = json!({"type": "invoice_row", "parent": "$2", "properties": [{"type": "name", "string": "Fee"}]});
    let planned =
        owner.plan([lending, invoice.clone(), op("create_entity", row), replace("Small Tides", "year", 2023)]).await;
    owner.apply([invoice, replace("Small Tides", "price", 30), replace("Oskar Võõras", "surname", "Oma")]).await;
    owner.apply(planned).await;
    assert_eq!(app.data.values("Fee", "_parent").await, ["Invoice 1005"]);
}

#[tokio::test]
async fn a_bulk_change_shows_a_sample_and_is_held_to_the_whole() {
    let app = App::start().await;
    app.data.shelve(1001, "Science").await;
    let owner = app.owner();
    let params = json!({"type": "book", "filter": {"year.number": {"lt": 1600}}, "properties": [{"type": "status", "string": "lost"}]});
    let lose = op("update_entities", params);
    // The first is a long change, and the second fits one transaction.
    for count in [1001, 1000] {
        let planned = owner.plan([lose.clone()]).await;
        assert_eq!(
            (planned[0]["changes"].as_array().unwrap().len(), &planned[0]["bulk"]["count"]),
            (10, &json!(count))
        );
        let meanwhile = owner.apply([add("Vol 900", "status", "lent")]).await;
        owner.execute(planned.clone()).await.failed(409, "outside the sample");
        owner.undo(&meanwhile).await.ok();
        let execution = owner.apply(planned).await;
        assert_eq!(owner.count("status.string=lost").await, count);
        owner.undo(&execution).await.ok();
        assert_eq!(owner.count("status.string=lost").await, 0);
        owner.apply([delete(&format!("Vol {count}"))]).await;
    }
}

#[tokio::test]
async fn a_repeat_returns_the_first_results_and_carries_on_after_a_failure() {
    let app = App::start().await;
    let (owner, editor) = (app.owner(), app.client("editor"));
    let note = op("update_entity", json!({"_id": "$1", "properties": [{"type": "note", "string": "new"}]}));
    let planned = editor.plan([book("Walden"), replace("Small Tides", "price", 1), note]).await;
    let denial = owner.apply([grant("Small Tides", "editor", "noaccess")]).await;
    let partial = editor.execute(planned.clone()).await.failed(409, "no longer what was approved");
    owner.undo(&denial).await.ok();
    let whole = editor.execute(planned.clone()).await.ok();
    assert_eq!(whole["results"][0], partial["results"][0]);
    assert_eq!(app.data.values("Walden", "note").await, ["new"]);

    let before = app.data.state().await;
    assert_eq!(editor.execute(planned.clone()).await.ok(), whole);
    let mut altered = planned;
    altered[0]["params"]["properties"][0]["string"] = "Walden Two".into();
    editor.execute(altered).await.refused(409, "proposalId");
    assert_eq!(app.data.state().await, before);
}

#[tokio::test]
async fn an_idempotency_key_is_for_one_user_one_content_and_thirty_days() {
    let app = App::start().await;
    let send = async |role: &str, name: &str| {
        let request = app.client(role).posting("ai/execute", json!({"operations": [book(name)]})).await;
        Reply::of(request.header("Idempotency-Key", "one")).await
    };
    assert_eq!(send("owner", "Walden").await.ok(), send("owner", "Walden").await.ok());
    send("owner", "Emma").await.refused(409, "Idempotency-Key");
    send("editor", "Walden").await.ok();
    assert_eq!((app.data.named("Walden").await, app.data.named("Emma").await), (2, 0));

    let long_ago = bson::DateTime::from_millis(bson::DateTime::now().timestamp_millis() - 31 * 86_400_000);
    app.data.collection("abiline_executions").update_many(doc! {}, doc! {"$set": {"at": long_ago}}).await.unwrap();
    send("owner", "Emma").await.ok();
}
