//! The entries of a block.
//!
//! An entry is three numbers (the bytes that its key shares with the one before, the length of the rest,
//! and the length of its value), the rest of the key, and the value.

use crate::format::varint;

/// The first two numbers of an entry share a byte. One this large follows on its own.
const ESCAPE: usize = 15;

pub(crate) struct Entry<'a> {
    /// How many bytes its key shares with the one before.
    pub shared: usize,
    /// The rest of its key.
    pub rest: &'a [u8],
    pub value: &'a [u8],
}

impl Entry<'_> {
    pub(super) fn write(&self, block: &mut Vec<u8>) {
        let high_half = self.shared.min(ESCAPE);
        let low_half = self.rest.len().min(ESCAPE);
        block.push(((high_half << 4) | low_half) as u8);
        for number in [self.shared, self.rest.len()] {
            if number >= ESCAPE {
                varint::put(block, number as u32);
            }
        }
        varint::put(block, self.value.len() as u32);
        block.extend_from_slice(self.rest);
        block.extend_from_slice(self.value);
    }
}

/// The entries of some whole blocks. It holds the bytes that have not been read.
pub(crate) struct Entries<'a>(pub &'a [u8]);

impl<'a> Iterator for Entries<'a> {
    type Item = Entry<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Entry<'a>> {
        let halves = usize::from(*self.0.split_off_first()?);
        let shared = self.unescape(halves >> 4)?;
        let rest_len = self.unescape(halves & 0xf)?;
        let value_len = varint::take(&mut self.0)? as usize;
        Some(Entry {
            shared,
            rest: self.0.split_off(..rest_len)?,
            value: self.0.split_off(..value_len)?,
        })
    }
}

/// The first entry whose key is not before the one sought.
pub(super) struct Found<'a> {
    pub value: &'a [u8],
    /// Whether its key is the one sought.
    pub is_exact: bool,
}

impl<'a> Entries<'a> {
    #[inline(always)]
    fn unescape(&mut self, half: usize) -> Option<usize> {
        if half < ESCAPE {
            return Some(half);
        }
        Some(varint::take(&mut self.0)? as usize)
    }

    /// Moves past the first entry whose key is not before `key`. No key is put together on the way.
    pub(super) fn seek(&mut self, key: &[u8]) -> Option<Found<'a>> {
        // The bytes of `key` that the entry before has.
        let mut matched = 0;
        for entry in self {
            let value = entry.value;
            if entry.shared < matched {
                return Some(Found {
                    value,
                    is_exact: false,
                });
            }
            if entry.shared == matched {
                let more = common_prefix_len(entry.rest, &key[matched..]);
                matched += more;
                if entry.rest.get(more) >= key.get(matched) {
                    let is_exact = more == entry.rest.len();
                    return Some(Found { value, is_exact });
                }
            }
        }
        None
    }
}

#[inline(always)]
pub(super) fn common_prefix_len(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}
