//! A route's one declaration, from which both the router and the OpenAPI document are made.

use axum::handler::Handler;
use axum::http::Method;
use axum::routing::{MethodFilter, MethodRouter, on};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Value as Json, json};

use super::error::ApiError;
use super::extract::FORM;
use super::state::ServerState;

pub type SchemaOf = fn(&mut SchemaGenerator) -> Schema;

#[derive(Clone)]
pub struct Route {
    pub method: Method,
    pub path: &'static str,
    pub summary: &'static str,
    pub handler: MethodRouter<ServerState>,
    pub response: fn(&mut SchemaGenerator) -> Json,
    /// The status of a success.
    pub status: u16,
    pub body: Option<SchemaOf>,
    pub body_type: &'static str,
    pub needs_body: bool,
    /// Its body is a file and not JSON.
    pub takes_file: bool,
    /// The security schemes, of which any one will do.
    pub security: &'static [&'static str],
    pub query: Option<SchemaOf>,
    pub headers: Vec<(&'static str, &'static str)>,
    /// Beyond those that every route of its kind has.
    pub errors: Vec<(u16, &'static str)>,
}

/// A body, as OpenAPI describes it under `content`.
pub trait Content {
    fn describe(generator: &mut SchemaGenerator) -> Json;
}

impl<T: JsonSchema> Content for axum::Json<T> {
    fn describe(generator: &mut SchemaGenerator) -> Json {
        json!({"application/json": {"schema": generator.subschema_for::<T>()}})
    }
}

/// A handler's reply, read off its signature so that the document cannot disagree with it.
pub trait Replies<Arguments> {
    type Reply: Content;
}

macro_rules! replies {
    ($($argument:ident),*) => {
        impl<F, Fut, R, $($argument),*> Replies<($($argument,)*)> for F
        where
            F: Fn($($argument),*) -> Fut,
            Fut: Future<Output = Result<R, ApiError>>,
            R: Content,
        {
            type Reply = R;
        }
    };
}

replies!();
replies!(A);
replies!(A, B);
replies!(A, B, C);
replies!(A, B, C, D);
replies!(A, B, C, D, E);

impl Route {
    pub fn new<H, T, A>(method: Method, path: &'static str, handler: H, summary: &'static str) -> Self
    where
        H: Handler<T, ServerState> + Replies<A>,
        T: 'static,
    {
        let handler = on(MethodFilter::try_from(method.clone()).expect("a standard method"), handler);
        let response = H::Reply::describe;
        Self {
            method,
            path,
            summary,
            handler,
            response,
            status: 200,
            body: None,
            body_type: "application/json",
            needs_body: true,
            takes_file: false,
            security: if path.starts_with("/api/") { &["bearer"] } else { &[] },
            query: None,
            headers: Vec::new(),
            errors: Vec::new(),
        }
    }

    pub fn body<T: JsonSchema>(self) -> Self {
        Self { body: Some(SchemaGenerator::subschema_for::<T>), ..self }
    }

    pub fn optional_body<T: JsonSchema>(self) -> Self {
        Self { needs_body: false, ..self.body::<T>() }
    }

    pub fn form_body<T: JsonSchema>(self) -> Self {
        Self { body_type: FORM, ..self.body::<T>() }
    }

    pub fn succeeds(self, status: u16) -> Self {
        Self { status, ..self }
    }

    pub fn file_body(self) -> Self {
        Self { takes_file: true, ..self }
            .fails(408, "The file did not arrive in time")
            .fails(413, "The file is too large")
    }

    /// Entu's own path has no `/api`.
    pub fn and_at_entus_path(self) -> [Self; 2] {
        let path = self.path.trim_start_matches("/api");
        [self.clone(), Self { path, summary: "The same at the path that Entu's web app calls", ..self }]
    }

    pub fn secured_by(self, security: &'static [&'static str]) -> Self {
        Self { security, ..self }
    }

    pub fn query<T: JsonSchema>(self) -> Self {
        Self { query: Some(T::json_schema), ..self }
    }

    pub fn header(mut self, name: &'static str, meaning: &'static str) -> Self {
        self.headers.push((name, meaning));
        self
    }

    pub fn translated(self) -> Self {
        self.header("Accept-Language", "`et`, `de`, `es` or `fr` for descriptions in that language")
    }

    pub fn asks_model(self) -> Self {
        self.fails(402, "The month's tokens are used up")
            .fails(502, "The model service failed, timed out or cannot be reached")
            .fails(503, "The database is unavailable, or too many requests wait for the model")
    }

    pub fn fails(mut self, status: u16, when: &'static str) -> Self {
        self.errors.push((status, when));
        self
    }
}
