//! The languages that Abiline replies in. Its sentences are in the Fluent catalogues under `locales/`.

use jiff::civil::Date;

use crate::catalogue::{Definition, EntityType, Translation};
use crate::draft::Draft;
use crate::model::View;
use crate::sentences::Sentences;

/// A language that Abiline itself speaks.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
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

static SENTENCES: Sentences = Sentences::new(&CATALOGUES);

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

    /// One of the engine's own sentences.
    #[doc(hidden)]
    pub fn say(self, id: &str, values: &[(&str, String)]) -> String {
        SENTENCES.say(self.code(), id, values)
    }

    /// A day in words, such as `4 March 2026`.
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
    pub fn label(&self, entity: &View, property: &str, language: Language) -> String {
        let entity_type = self.catalogue().named(entity.type_name());
        entity_type.map_or_else(|| property.to_owned(), |each| each.label_of(property, language))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_catalogue_has_every_sentence_with_the_same_values() {
        SENTENCES.assert_complete();
        let day = jiff::civil::date(2026, 3, 4);
        let days = Language::ALL.map(|language| language.day(day));
        assert_eq!(days, ["4 March 2026", "4. märts 2026", "4. März 2026", "4 de marzo de 2026", "4 mars 2026"]);
    }

    #[test]
    fn a_value_stays_text() {
        assert_eq!(say!(Language::English, "cause-exists", name = "{ $name }"), "\"{ $name }\" exists already");
    }
}
