//! How sure an answer is, how it is worded, and what is learnt from "Right" and "Wrong".

use crate::harness::Script::{Unsure, Write};
use crate::harness::*;

const COUNT: &str = "SELECT COUNT(*) FROM book";
const LENT: &str = "SELECT COUNT(*) FROM book WHERE status = 'lent'";

async fn guided() -> App {
    App::with(&[("LLM", "ollama")]).await
}

async fn answer(client: &Client, question: &str) -> Json {
    client.post("ai/query", json!({"messages": [{"role": "user", "content": question}]})).await.ok()
}

fn message(answer: &Json) -> &str {
    answer["message"].as_str().unwrap()
}

#[tokio::test]
async fn a_doubtful_statement_is_held_against_a_second_one_and_the_log_counts_the_outcome() {
    let app = guided().await;
    let owner = app.owner();
    for (script, confidence, requests) in [
        (vec![Write(COUNT)], "high", 1),
        (vec![Unsure(COUNT), Write("SELECT COUNT(id), 7 FROM book")], "high", 2),
        (vec![Unsure(COUNT), Write("SELECT nothing")], "low", 2),
    ] {
        app.model.will(script);
        let answer = answer(&owner, "How many books?").await;
        assert_eq!(
            (&answer["confidence"], &answer["rows"], app.model.requests().len()),
            (&json!(confidence), &json!([[10]]), requests)
        );
        assert_eq!(message(&answer).starts_with("I am not sure"), confidence == "low");
    }

    app.model.will([Unsure(COUNT), Write(LENT)]);
    let two = answer(&owner, "How many books are there, out?").await;
    assert_eq!(
        (&two["confidence"], &two["rows"], &two["alternative"]["rows"]),
        (&json!("low"), &json!([[10]]), &json!([[1]]))
    );
    assert!(
        message(&two).starts_with("I can read that in two ways")
            && message(&two).contains("Filters: status = \"lent\"")
    );

    assert_eq!(owner.get("admin/report").await.ok()["answers"], json!({"high": 2, "low": 2, "right": 0, "wrong": 0}));
    let unsure = owner.get("admin/logs?confidence=low").await.ok();
    assert_eq!((&unsure["count"], &unsure["logs"][1]["success"]), (&json!(2), &json!(true)));
}

#[tokio::test]
async fn the_model_s_sentence_is_kept_only_if_the_result_bears_it_out() {
    let app = guided().await;
    app.model.will([Write(LENT.replace("COUNT(*)", "name, year").leak())]);
    let how = "How I got it:\n- Tables: book\n- Filters: status = \"lent\"";
    let row = app.owner().rows("SELECT name, year FROM book WHERE status = 'lent'").await[0].take();
    let (name, year) = (row[0].as_str().unwrap(), &row[1]);
    let plain = format!("Name: {name}; year: {year}");
    for (sentence, reply) in [
        (format!("In prestito c'è {name}, del {year}."), format!("In prestito c'è {name}, del {year}.")),
        (format!("In prestito c'è {name}."), format!("In prestito c'è {name}.\n\n{plain}")),
        (format!("In prestito c'è {name}, del 1066."), plain.clone()),
        ("In prestito c'è Ulisse.".to_owned(), plain.clone()),
    ] {
        app.model.says(&sentence);
        assert_eq!(message(&answer(&app.owner(), "Quale libro è in prestito?").await), format!("{reply}\n\n{how}"));
    }
}

#[tokio::test]
async fn the_model_is_not_left_to_compare_two_figures() {
    let app = guided().await;
    app.model.says("Yes, it is.");
    for (sql, is_said) in [("SELECT 4, 7", false), ("SELECT 4 AS one, 7 AS other WHERE one < other", true)] {
        app.model.will([Write(sql)]);
        assert_eq!(message(&answer(&app.owner(), "Is it less?").await).starts_with("Yes"), is_said);
    }
}

#[tokio::test]
async fn a_conversation_gets_the_result_before_its_sentence_is_asked_for() {
    let app = guided().await;
    let owner = app.owner();
    app.model.will([Write(COUNT)]);
    app.model.says("We have 10.");
    let session = owner.converse().await;
    let events = owner.events(&format!("{session}/messages"), json!({"content": "How many books?"})).await;
    let places = |is_it: &dyn Fn(&str, &Json) -> bool| {
        Vec::from_iter((0..events.len()).filter(|&at| is_it(&events[at].0, &events[at].1)))
    };
    let (results, wording) = (places(&|name, _| name == "result"), places(&|_, data| data["stage"] == "wording"));
    assert!(results.len() == 1 && results[0] < wording[0], "{events:?}");
    let stored = owner.get(&session).await.ok()["messages"][1].take();
    assert_eq!((&stored["lead"], &stored["result"]["confidence"]), (&json!("We have 10."), &json!("high")));
}

