//! Reads a set of pages, a few byte ranges at a time.

use super::layout::{Header, PageRecord, STATS_SIZE, Stats, Totals, Word};
use super::positions::{Located, WINDOW_SIZE};
use super::postings::{Lists, Scanned, Term};
use super::text::Text;
use super::vocabulary::decode_term;
use crate::format::file::{self, ByteSource, Error, Reader, Result, Span};
use crate::format::fuzzy::{self, Near};
use crate::format::table;
use crate::vectors::{DIMENSIONS, Vector};
use std::ops::Range;

/// An open set of pages.
pub struct PageSet {
    file: Reader,
    header: Header,
    /// Every page's [`Stats`] as stored, since scoring needs them for each posting.
    stats: Vec<u8>,
}

impl PageSet {
    /// Checks the file's version, and reads its header and its pages' stats.
    pub fn open(source: Box<dyn ByteSource>) -> Result<Self> {
        let (file, header) = Reader::open::<Header>(source)?;
        let stats = file.bytes(header.stats)?;
        if stats.len() / STATS_SIZE != header.pages as usize {
            return Err(Error::Damaged);
        }
        Ok(Self {
            file,
            header,
            stats,
        })
    }

    /// How many pages it has.
    pub fn pages(&self) -> u32 {
        self.header.pages
    }

    /// The sizes of its fields, for finding their mean lengths.
    pub fn totals(&self) -> Totals {
        self.header.totals
    }

    /// The vector of each of these pages.
    pub fn vectors(&self, pages: &[u32]) -> Result<impl Iterator<Item = Vector> + use<>> {
        let len = DIMENSIONS as u32;
        let first = self.header.vectors_start;
        let span_of = |page: &u32| Span {
            start: first.wrapping_add(page.wrapping_mul(len)),
            len,
        };
        let spans: Vec<Span> = pages.iter().map(span_of).collect();
        let bytes = self.file.gather(&spans)?;
        let vector_at = move |number: usize| Vector::from_bytes(&bytes.as_chunks().0[number]);
        Ok((0..pages.len()).map(vector_at))
    }

    /// The cosine between a unit vector and that of each page of a run.
    pub fn cosines(&self, pages: Range<u32>, other: &Vector) -> Result<Vec<f32>> {
        /// A large set's vectors would take much of an instance's memory if they were read at once.
        const PAGES_AT_A_TIME: u32 = 1024;
        let size = DIMENSIONS as u32;
        let mut cosines = Vec::with_capacity(pages.len());
        for first in pages.clone().step_by(PAGES_AT_A_TIME as usize) {
            let bytes = self.file.bytes(Span {
                start: self
                    .header
                    .vectors_start
                    .wrapping_add(first.wrapping_mul(size)),
                len: (pages.end - first).min(PAGES_AT_A_TIME) * size,
            })?;
            cosines.extend(
                bytes
                    .as_chunks()
                    .0
                    .iter()
                    .map(|page| other.dot_stored(page)),
            );
        }
        Ok(cosines)
    }

    /// A page's stats; all zero if there is no such page.
    #[inline(always)]
    pub fn stats(&self, page: u32) -> Stats {
        let rows = self.stats.as_chunks::<STATS_SIZE>().0;
        rows.get(page as usize).map(Stats::read).unwrap_or_default()
    }

    /// Splits some pages into runs, each with a bit for every area that it is in.
    pub fn by_area(&self, pages: Range<u32>) -> impl Iterator<Item = (Range<u32>, u16)> {
        let runs = &self.header.areas;
        let first_run = runs.partition_point(|run| run.end <= pages.start);
        let mut start = pages.start;
        runs[first_run..].iter().map_while(move |run| {
            let overlap = start..run.end.min(pages.end);
            start = run.end;
            (!overlap.is_empty()).then_some((overlap, run.areas))
        })
    }

