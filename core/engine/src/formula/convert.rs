//! What `NUMBER`, `DATE` and `DATETIME` read. They are as strict as Entu's, so that both store the same result.

use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use regex::Regex;

use super::Scalar;

pub(super) fn number(scalar: &Scalar) -> Option<f64> {
    let Scalar::String(text) = scalar else { return scalar.number() };
    let unsigned = text.trim().strip_prefix('-').unwrap_or(text.trim());
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    unsigned.splitn(2, '.').all(is_digits).then(|| text.trim().parse().ok())?
}

/// From ISO 8601, where no zone means UTC, or from milliseconds since 1970.
pub(super) fn instant(scalar: &Scalar) -> Option<Timestamp> {
    static FORM: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?-u)\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[-+]\d\d:\d\d)?)?$").expect("a valid pattern")
    });
    match scalar {
        Scalar::Number(milliseconds) => Timestamp::from_millisecond(*milliseconds as i64).ok(),
        Scalar::String(text) if FORM.is_match(text) => {
            text.parse().ok().or_else(|| Offset::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok())
        }
        _ => None,
    }
}
