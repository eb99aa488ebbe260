//! The header by which a reply says that what it has read may be behind.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use abiline_service::Member;
use axum::extract::Request;
use axum::http::HeaderValue;
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::Response;

pub const HEADER: &str = "x-behind";

#[derive(Clone, Default)]
struct IsBehind(Arc<AtomicBool>);

pub async fn mark(mut request: Request, next: Next) -> Response {
    let is_behind = IsBehind::default();
    request.extensions_mut().insert(is_behind.clone());
    let mut response = next.run(request).await;
    if is_behind.0.load(Ordering::Relaxed) {
        response.headers_mut().insert(HEADER, HeaderValue::from_static("true"));
    }
    response
}

/// For whoever finds out who is calling.
pub fn note(parts: &Parts, member: &Member) {
    if let Some(IsBehind(flag)) = parts.extensions.get() {
        flag.store(member.is_behind(), Ordering::Relaxed);
    }
}
