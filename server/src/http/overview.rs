//! What a client needs before it can show anything: who is signed in, and which types there are.

use abiline_assistant::Workspace;
use abiline_engine::host::{Language, Translation, is_protected};
use abiline_engine::{Definition, EntityType, Kind};
use axum::Json;
use axum::http::Method;
use schemars::JsonSchema;
use serde::Serialize;

use super::Route;
use super::error::ApiResult;
use super::extract::Preferred;
use crate::member::Member;

pub fn routes() -> Vec<Route> {
    vec![
        Route::new(Method::GET, "/api/{db}/me", me, "The caller"),
        Route::new(Method::GET, "/api/{db}/types", types, "The types that the caller can read, with their definitions")
            .translated(),
    ]
}

#[derive(Serialize, JsonSchema)]
struct Me {
    #[serde(rename = "_id")]
    id: String,
    name: String,
    administrator: bool,
}

async fn me(member: Member) -> ApiResult<Me> {
    let (host, id) = (member.host().await?, member.person.to_string());
    let name = host.name_of(member.person).await.unwrap_or_else(|_| id.clone());
    Ok(Json(Me { id, name, administrator: host.is_administrator() }))
}

#[derive(Serialize, JsonSchema)]
struct Types {
    types: Vec<ShownType>,
}

#[derive(Serialize, JsonSchema)]
struct ShownType {
    #[serde(rename = "_id")]
    id: String,
    name: String,
    label: String,
    plural: String,
    properties: Vec<ShownDefinition>,
}

#[derive(Serialize, JsonSchema)]
struct ShownDefinition {
    name: String,
    label: String,
    #[serde(rename = "type")]
    kind: Kind,
    mandatory: bool,
    list: bool,
    search: bool,
    set: Vec<String>,
    formula: Option<String>,
    /// The type that a reference is limited to.
    target: Option<String>,
}

fn label(labels: &[Translation], language: Language) -> Option<String> {
    let own = labels.iter().find(|label| label.language.as_deref() == Some(language.code()));
    Some(own.or(labels.first())?.string.clone())
}

async fn types(member: Member, Preferred(language): Preferred) -> ApiResult<Types> {
    let definition = |definition: &Definition| {
        let Definition { name, kind, mandatory, list, search, set, formula, labels, .. } = definition.clone();
        let label = label(&labels, language).unwrap_or_else(|| name.clone());
        ShownDefinition { name, label, kind, mandatory, list, search, set, formula, target: definition.target_type() }
    };
    let shown = |each: &EntityType| {
        let one = label(&each.labels, language).unwrap_or_else(|| each.name.clone());
        let properties = each.definitions.iter().filter(|each| !is_protected(&each.name)).map(definition).collect();
        let plural = label(&each.plurals, language).unwrap_or_else(|| one.clone());
        ShownType { id: each.id.to_string(), name: each.name.clone(), label: one, plural, properties }
    };
    let reader = member.reader().await?;
    Ok(Json(Types {
        types: reader.catalogue().types().filter(|each| !EntityType::is_reserved(&each.name)).map(shown).collect(),
    }))
}
