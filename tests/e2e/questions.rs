//! From a question to SQL, and the semantic layer.

use crate::harness::Script::Call;
use crate::harness::*;

async fn question(client: &Client, texts: &[&str]) -> Json {
    let messages: Json = texts
        .iter()
        .zip(["user", "assistant"].iter().cycle())
        .map(|(text, role)| json!({"role": role, "content": text}))
        .collect();
    client.post("ai/query", json!({"messages": messages})).await.ok()
}

fn dear() -> Json {
    json!({"kind": "term", "name": "dear", "synonyms": ["pricey"], "type": "book", "condition": "price > 30"})
}

#[tokio::test]
async fn a_typed_query_gives_what_its_sql_by_hand_gives() {
    let app = App::with(&[("LLM", "ollama")]).await;
    let owner = app.owner();
    app.model.will([Script::Choose("s")]);
    for (texts, sql) in [
        (
            &["Total of invoices per month in 2026"][..],
            "SELECT strftime('%Y-%m', issued), sum(total) FROM invoice WHERE issued LIKE '2026%' GROUP BY 1",
        ),
        (
            &["How many books are in each folder?"],
            "SELECT f.name, count(*) FROM book b JOIN folder f ON f._id = b._parent GROUP BY 1 ORDER BY 2 DESC, 1",
        ),
        (&["How many books?", "Ten.", "only those from before 2000"], "SELECT count(*) FROM book WHERE year < 2000"),
        (
            &["Which books have no lendings?"],
            "SELECT name FROM book WHERE _id NOT IN (SELECT book FROM lending WHERE book NOT NULL) ORDER BY 1",
        ),
    ] {
        let answer = question(&owner, texts).await;
        assert_eq!(answer["rows"], owner.rows(sql).await, "{answer}");
        assert_eq!(answer["rows"], owner.rows(answer["sql"].as_str().unwrap()).await);
        assert!(answer["chart"]["kind"].is_string() && answer["message"].is_string() && answer["rows"] != json!([]));
    }
    let types =
        json!({"entityType": "book", "name": "type", "type": "string", "list": true, "set": ["atlas", "novel"]});
    let atlas = json!({"_id": "@Small Tides", "properties": [{"type": "type", "string": "atlas"}]});
    owner.apply([op("add_property_definition", types), op("update_entity", atlas)]).await;
    assert_eq!(question(&owner, &["How many atlas books?"]).await["rows"], json!([[1]]));
    let unknown = question(&owner, &["How many books has Zebedee Quill borrowed?"]).await;
    assert!(unknown["rows"] == json!([]) && unknown["message"].as_str().unwrap().contains("Zebedee Quill"));
}

#[tokio::test]
async fn entries_are_checked_when_saved_and_run_with_the_askers_rights() {
    let app = App::with(&[("LLM", "ollama")]).await;
    let (owner, viewer) = (app.owner(), app.client("viewer"));
    viewer.post("admin/semantics", dear()).await.refused(403, "administrators");
    for (bad, reason) in [
        (json!({"kind": "term", "name": "x", "type": "book", "condition": "pirce > 1"}), "did you mean `price`"),
        (json!({"kind": "term", "name": "x", "type": "book", "condition": "1) OR (1"}), "syntax"),
        (json!({"kind": "metric", "name": "x", "type": "book", "expression": "price"}), "sum()"),
        (json!({"kind": "example", "question": "x", "sql": "DELETE FROM book"}), "read-only"),
    ] {
        owner.post("admin/semantics", bad).await.refused(400, reason);
    }
    let path = format!("admin/semantics/{}", owner.post("admin/semantics", dear()).await.ok()["_id"].as_str().unwrap());
    owner.post("admin/semantics", dear()).await.refused(409, "taken");
    owner
        .post(
            "admin/semantics",
            json!({"kind": "metric", "name": "stock value", "type": "book", "expression": "sum(price)"}),
        )
        .await
        .ok();
    owner
        .post("admin/semantics", json!({"kind": "example", "question": "What is the answer?", "sql": "SELECT 42"}))
        .await
        .ok();
    for client in [&owner, &viewer] {
        assert_eq!(
            question(client, &["How many Pricey books are there?"]).await["rows"],
            json!([[client.count("price.number.gt=30&_type.string=book").await]])
        );
        assert_eq!(
            question(client, &["What is our stock value?"]).await["rows"],
            client.rows("SELECT sum(price) FROM book").await
        );
    }
    assert_eq!(question(&viewer, &["what's the ANSWER"]).await["rows"], json!([[42]]));
    app.model.will([Script::Choose("select")]);
    assert_ne!(question(&viewer, &["What is never the answer?"]).await["rows"], json!([[42]]));

    let other = app.other_database().await;
    assert_eq!(other.get("/api/other/admin/semantics").await.ok()["entries"], json!([]));
    other.delete(&format!("/api/other/{path}")).await.refused(404, "not found");
    owner.put(&path, json!({"kind": "term", "name": "dear", "type": "book", "condition": "0"})).await.ok();
    assert_eq!(question(&owner, &["How many dear books?"]).await["rows"], json!([[0]]));
    owner.delete(&path).await.ok();
    assert_eq!(owner.get("admin/semantics").await.ok()["entries"].as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn a_model_that_writes_sql_gets_its_error_back_twice_at_most() {
    let app = App::start().await;
    let (owner, run) = (app.owner(), |sql: &str| Call("run_query", json!({"sql": sql})));
    owner.post("admin/semantics", dear()).await.ok();
    app.model.will([
        run("SELECT pirce FROM book"),
        Script::say("```sql\nSELECT count(*) FROM book\n```"),
        Script::say("Ten."),
    ]);
    let answer = question(&owner, &["How many pricey books?"]).await;
    assert_eq!(
        (&answer["rows"], &answer["message"], &answer["chart"]["kind"]),
        (&json!([[10]]), &json!("Ten."), &json!("figure"))
    );
    assert!(app.model.tool_results()[0]["error"].as_str().unwrap().contains("did you mean `price`"));
    let first = app.model.requests()[0].to_string();
    assert!(first.contains("price > 30") && !first.contains("update_entity"));

    app.model.will([run("DELETE FROM book")]);
    let answer = question(&owner, &["How many books?"]).await;
    assert!(answer["message"].as_str().unwrap().contains("read-only") && answer["rows"] == json!([]));
    assert_eq!(app.model.requests().len(), 3);
}
