//! Finds packages, reference packs and loose assemblies, and chooses each one's files.

mod discovery;
mod framework;
mod input;
mod nuget;

pub use discovery::discover;
pub(crate) use input::Files;
pub use input::Input;
pub use nuget::{is_reference_pack, own_spelling};
