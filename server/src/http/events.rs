//! A reply of server-sent events.

use std::convert::Infallible;
use std::time::Duration;

use axum::response::sse::{self, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use schemars::{JsonSchema, SchemaGenerator};
use serde::Serialize;
use serde_json::json;
use tokio::sync::mpsc::UnboundedReceiver;

use super::route::Content;

const KEEP_ALIVE: Duration = Duration::from_secs(2);

/// An event serialises as `{"event", "data"}`.
pub struct Events<E>(pub UnboundedReceiver<E>);

impl<E: JsonSchema> Content for Events<E> {
    fn describe(generator: &mut SchemaGenerator) -> serde_json::Value {
        // On the wire, `data` is the JSON text of what `x-events` describes.
        let event = json!({"type": "object", "properties": {"event": {"type": "string"}, "data": {"type": "string"}}});
        json!({"text/event-stream": {"schema": event, "x-events": generator.subschema_for::<E>()}})
    }
}

impl<E: Serialize + Send + 'static> IntoResponse for Events<E> {
    fn into_response(self) -> Response {
        let stream = futures_util::stream::unfold(self.0, async |mut events| {
            let event = json!(events.recv().await?);
            let sent = sse::Event::default().event(event["event"].as_str()?).data(event["data"].to_string());
            Some((Ok::<_, Infallible>(sent), events))
        });
        // The header tells nginx not to hold the events back.
        ([("x-accel-buffering", "no")], Sse::new(stream).keep_alive(KeepAlive::new().interval(KEEP_ALIVE)))
            .into_response()
    }
}
