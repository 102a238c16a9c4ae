//! What can go wrong with a whole input, and with one of its files.

use std::path::PathBuf;

/// The largest assembly or XML file that is read, after decompression.
pub const MAX_FILE: u64 = 128 << 20;

/// Why a path gave no API.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The path could not be read, for the reason given.
    #[error("cannot read {path}: {1}", path = .0.display())]
    Read(PathBuf, String),
    /// The path was read, and holds nothing to index.
    #[error("{} has no assembly with a public API, and no XML documentation", .0.display())]
    NoApi(PathBuf),
}

/// Why one file is skipped.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("it is larger than {} MiB", MAX_FILE >> 20)]
    TooLarge,
    #[error("it is not a .NET assembly ({0})")]
    NotAssembly(String),
    #[error("it is not UTF-8 text, nor UTF-16 with a byte order mark")]
    NotText,
    #[error(transparent)]
    Xml(#[from] roxmltree::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}
