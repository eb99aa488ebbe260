//! Nothing acts on a derived value that is waiting to be renewed.

use futures_util::future::join_all;

use crate::harness::*;

fn rename_type(old: &str, new: &str) -> Json {
    op("rename_type", json!({"type": old, "name": new}))
}

#[tokio::test]
async fn a_renamed_type_has_all_its_entities_at_once() {
    let app = App::start().await;
    let owner = app.owner();
    owner.import("type=part", parts(600)).await;
    let as_number = and(on("change_property", "component", "name"), "kind", "number");
    let both = json!({"operations": [rename_type("part", "component"), as_number], "atomic": true});
    owner.post("ai/execute", both).await.failed(400, "is not a number");

    let rename = and(on("rename_property", "component", "code"), "name", "serial");
    let planned = owner.plan([rename_type("part", "component"), rename]).await;
    assert!(planned[1]["description"].as_str().unwrap().contains("600"), "{}", planned[1]["description"]);
    owner.apply(planned).await;
    assert_eq!(owner.rows("SELECT count(serial) FROM component").await, json!([[600]]));

    let renamed = owner.apply([rename_type("component", "piece")]).await;
    assert_eq!(owner.rows("SELECT count(*) FROM piece").await, json!([[600]]));
    owner.undo(&renamed).await.ok();
    assert_eq!(owner.download("export/component").await.split(|&byte| byte == b'\n').count(), 602);
    assert_eq!(owner.import("type=component&key=name", "name,cost\np600,1\n").await["counts"]["changed"], 1);
}

#[tokio::test]
async fn a_role_that_is_on_its_way_counts_for_keys_and_for_edits() {
    let app = App::start().await;
    let (owner, editor) = (app.owner(), app.client("editor"));
    owner.import("type=part", parts(900)).await;
    let last = replace("p900", "cost", 0);
    owner.apply([role("part", "editor", "editor")]).await;
    let (_, imported) = tokio::join!(editor.apply([last]), editor.import("type=part&key=name", "name,code\np899,0\n"));
    assert_eq!((&imported["counts"]["new"], &imported["counts"]["changed"]), (&json!(0), &json!(1)));
}

#[tokio::test]
async fn the_last_seat_is_given_once_however_many_are_taken() {
    let app = App::start().await;
    let owner = app.owner();
    let course =
        and(define("booking", "course", "reference"), "referenceQuery", "_type.string=course&free.number.gte=0");
    let types = [define_type("course"), define_type("booking"), define("course", "name", "string")];
    let seats =
        [define("course", "seats", "number"), course, formula("course", "taken", "_referrer.booking._id COUNT")];
    owner.apply([&types[..], &seats, &[formula("course", "free", "seats taken SUBTRACT")]].concat()).await;
    owner.apply([create("course", None, json!({"name": "Rust", "seats": 300}))]).await;
    let booking = create("booking", None, json!({"course": "@Rust"}));
    let many =
        json!({"type": "booking", "entities": vec![json!({"properties": booking["params"]["properties"]}); 297]});
    owner.apply([op("create_each", many)]).await;

    let together = owner.post("ai/execute", json!({"operations": vec![booking.clone(); 25], "atomic": true})).await;
    assert_eq!(together.body["error"]["index"], 3, "{together:?}");
    let replies = join_all((0..25).map(|_| owner.execute([booking.clone()]))).await;
    assert_eq!(replies.iter().filter(|reply| reply.body["executionId"].is_string()).count(), 3, "{replies:?}");
    assert_eq!(owner.count("_type.string=booking").await, 300);
}

