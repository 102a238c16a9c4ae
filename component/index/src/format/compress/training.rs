//! Chooses a compression dictionary from sample texts.
//!
//! The samples are joined and cut into stretches. Each stretch gives the dictionary one segment: the one
//! whose grams (short runs of bytes) are in most texts, and in no segment chosen before.
//!
//! ```text
//! samples      |-- stretch --|-- stretch --|-- stretch --|
//! best of each    [a]               [b]      [c]
//! dictionary   [c][a][b]     from the least worth to the most
//! ```

/// All that deflate can refer back to.
const DICTIONARY_SIZE: usize = 32 << 10;
const SEGMENT_SIZE: usize = 128;
const MAX_SEGMENTS: usize = DICTIONARY_SIZE / SEGMENT_SIZE;
/// How far apart the segments start that are tried.
const SEGMENT_STEP: usize = SEGMENT_SIZE / 4;
const MIN_STRETCH: usize = 16 * SEGMENT_SIZE;
const GRAM_SIZE: usize = 6;
/// Grams are counted by a hash of this many bits.
const HASH_BITS: u32 = 20;

/// Segments are ordered by worth first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Segment {
    worth: u32,
    start: usize,
}

/// A dictionary for texts like these.
pub fn dictionary(texts: &[&[u8]]) -> Vec<u8> {
    let sample = texts.concat();
    let grams: Vec<u32> = sample.array_windows::<GRAM_SIZE>().map(hash).collect();
    let grams_of_segment = |start: usize| &grams[start..start + SEGMENT_SIZE - GRAM_SIZE];

    let mut frequencies = Frequencies::default();
    let mut uncounted = grams.as_slice();
    for text in texts {
        let (own, rest) = uncounted.split_at(text.len().min(uncounted.len()));
        frequencies.count_text(own);
        uncounted = rest;
    }

    let stretch_size = (grams.len() / MAX_SEGMENTS).max(MIN_STRETCH);
    let stretches = (grams.len() / stretch_size).min(MAX_SEGMENTS);
    let mut segments = Vec::new();
    for stretch in 0..stretches {
        let first = stretch * stretch_size;
        let starts = (first..first + stretch_size - SEGMENT_SIZE).step_by(SEGMENT_STEP);
        let candidates = starts.map(|start| Segment {
            worth: frequencies.worth(grams_of_segment(start)),
            start,
        });
        if let Some(best) = candidates.max() {
            frequencies.cover(grams_of_segment(best.start));
            segments.push(best);
        }
    }

    // The best go last, where they are nearest to the text and so cheapest to refer to.
    segments.sort_unstable();
    let mut dictionary = Vec::with_capacity(segments.len() * SEGMENT_SIZE);
    for segment in segments {
        dictionary.extend_from_slice(&sample[segment.start..segment.start + SEGMENT_SIZE]);
    }
    dictionary
}

/// Fibonacci hashing: the top bits of a product with 2^64 over the golden ratio.
fn hash(gram: &[u8; GRAM_SIZE]) -> u32 {
    const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
    let mut packed = 0u64;
    for &byte in gram {
        packed = (packed << 8) | u64::from(byte);
    }
    (packed.wrapping_mul(MULTIPLIER) >> (u64::BITS - HASH_BITS)) as u32
}

#[derive(Clone, Copy, Default)]
struct Frequency {
    texts: u32,
    last_pass: u32,
}

impl Frequency {
    /// Whether this is the first time that the pass meets the gram.
    fn visit(&mut self, pass: u32) -> bool {
        std::mem::replace(&mut self.last_pass, pass) != pass
    }
}

/// How many texts have each gram.
struct Frequencies {
    by_hash: Vec<Frequency>,
    /// Numbers the passes over a text or segment, so that each counts a gram once.
    pass: u32,
}

impl Default for Frequencies {
    fn default() -> Self {
        Self {
            by_hash: vec![Frequency::default(); 1 << HASH_BITS],
            pass: 0,
        }
    }
}

impl Frequencies {
    fn count_text(&mut self, grams: &[u32]) {
        self.pass += 1;
        for &gram in grams {
            let frequency = &mut self.by_hash[gram as usize];
            let is_new = frequency.visit(self.pass);
            frequency.texts += u32::from(is_new);
        }
    }

    /// The sum of the frequencies of a segment's distinct grams.
    fn worth(&mut self, grams: &[u32]) -> u32 {
        self.pass += 1;
        let mut worth = 0;
        for &gram in grams {
            let frequency = &mut self.by_hash[gram as usize];
            let is_new = frequency.visit(self.pass);
            worth += frequency.texts * u32::from(is_new);
        }
        worth
    }

    /// Grams that the dictionary already has are worth nothing to a later segment.
    fn cover(&mut self, grams: &[u32]) {
        for &gram in grams {
            self.by_hash[gram as usize].texts = 0;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_whole_stretch_gives_one_segment() {
        for (sample_size, segments) in [(0, 0), (MIN_STRETCH, 0), (3 * MIN_STRETCH + 10, 3)] {
            let sample = vec![b'a'; sample_size];
            let chosen = dictionary(&[sample.as_slice()]);
            assert_eq!(chosen.len(), segments * SEGMENT_SIZE);
        }
    }
}
