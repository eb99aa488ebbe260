//! From a question to SQL, and the semantic layer.

use crate::harness::Script::{Call, Write};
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
async fn a_follow_up_is_asked_with_what_came_before_and_the_reply_says_how_it_was_got() {
    let app = App::with(&[("LLM", "ollama")]).await;
    app.model.will([Write("SELECT price FROM book WHERE name = 'Small Tides'")]);
    let answer =
        question(&app.owner(), &["Set the price of Small Tides to 14,50", "Done.", "What is its price now?"]).await;
    assert_eq!(answer["message"], "Price: 20\n\nHow I got it:\n- Tables: book\n- Filters: title = \"Small Tides\"");
    assert!(
        app.model.requests()[0]
            .to_string()
            .contains("Earlier: Set the price of Small Tides to 14.50\\nReply: Done.\\nNow: What is its price now?")
    );
    assert_eq!(answer["chart"]["kind"], "figure");
}

#[tokio::test]
async fn a_question_about_the_schema_is_answered_from_the_definitions() {
    let app = App::with(&[("LLM", "ollama")]).await;
    for (script, told) in [
        (Script::Describe("invoice"), "The properties of invoice:"),
        (Script::Describe("all tables"), "folder, invoice, invoice row"),
        (Write("PRAGMA table_info(invoice)"), "The properties of invoice:"),
        (Write("SELECT name FROM pragma_table_info(books)"), "status (string, available / lent / lost)"),
        (Write("SELECT * FROM information_schema.columns WHERE table_name = 'invoice'"), "The properties of invoice:"),
        (Write("SELECT name FROM sqlite_master WHERE type='table'"), "folder, invoice, invoice row"),
    ] {
        app.model.will([script]);
        let answer = question(&app.owner(), &["What do we keep?"]).await;
        assert!(answer["message"].as_str().unwrap().contains(told), "{answer}");
    }
    app.model.will([Write("SELECT * FROM invoice")]);
    app.model.thinks(&["the list of fields"]);
    assert!(
        question(&app.owner(), &["What has an invoice?"]).await["message"]
            .as_str()
            .unwrap()
            .starts_with("The properties of invoice:")
    );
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
    owner
        .post("admin/semantics", json!({"kind": "term", "name": "classic", "type": "book", "condition": "year < 2000"}))
        .await
        .ok();
    app.model.will([Write("SELECT COUNT(*) FROM book WHERE dear OR classic")]);
    assert_eq!(question(&owner, &["How many books are pricey or classic?"]).await["rows"], json!([[6]]));
    app.model.will([Script::ByMessage(vec![
        ("stock", Write("SELECT SUM(stock_value) FROM book")),
        ("", Write("SELECT COUNT(*) FROM book b WHERE b.dear = 1")),
    ])]);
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
    assert_eq!(question(&viewer, &["what is the ANSWER"]).await["rows"], json!([[42]]));
    assert_ne!(question(&viewer, &["What is never the answer?"]).await["rows"], json!([[42]]));

    let other = app.other_database().await;
    assert_eq!(other.get("/api/other/admin/semantics").await.ok()["entries"], json!([]));
    other.delete(&format!("/api/other/{path}")).await.refused(404, "not found");
    owner.put(&path, json!({"kind": "term", "name": "dear", "type": "book", "condition": "0"})).await.ok();
    assert_eq!(question(&owner, &["How many dear books?"]).await["rows"], json!([[0]]));
    owner.delete(&path).await.ok();
    assert_eq!(owner.get("admin/semantics").await.ok()["entries"].as_array().unwrap().len(), 3);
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

#[tokio::test]
async fn a_word_has_one_meaning() {
    let app = App::start().await;
    let (owner, mut rival) = (app.owner(), dear());
    let saved = owner.post("admin/semantics", dear()).await.ok();
    owner.put(&format!("admin/semantics/{}", saved["_id"].as_str().unwrap()), dear()).await.ok();
    (rival["name"], rival["synonyms"]) = (json!("costly"), json!(["Pricey"]));
    owner.post("admin/semantics", rival).await.refused(409, "already means");
}
