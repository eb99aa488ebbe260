//! Saved questions, and the dates that stay relative in them.

use jiff::{ToSpan, tz::TimeZone};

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

#[tokio::test]
async fn a_period_that_is_counted_from_today_stays_so_and_a_named_one_stays_fixed() {
    let app = App::with(&[("LLM", "ollama")]).await;
    let first = jiff::Timestamp::now().to_zoned_datetime(TimeZone::UTC).date().first_of_month() + 1.month();
    let last = first.last_of_month();
    for (name, day) in [("Small Tides", last), ("Lantern Street", last + 1.day())] {
        let values = json!({"book": format!("@{name}"), "borrower": "@Oskar Võõras"});
        let mut lending = create("lending", None, values);
        lending["params"]["properties"].as_array_mut().unwrap().push(json!({"type": "due", "date": day.to_string()}));
        app.owner().apply([lending]).await;
    }
    let written = format!("SELECT due FROM lending WHERE due BETWEEN '{first}' AND '{last}'");
    app.model.will([Script::Write(written.leak())]);
    for (question, unit, is_relative) in
        [("What is due next month?", "months", true), ("What is due in the month of the fair?", "none", false)]
    {
        app.model.thinks(&[unit]);
        let answer =
            app.owner().post("ai/query", json!({"messages": [{"role": "user", "content": question}]})).await.ok();
        let sql = answer["sql"].as_str().unwrap();
        assert_eq!(
            [sql.contains("'now', 'start of month'"), !sql.contains(&first.to_string())],
            [is_relative; 2],
            "{sql}"
        );
        assert_eq!(answer["rows"].as_array().unwrap().last(), Some(&json!([last.to_string()])));
    }
}
