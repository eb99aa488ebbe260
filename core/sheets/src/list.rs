//! The values of a list, which stand in one cell with semicolons between them. One that has a semicolon or a line end in it
//! stands in quotes, as in CSV.

use std::borrow::Cow;

const SEPARATORS: [char; 2] = [';', '\n'];

/// A whole value in quotes at the start of a text, and what follows it.
fn quoted(text: &str) -> Option<(String, &str)> {
    let (inner, mut from) = (text.strip_prefix('"')?, 0);
    loop {
        let end = from + inner[from..].find('"')?;
        if inner[end + 1..].starts_with('"') {
            from = end + 2;
            continue;
        }
        let (value, rest) = (&inner[..end], inner[end + 1..].trim_start_matches(' '));
        // Quotes that were not needed are a part of the value.
        let is_whole = (rest.is_empty() || rest.starts_with(SEPARATORS)) && needs_quotes(value);
        return is_whole.then(|| (value.replace("\"\"", "\""), rest));
    }
}

fn needs_quotes(value: &str) -> bool {
    value.contains(SEPARATORS) || value.trim_start().starts_with('"')
}

pub fn list_parts(mut text: &str) -> impl Iterator<Item = Cow<'_, str>> + Clone {
    std::iter::from_fn(move || {
        text = text.trim_start_matches(|c: char| c.is_whitespace() || SEPARATORS.contains(&c));
        if let Some((value, rest)) = quoted(text) {
            text = rest;
            return Some(value.into());
        }
        let (value, rest) = text.split_once(SEPARATORS).unwrap_or((text, ""));
        text = rest;
        (!value.is_empty()).then(|| value.trim_end().into())
    })
}

pub fn list_text(values: impl Iterator<Item = String>) -> String {
    let written = |own: String| if needs_quotes(&own) { format!("\"{}\"", own.replace('"', "\"\"")) } else { own };
    values.map(written).collect::<Vec<_>>().join("; ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_comes_back_as_it_was_written() {
        let values = ["red; dark", "plain", "\"Heroes\"", "12\" single", "two\nlines", "\"", "a\"; \"b"];
        assert_eq!(list_parts(&list_text(values.map(String::from).into_iter())).collect::<Vec<_>>(), values);
        assert_eq!(list_parts(" a ;;\"b\"\n\"c; d").collect::<Vec<_>>(), ["a", "\"b\"", "\"c", "d"]);
    }
}
