//! Every route, with its handler.

mod agents;
mod apps;
mod calls;
mod cards;
mod chat;
mod consents;
mod conversations;
mod deleted;
mod entities;
mod executions;
mod export;
mod feedback;
mod imports;
mod jobs;
mod keys;
mod mcp;
mod oauth;
mod operations;
mod overview;
mod people;
mod plugins;
mod published;
mod query;
mod saved_questions;
mod semantics;
mod server;
mod sign_in;
mod sources;
mod typed;
mod webhooks;

use super::route::Route;

pub use plugins::TOOL_PATH;

/// In the order of the OpenAPI document.
pub fn all() -> impl Iterator<Item = Route> {
    let modules = [
        chat::routes,
        query::routes,
        conversations::routes,
        cards::routes,
        operations::routes,
        executions::routes,
        plugins::routes,
        overview::routes,
        entities::routes,
        typed::routes,
        imports::routes,
        export::routes,
        keys::routes,
        sign_in::routes,
        people::routes,
        saved_questions::routes,
        feedback::routes,
        sources::routes,
        semantics::routes,
        calls::routes,
        jobs::routes,
        server::routes,
        agents::routes,
        apps::routes,
        published::routes,
        webhooks::routes,
        mcp::routes,
        oauth::routes,
        consents::routes,
    ];
    modules.into_iter().flat_map(|routes| routes())
}
