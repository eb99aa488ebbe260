/// Why a turn ended without a reply.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The summary is for a client, and the cause for the operator alone.
    #[error("{summary}")]
    Model { summary: &'static str, cause: String },
    #[error("The model did not answer in time")]
    TimedOut,
    #[error("Too many requests are waiting for the model; try again shortly")]
    Busy,
    #[error("The message does not fit the model's context")]
    TooLong,
    #[error(transparent)]
    Engine(#[from] abiline_engine::Error),
}

impl From<abiline_llm::Error> for Failure {
    fn from(error: abiline_llm::Error) -> Self {
        match error {
            abiline_llm::Error::Service { summary, cause } => Self::Model { summary, cause },
            abiline_llm::Error::TooLong => Self::TooLong,
        }
    }
}

impl Failure {
    /// Not every service enforces a schema.
    pub(crate) fn malformed() -> Self {
        abiline_llm::Error::service("The model's answer is not in the form that was asked for", "it breaks the schema")
            .into()
    }
}

pub(crate) type Result<T> = std::result::Result<T, Failure>;
