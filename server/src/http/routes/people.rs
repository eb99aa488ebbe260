//! Managing people, for administrators.

use abiline_engine::Id;
use abiline_service::Administrator;
use abiline_service::people::{Departure, Invitation, NewPerson, People, Person, Roster};
use axum::Json;
use axum::extract::State;
use axum::http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::http::error::ApiResult;
use crate::http::extract::{Body, Ids, OptionalBody, Paging, Params, Preferred};
use crate::http::public_url::PublicUrl;
use crate::http::route::Route;
use crate::http::state::WithService;

pub fn routes() -> Vec<Route> {
    let taken = "Another person has that address or name";
    vec![
        Route::new(Method::GET, "/api/{db}/admin/people", list, "The people, with their roles"),
        Route::new(Method::POST, "/api/{db}/admin/people", add, "Add a person. Their invitation is shown this once")
            .fails(409, taken),
        Route::new(
            Method::PUT,
            "/api/{db}/admin/people/{id}",
            change,
            "Make a person an administrator, or no longer one",
        ),
        Route::new(
            Method::POST,
            "/api/{db}/admin/people/{id}/invitation",
            invite,
            "Invite a person to set a new password",
        )
        .fails(409, taken),
        Route::new(
            Method::POST,
            "/api/{db}/admin/people/{id}/disable",
            disable,
            "Lock a person out, and hand on what only they own",
        ),
        Route::new(Method::POST, "/api/{db}/admin/people/{id}/enable", enable, "Let a disabled person in again"),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Search {
    /// Words that must all occur in the name or the address.
    #[serde(default)]
    q: String,
}

async fn list(
    admin: Administrator,
    Params(Search { q }): Params<Search>,
    Params(paging): Params<Paging>,
    Preferred(language): Preferred,
) -> ApiResult<Roster> {
    Ok(Json(People::for_administrator(&admin).list(&q, paging.skip as usize, paging.limit() as usize, language).await?))
}

#[derive(Serialize, JsonSchema)]
struct InvitedPerson {
    #[serde(flatten)]
    person: Person,
    invitation: Invitation,
}

async fn add(
    admin: Administrator,
    PublicUrl(console): PublicUrl,
    Body(new): Body<NewPerson>,
) -> ApiResult<InvitedPerson> {
    let (person, invitation) = People::for_administrator(&admin).add(new, &console).await?;
    Ok(Json(InvitedPerson { person, invitation }))
}

#[derive(Default, Deserialize, JsonSchema)]
struct InvitationRequest {
    /// What they sign in with once they accept it. By default that stays as it is.
    email: Option<String>,
}

async fn invite(
    admin: Administrator,
    Ids([id]): Ids<1>,
    PublicUrl(console): PublicUrl,
    OptionalBody(InvitationRequest { email }): OptionalBody<InvitationRequest>,
) -> ApiResult<InvitedPerson> {
    let (person, invitation) = People::for_administrator(&admin).invite(id, email.as_deref(), &console).await?;
    Ok(Json(InvitedPerson { person, invitation }))
}

#[derive(Deserialize, JsonSchema)]
struct PersonChange {
    administrator: bool,
}

async fn change(admin: Administrator, Ids([id]): Ids<1>, Body(change): Body<PersonChange>) -> ApiResult<Person> {
    Ok(Json(People::for_administrator(&admin).set_administrator(id, change.administrator).await?))
}

#[derive(Default, Deserialize, JsonSchema)]
struct Disabling {
    /// The id of the person who gets what only the disabled one owns. By default it is the caller.
    #[schemars(with = "Option<String>")]
    heir: Option<Id>,
}

async fn disable(
    State(service): WithService,
    admin: Administrator,
    Ids([id]): Ids<1>,
    OptionalBody(Disabling { heir }): OptionalBody<Disabling>,
) -> ApiResult<Departure> {
    Ok(Json(People::for_administrator(&admin).disable_detached(&service, id, heir).await?))
}

async fn enable(admin: Administrator, Ids([id]): Ids<1>) -> ApiResult<Person> {
    Ok(Json(People::for_administrator(&admin).enable(id).await?))
}
