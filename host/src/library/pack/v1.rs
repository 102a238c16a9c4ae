//! Format 1 of a pack.
//!
//! Frozen: packs are copied between machines whose programs differ in age. A change that a released
//! program would misread needs a new version, in a module beside this one.

use crate::library::manifest::v1::Stored;
use serde::{Deserialize, Serialize};

/// The entry that holds the [`Manifest`]. A zip without it is not a pack.
pub const MANIFEST: &str = "dotnet-docs-pack.json";
/// The entry that gives each set's source and licence, for people.
pub const NOTICE: &str = "NOTICE.txt";

/// The list of a pack's sets.
#[derive(Serialize, Deserialize)]
pub struct Manifest {
    /// The version of the format.
    pub format: u32,
    /// The sets, each with the name of its entry as its `file`.
    pub sets: Vec<Stored>,
}
