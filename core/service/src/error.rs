//! Why a request failed, and the one shape in which a client is told.

use abiline_assistant::Failure;
use abiline_engine::{ErrorKind as EngineKind, Problem};
use abiline_query::SOURCE_UNAVAILABLE;
use abiline_store::records::refusing_checks;
use schemars::JsonSchema;
use serde::Serialize;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    /// The caller can correct it.
    Invalid,
    OutOfTokens,
    Forbidden,
    /// Missing, or hidden from the caller.
    NotFound,
    Conflict,
    RateLimited,
    Internal,
    ModelFailed,
    /// The database is away or the model is busy, so the same request may work later.
    Unavailable,
}

#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    /// Finer than the kind. Clients and the call log rely on it.
    code: &'static str,
    message: String,
    problems: Vec<Problem>,
}

impl Error {
    pub fn new(kind: ErrorKind, code: &'static str, message: impl Into<String>) -> Self {
        Self { kind, code, message: message.into(), problems: Vec::new() }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        abiline_engine::Error::invalid(message).into()
    }

    pub fn forbidden(message: impl Into<String>) -> Self {
        abiline_engine::Error::forbidden(message).into()
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        abiline_engine::Error::not_found(message).into()
    }

    pub fn conflict(message: impl Into<String>) -> Self {
        abiline_engine::Error::conflict(message).into()
    }

    /// A fault at one place in the request's body.
    pub fn at(pointer: impl Into<String>, message: impl Into<String>, hint: impl Into<String>) -> Self {
        let mut problem = Problem::new("malformed", message, hint);
        problem.pointer = Some(pointer.into());
        abiline_engine::Error::from(problem).into()
    }

    /// The cause goes to the log only.
    pub fn internal(cause: impl std::fmt::Display) -> Self {
        tracing::error!(%cause, "a request failed");
        Self::new(ErrorKind::Internal, "internal", "The server failed")
    }

    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The class of the failure in the call log. A statement's is finer than its code.
    pub fn reason(&self) -> String {
        let mut codes = self.problems.iter().map(|problem| problem.code);
        codes.find(|code| code.starts_with("sql_")).unwrap_or(self.code).to_owned()
    }

    /// What the call log says of it. Its message may have stored values, unless it is about a statement's own text, the
    /// model or a limit.
    pub(crate) fn cause(&self) -> Option<String> {
        const ABOUT_THE_TEXT: [&str; 7] =
            ["no such ", "near ", "ambiguous ", "misuse ", "wrong number of ", "column ", "Unknown column "];
        let shows_no_value = match self.reason().as_str() {
            "sql_invalid" => (self.message.split_once(": "))
                .is_some_and(|(_, cause)| ABOUT_THE_TEXT.iter().any(|start| cause.starts_with(start))),
            other => {
                other.starts_with("sql_")
                    || !matches!(
                        self.kind,
                        ErrorKind::Invalid | ErrorKind::Forbidden | ErrorKind::NotFound | ErrorKind::Conflict
                    )
            }
        };
        if shows_no_value { Some(self.in_short()) } else { refusing_checks(&self.problems) }
    }

    pub(crate) fn in_short(&self) -> String {
        format!("{:.300}", self.message)
    }

    /// Points the problems at the operation that failed as it ran.
    pub(crate) fn in_operation(mut self, index: usize) -> Self {
        for problem in &mut self.problems {
            problem.index = index.try_into().ok();
            problem.pointer =
                Some(format!("/operations/{index}/params{}", problem.pointer.as_deref().unwrap_or_default()));
        }
        self
    }
}

impl From<abiline_engine::Error> for Error {
    fn from(error: abiline_engine::Error) -> Self {
        let kind = match error.kind() {
            EngineKind::Invalid => ErrorKind::Invalid,
            EngineKind::Forbidden => ErrorKind::Forbidden,
            EngineKind::NotFound => ErrorKind::NotFound,
            EngineKind::Conflict => ErrorKind::Conflict,
            EngineKind::Unavailable | EngineKind::Interrupted | EngineKind::Behind => ErrorKind::Unavailable,
            _ => ErrorKind::Internal,
        };
        let code = error.problems().iter().map(|problem| problem.code).find(|code| *code == SOURCE_UNAVAILABLE);
        Self {
            kind,
            code: code.unwrap_or(error.code()),
            message: error.to_string(),
            problems: error.problems().to_vec(),
        }
    }
}

/// For a tool, whose failure a model is shown.
impl From<Error> for abiline_engine::Error {
    fn from(Error { kind, message, problems, .. }: Error) -> Self {
        // A source that is down is a refusal too, and no reason to end the turn.
        if let Some(problem) =
            problems.into_iter().find(|own| own.code.starts_with("sql_") || own.code == SOURCE_UNAVAILABLE)
        {
            return problem.into();
        }
        let kind = match kind {
            ErrorKind::Forbidden => EngineKind::Forbidden,
            ErrorKind::NotFound => EngineKind::NotFound,
            ErrorKind::Conflict => EngineKind::Conflict,
            ErrorKind::Unavailable => EngineKind::Unavailable,
            ErrorKind::Internal => EngineKind::Fault,
            _ => EngineKind::Invalid,
        };
        Self::new(kind, message)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let (kind, code) = match failure {
            Failure::Engine(error) => return error.into(),
            Failure::Busy => (ErrorKind::Unavailable, "model_busy"),
            Failure::TimedOut => (ErrorKind::ModelFailed, "model_timeout"),
            Failure::Model { .. } | Failure::TooLong => (ErrorKind::ModelFailed, "model_failed"),
        };
        Self::new(kind, code, failure.to_string())
    }
}

// This is Entu's shape. It is here and not with the REST API because it is also data: in the result of an execution, in
// an MCP result, and in stored cards and conversations.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Error")]
pub struct ErrorBody {
    pub status_code: u16,
    pub status_message: String,
    pub code: &'static str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<Problem>,
}

impl From<Error> for ErrorBody {
    fn from(Error { kind, code, message, problems }: Error) -> Self {
        let status_code = match kind {
            ErrorKind::Invalid => 400,
            ErrorKind::OutOfTokens => 402,
            ErrorKind::Forbidden => 403,
            ErrorKind::NotFound => 404,
            ErrorKind::Conflict => 409,
            ErrorKind::RateLimited => 429,
            ErrorKind::Internal => 500,
            ErrorKind::ModelFailed => 502,
            ErrorKind::Unavailable => 503,
        };
        Self { status_code, status_message: message, code, problems }
    }
}
