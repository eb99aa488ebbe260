//! Everything derived follows every change.

use bson::doc;

use crate::harness::*;

#[tokio::test]
async fn what_is_cheap_follows_in_the_same_transaction() {
    let app = App::start().await;
    let (owner, data) = (app.owner(), &app.data);
    owner.apply([delete("Damaged book"), replace("Handling", "quantity", 4)]).await;
    assert_eq!(data.values("Invoice 1002", "total_with_vat").await, ["11.22"]);
    owner.apply([replace("Oskar Võõras", "surname", "Oma")]).await;
    assert_eq!(data.values("Invoice 1002", "customer").await, ["Oskar Oma"]);
    assert_eq!(owner.names("q=mosses+oma").await, ["Mosses of the Baltic / Oskar Oma"]);
    owner.apply([formula("book", "with_vat", "price 1.20 MULTIPLY")]).await;
    assert_eq!(data.values("Small Tides", "with_vat").await, ["24"]);
    owner.apply([op("move_entity", json!({"_id": "@Small Tides", "parent": "@Finance"}))]).await;
    assert_eq!(data.values("Science", "book_count").await, ["2"]);
    assert_eq!(data.values("Small Tides", "_editor").await, ["Olivia Omanik"]);
    assert_eq!(data.count("abiline_jobs", doc! {}).await, 0);
}

#[tokio::test]
async fn a_formula_follows_as_a_job_where_children_of_any_type_are_many() {
    let app = App::start().await;
    app.owner().apply([formula("folder", "subfolders", "_child.folder._id COUNT")]).await;
    for (books, effects) in [(240, 1), (20, 0)] {
        app.data.shelve(books, "Science").await;
        let plan = app.owner().plan([create("folder", Some("Science"), json!({"name": "Annex"}))]).await;
        let shown = plan[0]["effects"].as_array().into_iter().flatten();
        assert_eq!(shown.filter(|effect| effect["name"] == "Science").count(), effects);
        app.owner().apply(plan).await;
    }
    app.data.drained().await;
    assert_eq!(app.data.values("Science", "subfolders").await, ["2"]);
}

#[tokio::test]
async fn a_large_change_is_a_job_that_outlives_its_server() {
    let mut app = App::start().await;
    app.data.shelve(700, "Science").await;
    assert_eq!(app.data.values("Science", "book_count").await, ["703"]);
    app.owner().apply([formula("book", "next_year", "year 1 SUM")]).await;
    app.server.process.kill().await.unwrap();
    let done = doc! {"private.next_year.number": 1501};
    assert!(app.data.count("entity", done.clone()).await < 700);

    let _servers = [app.another_server().await, app.another_server().await];
    app.data.drained().await;
    assert_eq!(app.data.count("entity", done).await, 700);
}

#[tokio::test]
async fn what_is_taken_away_is_hidden_before_the_answer() {
    let app = App::start().await;
    app.data.shelve(450, "Science").await;
    let (owner, viewer, outsider) = (app.owner(), app.client("viewer"), app.client("outsider"));
    assert_eq!(outsider.count("year.number=1500").await, 450);
    owner.apply([op("set_access", json!({"_id": "@book/year", "sharing": "private"}))]).await;
    assert_eq!((outsider.count("year.number=1500").await, viewer.count("year.number=1500").await), (0, 450));
    owner.apply([grant("Library", "viewer", "none")]).await;
    assert_eq!(viewer.count("year.number=1500").await, 0);

    assert_eq!(outsider.count("q=lantern").await, 1);
    owner.apply([grant("Lantern Street", "outsider", "noaccess")]).await;
    assert_eq!(outsider.count("q=lantern").await, 0);
}

#[tokio::test]
async fn two_entities_that_read_each_other_come_to_rest() {
    let app = App::start().await;
    let sequel = op("add_property_definition", json!({"entityType": "book", "name": "sequel", "type": "reference"}));
    app.owner().apply([sequel, formula("book", "rank", "sequel.book.rank 1 SUM")]).await;
    app.owner().apply([add("Small Tides", "sequel", "@Lantern Street")]).await;
    assert_eq!(app.data.values("Small Tides", "rank").await, ["2"]);
    let closing = app.owner().apply([add("Lantern Street", "sequel", "@Small Tides")]).await;
    app.data.drained().await;
    app.owner().undo(&closing).await.ok();
    assert_eq!(app.data.values("Small Tides", "rank").await, ["2"]);
}

#[tokio::test]
async fn a_field_that_is_not_defined_yet_is_a_warning() {
    let app = App::start().await;
    let reply = app.owner().execute([formula("book", "sheets", "pages 2 DIVIDE")]).await.ok();
    assert_eq!(reply["results"][0]["warnings"][0]["code"], "unknown_field");
    let pages = op("add_property_definition", json!({"entityType": "book", "name": "pages", "type": "number"}));
    app.owner().apply([pages, add("Small Tides", "pages", 90)]).await;
    assert_eq!(app.data.values("Small Tides", "sheets").await, ["45"]);
}
