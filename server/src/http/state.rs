//! What a handler can reach.

use std::sync::Arc;

use abiline_service::Service;
use axum::extract::{FromRef, State};

use crate::courier::HttpCourier;
use crate::openid::Provider;
use crate::settings::HttpSettings;

#[derive(Clone)]
pub struct ServerState {
    pub service: Arc<Service>,
    pub courier: Arc<HttpCourier>,
    pub settings: Arc<HttpSettings>,
    pub provider: Option<Arc<Provider>>,
    pub openapi: Arc<serde_json::Value>,
}

/// All that most handlers need of the state.
pub type WithService = State<Arc<Service>>;

impl FromRef<ServerState> for Arc<Service> {
    fn from_ref(state: &ServerState) -> Self {
        Arc::clone(&state.service)
    }
}
