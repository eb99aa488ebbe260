//! Regular expressions in filters. MongoDB's engine backtracks, so a pattern must be cheap by its shape.

use regex::{Regex, RegexBuilder};
use regex_syntax::hir::{Hir, HirKind};

use crate::error::{Error, Result};

const MAX_LENGTH: usize = 200;
/// An open repetition is counted as this many ways to match, so the limit allows three of them in a row.
const OPEN_REPETITION: f64 = 100.0;
const MAX_WAYS: f64 = 2e7;

/// Reads `pattern` or `/pattern/flags`.
pub(super) fn compile(text: &str) -> Result<Regex> {
    if text.chars().nth(MAX_LENGTH).is_some() {
        return Err(Error::invalid(format!("a regular expression is at most {MAX_LENGTH} characters long")));
    }
    let source = match text.strip_prefix('/').and_then(|rest| rest.rsplit_once('/')) {
        Some((body, "")) => body.to_owned(),
        Some((body, flags)) if flags.chars().all(|flag| "imsx".contains(flag)) => format!("(?{flags}){body}"),
        _ => text.to_owned(),
    };
    let unreadable = |cause: String| {
        let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned();
        Error::invalid(format!("the regular expression cannot be used: {cause}"))
    };
    let shape = regex_syntax::parse(&source).map_err(|error| unreadable(error.to_string()))?;
    if source.contains('\0') {
        return Err(unreadable("it holds a null character".into()));
    }
    if ways(&shape) > MAX_WAYS {
        return Err(Error::invalid(
            "the regular expression could run long; use at most three repetitions, none nested",
        ));
    }
    RegexBuilder::new(&source).size_limit(1 << 20).build().map_err(|error| unreadable(error.to_string()))
}

/// An upper estimate of the paths that a backtracking engine tries from one starting point.
fn ways(shape: &Hir) -> f64 {
    match shape.kind() {
        HirKind::Capture(capture) => ways(&capture.sub),
        HirKind::Concat(parts) => parts.iter().map(ways).product(),
        HirKind::Alternation(branches) => branches.iter().map(ways).sum(),
        HirKind::Repetition(repetition) => {
            let most = repetition.max.map_or(f64::from(repetition.min) + OPEN_REPETITION - 1.0, f64::from);
            (most - f64::from(repetition.min) + 1.0) * ways(&repetition.sub).powf(most)
        }
        _ => 1.0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn everyday_patterns_pass() {
        assert!(compile("/^öö/i").unwrap().is_match("Öö ja šokolaad"));
        assert!(compile(r"^\w+@\w+\.\w+$").unwrap().is_match("a@b.ee"));
        assert!(compile("/usr/local").unwrap().is_match("/usr/local/bin"));
    }

    #[test]
    fn patterns_that_could_run_long_are_refused() {
        for pattern in ["(a+)+$", "(a|aa)*b", ".*a.*b.*c.*d", &"a?".repeat(30), "(.*a){12}"] {
            assert!(compile(pattern).unwrap_err().to_string().contains("run long"), "{pattern}");
        }
        assert!(compile(r"(a)\1").unwrap_err().to_string().contains("backreferences"));
    }
}