#[tokio::test]
async fn a_filter_sees_what_an_earlier_operation_has_led_to() {
    let app = App::start().await;
    let owner = app.owner();
    owner.import("type=part", parts(300)).await;
    let rate = [define_type("rate"), define("rate", "name", "string"), define("rate", "factor", "number")];
    owner
        .apply(
            [
                &rate[..],
                &[define("part", "rate", "reference"), create("rate", None, json!({"name": "Dollar", "factor": 1}))],
            ]
            .concat(),
        )
        .await;
    let set = |filter: Json, value: Json| {
        op("update_entities", json!({"type": "part", "filter": filter, "properties": [value]}))
    };
    let to_dollar = set(json!({"cost.number": {"gt": 0}}), json!({"type": "rate", "reference": "@Dollar"}));
    owner.apply([to_dollar, formula("part", "eur", "cost rate.rate.factor MULTIPLY")]).await;

    let dear = set(json!({"eur.number": {"gt": 100}}), json!({"type": "code", "number": 0}));
    owner.apply([replace("Dollar", "factor", 2), dear]).await;
    assert_eq!(owner.count("code.number=0").await, 250);

    let sql = "UPDATE rate SET factor = 4; UPDATE part SET code = -1 WHERE eur > 100";
    assert_eq!(owner.post("ai/plan", json!({"sql": sql})).await.ok()["changed"], json!([1, 275]));
}

#[tokio::test]
async fn a_read_says_when_it_may_be_behind() {
    let app = App::with(&[("BATCH_SIZE", "1")]).await;
    let owner = app.owner();
    owner.import("type=part", parts(400)).await;
    let says_so = async || {
        let response = owner.request(reqwest::Method::GET, "entity?limit=1").send().await.unwrap();
        (response.headers().contains_key("x-behind"), owner.sql("SELECT 1 FROM part").await.ok()["behind"] == true)
    };
    owner.apply([formula("part", "double", "cost 2 MULTIPLY")]).await;
    assert_eq!(says_so().await, (true, true));
    app.data.drained().await;
    assert_eq!(says_so().await, (false, false));
}

#[tokio::test]
async fn an_export_waits_for_the_values_that_are_on_their_way() {
    let app = App::start().await;
    let owner = app.owner();
    owner.import("type=part", parts(900)).await;
    owner.apply([formula("part", "double", "cost 2 MULTIPLY")]).await;
    let file = String::from_utf8(owner.download("export/part?props=double").await).unwrap();
    assert!(file.contains("\n1800,") && !file.contains("\n,"), "{file:.200}");
}

#[tokio::test]
async fn a_role_that_is_taken_from_many_is_hidden_at_once_and_holds_no_request() {
    let app = App::with(&[("BATCH_SIZE", "1")]).await;
    let (owner, viewer) = (app.owner(), app.client("viewer"));
    owner.import("type=part", parts(400)).await;
    owner.apply([role("part", "viewer", "viewer")]).await;
    app.data.drained().await;
    owner.apply([role("part", "viewer", "none")]).await;
    assert!(app.data.count("abiline_jobs", bson::doc! {}).await > 0);
    let read = viewer.get("entity?_type.string=part").await;
    assert!(read.body["count"] == 0 || read.body["code"] == "catching_up", "{}", read.body["count"]);
    app.data.drained().await;
    assert_eq!((viewer.count("_type.string=part").await, owner.count("_type.string=part").await), (0, 400));
}

#[tokio::test]
async fn check_finds_values_with_no_definition_and_brings_them_back() {
    let app = App::start().await;
    let owner = app.owner();
    assert!(app.run(&["check", "library", "--repair"]).await.0);
    let (before, shared) = (owner.rows("SELECT sum(price) FROM book").await, async || {
        app.client("outsider").count("price.number.gt=0&_type.string=book").await
    });
    owner.apply([delete("book/price")]).await;
    let (is_sound, said) = app.run(&["check", "library"]).await;
    assert!(!is_sound && said.contains("has no definition of `price`") && said.contains("as a number"), "{said}");
    assert!(app.run(&["check", "library", "--repair"]).await.0 && app.run(&["check", "library"]).await.0);
    // The outsider has a right to one book, and must not get the prices of those that are only shared.
    assert_eq!((owner.rows("SELECT sum(price) FROM book").await, shared().await), (before, 1));
}