    /// Gives a page's [`Stats::lengths`] by field, for the inner loop of ranking. The eighth number is to be
    /// ignored: with it, a field from [`super::Posting::others`] needs no bounds check.
    #[inline(always)]
    pub fn lengths<'a>(&'a self) -> impl Fn(u32) -> Option<&'a [[u8; 2]; 8]> + Copy {
        let rows = self.stats.as_chunks::<STATS_SIZE>().0;
        |page| rows.get(page as usize)?.as_chunks().0.first_chunk()
    }

    fn terms(&self, terms: &[impl AsRef<str>]) -> Result<Vec<Term>> {
        let vocabulary = &self.header.vocabulary;
        let found = vocabulary.get_each(&self.file, terms, decode_term)?;
        Ok(found.into_iter().map(Option::unwrap_or_default).collect())
    }

    /// How many pages have a term.
    pub fn pages_with(&self, term: &str) -> Result<u32> {
        Ok(self.terms(&[term])?[0].pages)
    }

    /// The postings of each term. Those of a term that the set lacks are empty.
    pub fn postings(&self, terms: &[impl AsRef<str>]) -> Result<Lists> {
        let terms = self.terms(terms)?;
        let spans: Vec<Span> = terms.iter().map(|term| term.postings).collect();
        let bytes = self.file.gather(&spans)?;
        Ok(Lists { terms, bytes })
    }

    /// For each page, and for each term that it has, where in its body, in rising order.
    pub fn positions(
        &self,
        pages: &[u32],
        terms: &[Scanned],
    ) -> Result<Vec<Vec<Option<Vec<u32>>>>> {
        let words = |page: u32| self.stats(page).words;
        let mut located: Vec<Option<Located>> = Vec::with_capacity(pages.len() * terms.len());
        for &page in pages {
            located.extend(terms.iter().map(|term| term.locate(page, words)));
        }

        let mut spans: Vec<Span> = located.iter().flatten().map(|found| found.span).collect();
        if !spans.is_empty() {
            // Decoding reads a window at a time, and any bytes will do for those past the end.
            spans.push(Span {
                start: 0,
                len: WINDOW_SIZE as u32,
            });
        }
        let bytes = self.file.gather(&spans)?;

        let mut at = 0;
        let mut decoded = located.into_iter().map(|found| {
            let found = found?;
            let positions = found.decode(&bytes[at..]);
            at += found.span.len as usize;
            Some(positions)
        });
        let mut by_page = Vec::with_capacity(pages.len());
        for _ in pages {
            by_page.push(decoded.by_ref().take(terms.len()).collect());
        }
        Ok(by_page)
    }

    /// What the set knows of each folded word.
    pub fn words(&self, words: &[impl AsRef<str>]) -> Result<Vec<Option<Word>>> {
        let vocabulary = &self.header.vocabulary;
        vocabulary.get_each(&self.file, words, |value, _| file::decode(value))
    }

    /// The words and terms within `limit` edits of a word.
    pub fn words_near(&self, word: &str, limit: u8) -> Result<Vec<Near<Word>>> {
        fuzzy::near(&self.header.vocabulary, &self.file, word, limit)
    }

    /// The number of the page with this key.
    pub fn page_at(&self, key: &str) -> Result<Option<u32>> {
        self.header.urls.get(&self.file, key)
    }

    /// The pages whose keys start with `prefix`.
    pub fn pages_under(&self, prefix: &str) -> Result<Range<u32>> {
        let start = self.first_page_from(prefix.as_bytes())?;
        let end = self.first_page_from(&table::past(prefix.as_bytes()))?;
        Ok(start..end)
    }

    fn first_page_from(&self, key: &[u8]) -> Result<u32> {
        let page: Option<u32> = self.header.urls.first_from(&self.file, key)?;
        Ok(page.unwrap_or(self.pages()))
    }

    /// The new URL of the page that had this key, if it moved.
    pub fn redirect(&self, key: &str) -> Result<Option<String>> {
        let target: Option<Span> = self.header.redirects.get(&self.file, key)?;
        target.map(|span| self.file.record(span)).transpose()
    }

    /// The number of the page that explains a diagnostic code, given in lower case.
    pub fn page_of_code(&self, code: &str) -> Result<Option<u32>> {
        self.header.codes.get(&self.file, code)
    }

    /// The records of several pages, with one read.
    pub fn records(&self, pages: &[u32]) -> Result<Vec<PageRecord>> {
        let spans: Vec<Span> = pages.iter().map(|&page| self.record_span(page)).collect();
        let bytes = self.file.gather(&spans)?;
        let mut records = Vec::with_capacity(pages.len());
        for piece in file::pieces(&bytes, &spans) {
            let mut record: PageRecord = file::decode(piece)?;
            record.url = [self.header.url_prefix.as_str(), record.url.as_str()].concat();
            records.push(record);
        }
        Ok(records)
    }

    /// The record of one page.
    pub fn record(&self, page: u32) -> Result<PageRecord> {
        self.records(&[page])?.pop().ok_or(Error::Damaged)
    }

    fn record_span(&self, page: u32) -> Span {
        let end_of = |page: u32| self.stats(page).record_end;
        let start = page.checked_sub(1).map_or(0, end_of);
        Span {
            start: self.header.records_start.wrapping_add(start),
            len: end_of(page).saturating_sub(start),
        }
    }

    /// A reader of the text of the page with this record.
    pub fn text<'a>(&'a self, record: &'a PageRecord) -> Text<'a> {
        Text::new(&self.file, self.header.dictionary, record)
    }
}
