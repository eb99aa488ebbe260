//! What a client needs before it can show anything: who is signed in, and which types there are.

use abiline_assistant::Workspace;
use abiline_engine::internal::{Language, Translation, is_protected};
use abiline_engine::{Definition, EntityType, Kind};
use schemars::JsonSchema;
use serde::Serialize;

use crate::error::Result;
use crate::member::Member;

#[derive(Serialize, JsonSchema)]
pub struct Me {
    #[serde(rename = "_id")]
    id: String,
    name: String,
    administrator: bool,
}

pub async fn me(member: &Member) -> Result<Me> {
    let (draft, id) = (member.draft().await?, member.person.to_string());
    let name = draft.name_of(member.person).await.unwrap_or_else(|_| id.clone());
    Ok(Me { id, name, administrator: draft.is_administrator() })
}

#[derive(Serialize, JsonSchema)]
pub struct ShownType {
    #[serde(rename = "_id")]
    id: String,
    name: String,
    label: String,
    plural: String,
    properties: Vec<ShownDefinition>,
    /// What each of its entities must meet.
    conditions: Vec<ShownCondition>,
    /// If it has any, only these operations make and delete its entities.
    #[serde(rename = "guardedBy", skip_serializing_if = "Vec::is_empty")]
    guarded_by: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct ShownCondition {
    /// In SQL.
    condition: String,
    message: Option<String>,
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
    unique: bool,
    multilingual: bool,
    /// An editor can give it a value.
    writable: bool,
    /// A new entity gets a value without one being given.
    #[serde(rename = "hasDefault")]
    has_default: bool,
    decimals: Option<u8>,
    set: Vec<String>,
    formula: Option<String>,
    /// The type that a reference is limited to.
    target: Option<String>,
    /// What a reference may lead to, as a query string of `GET /entity`.
    #[serde(rename = "referenceQuery")]
    reference_query: Option<String>,
}

fn label(labels: &[Translation], language: Language) -> Option<String> {
    let in_language =
        |language: Language| labels.iter().find(|label| label.language.as_deref() == Some(language.code()));
    Some(in_language(language).or(in_language(Language::English)).or(labels.first())?.string.clone())
}

/// The types that the member can read, with their definitions.
pub async fn types(member: &Member, language: Language) -> Result<Vec<ShownType>> {
    let definition = |definition: &Definition| {
        let Definition {
            name, kind, mandatory, list, search, multilingual, set, formula, reference_query, labels, ..
        } = definition.clone();
        let label = label(&labels, language).unwrap_or_else(|| name.clone());
        let (writable, has_default) =
            (definition.is_writable() && definition.guarded_by.is_empty(), definition.default.is_some());
        let (decimals, target) = (definition.decimals().map(|places| places as u8), definition.target_type());
        ShownDefinition {
            name,
            label,
            kind,
            mandatory,
            list,
            search,
            unique: definition.unique,
            multilingual,
            writable,
            has_default,
            decimals,
            set,
            formula,
            target,
            reference_query,
        }
    };
    let shown = |each: &EntityType| {
        let one = label(&each.labels, language).unwrap_or_else(|| each.name.clone());
        let properties = each.definitions.iter().filter(|each| !is_protected(&each.name)).map(definition).collect();
        let plural = label(&each.plurals, language).unwrap_or_else(|| one.clone());
        let conditions = each
            .conditions()
            .map(|own| ShownCondition { condition: own.sql.to_owned(), message: own.message.map(str::to_owned) })
            .collect();
        ShownType {
            id: each.id.to_string(),
            name: each.name.clone(),
            label: one,
            plural,
            properties,
            conditions,
            guarded_by: each.guarded_by.clone(),
        }
    };
    let reader = member.reader().await?;
    Ok(reader.catalogue().types().filter(|each| !EntityType::is_reserved(&each.name)).map(shown).collect())
}
