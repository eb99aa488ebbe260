//! A source's URL. It is taken apart here and never given to a driver, whose options could name another host or a file.
//!
//! These types have no `Debug` and no `Display`, and no error repeats the URL, since it holds a password.

use std::net::IpAddr;
use std::path::PathBuf;

use abiline_engine::{Error, Result};
use percent_encoding::percent_decode_str;
use tokio_postgres::config::ChannelBinding;
use url::Url;

use crate::dialect::Dialect;

const FORMS: &str = "Give the source as postgres://USER:PASSWORD@HOST/DATABASE, mysql://… or, on the command \
                     line, sqlite:PATH. In a password, write # as %23, / as %2F and ? as %3F";

/// Options of other clients that decide nothing here, since each request has one short connection of Abiline's making.
const WITHOUT_EFFECT: &str = "allowpublickeyretrieval applicationname characterencoding charset clientencoding \
    connectionlimit connecttimeout fallbackapplicationname keepalives keepalivescount keepalivesidle keepalivesinterval \
    loadbalancehosts parsetime pgbouncer pooltimeout preparethreshold sockettimeout sslcompression sslnegotiation sslsni \
    statementcachesize supa targetsessionattrs tcpusertimeout";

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
    pub(super) channel_binding: ChannelBinding,
    /// The PostgreSQL schema whose tables are named without it.
    pub(super) schema: Option<String>,
    /// What PostgreSQL is sent at the start, by which some hosts find the database.
    pub(super) options: Option<String>,
}

/// With the meanings that PostgreSQL's `sslmode` has.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Encryption {
    Disable,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

impl Encryption {
    fn parse(mode: &str) -> Option<Self> {
        Some(match &*mode.replace('_', "-") {
            "disable" | "disabled" => Self::Disable,
            "allow" | "prefer" | "preferred" => Self::Prefer,
            "require" | "required" | "no-verify" => Self::Require,
            "verify-ca" => Self::VerifyCa,
            "verify-full" | "verify-identity" => Self::VerifyFull,
            _ => return None,
        })
    }

    pub fn checks_certificate(self) -> bool {
        matches!(self, Self::VerifyCa | Self::VerifyFull)
    }
}

impl Address {
    /// A server's certificate is checked, unless it is on this machine or the URL says otherwise.
    pub fn parse(text: &str) -> Result<Self> {
        Self::parse_with(text, true)
    }

    /// `checks_by_default` is for a URL that has no `sslmode`.
    pub fn parse_with(text: &str, checks_by_default: bool) -> Result<Self> {
        let (scheme, rest) = text.trim().split_once(':').ok_or_else(|| Error::invalid(FORMS))?;
        match scheme.to_lowercase().as_str() {
            "sqlite" => Ok(Self::File(rest.strip_prefix("//").unwrap_or(rest).into())),
            "postgres" | "postgresql" => {
                Server::parse(text, Dialect::Postgres, 5432, checks_by_default).map(Self::Server)
            }
            "mysql" | "mariadb" => Server::parse(text, Dialect::MySql, 3306, checks_by_default).map(Self::Server),
            _ => Err(Error::invalid(FORMS)),
        }
    }

    pub fn dialect(&self) -> Dialect {
        if let Self::Server(server) = self { server.dialect } else { Dialect::Sqlite }
    }
}

fn decoded(part: &str) -> String {
    percent_decode_str(part).decode_utf8_lossy().into_owned()
}

impl Server {
    fn parse(text: &str, dialect: Dialect, usual_port: u16, checks_by_default: bool) -> Result<Self> {
        let url = Url::parse(text.trim()).map_err(|_| Error::invalid(FORMS))?;
        let mut server = Self {
            dialect,
            host: url.host_str().unwrap_or_default().trim_matches(['[', ']']).to_lowercase(),
            port: url.port().unwrap_or(usual_port),
            user: decoded(url.username()),
            password: decoded(url.password().unwrap_or_default()),
            database: decoded(url.path().trim_matches('/')),
            encryption: Encryption::Prefer,
            root_certificates: None,
            channel_binding: ChannelBinding::Prefer,
            schema: None,
            options: None,
        };
        if url.fragment().is_some() {
            return Err(Error::invalid(FORMS));
        }
        let said = server.take_options(&url)?;
        if server.database.is_empty() {
            return Err(Error::invalid("The URL names no database; end it with /DATABASE"));
        }
        if server.host.is_empty() || server.user.is_empty() {
            return Err(Error::invalid(FORMS));
        }
        server.encryption = match (said, server.root_certificates.is_some()) {
            (Some(Encryption::VerifyCa), true) => Encryption::VerifyCa,
            // Anybody can get a certificate from one of the system's authorities, so there the name must be checked.
            (_, true) | (Some(Encryption::VerifyCa), false) => Encryption::VerifyFull,
            (Some(said), false) => said,
            (None, false) if checks_by_default && !server.is_loopback() => Encryption::VerifyFull,
            (None, false) => Encryption::Prefer,
        };
        Ok(server)
    }

