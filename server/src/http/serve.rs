//! The router with its middleware, and serving it.

use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use abiline_service::{Error, Service, workers};
use axum::Router;
use axum::extract::{ConnectInfo, DefaultBodyLimit, Request};
use axum::http::{HeaderName, Method, StatusCode};
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use axum::serve::Listener;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service as _, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::cors::{AllowHeaders, CorsLayer};

use super::body::MAX_BODY_BYTES;
use super::error::ApiError;
use super::state::ServerState;
use super::{behind, console, openapi, routes};
use crate::courier::HttpCourier;
use crate::openid::Provider;
use crate::settings::HttpSettings;

fn router(state: ServerState) -> Router {
    let cors = CorsLayer::new()
        .allow_origin(state.settings.cors_origins.clone())
        .allow_methods([Method::GET, Method::POST, Method::PUT, Method::DELETE])
        // MCP names some of its headers after a tool's parameters, so no list could have them all.
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers(
            [
                "mcp-protocol-version",
                "mcp-session-id",
                "retry-after",
                "www-authenticate",
                "x-truncated",
                behind::HEADER,
            ]
            .map(HeaderName::from_static),
        )
        .max_age(Duration::from_secs(3600));
    routes::all()
        .fold(console::add_to(Router::new()), |router, route| router.route(route.path, route.handler))
        .fallback(async || {
            ApiError::new(StatusCode::NOT_FOUND, "no_route", "There is no such route; see /openapi.json")
        })
        .method_not_allowed_fallback(async || {
            ApiError::new(StatusCode::METHOD_NOT_ALLOWED, "wrong_method", "The route does not take this method")
        })
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(CatchPanicLayer::custom(|_| ApiError::from(Error::internal("a handler panicked")).into_response()))
        .layer(from_fn(behind::mark))
        .layer(cors)
        .layer(from_fn(log))
        .with_state(state)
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
    service: Arc<Service>,
    settings: HttpSettings,
    stop: impl Future<Output = ()> + Send + 'static,
) -> anyhow::Result<()> {
    let courier = Arc::new(HttpCourier::new(&settings.webhook_networks));
    let (_workers, read_timeout) = (workers::start(&service, courier.clone()), settings.read_timeout());
    let (provider, openapi) = (Provider::of(&settings)?.map(Arc::new), openapi::document()?.into());
    let state = ServerState { service: Arc::clone(&service), settings: settings.into(), provider, courier, openapi };
    accept(listener, router(state), read_timeout, stop).await;
    service.finish_tasks().await;
    Ok(())
}

/// As `axum::serve` does, but that has no time limit for a request's header.
async fn accept(mut listener: TcpListener, router: Router, header_timeout: Duration, stop: impl Future<Output = ()>) {
    let (connections, mut http, mut stop) = (GracefulShutdown::new(), http1::Builder::new(), pin!(stop));
    http.timer(TokioTimer::new()).header_read_timeout(header_timeout);
    loop {
        let (stream, address) = tokio::select! {
            accepted = Listener::accept(&mut listener) => accepted,
            () = &mut stop => break,
        };
        // Otherwise the last piece of a streamed reply waits 40 ms for the client's acknowledgement.
        _ = stream.set_nodelay(true);
        let router = TowerToHyperService::new(router.clone());
        let service = service_fn(move |mut request: Request<Incoming>| {
            request.extensions_mut().insert(ConnectInfo(address));
            router.call(request)
        });
        tokio::spawn(connections.watch(http.serve_connection(TokioIo::new(stream), service)));
    }
    drop(listener);
    connections.shutdown().await;
}
