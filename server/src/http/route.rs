//! A route's one declaration, from which both the router and the OpenAPI document are made.

use std::sync::Arc;

use axum::handler::Handler;
use axum::http::Method;
use axum::routing::{MethodFilter, MethodRouter, on};
use schemars::{JsonSchema, Schema, SchemaGenerator};

use super::App;
use super::error::ApiResult;

pub type SchemaOf = fn(&mut SchemaGenerator) -> Schema;

pub struct Route {
    pub method: Method,
    pub path: &'static str,
    pub summary: &'static str,
    pub handler: MethodRouter<Arc<App>>,
    pub response: SchemaOf,
    pub body: Option<SchemaOf>,
    pub query: Option<SchemaOf>,
    pub headers: Vec<(&'static str, &'static str)>,
    /// Beyond those that every route of its kind has.
    pub errors: Vec<(u16, &'static str)>,
}

/// A handler's reply, read off its signature so that the document cannot disagree with it.
pub trait Replies<Arguments> {
    type Reply: JsonSchema;
}

macro_rules! replies {
    ($($argument:ident),*) => {
        impl<F, Fut, R, $($argument),*> Replies<($($argument,)*)> for F
        where
            F: Fn($($argument),*) -> Fut,
            Fut: Future<Output = ApiResult<R>>,
            R: JsonSchema,
        {
            type Reply = R;
        }
    };
}

replies!();
replies!(A);
replies!(A, B);
replies!(A, B, C);

impl Route {
    pub fn new<H, T, A>(method: Method, path: &'static str, handler: H, summary: &'static str) -> Self
    where
        H: Handler<T, Arc<App>> + Replies<A>,
        T: 'static,
    {
        let handler = on(MethodFilter::try_from(method.clone()).expect("a standard method"), handler);
        let response = SchemaGenerator::subschema_for::<H::Reply>;
        Self {
            method,
            path,
            summary,
            handler,
            response,
            body: None,
            query: None,
            headers: Vec::new(),
            errors: Vec::new(),
        }
    }

    pub fn body<T: JsonSchema>(self) -> Self {
        Self { body: Some(SchemaGenerator::subschema_for::<T>), ..self }
    }

    pub fn query<T: JsonSchema>(self) -> Self {
        Self { query: Some(T::json_schema), ..self }
    }

    pub fn header(mut self, name: &'static str, meaning: &'static str) -> Self {
        self.headers.push((name, meaning));
        self
    }

    pub fn translated(self) -> Self {
        self.header("Accept-Language", "`et` for descriptions in Estonian")
    }

    pub fn fails(mut self, status: u16, when: &'static str) -> Self {
        self.errors.push((status, when));
        self
    }
}
