//! A source's URL. It is taken apart here and never given to a driver, whose options could name another host or a file.
//!
//! These types have no `Debug` and no `Display`, and no error repeats the URL, since it holds a password.

use std::path::PathBuf;

use abiline_engine::{Error, Result};
use percent_encoding::percent_decode_str;
use url::Url;

use crate::dialect::Dialect;

const FORMS: &str = "Give the source as postgres://USER:PASSWORD@HOST/DATABASE, mysql://… or, on the command \
                     line, sqlite:PATH. In a password, write # as %23, / as %2F and ? as %3F";

pub enum Address {
    File(PathBuf),
    Server(Server),
}

#[derive(Clone)]
pub struct Server {
    pub(super) dialect: Dialect,
    pub host: String,
    pub port: u16,
    pub(super) user: String,
    pub(super) password: String,
    pub(super) database: String,
    pub(super) encryption: Encryption,
    /// A file of the certificates to trust, in place of the system's.
    pub root_certificates: Option<PathBuf>,
}

/// With the meanings that PostgreSQL's `sslmode` has.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encryption {
    Disable,
    Prefer,
    Require,
    VerifyFull,
}

impl Address {
    pub fn parse(text: &str) -> Result<Self> {
        let (scheme, rest) = text.trim().split_once(':').ok_or_else(|| Error::invalid(FORMS))?;
        match scheme.to_lowercase().as_str() {
            "sqlite" => Ok(Self::File(rest.strip_prefix("//").unwrap_or(rest).into())),
            "postgres" | "postgresql" => Server::parse(text, Dialect::Postgres, 5432).map(Self::Server),
            "mysql" | "mariadb" => Server::parse(text, Dialect::MySql, 3306).map(Self::Server),
            _ => Err(Error::invalid(FORMS)),
        }
    }

    pub fn dialect(&self) -> Dialect {
        if let Self::Server(server) = self { server.dialect } else { Dialect::Sqlite }
    }
}

impl Server {
    fn parse(text: &str, dialect: Dialect, usual_port: u16) -> Result<Self> {
        let url = Url::parse(text.trim()).map_err(|_| Error::invalid(FORMS))?;
        let decoded = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let mut server = Self {
            dialect,
            host: url.host_str().unwrap_or_default().trim_matches(['[', ']']).to_lowercase(),
            port: url.port().unwrap_or(usual_port),
            user: decoded(url.username()),
            password: decoded(url.password().unwrap_or_default()),
            database: decoded(url.path().trim_matches('/')),
            encryption: Encryption::Prefer,
            root_certificates: None,
        };
        if server.database.is_empty() && url.fragment().is_none() && url.query().is_none() {
            return Err(Error::invalid("The URL names no database; end it with /DATABASE"));
        }
        if [&server.host, &server.user, &server.database].iter().any(|part| part.is_empty()) || url.fragment().is_some()
        {
            return Err(Error::invalid(FORMS));
        }
        for (option, value) in url.query_pairs() {
            match (&*option.to_lowercase().replace(['-', '_'], ""), &*value.to_lowercase()) {
                ("sslmode", "disable" | "disabled") => server.encryption = Encryption::Disable,
                ("sslmode", "prefer" | "preferred") => server.encryption = Encryption::Prefer,
                ("sslmode", "require" | "required") => server.encryption = Encryption::Require,
                ("sslmode", "verify-full" | "verify_identity") => server.encryption = Encryption::VerifyFull,
                ("sslrootcert" | "sslca", _) => server.root_certificates = Some(value.as_ref().into()),
                _ => {
                    return Err(Error::invalid(
                        "A source's URL takes only the options sslmode (disable, prefer, require or verify-full) and \
                         sslrootcert",
                    ));
                }
            }
        }
        if server.root_certificates.is_some() {
            server.encryption = Encryption::VerifyFull;
        }
        Ok(server)
    }

    /// A database's own message, without the name of the database that it puts before a table's or a function's.
    pub(super) fn without_database(&self, message: &str) -> String {
        message.replace(&format!("`{}`.", self.database), "").replace(&format!("{}.", self.database), "")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_read_as_people_write_it_and_cannot_name_a_second_host() {
        let Ok(Address::Server(server)) =
            Address::parse(" PostgreSQL://ann:p%40ss@w@DB.example.org/shop?sslmode=Require\n")
        else {
            panic!("refused")
        };
        assert_eq!((&*server.host, server.port, &*server.password), ("db.example.org", 5432, "p@ss@w"));
        assert!(server.encryption == Encryption::Require);
        for url in [
            "postgres://ann:secret@db/shop?host=other",
            "mysql://ann:secret@db/shop?socket=/run/mysqld.sock",
            "postgres://ann:secret@db",
            "postgres://ann:se#secret@db/shop",
            "oracle://ann:secret@db/shop",
        ] {
            assert!(Address::parse(url).is_err_and(|error| !error.to_string().contains("secret")), "{url}");
        }
    }
}
