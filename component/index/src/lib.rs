//! What the indexer and the component must agree on: the library's files, how text becomes terms, and
//! the Markdown that pages are kept in.

pub mod api;
pub mod compress;
pub mod doc_id;
pub mod file;
pub mod fuzzy;
pub mod manifest;
pub mod markdown;
pub mod pages;
pub mod table;
pub mod text;
pub mod urls;
mod varint;
pub mod vectors;
pub mod version;

/// A regular expression that is compiled on first use.
#[macro_export]
macro_rules! regex {
    ($pattern:expr) => {{
        static REGEX: std::sync::LazyLock<$crate::Regex> = std::sync::LazyLock::new(|| {
            $crate::Regex::new($pattern).expect("the pattern is valid")
        });
        &*REGEX
    }};
}
pub use regex_lite::{Captures, Regex};
