//! Why something was refused, in words that a person or a model can act on.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The caller can correct it.
    Invalid,
    Forbidden,
    /// Missing, or hidden from the caller: the two are never told apart.
    NotFound,
    /// The data changed after the caller looked at it.
    Conflict,
    /// A plugin panicked or ran out of time.
    Fault,
    /// The database failed. Nothing of the request is stored.
    Unavailable,
    /// The database asked for the transaction to be run again.
    Interrupted,
    /// Work in the background must end first. Nothing of the request is stored.
    Behind,
}

#[derive(Debug, Clone)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    problems: Vec<Problem>,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), problems: Vec::new() }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub fn forbidden(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Forbidden, message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::NotFound, message)
    }

    pub fn conflict(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Conflict, message)
    }

    #[doc(hidden)]
    pub fn behind(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Behind, format!("{cause}; try again shortly"))
    }

    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The `statusCode` that a client is given.
    pub fn status(&self) -> u16 {
        match self.kind {
            ErrorKind::Invalid => 400,
            ErrorKind::Forbidden => 403,
            ErrorKind::NotFound => 404,
            ErrorKind::Conflict => 409,
            ErrorKind::Fault => 500,
            ErrorKind::Unavailable | ErrorKind::Interrupted | ErrorKind::Behind => 503,
        }
    }

    /// The class of the failure, as the API and the call log name it.
    #[doc(hidden)]
    pub fn code(&self) -> &'static str {
        match self.kind {
            ErrorKind::Invalid => "invalid",
            ErrorKind::Forbidden => "forbidden",
            ErrorKind::NotFound => "not_found",
            ErrorKind::Conflict => "conflict",
            ErrorKind::Fault => "plugin_failed",
            ErrorKind::Unavailable | ErrorKind::Interrupted => "database_unavailable",
            ErrorKind::Behind => "catching_up",
        }
    }

    /// The database failed or is busy, so there is nothing for the caller to correct.
    pub fn is_storage(&self) -> bool {
        matches!(self.kind, ErrorKind::Unavailable | ErrorKind::Interrupted | ErrorKind::Behind)
    }

    /// The same error as another kind, if it is of the kind `from`.
    #[doc(hidden)]
    pub fn recast(mut self, from: ErrorKind, to: ErrorKind) -> Self {
        if self.kind == from {
            self.kind = to;
        }
        self
    }

    /// With what it is about before its message.
    #[doc(hidden)]
    pub fn prefixed(self, subject: &str) -> Self {
        if self.is_storage() { self } else { Self { message: format!("{subject}: {}", self.message), ..self } }
    }
}

impl From<Vec<Problem>> for Error {
    fn from(problems: Vec<Problem>) -> Self {
        const SPELLED_OUT: usize = 5;
        let forbidden = problems.iter().any(|problem| problem.severity == Severity::Forbidden);
        let mut sentences: Vec<String> = problems.iter().take(SPELLED_OUT).map(Problem::to_string).collect();
        if problems.len() > SPELLED_OUT {
            sentences.push(format!("And {} more", problems.len() - SPELLED_OUT));
        }
        let kind = if forbidden { ErrorKind::Forbidden } else { ErrorKind::Invalid };
        Self { kind, message: sentences.join(". "), problems }
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        vec![problem].into()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Severity {
    Warning,
    Invalid,
    Forbidden,
}

/// One finding: what is wrong, where, and what to do about it.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Problem {
    pub code: &'static str,
    /// The operation's place in the request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub index: Option<u16>,
    /// A JSON pointer into the request body.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pointer: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub property: Option<String>,
    pub message: String,
    pub hint: String,
    #[serde(skip)]
    severity: Severity,
}

impl Problem {
    pub fn new(code: &'static str, message: impl Into<String>, hint: impl Into<String>) -> Self {
        let (message, hint) = (message.into(), hint.into());
        Self { code, index: None, pointer: None, property: None, message, hint, severity: Severity::Invalid }
    }

    /// Names the property at fault.
    pub fn on(mut self, property: &str) -> Self {
        self.property = Some(property.to_owned());
        self
    }

    /// Shown with the proposal, which still goes through.
    pub fn warning(mut self) -> Self {
        self.severity = Severity::Warning;
        self
    }

    /// A missing right (403), not a mistake (400).
    pub fn forbidden(mut self) -> Self {
        self.severity = Severity::Forbidden;
        self
    }

    pub fn is_warning(&self) -> bool {
        self.severity == Severity::Warning
    }

    pub(crate) fn at(mut self, pointer: impl Into<String>) -> Self {
        self.pointer = Some(pointer.into());
        self
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; {}", self.message, self.hint)
    }
}

/// For what can be done without. Only a failure of the database is still an error.
pub fn unless_refused<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.is_storage() => Err(error),
        other => Ok(other.ok()),
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let length = word.chars().count();
    let allowed = (length / 3).clamp(1, 3);
    candidates
        .into_iter()
        .filter(|candidate| candidate.chars().count().abs_diff(length) <= allowed)
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}

/// The start of a caller's text, short enough to quote back.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
