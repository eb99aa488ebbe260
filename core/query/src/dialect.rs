//! How names and texts are written in each database's SQL.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sqlparser::dialect::{MySqlDialect, PostgreSqlDialect, SQLiteDialect};
use sqlparser::keywords::ALL_KEYWORDS;

use crate::tables;

/// Words that MySQL or PostgreSQL reserves, and that the parser may not know as keywords.
const RESERVED: &str = "accessible analyse databases delayed describe dual enclosed escaped freeze infile keys kill \
    linear lines long maxvalue outfile placing purge require resignal rlike schemas separator signal spatial sql ssl \
    starting terminated undo unsigned usage variadic zerofill";
/// Keywords that every one of them takes for a name too, and that many columns have.
const HARMLESS: [&str; 10] = ["id", "name", "status", "type", "value", "count", "year", "month", "date", "location"];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    #[default]
    Sqlite,
    #[serde(rename = "postgresql")]
    Postgres,
    /// MariaDB too.
    MySql,
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Sqlite => "SQLite",
            Self::Postgres => "PostgreSQL",
            Self::MySql => "MySQL",
        })
    }
}

impl Dialect {
    /// A name, in quotes only where it could be taken for something else.
    pub fn identifier(self, name: &str) -> String {
        let is_keyword = || {
            ALL_KEYWORDS.binary_search(&name.to_uppercase().as_str()).is_ok() && !HARMLESS.contains(&name)
                || RESERVED.split_whitespace().any(|word| word == name)
        };
        match tables::identifier(name) {
            text if self == Self::Sqlite || text == name && !is_keyword() => text,
            _ => self.quoted(name),
        }
    }

    pub fn quote(self) -> char {
        if self == Self::MySql { '`' } else { '"' }
    }

    pub(crate) fn quoted(self, name: &str) -> String {
        let quote = self.quote();
        format!("{quote}{}{quote}", name.replace(quote, &format!("{quote}{quote}")))
    }

    /// Each session is set to read a backslash in this way.
    pub fn literal(self, text: &str) -> String {
        if self == Self::MySql { tables::literal(&text.replace('\\', "\\\\")) } else { tables::literal(text) }
    }

    /// Any value as text.
    pub fn as_text(self, expression: &str) -> String {
        format!("CAST({expression} AS {})", if self == Self::MySql { "CHAR" } else { "TEXT" })
    }

    pub fn grammar(self) -> &'static dyn sqlparser::dialect::Dialect {
        // The parser moves to a new stack when less than this is left. Unoptimised, as it is built here, it needs more than
        // its default of 128 KiB between two such checks, and would end the process.
        recursive::set_minimum_stack_size(512 << 10);
        match self {
            Self::Sqlite => &SQLiteDialect {},
            Self::Postgres => &PostgreSqlDialect {},
            Self::MySql => &MySqlDialect {},
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_queries_parse_however_little_of_the_stack_is_left() {
        let nested = |inner, _| format!("SELECT (SELECT 1 FROM a JOIN b ON 1 WHERE x IN ({inner})) FROM c");
        let sql = (0..5).fold("SELECT 1".to_owned(), nested);
        for kibibytes in (256..1_024).step_by(16) {
            let sql = sql.clone();
            let parse = move || sqlparser::parser::Parser::parse_sql(Dialect::Sqlite.grammar(), &sql).map(drop);
            std::thread::Builder::new().stack_size(kibibytes << 10).spawn(parse).unwrap().join().unwrap().unwrap();
        }
    }
}
