//! Finds the keys of a table that are a few typing slips from a word.
//!
//! Keys are sorted, so neighbours share the first rows of their edit-distance tables. Once a prefix is
//! too far from the word, every key that starts with it is skipped.
//!
//! ```text
//! word "strng", limit 1:   "stack"   too far at "stac"
//!                          "stacks"  skipped
//!                          "string"  1 edit; the rows for "st" are reused
//! ```

use super::file::{self, Reader, Result};
use super::table::{Entries, Table};
use serde::de::DeserializeOwned;

/// A longer word is cut, so that distances fit in a byte.
const MAX_WORD: usize = 100;

/// An entry whose key is near a word.
pub struct Near<T> {
    /// The entry's key.
    pub key: String,
    /// The entry's value.
    pub value: T,
    /// Letters added, dropped, changed or swapped.
    pub edits: u8,
}

/// The slips to forgive in a word of this length.
pub fn allowance(word: &str) -> u8 {
    match word.len() {
        0..=3 => 0,
        4..=7 => 1,
        _ => 2,
    }
}

/// Keys within `limit` edits of `word` that share its first letter, which is rarely the one mistyped.
pub(crate) fn near<T: DeserializeOwned>(
    table: &Table,
    file: &Reader,
    word: &str,
    limit: u8,
) -> Result<Vec<Near<T>>> {
    let word = &word.as_bytes()[..word.len().min(MAX_WORD)];
    let mut found = Vec::new();
    let Some(&first) = word.first() else {
        return Ok(found);
    };
    let blocks = table.blocks_under(file, &[first])?;
    let mut distance = Distance::new(word);
    // If true, no key that starts with `distance.key` is near.
    let mut is_hopeless = false;
    for entry in Entries(&blocks) {
        if is_hopeless && entry.shared >= distance.key.len() {
            continue;
        }
        distance.truncate(entry.shared);
        is_hopeless = false;
        for &letter in entry.rest {
            let least_edits = distance.push(letter);
            if least_edits > limit || distance.key[0] != first {
                is_hopeless = true;
                break;
            }
        }
        let edits = distance.edits();
        if !is_hopeless && edits <= limit && !distance.key.is_empty() {
            found.push(Near {
                key: String::from_utf8_lossy(&distance.key).into_owned(),
                value: file::decode(entry.value)?,
                edits,
            });
        }
    }
    Ok(found)
}

/// The optimal string alignment distance from a word to a key that grows and shrinks at its end.
struct Distance<'a> {
    word: &'a [u8],
    key: Vec<u8>,
    /// The edit-distance table: a row for the empty key, and one for each letter of `key`.
    rows: Vec<u8>,
}

impl<'a> Distance<'a> {
    fn new(word: &'a [u8]) -> Self {
        Self {
            word,
            key: Vec::new(),
            rows: (0..=word.len() as u8).collect(),
        }
    }

    fn row_width(&self) -> usize {
        self.word.len() + 1
    }

    fn edits(&self) -> u8 {
        self.rows[self.rows.len() - 1]
    }

    fn truncate(&mut self, len: usize) {
        self.key.truncate(len);
        let cells = (self.key.len() + 1) * self.row_width();
        self.rows.truncate(cells);
    }

    /// Adds a letter and its row, and returns the row's least distance.
    fn push(&mut self, letter: u8) -> u8 {
        let width = self.row_width();
        let row = self.rows.len();
        let above = row - width;
        let mut least = self.rows[above] + 1;
        self.rows.push(least);
        for (i, &wanted) in self.word.iter().enumerate() {
            let changed = self.rows[above + i] + u8::from(wanted != letter);
            let added = self.rows[above + i + 1] + 1;
            let dropped = self.rows[row + i] + 1;
            let mut edits = changed.min(added).min(dropped);
            if i > 0 && self.word[i - 1] == letter && self.key.last() == Some(&wanted) {
                let swapped = self.rows[above - width + i - 1] + 1;
                edits = edits.min(swapped);
            }
            least = least.min(edits);
            self.rows.push(edits);
        }
        self.key.push(letter);
        least
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::table::tests::{seeded, stored};
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_keys_found_are_those_that_comparing_each_would_find(
            keys in prop::collection::btree_set("[abc]{0,7}", 0..600),
            word in "[abc]{1,7}",
            limit in 0..3u8,
        ) {
            let (file, table) = stored(keys.iter().map(|key| (key.clone(), 0)));
            let found = near::<u32>(&table, &file, &word, limit)?.into_iter().map(|near| (near.key, near.edits));
            let compared = keys.iter().map(|key| (key.clone(), strsim::osa_distance(key, &word) as u8));
            let expected = compared.filter(|(key, edits)| *edits <= limit && key.starts_with(&word[..1]));
            prop_assert_eq!(found.collect::<Vec<_>>(), expected.collect::<Vec<_>>());
        }
    }
}
