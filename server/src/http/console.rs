//! The web console's files, which are built into the binary.

use axum::Router;
use axum::routing::get;

use super::state::ServerState;

/// Only the console's own files load or run. A chart is an image, and so can hold no script.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; \
                      base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

macro_rules! files {
    ($($name:literal),* $(,)?) => { [$((concat!("/console/", $name), include_str!(concat!("../../web/", $name)))),*] };
}

pub fn add_to(router: Router<ServerState>) -> Router<ServerState> {
    let files = files![
        "access.js",
        "api.js",
        "app.js",
        "audience.js",
        "card.js",
        "chat.js",
        "data.js",
        "dom.js",
        "entity.js",
        "icon.svg",
        "import.js",
        "inbox.js",
        "log.js",
        "mapping.js",
        "markdown.js",
        "message.js",
        "people.js",
        "report.js",
        "roles.js",
        "result.js",
        "semantics.js",
        "signin.js",
        "sources.js",
        "style.css",
        "words.js",
    ];
    files.into_iter().chain([("/", include_str!("../../web/index.html"))]).fold(router, |router, (path, text)| {
        let kind = match path.rsplit('.').next() {
            Some("js") => "text/javascript; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("svg") => "image/svg+xml",
            _ => "text/html; charset=utf-8",
        };
        let headers = [
            ("content-type", kind),
            ("content-security-policy", POLICY),
            ("x-content-type-options", "nosniff"),
            ("referrer-policy", "no-referrer"),
            ("cache-control", "no-cache"),
        ];
        router.route(path, get(async move || (headers, text)))
    })
}
