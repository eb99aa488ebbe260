//! A route's one declaration, from which both the router and the OpenAPI document are made.

use axum::handler::Handler;
use axum::http::Method;
use axum::routing::{MethodFilter, MethodRouter, on};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Value as Json, json};

use super::error::ApiError;
use super::state::ServerState;

pub type SchemaOf = fn(&mut SchemaGenerator) -> Schema;

#[derive(Clone)]
pub struct Route {
    pub method: Method,
    pub path: &'static str,
    pub summary: &'static str,
    /// The handler's module and its own name, which are the route's tag and its `operationId`.
    pub name: [&'static str; 2],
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
    pub query: Vec<SchemaOf>,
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

/// What an argument of a handler reads of the request.
pub trait Input {
    fn describe(route: Route) -> Route {
        route
    }
}

/// A handler's arguments and its reply, read off its signature so that the document cannot disagree with it.
pub trait Signature<Arguments> {
    type Reply: Content;

    fn describe(route: Route) -> Route;
}

macro_rules! signature {
    ($($argument:ident),*) => {
        impl<F, Fut, R, $($argument: Input),*> Signature<($($argument,)*)> for F
        where
            F: Fn($($argument),*) -> Fut,
            Fut: Future<Output = Result<R, ApiError>>,
            R: Content,
        {
            type Reply = R;

            fn describe(route: Route) -> Route {
                $(let route = $argument::describe(route);)*
                route
            }
        }
    };
}

signature!();
signature!(A);
signature!(A, B);
signature!(A, B, C);
signature!(A, B, C, D);
signature!(A, B, C, D, E);

impl Route {
    pub fn new<H, T, A>(method: Method, path: &'static str, handler: H, summary: &'static str) -> Self
    where
        H: Handler<T, ServerState> + Signature<A>,
        T: 'static,
    {
        let handler = on(MethodFilter::try_from(method.clone()).expect("a standard method"), handler);
        let response = H::Reply::describe;
        let mut parts = std::any::type_name::<H>().rsplit("::");
        let [function, module] = [parts.next(), parts.next()].map(Option::unwrap_or_default);
        H::describe(Self {
            name: [module, function],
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
            query: Vec::new(),
            headers: Vec::new(),
            errors: Vec::new(),
        })
    }

    pub fn body<T: JsonSchema>(self) -> Self {
        Self { body: Some(SchemaGenerator::subschema_for::<T>), ..self }
    }

    pub fn optional_body<T: JsonSchema>(self) -> Self {
        Self { needs_body: false, ..self.body::<T>() }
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

    pub fn query<T: JsonSchema>(mut self) -> Self {
        self.query.push(T::json_schema);
        self
    }

    pub fn header(mut self, name: &'static str, meaning: &'static str) -> Self {
        self.headers.retain(|(known, _)| *known != name);
        self.headers.push((name, meaning));
        self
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
