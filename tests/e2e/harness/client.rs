use jsonwebtoken::{EncodingKey, Header};
use reqwest::{Method, RequestBuilder};

use super::{Data, Json, SECRET, json};

pub fn sign(claims: Json) -> String {
    jsonwebtoken::encode(&Header::default(), &claims, &EncodingKey::from_secret(SECRET.as_bytes()).unwrap()).unwrap()
}

/// Sends a request again when it is told to, since a busy machine may need more than the server's 10 s to catch up.
pub async fn patiently<F: Future<Output = Reply>>(send: impl Fn() -> F) -> Reply {
    for _ in 0..5 {
        let reply = send().await;
        if reply.body["code"] != "catching_up" {
            return reply;
        }
    }
    send().await
}

#[derive(Debug, PartialEq)]
pub struct Reply {
    pub status: u16,
    pub body: Json,
}

impl Reply {
    pub async fn of(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        Self { status: response.status().as_u16(), body: response.json().await.unwrap() }
    }

    #[track_caller]
    pub fn ok(self) -> Json {
        assert!(self.status == 200 && self.body.get("error").is_none(), "{} {}", self.status, self.body);
        self.body
    }

    /// The request as a whole was refused, in the one error shape, with `text` in its code or message.
    #[track_caller]
    pub fn refused(self, status: u16, text: &str) -> Json {
        assert_eq!(self.status, status, "{}", self.body);
        Self::check(&self.body, status, text);
        self.body
    }

    /// The run stopped at an operation.
    #[track_caller]
    pub fn failed(self, status: u16, text: &str) -> Json {
        assert!(self.status == 200 && self.body["error"]["index"].is_u64(), "{} {}", self.status, self.body);
        Self::check(&self.body["error"], status, text);
        self.body
    }

    #[track_caller]
    fn check(error: &Json, status: u16, text: &str) {
        assert_eq!(error["statusCode"], status, "{error}");
        let said = [&error["code"], &error["statusMessage"]].map(|part| part.as_str().unwrap()).join(" ");
        assert!(said.contains(text), "no {text:?} in {error}");
    }
}

#[derive(Clone)]
pub struct Client {
    pub url: String,
    pub token: String,
    http: reqwest::Client,
    data: Data,
}

impl Client {
    pub fn new(url: &str, token: String, data: Data) -> Self {
        Self { url: url.to_owned(), token, http: http(), data }
    }

    pub fn at(&self, url: &str) -> Self {
        Self { url: url.to_owned(), ..self.clone() }
    }

    pub fn holding(&self, token: &str) -> Self {
        Self { token: token.to_owned(), ..self.clone() }
    }

