//! Adding, changing and removing sources.

use abiline_engine::Id;
use abiline_engine::internal::{Caller, ServerDraft};
use abiline_query::{Address, ExternalSource, Source, Sql, TableInfo, Withheld};
use abiline_store::Database;
use abiline_store::records::{self, Editable, SourceAccess, StoredSource, Version, now};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::access::{SourceTable, address, check_allowed, grant, missing, settings};
use super::names::spelt;
use super::{cipher, hiding};
use crate::code::is_code;
use crate::error::{Error, ErrorKind, Result};
use crate::member::Administrator;
use crate::service::Service;
use crate::token::Signer;

const MAX_LISTED: usize = 5_000;
const CAN_WRITE: &str = "The account can write. Abiline only reads, but an account that may only read is safer";

#[derive(Deserialize, JsonSchema)]
pub struct NewSource {
    pub name: String,
    /// It must have `url`.
    #[serde(flatten)]
    pub choices: SourceChoices,
}

/// What is left out stays as it is. A new source has all its present tables, and only administrators may ask it.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SourceChoices {
    /// `postgres://USER:PASSWORD@HOST/DATABASE` or `mysql://…`. It is never shown again.
    pub url: Option<String>,
    pub tables: Option<Vec<String>>,
    /// Each as `table.column`. One that the source does not have just now stays hidden, also if it is left out.
    pub hidden_columns: Option<Vec<String>>,
    /// Hidden columns that are no longer to be, whether the source has them or not.
    #[serde(default)]
    pub unhide: Vec<String>,
    /// The ids of those who may ask it, besides the administrators.
    pub people: Option<Vec<String>>,
    /// Every member may ask it.
    pub everyone: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
pub struct ManagedSource {
    pub name: String,
    pub kind: String,
    #[serde(flatten)]
    pub access: SourceAccess,
    pub warnings: Vec<String>,
    pub version: Version,
}

#[derive(Serialize, JsonSchema)]
pub struct SourceDetails {
    #[serde(flatten)]
    source: ManagedSource,
    /// All that its account can read now, to choose from.
    available: Vec<SourceTable>,
    withheld: Vec<Withheld>,
}

impl From<StoredSource> for ManagedSource {
    fn from(source: StoredSource) -> Self {
        let (version, StoredSource { name, kind, access, account_can_write, .. }) = (source.version(), source);
        Self { name, kind, access, version, warnings: Vec::from_iter(account_can_write.then(|| CAN_WRITE.to_owned())) }
    }
}

fn saved(source: StoredSource, withheld: &[Withheld]) -> ManagedSource {
    let mut source = ManagedSource::from(source);
    source.warnings.extend(withheld.iter().map(|own| format!("The table {own}")));
    source
}

/// A database's sources, for somebody who may manage them.
pub struct Sources<'a> {
    database: Database,
    signer: &'a Signer,
    sql: Sql,
    /// None for the operator, who may name any host or file.
    allowed_hosts: Option<&'a [String]>,
}

impl<'a> Sources<'a> {
    pub fn for_administrator(service: &'a Service, admin: &Administrator) -> Self {
        let allowed_hosts = Some(&service.settings.source_hosts[..]);
        Self { database: admin.database.clone(), signer: &service.signer, sql: settings(service), allowed_hosts }
    }

    pub fn for_operator(database: Database, signer: &'a Signer, sql: Sql) -> Self {
        Self { database, signer, sql, allowed_hosts: None }
    }

    pub async fn list(&self) -> Result<Vec<ManagedSource>> {
        Ok(self.database.sources().all().await?.into_iter().map(Into::into).collect())
    }

    /// Unlike `details`, it does not connect.
    pub async fn get(&self, name: &str) -> Result<ManagedSource> {
        Ok(self.stored(name).await?.into())
    }

    pub async fn details(&self, name: &str) -> Result<SourceDetails> {
        let stored = self.stored(name).await?;
        let whole = self.connect(&stored).await?;
        let available = whole.tables().iter().map(Into::into).collect();
        let withheld = whole.narrowed(&grant(&stored), &self.sql).await?.withheld().to_vec();
        Ok(SourceDetails { source: stored.into(), available, withheld })
    }

    pub async fn add(&self, NewSource { name, choices }: NewSource) -> Result<ManagedSource> {
        let (name, sources) = (name.trim().to_lowercase(), self.database.sources());
        if !is_code(&name) || choices.url.is_none() {
            return Err(Error::invalid("A source has a `url`, and a name of 1 to 64 of a-z, digits, _ and -"));
        }
        if sources.all().await?.len() >= records::Sources::MAX as usize {
            return Err(Error::invalid(format!("A database has at most {} sources", records::Sources::MAX)));
        }
        let blank = StoredSource { name, created_at: now(), ..StoredSource::default() };
        let (source, withheld) = self.with_choices(blank, choices).await?;
        sources.add(source.clone()).await?;
        Ok(saved(source, &withheld))
    }

    pub async fn change(&self, name: &str, choices: SourceChoices, seen: Option<&Version>) -> Result<ManagedSource> {
        let before = self.stored(name).await?;
        before.require(seen)?;
        let read = before.version();
        let (source, withheld) = self.with_choices(before, choices).await?;
        // Connecting takes a while, and somebody's access may have been taken away meanwhile.
        let is_saved = self.database.sources().replace(&source, &read).await?;
        Ok(is_saved.then(|| saved(source, &withheld)).ok_or_else(|| missing(name))?)
    }

