//! Spells the parts of a declaration as C# does: types, parameters, constants and constraints.

pub mod constants;
pub mod constraints;
mod context;
pub mod parameters;
pub mod types;

pub use context::Context;
