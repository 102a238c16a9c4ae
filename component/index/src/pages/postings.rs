//! Which pages have a term, and where.
//!
//! A posting is the gap from the page before, and the term's count in each field. The positions of all of
//! a term's postings follow, as Rice-coded gaps. Each posting's are padded to the most that they could
//! take, which its count and its page's length tell, so no size is stored but one for each [`BLOCK`].

use super::Field;
use crate::file::{self, Span};
use crate::varint;

const BLOCK: u32 = 16;
/// Marks the one-byte form of counts, `1hlbbbbb`, which most take: `h` in the headings, `l` in the lead,
/// `bbbbb` in the body, and none elsewhere. The other form is a bit for each field, then each count.
const SHORT: u8 = 0x80;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Posting {
    pub page: u32,
    /// A byte for each field but the body: the term's count there, up to 255.
    others: u64,
    /// Its count in the body.
    pub(super) positions: u32,
}

const HEADINGS: u32 = 8 * Field::Headings as u32;
const LEAD: u32 = 8 * Field::Lead as u32;

impl Posting {
    /// The count in the body, up to 255.
    #[inline(always)]
    pub fn body(&self) -> u8 {
        self.positions.min(255) as u8
    }

    /// The number of each other field that has the term, and the count there.
    #[inline(always)]
    pub fn others(&self) -> impl Iterator<Item = (usize, u8)> + use<> {
        let mut left = self.others;
        std::iter::from_fn(move || {
            let shift = (left != 0).then(|| left.trailing_zeros() & !7)?;
            let count = (left >> shift) as u8;
            left &= !(0xff << shift);
            Some((shift as usize / 8, count))
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.others == 0 && self.positions == 0
    }

    pub(super) fn count(&mut self, field: Field) {
        let shift = 8 * field as u32;
        match field {
            Field::Body => self.positions += 1,
            _ => self.others += u64::from((self.others >> shift) as u8 != u8::MAX) << shift,
        }
    }

    pub(super) fn put_counts(&self, out: &mut Vec<u8>) {
        if self.others & !(1 << HEADINGS | 1 << LEAD) == 0 && self.positions < 32 {
            let [headings, lead] = [HEADINGS, LEAD].map(|shift| (self.others >> shift) as u8);
            return out.push(SHORT | headings << 6 | lead << 5 | self.body());
        }
        out.push(
            self.others()
                .fold(0, |fields, (field, _)| fields | 1 << field),
        );
        out.extend(self.others().map(|(_, count)| count));
        varint::put(out, self.positions);
    }

    /// Reads the posting after that of page `before`.
    #[inline(always)]
    pub(super) fn take(bytes: &mut &[u8], before: u32) -> Option<Self> {
        let page = before.wrapping_add(varint::take(bytes)?);
        let fields = *bytes.split_off_first()?;
        // In the body alone, which is so common that a branch of its own lets the caller skip the other fields.
        if fields & 0xe0 == SHORT {
            return Some(Self {
                page,
                others: 0,
                positions: u32::from(fields & 31),
            });
        } else if fields & SHORT != 0 {
            let others =
                u64::from(fields >> 6 & 1) << HEADINGS | u64::from(fields >> 5 & 1) << LEAD;
            return Some(Self {
                page,
                others,
                positions: u32::from(fields & 31),
            });
        }
        let (mut others, mut left) = (0, fields & 63);
        while left != 0 {
            others |= u64::from(*bytes.split_off_first()?) << (8 * left.trailing_zeros());
            left &= left - 1;
        }
        Some(Self {
            page,
            others,
            positions: varint::take(bytes)?,
        })
    }

    /// The low bits of each gap, and all the bits of the positions, in a body of this many words.
    #[inline(always)]
    fn shape(&self, words: u32) -> (u32, u32) {
        let Some(mean) = words.checked_div(self.positions) else {
            return (0, 0);
        };
        let low = (mean | 1).ilog2();
        (
            low,
            self.positions
                .wrapping_mul(low + 1)
                .wrapping_add(words >> low),
        )
    }
}

/// Writes one term's postings, in the order of their pages.
#[derive(Default)]
pub(super) struct Encoder {
    pub pages: u32,
    pub postings: Vec<u8>,
    pub positions: Vec<u8>,
    last_page: u32,
    bits: u32,
    block_start: u32,
}

impl Encoder {
    /// `gaps` are those between its positions, which are below `words`.
    pub fn add(&mut self, posting: &Posting, gaps: impl Iterator<Item = u32>, words: u32) {
        if self.pages > 0 && self.pages.is_multiple_of(BLOCK) {
            varint::put(
                &mut self.postings,
                self.bits - std::mem::replace(&mut self.block_start, self.bits),
            );
        }
        varint::put(&mut self.postings, posting.page - self.last_page);
        posting.put_counts(&mut self.postings);
        let ((low, size), mut at) = (posting.shape(words), self.bits);
        (self.pages, self.last_page, self.bits) = (self.pages + 1, posting.page, at + size);
        self.positions.resize(self.bits.div_ceil(8) as usize, 0);
        for gap in gaps {
            // A zero for each step of the high part, a one, and the low bits.
            at += gap >> low;
            let code = (u64::from(gap & ((1 << low) - 1)) << 1 | 1) << (at % 8);
            let bytes = self.positions[at as usize / 8..]
                .iter_mut()
                .zip(code.to_le_bytes());
            bytes.for_each(|(byte, more)| *byte |= more);
            at += low + 1;
        }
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
    pub fn each(&self) -> Vec<Postings<'_>> {
        let pieces = file::pieces(&self.bytes, self.terms.iter().map(|term| &term.postings));
        let list = |(&Term { pages, postings }, bytes)| Postings {
            pages,
            bytes,
            positions: postings.start.wrapping_add(postings.len),
        };
        self.terms.iter().zip(pieces).map(list).collect()
    }
}

/// The pages of one set that have one term.
#[derive(Clone, Copy, Default)]
pub struct Postings<'a> {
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
        let (mut bytes, mut page, mut bit) = (self.bytes, 0, 0u32);
        let mut marks = Vec::with_capacity(bytes.len().div_ceil(2 * BLOCK as usize));
        while !bytes.is_empty() {
            marks.push(Mark { bytes, page, bit });
            for _ in 0..BLOCK {
                let Some(posting) = Posting::take(&mut bytes, page) else {
                    break;
                };
                page = posting.page;
                visit(posting);
            }
            bit = bit.wrapping_add(varint::take(&mut bytes).unwrap_or(0));
        }
        Scanned {
            marks,
            positions: self.positions,
        }
    }
}

