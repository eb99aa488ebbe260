//! What each kind of argument of a handler adds to the OpenAPI document.

use abiline_service::published::ApiCaller;
use abiline_service::{Administrator, Member};
use axum::extract::{Path, RawQuery, Request, State};
use axum::http::HeaderMap;
use schemars::JsonSchema;

use super::auth::Address;
use super::download::Wanted;
use super::extract::{Body, FORM, Form, Ids, LanguageCode, Names, OptionalBody, Params, Preferred};
use super::public_url::PublicUrl;
use super::route::{Input, Route};

impl<T: JsonSchema, const MAX_BYTES: usize> Input for Body<T, MAX_BYTES> {
    fn describe(route: Route) -> Route {
        route.body::<T>()
    }
}

impl<T: JsonSchema> Input for OptionalBody<T> {
    fn describe(route: Route) -> Route {
        route.optional_body::<T>()
    }
}

impl<T: JsonSchema> Input for Form<T> {
    fn describe(route: Route) -> Route {
        Route { body_type: FORM, ..route.body::<T>() }
    }
}

impl<T: JsonSchema> Input for Params<T> {
    fn describe(route: Route) -> Route {
        route.query::<T>()
    }
}

impl<T: Input, E> Input for Result<T, E> {
    fn describe(route: Route) -> Route {
        T::describe(route)
    }
}

impl<A: Input, B: Input> Input for (A, B) {
    fn describe(route: Route) -> Route {
        B::describe(A::describe(route))
    }
}

impl Input for Preferred {
    fn describe(route: Route) -> Route {
        route.header("Accept-Language", "`et`, `de`, `es` or `fr` for descriptions in that language")
    }
}

impl Input for LanguageCode {
    fn describe(route: Route) -> Route {
        route.header(
            "Accept-Language",
            "The language of descriptions: `et`, `de`, `es`, `fr` or any that a plugin speaks",
        )
    }
}

// The path tells of these, or else the route does itself.
impl<const N: usize> Input for Ids<N> {}
impl<const N: usize> Input for Names<N> {}
impl<T> Input for Path<T> {}
impl<T> Input for State<T> {}
impl Input for Address {}
impl Input for Administrator {}
impl Input for ApiCaller {}
impl Input for HeaderMap {}
impl Input for Member {}
impl Input for PublicUrl {}
impl Input for RawQuery {}
impl Input for Request {}
impl Input for Wanted {}
