//! Deflate with a preset dictionary. Pages are short and alike, so a dictionary saves a fifth.

use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress, Status};

/// All that deflate can refer back to.
const DICTIONARY: usize = 32 << 10;
const SEGMENT: usize = 128;
const GRAM: usize = 6;
/// With no dictionary, a shorter record gains little.
const SMALL: usize = 600;
/// No record is near this size, so a larger one is damage.
const MAX_RECORD: usize = 64 << 20;

/// Compresses records one after another, with the same dictionary.
pub struct Compressor<'a> {
    dictionary: &'a [u8],
    state: Compress,
}

impl<'a> Compressor<'a> {
    pub fn new(dictionary: &'a [u8]) -> Self {
        Self {
            dictionary,
            state: Compress::new(Compression::new(7), false),
        }
    }

    pub fn deflate(&mut self, bytes: &[u8]) -> Vec<u8> {
        // One stored block. Resetting the compressor would take longer than all else for a search hit.
        if self.dictionary.is_empty() && bytes.len() < SMALL {
            let len = bytes.len() as u16;
            return [&[1][..], &len.to_le_bytes(), &(!len).to_le_bytes(), bytes].concat();
        }
        let mut packed = Vec::with_capacity(bytes.len() + bytes.len() / 8 + 64);
        self.state.reset();
        let written = self.state.set_dictionary(self.dictionary).and_then(|_| {
            self.state
                .compress_vec(bytes, &mut packed, FlushCompress::Finish)
        });
        assert!(
            matches!(written, Ok(Status::StreamEnd)),
            "the buffer holds deflate's worst case"
        );
        packed.shrink_to_fit();
        packed
    }
}

/// Inflates one record, no further than it is asked to.
pub(crate) struct Inflater {
    /// The dictionary, and from `start` the record.
    input: Vec<u8>,
    start: usize,
    state: Decompress,
    bytes: Vec<u8>,
}

impl Inflater {
    pub fn new(input: Vec<u8>, start: usize) -> Option<Self> {
        let mut state = Decompress::new(false);
        state.set_dictionary(input.get(..start)?).ok()?;
        Some(Self {
            input,
            start,
            state,
            bytes: Vec::new(),
        })
    }

    /// At least the first `wanted` bytes, or all if there are fewer. `None` if the record is damaged.
    pub fn up_to(&mut self, wanted: usize) -> Option<&[u8]> {
        while self.bytes.len() < wanted {
            let rest = self
                .input
                .get(self.start + self.state.total_in() as usize..)?;
            self.bytes.reserve_exact(
                (wanted - self.bytes.len()).min(self.bytes.len() + 5 * rest.len() + 64),
            );
            if self
                .state
                .decompress_vec(rest, &mut self.bytes, FlushDecompress::None)
                .ok()?
                == Status::StreamEnd
            {
                break;
            } else if self.bytes.len() < self.bytes.capacity() || self.bytes.len() > MAX_RECORD {
                return None;
            }
        }
        Some(&self.bytes)
    }
}

/// A dictionary for texts like these: from each stretch of them, the segment whose runs of bytes are in
/// most texts and not yet covered.
pub fn dictionary(texts: &[&[u8]]) -> Vec<u8> {
    let slot = |gram: &[u8; GRAM]| {
        let packed = gram
            .iter()
            .fold(0, |packed, &byte| packed << 8 | u64::from(byte));
        (packed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 44) as u32
    };
    let sample = texts.concat();
    let slots: Vec<_> = sample.array_windows().map(slot).collect();
    // For each slot: the texts that have it, and the last text or segment that counted it.
    let mut table = vec![(0u32, 0u32); 1 << 20];
    let (mut visits, mut rest) = (1.., slots.iter());
    for (text, visit) in texts.iter().zip(&mut visits) {
        for &slot in rest.by_ref().take(text.len()) {
            let (count, seen) = &mut table[slot as usize];
            *count += u32::from(std::mem::replace(seen, visit) != visit);
        }
    }
    let (stretch, mut segments) = (
        (slots.len() / (DICTIONARY / SEGMENT)).max(16 * SEGMENT),
        Vec::new(),
    );
    let grams = |start: usize| {
        slots[start..start + SEGMENT - GRAM]
            .iter()
            .map(|&slot| slot as usize)
    };
    for first in (0..slots.len() / stretch)
        .map(|number| number * stretch)
        .take(DICTIONARY / SEGMENT)
    {
        let worth = |(start, visit)| {
            let unseen = |slot: usize| {
                table[slot].0 * u32::from(std::mem::replace(&mut table[slot].1, visit) != visit)
            };
            (grams(start).map(unseen).sum::<u32>(), start)
        };
        let best = (first..first + stretch - SEGMENT)
            .step_by(SEGMENT / 4)
            .zip(&mut visits)
            .map(worth)
            .max();
        best.iter()
            .flat_map(|&(_, start)| grams(start))
            .for_each(|slot| table[slot].0 = 0);
        segments.extend(best);
    }
    // The best go last, where they are nearest to the text and so cheapest to refer to.
    segments.sort_unstable();
    segments
        .iter()
        .flat_map(|&(_, start)| &sample[start..start + SEGMENT])
        .copied()
        .collect()
}
