//! `REGEX`. Its patterns and replacements are JavaScript's, because Entu computes the same formulas.

use regex::{Captures, Regex, RegexBuilder};

use super::Scalar;

pub(super) const MAX_IN_A_FORMULA: usize = 10;
const MAX_PATTERN: usize = 500;
const MAX_VALUES: usize = 1_000;
const MAX_TEXT: usize = 10_000;
/// Of the text that one `REGEX` may look through. A pattern can make each match read on to the end of its text.
const MAX_SEARCHED: usize = 50_000_000;

/// A pattern that Entu may be able to run, and Abiline cannot.
#[derive(Debug)]
pub(crate) struct NotUnderstood;

/// Takes linear time for a match, so it has no lookaround and no backreferences.
pub(super) fn compile(pattern: &str) -> Result<Regex, NotUnderstood> {
    let (mut source, mut characters, mut is_in_class) = (String::new(), pattern.chars(), false);
    while let Some(character) = characters.next() {
        match character {
            // JavaScript's classes are ASCII.
            '\\' => match characters.next().ok_or(NotUnderstood)? {
                'd' => source += "[0-9]",
                'D' => source += "[^0-9]",
                'w' => source += "[0-9A-Za-z_]",
                'W' => source += "[^0-9A-Za-z_]",
                edge @ ('b' | 'B') if !is_in_class => source += &format!(r"(?-u:\{edge})"),
                same @ ('s' | 'S' | 'n' | 'r' | 't' | 'f' | 'v' | 'x' | 'u') => source.extend(['\\', same]),
                other if other.is_ascii_alphanumeric() => return Err(NotUnderstood),
                sign => source += &regex::escape(&sign.to_string()),
            },
            '[' | '&' | '~' if is_in_class => source.extend(['\\', character]),
            '[' if ["]", "^]"].iter().any(|empty| characters.as_str().starts_with(empty)) => return Err(NotUnderstood),
            '-' if is_in_class && characters.as_str().starts_with('-') => return Err(NotUnderstood),
            _ => {
                is_in_class = character == '[' || is_in_class && character != ']';
                source.push(character);
            }
        }
    }
    RegexBuilder::new(&source).crlf(true).size_limit(1 << 18).build().map_err(|_| NotUnderstood)
}

/// What the `$` before `rest` stands for, and how many bytes of `rest` say so.
fn reference<'t>(rest: &str, found: &Captures<'t>, text: &'t str) -> Option<(&'t str, usize)> {
    let numbered = |digits: usize| {
        let number = rest.get(..digits).filter(|own| own.bytes().all(|byte| byte.is_ascii_digit()))?.parse().ok()?;
        (1..found.len()).contains(&number).then(|| (found.get(number).map_or("", |group| group.as_str()), digits))
    };
    let whole = found.get(0)?;
    match rest.chars().next()? {
        '$' => Some(("$", 1)),
        '&' => Some((whole.as_str(), 1)),
        '`' => Some((&text[..whole.start()], 1)),
        '\'' => Some((&text[whole.end()..], 1)),
        '<' => rest[1..].split_once('>').and_then(|(name, _)| Some((found.name(name)?.as_str(), name.len() + 2))),
        _ => numbered(2).or_else(|| numbered(1)),
    }
}

fn is_within(text: &str, limit: usize) -> bool {
    text.len() <= limit || text.encode_utf16().nth(limit).is_none()
}

fn replace_all(regex: &Regex, text: &str, replacement: &str, searched: &mut usize) -> Option<String> {
    let (mut replaced, mut copied, mut start) = (String::new(), 0, Some(0));
    while let Some(found) = start.and_then(|start| regex.captures_at(text, start)) {
        let whole = found.get(0)?;
        replaced += &text[copied..whole.start()];
        let mut rest = replacement;
        while let Some((before, after)) = rest.split_once('$') {
            let (meant, length) = reference(after, &found, text).unwrap_or(("$", 0));
            (replaced, rest) = (replaced + before + meant, &after[length..]);
        }
        (replaced, copied) = (replaced + rest, whole.end());
        // Unlike the crate's own, JavaScript's search finds an empty match right after another match.
        start = if whole.is_empty() {
            text[copied..].chars().next().map(|next| copied + next.len_utf8())
        } else {
            Some(copied)
        };
        *searched += text.len() - copied;
        if replaced.len() > 3 * MAX_TEXT || *searched > MAX_SEARCHED {
            return None;
        }
    }
    Some(replaced + &text[copied..]).filter(|replaced| is_within(replaced, MAX_TEXT))
}

/// Takes the slots of the values, the pattern and the replacement.
pub(super) fn apply(slots: &[Vec<Scalar>]) -> Result<Option<Vec<Scalar>>, NotUnderstood> {
    let ([Scalar::String(pattern)], [Scalar::String(replacement)]) = (&slots[1][..], &slots[2][..]) else {
        return Ok(None);
    };
    if slots[0].len() > MAX_VALUES || !is_within(pattern, MAX_PATTERN) || !is_within(replacement, MAX_PATTERN) {
        return Ok(None);
    }
    let (regex, mut searched) = (compile(pattern)?, 0);
    let replaced = slots[0].iter().map(|value| {
        let text = value.text().filter(|text| is_within(text, MAX_TEXT))?;
        replace_all(&regex, text, replacement, &mut searched).map(Scalar::String)
    });
    Ok(replaced.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_replaces_as_javascript_does() {
        for (text, pattern, replacement, expected) in [
            ("2026-03-04", r"(\d+)-(\d+)-(\d+)", "$3.$2.$1", "04.03.2026"),
            ("ab", "(a)", "$1x$10$2$$$&", "axa0$2$ab"),
            ("ab", "(?<first>a)", "[$<first>$'$`]", "[ab]b"),
            ("ab", "a*", "-", "--b-"),
            ("öö 1", r"\w", "_", "öö _"),
            ("a[b]&c/<", r"[[\]&]|\/|\<", "", "abc"),
            ("õun", r"\b", "|", "õ|un|"),
        ] {
            assert_eq!(
                replace_all(&compile(pattern).unwrap(), text, replacement, &mut 0).unwrap(),
                expected,
                "{pattern}"
            );
        }
        assert!(["(?=a)", r"(a)\1", r"\p{L}", "[^]", "("].iter().all(|pattern| compile(pattern).is_err()));
        assert_eq!(replace_all(&compile("").unwrap(), &"a".repeat(MAX_TEXT), "$'", &mut 0), None);
    }
}
