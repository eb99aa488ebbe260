/// Why a turn ended without a reply.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The text is for the client. The cause has gone to the log.
    #[error("{0}")]
    Model(&'static str),
    #[error("The model did not answer in time")]
    TimedOut,
    #[error("Too many requests are waiting for the model; try again shortly")]
    Busy,
    #[error("The message does not fit the model's context")]
    TooLong,
    #[error(transparent)]
    Engine(#[from] abiline_engine::Error),
}

impl Failure {
    pub(crate) fn model(summary: &'static str, cause: impl std::fmt::Display) -> Self {
        tracing::warn!(cause = format!("{cause:.300}"), "{summary}");
        Self::Model(summary)
    }
}

pub(crate) type Result<T> = std::result::Result<T, Failure>;
