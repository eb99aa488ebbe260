use crate::harness::*;

#[tokio::test]
async fn executions_are_listed_and_undone_in_reverse_order() {
    let app = App::start().await;
    let (owner, before) = (app.owner(), app.data.live_values().await);
    let mut executions = vec![owner.apply([book("Walden"), replace("Small Tides", "price", 21)]).await];
    executions.push(owner.apply([replace("Small Tides", "price", 22), add("Walden", "note", "new")]).await);
    executions.push(owner.apply([delete("The Salt Orchard"), delete("Walden")]).await);
    assert_eq!(owner.count("_type.string=lending&book.reference.exists=false").await, 3);

    let listed = owner.get("ai/executions").await.ok()["executions"].take();
    assert_eq!(
        (&listed[2]["_id"], &listed[1]["operations"][1]["op"]),
        (&json!(executions[0]), &json!("update_entity"))
    );
    assert_eq!(app.client("editor").get("ai/executions").await.ok()["executions"], json!([]));
    app.client("editor").undo(&executions[2]).await.refused(404, "not found");

    for execution in executions.iter().rev() {
        owner.undo(execution).await.ok();
    }
    assert_eq!(app.data.live_values().await, before);
    owner.undo(&executions[0]).await.refused(409, "undone already");
    let history = owner.get(&format!("entity/{}/history", app.data.id("Small Tides").await)).await.ok();
    let prices = history["changes"].as_array().unwrap().iter().filter(|change| change["type"] == "price");
    assert_eq!(prices.map(|change| change["new"]["number"].clone()).collect::<Json>(), json!([20, 21, 22, 21, 20]));
}

#[tokio::test]
async fn an_undo_that_would_lose_later_work_is_refused_with_the_reason() {
    let app = App::start().await;
    let (owner, editor) = (app.owner(), app.client("editor"));
    let pages = op("add_property_definition", json!({"entityType": "book", "name": "pages", "type": "number"}));
    let lend = create("lending", None, json!({"book": "@Emma", "borrower": "@Oskar Võõras"}));
    for (first, later, reason) in [
        (replace("Small Tides", "price", 1), replace("Small Tides", "price", 2), "`price` of \"Small Tides\""),
        (book("Walden"), add("Walden", "note", "read"), "`note` of \"Walden\""),
        (book("Emma"), lend, "refer to \"Emma\""),
        (pages, add("Small Tides", "pages", 90), "have values for `pages`"),
    ] {
        let execution = owner.apply([first]).await;
        editor.apply([later]).await;
        let before = app.data.state().await;
        owner.undo(&execution).await.refused(409, reason);
        assert_eq!(app.data.state().await, before);
    }
}

#[tokio::test]
async fn an_undo_needs_the_rights_of_now_and_spares_unrelated_work() {
    let app = App::start().await;
    let (owner, editor) = (app.owner(), app.client("editor"));
    let execution = editor.apply([replace("Small Tides", "price", 1)]).await;
    owner.apply([replace("Small Tides", "year", 2000)]).await;
    let demotion = owner.apply([grant("Library", "editor", "viewer")]).await;
    editor.undo(&execution).await.refused(403, "editor");
    owner.undo(&demotion).await.ok();
    assert_eq!(editor.undo(&execution).await.ok()["changes"][0]["after"], json!([{"number": 20}]));
    assert_eq!(app.data.values("Small Tides", "year").await, ["2000"]);
}