    /// For one person, or else for every member.
    pub(crate) async fn set_access(&self, name: &str, person: Option<String>, is_allowed: bool) -> Result<()> {
        let mut choices =
            SourceChoices { everyone: person.is_none().then_some(is_allowed), ..SourceChoices::default() };
        let source = self.get(name).await?;
        if let Some(person) = person {
            let others = source.access.people.into_iter().filter(|own| *own != person);
            choices.people = Some(others.chain(is_allowed.then(|| person.clone())).collect());
        }
        self.change(name, choices, Some(&source.version)).await.map(drop)
    }

    /// Its semantic entries and published APIs stay, and work again if a source gets its name.
    pub async fn remove(&self, name: &str) -> Result<()> {
        Ok(self.database.sources().remove(&self.stored(name).await?.name).await.map(drop)?)
    }

    async fn stored(&self, name: &str) -> Result<StoredSource> {
        Ok(self.database.sources().get(&name.trim().to_lowercase()).await?.ok_or_else(|| missing(name))?)
    }

    async fn connect(&self, source: &StoredSource) -> Result<ExternalSource> {
        let address = address(self.signer, source)?;
        if let Some(hosts) = self.allowed_hosts.filter(|_| !source.is_operators) {
            check_allowed(&address, hosts)?;
        }
        Ok(ExternalSource::open(address, self.database.name(), &source.name, None, &self.sql).await?)
    }

    /// If it has to connect, it also returns the granted tables that cannot be asked.
    async fn with_choices(
        &self,
        mut source: StoredSource,
        choices: SourceChoices,
    ) -> Result<(StoredSource, Vec<Withheld>)> {
        let SourceChoices { url, tables, hidden_columns, unhide, people, everyone } = choices;
        if [&tables, &hidden_columns, &people]
            .into_iter()
            .flatten()
            .chain([&unhide])
            .any(|list| list.len() > MAX_LISTED)
        {
            return Err(Error::invalid(format!("A source has at most {MAX_LISTED} tables, hidden columns and people")));
        }
        source.access.everyone = everyone.unwrap_or(source.access.everyone);
        if let Some(people) = people {
            source.access.people = self.checked_people(&people).await?;
        }
        // Somebody's access can be taken away while the source is down.
        if url.is_none() && tables.is_none() && hidden_columns.is_none() && unhide.is_empty() {
            return Ok((source, Vec::new()));
        }
        let (shown, granted_before) = (hiding::find(&source, &unhide)?, source.access.tables.clone());
        let is_new = source.encrypted_url.is_empty();
        if let Some(url) = &url {
            let address = Address::parse(url)?;
            // The server may run in another folder than this command.
            if matches!(&address, Address::Server(server) if server.root_certificates.as_ref().is_some_and(|file| file.is_relative()))
                && self.allowed_hosts.is_none()
            {
                return Err(Error::invalid("Give the whole path of `sslrootcert`, beginning with /"));
            }
            source.kind = json!(address.dialect()).as_str().unwrap_or_default().to_owned();
            source.encrypted_url = cipher::encrypt(self.signer, &source.name, url)?;
            source.is_operators = self.allowed_hosts.is_none();
            source.checks_by_default = true;
        }
        let connected = self.connect(&source).await.map_err(|error| match error.kind() {
            // Trying again will not mend a wrong password.
            ErrorKind::Unavailable if url.is_some() => {
                let cause = error.to_string();
                let cause = cause.split(';').next().unwrap_or_default();
                Error::invalid(if cause.contains("URL") { cause.to_owned() } else { format!("{cause}; check its URL") })
            }
            _ => error,
        })?;
        let all: &[TableInfo] = &connected.tables();
        let names = all.iter().map(|table| table.name.clone());
        match tables {
            Some(tables) => source.access.tables = spelt("table", &tables, names)?,
            None if is_new => source.access.tables = names.take(MAX_LISTED).collect(),
            None => {}
        }
        if source.access.tables.is_empty() {
            return Err(Error::invalid("A source needs a table that its account can read"));
        }
        let left_out = hidden_columns.map(|wanted| hiding::replace(&mut source, &wanted, all)).transpose()?;
        hiding::follow_renames(&mut source, &granted_before, all);
        source.access.hidden_columns.retain(|own| !shown.contains(own));
        hiding::note_review(&mut source, &left_out.unwrap_or_default(), all);
        source.account_can_write = connected.account_can_write(&self.sql).await?;
        let withheld = connected.narrowed(&grant(&source), &self.sql).await?.withheld().to_vec();
        Ok((source, withheld))
    }

    async fn checked_people(&self, people: &[String]) -> Result<Vec<String>> {
        let (draft, mut ids) = (ServerDraft::open(self.database.latest(), Caller::Operator).await?, Vec::new());
        for person in people {
            let id: Id = person.parse()?;
            match draft.entity(id).await {
                Ok(entity) if entity.type_name() == "person" => ids.push(id.to_string()),
                Err(error) if error.is_storage() => return Err(error.into()),
                _ => return Err(Error::invalid(format!("There is no person {id}"))),
            }
        }
        Ok(ids)
    }
}
