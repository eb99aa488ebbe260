//! Confirming and rejecting cards: a conversation's, and those that agents have left.

use std::sync::Arc;

use abiline_engine::{Error, Id};
use axum::Json;
use axum::extract::State;
use axum::http::{Method, StatusCode};
use bson::doc;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::{ApiError, ApiResult};
use super::extract::{Ids, OptionalBody, Paging, Params};
use super::{App, Executed, Route};
use crate::cards::{self, Card, Decided, StoredCard};
use crate::member::Member;
use crate::sessions::Session;

pub fn routes() -> Vec<Route> {
    let decisions = [
        Route::new(
            Method::POST,
            "/api/{db}/ai/sessions/{id}/confirm",
            in_session::<true>,
            "Execute the pending card, once",
        ),
        Route::new(Method::POST, "/api/{db}/ai/sessions/{id}/reject", in_session::<false>, "Drop the pending card"),
        Route::new(Method::POST, "/api/{db}/ai/cards/{id}/confirm", by_id::<true>, "Execute a card, once"),
        Route::new(Method::POST, "/api/{db}/ai/cards/{id}/reject", by_id::<false>, "Drop a card"),
    ];
    let inbox = Route::new(
        Method::GET,
        "/api/{db}/ai/cards",
        inbox,
        "The cards that agents have left for the caller, newest first",
    );
    let decisions = decisions.map(|route| route.optional_body::<Decision>().fails(409, "The card is not pending"));
    decisions.into_iter().chain([inbox.query::<Inbox>()]).collect()
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Decision {
    /// In a conversation, the card that the person saw. It is 409 if another has replaced it.
    #[serde(alias = "card")]
    card_id: Option<String>,
    /// If one operation fails, none is applied.
    atomic: Option<bool>,
}

/// After a confirmation, it also has what execute returns.
#[derive(Serialize, JsonSchema)]
struct Settled {
    card: Card,
    #[serde(flatten)]
    #[schemars(with = "Option<Executed>")]
    outcome: Option<serde_json::Value>,
}

async fn decide(app: Arc<App>, member: Member, card: StoredCard, confirms: bool, atomic: bool) -> ApiResult<Settled> {
    let work = async move {
        let session = card.session.clone();
        let Decided { card, is_first } =
            if confirms { card.confirm(&member, atomic).await? } else { card.reject(&member).await? };
        if let Some(session) = session.filter(|_| is_first) {
            Session::open(&member, session.parse()?).await?.note(&member, &card).await?;
        }
        Ok(Json(Settled { outcome: card.outcome.clone(), card }))
    };
    app.detach(work).await.map_err(ApiError::internal)?
}

async fn in_session<const CONFIRMS: bool>(
    State(app): State<Arc<App>>,
    member: Member,
    Ids([id]): Ids<1>,
    OptionalBody(decision): OptionalBody<Decision>,
) -> ApiResult<Settled> {
    let mut filter = doc! {"session": Session::open(&member, id).await?.id};
    let is_named = decision.card_id.is_some();
    filter.extend(decision.card_id.map(|card| ("_id".to_owned(), card.into())));
    let card = cards::stored(&member, filter, 0, 1).await?.pop().filter(|card| is_named || card.is_undecided());
    let card = card.ok_or_else(|| {
        ApiError::new(StatusCode::CONFLICT, "card_not_pending", "The conversation has no such pending card")
    })?;
    decide(app, member, card, CONFIRMS, decision.atomic == Some(true)).await
}

async fn by_id<const CONFIRMS: bool>(
    State(app): State<Arc<App>>,
    member: Member,
    Ids([id]): Ids<1>,
    OptionalBody(decision): OptionalBody<Decision>,
) -> ApiResult<Settled> {
    let missing = |id: Id| Error::not_found(format!("Card {id} not found"));
    let card = cards::stored(&member, doc! {"_id": id.to_string()}, 0, 1).await?.pop().ok_or_else(|| missing(id))?;
    decide(app, member, card, CONFIRMS, decision.atomic == Some(true)).await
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
    let filter = doc! {"session": null};
    let filter = if pending { cards::waiting_and(filter) } else { filter };
    let stored = cards::stored(&member, filter, skip, Paging { limit, skip }.limit()).await?;
    Ok(Json(Cards { cards: cards::current(&member.database, stored).await? }))
}
