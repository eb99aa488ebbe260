//! A model service that says what it is told to, as Ollama or as an OpenAI-compatible endpoint.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use axum::body::Body;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;

use super::{Json, json};

#[derive(Clone)]
pub enum Script {
    Say(String),
    Call(&'static str, Json),
    /// The allowed answer that contains this text. If no kind of request does, it waits for a later step.
    Choose(&'static str),
    /// The message is a question, and this is its statement.
    Write(&'static str),
    /// The same, with a low probability.
    Unsure(&'static str),
    /// The message asks for a change, and these are its statements.
    Change(&'static str),
    /// The same, with a low probability.
    Hesitant(&'static str),
    /// The message is about the columns of this table.
    Describe(&'static str),
    /// The message is a question, and of many tables it needs this one.
    Pick(&'static str),
    /// The first step whose text is in the newest message.
    ByMessage(Vec<(&'static str, Script)>),
    /// Any answer that the schema allows.
    Sample,
    /// Like `Sample`, with a choice that depends on the request.
    Any,
    /// A body that is sent in pieces of seven bytes.
    Raw(u16, String),
    /// Whatever a service would do with this request.
    Imitate(fn(&Json) -> Script),
    Hang,
    Slowly(Box<Script>),
}

impl Script {
    pub fn say(text: &str) -> Self {
        Self::Say(text.to_owned())
    }
}

#[derive(Default)]
struct State {
    script: Mutex<VecDeque<Script>>,
    requests: Mutex<Vec<Json>>,
    opinions: Mutex<Vec<&'static str>>,
    asides: Mutex<Vec<Json>>,
    hanging: AtomicUsize,
    sentence: Mutex<Option<String>>,
    reading_time: Mutex<std::time::Duration>,
    listing_key: Mutex<Option<String>>,
}

pub struct Model {
    pub url: String,
    state: Arc<State>,
}

impl Model {
    pub async fn start() -> Self {
        let state = Arc::new(State::default());
        let shared = Arc::clone(&state);
        // A model's name is also its one capability.
        let listed: Json =
            ["scripted", "thinking"].map(|name| json!({"name": name, "modified_at": "", "size": 1})).into();
        let own = Arc::clone(&state);
        let list = async move |headers: HeaderMap| {
            *own.listing_key.lock().unwrap() = headers.get("authorization").map(|key| key.to_str().unwrap().to_owned());
            axum::Json(json!({"models": listed}))
        };
        let router = axum::Router::new()
            .route("/api/tags", axum::routing::get(list.clone()))
            .route("/api/ps", axum::routing::get(list))
            .fallback(async move |uri: Uri, headers: HeaderMap, body: String| {
                answer(&shared, &uri, &headers, &body).await
            });
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(async move { axum::serve(listener, router).await });
        Self { url, state }
    }

    /// Replaces the script, and forgets the requests so far. Its last step repeats.
    pub fn will(&self, script: impl Into<VecDeque<Script>>) {
        *self.state.script.lock().unwrap() = script.into();
        self.state.requests.lock().unwrap().clear();
    }

    /// What it answers when asked for a yes or no, or to pick one thing. Such asides are no part of the script.
    pub fn thinks(&self, opinions: &[&'static str]) {
        *self.state.opinions.lock().unwrap() = opinions.to_vec();
    }

    /// How it puts a result in words. By default it writes what no check lets through.
    pub fn says(&self, sentence: &str) {
        *self.state.sentence.lock().unwrap() = Some(sentence.to_owned());
    }

    /// How long it takes to read a prompt ahead.
    pub fn reads_for(&self, time: std::time::Duration) {
        *self.state.reading_time.lock().unwrap() = time;
    }

    pub fn listing_key(&self) -> Option<String> {
        self.state.listing_key.lock().unwrap().clone()
    }

    pub fn asides(&self) -> Vec<Json> {
        self.state.asides.lock().unwrap().clone()
    }

    pub fn requests(&self) -> Vec<Json> {
        self.state.requests.lock().unwrap().clone()
    }

    /// What the tools told the model, as of its last request.
    pub fn tool_results(&self) -> Vec<Json> {
        let last = self.requests().pop().unwrap();
        let results = last["messages"].as_array().unwrap().iter().filter(|message| message["role"] == "tool");
        results.map(|message| message["content"].as_str().unwrap().parse().unwrap()).collect()
    }

    /// How many requests are held by `Hang`, with their connection still open.
    pub fn hanging(&self) -> usize {
        self.state.hanging.load(Ordering::SeqCst)
    }
}

struct Held<'a>(&'a AtomicUsize);

impl Drop for Held<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::SeqCst);
    }
}

fn sample(schema: &Json) -> Json {
    match (schema["type"].as_str(), schema["properties"].as_object()) {
        (None, _) => schema["enum"][0].clone(),
        (_, Some(fields)) => fields.iter().map(|(name, field)| (name.clone(), sample(field))).collect(),
        (Some("array"), _) => json!([sample(&schema["items"])]),
        (Some("boolean"), _) => true.into(),
        _ => "text".into(),
    }
}

fn step_for(steps: Vec<(&'static str, Script)>, newest: &str) -> Script {
    let newest = newest.rsplit("Now: ").next().unwrap();
    steps.into_iter().find(|(text, _)| newest.contains(text)).unwrap().1
}

/// The kind of message that leads to this step.
fn kind_of(step: Script, newest: &str) -> &'static str {
    match step {
        Script::ByMessage(steps) => kind_of(step_for(steps, newest), newest),
        Script::Slowly(step) => kind_of(*step, newest),
        Script::Describe(_) => "TABLES",
        Script::Imitate(_) if newest.contains("?\n") => "SELECT",
        Script::Write(sql) if sql.contains("; ") => "UPDATE",
        Script::Write(_) | Script::Unsure(_) | Script::Pick(_) | Script::Hang | Script::Raw(..) => "SELECT",
        _ => "UPDATE",
    }
}

async fn answer(state: &State, uri: &Uri, headers: &HeaderMap, body: &str) -> Response {
    let mut request: Json = body.parse().unwrap();
    if uri.path() == "/api/show" {
        return axum::Json(json!({"capabilities": ["completion", request["model"]]})).into_response();
    }
    request["authorization"] = headers.get("authorization").map(|value| value.to_str().unwrap()).into();
    let schema = request.get("format").unwrap_or(&request["response_format"]["json_schema"]["schema"]);
    let is_ollama = uri.path() == "/api/chat";
    let newest = request["messages"].as_array().and_then(|all| all.last()?["content"].as_str()).unwrap_or_default();
    if let Some(choices) = schema["enum"].as_array().filter(|all| all.len() > 1)
        && (choices[0] == "yes" || newest.ends_with(" or none?"))
    {
        let opinions = state.opinions.lock().unwrap().clone();
        let mut own =
            opinions.into_iter().map(|own| json!(if own == "no" && choices[0] != "yes" { "none" } else { own }));
        let is_usual =
            |choice: &&Json| ["the whole", "the data"].iter().any(|usual| choice.to_string().contains(usual));
        let usual = choices.iter().find(is_usual).unwrap_or(&choices[0]).clone();
        let opinion = own.find(|own| choices.contains(own)).unwrap_or(usual);
        state.asides.lock().unwrap().push(request.clone());
        return completion(is_ollama, json!({"content": opinion.to_string()}), 1);
    }
    if newest.contains("With no SQL, answer this") {
        let sentence = state.sentence.lock().unwrap().clone();
        return completion(is_ollama, json!({"content": sentence.unwrap_or_else(|| "SELECT".into())}), 1);
    }
    if newest.ends_with("Kind of message?") {
        let next = state.script.lock().unwrap().front().cloned();
        state.asides.lock().unwrap().push(request.clone());
        return completion(
            is_ollama,
            json!({"content": json!(next.map_or("SELECT", |step| kind_of(step, newest))).to_string()}),
            1,
        );
    }
    let asks_kind = schema["enum"][0] == "SELECT";
    let mut step = if request["options"]["num_predict"] == 1 {
        // The server has a prompt read ahead.
        let time = *state.reading_time.lock().unwrap();
        tokio::time::sleep(time).await;
        Script::Sample
    } else {
        state.requests.lock().unwrap().push(request.clone());
        let mut script = state.script.lock().unwrap();
        let is_kept = match script.front() {
            Some(Script::Choose(text)) => asks_kind && !schema.to_string().to_lowercase().contains(text),
            step => {
                asks_kind
                    && matches!(
                        step,
                        Some(Script::Write(_) | Script::Unsure(_) | Script::Change(_) | Script::Hesitant(_))
                    )
            }
        };
        let next = if script.len() > 1 && !is_kept { script.pop_front() } else { script.front().cloned() };
        next.unwrap_or(Script::Raw(500, "there is no script".into()))
    };
    if let Script::Imitate(service) = step {
        step = service(&request);
    }
    if let Script::Slowly(inner) = step {
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
        step = *inner;
    }
    if let Script::ByMessage(steps) = step {
        step = step_for(steps, newest);
    }
    if let (Script::Write(sql) | Script::Unsure(sql) | Script::Change(sql), true) =
        (&step, request["logprobs"] == true && schema.is_null())
    {
        let tokens = json!([{"logprob": if let Script::Unsure(_) = step { -9 } else { 0 }}]);
        return scored_completion(is_ollama, json!({"content": sql}), 10, tokens);
    }
    let tokens = if let Script::Hesitant(_) = &step { json!([{"logprob": -9}]) } else { Json::Null };
    let message = match step {
        Script::Say(text) => json!({"content": text}),
        Script::Pick(table) => json!({"content": json!([table]).to_string()}),
        Script::Describe(table) => json!({"content": json!(table).to_string()}),
        Script::Write(sql) | Script::Unsure(sql) => {
            json!({"content": json!(if asks_kind { "SELECT" } else { sql }).to_string()})
        }
        Script::Change(sql) | Script::Hesitant(sql) => {
            let mut kinds = schema["enum"].as_array().into_iter().flatten().filter_map(Json::as_str);
            let kind = kinds.find(|kind| *kind != "SELECT" && sql.starts_with(kind)).unwrap_or("UPDATE");
            json!({"content": json!(if asks_kind { kind } else { sql }).to_string()})
        }
        Script::Call(name, arguments) => {
            let arguments = if is_ollama { arguments } else { arguments.to_string().into() };
            json!({"content": "", "tool_calls": [{"function": {"name": name, "arguments": arguments}}]})
        }
        Script::Any if let Some(choices) = schema["enum"].as_array() => {
            json!({"content": choices[body.len() % choices.len()].to_string()})
        }
        Script::Sample | Script::Any => json!({"content": sample(schema).to_string()}),
        Script::Choose(text) => {
            let mut choices = schema["enum"].as_array().into_iter().flatten().map(Json::to_string);
            let chosen = choices.find(|choice| choice.to_lowercase().contains(text));
            let chosen = chosen.or(asks_kind.then(|| json!("none").to_string()));
            json!({"content": chosen.unwrap_or_else(|| panic!("{text:?} is not offered in {schema}"))})
        }
        Script::Raw(status, body) => {
            let pieces: Vec<_> = body.as_bytes().chunks(7).map(<[u8]>::to_vec).collect();
            let pieces = futures_util::stream::iter(pieces).then(async |piece| {
                tokio::time::sleep(std::time::Duration::from_millis(1)).await;
                Ok::<_, std::io::Error>(piece)
            });
            return (StatusCode::from_u16(status).unwrap(), Body::from_stream(pieces)).into_response();
        }
        Script::Hang | Script::Slowly(_) | Script::ByMessage(_) | Script::Imitate(_) => {
            state.hanging.fetch_add(1, Ordering::SeqCst);
            let _held = Held(&state.hanging);
            return std::future::pending().await;
        }
    };
    scored_completion(is_ollama, message, 10, tokens)
}

fn completion(is_ollama: bool, message: Json, written: u32) -> Response {
    scored_completion(is_ollama, message, written, Json::Null)
}

fn scored_completion(is_ollama: bool, message: Json, written: u32, tokens: Json) -> Response {
    let (read, cached) = (written * 10, json!({"cached_tokens": written * 4}));
    let usage = json!({"prompt_tokens": read, "completion_tokens": written, "prompt_tokens_details": cached});
    axum::Json(match is_ollama {
        true => json!({"message": message, "logprobs": tokens, "done": true, "prompt_eval_count": read, "eval_count": written}),
        false => json!({"choices": [{"message": message, "logprobs": {"content": tokens}, "finish_reason": "stop"}], "usage": usage}),
    })
    .into_response()
}
