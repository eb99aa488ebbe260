//! The contract of `/ai/execute`.

use bson::doc;
use reqwest::Method;

use crate::harness::*;

#[tokio::test]
async fn the_five_operations_chain_by_temp_id() {
    let app = App::start().await;
    let labels = json!([{"string": "Shelf", "language": "en"}, {"string": "Riiul", "language": "et"}]);
    let operations = [
        json!({"op": "create_entity_type", "params": {"name": "shelf", "label": labels}, "unknown": 1}),
        op("add_property_definition", json!({"entityType": "$1", "name": "name", "type": "string", "list": true})),
        op("create_entity", json!({"type": "$1", "properties": [{"type": "name", "string": "Top"}]})),
        op("update_entity", json!({"_id": "$3", "properties": [{"type": "name", "string": "$1"}]})),
        op("delete_property", json!({"_id": "@Lantern Street.note"})),
    ];
    let results = app.owner().execute(operations).await.ok()["results"].take();
    assert_eq!(results[0], json!({"tempId": "$1", "_id": app.data.id("shelf").await, "op": "create_entity_type"}));
    assert_eq!(results[3]["_id"], app.data.id("Top").await);
    assert_eq!(results[4], json!({"tempId": "$5", "op": "delete_property"}));
    assert_eq!(app.data.values("Top", "name").await, ["Top", "$1"]);
    assert_eq!(app.data.values("Top", "_owner").await, ["Olivia Omanik"]);
    let removed = app.data.find("property", doc! {"string": "signed copy"}).await;
    assert_eq!(removed[0]["deleted"]["by"]["$oid"], person("owner"));
}

#[tokio::test]
async fn the_first_failure_stops_the_run_and_leaves_nothing_of_itself() {
    let app = App::start().await;
    let half_valid = create("book", None, json!({"name": "Second", "year": "soon"}));
    let operations = [book("First"), half_valid, book("Third")];
    let before = app.data.state().await;
    let all_or_nothing = app.owner().post("ai/execute", json!({"operations": operations, "atomic": true})).await;
    assert_eq!(all_or_nothing.failed(400, "`year` takes a number")["results"], json!([]));
    assert_eq!(app.data.state().await, before);

    let reply = app.owner().execute(operations).await.failed(400, "`year` takes a number");
    assert_eq!((reply["results"].as_array().unwrap().len(), &reply["error"]["index"]), (1, &json!(1)));
    assert_eq!(app.data.named("First").await, 1);
    assert_eq!(app.data.count("property", doc! {"string": {"$in": ["Second", "Third"]}}).await, 0);
}

#[tokio::test]
async fn a_fault_in_the_array_is_400_and_nothing_is_written() {
    let app = App::start().await;
    let before = app.data.state().await;
    let update = |id: &str, value: Json| op("update_entity", json!({"_id": id, "properties": [value]}));
    let note = json!({"type": "note", "string": "x"});
    for (faulty, pointer, text) in [
        (op("create_entiti", json!({})), "/op", "did you mean `create_entity`?"),
        (op("create_entity_type", json!({"name": "a", "label": "A", "lable": 1})), "/params/lable", "`label`?"),
        (op("create_entity_type", json!({"name": "Big Name", "label": "A"})), "/params/name", "lower-case"),
        (op("create_entity_type", json!({"name": "a", "label": "ä".repeat(1001)})), "/params/label", "1000"),
        (update("$3", note.clone()), "/params/_id", "not the tempId of an earlier"),
        (update("$1", note.clone()), "/params/_id", "yields no entity"),
        (update("@Small Tides", json!({"type": "year", "number": 1, "string": "1"})), "/params/properties/0", "one of"),
        (json!({"op": "delete_entity", "tempId": "$1", "params": {"_id": "@Small Tides"}}), "/tempId", "twice"),
    ] {
        let valid = op("delete_property", json!({"_id": "@Lantern Street.note"}));
        let problem = app.owner().execute([valid, faulty]).await.refused(400, text)["problems"][0].take();
        assert_eq!((&problem["index"], &problem["pointer"]), (&json!(1), &json!(format!("/operations/1{pointer}"))));
    }
    for count in [0, 26] {
        app.owner().execute(vec![book("Walden"); count]).await.refused(400, "1 to 25");
    }
    assert_eq!(app.data.state().await, before);
    app.owner().execute(vec![book("Walden"); 25]).await.ok();
}

#[tokio::test]
async fn a_malformed_body_gets_a_4xx_in_the_one_shape() {
    let app = App::start().await;
    let before = app.data.state().await;
    for route in ["ai/execute", "ai/plan", "ai/chat"] {
        let send = |kind: &str, body: Vec<u8>| {
            Reply::of(app.owner().request(Method::POST, route).header("content-type", kind).body(body))
        };
        for body in [&b""[..], b"{\"operations\": [", b"\"\xff\xfe\"", "[".repeat(100_000).as_bytes()] {
            send("application/json", body.to_vec()).await.refused(400, "malformed_json");
        }
        for body in ["null", "[]", "{}", r#"{"operations": 1, "messages": 1}"#] {
            send("Application/JSON; charset=utf-8", body.into()).await.refused(400, "invalid");
        }
        send("text/plain", b"{}".to_vec()).await.refused(415, "wrong_content_type");
        send("application/json", vec![b' '; (16 << 20) + 1]).await.refused(413, "body_too_large");
    }
    app.owner().get("ai/execute").await.refused(405, "wrong_method");
    app.owner().get("/nothing").await.refused(404, "no_route");
    assert_eq!(app.data.state().await, before);
}

