//! Testing plugins without MongoDB.

mod examples;
mod memory;
mod sandbox;

pub use examples::run_examples;
#[doc(hidden)]
pub use memory::Memory;
pub use sandbox::Sandbox;
