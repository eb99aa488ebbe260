//! The postfix formula language.

mod convert;
mod evaluate;
mod parse;
mod replace;
mod scalar;

pub(crate) use scalar::Scalar;

/// A formula that has parsed.
#[derive(Debug, Clone, PartialEq)]
pub struct Formula {
    tokens: Vec<Token>,
    /// An operator that lacks operands because an earlier one took the whole stack. Entu has such formulas.
    starved: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
enum Token {
    Literal(Scalar),
    Field(Field),
    Operator(Operator),
}

/// Something that a formula reads.
#[derive(Debug, Clone, PartialEq)]
pub struct Field(Source);

#[derive(Debug, Clone, PartialEq)]
enum Source {
    Own(String),
    Linked(Link),
}

/// A property, or `_id`, of other entities.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Link {
    pub relation: Relation,
    /// Absent for `*`.
    pub entity_type: Option<String>,
    pub property: String,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Relation {
    Children,
    Referrers,
    /// The targets of one of the entity's own properties.
    Through(String),
}

impl Relation {
    /// The property of the other entities that points back, for the relations that are found that way.
    pub fn backlink(&self) -> Option<&'static str> {
        match self {
            Self::Children => Some("_parent"),
            Self::Referrers => Some("_reference"),
            Self::Through(_) => None,
        }
    }
}

impl Link {
    pub(crate) fn accepts(&self, type_name: Option<&str>) -> bool {
        self.entity_type.is_none() || self.entity_type.as_deref() == type_name
    }
}

impl Field {
    /// The property of the formula's own entity that this reads or follows.
    pub fn own_property(&self) -> Option<&str> {
        match &self.0 {
            Source::Own(name) | Source::Linked(Link { relation: Relation::Through(name), .. }) => Some(name),
            Source::Linked(_) => None,
        }
    }

    /// For a field of other entities, their type (none for `*`) and the property that is read.
    pub fn remote(&self) -> Option<(Option<&str>, &str)> {
        self.link().map(|link| (link.entity_type.as_deref(), link.property.as_str()))
    }

    pub(crate) fn link(&self) -> Option<&Link> {
        match &self.0 {
            Source::Own(_) => None,
            Source::Linked(link) => Some(link),
        }
    }
}

impl Formula {
    /// Why it can never give a result, if it cannot.
    pub fn flaw(&self) -> Option<&str> {
        self.starved.as_deref()
    }

    /// The pattern of each `REGEX`, or none for one that is known only when the formula is evaluated.
    fn patterns(&self) -> impl Iterator<Item = Option<&str>> {
        let places = (0..self.tokens.len()).filter(|&place| self.tokens[place] == Token::Operator(Operator::Regex));
        places.map(|place| match &self.tokens[..place] {
            [.., Token::Literal(Scalar::String(pattern)), Token::Literal(_) | Token::Field(_)] => {
                Some(pattern.as_str())
            }
            _ => None,
        })
    }

    /// Such a pattern may turn out to be one that Abiline cannot run, and then the stored result stays.
    pub fn has_computed_pattern(&self) -> bool {
        self.patterns().any(|pattern| pattern.is_none())
    }

    /// The children or referrers that it counts, if it does nothing else.
    pub(crate) fn counted(&self) -> Option<&Link> {
        let [Token::Field(field), Token::Operator(Operator::Count)] = &self.tokens[..] else { return None };
        field.link().filter(|link| link.property == "_id" && link.relation.backlink().is_some())
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.tokens.iter().filter_map(|token| match token {
            Token::Field(field) => Some(field),
            _ => None,
        })
    }
}

macro_rules! operators {
    ($($variant:ident $word:literal $arity:expr;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq)]
        enum Operator { $($variant),* }

        impl Operator {
            const WORDS: &[&str] = &[$($word),*];

            fn named(word: &str) -> Option<Self> {
                match word { $($word => Some(Self::$variant),)* _ => None }
            }

            /// How many slots it takes. `None` is the whole stack.
            fn arity(self) -> Option<usize> {
                match self { $(Self::$variant => $arity),* }
            }
        }
    };
}

operators! {
    Concat "CONCAT" None; ConcatWs "CONCAT_WS" None; Sum "SUM" None; Subtract "SUBTRACT" None;
    Multiply "MULTIPLY" None; Divide "DIVIDE" None; Average "AVERAGE" None; Count "COUNT" None;
    Min "MIN" None; Max "MAX" None; In "IN" None; Nin "NIN" None;
    Eq "EQ" Some(2); Ne "NE" Some(2); Gt "GT" Some(2); Gte "GTE" Some(2); Lt "LT" Some(2); Lte "LTE" Some(2);
    Round "ROUND" Some(2); When "WHEN" Some(2); Abs "ABS" Some(1); Exists "EXISTS" Some(1); If "IF" Some(3);
    Floor "FLOOR" Some(1); Ceil "CEIL" Some(1); Upper "UPPER" Some(1); Lower "LOWER" Some(1);
    Number "NUMBER" Some(1); Date "DATE" Some(1); Datetime "DATETIME" Some(1);
    Unique "UNIQUE" Some(1); Sort "SORT" Some(1); Regex "REGEX" Some(3);
    And "AND" Some(2); Or "OR" Some(2); Not "NOT" Some(1);
}
