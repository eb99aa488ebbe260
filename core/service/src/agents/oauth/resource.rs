//! An agent's address, as the resource to which tokens are bound (RFC 8707).

use url::Url;

use crate::code::is_code;

const PATH: &str = "/api/box/mcp/";

/// `server` is the address at which this server is reached. Nothing for a text that cannot be a code.
pub fn resource_of(server: &str, code: &str) -> Option<String> {
    is_code(code).then(|| format!("{server}{PATH}{code}"))
}

/// The one spelling of an address. Like a host's name, a code has no letter case.
pub(super) fn canonical(resource: &str) -> Option<String> {
    Some(Url::parse(resource).ok()?.as_str().trim_end_matches('/').to_lowercase())
}

/// The code in a canonical address, if that is an agent's on this server.
pub(super) fn code_in<'r>(resource: &'r str, server: &str) -> Option<&'r str> {
    resource.strip_prefix(&canonical(server)?)?.strip_prefix(PATH).filter(|code| is_code(code))
}
