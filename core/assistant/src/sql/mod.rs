//! A statement as a small tree: read from what the model wrote, and printed for the tables of `/ai/query`, or in
//! the dialect of an outside database.

mod dates;
mod parse;
mod print;
mod statement;
mod strict;
mod translate;
mod tree;

pub(crate) use print::print;
pub(crate) use statement::parse;
pub(crate) use statement::{NewColumn, Reshaping, Statement, escape_apostrophes, head, split};
pub(crate) use tree::{Expr, Field, Op, Origin, Output, Select, Source};
