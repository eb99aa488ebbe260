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

const FILES: &[(&str, &str)] = &files![
    "account.js",
    "address.js",
    "agents.js",
    "answer.js",
    "api.js",
    "apis.js",
    "app.js",
    "apps.js",
    "audience.js",
    "card.js",
    "changes.js",
    "chat.js",
    "connect.js",
    "consent.js",
    "controls.js",
    "data.js",
    "diff.js",
    "dom.js",
    "editing.js",
    "entity.js",
    "errors.js",
    "filters.js",
    "forms.js",
    "grid.js",
    "history.js",
    "icon.svg",
    "import.js",
    "inbox.js",
    "keys.js",
    "log.js",
    "mapping.js",
    "markdown.js",
    "message.js",
    "navigation.js",
    "parts.js",
    "people.js",
    "picker.js",
    "plugins.js",
    "report.js",
    "revision.js",
    "result.js",
    "roles.js",
    "saved.js",
    "search.js",
    "semantics.js",
    "signin.js",
    "sources.js",
    "style.css",
    "values.js",
    "webhooks.js",
    "welcome.js",
    "words.js",
];

const CATALOGUES: [(&str, &str); 5] = [
    ("en", include_str!("../../web/words/en.ftl")),
    ("et", include_str!("../../web/words/et.ftl")),
    ("de", include_str!("../../web/words/de.ftl")),
    ("es", include_str!("../../web/words/es.ftl")),
    ("fr", include_str!("../../web/words/fr.ftl")),
];

pub fn add_to(router: Router<ServerState>) -> Router<ServerState> {
    let catalogues = CATALOGUES.map(|(code, text)| (format!("/console/words/{code}"), text));
    let files =
        FILES.iter().chain(&[("/", include_str!("../../web/index.html"))]).map(|&(path, text)| (path.to_owned(), text));
    files.chain(catalogues).fold(router, |router, (path, text)| {
        let kind = match path.rsplit('.').next() {
            Some("js") => "text/javascript; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("svg") => "image/svg+xml",
            Some("/") => "text/html; charset=utf-8",
            _ => "text/plain; charset=utf-8",
        };
        let headers = [
            ("content-type", kind),
            ("content-security-policy", POLICY),
            ("x-content-type-options", "nosniff"),
            ("referrer-policy", "no-referrer"),
            ("cache-control", "no-cache"),
        ];
        router.route(&path, get(async move || (headers, text)))
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use fancy_regex::Regex;

    use super::*;

    fn found<'t>(pattern: &str, texts: impl IntoIterator<Item = &'t str>) -> BTreeSet<String> {
        let pattern = Regex::new(pattern).unwrap();
        texts.into_iter().flat_map(|text| pattern.captures_iter(text)).map(|each| each.unwrap()[1].to_owned()).collect()
    }

    #[test]
    fn the_catalogue_has_the_sentences_that_the_console_says_and_no_others() {
        let said = found(r#"(?<![\w.])t\(\s*"([^"]*)""#, FILES.iter().map(|(_, text)| *text));
        assert_eq!(said, found(r"(?m)^(\S+) = ", [CATALOGUES[0].1]));
        abiline_engine::Sentences::new(&CATALOGUES).assert_complete();
    }
}
