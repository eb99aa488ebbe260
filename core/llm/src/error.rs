/// Why a request got no completion.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The summary is for a client. The cause is for the operator alone, and has gone to the log.
    #[error("{summary}")]
    Service { summary: &'static str, cause: String },
    #[error("The message does not fit the model's context")]
    TooLong,
}

impl Error {
    pub fn service(summary: &'static str, cause: impl std::fmt::Display) -> Self {
        let cause = format!("{:.600}", cause.to_string());
        tracing::warn!(cause, "{summary}");
        Self::Service { summary, cause }
    }

    /// An error that the service itself has described.
    pub(crate) fn reported(cause: &str) -> Self {
        if is_overflow(cause) { Self::TooLong } else { Self::service("The model service failed", cause) }
    }

    pub(crate) fn unreadable(cause: impl std::fmt::Display) -> Self {
        Self::service("The model service's reply cannot be read", cause)
    }
}

/// No two services have the same code for a prompt that is too long.
pub(crate) fn is_overflow(cause: &str) -> bool {
    let (cause, signs) = (
        cause.to_lowercase(),
        [
            "context length",
            "context_length",
            "context size",
            "context window",
            "prompt is too long",
            "input token count",
        ],
    );
    signs.iter().any(|sign| cause.contains(sign))
}

pub(crate) type Result<T> = std::result::Result<T, Error>;
