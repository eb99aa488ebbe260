//! Receiving a body within the limits of size and time.

use std::time::Duration;

use abiline_engine::internal::refuse_inexact;
use axum::body::{Body, BodyDataStream, HttpBody};
use axum::extract::Request;
use axum::http::StatusCode;
use futures_util::StreamExt;
use tokio::time::{Instant, timeout, timeout_at};

use super::error::ApiError;

pub const MAX_BODY_BYTES: usize = 16 << 20;
/// For a route that anybody can call.
pub const MAX_OPEN_BODY_BYTES: usize = 16 << 10;
/// Keys and values. Parsed, each takes up to 200 bytes, however few it took in the body.
const MAX_ITEMS: usize = 500_000;
/// A slow upload earns more time at this rate, and one that only trickles does not.
const BYTES_PER_SECOND: u64 = 16 << 10;
/// For how long the rest of a refused body is thrown away.
const DISCARD_TIME: Duration = Duration::from_secs(5);

fn too_large(message: impl Into<String>) -> ApiError {
    ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, "body_too_large", message)
}

/// The refusal goes out at once. Many clients read it only after they have sent everything, and would lose it if the
/// connection closed under them.
fn refuse_size(rest: BodyDataStream, max_bytes: usize) -> ApiError {
    tokio::spawn(timeout(DISCARD_TIME, rest.all(async |chunk| chunk.is_ok())));
    match max_bytes >> 20 {
        0 => too_large(format!("The body is over {} KiB", max_bytes >> 10)),
        mebibytes => too_large(format!("The body is over {mebibytes} MiB")),
    }
}

/// The same request, with its body in memory and safe to parse.
pub async fn receive(request: Request, max_bytes: usize, patience: Duration) -> Result<Request, ApiError> {
    let (parts, body) = request.into_parts();
    let bytes = receive_bytes(body, max_bytes, patience).await?;
    inspect(&bytes)?;
    Ok(Request::from_parts(parts, Body::from(bytes)))
}

pub async fn receive_bytes(body: Body, max_bytes: usize, patience: Duration) -> Result<Vec<u8>, ApiError> {
    let too_slow = |_| ApiError::new(StatusCode::REQUEST_TIMEOUT, "body_too_slow", "The body did not arrive in time");
    let broken = |_| ApiError::new(StatusCode::BAD_REQUEST, "malformed_json", "The body broke off");
    if body.size_hint().lower() > max_bytes as u64 {
        return Err(refuse_size(body.into_data_stream(), max_bytes));
    }
    let (started, mut chunks, mut bytes) = (Instant::now(), body.into_data_stream(), Vec::new());
    loop {
        let earned = Duration::from_secs(bytes.len() as u64 / BYTES_PER_SECOND);
        let deadline = (started + earned).min(Instant::now()) + patience;
        let Some(chunk) = timeout_at(deadline, chunks.next()).await.map_err(too_slow)? else { break };
        bytes.extend_from_slice(&chunk.map_err(broken)?);
        if bytes.len() > max_bytes {
            return Err(refuse_size(chunks, max_bytes));
        }
    }
    Ok(bytes)
}

/// Refuses what parsing would hide: too many items, and a whole number that it would round.
fn inspect(json: &[u8]) -> Result<(), ApiError> {
    let (mut items, mut bytes, mut word) = (0, json.iter(), Vec::new());
    while let Some(&byte) = bytes.next() {
        match byte {
            b'"' => skip_string(&mut bytes),
            b'[' | b'{' | b':' | b',' => items += 1,
            b']' | b'}' => {}
            _ if byte.is_ascii_whitespace() => {}
            _ => {
                word.push(byte);
                continue;
            }
        }
        if word.len() > 15 {
            refuse_inexact(&String::from_utf8_lossy(&word)).map_err(abiline_engine::Error::from)?;
        }
        word.clear();
        if items > MAX_ITEMS {
            return Err(too_large(format!("The body has over {MAX_ITEMS} keys and values")));
        }
    }
    Ok(())
}

fn skip_string<'a>(bytes: &mut impl Iterator<Item = &'a u8>) {
    while bytes.find(|&&byte| byte == b'"' || byte == b'\\') == Some(&b'\\') {
        bytes.next();
    }
}
