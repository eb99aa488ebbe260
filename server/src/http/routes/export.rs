//! A type's entities as a file.

use abiline_service::Member;
use abiline_service::export::Export;
use abiline_sheets::Format;
use axum::extract::State;
use axum::http::Method;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::http::download::{Download, Wanted};
use crate::http::error::ApiError;
use crate::http::extract::{Names, Params, Preferred};
use crate::http::route::Route;
use crate::http::state::WithService;

pub fn routes() -> Vec<Route> {
    let summary = "All the entities of a type that the caller can see, as CSV or XLSX";
    vec![Route::new(Method::GET, "/api/{db}/export/{type}", export, summary)]
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ExportParams {
    /// With none, it is what `Accept` asks for, or else CSV.
    format: Option<Format>,
    time_zone: Option<String>,
    /// Only what this query string of `GET /entity` finds.
    filter: Option<String>,
    /// Only these properties, with commas between.
    props: Option<String>,
}

async fn export(
    State(service): WithService,
    member: Member,
    Names([type_name]): Names<1>,
    (Wanted(accepted), preferred): (Wanted, Preferred),
    Params(params): Params<ExportParams>,
) -> Result<Download, ApiError> {
    let (format, zone) =
        (params.format.or(accepted).unwrap_or_default(), service.zone(&member, params.time_zone.as_deref()).await?);
    let export = Export::of_type(&member, &type_name, params.filter.as_deref(), preferred.for_data(), zone).await?;
    let export = export.narrowed(params.props.as_deref());
    Download::stream(&member, &type_name, format, |out| export.write(format, out)).await
}
