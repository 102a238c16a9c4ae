//! Format 1 of the library's manifest.
//!
//! Frozen: released programs read and write these fields, in libraries and in packs. A change that they
//! would misread needs a new version, in a module beside this one.

use index::format::manifest::Set;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// The whole of `library.json`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Manifest {
    /// The version of the format.
    pub format: u32,
    /// The sets, in the order of their names.
    pub sets: Vec<Stored>,
}

/// A set as the manifest lists it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stored {
    /// The part that the component is told.
    #[serde(flatten)]
    pub set: Set,
    /// The name of its index file.
    pub file: String,
    /// That file's length.
    pub bytes: u64,
    /// That file's checksum.
    pub crc32: u32,
    /// The folder, file or repository that it was made from.
    pub source: String,
    /// Changes when the source does: a commit, or a pack's version.
    pub revision: String,
    /// The folder of the only project that may see it.
    pub project: Option<PathBuf>,
    /// For an API set, the version of the reader that made it. It is 0 where that was not noted, and programs
    /// that do not know the field pass over it.
    #[serde(skip_serializing_if = "is_zero")]
    pub reader: u32,
    /// How to make it again, if `index add` made it from pages. Programs that do not know the field pass
    /// over it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recipe: Option<Recipe>,
}

/// What a set's source is, and the options that it was added with.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Recipe {
    /// A folder on this machine.
    Folder {
        /// The subfolder with the pages.
        content: String,
        /// Where the pages are published.
        base_url: Option<String>,
        /// A checksum of its files' names, sizes and times, from just before they were read.
        stamp: u32,
    },
    /// A git repository.
    Repository {
        /// The subfolder with the pages.
        content: String,
        /// Where the pages are published.
        base_url: Option<String>,
        /// The branch or tag, if it is not the default one.
        branch: Option<String>,
    },
    /// A site, a sitemap or an `llms.txt`.
    Site {
        /// Where the pages are published, if not where they were downloaded from.
        base_url: Option<String>,
    },
}

fn is_zero(number: &u32) -> bool {
    *number == 0
}
