//! Says which block of a table a key belongs in.
//!
//! A directory has a row for each block and one for the end, and then the bounds. A row says where the
//! block starts in the file, and where its bound starts among the bounds. A bound is the shortest key
//! that sorts after every earlier block's.

use super::block::common_prefix_len;
use crate::format::file::{Error, Result, Span, u32_at};

const ROW_SIZE: usize = 8;
const BLOCK_START_AT: usize = 0;
const BOUND_START_AT: usize = 4;

#[derive(Default)]
pub(super) struct DirectoryWriter {
    rows: Vec<u8>,
    bounds: Vec<u8>,
}

impl DirectoryWriter {
    pub fn blocks(&self) -> u32 {
        (self.rows.len() / ROW_SIZE) as u32
    }

    pub fn add_block(&mut self, start: u32, bound: &[u8]) {
        self.rows.extend(start.to_le_bytes());
        self.rows.extend((self.bounds.len() as u32).to_le_bytes());
        self.bounds.extend_from_slice(bound);
    }

    /// `end` is where the last block ends.
    pub fn finish(mut self, end: u32) -> Vec<u8> {
        self.add_block(end, &[]);
        self.rows.append(&mut self.bounds);
        self.rows
    }
}

pub(super) struct Directory<'a> {
    rows: &'a [[u8; ROW_SIZE]],
    bounds: &'a [u8],
}

impl<'a> Directory<'a> {
    pub fn new(bytes: &'a [u8], blocks: u32) -> Result<Self> {
        let rows_size = (blocks as usize).saturating_add(1).saturating_mul(ROW_SIZE);
        let (rows, bounds) = bytes.split_at_checked(rows_size).ok_or(Error::Damaged)?;
        Ok(Self {
            rows: rows.as_chunks().0,
            bounds,
        })
    }

    /// The block that `key` belongs in.
    pub fn block_of(&self, key: &[u8]) -> usize {
        let mut low = 0;
        let mut high = self.rows.len() - 1;
        while high - low > 1 {
            let middle = (low + high) / 2;
            let bound = self.bound(middle);
            let same = common_prefix_len(bound, key);
            if bound.get(same) <= key.get(same) {
                low = middle;
            } else {
                high = middle;
            }
        }
        low
    }

    #[inline(always)]
    fn bound(&self, block: usize) -> &[u8] {
        let start = u32_at(&self.rows[block], BOUND_START_AT) as usize;
        let end = u32_at(&self.rows[block + 1], BOUND_START_AT) as usize;
        self.bounds.get(start..end).unwrap_or_default()
    }

    /// Where the blocks from `first` to `last` are, as far as they exist.
    pub fn span(&self, first: usize, last: usize) -> Span {
        let start = self.start_of(first);
        let end = self.start_of(last + 1);
        Span {
            start,
            len: end.saturating_sub(start),
        }
    }

    fn start_of(&self, block: usize) -> u32 {
        let row = block.min(self.rows.len() - 1);
        u32_at(&self.rows[row], BLOCK_START_AT)
    }
}
