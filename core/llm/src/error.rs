/// Why a request got no completion.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The text is for the client. The cause has gone to the log.
    #[error("{0}")]
    Service(&'static str),
    #[error("The message does not fit the model's context")]
    TooLong,
}

impl Error {
    pub fn service(summary: &'static str, cause: impl std::fmt::Display) -> Self {
        tracing::warn!(cause = format!("{cause:.300}"), "{summary}");
        Self::Service(summary)
    }

    /// An error that the service itself has described.
    pub(crate) fn reported(cause: &str) -> Self {
        let lower = cause.to_lowercase();
        let signs = ["context length", "context_length", "context size", "context window"];
        if signs.iter().any(|sign| lower.contains(sign)) {
            return Self::TooLong;
        }
        Self::service("The model service failed", cause)
    }

    pub(crate) fn unreadable(cause: impl std::fmt::Display) -> Self {
        Self::service("The model service's reply cannot be read", cause)
    }
}

pub(crate) type Result<T> = std::result::Result<T, Error>;
