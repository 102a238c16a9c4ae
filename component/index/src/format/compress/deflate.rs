//! Compresses and inflates single records.

use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress, Status};

/// For a library's pages, which have a dictionary. An export of the ten .NET sets has 50 MiB to fit in.
const SMALLEST: u32 = 9;
/// For API entries and Learn's hits, which have none, and which a call waits for.
const QUICK: u32 = 3;
/// With no dictionary, a shorter record gains little.
const MIN_COMPRESSED: usize = 600;
/// No record is near this size, so a larger one is damage.
const MAX_RECORD: usize = 64 << 20;
/// How many times its compressed size to reserve for a record at first.
const EXPECTED_RATIO: usize = 5;
/// Extra room in a buffer, which matters for the shortest records.
const SLACK: usize = 64;

/// Compresses records one after another, with the same dictionary.
pub struct Compressor<'a> {
    dictionary: &'a [u8],
    state: Compress,
}

impl<'a> Compressor<'a> {
    /// The dictionary may be empty.
    pub fn new(dictionary: &'a [u8]) -> Self {
        let level = if dictionary.is_empty() {
            QUICK
        } else {
            SMALLEST
        };
        Self {
            dictionary,
            state: Compress::new(Compression::new(level), false),
        }
    }

    /// One record, as a raw deflate stream.
    pub fn deflate(&mut self, bytes: &[u8]) -> Vec<u8> {
        // Resetting the compressor would take longer than all else for a search hit.
        if self.dictionary.is_empty() && bytes.len() < MIN_COMPRESSED {
            return stored_block(bytes);
        }
        let worst_case = bytes.len() + bytes.len() / 8 + SLACK;
        let mut packed = Vec::with_capacity(worst_case);
        let state = &mut self.state;
        state.reset();
        let written = state
            .set_dictionary(self.dictionary)
            .and_then(|_| state.compress_vec(bytes, &mut packed, FlushCompress::Finish));
        assert!(
            matches!(written, Ok(Status::StreamEnd)),
            "the buffer holds deflate's worst case"
        );
        packed.shrink_to_fit();
        packed
    }
}

/// A deflate stream of one block that is not compressed (RFC 1951, section 3.2.4).
fn stored_block(bytes: &[u8]) -> Vec<u8> {
    const FINAL_AND_STORED: &[u8] = &[1];
    let len = (bytes.len() as u16).to_le_bytes();
    let complement = len.map(|byte| !byte);
    [FINAL_AND_STORED, &len[..], &complement[..], bytes].concat()
}

/// Inflates one record, no further than it is asked to.
pub(crate) struct Inflater {
    /// The dictionary, and then the record.
    input: Vec<u8>,
    record_start: usize,
    state: Decompress,
    output: Vec<u8>,
}

impl Inflater {
    pub fn new(input: Vec<u8>, record_start: usize) -> Option<Self> {
        let mut state = Decompress::new(false);
        state.set_dictionary(input.get(..record_start)?).ok()?;
        Some(Self {
            input,
            record_start,
            state,
            output: Vec::new(),
        })
    }

    /// At least the first `wanted` bytes, or all if there are fewer. `None` if the record is damaged.
    pub fn up_to(&mut self, wanted: usize) -> Option<&[u8]> {
        let output = &mut self.output;
        while output.len() < wanted {
            let consumed = self.record_start + self.state.total_in() as usize;
            let rest = self.input.get(consumed..)?;
            let missing = wanted - output.len();
            let likely_enough = output.len() + EXPECTED_RATIO * rest.len() + SLACK;
            output.reserve_exact(missing.min(likely_enough));

            let status = self
                .state
                .decompress_vec(rest, output, FlushDecompress::None);
            if status.ok()? == Status::StreamEnd {
                break;
            }
            let is_cut_short = output.len() < output.capacity();
            if is_cut_short || output.len() > MAX_RECORD {
                return None;
            }
        }
        Some(&self.output)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_inflate_to_what_was_compressed() {
        for (dictionary, repeats) in [("", 1), ("", 500), ("the queue", 1), ("the queue", 500)] {
            let record = "Drain the queue. ".repeat(repeats);
            let packed = Compressor::new(dictionary.as_bytes()).deflate(record.as_bytes());
            let input = [dictionary.as_bytes(), packed.as_slice()].concat();
            let mut inflater = Inflater::new(input, dictionary.len()).unwrap();
            assert_eq!(inflater.up_to(usize::MAX), Some(record.as_bytes()));
        }
    }

    #[test]
    fn a_record_that_is_cut_short_is_damaged() {
        let mut packed = stored_block(b"Drain the queue.");
        packed.pop();
        let mut inflater = Inflater::new(packed, 0).unwrap();
        assert_eq!(inflater.up_to(usize::MAX), None);
    }
}
