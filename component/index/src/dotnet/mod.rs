//! What the indexer and the component both know of .NET and of Microsoft's documentation.

pub mod area;
mod diagnostics;
pub mod doc_id;
pub mod package_url;
pub mod urls;
pub mod version;

pub use diagnostics::{diagnostic_codes, is_diagnostic_code};

/// The languages that a search for samples can filter pages by. Index files have a bit for each, so the
/// order is part of the file format.
#[rustfmt::skip]
pub const LANGUAGES: [&str; 16] = [
    "csharp", "fsharp", "vb", "razor", "xaml", "xml", "json", "shell", "powershell", "sql", "javascript",
    "typescript", "html", "yaml", "cpp", "python",
];
