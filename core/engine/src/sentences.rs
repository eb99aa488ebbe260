//! Sentences in several languages, from catalogues in Fluent's format.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource};
use regex::Regex;

/// Keep one in a `static`. Each catalogue comes with its language's code, and the first stands in for any that is missing.
pub struct Sentences {
    catalogues: &'static [(&'static str, &'static str)],
    bundles: OnceLock<Vec<FluentBundle<FluentResource>>>,
}

fn bundle(&(code, source): &(&str, &str)) -> FluentBundle<FluentResource> {
    let mut bundle = FluentBundle::new_concurrent(vec![code.parse().expect("a language code")]);
    // The marks that isolate a value would end up in terminals and in the model's prompt.
    bundle.set_use_isolating(false);
    bundle.add_resource_overriding(
        FluentResource::try_new(source.to_owned()).map_err(|(_, faults)| faults).expect("a valid catalogue"),
    );
    bundle
}

impl Sentences {
    pub const fn new(catalogues: &'static [(&'static str, &'static str)]) -> Self {
        Self { catalogues, bundles: OnceLock::new() }
    }

    /// The sentence with this id, in the language with this code.
    pub fn say(&self, language: &str, id: &str, values: &[(&str, String)]) -> String {
        let bundles = self.bundles.get_or_init(|| self.catalogues.iter().map(bundle).collect());
        let values: FluentArgs = values.iter().map(|(name, value)| (*name, value.as_str())).collect();
        let (own, mut errors) = (self.catalogues.iter().position(|(code, _)| *code == language), Vec::new());
        let said = own.into_iter().chain([0]).find_map(|place| {
            let bundle = bundles.get(place)?;
            Some(bundle.format_pattern(bundle.get_message(id)?.value()?, Some(&values), &mut errors).into_owned())
        });
        debug_assert!(said.is_some() && errors.is_empty(), "the sentence {id} cannot be said: {errors:?}");
        said.unwrap_or_else(|| id.to_owned())
    }

    /// For a test: each catalogue must have the sentences of the first, with the same values in them.
    pub fn assert_complete(&self) {
        let [message, value] =
            [r"(?m)^([\w-]+) =(.*(\n .*)*)", r"\$\w+"].map(|source| Regex::new(source).expect("a valid pattern"));
        let outline = |source| -> BTreeMap<&str, BTreeSet<&str>> {
            let parts = message.captures_iter(source).filter_map(|found| found.get(1).zip(found.get(2)));
            parts
                .map(|(id, text)| (id.as_str(), value.find_iter(text.as_str()).map(|own| own.as_str()).collect()))
                .collect()
        };
        for (code, source) in self.catalogues {
            assert_eq!(outline(source), outline(self.catalogues[0].1), "{code}");
        }
    }
}
