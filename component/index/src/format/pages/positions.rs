//! Where in a page's body a term is, as Rice-coded gaps.
//!
//! A gap is a zero for each step of its high part, a one, and its low bits.
//!
//! ```text
//! gap 9, with 2 low bits:   9 = 2 * 4 + 1   ->   0 0  1  1 0   (least significant bit first)
//! ```
//!
//! A posting's positions are padded to the most that they could take. Its count and its page's length
//! tell that size, so it is not stored.

use crate::format::file::Span;

/// The bytes that decoding reads at a time.
pub(super) const WINDOW_SIZE: usize = 8;
/// With up to 7 bits before them and 32 after, this many zeros fit in a window.
const MAX_ZEROS: u32 = 24;

/// How one posting's positions are coded.
#[derive(Clone, Copy, Default)]
pub(super) struct Coding {
    /// How many low bits each gap has.
    pub low_bits: u32,
    /// The bits of all the positions, with their padding.
    pub total_bits: u32,
}

impl Coding {
    /// For `count` positions in a body of this many words.
    #[inline(always)]
    pub fn new(count: u32, words: u32) -> Self {
        let Some(mean_gap) = words.checked_div(count) else {
            return Self::default();
        };
        let low_bits = (mean_gap | 1).ilog2();
        let fixed_bits = count.wrapping_mul(low_bits + 1);
        let most_zeros = words >> low_bits;
        Self {
            low_bits,
            total_bits: fixed_bits.wrapping_add(most_zeros),
        }
    }

    /// Writes gaps from bit `at` of `out`, which has room for them and is zero from there on.
    pub fn write(self, gaps: impl Iterator<Item = u32>, out: &mut [u8], mut at: u32) {
        let low_mask = (1u32 << self.low_bits) - 1;
        for gap in gaps {
            at += gap >> self.low_bits;
            let code = (u64::from(gap & low_mask) << 1) | 1;
            let shifted = (code << (at % 8)).to_le_bytes();
            for (byte, bits) in out[at as usize / 8..].iter_mut().zip(shifted) {
                *byte |= bits;
            }
            at += self.low_bits + 1;
        }
    }
}

/// Where one posting's positions are, and how to decode them.
pub(super) struct Located {
    pub span: Span,
    /// The bit of the span's first byte at which they start.
    pub first_bit: u32,
    pub low_bits: u32,
    pub count: u32,
}

impl Located {
    /// `bytes` start with those of the span, and go on for at least [`WINDOW_SIZE`] more.
    pub fn decode(&self, bytes: &[u8]) -> Vec<u32> {
        // A damaged count must not size the allocation.
        let count = self.count.min(self.span.len.saturating_mul(8)) as usize;
        let low_mask = (1u32 << self.low_bits) - 1;
        let mut positions = Vec::with_capacity(count);
        let mut at = self.first_bit;
        let mut position = 0u32;
        while positions.len() < count
            && let Some(window) = window_at(bytes, at)
        {
            let zeros = window.trailing_zeros().min(MAX_ZEROS);
            at += zeros;
            position = position.wrapping_add(zeros << self.low_bits);
            if zeros < MAX_ZEROS {
                let low_part = (window >> (zeros + 1)) as u32 & low_mask;
                position = position.wrapping_add(low_part);
                positions.push(position);
                at += self.low_bits + 1;
            }
        }
        positions
    }
}

/// The bits from bit `at` on.
#[inline(always)]
fn window_at(bytes: &[u8], at: u32) -> Option<u64> {
    let window = bytes.get(at as usize / 8..)?.first_chunk::<WINDOW_SIZE>()?;
    Some(u64::from_le_bytes(*window) >> (at % 8))
}
