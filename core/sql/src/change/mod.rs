//! A statement that changes something, as a few plain parts, which the compiler turns into operations.

mod alteration;
mod parse;
mod parts;
mod term;
mod tokens;

pub use alteration::{Alteration, NewColumn, Redefinition};
pub use parts::{Assignment, Change, Selection, Way};
pub use term::Term;
pub use tokens::{quote_keywords, split};