    /// A path without a leading slash is in the library.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let base = if path.starts_with('/') { "" } else { "/api/library/" };
        self.http.request(method, format!("{}{base}{path}", self.url)).bearer_auth(&self.token)
    }

    pub async fn get(&self, path: &str) -> Reply {
        Reply::of(self.request(Method::GET, path)).await
    }

    pub async fn posting(&self, path: &str, mut body: Json) -> RequestBuilder {
        self.data.fill_in(&mut body).await;
        self.request(Method::POST, path).json(&body)
    }

    pub async fn post(&self, path: &str, body: Json) -> Reply {
        Reply::of(self.posting(path, body).await).await
    }

    pub async fn execute(&self, operations: impl Into<Vec<Json>>) -> Reply {
        self.post("ai/execute", json!({"operations": operations.into()})).await
    }

    /// Executes operations that must succeed, and returns the execution's id.
    pub async fn apply(&self, operations: impl Into<Vec<Json>>) -> String {
        let operations = operations.into();
        patiently(|| self.execute(operations.clone())).await.ok()["executionId"].as_str().unwrap().to_owned()
    }

    pub async fn plan(&self, operations: impl Into<Vec<Json>>) -> Vec<Json> {
        let planned = self.post("ai/plan", json!({"operations": operations.into()})).await.ok();
        planned["operations"].as_array().unwrap().clone()
    }

    pub async fn undo(&self, execution: &str) -> Reply {
        self.post(&format!("ai/executions/{execution}/undo"), json!({})).await
    }

    pub async fn ask(&self, text: &str) -> Reply {
        self.talk(&[text]).await
    }

    /// The person and the assistant take turns.
    pub async fn talk(&self, texts: &[&str]) -> Reply {
        let roles = ["user", "assistant"].into_iter().cycle();
        let messages: Json = roles.zip(texts).map(|(role, text)| json!({"role": role, "content": text})).collect();
        self.post("ai/chat", json!({"messages": messages})).await
    }

    pub async fn put(&self, path: &str, body: Json) -> Reply {
        Reply::of(self.request(Method::PUT, path).json(&body)).await
    }

    pub async fn delete(&self, path: &str) -> Reply {
        Reply::of(self.request(Method::DELETE, path)).await
    }

    pub async fn sql(&self, sql: &str) -> Reply {
        self.post("ai/query", json!({"sql": sql})).await
    }

    pub async fn rows(&self, sql: &str) -> Json {
        self.sql(sql).await.ok()["rows"].take()
    }

    /// Starts a conversation, and returns its path.
    pub async fn converse(&self) -> String {
        format!(
            "ai/sessions/{}",
            Reply::of(self.request(Method::POST, "ai/sessions")).await.ok()["_id"].as_str().unwrap()
        )
    }

    /// The events of one turn, each with its name.
    pub async fn say(&self, session: &str, body: Json) -> Vec<(String, Json)> {
        let mut events = self.events(&format!("{session}/messages"), body).await;
        events.retain(|(name, _)| name != "progress");
        events
    }

    pub async fn events(&self, path: &str, body: Json) -> Vec<(String, Json)> {
        let response = self.posting(path, body).await.send().await.unwrap();
        assert_eq!(response.headers()["content-type"], "text/event-stream");
        let event = |block: &str| {
            let (name, data) = block.strip_prefix("event: ")?.split_once("\ndata: ")?;
            Some((name.to_owned(), data.parse().unwrap()))
        };
        response.text().await.unwrap().split("\n\n").filter_map(event).collect()
    }

    pub async fn send_file(&self, query: &str, file: impl Into<Vec<u8>>) -> Reply {
        Reply::of(self.request(Method::POST, &format!("imports?{query}")).body(file.into())).await
    }

    /// An import, once nothing is under way on it.
    pub async fn settled(&self, import: &Json) -> Json {
        loop {
            let current = self.get(&format!("imports/{}", import["_id"].as_str().unwrap())).await.ok();
            if !["checking", "applying", "undoing"].contains(&current["status"].as_str().unwrap()) {
                return current;
            }
            tokio::time::sleep(std::time::Duration::from_millis(100)).await;
        }
    }

    pub async fn check_file(&self, query: &str, file: impl Into<Vec<u8>>) -> Json {
        self.settled(&self.send_file(query, file).await.ok()).await
    }

    pub async fn on_import(&self, import: &Json, step: &str, body: Json) -> Reply {
        let path = format!("imports/{}", import["_id"].as_str().unwrap());
        if step == "correct" { self.put(&path, body).await } else { self.post(&format!("{path}/{step}"), body).await }
    }

    /// Takes a step that must be allowed, and returns the import after it.
    pub async fn take_step(&self, import: &Json, step: &str, body: Json) -> Json {
        self.settled(&self.on_import(import, step, body).await.ok()).await
    }

    /// Imports a file that must go in whole.
    pub async fn import(&self, query: &str, file: impl Into<Vec<u8>>) -> Json {
        let checked = self.check_file(query, file).await;
        assert!(
            checked["status"] == "pending" && checked["problemCount"] == 0 && checked["questions"] == json!([]),
            "{checked}"
        );
        let applied = self.take_step(&checked, "confirm", json!({})).await;
        assert_eq!(applied["status"], "applied", "{}", applied["failure"]);
        applied
    }

    pub async fn download(&self, path: &str) -> Vec<u8> {
        let response = self.request(Method::GET, path).send().await.unwrap();
        assert_eq!(response.status(), 200);
        response.bytes().await.unwrap().into()
    }

    /// Calls a tool of an agent, whatever token this client holds.
    pub async fn call_as_agent(&self, agent: &Json, operation: Json) -> Reply {
        let params = json!({"name": operation["op"], "arguments": operation["params"]});
        let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        let request = self.posting(&format!("/api/box/mcp/{}", agent["code"].as_str().unwrap()), call).await;
        Reply::of(request.header("x-agent-key", agent["key"].as_str().unwrap())).await
    }

    /// The sorted names of what a query finds.
    pub async fn names(&self, query: &str) -> Vec<String> {
        let found = self.get(&format!("entity?{query}")).await.ok();
        let name = |entity: &Json| entity["name"][0]["string"].as_str().unwrap_or_default().to_owned();
        let mut names: Vec<_> = found["entities"].as_array().unwrap().iter().map(name).collect();
        if !query.contains("sort=") {
            names.sort();
        }
        names
    }

    pub async fn count(&self, query: &str) -> u64 {
        let path = format!("entity?limit=1&{query}");
        patiently(|| self.get(&path)).await.ok()["count"].as_u64().unwrap()
    }
}

pub fn http() -> reqwest::Client {
    let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
    reqwest::Client::new()
}
