//! One exchange with a model service, repeated while its failure may be a passing one.

use std::time::{Duration, Instant};

use backon::{ExponentialBuilder, Retryable};
use reqwest::{Client, StatusCode};
use serde_json::Value as Json;

use crate::error::{Error, Result, is_overflow};

const MAX_REPLY_BYTES: usize = 8 << 20;
/// A shorter one is a placeholder, such as `x`, and may be a part of any word.
const SHORTEST_KEY: usize = 6;
const KEY_REFUSED: &str = "The model service refused the key";
const RETRIES: usize = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const MAX_PAUSE_SECONDS: u64 = 30;
/// 529 is Anthropic's "overloaded".
const PASSING: [u16; 7] = [408, 429, 500, 502, 503, 504, 529];

pub(crate) struct Response {
    pub status: StatusCode,
    pub body: String,
    /// From the request to the body's first bytes, which a stream sends once the prompt has been read.
    pub first_bytes: Duration,
    retry_after: Option<u64>,
}

impl Response {
    pub fn replayed(body: String) -> Self {
        Self { status: StatusCode::OK, body, first_bytes: Duration::ZERO, retry_after: None }
    }

    /// What a response that is no success means.
    pub fn into_error(self) -> Error {
        let cause = format!("{}: {}", self.status, self.body.trim());
        match self.status {
            StatusCode::NOT_FOUND if self.body.to_lowercase().contains("model") => {
                Error::service("The model service does not have the configured model", cause)
            }
            StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED => Error::service(
                "There is no model service at the configured URL. An OpenAI-compatible one usually ends in /v1, and Ollama's has no path",
                cause,
            ),
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => Error::service(KEY_REFUSED, cause),
            // Gemini's way of saying so.
            StatusCode::BAD_REQUEST if self.body.to_lowercase().contains("api key") => {
                Error::service(KEY_REFUSED, cause)
            }
            _ => Error::reported(&cause),
        }
    }
}

pub(crate) async fn post(client: &Client, url: &str, key: Option<&str>, body: &Json) -> Result<Response> {
    let attempt = || async {
        match post_once(client, url, key, body).await {
            Ok(response) if PASSING.contains(&response.status.as_u16()) && !is_overflow(&response.body) => {
                Err(response)
            }
            settled => Ok(settled),
        }
    };
    // The service's own `Retry-After` replaces a pause, and adds no attempt.
    let pause = |response: &Response, usual: Option<Duration>| {
        let asked = response.retry_after.map(|seconds| Duration::from_secs(seconds.min(MAX_PAUSE_SECONDS)));
        usual.map(|usual| asked.unwrap_or(usual))
    };
    let pauses = ExponentialBuilder::new().with_min_delay(FIRST_PAUSE).with_max_times(RETRIES);
    attempt.retry(pauses).adjust(pause).await.unwrap_or_else(Ok)
}

/// Nothing if it fails in any way, for what can be done without.
pub(crate) async fn get(client: &Client, url: &str, key: Option<&str>) -> Option<Json> {
    let request = key.into_iter().fold(client.get(url), |request, key| request.bearer_auth(key));
    request.timeout(Duration::from_secs(5)).send().await.ok()?.json().await.ok()
}

/// The body is decoded only once it is complete, so that no character is split between chunks.
async fn post_once(client: &Client, url: &str, key: Option<&str>, body: &Json) -> Result<Response> {
    let (request, started) = (client.post(url).json(body), Instant::now());
    let sent = key.into_iter().fold(request, |request, key| request.bearer_auth(key)).send().await;
    let mut response = sent
        .map_err(|error| Error::service("The model service cannot be reached", format!("{:?}", error.without_url())))?;
    let (mut bytes, mut first_bytes) = (Vec::new(), None);
    let broke_off = |error: reqwest::Error| Error::service("The model's reply broke off", error.without_url());
    while let Some(chunk) = response.chunk().await.map_err(broke_off)? {
        first_bytes.get_or_insert_with(|| started.elapsed());
        bytes.extend_from_slice(&chunk);
        if bytes.len() > MAX_REPLY_BYTES {
            return Err(Error::service("The model's reply is too long", "over 8 MB"));
        }
    }
    let (status, body) = (response.status(), String::from_utf8_lossy(&bytes).into_owned());
    Ok(Response {
        status,
        // A refusal may quote the key, and goes to the log.
        body: key
            .filter(|key| !status.is_success() && key.len() >= SHORTEST_KEY)
            .iter()
            .fold(body, |body, key| body.replace(key, "[key]")),
        first_bytes: first_bytes.unwrap_or_default(),
        retry_after: response.headers().get("retry-after").and_then(|value| value.to_str().ok()?.parse().ok()),
    })
}
