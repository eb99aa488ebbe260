//! Who may ask a source, and what they see of it.

use abiline_assistant::Workspace;
use abiline_engine::internal::Language;
use abiline_engine::{Error, Result};
use abiline_query::{Address, ExternalSource, Grant, Source, Sql, TableInfo};
use abiline_store::records::{SourceAccess, StoredSource};
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::Serialize;

use super::cipher;
use crate::member::Member;
use crate::service::Service;
use crate::token::Signer;

#[derive(Serialize, JsonSchema)]
pub struct OfferedSource {
    pub(crate) name: String,
    /// `postgresql`, `mysql` or `sqlite`, which is also its dialect.
    pub(crate) kind: String,
    tables: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct SourceTable {
    pub(crate) name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    comment: Option<String>,
    columns: Vec<SourceColumn>,
}

#[derive(Serialize, JsonSchema)]
pub struct SourceColumn {
    name: String,
    #[serde(rename = "type")]
    declared: String,
    /// It is the primary key, or a part of it.
    key: bool,
    /// As `table.column`.
    #[serde(skip_serializing_if = "Option::is_none")]
    references: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    comment: Option<String>,
}

impl From<&TableInfo> for SourceTable {
    fn from(table: &TableInfo) -> Self {
        let columns = table.columns.iter().map(|column| SourceColumn {
            name: column.name.clone(),
            declared: column.declared.clone(),
            key: column.is_key,
            references: column.references.as_ref().map(|(table, column)| format!("{table}.{column}")),
            comment: column.comment.clone(),
        });
        Self { name: table.name.clone(), comment: table.comment.clone(), columns: columns.collect() }
    }
}

pub(super) fn missing(name: &str) -> Error {
    Error::not_found(format!("Source {name:.64} not found"))
}

fn admits(access: &SourceAccess, member: &Member) -> bool {
    access.everyone || access.people.contains(&member.person.to_string())
}

/// Those that the member may ask.
pub async fn list(member: &Member) -> crate::Result<Vec<OfferedSource>> {
    let (all, is_administrator) = (member.database.sources().all().await?, member.is_administrator().await?);
    let own = all.into_iter().filter(|source| is_administrator || admits(&source.access, member));
    Ok(own.map(|StoredSource { name, kind, access, .. }| OfferedSource { name, kind, tables: access.tables }).collect())
}

/// The tables and columns that can be asked, as they are now.
pub async fn describe(service: &Service, member: &Member, name: &str) -> crate::Result<Vec<SourceTable>> {
    Ok(open(service, member, name).await?.tables().iter().map(Into::into).collect())
}

/// One that the member may not ask answers as a missing one.
pub(crate) async fn find(member: &Member, name: &str) -> Result<StoredSource> {
    match member.database.sources().get(&name.trim().to_lowercase()).await? {
        Some(source) if admits(&source.access, member) || member.is_administrator().await? => Ok(source),
        _ => Err(missing(name)),
    }
}

/// An administrator is no operator, and must not reach the server's files, or hosts that only the server can reach.
pub(super) fn check_allowed(address: &Address, allowed_hosts: &[String]) -> Result<()> {
    let server = match address {
        Address::Server(server) if server.root_certificates.is_none() => server,
        _ => return Err(Error::forbidden("Only the operator can name a file, with `abiline source add`")),
    };
    let host = if server.host.contains(':') { format!("[{}]", server.host) } else { server.host.clone() };
    let is_allowed = allowed_hosts.iter().any(|entry| *entry == host || *entry == format!("{host}:{}", server.port));
    is_allowed
        .then_some(())
        .ok_or_else(|| Error::forbidden("The operator has not allowed that host in ABILINE_SOURCE_HOSTS"))
}

pub(super) fn settings(service: &Service) -> Sql {
    service.sql(TimeZone::UTC, Language::default())
}

pub(super) fn address(signer: &Signer, source: &StoredSource) -> Result<Address> {
    Address::parse_with(&cipher::decrypt(signer, &source.name, &source.encrypted_url)?, source.checks_by_default)
}

pub(super) fn grant(StoredSource { access, reviewed, .. }: &StoredSource) -> Grant<'_> {
    Grant { tables: &access.tables, hidden_columns: &access.hidden_columns, reviewed }
}

pub(crate) async fn open(service: &Service, member: &Member, name: &str) -> Result<ExternalSource> {
    let (source, sql) = (find(member, name).await?, settings(service));
    let address = address(&service.signer, &source)?;
    if !source.is_operators {
        check_allowed(&address, &service.settings.source_hosts)?;
    }
    let whole = ExternalSource::open(address, member.database.name(), &source.name, Some(member.person), &sql).await?;
    whole.narrowed(&grant(&source), &sql).await
}

/// With no name, the member's view of the entities.
pub(crate) async fn open_or_entities(
    service: &Service,
    member: &Member,
    name: Option<&str>,
) -> Result<Box<dyn Source>> {
    Ok(match name {
        Some(name) => Box::new(open(service, member, name).await?),
        None => Box::new(member.reader().await?),
    })
}