#[tokio::test]
async fn what_entu_accepts_and_should_not_is_refused() {
    let app = App::start().await;
    app.owner().apply([grant("book", "outsider", "expander")]).await;
    let before = app.data.state().await;
    let lend = |book: &str| create("lending", None, json!({"book": book, "borrower": "@Eero Toimetaja"}));
    let invoice =
        |day| op("create_entity", json!({"type": "invoice", "properties": [{"type": "issued", "date": day}]}));
    let defaulted = json!({"entityType": "book", "name": "pages", "type": "number", "default": "many"});
    let dangling = json!({"_id": "@Invoice 1003", "properties": [{"type": "customer", "reference": "0".repeat(24), "valueId": "@Invoice 1003.customer"}]});
    for (role, operation, status, text) in [
        ("owner", replace("Small Tides", "year", "1999"), 400, "`year` takes a number"),
        ("owner", add("Small Tides", "yaer", 1999), 400, "no property `yaer`; did you mean `year`?"),
        ("owner", create("book", None, json!({"year": 1999})), 400, "`name` is mandatory"),
        ("owner", replace("Small Tides", "status", "burnt"), 400, "use one of available, lent, lost"),
        ("owner", add("Small Tides", "year", 1999), 400, "`year` already has a value; pass valueId"),
        ("owner", add("Small Tides", "isbn", "1"), 400, "read-only"),
        ("owner", add("Small Tides", "lending_count", 1), 400, "formula"),
        ("owner", create("invoice", None, json!({"invoice_no": "INV-1"})), 400, "counter"),
        ("owner", op("update_entity", dangling), 400, "not found"),
        ("owner", lend("@Fiction"), 400, "_type.string=book"),
        ("viewer", lend("@Atlas of Lost Islands"), 400, "not found"),
        ("owner", invoice("2026-02-30"), 400, "not a real date"),
        ("owner", invoice("Book 7"), 400, "not a date"),
        ("owner", invoice("03/04/2026"), 400, "could be 2026-04-03 or 2026-03-04"),
        ("owner", op("add_property_definition", defaulted), 400, "`many` is not a number"),
        ("owner", create("entity", None, json!({"name": "book"})), 400, "is taken"),
        ("outsider", formula("book", "spy", "_referrer.lending.borrower"), 403, "administrator"),
        ("outsider", formula("book", "spy", "price 0 SUM"), 403, "shared more widely"),
        ("owner", add("library", "billing_tokens_limit", 1e9), 403, "system property"),
        ("owner", formula("book", "twice", "price * 2"), 400, "`*` at character 7"),
        ("owner", formula("book", "itself", "itself 1 SUM"), 400, "its own result"),
        ("owner", formula("book", "deep", &"1 ".repeat(200)), 400, "100"),
        ("owner", formula("menu", "more", "1"), 403, "system"),
        ("viewer", replace("Small Tides", "price", 1), 403, "editor"),
        ("viewer", replace("Atlas of Lost Islands", "price", 1), 404, "not found"),
    ] {
        app.client(role).execute([operation]).await.failed(status, text);
    }
    assert_eq!(app.data.state().await, before);
}

#[tokio::test]
async fn old_data_that_breaks_a_rule_can_still_be_edited() {
    let app = App::start().await;
    let bookless = doc! {"private._type.string": "lending", "private.book": {"$exists": false}};
    let lending = app.data.find("entity", bookless).await[0]["_id"]["$oid"].as_str().unwrap().to_owned();
    app.owner().apply([replace(&lending, "returned", true)]).await;
    assert_eq!(app.data.values(&lending, "returned").await, ["true"]);
}

#[tokio::test]
async fn a_new_entity_gets_defaults_a_counter_and_its_parents_sharing() {
    let app = App::start().await;
    let lending = create("lending", None, json!({"book": "@Small Tides", "borrower": "@Oskar Võõras"}));
    app.owner()
        .apply([create("invoice", None, json!({})), create("invoice", None, json!({})), lending, book("Walden")])
        .await;
    assert_eq!(app.data.values("Invoice 1005", "invoice_no").await, ["INV-1005"]);
    let due = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(14 * 24);
    assert_eq!(
        app.data.values("Small Tides / Oskar Võõras", "due").await,
        [format!("{:.10}T00:00:00Z", due.to_string())]
    );
    assert_eq!(app.data.values("Walden", "status").await, ["available"]);
    assert_eq!(app.client("outsider").names("q=WALD").await, ["Walden"]);
}
