//! A statement's tokens, on their way into the parser and back out.
//!
//! The database gets the parsed statement printed again, and never the caller's text, so it cannot see a comment or a
//! quote otherwise than the parser did. The parser's printer does not escape every text safely, so texts go around it:
//! each is replaced by its number, and put back at the end.

use serde_json::Value as Json;
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, Tokenizer, Whitespace};

use crate::dialect::Dialect;
use crate::refusal::Refusal;
use crate::source::Arguments;

/// The parser's tree is as deep as a chain such as `1 + 1 + …` is long.
const MAX_TOKENS: usize = 4_000;
const SIGNS: &str = ", . ; : :: ( ) [ ] = == <> != < > <= >= <=> + - * / % || & | ^ << >> ~ ~* !~ !~* && @> <@ @@ => -> ->> #> #>> ? ?& ?|";
/// These do something, or tell who is connected, without looking like a call.
const WORDS: &str =
    "into table procedure current_user current_role current_schema current_catalog session_user system_user";

pub(super) struct Texts {
    dialect: Dialect,
    texts: Vec<String>,
}

pub(super) fn tokenize(dialect: Dialect, sql: &str, unescape: bool) -> Result<Vec<Token>, Refusal> {
    let tokens = Tokenizer::new(dialect.grammar(), sql).with_unescape(unescape).tokenize();
    tokens.map_err(|error| Refusal::invalid(error.message, format!("the dialect is {dialect}'s")))
}

fn follows_as(tokens: &[Token]) -> bool {
    matches!(tokens.last(), Some(Token::Word(word)) if word.keyword == Keyword::AS)
}

impl Texts {
    /// The tokens for the parser, with the parameters' values in their places.
    pub fn take_out(dialect: Dialect, sql: &str, arguments: &Arguments) -> Result<(Self, Vec<Token>), Refusal> {
        let (mut own, mut clean) = (Self { dialect, texts: Vec::new() }, Vec::new());
        let mut tokens = tokenize(dialect, sql, true)?.into_iter().peekable();
        let mut brackets = 0;
        while let Some(token) = tokens.next() {
            brackets += i32::from(token == Token::LBracket) - i32::from(token == Token::RBracket);
            match token {
                Token::Whitespace(_) => {}
                // In an array's brackets, a colon may make a slice.
                Token::Colon
                    if let Some(Token::Word(name)) = tokens.peek()
                        && (brackets == 0 || arguments.contains_key(&name.value)) =>
                {
                    let missing = || Refusal::invalid(format!("the parameter :{name} has no value"), "give it one");
                    clean.extend(own.value(arguments.get(&name.value).ok_or_else(missing)?));
                    tokens.next();
                }
                Token::SingleQuotedString(text)
                | Token::DoubleQuotedString(text)
                | Token::NationalStringLiteral(text)
                | Token::EscapedStringLiteral(text) => clean.push(own.text(text)),
                Token::DollarQuotedString(quoted) => clean.push(own.text(quoted.value)),
                Token::Word(word) if word.quote_style.is_some() => {
                    clean.push(own.checked(Token::make_word(&word.value, Some(dialect.quote())))?);
                }
                Token::Word(word) if clean.last() != Some(&Token::Period) && own.is_refused(&word.value) => {
                    return Err(Refusal::not_read_only(word.value.to_uppercase()));
                }
                // The parser would apply it to the whole of `BINARY a = b`.
                Token::Word(word) if word.keyword == Keyword::BINARY && !follows_as(&clean) => {
                    return Err(Refusal::invalid("BINARY cannot stand before a value", "write CAST(… AS BINARY)"));
                }
                // The parser takes `0x10` for bytes, which it is only in MySQL.
                Token::HexStringLiteral(digits)
                    if dialect != Dialect::MySql && sql.contains(&format!("0x{digits}")) =>
                {
                    let number =
                        i64::from_str_radix(&digits, 16).map_err(|_| own.unusable("that hexadecimal number"))?;
                    clean.push(Token::Number(number.to_string(), false));
                }
                other => clean.push(own.checked(other)?),
            }
        }
        if clean.len() > MAX_TOKENS {
            return Err(Refusal::OverLimit(format!("A statement has at most {MAX_TOKENS} words and signs")));
        }
        Ok((own, clean))
    }

    /// The statement for the database, from the one that the parser has printed.
    pub fn put_back(&self, printed: &str) -> Result<String, Refusal> {
        let piece = |token: Token| match token {
            Token::Whitespace(Whitespace::Space) => Ok(" ".to_owned()),
            Token::SingleQuotedString(number) => self
                .get(&number)
                .map(|text| self.dialect.literal(text))
                .ok_or_else(|| self.unusable("a text in that place")),
            other => self.checked(other).map(|token| token.to_string()),
        };
        tokenize(self.dialect, printed, false)?.into_iter().map(piece).collect()
    }

    /// The text that a number such as `#0` stands for.
    pub fn get(&self, number: &str) -> Option<&str> {
        self.texts.get(number.strip_prefix('#')?.parse::<usize>().ok()?).map(String::as_str)
    }

    fn text(&mut self, text: String) -> Token {
        self.texts.push(text);
        Token::SingleQuotedString(format!("#{}", self.texts.len() - 1))
    }

    fn value(&mut self, value: &Json) -> Vec<Token> {
        // MySQL divides whole numbers without dropping the fraction, and takes no other for a `LIMIT`.
        let written = value.to_string();
        let written =
            written.strip_suffix(".0").filter(|_| self.dialect == Dialect::MySql).unwrap_or(&written).to_owned();
        match value {
            Json::String(text) => vec![self.text(text.clone())],
            Json::Number(_) if let Some(size) = written.strip_prefix('-') => {
                vec![Token::LParen, Token::Minus, Token::Number(size.to_owned(), false), Token::RParen]
            }
            Json::Number(_) => vec![Token::Number(written, false)],
            Json::Bool(_) => vec![Token::make_keyword(&written)],
            _ => vec![Token::make_keyword("NULL")],
        }
    }

    fn is_refused(&self, word: &str) -> bool {
        let is = |known: &str| word.eq_ignore_ascii_case(known);
        WORDS.split(' ').any(is) || self.dialect == Dialect::Postgres && is("user")
    }

    fn checked(&self, token: Token) -> Result<Token, Refusal> {
        let is_known = match &token {
            Token::Word(word) if word.quote_style.is_some() => !word.value.contains('\\'),
            Token::Word(word) => {
                !word.value.starts_with(char::is_numeric) && word.value.chars().all(|c| c.is_alphanumeric() || c == '_')
            }
            Token::Number(_, is_long) => !is_long,
            Token::HexStringLiteral(digits) => digits.bytes().all(|digit| digit.is_ascii_hexdigit()),
            Token::Placeholder(_) | Token::Whitespace(_) | Token::Char(_) => false,
            // In MySQL it begins the name of a setting.
            Token::AtAt => self.dialect == Dialect::Postgres,
            sign => SIGNS.split(' ').any(|known| known == sign.to_string()),
        };
        if is_known { Ok(token) } else { Err(self.unusable(&format!("`{:.40}`", token.to_string().trim()))) }
    }

    fn unusable(&self, what: &str) -> Refusal {
        Refusal::invalid(format!("{what} cannot be used"), format!("write a plain {} query", self.dialect))
    }
}
