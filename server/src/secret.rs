//! The secrets in the data folder.

use std::io::Write;
use std::path::Path;

use abiline_service::token::Signer;
use anyhow::{Context, Result, ensure};

use crate::settings::StorageSettings;

/// With the configured secret, or else the one in the data folder.
pub fn signer(settings: &StorageSettings) -> Result<Signer> {
    Ok(Signer::new(&settings.jwt_secret.clone().map_or_else(|| stored(&settings.data_dir()?, "jwt-secret"), Ok)?)?)
}

/// The secret in that file, which is made on first use.
pub fn stored(folder: &Path, name: &str) -> Result<String> {
    let path = folder.join(name);
    if !path.exists() {
        let mut random = [0; 32];
        getrandom::fill(&mut random)?;
        // A temporary file is readable by its owner only. If another process gets there first, its secret counts.
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(hex::encode(random).as_bytes())?;
        file.as_file().sync_all()?;
        let _ = file.persist_noclobber(&path);
    }
    let secret = std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(!secret.trim().is_empty(), "{} is empty; delete it", path.display());
    Ok(secret.trim().to_owned())
}
