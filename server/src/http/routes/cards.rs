//! Confirming and rejecting cards: a conversation's, and those that agents have left.

use abiline_service::Member;
use abiline_service::cards::{self, Card};
use abiline_service::decisions::{self, Decision};
use abiline_service::executions::ExecutionResult;
use abiline_service::revisions::{self, ChangePage};
use axum::Json;
use axum::extract::State;
use axum::http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::http::error::ApiResult;
use crate::http::extract::{Body, Ids, OptionalBody, Paging, Params, Preferred};
use crate::http::route::Route;
use crate::http::state::WithService;

pub fn routes() -> Vec<Route> {
    let decisions = [
        Route::new(
            Method::POST,
            "/api/{db}/ai/sessions/{id}/confirm",
            confirm_pending,
            "Execute the pending card, once",
        ),
        Route::new(Method::POST, "/api/{db}/ai/sessions/{id}/reject", reject_pending, "Drop the pending card"),
        Route::new(Method::POST, "/api/{db}/ai/cards/{id}/confirm", confirm, "Execute a card, once"),
        Route::new(Method::POST, "/api/{db}/ai/cards/{id}/reject", reject, "Drop a card"),
    ];
    let inbox = Route::new(
        Method::GET,
        "/api/{db}/ai/cards",
        inbox,
        "The cards that agents have left for the caller, newest first",
    );
    let decisions = decisions.map(|route| route.fails(409, "The card is not pending"));
    let one = Route::new(Method::GET, "/api/{db}/ai/cards/{id}", get, "One of the caller's cards, as it is now");
    let changes =
        Route::new(Method::GET, "/api/{db}/ai/cards/{id}/changes", changes, "A page of one operation's whole diff");
    let revise = Route::new(
        Method::POST,
        "/api/{db}/ai/cards/{id}/revise",
        revise,
        "Replace a card with one that has these operations",
    );
    let of_waiting = [changes, revise];
    let of_waiting = of_waiting.map(|route| route.fails(409, "The card is not pending"));
    decisions.into_iter().chain([inbox, one]).chain(of_waiting).collect()
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Decision")]
struct DecisionBody {
    /// In a conversation, the card that the person saw. It is 409 if another has replaced it.
    #[serde(alias = "card")]
    card_id: Option<String>,
    /// If one operation fails, none is applied. That is the default.
    atomic: Option<bool>,
}

impl DecisionBody {
    fn confirmation(&self) -> Decision {
        Decision::Confirm { atomic: self.atomic != Some(false) }
    }
}

/// After a confirmation, it also has what execute returns.
#[derive(Serialize, JsonSchema)]
struct Settled {
    card: Card,
    #[serde(flatten)]
    #[schemars(with = "Option<ExecutionResult>")]
    outcome: Option<serde_json::Value>,
}

impl From<Card> for Settled {
    fn from(card: Card) -> Self {
        Self { outcome: card.outcome.clone(), card }
    }
}

async fn confirm_pending(
    State(service): WithService,
    member: Member,
    Ids([id]): Ids<1>,
    OptionalBody(body): OptionalBody<DecisionBody>,
) -> ApiResult<Settled> {
    Ok(Json(
        decisions::in_conversation(&service, member, id, body.card_id.as_deref(), body.confirmation()).await?.into(),
    ))
}

async fn reject_pending(
    State(service): WithService,
    member: Member,
    Ids([id]): Ids<1>,
    OptionalBody(body): OptionalBody<DecisionBody>,
) -> ApiResult<Settled> {
    Ok(Json(decisions::in_conversation(&service, member, id, body.card_id.as_deref(), Decision::Reject).await?.into()))
}

async fn confirm(
    State(service): WithService,
    member: Member,
    Ids([id]): Ids<1>,
    OptionalBody(body): OptionalBody<DecisionBody>,
) -> ApiResult<Settled> {
    Ok(Json(decisions::on_card(&service, member, id, body.confirmation()).await?.into()))
}

async fn reject(
    State(service): WithService,
    member: Member,
    Ids([id]): Ids<1>,
    _: OptionalBody<DecisionBody>,
) -> ApiResult<Settled> {
    Ok(Json(decisions::on_card(&service, member, id, Decision::Reject).await?.into()))
}

#[derive(Serialize, JsonSchema)]
struct Cards {
    cards: Vec<Card>,
}

#[derive(Deserialize, JsonSchema)]
struct Inbox {
    /// Only those that still wait for a decision.
    #[serde(default)]
    pending: bool,
    /// 100 by default, and 1,000 at most.
    limit: Option<u32>,
    #[serde(default)]
    skip: u32,
}

async fn inbox(member: Member, Params(Inbox { pending, limit, skip }): Params<Inbox>) -> ApiResult<Cards> {
    Ok(Json(Cards { cards: cards::inbox(&member, pending, skip, Paging { limit, skip }.limit()).await? }))
}

async fn get(member: Member, Ids([id]): Ids<1>) -> ApiResult<Card> {
    Ok(Json(cards::get(&member, &id.to_string()).await?))
}

#[derive(Deserialize, JsonSchema)]
struct Page {
    /// Its place on the card, from 0.
    #[serde(default)]
    operation: usize,
    /// How many entities: 100 by default, and 1,000 at most.
    limit: Option<u32>,
    #[serde(default)]
    skip: u32,
}

async fn changes(
    member: Member,
    Ids([id]): Ids<1>,
    Params(Page { operation, limit, skip }): Params<Page>,
) -> ApiResult<ChangePage> {
    Ok(Json(revisions::changes(&member, id, operation, skip as usize, Paging { limit, skip }.limit() as usize).await?))
}

#[derive(Deserialize, JsonSchema)]
struct Revision {
    #[schemars(schema_with = "super::operations::operations_schema")]
    operations: serde_json::Value,
}

async fn revise(
    State(service): WithService,
    member: Member,
    Ids([id]): Ids<1>,
    Preferred(language): Preferred,
    Body(Revision { operations }): Body<Revision>,
) -> ApiResult<Card> {
    Ok(Json(revisions::revise(&service, &member, id, &operations, language).await?))
}
