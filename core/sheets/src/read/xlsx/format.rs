//! What a cell's number format says of its number.

use abiline_engine::internal::Unit;

#[derive(Clone, Default)]
pub(super) enum NumberFormat {
    #[default]
    Plain,
    /// It has no year and no day, so it is of a time of day or a duration.
    Time,
    Unit(Unit),
    /// Of a code, such as `00000` or `000-0000`. Each part is a digit, with whether a zero is shown there, or else a sign.
    Digits(Vec<Result<bool, char>>),
    /// It shows this text beside the number.
    Labelled(String),
}

impl NumberFormat {
    /// Only the part for positive numbers is read.
    pub fn of(code: &str) -> Self {
        let (mut letters, mut marks, mut shown) = (code.chars(), String::new(), Vec::new());
        while let Some(letter) = letters.next().filter(|&letter| letter != ';') {
            match letter {
                '"' => shown.extend(letters.by_ref().take_while(|&c| c != '"').map(Err)),
                '\\' => shown.extend(letters.next().map(Err)),
                '_' | '*' => _ = letters.next(),
                '[' => {
                    let inner: String = letters.by_ref().take_while(|&c| c != ']').collect();
                    let currency = inner.strip_prefix('$').and_then(|rest| rest.split('-').next());
                    shown.extend(currency.unwrap_or_default().chars().map(Err));
                }
                '0' | '#' | '?' => shown.push(Ok(letter == '0')),
                '.' | ',' | '%' | '/' | ':' | '@' | 'a'..='z' | 'A'..='Z' => marks.push(letter.to_ascii_lowercase()),
                other => shown.push(Err(other)),
            }
        }
        let label: String = shown.iter().filter_map(|part| part.err()).collect();
        let label = label.trim_matches(|c: char| c.is_whitespace() || "+-()".contains(c));
        let digits: Vec<usize> = (0..shown.len()).filter(|&at| shown[at].is_ok()).collect();
        let is_padded = shown.iter().filter(|part| **part == Ok(true)).count() > 1;
        let is_broken = digits.windows(2).any(|pair| shown[pair[0] + 1..pair[1]].iter().any(|part| *part != Err(' ')));
        match Unit::named(label) {
            _ if marks.contains(['h', 's']) && !marks.contains(['y', 'd']) => Self::Time,
            _ if marks.contains('%') => Self::Unit(Unit::PERCENT),
            // A percent sign in quotes does not multiply the number.
            Some(unit) if unit != Unit::PERCENT => Self::Unit(unit),
            _ if marks.is_empty() && (is_padded || is_broken) => Self::Digits(shown),
            _ if !label.is_empty() && !digits.is_empty() => Self::Labelled(label.to_owned()),
            _ => Self::Plain,
        }
    }

    /// A whole number as a format of digits shows it.
    pub fn code(&self, number: f64) -> Option<String> {
        let Self::Digits(parts) = self else { return None };
        let mut digits = (number >= 0.0 && number.fract() == 0.0).then(|| format!("{number:.0}"))?;
        let (first, mut backwards) = (parts.iter().position(Result::is_ok)?, String::new());
        for (at, part) in parts.iter().enumerate().rev() {
            backwards.extend(part.map_or_else(Some, |has_zero| digits.pop().or(has_zero.then_some('0'))));
            backwards.extend(digits.chars().rev().filter(|_| at == first));
        }
        Some(backwards.chars().rev().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_is_as_its_format_shows_it() {
        for (format, number, shown) in [
            ("00000", 2035.0, Some("02035")),
            ("000", 12345.0, Some("12345")),
            (r#""INV-"0000"#, 7.0, Some("INV-0007")),
            (r"\(###\)\ ###\-####", 5551234567.0, Some("(555) 123-4567")),
            ("#,##0_);(#,##0)", 1234.0, None),
            (r"#\ ##0", 1234.0, None),
            ("General", 7.0, None),
        ] {
            assert_eq!(NumberFormat::of(format).code(number).as_deref(), shown, "{format}");
        }
    }
}
