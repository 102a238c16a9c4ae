//! The table of a set's words as written, and of its terms. One key can be both.
//!
//! ```text
//! only a word        Word
//! a term, rare       Word, pages, size of postings, the postings and positions
//! any other term     Word, pages, size of postings, where in the file those start
//! ```

use super::layout::Word;
use super::postings::{Encoder, Term};
use crate::format::file::{self, Result, Span, Writer};
use crate::format::table::Table;

/// A term on no more pages than this keeps its postings in the table.
const INLINE_PAGES: u32 = 1;

/// What a set has of one key.
pub(crate) struct VocabularyEntry {
    pub key: String,
    pub word: Word,
    /// Empty if the key is not a term.
    pub postings: Encoder,
}

pub(super) fn write(file: &mut Writer, mut entries: Vec<VocabularyEntry>) -> Table {
    // Sorted before any postings are written, so that the same pages give the same file.
    entries.sort_unstable_by(|a, b| a.key.cmp(&b.key));
    let mut encoded = Vec::with_capacity(entries.len());
    for entry in entries {
        let mut value = file::encode(&entry.word);
        if entry.postings.pages > 0 {
            write_term(file, entry.postings, &mut value);
        }
        encoded.push((entry.key, value));
    }
    Table::write(file, encoded)
}

fn write_term(file: &mut Writer, term: Encoder, value: &mut Vec<u8>) {
    value.extend(file::encode(&(term.pages, term.postings.len() as u32)));
    if term.pages > INLINE_PAGES {
        let start = file.bytes(&term.postings).start;
        file.bytes(&term.positions);
        value.extend(file::encode(&start));
    } else {
        value.extend(term.postings);
        value.extend(term.positions);
    }
}

/// `value_end` is where in the file the value ends.
pub(super) fn decode_term(value: &[u8], value_end: u32) -> Result<Term> {
    let (_, rest) = file::decode_start::<Word>(value)?;
    if rest.is_empty() {
        return Ok(Term::default());
    }
    let ((pages, len), rest) = file::decode_start::<(u32, u32)>(rest)?;
    let start = if pages > INLINE_PAGES {
        file::decode(rest)?
    } else {
        value_end.wrapping_sub(rest.len() as u32)
    };
    Ok(Term {
        pages,
        postings: Span { start, len },
    })
}
