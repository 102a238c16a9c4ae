//! The index file of a set of pages.
//!
//! Its parts are kept apart so that each stage of a search reads only what it needs.
//!
//! ```text
//! stage                        reads
//! find the query's terms       the vocabulary              Word
//! score every page with one    postings, and stats         Postings, Stats
//! rank the best few again      positions, vectors, records Scanned, PageRecord
//! show the results             compressed text             Text, Contents
//! ```
//!
//! Pages are numbered in the order of their keys, so the pages under one URL prefix are a range of
//! numbers.
//!
//! This is format 1, and frozen.

mod layout;
mod positions;
mod posting;
mod postings;
mod read;
mod text;
mod vocabulary;
mod write;

pub use layout::{Contents, FIELDS, Field, PageRecord, Section, Stats, Totals, Word};
pub use posting::Posting;
pub(crate) use postings::Encoder;
pub use postings::{Lists, Postings, Scanned};
pub use read::PageSet;
pub(crate) use text::PackedText;
pub use text::Text;
pub(crate) use vocabulary::VocabularyEntry;
pub(crate) use write::{NewPage, PageSetWriter};
