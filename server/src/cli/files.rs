//! `export`, `backup` and `restore`.

use std::fs::File;
use std::io::{BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use abiline_engine::ErrorKind;
use abiline_engine::internal::Language;
use abiline_service::export::Export;
use abiline_sheets::Format;
use abiline_store::{Backup, DatabaseName, Kept};
use anyhow::{Context, Result, anyhow, ensure};
use clap::Subcommand;
use tempfile::NamedTempFile;

use super::who::{Who, Zone};
use crate::backends::Backends;

#[derive(Subcommand)]
pub enum Files {
    /// Write the entities of a type that a person can see to a file
    Export {
        #[command(flatten)]
        who: Who,
        #[arg(value_name = "TYPE")]
        entity_type: String,
        /// A workbook if it ends in .xlsx, and otherwise CSV
        file: PathBuf,
        #[command(flatten)]
        zone: Zone,
    },
    /// Write a whole database to a file, as it is at one moment. Servers may go on meanwhile
    Backup {
        db: DatabaseName,
        file: PathBuf,
        /// Write over the file if it exists
        #[arg(long)]
        replace: bool,
    },
    /// Make a database from a backup
    Restore {
        file: PathBuf,
        /// Give it another name than it had
        #[arg(long = "as", value_name = "DB")]
        name: Option<DatabaseName>,
        /// Take passwords and keys from the backup, even those that have been revoked since
        #[arg(long)]
        keep_credentials: bool,
        /// Under another name: leave the webhooks running, with the events that were waiting
        #[arg(long)]
        keep_webhooks: bool,
        /// Replace the database if it exists, and lose what it has
        #[arg(long)]
        replace: bool,
    },
}

/// The file appears only once it is whole, and only its owner can read it.
async fn write_whole(path: &Path, write: impl AsyncFnOnce(BufWriter<File>) -> Result<()>) -> Result<()> {
    let failure = || format!("cannot write {}", path.display());
    let temporary = NamedTempFile::new_in(std::path::absolute(path)?.parent().unwrap_or(path)).with_context(failure)?;
    write(BufWriter::new(temporary.reopen()?)).await?;
    temporary.as_file().sync_all()?;
    temporary.persist(path).map(drop).with_context(failure)
}

impl Files {
    pub async fn run(self, backends: &mut Backends) -> Result<()> {
        match self {
            Self::Export { who, entity_type, file, zone } => {
                let member = who.find(backends).await?;
                let export =
                    Export::of_type(&member, &entity_type, None, Language::English, zone.of(&member).await?).await?;
                let format = if file.extension().is_some_and(|end| end.eq_ignore_ascii_case("xlsx")) {
                    Format::Xlsx
                } else {
                    Format::Csv
                };
                write_whole(&file, async |out| Ok(export.write(format, out).await?)).await
            }
            Self::Backup { db, file, replace } => {
                ensure!(replace || !file.exists(), "{} exists; add --replace to write over it", file.display());
                let database = backends.store().await?.open(&db).await?;
                write_whole(&file, async |mut out| {
                    let count = database.back_up(&mut out).await?;
                    out.flush()?;
                    eprintln!("Backed up {count} documents of {db}");
                    Ok(())
                })
                .await
            }
            Self::Restore { file, name, keep_credentials, keep_webhooks, replace } => {
                let opened = File::open(&file).with_context(|| format!("cannot read {}", file.display()))?;
                let backup = Backup::open(BufReader::new(opened))?;
                let name = name.map_or_else(|| backup.database.parse(), Ok)?;
                let is_copy = name.as_str() != backup.database;
                let kept = Kept { credentials: keep_credentials, webhooks: keep_webhooks };
                let restored = backup.restore(&backends.store().await?, &name, replace, kept).await.map_err(
                    |error| match error.kind() {
                        ErrorKind::Conflict => {
                            anyhow!("{error}; give another name with --as, or add --replace to lose what it has")
                        }
                        _ => error.into(),
                    },
                )?;
                eprintln!("Restored {name}");
                if is_copy && !keep_credentials {
                    eprintln!("It has no passwords or keys. To sign in, run: abiline person invite {name} PERSON");
                }
                if is_copy && !keep_webhooks {
                    eprintln!("Any webhooks are paused until an administrator resumes them");
                }
                if restored.has_kept_access {
                    eprintln!(
                        "Passwords, agents and apps are unchanged, revoked keys stay revoked, and disabled people stay disabled. To take all that from the backup too, add --keep-credentials"
                    );
                }
                if !restored.left_out.is_empty() {
                    eprintln!(
                        "These agents and apps are left out, since a code belongs to one database: {}",
                        restored.left_out.join(", ")
                    );
                }
                Ok(())
            }
        }
    }
}
