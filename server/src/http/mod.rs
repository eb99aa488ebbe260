//! The REST API and the console. A handler reads the request, calls one function of `abiline-service`, and shapes the reply.

mod auth;
mod behind;
mod body;
mod console;
mod download;
mod edit;
mod error;
mod events;
mod extract;
mod inputs;
mod openapi;
mod public_url;
mod route;
mod routes;
mod serve;
mod state;

pub use openapi::document as openapi;
pub use serve::serve;
