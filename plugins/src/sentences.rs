//! What the built-in operations say.

use abiline_engine::Sentences;

pub(crate) static SENTENCES: Sentences = Sentences::new(&[
    ("en", include_str!("../locales/en.ftl")),
    ("et", include_str!("../locales/et.ftl")),
    ("de", include_str!("../locales/de.ftl")),
    ("es", include_str!("../locales/es.ftl")),
    ("fr", include_str!("../locales/fr.ftl")),
]);

/// One of them: `say!(language, "create-entity-type", name = name)`.
macro_rules! say {
    ($language:expr, $id:expr $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::sentences::SENTENCES.say($language.code(), $id, &[$((stringify!($name), $value.to_string())),*])
    };
}

pub(crate) use say;

#[cfg(test)]
#[test]
fn every_catalogue_has_every_sentence() {
    SENTENCES.assert_complete();
}
