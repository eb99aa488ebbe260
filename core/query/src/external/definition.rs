//! What a view or a generated column reads, from its text, where the catalogue does not say.
//!
//! It goes by words and not by a parsed statement, since the parser lacks some syntax, and since a mistake must only
//! ever find too much. All texts and names are in lower case.

use std::collections::{HashMap, HashSet};

use sqlparser::tokenizer::Token;

use super::tokens::tokenize;
use crate::dialect::Dialect;

pub(super) enum Read {
    /// Those of a table's columns that have one of the names.
    Columns(String, HashSet<String>),
    /// Every column of a table.
    Rows(String),
    /// Each column has values of the one with its name in that table, as with a partition and its parent.
    Namesakes(String),
    /// Every column of each table that the text names.
    Code(String),
    Unknown,
}

/// SQLite takes a text for a name where it expects one.
fn name(dialect: Dialect, token: &Token) -> Option<&str> {
    match token {
        Token::Word(word) => Some(&word.value),
        Token::SingleQuotedString(text) | Token::DoubleQuotedString(text) if dialect == Dialect::Sqlite => Some(text),
        _ => None,
    }
}

fn is_keyword(token: &Token, words: &[&str]) -> bool {
    matches!(token, Token::Word(word) if word.quote_style.is_none() && words.contains(&&*word.value))
}

struct Words {
    dialect: Dialect,
    tokens: Vec<Token>,
}

impl Words {
    fn new(dialect: Dialect, mut tokens: Vec<Token>) -> Self {
        tokens.retain(|token| !matches!(token, Token::Whitespace(_)));
        Self { dialect, tokens }
    }

    fn name(&self, place: usize) -> Option<&str> {
        name(self.dialect, self.tokens.get(place)?)
    }

    fn follows(&self, place: usize, words: &[&str]) -> bool {
        self.tokens[..place].last().is_some_and(|token| is_keyword(token, words))
    }

    /// The name before the dot that stands before this place.
    fn qualifier(&self, place: usize) -> Option<&str> {
        self.name(place.checked_sub(2)?).filter(|_| self.tokens[place - 1] == Token::Period)
    }

    /// The table that the name at this place would be.
    fn table(&self, place: usize, database: &str) -> Option<String> {
        let name = self.name(place).filter(|_| !self.follows(place, &["as"]))?;
        let schema = self.qualifier(place).filter(|schema| *schema != database);
        Some(schema.map_or_else(|| name.to_owned(), |schema| format!("{schema}.{name}")))
    }

    /// A text names a column only after a dot, or in `USING`.
    fn may_be_column(&self, place: usize) -> bool {
        match self.tokens[place] {
            Token::SingleQuotedString(_) => {
                self.qualifier(place).is_some() || self.tokens[..place].iter().any(|own| is_keyword(own, &["using"]))
            }
            _ => !self.follows(place, &["as"]),
        }
    }

    /// Whether it takes columns without naming them.
    fn is_wildcard(&self, place: usize) -> bool {
        let token = &self.tokens[place];
        let starts_output = self.follows(place, &["select", "distinct", "all"])
            || matches!(self.tokens[..place].last(), Some(Token::Comma | Token::Period));
        *token == Token::Mul && starts_output
            || is_keyword(token, &["natural"])
            || self.dialect == Dialect::Sqlite && matches!(self.name(place), Some("rowid" | "oid" | "_rowid_"))
    }

    /// The tables after `FROM` and `JOIN`, which MySQL prints with their database.
    fn joined(&self, database: &str) -> Vec<String> {
        // For each open bracket, whether it holds a query. `extract(year FROM t.at)` does not.
        let (mut brackets, mut tables) = (vec![false], Vec::new());
        for (place, token) in self.tokens.iter().enumerate() {
            let is_in_query = brackets.last() == Some(&true);
            match token {
                Token::LParen => brackets.push(false),
                Token::RParen => drop(brackets.pop()),
                _ if is_keyword(token, &["select"]) => {
                    brackets.iter_mut().next_back().into_iter().for_each(|own| *own = true)
                }
                _ if is_keyword(token, &["join", "straight_join"]) || is_in_query && is_keyword(token, &["from"]) => {
                    let start = (place + 1..self.tokens.len()).find(|&next| self.tokens[next] != Token::LParen);
                    let last = start.filter(|start| self.tokens.get(start + 1) == Some(&Token::Period));
                    tables.extend(last.and_then(|start| self.table(start + 2, database)));
                }
                _ => {}
            }
        }
        tables
    }
}

