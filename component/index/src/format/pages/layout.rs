//! The records of a set of pages. Their fields, in this order, are format 1, and frozen.

use crate::format::file::{Span, u32_at};
use crate::format::table::Table;
use crate::vectors;
use serde::{Deserialize, Serialize};

const _: () = assert!(
    vectors::VERSION == 1,
    "format 1 holds sums of the first word vectors, so other vectors need a new format"
);

/// Says where each part of the file is.
#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    pub pages: u32,
    pub totals: Totals,
    pub stats: Span,
    pub areas: Vec<AreaRun>,
    /// The compression dictionary.
    pub dictionary: Span,
    pub vectors_start: u32,
    pub records_start: u32,
    /// What every page's URL starts with, and records leave out.
    pub url_prefix: String,
    /// Words as written, and terms.
    pub vocabulary: Table,
    /// From a page's key to its number.
    pub urls: Table,
    /// From a moved page's key to the place of its new URL.
    pub redirects: Table,
    /// From a diagnostic code to the number of its page.
    pub codes: Table,
}

/// Consecutive pages that are in the same areas.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct AreaRun {
    /// The number of the page after its last.
    pub end: u32,
    /// A bit for each area.
    pub areas: u16,
}

/// The parts of a page whose terms are counted apart.
#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    /// Its title.
    Title,
    /// The path of its URL.
    Url,
    /// Its description.
    Summary,
    /// The text of its headings.
    Headings,
    /// The text of links and table-of-contents entries that lead to the page.
    Links,
    /// The first words of its prose.
    Lead,
    /// All of its text and code. Only this field has positions.
    Body,
}

/// How many [`Field`]s there are.
pub const FIELDS: usize = 7;

/// For each field, its words in the whole set and the pages that have it.
pub type Totals = [(u64, u32); FIELDS];

/// What ranking needs of every page. It is stored at a fixed size, so that it is found by page number.
#[derive(Clone, Copy, Default)]
pub struct Stats {
    /// The words in each field, without stop words.
    pub lengths: [u16; FIELDS],
    /// A bit for each language that the page has code in.
    pub languages: u16,
    /// The positions in its body.
    pub(crate) words: u32,
    /// Where its record ends among the records.
    pub(super) record_end: u32,
}

const LANGUAGES_AT: usize = 2 * FIELDS;
const WORDS_AT: usize = LANGUAGES_AT + 2;
const RECORD_END_AT: usize = WORDS_AT + 4;
pub(super) const STATS_SIZE: usize = RECORD_END_AT + 4;

impl Stats {
    pub(super) fn write(&self, out: &mut Vec<u8>) {
        for length in self.lengths {
            out.extend(length.to_le_bytes());
        }
        out.extend(self.languages.to_le_bytes());
        out.extend(self.words.to_le_bytes());
        out.extend(self.record_end.to_le_bytes());
    }

    #[inline]
    pub(super) fn read(bytes: &[u8; STATS_SIZE]) -> Self {
        let u16_at = |at: usize| u16::from_le_bytes([bytes[at], bytes[at + 1]]);
        Self {
            lengths: std::array::from_fn(|field| u16_at(2 * field)),
            languages: u16_at(LANGUAGES_AT),
            words: u32_at(bytes, WORDS_AT),
            record_end: u32_at(bytes, RECORD_END_AT),
        }
    }
}

/// What ranking needs of a candidate, and where its text is.
#[derive(Clone, Serialize, Deserialize)]
pub struct PageRecord {
    /// The page's address.
    pub url: String,
    /// The versions that the whole page is for; empty if it fits every one.
    pub versions: String,
    /// The position of each section's first word.
    pub section_starts: Vec<u32>,
    /// The numbers of the pages of its set that it links to, in order.
    pub links: Vec<u32>,
    /// Where in the file its first chunk is.
    pub(super) text_start: u32,
    /// The compressed size of each chunk.
    pub(super) chunk_sizes: Vec<u32>,
    /// The size of its [`Contents`], which its text follows.
    pub(super) contents_len: u32,
}

/// What showing a page needs. It is compressed with the page's text, which repeats most of it.
#[derive(Serialize, Deserialize)]
pub struct Contents {
    /// The page's title.
    pub title: String,
    /// The page's description.
    pub summary: String,
    /// Its sections, in order. The first starts at 0 and has no heading.
    pub sections: Vec<Section>,
    /// The size of its text in bytes.
    pub len: u32,
}

/// A run of a page under one heading and one range of versions.
#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Section {
    /// The offset of its first byte in the page's text.
    pub start: u32,
    /// The heading that it is under, as plain text.
    pub heading: String,
    /// Empty unless the anchor differs from the one that follows from the heading.
    pub(crate) own_anchor: String,
    /// The versions that it is for; empty if it fits every one.
    pub versions: String,
}

/// What a set knows of a word as written.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Word {
    /// The pages that have it, in any case.
    pub pages: u32,
    /// The [`crate::text::camel_breaks`] of its commonest spelling.
    pub breaks: u64,
}
