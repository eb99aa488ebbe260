//! The words and signs of the locales that are read, from the GNU C Library's data.

use std::collections::HashMap;
use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization;

/// One field of each locale.
macro_rules! of_locales {
    ($category:ident::$field:ident in $($locale:ident)+) => {
        [$(pure_rust_locales::$locale::$category::$field),+]
    };
    ($category:ident::$field:ident) => {
        of_locales!($category::$field in en_US et_EE de_DE de_AT fr_FR es_ES it_IT pt_PT nl_NL fi_FI sv_SE da_DK nb_NO pl_PL)
    };
}

macro_rules! of_currencies {
    ($field:ident) => {
        of_locales!(LC_MONETARY::$field in en_US en_CA en_AU en_NZ en_GB en_IN de_DE de_CH sv_SE da_DK nb_NO pl_PL cs_CZ hu_HU
            pt_BR es_MX ru_RU uk_UA tr_TR he_IL ja_JP zh_CN ko_KR)
    };
}

fn plain(name: &str) -> String {
    name.trim().trim_end_matches('.').to_lowercase()
}

/// A month by its name or its abbreviation in lower case or, in Estonian, by a case form such as `märtsini`.
pub(super) fn month(word: &str) -> Option<i8> {
    static NAMES: LazyLock<HashMap<String, i8>> = LazyLock::new(|| {
        // Those of some other languages, such as `set` and `out`, are common words in English.
        let abbreviated = of_locales!(LC_TIME::ABMON in en_US et_EE de_DE de_AT fr_FR es_ES nl_NL sv_SE da_DK nb_NO);
        let all = of_locales!(LC_TIME::MON).into_iter().chain(abbreviated);
        all.flat_map(|names| names.iter().map(|name| plain(name)).zip(1..)).collect()
    });
    let inflected = || {
        let [english, estonian] = of_locales!(LC_TIME::MON in en_US et_EE);
        let is_it = |(english, estonian): (&&str, &&str)| {
            let stem = estonian.replace("toober", "toobr").replace("ber", "br");
            let ending = word.strip_prefix(&stem).map(|ending| ending.strip_prefix('i').unwrap_or(ending));
            word.chars().count() >= 3 && (plain(english).starts_with(word) || estonian.starts_with(word))
                || matches!(ending, Some("" | "l" | "ni" | "ks" | "st" | "s"))
        };
        english.iter().zip(estonian).position(is_it).map(|place| place as i8 + 1)
    };
    word.starts_with(char::is_alphabetic).then(|| NAMES.get(word).copied().or_else(inflected))?
}

pub(super) fn is_weekday(word: &str) -> bool {
    let mut names = of_locales!(LC_TIME::DAY).into_iter().chain(of_locales!(LC_TIME::ABDAY)).flatten();
    word.starts_with(char::is_alphabetic) && names.any(|name| plain(name) == word)
}

pub(super) fn yes_or_no(word: &str) -> Option<bool> {
    let is_among = |words: &[Option<&str>]| words.iter().flatten().any(|own| own.eq_ignore_ascii_case(word));
    let (is_yes, is_no) = (is_among(&of_locales!(LC_MESSAGES::YESSTR)), is_among(&of_locales!(LC_MESSAGES::NOSTR)));
    (is_yes != is_no).then_some(is_yes)
}

/// Each currency's sign, and its code of three letters.
pub(super) static CURRENCIES: LazyLock<Vec<[String; 2]>> = LazyLock::new(|| {
    let plain = |text: &str| text.trim().trim_end_matches('.').nfkc().collect();
    let pairs = of_currencies!(CURRENCY_SYMBOL).into_iter().zip(of_currencies!(INT_CURR_SYMBOL));
    pairs.map(|(sign, code)| [plain(sign), plain(code)]).collect()
});