/// MySQL prints a stored function in quotes, and right before its bracket.
fn stored_functions(tokens: &[Token]) -> Vec<String> {
    let called = |pair: &[Token]| match pair {
        [Token::Word(word), Token::LParen] if word.quote_style.is_some() => Some(format!("{}()", word.value)),
        _ => None,
    };
    tokens.windows(2).filter_map(called).collect()
}

/// `known` has the tables, views and functions that the account can see.
pub(super) fn of_view(dialect: Dialect, view: &str, text: &str, database: &str, known: &HashSet<String>) -> Vec<Read> {
    let Some(tokens) = tokenize(dialect, text, true).ok().filter(|tokens| !tokens.is_empty()) else {
        return vec![Read::Unknown];
    };
    let (functions, words) = (stored_functions(&tokens), Words::new(dialect, tokens));
    let (places, mut reads) = (0..words.tokens.len(), Vec::new());
    if dialect == Dialect::MySql {
        // What the account cannot see may be a view of anything.
        let used = functions.into_iter().chain(words.joined(database));
        let read = |name| if known.contains(&name) { Read::Columns(name, HashSet::new()) } else { Read::Unknown };
        reads.extend(used.map(read));
    }

    let mut aliases: HashMap<String, HashSet<&str>> = HashMap::new();
    for place in places.clone() {
        let Some(table) = words.table(place, database).filter(|table| table != view && known.contains(table)) else {
            continue;
        };
        // SQLite's `x IN table`.
        if words.follows(place - 2 * usize::from(words.qualifier(place).is_some()), &["in"]) {
            reads.push(Read::Rows(table.clone()));
        }
        let has_as = words.tokens.get(place + 1).is_some_and(|next| is_keyword(next, &["as"]));
        let names = [place, place + 1 + usize::from(has_as)].map(|place| words.name(place));
        aliases.entry(table).or_default().extend(names.into_iter().flatten());
    }
    for (table, own) in &aliases {
        let is_anothers = |alias: &str| !own.contains(alias) && aliases.values().any(|other| other.contains(alias));
        let meant = places.clone().filter(|&place| !words.qualifier(place).is_some_and(is_anothers));
        let names = meant.clone().filter(|&place| words.may_be_column(place)).filter_map(|place| words.name(place));
        reads.push(Read::Columns(table.clone(), names.map(str::to_owned).collect()));
        if meant.clone().any(|place| words.is_wildcard(place)) {
            reads.push(Read::Rows(table.clone()));
        }
    }
    reads
}

/// The columns that a generated one is computed from.
pub(super) fn of_column(dialect: Dialect, table: &str, column: &str, text: &str) -> Read {
    let names = match dialect {
        Dialect::Sqlite => words_of_column(column, text),
        // Each server escapes the texts in its own way, and both put every name in quotes.
        _ => (!text.contains("``")).then(|| text.split('`').map(str::to_owned).collect()),
    };
    names.map_or_else(|| Read::Rows(table.to_owned()), |names| Read::Columns(table.to_owned(), names))
}

/// SQLite keeps only the text of the whole table, in which each column has a part between commas.
fn words_of_column(column: &str, table: &str) -> Option<HashSet<String>> {
    let (words, mut depth) = (Words::new(Dialect::Sqlite, tokenize(Dialect::Sqlite, table, true).ok()?), 0);
    let mut parts = words.tokens.split(|token| {
        let before = depth;
        depth += i32::from(*token == Token::LParen) - i32::from(*token == Token::RParen);
        depth == 1 && (before == 0 || *token == Token::Comma)
    });
    // The first part has the table's name.
    parts.next();
    let own = parts.find(|part| part.first().and_then(|first| name(Dialect::Sqlite, first)) == Some(column))?;
    Some(
        own.iter()
            .filter_map(|token| if let Token::Word(word) = token { Some(word.value.clone()) } else { None })
            .collect(),
    )
}