#[tokio::test]
async fn the_opening_is_short_and_the_same_for_every_language() {
    let app = guided().await;
    let opening = async |client: Client, question: &str| {
        app.model.will([Write(COUNT)]);
        client.ask(question).await.ok();
        let mut messages = app.model.requests()[0]["messages"].as_array().unwrap().clone();
        assert!(messages.pop().unwrap()["content"].as_str().unwrap().starts_with(question));
        messages.iter().map(|message| message["content"].as_str().unwrap()).collect::<String>()
    };
    let english = opening(app.owner(), "How many books are there?").await;
    assert!(english.starts_with("CREATE TABLE book (") && english.len() < 3_000, "{english}");
    assert_eq!(english, opening(app.owner(), "Kui palju meil on kokku?").await);
}

#[tokio::test]
async fn a_right_answer_serves_its_person_until_an_administrator_shares_it() {
    let app = guided().await;
    let (owner, editor, viewer) = (app.owner(), app.client("editor"), app.client("viewer"));
    let (question, sql) = ("How many of our books are out?", "SELECT 42");
    let verdict = |verdict: &str| json!({"question": question, "sql": sql, "verdict": verdict});
    editor
        .post("ai/feedback", json!({"question": "x", "sql": "DELETE FROM book", "verdict": "right"}))
        .await
        .refused(400, "read-only");
    editor.post("ai/feedback", json!({"question": " ", "sql": sql, "verdict": "right"})).await.refused(400, "question");
    let saved = editor.post("ai/feedback", verdict("right")).await.ok();
    let id = saved["_id"].as_str().unwrap();

    app.model.will([Write(LENT)]);
    assert_eq!(answer(&editor, "how many of our books are out").await["rows"], json!([[42]]));
    answer(&viewer, question).await;
    assert!(!json!(app.model.requests()).to_string().contains(sql));
    answer(&editor, "How many of our folders are out?").await;
    assert!(app.model.requests().pop().unwrap().to_string().contains(sql));

    viewer.delete(&format!("ai/feedback/{id}")).await.refused(404, "not found");
    editor.post(&format!("admin/feedback/{id}/share"), json!({})).await.refused(403, "administrators");
    assert_eq!(owner.get("admin/feedback").await.ok()["feedback"], json!([saved]));
    owner.post(&format!("admin/feedback/{id}/share"), json!({})).await.ok();
    assert_eq!(answer(&viewer, question).await["rows"], json!([[42]]));

    // The later verdict replaces the earlier one, and outweighs the shared example.
    let wrong = editor.post("ai/feedback", verdict("wrong")).await.ok();
    assert_eq!(editor.get("ai/feedback").await.ok()["feedback"], json!([wrong]));
    owner
        .post(&format!("admin/feedback/{}/share", wrong["_id"].as_str().unwrap()), json!({}))
        .await
        .refused(400, "marked as right");
    assert_eq!(answer(&editor, question).await["rows"], json!([[1]]));
    assert_eq!(owner.get("admin/report").await.ok()["answers"]["wrong"], 1);
}

#[tokio::test]
async fn an_answer_that_was_marked_wrong_is_not_given_as_sure_again() {
    let app = guided().await;
    let owner = app.owner();
    app.model.will([Write(COUNT), Write("select count(id) as n from book"), Write(LENT)]);
    let first = answer(&owner, "How many are out?").await;
    owner
        .post("ai/feedback", json!({"question": "How many are out?", "sql": first["sql"], "verdict": "wrong"}))
        .await
        .ok();
    let again = answer(&owner, "How many are out?").await;
    assert_eq!((&again["confidence"], &again["alternative"]["rows"]), (&json!("low"), &json!([[1]])));
    assert!(message(&again).contains("marked this answer as wrong"));
}

#[tokio::test]
async fn reading_a_cold_prompt_is_no_part_of_a_turn_s_time() {
    let app = App::with(&[("LLM", "ollama"), ("LLM_TIMEOUT", "3")]).await;
    app.model.reads_for(std::time::Duration::from_secs(4));
    app.model.will([Write(COUNT)]);
    assert_eq!(answer(&app.owner(), "How many books?").await["rows"], json!([[10]]));
}
