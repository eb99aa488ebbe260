//! Webhooks and their deliveries, for administrators.

use abiline_service::Administrator;
use abiline_service::webhooks::{self, DeliveryPage, NewWebhook, ShownWebhook, WebhookState};
use axum::Json;
use axum::extract::State;
use axum::http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::deleted::Deleted;
use crate::http::error::ApiResult;
use crate::http::extract::{Body, Ids, Paging, Params};
use crate::http::route::Route;
use crate::http::state::{ServerState, WithService};

pub fn routes() -> Vec<Route> {
    let (all, one) = ("/api/{db}/admin/webhooks", "/api/{db}/admin/webhooks/{id}");
    vec![
        Route::new(Method::GET, all, list, "The webhooks, with those that plugin entities define"),
        Route::new(Method::POST, all, add, "Add a webhook"),
        Route::new(Method::PUT, one, set_state, "Pause or resume a webhook"),
        Route::new(Method::DELETE, one, remove, "Remove a webhook and its deliveries"),
        Route::new(
            Method::GET,
            "/api/{db}/admin/deliveries",
            deliveries,
            "The events of webhooks and listeners, newest first",
        ),
    ]
}

#[derive(Serialize, JsonSchema)]
struct Webhooks {
    webhooks: Vec<ShownWebhook>,
}

async fn list(State(service): WithService, admin: Administrator) -> ApiResult<Webhooks> {
    Ok(Json(Webhooks { webhooks: webhooks::list(&service, &admin).await? }))
}

async fn add(
    State(state): State<ServerState>,
    admin: Administrator,
    Body(new): Body<NewWebhook>,
) -> ApiResult<ShownWebhook> {
    Ok(Json(webhooks::add(&state.service, &*state.courier, &admin, new).await?))
}

async fn set_state(
    State(service): WithService,
    admin: Administrator,
    Ids([id]): Ids<1>,
    Body(state): Body<WebhookState>,
) -> ApiResult<ShownWebhook> {
    Ok(Json(webhooks::set_state(&service, &admin, id, state).await?))
}

async fn remove(admin: Administrator, Ids([id]): Ids<1>) -> ApiResult<Deleted> {
    webhooks::remove(&admin, id).await?;
    Deleted::reply()
}

#[derive(Deserialize, JsonSchema)]
struct DeliveryParams {
    /// Only those of the webhook with this id, or of the listener with this name.
    to: Option<String>,
    /// 100 by default, and 1,000 at most.
    limit: Option<u32>,
    #[serde(default)]
    skip: u32,
}

async fn deliveries(
    admin: Administrator,
    Params(DeliveryParams { to, limit, skip }): Params<DeliveryParams>,
) -> ApiResult<DeliveryPage> {
    Ok(Json(webhooks::deliveries(&admin, to.as_deref(), skip, Paging { limit, skip }.limit()).await?))
}
