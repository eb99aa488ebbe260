//! A statement as a small tree: read from what the model wrote, and printed for the tables of `/ai/query`.

mod parse;
mod print;
mod tree;

pub(super) use parse::parse;
pub(super) use print::print;
pub(super) use tree::{Expr, Field, Op, Origin, Output, Select, Source};
