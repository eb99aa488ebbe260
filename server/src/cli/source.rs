//! `source`: the operator's way to add an outside database, on any host or in a file.

use std::time::Duration;

use abiline_query::{ResultLimit, Sql};
use abiline_service::operator;
use abiline_service::sources::{ManagedSource, NewSource, SourceChoices, Sources};
use abiline_store::{DatabaseName, Store};
use anyhow::Result;
use clap::{Args, Subcommand};
use jiff::tz::TimeZone;

use crate::backends::Backends;
use crate::secret;
use crate::settings::source_url;

const TIME_LIMIT: Duration = Duration::from_secs(30);

#[derive(Subcommand)]
pub enum SourceCommand {
    /// Try a PostgreSQL, MySQL or SQLite database, and add it
    Add {
        db: DatabaseName,
        name: String,
        /// postgres://USER:PASSWORD@HOST/DATABASE, mysql://… or a SQLite file. With -, it is read from standard input
        url: String,
        #[command(flatten)]
        access: Access,
    },
    /// Change what is given, and keep the rest
    Change {
        db: DatabaseName,
        name: String,
        /// As for add
        #[arg(long)]
        url: Option<String>,
        /// Hidden columns to show again, and the old names of those that were renamed or dropped
        #[arg(long, value_delimiter = ',', value_name = "COLUMNS")]
        unhide: Vec<String>,
        #[command(flatten)]
        access: Access,
    },
    /// Print each source's name, kind, who may ask it, tables and hidden columns, with tabs between them
    List { db: DatabaseName },
    /// Remove a source
    Remove { db: DatabaseName, name: String },
}

#[derive(Args)]
pub struct Access {
    /// The tables that can be asked [default: all that the account can read now]
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    tables: Option<Vec<String>>,
    /// Columns that nobody can read, each as table.column. Those already hidden stay so
    #[arg(long, value_delimiter = ',', value_name = "COLUMNS")]
    hide: Option<Vec<String>>,
    /// Who may ask it besides the administrators: ids, names or e-mail addresses
    #[arg(long, value_delimiter = ',', value_name = "PEOPLE", num_args = 0..=1)]
    people: Option<Vec<String>>,
    /// Every member may ask it
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "true|false")]
    everyone: Option<bool>,
}

impl Access {
    async fn choices(self, url: Option<String>, store: &Store, db: &DatabaseName) -> Result<SourceChoices> {
        let mut people = Vec::new();
        for wanted in self.people.iter().flatten() {
            people.push(operator::find_person(store, db, wanted).await?.person().to_string());
        }
        let (url, people) = (url.as_deref().map(source_url).transpose()?, self.people.as_ref().map(|_| people));
        let Self { tables, hide: hidden_columns, everyone, .. } = self;
        Ok(SourceChoices { url, tables, hidden_columns, unhide: Vec::new(), people, everyone })
    }
}

fn who(source: &ManagedSource) -> String {
    match source.access.people.len() {
        _ if source.access.everyone => "everyone".to_owned(),
        0 => "administrators".to_owned(),
        count => format!("administrators and {count} more"),
    }
}

impl SourceCommand {
    pub async fn run(self, backends: &mut Backends) -> Result<()> {
        let (store, signer) = (backends.store().await?, secret::signer(&backends.storage)?);
        let (Self::Add { db, .. } | Self::Change { db, .. } | Self::List { db } | Self::Remove { db, .. }) = &self;
        let sql = Sql {
            zone: TimeZone::UTC,
            language: Default::default(),
            time_limit: TIME_LIMIT,
            result_limit: ResultLimit::USUAL,
        };
        let sources = Sources::for_operator(store.open(db).await?, &signer, sql);
        let saved = match self {
            Self::Add { db, name, url, access } => {
                sources.add(NewSource { name, choices: access.choices(Some(url), &store, &db).await? }).await?
            }
            Self::Change { db, name, url, unhide, mut access } => {
                let stored = sources.get(&name).await?;
                if let Some(hide) = &mut access.hide {
                    hide.extend(stored.access.hidden_columns);
                }
                let choices = SourceChoices { unhide, ..access.choices(url, &store, &db).await? };
                sources.change(&name, choices, Some(&stored.version)).await?
            }
            Self::Remove { name, .. } => return Ok(sources.remove(&name).await?),
            Self::List { .. } => {
                for source in sources.list().await? {
                    let (who, ManagedSource { name, kind, access, .. }) = (who(&source), source);
                    let cells = [name, kind, who, access.tables.join(","), access.hidden_columns.join(",")];
                    println!("{}", cells.map(|cell| cell.replace(char::is_control, " ")).join("\t"));
                }
                return Ok(());
            }
        };
        eprintln!(
            "The source {} is saved. Tables: {}. Hidden columns: {}. Who may ask it: {}.",
            saved.name,
            saved.access.tables.len(),
            saved.access.hidden_columns.len(),
            who(&saved)
        );
        saved.warnings.iter().for_each(|warning| eprintln!("Warning: {warning}."));
        Ok(())
    }
}
