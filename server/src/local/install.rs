//! Finding `mongod` and `ollama`, or installing them from conda-forge into the data folder.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};

use super::Process;

pub struct Program {
    binary: &'static str,
    package: &'static str,
    instead: &'static str,
}

pub const MONGOD: Program = Program { binary: "mongod", package: "mongodb=8.0", instead: "ABILINE_MONGODB_URL" };
pub const OLLAMA: Program = Program { binary: "ollama", package: "ollama", instead: "ABILINE_LLM_URL" };

/// Written last, so that an installation which was cut short is done again.
const COMPLETE: &str = ".abiline-installed";

fn installer() -> Option<PathBuf> {
    // An activated shell has these as functions, and names the programs in variables.
    let named = ["MAMBA_EXE", "CONDA_EXE"].into_iter().filter_map(std::env::var_os);
    ["micromamba", "mamba", "conda"].into_iter().map(Into::into).chain(named).find_map(|name| which::which(name).ok())
}

/// Fails, naming all that is missing, unless each program is there or can be installed.
pub fn check_obtainable<'a>(folder: &Path, programs: impl IntoIterator<Item = &'a Program>) -> Result<()> {
    let missing: Vec<&Program> = programs.into_iter().filter(|program| program.find(folder).is_none()).collect();
    if missing.is_empty() || installer().is_some() { Ok(()) } else { Err(nothing_to_install_with(&missing)) }
}

fn nothing_to_install_with(missing: &[&Program]) -> anyhow::Error {
    let list =
        |part: fn(&Program) -> &str| missing.iter().map(|program| part(program)).collect::<Vec<_>>().join(" and ");
    let (binaries, settings) = (list(|program| program.binary), list(|program| program.instead));
    anyhow!(
        "{binaries} cannot be found. Install micromamba (or mamba or conda), and Abiline gets the rest from conda-forge. Or put {binaries} on PATH, or set {settings}"
    )
}

impl Program {
    fn prefix(&self, folder: &Path) -> PathBuf {
        folder.join("programs").join(self.binary)
    }

    /// Abiline's own copy comes first: the data was written by that version.
    fn find(&self, folder: &Path) -> Option<PathBuf> {
        let prefix = self.prefix(folder);
        let own = prefix.join(COMPLETE).exists().then(|| prefix.join("bin").join(self.binary));
        own.or_else(|| which::which(self.binary).ok())
    }

    pub fn is_installed(&self, folder: &Path) -> bool {
        self.find(folder).is_some()
    }

    pub(super) async fn obtain(&self, folder: &Path) -> Result<PathBuf> {
        if let Some(found) = self.find(folder) {
            return Ok(found);
        }
        let (installer, prefix) = (installer().ok_or_else(|| nothing_to_install_with(&[self]))?, self.prefix(folder));
        eprintln!("Installing {} from conda-forge into {}", self.binary, prefix.display());
        if prefix.exists() {
            std::fs::remove_dir_all(&prefix)?;
        }
        let mut command = Command::new(&installer);
        command.args(["create", "--yes", "--override-channels", "--channel", "conda-forge", self.package, "--prefix"]);
        let mut process = Process::start(command.arg(&prefix).stdout(std::io::stderr()))?;
        let status = loop {
            match process.exit_status() {
                Some(status) => break status,
                None => tokio::time::sleep(Duration::from_millis(100)).await,
            }
        };
        ensure!(
            status.success(),
            "{} could not install {}; put {} on PATH, or set {}",
            installer.display(),
            self.package,
            self.binary,
            self.instead
        );
        std::fs::write(prefix.join(COMPLETE), self.package)?;
        Ok(prefix.join("bin").join(self.binary))
    }
}
