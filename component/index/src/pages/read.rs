//! Reads a set of pages, a few byte ranges at a time.

use super::postings::Term;
use super::{Card, Header, Lists, STATS_SIZE, Scanned, Stats, Text, Totals, Word};
use crate::file::{self, Error, Reader, Result, Source, Span};
use crate::fuzzy::{self, Near};
use crate::table;
use crate::vectors::{DIMENSIONS, Vector};
use std::ops::Range;

pub struct PageSet {
    file: Reader,
    header: Header,
    stats: Vec<u8>,
}

impl Term {
    /// `end` is where in the file the value ends.
    fn decode(value: &[u8], end: u32) -> Result<Self> {
        let (_, rest): (Word, _) = file::decode_start(value)?;
        if rest.is_empty() {
            return Ok(Self::default());
        }
        let ((pages, len), rest) = file::decode_start(rest)?;
        let start = if pages > super::INLINE_PAGES {
            file::decode(rest)?
        } else {
            end.wrapping_sub(rest.len() as u32)
        };
        Ok(Self {
            pages,
            postings: Span { start, len },
        })
    }
}

impl PageSet {
    pub fn open(source: Box<dyn Source>) -> Result<Self> {
        let (file, header): (_, Header) = Reader::open(source)?;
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

    pub fn pages(&self) -> u32 {
        self.header.pages
    }

    pub fn totals(&self) -> Totals {
        self.header.totals
    }

    pub fn vectors(&self, pages: &[u32]) -> Result<impl Iterator<Item = Vector> + use<>> {
        let len = DIMENSIONS as u32;
        let span = |page: &u32| Span {
            start: self.header.vectors.wrapping_add(page.wrapping_mul(len)),
            len,
        };
        let bytes = self
            .file
            .gather(&pages.iter().map(span).collect::<Vec<_>>())?;
        Ok((0..pages.len()).map(move |number| Vector::from_bytes(&bytes.as_chunks().0[number])))
    }

    #[inline(always)]
    pub fn stats(&self, page: u32) -> Stats {
        self.stats
            .as_chunks()
            .0
            .get(page as usize)
            .map(Stats::read)
            .unwrap_or_default()
    }

    /// Splits some pages into runs, each with the [`super::Area::bit`] of every area that it is in.
    pub fn by_area(&self, pages: Range<u32>) -> impl Iterator<Item = (Range<u32>, u16)> {
        let (runs, mut start) = (&self.header.areas, pages.start);
        runs[runs.partition_point(|(end, _)| *end <= start)..]
            .iter()
            .map_while(move |&(end, areas)| {
                let run = std::mem::replace(&mut start, end)..end.min(pages.end);
                (!run.is_empty()).then_some((run, areas))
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
        let found = self
            .header
            .vocabulary
            .get_each(&self.file, terms, Term::decode)?;
        Ok(found.into_iter().map(Option::unwrap_or_default).collect())
    }

    pub fn pages_with(&self, term: &str) -> Result<u32> {
        Ok(self.terms(&[term])?[0].pages)
    }

    pub fn postings(&self, terms: &[impl AsRef<str>]) -> Result<Lists> {
        let terms = self.terms(terms)?;
        Ok(Lists {
            bytes: self
                .file
                .gather(&terms.iter().map(|term| term.postings).collect::<Vec<_>>())?,
            terms,
        })
    }

    /// For each page, and for each term that it has, where in its body, in rising order.
    pub fn positions(
        &self,
        pages: &[u32],
        terms: &[Scanned],
    ) -> Result<Vec<Vec<Option<Vec<u32>>>>> {
        let words = |page| self.stats(page).words;
        let locate = |&page: &u32| terms.iter().map(|term| term.locate(page, words)).collect();
        let located: Vec<Vec<_>> = pages.iter().map(locate).collect();
        let mut spans: Vec<_> = located
            .iter()
            .flatten()
            .flatten()
            .map(|located| located.span)
            .collect();
        // Decoding reads eight bytes at a time, and any will do for those past the end.
        spans.extend((!spans.is_empty()).then_some(Span { start: 0, len: 8 }));
        let (bytes, mut at) = (self.file.gather(&spans)?, 0);
        let mut decode = |located: &super::postings::Located| {
            at += located.span.len as usize;
            located.decode(&bytes[at - located.span.len as usize..])
        };
        Ok(located
            .iter()
            .map(|page| {
                page.iter()
                    .map(|term| term.as_ref().map(&mut decode))
                    .collect()
            })
            .collect())
    }

    pub fn words(&self, words: &[impl AsRef<str>]) -> Result<Vec<Option<Word>>> {
        self.header
            .vocabulary
            .get_each(&self.file, words, |value, _| file::decode(value))
    }

    pub fn words_near(&self, word: &str, limit: u8) -> Result<Vec<Near<Word>>> {
        fuzzy::near(&self.header.vocabulary, &self.file, word, limit)
    }

    pub fn page_at(&self, key: &str) -> Result<Option<u32>> {
        self.header.urls.get(&self.file, key)
    }

    /// The pages whose keys start with `prefix`.
    pub fn pages_under(&self, prefix: &str) -> Result<Range<u32>> {
        let first_from = |key: &[u8]| {
            Ok(self
                .header
                .urls
                .first_from(&self.file, key)?
                .unwrap_or(self.pages()))
        };
        Ok(first_from(prefix.as_bytes())?..first_from(&table::past(prefix.as_bytes()))?)
    }

    pub fn redirect(&self, key: &str) -> Result<Option<String>> {
        let target: Option<Span> = self.header.redirects.get(&self.file, key)?;
        target.map(|span| self.file.record(span)).transpose()
    }

    pub fn page_of_code(&self, code: &str) -> Result<Option<u32>> {
        self.header.codes.get(&self.file, code)
    }

    pub fn cards(&self, pages: &[u32]) -> Result<Vec<Card>> {
        let span = |&page: &u32| {
            let end_of = |page| self.stats(page).card_end;
            let start = page.checked_sub(1).map_or(0, end_of);
            Span {
                start: self.header.cards.wrapping_add(start),
                len: end_of(page).saturating_sub(start),
            }
        };
        let spans: Vec<_> = pages.iter().map(span).collect();
        let decode = |bytes| {
            let card: Card = file::decode(bytes)?;
            Ok(Card {
                url: [self.header.url_prefix.as_str(), &card.url].concat(),
                ..card
            })
        };
        file::pieces(&self.file.gather(&spans)?, &spans)
            .map(decode)
            .collect()
    }

    pub fn card(&self, page: u32) -> Result<Card> {
        self.cards(&[page])?.pop().ok_or(Error::Damaged)
    }

    pub fn text<'a>(&'a self, card: &'a Card) -> Text<'a> {
        Text::new(&self.file, self.header.dictionary, card)
    }
}
