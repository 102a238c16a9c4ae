//! What the indexer and the component must agree on: the library's files, how text becomes terms, and
//! the Markdown that pages are kept in.
//!
//! Each module calls only those below it.
//!
//! | Module | The question that it answers |
//! | --- | --- |
//! | [`analysis`] | How do pages become an index file? |
//! | [`dotnet`] | What do .NET's IDs, versions, codes and URLs mean? |
//! | [`markdown`] | How is a page read and rewritten? |
//! | [`mod@format`] | Which bytes are stored, and how are they found again? |
//! | [`text`], [`vectors`] | What are a text's terms, and what do they mean? |

#![warn(missing_docs)]

pub mod analysis;
pub mod dotnet;
pub mod format;
pub mod markdown;
pub mod text;
pub mod vectors;

pub use regex_lite::{Captures, Regex};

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
