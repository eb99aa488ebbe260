//! Replies that are kept by their request, so that an evaluation can run again without the model.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use sha2::{Digest, Sha256};

use crate::error::{Error, Result};

#[derive(Serialize, Deserialize)]
pub(crate) struct Recording {
    /// For whoever wants to see what the model was asked.
    pub request: Json,
    /// As the service sent it.
    pub response: String,
    pub took: Duration,
}

fn path(folder: &Path, request: &Json) -> PathBuf {
    folder.join(hex::encode(Sha256::digest(request.to_string()))).with_extension("json")
}

impl Recording {
    /// A file that was cut short counts as missing, and is written again.
    pub async fn find(folder: &Path, request: &Json) -> Option<Self> {
        serde_json::from_slice(&tokio::fs::read(path(folder, request)).await.ok()?).ok()
    }

    pub async fn keep(&self, folder: &Path) -> Result<()> {
        let written = async { tokio::fs::write(path(folder, &self.request), serde_json::to_vec(self)?).await };
        written.await.map_err(|error| Error::service("The model's reply cannot be kept", error))
    }
}
