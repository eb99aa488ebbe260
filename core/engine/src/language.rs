//! The languages that Abiline replies in. Its sentences are in the Fluent catalogues under `locales/`.

use std::sync::LazyLock;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource};
use jiff::civil::Date;

use crate::catalogue::{Definition, EntityType, Translation};
use crate::draft::Draft;
use crate::model::View;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Language {
    #[default]
    English,
    Estonian,
    German,
    Spanish,
    French,
}

/// In the order of the variants.
const CATALOGUES: [(&str, &str); 5] = [
    ("en", include_str!("../locales/en.ftl")),
    ("et", include_str!("../locales/et.ftl")),
    ("de", include_str!("../locales/de.ftl")),
    ("es", include_str!("../locales/es.ftl")),
    ("fr", include_str!("../locales/fr.ftl")),
];

static BUNDLES: LazyLock<[FluentBundle<FluentResource>; 5]> = LazyLock::new(|| {
    CATALOGUES.map(|(code, source)| {
        let mut bundle = FluentBundle::new_concurrent(vec![code.parse().expect("a language code")]);
        // The marks that isolate a value would end up in terminals and in the model's prompt.
        bundle.set_use_isolating(false);
        bundle.add_resource_overriding(FluentResource::try_new(source.to_owned()).expect("a valid catalogue"));
        bundle
    })
});

/// A sentence of the catalogue: `say!(language, "found", count = 3)`.
#[doc(hidden)]
#[macro_export]
macro_rules! say {
    ($language:expr, $id:expr $(, $name:ident = $value:expr)* $(,)?) => {
        $language.say($id, &[$((stringify!($name), $value.to_string())),*])
    };
}

impl Language {
    pub const ALL: [Self; 5] = [Self::English, Self::Estonian, Self::German, Self::Spanish, Self::French];

    pub fn code(self) -> &'static str {
        CATALOGUES[self as usize].0
    }

    pub fn from_code(code: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|language| language.code().eq_ignore_ascii_case(code))
    }

    /// The text of its Fluent file.
    pub fn catalogue(self) -> &'static str {
        CATALOGUES[self as usize].1
    }

    /// In English if its own catalogue lacks the sentence.
    pub fn say(self, id: &str, values: &[(&str, String)]) -> String {
        let values: FluentArgs = values.iter().map(|(name, value)| (*name, value.as_str())).collect();
        let mut errors = Vec::new();
        let said = [self, Self::English].into_iter().find_map(|language| {
            let bundle = &BUNDLES[language as usize];
            Some(bundle.format_pattern(bundle.get_message(id)?.value()?, Some(&values), &mut errors).into_owned())
        });
        debug_assert!(said.is_some() && errors.is_empty(), "the sentence {id} cannot be said: {errors:?}");
        said.unwrap_or_else(|| id.to_owned())
    }

    pub fn day(self, day: Date) -> String {
        say!(self, "day", day = day.day(), month = day.strftime("%b").to_string().to_lowercase(), year = day.year())
    }

    /// What a type or a property is called inside a sentence.
    pub fn label(self, name: &str, labels: &[Translation]) -> String {
        let coded = |code: Option<&str>| labels.iter().find(|label| label.language.as_deref() == code);
        let Some(Translation { string, .. }) = coded(Some(self.code())).or(coded(None)).or(coded(Some("en"))) else {
            return name.replace('_', " ");
        };
        // German nouns keep their capital, and so does an abbreviation.
        let keeps_case = self == Self::German || string.chars().skip(1).any(char::is_uppercase);
        if keeps_case { string.clone() } else { string.to_lowercase() }
    }
}

impl EntityType {
    #[doc(hidden)]
    pub fn label(&self, language: Language) -> String {
        language.label(&self.name, &self.labels)
    }

    #[doc(hidden)]
    pub fn label_of(&self, property: &str, language: Language) -> String {
        language.label(property, self.definition(property).map_or(&[], |Definition { labels, .. }| labels))
    }
}

impl Draft {
    /// What a property of this entity is called inside a sentence.
    #[doc(hidden)]
    pub fn label(&self, entity: &View, property: &str, language: Language) -> String {
        let entity_type = self.catalogue().named(entity.type_name());
        entity_type.map_or_else(|| property.to_owned(), |each| each.label_of(property, language))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use regex::Regex;

    use super::*;

    /// Each sentence's id, with the values that it takes.
    fn outline(source: &str) -> BTreeMap<&str, BTreeSet<&str>> {
        let (message, value) = (Regex::new(r"(?m)^([a-z-]+) =(.*(\n .*)*)").unwrap(), Regex::new(r"\$\w+").unwrap());
        let parts = message.captures_iter(source).map(|found| [1, 2].map(|part| found.get(part).unwrap().as_str()));
        parts.map(|[id, text]| (id, value.find_iter(text).map(|found| found.as_str()).collect())).collect()
    }

    #[test]
    fn every_catalogue_has_every_sentence_with_the_same_values() {
        for (code, source) in CATALOGUES {
            assert_eq!(outline(source), outline(CATALOGUES[0].1), "{code}");
        }
        let day = jiff::civil::date(2026, 3, 4);
        let days = Language::ALL.map(|language| language.day(day));
        assert_eq!(days, ["4 March 2026", "4. märts 2026", "4. März 2026", "4 de marzo de 2026", "4 mars 2026"]);
    }

    #[test]
    fn a_value_stays_text() {
        assert_eq!(say!(Language::English, "cause-exists", name = "{ $name }"), "\"{ $name }\" exists already");
    }
}
