//! A term's condition or a metric's expression, moved into a statement that has other tables too.

use sqlparser::tokenizer::{Token, Whitespace};

use super::tokens::tokenize;
use crate::dialect::Dialect;

fn is_word(token: Option<&Token>, word: &str) -> bool {
    matches!(token, Some(Token::Word(own)) if own.value.eq_ignore_ascii_case(word))
}

/// Puts `alias` before each of the table's columns, outside the formula's own subqueries.
pub fn qualify(dialect: Dialect, formula: &str, table: &str, columns: &[&str], alias: &str) -> String {
    let Ok(tokens) = tokenize(dialect, formula, false) else { return formula.to_owned() };
    let is_solid = |token: &&Token| !matches!(token, Token::Whitespace(_));
    // For each open bracket, whether it is in a subquery.
    let (mut text, mut brackets) = (String::new(), Vec::new());
    for (place, token) in tokens.iter().enumerate() {
        let (before, after) = (tokens[..place].iter().rev().find(is_solid), tokens[place + 1..].iter().find(is_solid));
        let is_inner = brackets.last() == Some(&true);
        match token {
            Token::LParen => brackets.push(is_inner || is_word(after, "select")),
            Token::RParen => drop(brackets.pop()),
            Token::Whitespace(Whitespace::SingleLineComment { .. } | Whitespace::MultiLineComment(_)) => {
                text.push(' ');
                continue;
            }
            Token::Word(_) if after == Some(&Token::Period) && is_word(Some(token), table) => {
                text += &dialect.identifier(alias);
                continue;
            }
            Token::Word(_)
                if !is_inner
                    && columns.iter().any(|column| is_word(Some(token), column))
                    && !matches!(before, Some(Token::Period | Token::DoubleColon))
                    && !matches!(after, Some(Token::Period | Token::LParen | Token::SingleQuotedString(_)))
                    && !is_word(before, "as")
                    && !is_word(after, "from") =>
            {
                text += &format!("{}.", dialect.identifier(alias));
            }
            _ => {}
        }
        text += &token.to_string();
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_tables_own_columns_are_qualified() {
        let formula =
            "sum(\"Total\") > 0 AND date < date 'it''s' AND id IN (SELECT id FROM r WHERE r.o = sale.id) -- id\n";
        assert_eq!(
            qualify(Dialect::Postgres, formula, "sale", &["id", "Total", "date"], "s").trim(),
            "sum(s.\"Total\") > 0 AND s.date < date 'it''s' AND s.id IN (SELECT id FROM r WHERE r.o = s.id)"
        );
    }
}
