//! A change as a small tree: read from what the model wrote, and with the query for its rows printed for `/ai/query`.

mod parse;
mod print;
mod statement;
mod tree;

pub(crate) use print::print;
pub(crate) use statement::{NewColumn, Reshaping, Statement, escape_apostrophes, head, split};
pub(crate) use tree::{Expr, Field, Op, Origin, Output, Select, Source};