    fn is_loopback(&self) -> bool {
        self.host == "localhost" || self.host.parse().is_ok_and(|address: IpAddr| address.to_canonical().is_loopback())
    }

    /// Returns the encryption that they ask for.
    fn take_options(&mut self, url: &Url) -> Result<Option<Encryption>> {
        let (is_postgres, mut mode, mut asks_for_check) = (self.dialect == Dialect::Postgres, None, false);
        let written = url.query().unwrap_or_default().split('&').filter(|pair| !pair.is_empty());
        for ((option, value), written) in url.query_pairs().zip(written) {
            match (&*option.to_lowercase().replace(['-', '_'], ""), &*value.to_lowercase()) {
                ("sslmode", said) if let Some(said) = Encryption::parse(said) => mode = Some(said),
                ("sslrootcert", "system") => (self.root_certificates, asks_for_check) = (None, true),
                ("sslaccept", "strict") => asks_for_check = true,
                ("sslaccept", "accept_invalid_certs") => mode = mode.or(Some(Encryption::Require)),
                ("ssl", "true") => mode = mode.or(Some(Encryption::VerifyFull)),
                ("sslrootcert" | "sslca", _) => self.root_certificates = Some(value.as_ref().into()),
                ("channelbinding", "disable") if is_postgres => self.channel_binding = ChannelBinding::Disable,
                ("channelbinding", "prefer") if is_postgres => self.channel_binding = ChannelBinding::Prefer,
                ("channelbinding", "require") if is_postgres => self.channel_binding = ChannelBinding::Require,
                ("schema" | "currentschema", name) if is_postgres && !name.is_empty() => {
                    self.schema = Some(value.into())
                }
                ("options", _) if is_postgres => self.options = Some(value.into()),
                ("user", _) => self.user = value.into(),
                // A plus sign in it is no space.
                ("password", _) => self.password = decoded(written.split_once('=').unwrap_or_default().1),
                ("dbname", _) => self.database = value.into(),
                ("gssencmode", "disable" | "prefer") => {}
                (name, _) if WITHOUT_EFFECT.split_whitespace().any(|known| known == name) => {}
                _ => {
                    return Err(Error::invalid(
                        "A source's URL takes only the options sslmode (disable, prefer, require, verify-ca or \
                         verify-full), sslrootcert, user, password and dbname, and for PostgreSQL channel_binding, \
                         schema and options",
                    ));
                }
            }
        }
        Ok(if asks_for_check { Some(Encryption::VerifyFull) } else { mode })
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

    #[test]
    fn a_certificate_is_checked_off_this_machine_unless_the_url_says_otherwise() {
        let server = |rest: &str| match Address::parse(&format!("postgres://ann@{rest}")) {
            Ok(Address::Server(server)) => server,
            _ => panic!("{rest} is refused"),
        };
        for (rest, right) in [
            ("db/shop", Encryption::VerifyFull),
            ("10.0.0.1/shop?pgbouncer=true&connect_timeout=10", Encryption::VerifyFull),
            ("localhost.example.org/shop", Encryption::VerifyFull),
            ("LOCALHOST/shop", Encryption::Prefer),
            ("[::1]/shop", Encryption::Prefer),
            ("127.0.0.2/shop", Encryption::Prefer),
            ("db/shop?sslmode=prefer", Encryption::Prefer),
            ("db/shop?sslmode=verify-ca", Encryption::VerifyFull),
            ("db/shop?sslmode=verify-ca&sslrootcert=ca.pem", Encryption::VerifyCa),
            ("localhost/shop?sslrootcert=system&sslmode=require", Encryption::VerifyFull),
        ] {
            assert_eq!(server(rest).encryption, right, "{rest}");
        }
        assert_eq!(server("db?dbname=shop&password=a+b%26c").password, "a+b&c");
    }
}
