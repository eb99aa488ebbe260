//! The first contents of a database.

mod base_types;
mod sample;
mod seeder;

pub use base_types::initialise;
pub use sample::add_sample;
