//! Renaming, changing and removing a property, and merging. Each plugin's examples have the small cases.

use crate::changes::{ask, guided, operations};
use crate::harness::*;

#[tokio::test]
async fn each_reaches_every_entity_and_is_undone() {
    let app = App::start().await;
    let owner = app.owner();
    app.data.shelve(400, "Fiction").await;
    let before = app.data.live_values().await;
    let merge = op("merge_entities", json!({"_id": "@Science", "duplicates": ["@Fiction"]}));
    for (operation, sql, described) in [
        (and(on("rename_property", "book", "year"), "name", "printed"), "printed = 1500", "Values that follow: 410"),
        (
            and(on("change_property", "book", "year"), "kind", "string"),
            "typeof(year) = 'text' AND year = '1500'",
            "kind → string",
        ),
        (on("remove_property", "book", "year"), "name LIKE 'Vol %'", "Values that go: 410"),
        (
            merge,
            "name LIKE 'Vol %' AND _parent = (SELECT _id FROM folder WHERE name = 'Science')",
            "\"Fiction\" (≠ \"Science\")",
        ),
    ] {
        let planned = owner.plan([operation]).await;
        assert!(
            planned[0]["description"].as_str().unwrap().contains(described) && planned[0]["bulk"].is_object(),
            "{}",
            planned[0]["description"]
        );
        let execution = owner.apply(planned).await;
        app.data.drained().await;
        assert_eq!(owner.rows(&format!("SELECT count(*) FROM book WHERE {sql}")).await, json!([[400]]));
        owner.undo(&execution).await.ok();
        app.data.drained().await;
        assert!(app.data.live_values().await == before, "after {described}");
    }
}

#[tokio::test]
async fn a_removal_warns_of_saved_sql_and_a_rename_leaves_no_value_behind() {
    let app = App::start().await;
    let owner = app.owner();
    owner
        .post("admin/semantics", json!({"kind": "term", "name": "old", "type": "book", "condition": "year < 1900"}))
        .await
        .ok();
    owner.post("admin/apis", json!({"path": "years", "sql": "SELECT Year FROM book"})).await.ok();
    let query = and(
        define("lending", "sequel", "reference"),
        "referenceQuery",
        "_type.string=book&year.number.gt=1&sort=-year.number",
    );
    owner.apply([query]).await;
    let planned = owner.plan([on("remove_property", "book", "year")]).await;
    assert!(planned[0]["warnings"].to_string().contains(r#"the API \"years\", the term \"old\""#), "{}", planned[0]);
    let renamed = owner.apply([and(on("rename_property", "book", "year"), "name", "printed")]).await;
    assert_eq!(
        app.data.values("lending/sequel", "reference_query").await,
        ["_type.string=book&printed.number.gt=1&sort=-printed.number"]
    );

    // A later value would be hidden by the undo, and one that the caller cannot edit by the rename.
    let editor = app.client("editor");
    editor.apply([create("book", None, json!({"name": "Private notes", "printed": 2000}))]).await;
    owner.undo(&renamed).await.refused(409, "would be hidden");
    let refusal = owner
        .execute([and(on("rename_property", "book", "printed"), "name", "year")])
        .await
        .failed(403, "not an editor of all");
    assert!(!refusal.to_string().contains("Private notes"));
}

#[tokio::test]
async fn what_a_change_would_lose_is_refused_or_warned_of() {
    let app = App::start().await;
    let owner = app.owner();
    owner.apply([define("book", "phone", "string"), define("book", "seen", "string")]).await;
    owner.apply([add("Small Tides", "phone", "+3725551234"), add("Small Tides", "seen", "2027-03-15 14:30")]).await;
    for (entity_type, property, kind, said) in
        [("book", "phone", "number", "cannot become"), ("lending", "book", "string", "cannot become")]
    {
        owner.execute([and(on("change_property", entity_type, property), "kind", kind)]).await.failed(400, said);
    }
    let worth = and(define("folder", "worth", "number"), "formula", "_child.*.price SUM");
    owner.apply([define("lending", "price", "number"), worth]).await;
    let planned = owner.plan([and(on("rename_property", "lending", "price"), "name", "fee")]).await;
    assert!(planned[0]["warnings"][0]["message"].as_str().unwrap().contains("of any type"), "{}", planned[0]);
}

#[tokio::test]
async fn a_model_s_alter_table_becomes_these_operations_unless_one_entity_is_meant() {
    let app = guided().await;
    for (message, sql, name, more) in [
        (
            "Call the year printed",
            "ALTER TABLE book RENAME COLUMN year TO printed",
            "rename_property",
            json!({"name": "printed"}),
        ),
        ("Books need no year", "ALTER TABLE book DROP COLUMN year", "remove_property", json!({})),
        (
            "Books must have a year",
            "ALTER TABLE book ALTER COLUMN year SET NOT NULL",
            "change_property",
            json!({"mandatory": true}),
        ),
        (
            "Books must have a year",
            "ALTER TABLE book ADD year INTEGER NOT NULL",
            "change_property",
            json!({"mandatory": true}),
        ),
        ("Make the year text", "ALTER TABLE book MODIFY year TEXT", "change_property", json!({"kind": "string"})),
    ] {
        app.model.thinks(if more["kind"].is_null() { &["make it required"] } else { &["make it a text"] });
        let (reply, mut wanted) = (ask(&app, message, &[sql]).await, more);
        (wanted["type"], wanted["property"]) = (json!("book"), json!("year"));
        let proposed: Vec<Json> = operations(&reply).iter().map(|own| json!([own["op"], own["params"]])).collect();
        assert_eq!(proposed, [json!([name, wanted])], "{reply}");
    }
    let reply = ask(&app, "Drop the year of Small Tides", &["ALTER TABLE book DROP COLUMN year"]).await;
    assert!(operations(&reply).is_empty() && reply["message"].as_str().unwrap().contains("every entity"), "{reply}");

    app.model.thinks(&["make it optional"]);
    let reply = ask(&app, "Books need not have a name", &["ALTER TABLE book DROP COLUMN name"]).await;
    assert_eq!(operations(&reply)[0]["params"]["mandatory"], false, "{reply}");

    // The model has the two the wrong way round, and knows better when it is asked.
    app.model.thinks(&["Small Tides"]);
    let reply =
        ask(&app, "Lantern Street is the same as Small Tides", &["MERGE 'Small Tides' INTO 'Lantern Street'"]).await;
    let mut wanted = op("merge_entities", json!({"_id": "@Small Tides", "duplicates": ["@Lantern Street"]}));
    app.data.fill_in(&mut wanted).await;
    assert_eq!(operations(&reply)[0]["params"], wanted["params"], "{reply}");

    app.model.thinks(&["no"]);
    let unasked = "ALTER TABLE book ADD author TEXT CHECK (author IN ('Ann', 'Bo'))";
    assert!(operations(&ask(&app, "Books should have an author", &[unasked]).await).is_empty());
    let reply = ask(&app, "The author can only be Ann or Bo", &[unasked]).await;
    assert!(reply["message"].as_str().unwrap().contains("would no longer be allowed"), "{reply}");
}
