//! Lays out the file of a set of pages.

use super::layout::{AreaRun, Header, PageRecord, Stats, Totals};
use super::text::PackedText;
use super::vocabulary::{self, VocabularyEntry};
use crate::format::file::{self, Writer};
use crate::format::table::Table;
use crate::vectors::Vector;

/// All that is stored of one page, but for its postings.
pub(crate) struct NewPage {
    /// What the page is looked up and ordered by.
    pub key: String,
    pub url: String,
    pub versions: String,
    pub section_starts: Vec<u32>,
    pub links: Vec<u32>,
    pub stats: Stats,
    /// A bit for each area that it is in.
    pub areas: u16,
    pub vector: Vector,
    pub text: PackedText,
}

/// Writes each page's text as it comes, and holds the other parts until the end, so that each is in one
/// piece.
#[derive(Default)]
pub(crate) struct PageSetWriter {
    file: Writer,
    url_prefix: String,
    /// Each page's key and number.
    keys: Vec<(String, u32)>,
    records: Vec<u8>,
    stats: Vec<u8>,
    vectors: Vec<u8>,
    totals: Totals,
    areas: Vec<AreaRun>,
}

impl PageSetWriter {
    /// Every page's URL must start with `url_prefix`.
    pub fn new(url_prefix: String) -> Self {
        Self {
            url_prefix,
            ..Self::default()
        }
    }

    /// How many pages have been added, which is the number of the next.
    pub fn pages(&self) -> u32 {
        self.keys.len() as u32
    }

    /// The number of the page that was added with this key.
    pub fn page_at(&self, key: &str) -> Option<u32> {
        let found = self.keys.binary_search_by(|(own, _)| own.as_str().cmp(key));
        found.ok().map(|number| number as u32)
    }

    /// Pages must come in the order of their keys.
    pub fn add(&mut self, page: NewPage) {
        let number = self.pages();
        self.keys.push((page.key, number));

        let text_start = self.file.end();
        let mut chunk_sizes = Vec::with_capacity(page.text.chunks.len());
        for chunk in &page.text.chunks {
            chunk_sizes.push(self.file.bytes(chunk).len);
        }
        let record = PageRecord {
            url: page.url[self.url_prefix.len()..].into(),
            versions: page.versions,
            section_starts: page.section_starts,
            links: page.links,
            text_start,
            chunk_sizes,
            contents_len: page.text.contents_len,
        };
        self.records.extend(file::encode(&record));

        let stats = Stats {
            record_end: self.records.len() as u32,
            ..page.stats
        };
        stats.write(&mut self.stats);
        for ((words, pages), length) in self.totals.iter_mut().zip(stats.lengths) {
            *words += u64::from(length);
            *pages += u32::from(length > 0);
        }

        self.vectors.extend(page.vector.to_bytes());

        // A run in the same areas is replaced by one that is a page longer.
        self.areas.pop_if(|run| run.areas == page.areas);
        self.areas.push(AreaRun {
            end: number + 1,
            areas: page.areas,
        });
    }

    /// Writes the other parts, and returns the whole file.
    ///
    /// `dictionary` is what the pages were compressed with. `redirects` pairs each moved page's key with
    /// its new URL. `codes` pairs codes with page numbers, and a code's first page is kept.
    pub fn finish<'a>(
        self,
        dictionary: &[u8],
        vocabulary: Vec<VocabularyEntry>,
        redirects: impl Iterator<Item = (String, &'a str)>,
        codes: impl Iterator<Item = (String, u32)>,
    ) -> Vec<u8> {
        let pages = self.pages();
        let mut file = self.file;
        let mut targets = Vec::new();
        for (old_key, new_url) in redirects {
            targets.push((old_key, file.record(&new_url)));
        }
        // The parts go into the file in the order of these lines.
        let header = Header {
            pages,
            totals: self.totals,
            areas: self.areas,
            url_prefix: self.url_prefix,
            dictionary: file.bytes(dictionary),
            vectors_start: file.bytes(&self.vectors).start,
            records_start: file.bytes(&self.records).start,
            stats: file.bytes(&self.stats),
            vocabulary: vocabulary::write(&mut file, vocabulary),
            urls: Table::of(&mut file, self.keys),
            redirects: Table::of(&mut file, targets),
            codes: Table::of(&mut file, codes),
        };
        file.finish(&header)
    }
}