pub struct Scanned<'a> {
    marks: Vec<Mark<'a>>,
    positions: u32,
}

/// Where one posting's positions are, and how to decode them.
pub(super) struct Located {
    pub span: Span,
    first_bit: u32,
    low: u32,
    count: u32,
}

impl Scanned<'_> {
    /// `words` gives the length of a page's body.
    pub(super) fn locate(&self, page: u32, words: impl Fn(u32) -> u32) -> Option<Located> {
        let mut mark = *self
            .marks
            .get(self.marks.partition_point(|mark| mark.page < page).max(1) - 1)?;
        loop {
            let posting =
                Posting::take(&mut mark.bytes, mark.page).filter(|posting| posting.page <= page)?;
            let (low, size) = posting.shape(words(posting.page));
            if posting.page == page {
                let start = mark.bit;
                let len = size.saturating_add(start % 8).div_ceil(8);
                let span = Span {
                    start: self.positions.wrapping_add(start / 8),
                    len,
                };
                return Some(Located {
                    span,
                    first_bit: start % 8,
                    low,
                    count: posting.positions,
                });
            }
            (mark.page, mark.bit) = (posting.page, mark.bit.wrapping_add(size));
        }
    }
}

impl Located {
    /// `bytes` start with those of the span, and go on for at least eight more.
    pub fn decode(&self, bytes: &[u8]) -> Vec<u32> {
        /// With up to 7 bits before them and 32 after, this many zeros fit in the 64 bits that are read.
        const ZEROS: u32 = 24;
        let count = self.count.min(self.span.len.saturating_mul(8)) as usize;
        let (mut positions, mut at, mut position) =
            (Vec::with_capacity(count), self.first_bit, 0u32);
        while positions.len() < count
            && let Some(window) = bytes.get(at as usize / 8..).and_then(<[u8]>::first_chunk)
        {
            let window = u64::from_le_bytes(*window) >> (at % 8);
            let zeros = window.trailing_zeros().min(ZEROS);
            (at, position) = (at + zeros, position.wrapping_add(zeros << self.low));
            if zeros < ZEROS {
                position =
                    position.wrapping_add((window >> (zeros + 1)) as u32 & ((1 << self.low) - 1));
                positions.push(position);
                at += self.low + 1;
            }
        }
        positions
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::tests::seeded;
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
            let (mut encoder, mut written) = (Encoder::default(), Vec::new());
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
