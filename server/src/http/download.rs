//! A reply that is a file, sent while it is written.

use std::io::{self, BufWriter, Write};
use std::time::Duration;

use abiline_query::{ResultLimit, Table, download_slot};
use abiline_service::{Error, Member, Result};
use abiline_sheets::Format;
use axum::Json;
use axum::body::Body;
use axum::extract::FromRequestParts;
use axum::http::header;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use schemars::{JsonSchema, SchemaGenerator};
use serde::Serialize;
use serde_json::json;
use tokio::runtime::Handle;
use tokio::sync::mpsc::{Sender, channel};

use super::error::ApiError;
use super::route::Content;

const CHUNK_BYTES: usize = 64 << 10;
/// A client that reads nothing for so long loses its download, which would otherwise hold a thread.
const PATIENCE: Duration = Duration::from_secs(60);

/// For a blocking thread, which waits while the client is behind.
pub struct Pipe(Sender<Result<Vec<u8>>>, Handle);

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let sent = self.1.block_on(self.0.send_timeout(Ok(bytes.to_vec()), PATIENCE));
        sent.map(|()| bytes.len()).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Download(Response);

impl Download {
    pub fn of(name: &str, format: Format, body: impl Into<Body>) -> Self {
        let name: String = name.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '_').collect();
        let disposition = format!("attachment; filename=\"{name}.{}\"", format.extension());
        Self(
            ([(header::CONTENT_TYPE, format.media_type()), (header::CONTENT_DISPOSITION, &disposition)], body.into())
                .into_response(),
        )
    }

    /// A failure before the first bytes is an error reply. A later one breaks the connection, so that no client takes a part
    /// of the file for all of it.
    pub async fn stream<F>(
        member: &Member,
        name: &str,
        format: Format,
        write: impl FnOnce(BufWriter<Pipe>) -> F,
    ) -> Result<Self, ApiError>
    where
        F: Future<Output = Result<()>> + Send + 'static,
    {
        let slot = download_slot(member.person()).await.map_err(Error::from)?;
        let (sender, mut chunks) = channel(4);
        let writing = write(BufWriter::with_capacity(CHUNK_BYTES, Pipe(sender.clone(), Handle::current())));
        tokio::spawn(async move {
            let written = writing.await;
            drop(slot);
            if let Err(error) = written {
                let _ = sender.send(Err(error)).await;
            }
        });
        let first = chunks.recv().await.transpose()?;
        let rest = stream::poll_fn(move |context| chunks.poll_recv(context));
        Ok(Self::of(name, format, Body::from_stream(stream::iter(first.map(Ok)).chain(rest))))
    }

    pub async fn of_table(member: &Member, table: Table, format: Format) -> Result<Self, ApiError> {
        let is_cut = if table.truncated { "true" } else { "false" };
        let write = async move |out| {
            Ok(tokio::task::spawn_blocking(move || table.write(format, out)).await.map_err(Error::internal)??)
        };
        Ok(Self(([("x-truncated", is_cut)], Self::stream(member, "result", format, write).await?.0).into_response()))
    }
}

impl IntoResponse for Download {
    fn into_response(self) -> Response {
        self.0
    }
}

impl Content for Download {
    fn describe(_: &mut SchemaGenerator) -> serde_json::Value {
        json!({"text/csv": {"schema": {"type": "string"}}, Format::Xlsx.media_type(): {}})
    }
}

/// The kind of file that `Accept` asks for, if it asks for one.
pub struct Wanted(pub Option<Format>);

impl Wanted {
    pub fn result_limit(&self) -> ResultLimit {
        if self.0.is_some() { ResultLimit::FOR_A_FILE } else { ResultLimit::USUAL }
    }
}

impl<S: Send + Sync> FromRequestParts<S> for Wanted {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        let accepted =
            parts.headers.get(header::ACCEPT).map(|kinds| kinds.as_bytes().to_ascii_lowercase()).unwrap_or_default();
        let kinds = [("text/csv", Format::Csv), (Format::Xlsx.media_type(), Format::Xlsx)];
        Ok(Self(kinds.into_iter().find(|(kind, _)| accepted.starts_with(kind.as_bytes())).map(|(_, format)| format)))
    }
}

pub enum JsonOrFile<T> {
    Json(T),
    File(Download),
}

impl<T: Serialize> IntoResponse for JsonOrFile<T> {
    fn into_response(self) -> Response {
        match self {
            Self::Json(reply) => Json(reply).into_response(),
            Self::File(file) => file.into_response(),
        }
    }
}

impl<T: JsonSchema> Content for JsonOrFile<T> {
    fn describe(generator: &mut SchemaGenerator) -> serde_json::Value {
        let mut content = Download::describe(generator);
        content["application/json"] = Json::<T>::describe(generator)["application/json"].take();
        content
    }
}
