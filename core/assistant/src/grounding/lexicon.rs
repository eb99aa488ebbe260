//! The closed classes of English and Estonian words, written without accents.
//!
//! They tell a name or a value from the words around it, and give comparisons their meaning. None of them
//! chooses an operation: that is the model's part.

/// Each class is two lists of words, the English and the Estonian.
#[derive(Clone, Copy)]
pub(crate) struct Class(pub &'static str, pub &'static str);

impl Class {
    pub fn has(self, word: &str) -> bool {
        self.0.split(' ').chain(self.1.split(' ')).any(|known| known == word)
    }
}

pub(crate) const ARTICLE: Class = Class("a an the", "");
pub(crate) const AND: Class = Class("and or plus also then", "ja ning voi siis");
pub(crate) const PREPOSITION: Class = Class(
    "to of for from in into on onto at by with without as under until till about per via than like inside within against among \
     after before over between during since off out because but while whether if",
    "kuni alla sisse juurde jaoks kohta koos kui",
);
/// What stands between a property and its new value.
pub(crate) const ASSIGNING: Class =
    Class("to as is be are reads saying says called named titled now", "on nimega nuud");
pub(crate) const AUXILIARY: Class = Class(
    "is are was were be been being am do does did has have had having can could should would will shall must may might",
    "on oli olid olen oleme olema peab peaks voiks saab olgu",
);
pub(crate) const PRONOUN: Class = Class(
    "i we you he she it they me us him her them my our your his its their this that these those there let one ones \
     something anything nothing everything someone anyone somebody anybody somewhere anywhere nowhere",
    "ma mina me meie meil mul mulle meile sa see selle sellele seda need nende ta tema oma",
);
pub(crate) const QUESTION: Class = Class(
    "what whats which wich who whos wheres whens whom whose when where why how",
    "mis mida mille millised milline milliseid millal kes kelle kellele kus miks kuidas mitu kas palju",
);
pub(crate) const NEGATION: Class = Class(
    "not no never false isn't aren't wasn't hasn't haven't doesn't don't didn't isnt arent wasnt hasnt havent doesnt dont didnt",
    "ei pole mitte",
);
pub(crate) const FILLER: Class = Class(
    "please just now new another more too well so some any all every each both many much yes ok okay actually instead longer \
     anymore again still yet only currently true thanks pls already really rather hi hello hey",
    "palun nuud uus uue uued ka veel koik koigi iga enam kokku ainult",
);
/// Verbs that any request to any database may have.
pub(crate) const COMMAND: Class = Class(
    "add create make set change update edit correct fix rename mark put move remove delete clear drop erase register record \
     enter insert save store give need needs want wants keep track start show list find tell get got up manage define \
     log assign reassign raise increase decrease reduce take wipe unset adding tick",
    "lisa loo tee maara muuda paranda margi pane tosta eemalda kustuta registreeri salvesta naita otsi leia tahan vaja hallata",
);
/// Words for the parts of a database, which are never the name of one.
pub(crate) const PROPERTY_NOUN: Class = Class(
    "field fields property properties column columns attribute attributes",
    "parameeter parameetri parameetrid parameetreid vali valja valjad valju",
);
pub(crate) const TYPE_NOUN: Class = Class(
    "type types table tables kind kinds entity entities records database entry",
    "objektituup objektituubi objektituubid objektituupe objektituubile tuup tabel objekt andmebaas andmebaasis",
);
/// A value is to join a list, and not to replace it.
pub(crate) const ADDITIVE: Class = Class("add also too well another additional second append", "lisa ka veel");

pub(crate) const ALL: Class = Class("all every each", "koik koigi iga");
pub(crate) const NAMING: Class = Class("called named titled", "nimega");
pub(crate) const TELLING: Class = Class("tell show list find know check remind", "oelda naidata naita otsi leia");
/// These stand before a person's name, and are no part of it.
pub(crate) const TITLE: Class = Class("dr mr mrs ms prof", "hr pr");

pub(crate) const GRAMMATICAL: [Class; 12] = [
    ARTICLE,
    AND,
    PREPOSITION,
    AUXILIARY,
    PRONOUN,
    QUESTION,
    NEGATION,
    FILLER,
    COMMAND,
    PROPERTY_NOUN,
    TYPE_NOUN,
    NAMING,
];

/// Estonian words in English, for a model that reads little else.
pub(crate) const GLOSSES: [Class; 17] = [
    Class("add", "lisa registreeri salvesta"),
    Class("create", "loo tee"),
    Class("set", "maara pane"),
    Class("change", "muuda paranda"),
    Class("mark", "margi"),
    Class("move", "tosta"),
    Class("remove", "eemalda"),
    Class("delete", "kustuta"),
    Class("show", "naita otsi leia"),
    Class("new", "uus uue uued"),
    Class("is", "on"),
    Class("now", "nuud"),
    Class("and", "ja ning"),
    Class("please", "palun"),
    Class("called", "nimega"),
    Class("column", PROPERTY_NOUN.1),
    Class("table", TYPE_NOUN.1),
];

/// Phrases beside a number or a date, and the filter's comparison that each means. Longer ones come first.
pub(crate) const COMPARISONS: [(&str, Class); 4] = [
    ("gte", Class("at_least or_more or_later since or_above", "vahemalt alates")),
    ("lte", Class("at_most up_to or_less or_earlier or_fewer", "kuni")),
    (
        "gt",
        Class(
            "more over above after greater higher larger bigger later longer newer heavier exceeds exceed exceeding",
            "ule rohkem parast suurem kallim",
        ),
    ),
    (
        "lt",
        Class(
            "less fewer under below before lower smaller earlier shorter older cheaper lighter",
            "alla vahem enne vaiksem odavam",
        ),
    ),
];

pub(crate) const CURRENCY: Class = Class("eur euro euros usd dollar dollars gbp pound pounds quid bucks", "eurot euro");
/// Words in the name or label of a property that holds an amount of money.
pub(crate) const MONEY: Class = Class(
    "price cost fee rate rent salary wage budget deposit charge amount value eur usd gbp",
    "hind tasu palk eelarve",
);

pub(crate) const SUM: Class = Class("sum sums total totals altogether combined overall", "summa kokku");
pub(crate) const AVERAGE: Class = Class("average averages avg mean", "keskmine keskmiselt");
pub(crate) const COUNT: Class = Class("count counts counting many", "mitu arv loendab");

/// Words for arithmetic, and the formula's operator that each means.
pub(crate) const ARITHMETIC: [(&str, Class); 4] = [
    ("MULTIPLY", Class("times multiplied multiply multiplies product x", "korda korrutatud")),
    ("DIVIDE", Class("divided divide divides", "jagatud")),
    ("SUBTRACT", Class("minus subtract", "miinus")),
    ("SUM", Class("plus", "pluss")),
];

/// Words for what a property holds, and the kind that each means.
pub(crate) const KINDS: [(&str, Class); 7] = [
    ("file", Class("photo photos image picture attachment attach upload file pdf", "foto pilt fail")),
    ("boolean", Class("whether if boolean checkbox flag yes/no true/false", "kas")),
    ("datetime", Class("datetime timestamp", "")),
    ("date", Class("date", "kuupaev kuupaeva")),
    ("string", Class("text string phone telephone serial postcode isbn", "tekst")),
    ("number", Class("numeric integer decimal amount", "aasta")),
    ("counter", Class("counter", "loendur")),
];
