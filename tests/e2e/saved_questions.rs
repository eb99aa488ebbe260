//! Saved questions.

use crate::harness::*;

#[tokio::test]
async fn a_question_is_its_saver_s_until_it_is_shared() {
    let app = App::start().await;
    let (owner, editor, viewer) = (app.owner(), app.client("editor"), app.client("viewer"));
    let question = |sql: &str, shared: bool| json!({"title": " Books ", "sql": sql, "shared": shared});
    editor.post("questions", question("DELETE FROM book", false)).await.refused(400, "read-only");
    editor.post("questions", json!({"title": " ", "sql": "SELECT 1"})).await.refused(400, "title");
    let saved = editor.post("questions", question("SELECT count(*) FROM book", false)).await.ok();
    let path = format!("questions/{}", saved["_id"].as_str().unwrap());
    assert_eq!((&saved["title"], &editor.get("questions").await.ok()["questions"]), (&json!("Books"), &json!([saved])));
    assert_eq!(owner.get("questions").await.ok()["questions"], json!([]));
    owner.delete(&path).await.refused(404, "not found");

    editor.put(&path, question("SELECT count(*) FROM book", true)).await.ok();
    assert_eq!(viewer.get("questions").await.ok()["questions"][0]["sql"], saved["sql"]);
    viewer.put(&path, question("SELECT 1", true)).await.refused(403, "administrators");
    owner.apply([define_type("salary")]).await;
    owner.post("questions", question("SELECT count(*) FROM salary", true)).await.ok();
    owner.delete(&path).await.ok();
    assert_eq!(editor.get("questions").await.ok()["questions"], json!([]));

    owner.apply([define_type("order")]).await;
    let sorted = owner.post("questions", question("SELECT name FROM book ORDER BY name", true)).await.ok();
    assert_eq!(editor.get("questions").await.ok()["questions"], json!([sorted]));
}
