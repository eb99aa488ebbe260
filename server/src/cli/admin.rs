//! The operator's commands, which need no running server.

use abiline_engine::Id;
use abiline_service::keys::ApiKeys;
use abiline_service::operator::{self, Checked};
use abiline_service::token::DEFAULT_HOURS;
use abiline_store::{Damage, DatabaseName};
use anyhow::{Context, Result, bail};
use clap::{Subcommand, value_parser};

use super::files::Files;
use super::import::{self, ImportCommand};
use super::person::PersonCommand;
use super::source::SourceCommand;
use super::who::Who;
use crate::backends::Backends;

#[derive(Subcommand)]
pub enum Admin {
    /// Make a database with its base types, indexes and a first administrator
    Init {
        db: DatabaseName,
        /// The first administrator's name
        #[arg(long, value_name = "NAME")]
        owner: String,
    },
    /// Print a token for a person
    Token {
        #[command(flatten)]
        who: Who,
        /// How long it is valid
        #[arg(long, default_value_t = DEFAULT_HOURS, value_parser = value_parser!(u32).range(1..))]
        hours: u32,
    },
    /// Add, invite, list and disable people
    #[command(subcommand)]
    Person(PersonCommand),
    /// Add, list and remove outside databases that can be asked questions
    #[command(subcommand)]
    Source(SourceCommand),
    /// Import a spreadsheet or a SQLite file as a person, after showing what it would do
    Import(ImportCommand),
    /// Take back all of an import
    UndoImport {
        #[command(flatten)]
        who: Who,
        import: Id,
    },
    #[command(flatten)]
    Files(Files),
    /// Issue, list and revoke API keys
    #[command(subcommand)]
    Key(Key),
    /// Compare every entity with its rebuild from the rows. It fails if any differs or has no owner
    Check {
        db: DatabaseName,
        /// Rebuild those that differ, and give those with no owner to an administrator
        #[arg(long)]
        repair: bool,
    },
    /// Set a database's monthly limit of model tokens
    Limit {
        db: DatabaseName,
        /// A number, or `none` to fall back on the server's limit
        tokens: String,
    },
}

#[derive(Subcommand)]
pub enum Key {
    /// Print a new key. It is not shown again
    Issue(Who),
    /// Print the id of each key, and when it was issued
    List(Who),
    /// Revoke a key by its id
    Revoke {
        #[command(flatten)]
        who: Who,
        key: Id,
    },
}

impl Admin {
    /// What a script would want goes to standard output, and the rest to standard error.
    pub async fn run(self, backends: &mut Backends) -> Result<()> {
        match self {
            Self::Init { db, owner } => {
                let person = operator::create_database(&backends.store().await?, &db, &owner).await?;
                eprintln!("Made the database {db}.");
                eprintln!("For a link that signs you in to the console, run: abiline person invite {db} {person}");
                eprintln!("For a token, run: abiline token {db} {person}");
                println!("{person}");
            }
            Self::Token { who, hours } => println!("{}", who.token(backends, hours).await?),
            Self::Person(command) => command.run(backends).await?,
            Self::Source(command) => command.run(backends).await?,
            Self::Import(command) => command.run(backends).await?,
            Self::UndoImport { who, import } => import::undo(&who.find_active(backends).await?, import).await?,
            Self::Files(command) => command.run(backends).await?,
            Self::Key(Key::Issue(who)) => {
                let issued = ApiKeys::for_operator(&who.find_active(backends).await?).issue().await?;
                eprintln!("Issued key {}. It is shown this once:", issued.id);
                println!("{}", issued.key);
            }
            Self::Key(Key::List(who)) => {
                for (id, issued) in ApiKeys::for_operator(&who.find(backends).await?).list().await? {
                    println!("{id} {}", issued.map(|at| format!("{at:.0}")).unwrap_or_default());
                }
            }
            Self::Key(Key::Revoke { who, key }) => {
                ApiKeys::for_operator(&who.find(backends).await?).revoke(key).await?
            }
            Self::Check { db, repair } => {
                let report = |Damage { entity, what, is_foreign }: &Damage| {
                    println!("{entity} {what}{}", if *is_foreign { ", and is left as it is" } else { "" });
                };
                let Checked { entities, damaged, has_jobs, set_aside } =
                    operator::check(&backends.store().await?, &db, repair, report).await?;
                match (damaged, repair, has_jobs) {
                    (0, ..) => eprintln!("All {entities} entities equal their rebuild, and none lacks an owner."),
                    (_, true, _) if !set_aside.is_empty() => {
                        bail!("these entities cannot be rebuilt, and the others are mended: {set_aside:?}")
                    }
                    (_, true, _) => eprintln!("Mended {damaged} of {entities} entities."),
                    (.., true) => bail!(
                        "{damaged} of {entities} entities are damaged, but rebuilds are waiting; let a server finish those, or add --repair"
                    ),
                    _ => bail!("{damaged} of {entities} entities are damaged; add --repair to mend them"),
                }
            }
            Self::Limit { db, tokens } => {
                let limit = (!tokens.eq_ignore_ascii_case("none")).then(|| tokens.parse());
                let limit = limit.transpose().context("give the limit as digits alone, or as `none`")?;
                operator::set_token_limit(&backends.store().await?, &db, limit).await?;
            }
        }
        Ok(())
    }
}
