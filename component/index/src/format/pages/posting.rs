//! How often one page has one term.
//!
//! A posting is stored as the gap from the page before, and then the term's counts in one of two forms.
//!
//! ```text
//! short   1hlbbbbb                   h in the headings, l in the lead, bbbbb in the body, none elsewhere
//! long    00ffffff  counts  varint   a bit and a count for each field that has it; the body's count
//! ```
//!
//! Most postings take the short form.

use super::layout::Field;
use crate::format::varint;

const SHORT: u8 = 0x80;
const SHORT_HEADINGS_BIT: u8 = 6;
const SHORT_LEAD_BIT: u8 = 5;
const SHORT_BODY: u8 = 0x1f;
const LONG_FIELDS: u8 = 0x3f;

/// Where these fields' counts are in [`Posting::others`].
const HEADINGS_SHIFT: u32 = 8 * Field::Headings as u32;
const LEAD_SHIFT: u32 = 8 * Field::Lead as u32;
/// All that the short form can say of the fields other than the body.
const SHORT_OTHERS: u64 = (1 << HEADINGS_SHIFT) | (1 << LEAD_SHIFT);

/// A term's count in each field of one page.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Posting {
    /// The page's number.
    pub page: u32,
    /// A byte for each field but the body: the term's count there, up to 255.
    pub(super) others: u64,
    /// Its count in the body.
    pub(crate) positions: u32,
}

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
            if left == 0 {
                return None;
            }
            // The start of the lowest byte that is not zero.
            let shift = left.trailing_zeros() & !7;
            let count = (left >> shift) as u8;
            left &= !(0xff << shift);
            Some((shift as usize / 8, count))
        })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.others == 0 && self.positions == 0
    }

    /// Counts one more occurrence.
    #[inline]
    pub(crate) fn count(&mut self, field: Field) {
        if field == Field::Body {
            self.positions += 1;
            return;
        }
        let shift = 8 * field as u32;
        let has_room = (self.others >> shift) as u8 != u8::MAX;
        self.others += u64::from(has_room) << shift;
    }

    /// Appends the counts. The caller has written the gap from the page before.
    pub(crate) fn put_counts(&self, out: &mut Vec<u8>) {
        let is_short = self.others & !SHORT_OTHERS == 0 && self.positions <= u32::from(SHORT_BODY);
        if is_short {
            let headings = ((self.others >> HEADINGS_SHIFT) as u8) << SHORT_HEADINGS_BIT;
            let lead = ((self.others >> LEAD_SHIFT) as u8) << SHORT_LEAD_BIT;
            out.push(SHORT | headings | lead | self.body());
            return;
        }
        let mut fields = 0u8;
        for (field, _) in self.others() {
            fields |= 1 << field;
        }
        out.push(fields);
        out.extend(self.others().map(|(_, count)| count));
        varint::put(out, self.positions);
    }

    /// Reads the posting after that of page `before`.
    #[inline(always)]
    pub(crate) fn take(bytes: &mut &[u8], before: u32) -> Option<Self> {
        let page = before.wrapping_add(varint::take(bytes)?);
        let first = *bytes.split_off_first()?;
        // In the body alone, which is so common that a branch of its own lets the caller skip the other
        // fields.
        if first & !SHORT_BODY == SHORT {
            return Some(Self {
                page,
                others: 0,
                positions: u32::from(first & SHORT_BODY),
            });
        }
        if first & SHORT != 0 {
            let headings = u64::from((first >> SHORT_HEADINGS_BIT) & 1);
            let lead = u64::from((first >> SHORT_LEAD_BIT) & 1);
            return Some(Self {
                page,
                others: (headings << HEADINGS_SHIFT) | (lead << LEAD_SHIFT),
                positions: u32::from(first & SHORT_BODY),
            });
        }
        let mut others = 0;
        let mut fields_left = first & LONG_FIELDS;
        while fields_left != 0 {
            let count = *bytes.split_off_first()?;
            others |= u64::from(count) << (8 * fields_left.trailing_zeros());
            fields_left &= fields_left - 1;
        }
        Some(Self {
            page,
            others,
            positions: varint::take(bytes)?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_take_the_short_form_when_they_fit() {
        let cases = [
            (vec![Field::Body; 3], vec![0b1000_0011]),
            (vec![Field::Headings, Field::Body], vec![0b1100_0001]),
            (vec![Field::Lead, Field::Body], vec![0b1010_0001]),
            (vec![Field::Body; 32], vec![0, 32]),
            (vec![Field::Headings; 2], vec![0b1000, 2, 0]),
            (vec![Field::Title; 300], vec![1, 255, 0]),
        ];
        for (fields, expected) in cases {
            let mut posting = Posting::default();
            for field in fields {
                posting.count(field);
            }
            let mut bytes = Vec::new();
            posting.put_counts(&mut bytes);
            assert_eq!(bytes, expected);
        }
    }
}
