//! The operator's commands, which go straight to MongoDB.

use abiline_engine::host::{Caller, Host};
use abiline_engine::{Id, Query};
use abiline_store::{Damage, Database, DatabaseName};
use anyhow::{Context, Result, bail};
use clap::{Args, Subcommand, value_parser};

use crate::runtime::Runtime;
use crate::token::{DEFAULT_HOURS, Signer};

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
    /// Issue, list and revoke API keys
    #[command(subcommand)]
    Key(Key),
    /// Compare every entity with its rebuild from the rows. It fails if any differs
    Check {
        db: DatabaseName,
        /// Rebuild those that differ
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

#[derive(Args)]
pub struct Who {
    pub db: DatabaseName,
    /// The person's id, name or e-mail address
    pub person: String,
}

impl Who {
    async fn find(&self, runtime: &mut Runtime) -> Result<(Database, Host, Id)> {
        let database = runtime.store().await?.open(&self.db).await?;
        let host = Host::open(database.latest(), Caller::Operator).await?;
        let wanted = self.person.split_whitespace().collect::<Vec<_>>().join(" ");
        let mut people = Vec::new();
        if let Ok(id) = wanted.parse() {
            people.push(host.entity(id).await?);
        }
        for property in ["name", "email"] {
            if people.is_empty() {
                let query = Query::of_type("person")
                    .filter(&format!("{property}.string.regex"), &format!("/^{}$/i", regex::escape(&wanted)))?;
                people = host.find(&query).await?.entities;
            }
        }
        match &people[..] {
            [person] => Ok((database, host, person.id())),
            [] => bail!("{} has no person with the id, name or e-mail address {wanted:?}", self.db),
            several => bail!(
                "several people match {wanted:?}; give one id of {:?}",
                several.iter().map(|p| p.id()).collect::<Vec<_>>()
            ),
        }
    }

    pub async fn token(&self, runtime: &mut Runtime, hours: u32) -> Result<String> {
        let (.., person) = self.find(runtime).await?;
        Ok(Signer::load(&runtime.storage)?.sign([(self.db.as_str(), person)], hours)?.0)
    }
}

impl Admin {
    /// What a script would want goes to standard output, and the rest to standard error.
    pub async fn run(self, runtime: &mut Runtime) -> Result<()> {
        match self {
            Self::Init { db, owner } => {
                let person = runtime.store().await?.create(&db, &owner, false).await?;
                eprintln!("Made the database {db}. For a token, run: abiline token {db} {person}");
                println!("{person}");
            }
            Self::Token { who, hours } => println!("{}", who.token(runtime, hours).await?),
            Self::Key(Key::Issue(who)) => {
                let (database, _, person) = who.find(runtime).await?;
                let issued = database.issue_key(Caller::Operator, person).await?;
                eprintln!("Issued key {}. It is shown this once:", issued.id);
                println!("{}", issued.key);
            }
            Self::Key(Key::List(who)) => {
                let (_, host, person) = who.find(runtime).await?;
                for (id, issued) in host.api_keys(person).await? {
                    println!("{id} {}", issued.map(|at| format!("{at:.0}")).unwrap_or_default());
                }
            }
            Self::Key(Key::Revoke { who, key }) => {
                let (database, _, person) = who.find(runtime).await?;
                database.revoke_key(Caller::Operator, person, key).await?;
            }
            Self::Check { db, repair } => {
                let (database, mut damaged) = (runtime.store().await?.open(&db).await?, 0);
                let report = |damage: &Damage| {
                    damaged += 1;
                    println!("{} {}", damage.entity, damage.what);
                };
                let count = database.check(repair, report).await?;
                match (damaged, repair, database.has_jobs().await?) {
                    (0, ..) => eprintln!("All {count} entities equal their rebuild."),
                    (_, true, _) => eprintln!("Mended {damaged} of {count} entities."),
                    (.., true) => bail!(
                        "{damaged} of {count} entities differ, but rebuilds are waiting; let a server finish those, or add --repair"
                    ),
                    _ => bail!("{damaged} of {count} entities differ; add --repair to mend them"),
                }
            }
            Self::Limit { db, tokens } => {
                let limit = (!tokens.eq_ignore_ascii_case("none")).then(|| tokens.parse());
                let limit = limit.transpose().context("give the limit as digits alone, or as `none`")?;
                runtime.store().await?.open(&db).await?.set_token_limit(limit).await?;
            }
        }
        Ok(())
    }
}
