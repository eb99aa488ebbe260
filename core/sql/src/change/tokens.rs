//! From a text of several statements to the tree of each.

use std::any::TypeId;
use std::sync::LazyLock;

use abiline_engine::{Error, Result};
use regex::Regex;
use sqlparser::ast::{ObjectName, Statement};
use sqlparser::dialect::{Dialect, PostgreSqlDialect, SQLiteDialect};
use sqlparser::keywords::Keyword;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Token, Tokenizer};

use crate::schema::Schema;

/// A tree is as deep as a chain such as `1 + 1 + …` is long, and is walked by recursion.
const MAX_CHAIN: usize = 4_000;
/// Those of a `UNION` are such a chain too. SQLite takes no more either.
const MAX_MEMBERS: usize = 500;

/// Each statement without its semicolon and the comments before it.
pub fn split(text: &str) -> Vec<&str> {
    static PART: LazyLock<Regex> = LazyLock::new(|| {
        let comment = r"--[^\n]*|/\*(?s:.*?)(?:\*/|\z)";
        Regex::new(&format!(r#"(?:\s|{comment})*((?:{comment}|'[^']*'|"[^"]*"|[^;])*)"#)).expect("a valid pattern")
    });
    let parts = PART.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_str().trim()));
    parts.filter(|part| !part.is_empty()).collect()
}

/// Puts the tables and columns of a schema in quotes where SQL would take them for its own words, as it would `order`.
/// Those are told from the keywords by their lower case.
pub fn quote_keywords(text: &str, schema: &Schema) -> String {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"'[^']*'|"[^"]*"|`[^`]*`|\b(order|group) by\b|\w+\(?"#).expect("a valid pattern")
    });
    let is_own = |word: &str| {
        schema.tables.iter().any(|table| table.name == word || table.columns.iter().any(|own| own.name == word))
    };
    let quoted = |found: &regex::Captures<'_>| {
        if is_own(&found[0]) { schema.dialect.identifier(&found[0]) } else { found[0].to_owned() }
    };
    WORD.replace_all(text, quoted).into_owned()
}

/// SQLite with `INSERT … SET`, `ARRAY[…]` and `TEXT[]`, for which it gives up names in square brackets.
#[derive(Debug)]
struct Extended;

impl Dialect for Extended {
    fn dialect(&self) -> TypeId {
        TypeId::of::<SQLiteDialect>()
    }

    fn is_identifier_start(&self, letter: char) -> bool {
        SQLiteDialect {}.is_identifier_start(letter)
    }

    fn is_identifier_part(&self, letter: char) -> bool {
        SQLiteDialect {}.is_identifier_part(letter)
    }

    fn supports_insert_set(&self) -> bool {
        true
    }

    fn supports_array_typedef_with_brackets(&self) -> bool {
        true
    }
}

fn is_too_deep(tokens: &[Token]) -> bool {
    // For each open bracket: the length of the item in hand, and that of its longest.
    let (mut levels, mut members) = (vec![(0, 0)], 0);
    for token in tokens.iter().filter(|token| !matches!(token, Token::Whitespace(_))) {
        let inner = match token {
            Token::LParen | Token::LBracket => {
                levels.push((0, 0));
                continue;
            }
            Token::RParen | Token::RBracket if levels.len() > 1 => levels.pop().map_or(0, |(_, longest)| longest),
            _ => 0,
        };
        let Some((length, longest)) = levels.last_mut() else { break };
        *length = if *token == Token::Comma { 0 } else { (*length).max(inner) + 1 };
        *longest = (*longest).max(*length);
        let joins_queries = [Keyword::UNION, Keyword::EXCEPT, Keyword::INTERSECT, Keyword::MINUS];
        members += usize::from(matches!(token, Token::Word(word) if joins_queries.contains(&word.keyword)));
        if *longest > MAX_CHAIN || members > MAX_MEMBERS {
            return true;
        }
    }
    false
}

pub(super) fn unsupported(what: &str) -> Error {
    Error::invalid(format!("{what} is not supported"))
}

/// A name with a schema before it would be another database's.
pub(super) fn name_of(name: &ObjectName) -> Result<String> {
    match &name.0[..] {
        [only] if let Some(name) = only.as_ident() => Ok(name.value.to_lowercase()),
        _ => Err(Error::invalid(format!("There is no table {:.80}", name.to_string()))),
    }
}

/// PostgreSQL's grammar has the words for changing a column, which SQLite lacks.
pub(super) fn tree(text: &str) -> Result<Statement> {
    let read = |dialect: &dyn Dialect| -> std::result::Result<Statement, String> {
        let tokens = Tokenizer::new(dialect, text).tokenize().map_err(|error| error.to_string())?;
        if is_too_deep(&tokens) {
            return Err("an expression is too long".to_owned());
        }
        let all = Parser::new(dialect).with_tokens(tokens).parse_statements().map_err(|error| error.to_string())?;
        <[_; 1]>::try_from(all).map(|[only]| only).map_err(|_| "it is not one statement".to_owned())
    };
    let read = read(&Extended).or_else(|cause| read(&SQLiteDialect {}).or(read(&PostgreSqlDialect {})).or(Err(cause)));
    read.map_err(|cause| Error::invalid(format!("It cannot be read: {:.200}", cause.replace("sql parser error: ", ""))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_semicolon_in_a_text_or_a_comment_ends_nothing() {
        let text = "-- Ann's; first\nUPDATE \"a;\" SET b = 'c;''d' /* ; */ ;; \r\nDELETE FROM e -- ;\n; -- the end";
        assert_eq!(split(text), ["UPDATE \"a;\" SET b = 'c;''d' /* ; */", "DELETE FROM e -- ;"]);
        assert_eq!(split("DELETE FROM e; /*; /*; f"), ["DELETE FROM e"]);
    }

    #[test]
    fn many_rows_are_read_and_a_long_chain_is_refused() {
        assert!(tree(&format!("INSERT INTO t (a, b) VALUES (1, 2){}", ", (1, 2)".repeat(3_000))).is_ok());
        assert!(tree(&format!("UPDATE t SET a = 1{}", " + f(1, 2)".repeat(3_000))).is_err());
    }
}
