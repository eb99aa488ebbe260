//! A real Ollama. The model is too small to be right, so this shows only that each schema is accepted and obeyed.

use crate::harness::*;

#[tokio::test]
async fn ollama_accepts_and_obeys_every_kind_of_schema() {
    let cache = std::env::var_os("ABILINE_TEST_CACHE").map_or(project("target/test-cache"), Into::into);
    let (mongo, folder) = (Mongo::start().await, tempfile::tempdir().unwrap());
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let mut demo = command("custom-operation");
    demo.args([
        "demo",
        "--model",
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        "--offer",
        "set_access",
        "--languages",
        "en,de",
    ]);
    demo.args(["--mongodb-url", &mongo.url, "--jwt-secret", SECRET, "--llm-timeout", "600", "--data-dir"])
        .arg(folder.path());
    demo.env("OLLAMA_HOST", closed).env("OLLAMA_MODELS", cache.join("models")).stdout(std::process::Stdio::null());
    let mut server = Server::start(&mut demo).await;
    let ollama = format!("127.0.0.1:{}", std::fs::read_to_string(folder.path().join("ollama.port")).unwrap());

    // A scripted model leads the server down every road, and the real one then gets each request that it made.
    let app = App::of("custom-operation", &[("LLM", "ollama"), ("OFFER", "set_access"), ("LANGUAGES", "en,de")]).await;
    let mut requests = Vec::new();
    for (text, script) in [
        ("Add a weight field to books", Script::Change("ALTER TABLE book ADD weight REAL")),
        ("Delete \"Öö ja šokolaad\" \\ {now}", Script::Change("DELETE FROM book WHERE name = 'Öö ja šokolaad'")),
        ("Take 10% or 20% off Small Tides", Script::Choose("discount")),
        ("Let Oskar Võõras be a viewer of Small Tides", Script::Choose("set_access")),
    ] {
        app.model.will([script, Script::Sample]);
        app.owner().ask(text).await.ok();
        requests.extend(app.model.requests());
    }
    requests.extend(app.model.asides());
    let kinds: std::collections::BTreeSet<_> =
        requests.iter().map(|request| request["format"]["type"].to_string()).collect();
    assert_eq!(Vec::from_iter(kinds), ["\"object\"", "\"string\"", "null"]);
    for mut request in requests {
        (request["model"], request["stream"]) = ("HuggingFaceTB/SmolLM2-135M-Instruct".into(), false.into());
        let reply =
            Reply::of(crate::harness::http().post(format!("http://{ollama}/api/chat")).json(&request)).await.ok();
        let content = reply["message"]["content"].as_str().unwrap();
        // This model repeats a statement until it is cut off, so its first one is checked.
        let first = content.split_once("; ").filter(|_| reply["done_reason"] == "length");
        let answer = first.map_or(content.to_owned(), |(first, _)| format!("{first}\"")).parse::<Json>();
        assert!(
            answer.is_ok_and(|answer| jsonschema::is_valid(&request["format"], &answer)),
            "{}: {reply}",
            request["format"]
        );
    }

    let mut token = command("abiline");
    token.args(["token", "demo", "Olga Owner", "--mongodb-url", &mongo.url, "--jwt-secret", SECRET]);
    let token = String::from_utf8(token.output().await.unwrap().stdout).unwrap();
    let messages = json!({"messages": [{"role": "user", "content": "Add birthyear property to person"}]});
    let reply = app.owner().at(&server.url).holding(token.trim()).post("/api/demo/ai/chat", messages).await.ok();
    assert!(reply["usage"]["total"].as_u64() > Some(0));

    server.interrupt();
    assert!(server.process.wait().await.unwrap().success());
    assert!(std::net::TcpStream::connect(ollama).is_err());
}
