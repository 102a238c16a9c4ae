//! The index file of a set of pages. Its [`Header`] says where each part is.

mod analyse;
mod area;
mod postings;
mod read;
mod text;
mod write;

pub use analyse::Shard;
pub use area::Area;
pub use postings::{Lists, Posting, Postings, Scanned};
pub use read::PageSet;
pub use text::Text;
pub use write::write;

use crate::file::{Span, u32_at};
use crate::table::Table;
use serde::{Deserialize, Serialize};

/// The parts of a page whose terms are counted apart.
#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Title,
    Url,
    Summary,
    Headings,
    /// The text of links and table-of-contents entries that lead to the page.
    Links,
    /// The first words of its prose.
    Lead,
    Body,
}

pub const FIELDS: usize = 7;

/// Text is compressed in chunks, so that a snippet of a long page inflates little of it.
const CHUNK: usize = 24 << 10;

/// The languages that a search for samples can filter pages by, one bit each.
#[rustfmt::skip]
pub const LANGUAGES: [&str; 16] = [
    "csharp", "fsharp", "vb", "razor", "xaml", "xml", "json", "shell", "powershell", "sql", "javascript",
    "typescript", "html", "yaml", "cpp", "python",
];

/// How the note starts that stands in for code that the indexer could not find. It is not indexed.
pub const MISSING_SNIPPET: &str = "(Code sample not available offline";

/// A page to index.
#[derive(Default)]
pub struct Page {
    pub url: String,
    pub title: String,
    pub summary: String,
    pub markdown: String,
    /// The moniker range of the whole page; empty if it fits every version.
    pub versions: String,
    /// Diagnostic codes that the page says it explains.
    pub codes: Vec<String>,
    pub link_texts: Vec<String>,
    /// The numbers of the pages of its set that it links to, in order.
    pub links: Vec<u32>,
}

/// What ranking needs of every page.
#[derive(Clone, Copy, Default)]
pub struct Stats {
    pub lengths: [u16; FIELDS],
    /// A bit for each of [`LANGUAGES`] that the page has code in.
    pub languages: u16,
    /// The positions in its body.
    words: u32,
    /// Where its card ends among the cards.
    card_end: u32,
}

/// What ranking needs of a candidate.
#[derive(Clone, Serialize, Deserialize)]
pub struct Card {
    pub url: String,
    pub versions: String,
    /// The position of each section's first word.
    pub section_starts: Vec<u32>,
    pub links: Vec<u32>,
    /// Where its chunks start, and the compressed size of each.
    start: u32,
    chunks: Vec<u32>,
    contents_len: u32,
}

/// What showing a page needs. It is compressed with the Markdown, which repeats most of it.
#[derive(Serialize, Deserialize)]
pub struct Contents {
    pub title: String,
    pub summary: String,
    pub sections: Vec<Section>,
    pub len: u32,
}

/// What a set knows of a word as written.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Word {
    pub pages: u32,
    /// See [`crate::text::camel_breaks`].
    pub breaks: u64,
}

/// A run of a page under one heading and one moniker range.
#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Section {
    pub start: u32,
    pub heading: String,
    /// Empty unless it differs from the heading's slug.
    own_anchor: String,
    pub versions: String,
}

impl Section {
    pub fn anchor(&self) -> String {
        if self.own_anchor.is_empty() {
            crate::markdown::slug(&self.heading)
        } else {
            self.own_anchor.clone()
        }
    }
}

/// For each field, its words in the whole set and the pages that have it.
pub type Totals = [(u64, u32); FIELDS];

#[derive(Serialize, Deserialize)]
struct Header {
    pages: u32,
    totals: Totals,
    stats: Span,
    /// For each run of pages in the same areas: where it ends, and the [`Area::bit`] of each.
    areas: Vec<(u32, u16)>,
    dictionary: Span,
    /// Where the pages' vectors start, and where their cards do.
    vectors: u32,
    cards: u32,
    /// What every page's URL starts with, and cards leave out.
    url_prefix: String,
    /// Words as written, and terms. A value is a [`Word`]; for a term, then its pages, the size of its
    /// postings, and where those start or, up to [`INLINE_PAGES`], the postings and positions themselves.
    vocabulary: Table,
    /// From a page's key to its number. Pages are numbered in key order.
    urls: Table,
    /// From a moved page's key to the place of its new URL.
    redirects: Table,
    /// From a diagnostic code to the number of its page.
    codes: Table,
}

const INLINE_PAGES: u32 = 1;

/// The size of a page's [`Stats`].
const STATS_SIZE: usize = 2 * FIELDS + 10;

impl Stats {
    fn write(&self, out: &mut Vec<u8>) {
        let numbers = self.lengths.iter().chain([&self.languages]);
        out.extend(numbers.flat_map(|number| number.to_le_bytes()));
        out.extend(
            [self.words, self.card_end]
                .map(u32::to_le_bytes)
                .as_flattened(),
        );
    }

    #[inline]
    fn read(bytes: &[u8; STATS_SIZE]) -> Self {
        let number = |i: usize| u16::from_le_bytes([bytes[2 * i], bytes[2 * i + 1]]);
        Self {
            lengths: std::array::from_fn(number),
            languages: number(FIELDS),
            words: u32_at(bytes, 2 * FIELDS + 2),
            card_end: u32_at(bytes, 2 * FIELDS + 6),
        }
    }
}
