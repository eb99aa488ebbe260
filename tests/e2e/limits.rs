//! A request that would take much memory or time is refused, or costs little.

use reqwest::Method;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::harness::*;

#[tokio::test]
async fn a_body_of_very_many_items_is_refused_before_it_is_parsed() {
    let app = App::start().await;
    let send = async |path: &str, junk: String| {
        let request = app.owner().request(Method::POST, path).header("content-type", "application/json");
        Reply::of(request.body(format!(r#"{{"sql": "SELECT 1", "junk": {junk}}}"#))).await
    };
    let items = format!("[{}0]", r#"{"":0},"#.repeat(2_300_000));
    send("ai/chat", items).await.refused(413, "500000 keys and values");
    let faulty = op("create_entity", json!({"type": "book", "properties": vec![json!({"": 0}); 160_000]}));
    let refusal = app.owner().execute([faulty]).await.refused(400, "properties");
    assert_eq!(refusal["problems"].as_array().unwrap().len(), 1);
    // The same characters in a text are no items.
    send("ai/query", json!("\"{:[,\\".repeat(200_000)).to_string()).await.ok();
}

#[tokio::test]
async fn a_client_that_sends_all_before_it_reads_learns_that_its_body_is_too_large() {
    let app = App::start().await;
    let (token, body) = (app.owner().token, " ".repeat(17 << 20));
    let request = format!(
        "POST /api/library/ai/chat HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\nConnection: close\r\n\
         Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    );
    let mut connection = TcpStream::connect(app.server.url.trim_start_matches("http://")).await.unwrap();
    connection.write_all(request.as_bytes()).await.unwrap();
    let mut reply = String::new();
    connection.read_to_string(&mut reply).await.unwrap();
    assert!(reply.contains("body_too_large"), "{reply}");
}

#[tokio::test]
async fn a_request_writes_a_limited_amount_of_text_and_repetition_is_cheap() {
    let app = App::start().await;
    let owner = app.owner();
    owner.apply([and(and(define("book", "quote", "string"), "list", true), "search", true)]).await;
    app.data.shelve(40, "Science").await;
    let quoting = |texts: Vec<String>| {
        let values: Json = texts.iter().map(|text| json!({"type": "quote", "string": text})).collect();
        [op("update_entities", json!({"type": "book", "filter": {"year.number": 1500}, "properties": values}))]
    };
    // Alone in its request, each of these would become a long change.
    let [ten] = quoting((0..10).map(|digit| digit.to_string().repeat(100_000)).collect());
    owner.post("ai/plan", json!({"operations": [ten, book("Walden")]})).await.failed(400, "32 MiB");
    let mut random = fastrand::Rng::with_seed(1);
    let unique = quoting((0..2).map(|_| (0..5_000).map(|_| random.lowercase()).collect()).collect());
    owner.execute(unique).await.failed(400, "search terms");
    owner.apply(quoting(vec!["a".repeat(99_990) + "b"])).await;
    assert_eq!(owner.count("q=aaaaaaaaaaaaaaaaaaab").await, 40);
}

#[tokio::test]
async fn a_connection_that_stalls_is_closed_and_does_not_hold_up_the_end() {
    let mut app = App::with(&[("READ_TIMEOUT", "1")]).await;
    let head =
        format!("POST /api/library/ai/chat HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {}\r\n", app.owner().token);
    let in_body = format!("{head}Content-Type: application/json\r\nContent-Length: 100\r\n\r\n{{");
    let stall = async |sent: &str| {
        let mut connection = TcpStream::connect(app.server.url.trim_start_matches("http://")).await.unwrap();
        connection.write_all(sent.as_bytes()).await.unwrap();
        connection
    };
    for (sent, answer) in [("", ""), (head.as_str(), ""), (in_body.as_str(), "body_too_slow")] {
        let mut reply = String::new();
        stall(sent).await.read_to_string(&mut reply).await.unwrap();
        assert!(reply.contains(answer) && reply.is_empty() == answer.is_empty(), "{reply}");
    }
    let _open = [stall(&head).await, stall(&in_body).await];
    app.server.interrupt();
    assert!(app.server.process.wait().await.unwrap().success());
}
