//! The REST API. Handlers are thin: they read a request, call the store or the assistant, and shape the reply.

mod agents;
mod apps;
mod auth;
mod calls;
mod cards;
mod chat;
mod console;
mod entities;
mod error;
mod events;
mod execute;
mod executions;
mod extract;
mod keys;
mod mcp;
mod openapi;
mod overview;
mod published;
mod query;
mod route;
mod semantics;
mod service;
mod sessions;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request};
use axum::http::{HeaderName, Method, StatusCode};
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use tokio::net::TcpListener;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::cors::CorsLayer;

pub use openapi::document as openapi;

pub use error::ApiError;
pub use execute::Executed;
pub use extract::MAX_BODY_BYTES;
pub use query::Answer;

use crate::app::App;
use route::Route;

fn routes() -> impl Iterator<Item = Route> {
    let assistant =
        [chat::routes(), query::routes(), sessions::routes(), cards::routes(), execute::routes(), executions::routes()];
    let others = [
        overview::routes(),
        entities::routes(),
        keys::routes(),
        semantics::routes(),
        calls::routes(),
        service::routes(),
    ];
    let outside = [agents::routes(), apps::routes(), published::routes(), mcp::routes()];
    assistant.into_iter().chain(others).chain(outside).flatten()
}

fn router(app: Arc<App>) -> Router {
    let cors = CorsLayer::new()
        .allow_origin(app.settings.cors_origins.clone())
        .allow_methods([Method::GET, Method::POST, Method::PUT, Method::DELETE])
        .allow_headers(
            ["authorization", "content-type", "idempotency-key", "x-appkey", "x-agent-key", "mcp-protocol-version"]
                .map(HeaderName::from_static),
        )
        .max_age(Duration::from_secs(3600));
    routes()
        .fold(console::add_to(Router::new()), |router, route| router.route(route.path, route.handler))
        .fallback(async || {
            ApiError::new(StatusCode::NOT_FOUND, "no_route", "There is no such route; see /openapi.json")
        })
        .method_not_allowed_fallback(async || {
            ApiError::new(StatusCode::METHOD_NOT_ALLOWED, "wrong_method", "The route does not take this method")
        })
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(CatchPanicLayer::custom(|_| ApiError::internal("a handler panicked").into_response()))
        .layer(cors)
        .layer(from_fn(log))
        .with_state(app)
}

/// Only the path is logged: a query string holds what people search for.
async fn log(request: Request, next: Next) -> Response {
    let (method, path, started) = (request.method().clone(), request.uri().path().to_owned(), Instant::now());
    let response = next.run(request).await;
    if path != "/healthz" {
        tracing::info!(%method, path, status = response.status().as_u16(), ms = started.elapsed().as_millis());
    }
    response
}

/// Serves, with the workers beside it, until `stop` resolves and the requests under way have finished.
pub async fn serve(
    listener: TcpListener,
    app: App,
    stop: impl Future<Output = ()> + Send + 'static,
) -> std::io::Result<()> {
    let (app, mut workers) = (Arc::new(app), tokio::task::JoinSet::new());
    workers.spawn(app.store.clone().work());
    workers.spawn(crate::calls::forget(app.store.clone(), app.settings.log_days));
    let service = router(Arc::clone(&app)).into_make_service_with_connect_info::<SocketAddr>();
    let served = axum::serve(listener, service).with_graceful_shutdown(stop).await;
    app.finish_tasks().await;
    served
}
