//! Importing a file.

use abiline_engine::Id;
use abiline_service::imports::{self, Correction, Import, Upload};
use abiline_service::{Administrator, Member};
use abiline_sheets::{Format, MAX_FILE_BYTES};
use axum::Json;
use axum::extract::{Request, State};
use axum::http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::http::body::receive_bytes;
use crate::http::download::Download;
use crate::http::error::{ApiError, ApiResult};
use crate::http::extract::{Body, Ids, OptionalBody, Paging, Params};
use crate::http::route::Route;
use crate::http::state::ServerState;

pub fn routes() -> Vec<Route> {
    let (all, one) = ("/api/{db}/imports", "/api/{db}/imports/{id}");
    let steps = [
        Route::new(Method::PUT, one, correct, "Correct the mapping, and have the file checked again"),
        Route::new(Method::POST, "/api/{db}/imports/{id}/confirm", confirm, "Apply it"),
        Route::new(Method::POST, "/api/{db}/imports/{id}/reject", reject, "Discard it, and its file"),
        Route::new(Method::POST, "/api/{db}/imports/{id}/undo", undo, "Take all of it back"),
    ];
    let others = [
        Route::new(
            Method::POST,
            all,
            create,
            "Send a CSV, TSV, XLSX or SQLite file to be checked. It writes no entity",
        )
        .file_body(),
        Route::new(Method::GET, all, list, "The caller's imports, newest first"),
        Route::new(Method::GET, "/api/{db}/admin/imports", list_all, "Everybody's imports, newest first"),
        Route::new(Method::GET, one, show, "An import, with a page of its diff and of its problems"),
        Route::new(Method::GET, "/api/{db}/imports/{id}/refused", refused, "The refused rows, as CSV"),
    ];
    others
        .into_iter()
        .chain(steps.map(|route| route.fails(409, "Its status, an open question or later work is in the way")))
        .collect()
}

async fn first_page(member: &Member, id: Id) -> ApiResult<Import> {
    Ok(Json(imports::show(member, id, 0, Paging { limit: None, skip: 0 }.limit()).await?))
}

async fn create(
    State(state): State<ServerState>,
    member: Member,
    Params(upload): Params<Upload>,
    request: Request,
) -> ApiResult<Import> {
    let zone = state.service.zone(&member, upload.time_zone.as_deref()).await?;
    let file = receive_bytes(request.into_body(), MAX_FILE_BYTES, state.settings.read_timeout()).await?;
    first_page(&member, imports::create(&member, file, upload, &zone).await?.id).await
}

#[derive(Serialize, JsonSchema)]
struct Imports {
    imports: Vec<Import>,
}

async fn list(member: Member, Params(paging): Params<Paging>) -> ApiResult<Imports> {
    Ok(Json(Imports { imports: imports::list(&member, paging.skip, paging.limit()).await? }))
}

async fn list_all(admin: Administrator, Params(paging): Params<Paging>) -> ApiResult<Imports> {
    Ok(Json(Imports { imports: imports::list_all(&admin, paging.skip, paging.limit()).await? }))
}

async fn show(member: Member, Ids([id]): Ids<1>, Params(paging): Params<Paging>) -> ApiResult<Import> {
    Ok(Json(imports::show(&member, id, paging.skip, paging.limit()).await?))
}

async fn correct(member: Member, Ids([id]): Ids<1>, Body(correction): Body<Correction>) -> ApiResult<Import> {
    imports::correct(&member, id, correction).await?;
    first_page(&member, id).await
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
struct ImportConfirmation {
    /// Agrees that the refused rows are left out.
    skip_refused: bool,
}

async fn confirm(
    member: Member,
    Ids([id]): Ids<1>,
    OptionalBody(given): OptionalBody<ImportConfirmation>,
) -> ApiResult<Import> {
    imports::confirm(&member, id, given.skip_refused).await?;
    first_page(&member, id).await
}

async fn reject(member: Member, Ids([id]): Ids<1>) -> ApiResult<Import> {
    imports::reject(&member, id).await?;
    first_page(&member, id).await
}

async fn undo(member: Member, Ids([id]): Ids<1>) -> ApiResult<Import> {
    imports::undo(&member, id).await?;
    first_page(&member, id).await
}

#[derive(Deserialize, JsonSchema)]
struct WhichSheet {
    /// By default the first that has a refused row.
    sheet: Option<String>,
}

async fn refused(member: Member, Ids([id]): Ids<1>, Params(which): Params<WhichSheet>) -> Result<Download, ApiError> {
    Ok(Download::of("refused", Format::Csv, imports::refused_rows(&member, id, which.sheet.as_deref()).await?))
}
