//! Which pages have a term, and where.
//!
//! A term's postings come in blocks, and the positions of them all follow.
//!
//! ```text
//! | 16 postings | bits | 16 postings | bits | last postings | positions ... |
//! ```
//!
//! `bits` is the size of the positions of the block before it. With it, the positions of one page are
//! found by reading one block.

use super::positions::{Coding, Located};
use super::posting::Posting;
use crate::format::file::{self, Span};
use crate::format::varint;

const BLOCK_POSTINGS: u32 = 16;
/// A byte for the page, and one for the counts.
const MIN_POSTING_SIZE: usize = 2;

/// Writes one term's postings, in the order of their pages.
#[derive(Default)]
pub(crate) struct Encoder {
    pub(super) pages: u32,
    pub(super) postings: Vec<u8>,
    pub(super) positions: Vec<u8>,
    last_page: u32,
    /// The bits of the positions so far.
    bits: u32,
    /// What `bits` was when the current block began.
    block_start: u32,
}

impl Encoder {
    /// `gaps` are those between its positions, which are below `words`.
    pub fn add(&mut self, posting: &Posting, gaps: impl Iterator<Item = u32>, words: u32) {
        if self.pages > 0 && self.pages.is_multiple_of(BLOCK_POSTINGS) {
            varint::put(&mut self.postings, self.bits - self.block_start);
            self.block_start = self.bits;
        }
        varint::put(&mut self.postings, posting.page - self.last_page);
        posting.put_counts(&mut self.postings);
        self.pages += 1;
        self.last_page = posting.page;

        let coding = Coding::new(posting.positions, words);
        let first_bit = self.bits;
        self.bits += coding.total_bits;
        self.positions.resize(self.bits.div_ceil(8) as usize, 0);
        coding.write(gaps, &mut self.positions, first_bit);
    }
}

/// How many pages of a set have a term, and where in the file its postings are.
#[derive(Clone, Copy, Default)]
pub(super) struct Term {
    pub pages: u32,
    pub postings: Span,
}

/// The postings of several terms.
pub struct Lists {
    pub(super) terms: Vec<Term>,
    pub(super) bytes: Vec<u8>,
}

impl Lists {
    /// Each term's postings, in the order that the terms were asked for.
    pub fn each(&self) -> Vec<Postings<'_>> {
        let spans = self.terms.iter().map(|term| &term.postings);
        let pieces = file::pieces(&self.bytes, spans);
        let mut lists = Vec::with_capacity(self.terms.len());
        for (term, bytes) in self.terms.iter().zip(pieces) {
            lists.push(Postings {
                pages: term.pages,
                bytes,
                positions: term.postings.start.wrapping_add(term.postings.len),
            });
        }
        lists
    }
}

/// The pages of one set that have one term.
#[derive(Clone, Copy, Default)]
pub struct Postings<'a> {
    /// How many there are.
    pub pages: u32,
    bytes: &'a [u8],
    /// Where in the file their positions start.
    positions: u32,
}

/// Where a block starts.
#[derive(Clone, Copy)]
struct Mark<'a> {
    bytes: &'a [u8],
    /// The page of the posting before.
    page: u32,
    /// The first bit of its positions.
    bit: u32,
}

impl<'a> Postings<'a> {
    /// Visits every posting, and marks each block so that one is found again without reading them all.
    /// It is kept out of line, since Cranelift spills the registers of a loop in a large function.
    #[inline(never)]
    pub fn scan(self, mut visit: impl FnMut(Posting)) -> Scanned<'a> {
        let mut bytes = self.bytes;
        let mut page = 0;
        let mut bit = 0u32;
        let min_block_size = MIN_POSTING_SIZE * BLOCK_POSTINGS as usize;
        let mut marks = Vec::with_capacity(bytes.len().div_ceil(min_block_size));
        while !bytes.is_empty() {
            marks.push(Mark { bytes, page, bit });
            for _ in 0..BLOCK_POSTINGS {
                let Some(posting) = Posting::take(&mut bytes, page) else {
                    break;
                };
                page = posting.page;
                visit(posting);
            }
            let block_bits = varint::take(&mut bytes).unwrap_or(0);
            bit = bit.wrapping_add(block_bits);
        }
        Scanned {
            marks,
            positions: self.positions,
        }
    }
}

/// A term's postings after a scan, from which the positions in any one page can be found.
pub struct Scanned<'a> {
    marks: Vec<Mark<'a>>,
    positions: u32,
}

impl Scanned<'_> {
    /// `None` if the page lacks the term. `words` gives the length of a page's body.
    pub(super) fn locate(&self, page: u32, words: impl Fn(u32) -> u32) -> Option<Located> {
        let blocks_before = self.marks.partition_point(|mark| mark.page < page);
        let mut mark = *self.marks.get(blocks_before.saturating_sub(1))?;
        loop {
            let posting = Posting::take(&mut mark.bytes, mark.page)?;
            if posting.page > page {
                return None;
            }
            let coding = Coding::new(posting.positions, words(posting.page));
            if posting.page == page {
                let first_bit = mark.bit % 8;
                let span = Span {
                    start: self.positions.wrapping_add(mark.bit / 8),
                    len: coding.total_bits.saturating_add(first_bit).div_ceil(8),
                };
                return Some(Located {
                    span,
                    first_bit,
                    low_bits: coding.low_bits,
                    count: posting.positions,
                });
            }
            mark.page = posting.page;
            mark.bit = mark.bit.wrapping_add(coding.total_bits);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::table::tests::seeded;
    use proptest::collection::{btree_map, vec};
    use proptest::prelude::*;

    /// The counts outside the body, the gaps between positions, and the words after the last.
    fn page() -> impl Strategy<Value = ([u8; 6], Vec<u32>, u32)> {
        let count = prop_oneof![8 => Just(0), 2 => Just(1), 1 => any::<u8>()];
        let gap = prop_oneof![20 => 0..4u32, 5 => 0..300u32, 1 => 0..900_000u32];
        (
            prop::array::uniform(count),
            prop_oneof![vec(gap.clone(), 0..4), vec(gap, 0..400)],
            1..500u32,
        )
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn postings_and_positions_read_back_as_written(pages in btree_map(0..400u32, page(), 0..70)) {
            let words = |page| pages[&page].1.iter().sum::<u32>() + pages[&page].2;
            let mut encoder = Encoder::default();
            let mut written = Vec::new();
            for (&page, (others, gaps, _)) in &pages {
                let others = others.iter().rev().fold(0, |packed, &count| packed << 8 | u64::from(count));
                written.push(Posting { page, others, positions: gaps.len() as u32 });
                encoder.add(&written[written.len() - 1], gaps.iter().copied(), words(page));
            }
            let postings = Postings { pages: encoder.pages, bytes: &encoder.postings, positions: 0 };
            let mut read = Vec::new();
            let scanned = postings.scan(|posting| read.push(posting));
            prop_assert_eq!(read, written);
            for page in 0..400 {
                let found = scanned.locate(page, words).map(|located| {
                    located.decode(&[file::slice(&encoder.positions, located.span), &[0xff; 8]].concat())
                });
                let sums = |gaps: &[u32]| (1..=gaps.len()).map(|len| gaps[..len].iter().sum()).collect();
                prop_assert_eq!(found, pages.get(&page).map(|(_, gaps, _)| sums(gaps)));
            }
        }
    }
}
