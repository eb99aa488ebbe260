use super::{Field, Formula, Link, Operator, Relation, Scalar, Source, Token, replace};
use crate::error::{Problem, closest, excerpt};

const MAX_LENGTH: usize = 5_000;
const MAX_DEPTH: usize = 100;

fn refuse(message: String, hint: impl Into<String>) -> Problem {
    Problem::new("invalid_formula", message, hint).on("formula")
}

impl Formula {
    pub fn parse(source: &str) -> Result<Self, Problem> {
        if source.chars().nth(MAX_LENGTH).is_some() {
            return Err(refuse(format!("The formula is over {MAX_LENGTH} characters long"), "split it into several"));
        }
        let mut tokens = Vec::new();
        let (mut depth, mut swallowed, mut starved) = (0, 0, None);
        let mut rest = source.trim();
        while !rest.is_empty() {
            let position = source.trim_end()[..source.trim_end().len() - rest.len()].chars().count() + 1;
            let (word, after) = split_token(rest);
            let at = |what: &str| format!("`{}` at character {position} of the formula {what}", excerpt(word));
            let token = read_token(word).map_err(|(what, hint)| refuse(at(what), hint))?;
            depth = match &token {
                Token::Operator(operator) => {
                    let taken = operator.arity().unwrap_or(depth.max(1));
                    if taken > depth {
                        let what = format!("takes {taken} and has {depth} before it");
                        if taken > depth + swallowed {
                            return Err(refuse(at(&what), "operands come first, as in `price quantity MULTIPLY`"));
                        }
                        starved.get_or_insert(at(&what));
                    }
                    swallowed += operator.arity().map_or(taken.saturating_sub(2), |_| 0);
                    depth.saturating_sub(taken) + 1
                }
                _ => depth + 1,
            };
            if depth > MAX_DEPTH {
                return Err(refuse(at(&format!("makes the stack over {MAX_DEPTH} deep")), "split it into several"));
            }
            tokens.push(token);
            rest = after.trim_start();
        }
        match tokens.last() {
            None => return Err(refuse("The formula is empty".into(), "write one, such as `price quantity MULTIPLY`")),
            Some(Token::Operator(_)) if depth > 1 => {
                return Err(refuse(
                    format!("The formula leaves {depth} results"),
                    "end it with an operator that joins them",
                ));
            }
            Some(Token::Operator(_)) => {}
            Some(_) => tokens.push(Token::Operator(Operator::Concat)),
        }
        Self { tokens, starved }.with_usable_patterns()
    }

    fn with_usable_patterns(self) -> Result<Self, Problem> {
        if self.patterns().count() > replace::MAX_IN_A_FORMULA {
            let message = format!("A formula has REGEX at most {} times", replace::MAX_IN_A_FORMULA);
            return Err(refuse(message, "split it into several"));
        }
        let unusable = self.patterns().flatten().find(|pattern| replace::compile(pattern).is_err()).map(excerpt);
        match unusable.map(|pattern| format!("The pattern `{pattern}` cannot be used")) {
            Some(message) => Err(refuse(message, "write a regular expression with no lookaround and no backreference")),
            None => Ok(self),
        }
    }
}

/// A token ends at whitespace that is outside quotes. A quote after a backslash does not close them.
fn split_token(text: &str) -> (&str, &str) {
    let mut open = None;
    let mut previous = ' ';
    for (index, character) in text.char_indices() {
        match open {
            Some(quote) if character == quote && previous != '\\' => open = None,
            None if matches!(character, '"' | '\'') => open = Some(character),
            None if character.is_whitespace() => return text.split_at(index),
            _ => {}
        }
        previous = character;
    }
    (text, "")
}

fn read_token(word: &str) -> Result<Token, (&'static str, String)> {
    if let Some(quote) = word.chars().next().filter(|first| matches!(first, '"' | '\'')) {
        let text =
            word[1..].strip_suffix(quote).ok_or(("has no closing quote", format!("end the text with {quote}")))?;
        return Ok(Token::Literal(Scalar::String(text.to_owned())));
    }
    if let Some(operator) = Operator::named(word) {
        return Ok(Token::Operator(operator));
    }
    if let Ok(boolean) = word.parse() {
        return Ok(Token::Literal(Scalar::Boolean(boolean)));
    }
    // Rust would also read the field names `inf` and `nan` as numbers.
    if let Some(number) = word.parse::<f64>().ok().filter(|number| number.is_finite()) {
        return Ok(Token::Literal(Scalar::Number(number)));
    }
    let is_name = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let source = match word.split('.').collect::<Vec<_>>()[..] {
        [name] if is_name(name) => Source::Own(name.to_owned()),
        [first, kind, name] if is_name(first) && (kind == "*" || is_name(kind)) && is_name(name) => {
            Source::Linked(Link {
                relation: match first {
                    "_child" => Relation::Children,
                    "_referrer" => Relation::Referrers,
                    property => Relation::Through(property.to_owned()),
                },
                entity_type: (kind != "*").then(|| kind.to_owned()),
                property: name.to_owned(),
            })
        }
        _ => return Err(("is not a field, a literal or an operator", advice(word))),
    };
    Ok(Token::Field(Field(source)))
}

fn advice(word: &str) -> String {
    let postfix = |operator| format!("formulas are postfix: write `a b {operator}`");
    match word {
        "+" => postfix("SUM"),
        "-" => postfix("SUBTRACT"),
        "*" => postfix("MULTIPLY"),
        "/" => postfix("DIVIDE"),
        _ if word.replacen(',', ".", 1).parse::<f64>().is_ok() => "write a finite number with a decimal point".into(),
        _ => {
            "a field is `name`, `_child.<type>.<name>`, `_referrer.<type>.<name>` or `<reference>.<type>.<name>`".into()
        }
    }
}

impl Formula {
    /// The source with each of its fields as `rewrite` leaves the parts between the dots, and nothing else changed.
    pub(crate) fn with_fields(source: &str, mut rewrite: impl FnMut(&mut [String])) -> String {
        let (mut rest, mut rewritten) = (source, String::new());
        while !rest.is_empty() {
            let (space, start) = rest.split_at(rest.len() - rest.trim_start().len());
            let (word, after) = split_token(start);
            let mut parts: Vec<String> = word.split('.').map(str::to_owned).collect();
            if matches!(read_token(word), Ok(Token::Field(_))) {
                rewrite(&mut parts);
            }
            (rewritten, rest) = (rewritten + space + &parts.join("."), after);
        }
        rewritten
    }

    /// The operator that `word` is most likely meant to be.
    pub fn operator_like(word: &str) -> Option<&'static str> {
        closest(word, Operator::WORDS.iter().copied())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_points_at_the_token() {
        let refusal = |source: &str| Formula::parse(source).unwrap_err().to_string();
        assert!(refusal("ä * b").starts_with("`ä` at character 1"));
        assert!(refusal(" a * b ").starts_with("`*` at character 4"));
        assert!(refusal("a * b").ends_with("write `a b MULTIPLY`"));
        assert!(refusal("a 1,5 SUM").ends_with("decimal point"));
        assert!(refusal("a b c EQ").contains("leaves 2 results"));
        assert!(refusal("\"").contains("no closing quote"));
    }

    #[test]
    fn length_and_depth_are_limited() {
        assert!(Formula::parse(&"a ".repeat(MAX_DEPTH)).is_ok());
        assert!(Formula::parse(&"a ".repeat(MAX_DEPTH + 1)).unwrap_err().message.contains("deep"));
        assert!(Formula::parse(&"a".repeat(MAX_LENGTH + 1)).unwrap_err().message.contains("long"));
    }
}
