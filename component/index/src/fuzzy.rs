//! Finds the keys of a table that are a few typing slips from a word.

use crate::file::{self, Reader, Result};
use crate::table::{Entries, Table};
use serde::de::DeserializeOwned;

pub struct Near<T> {
    pub key: String,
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
    let (word, mut found) = (&word.as_bytes()[..word.len().min(100)], Vec::new());
    let Some(first) = word.first() else {
        return Ok(found);
    };
    let mut distance = Distance {
        word,
        key: Vec::new(),
        rows: (0..=word.len() as u8).collect(),
    };
    // If true, no key that starts with `distance.key` is near.
    let mut is_hopeless = false;
    for entry in Entries(&table.blocks_under(file, &[*first])?) {
        if is_hopeless && entry.shared >= distance.key.len() {
            continue;
        }
        distance.truncate(entry.shared);
        is_hopeless = entry
            .rest
            .iter()
            .any(|&letter| distance.push(letter) > limit || distance.key[0] != *first);
        let edits = distance.rows[distance.rows.len() - 1];
        if !is_hopeless && edits <= limit && !distance.key.is_empty() {
            let key = String::from_utf8_lossy(&distance.key).into_owned();
            found.push(Near {
                key,
                value: file::decode(entry.value)?,
                edits,
            });
        }
    }
    Ok(found)
}

struct Distance<'a> {
    word: &'a [u8],
    key: Vec<u8>,
    /// The edit-distance table: a row for the empty key, and one for each letter of `key`.
    rows: Vec<u8>,
}

impl Distance<'_> {
    fn truncate(&mut self, len: usize) {
        self.key.truncate(len);
        self.rows
            .truncate((self.key.len() + 1) * (self.word.len() + 1));
    }

    /// Adds a letter and its row, and returns the row's least distance.
    fn push(&mut self, letter: u8) -> u8 {
        let (width, row) = (self.word.len() + 1, self.rows.len());
        let above = row - width;
        let mut least = self.rows[above] + 1;
        self.rows.push(least);
        for (i, &wanted) in self.word.iter().enumerate() {
            let mut edits = (self.rows[above + i] + u8::from(wanted != letter))
                .min(self.rows[above + i + 1] + 1)
                .min(self.rows[row + i] + 1);
            if i > 0 && self.word[i - 1] == letter && self.key.last() == Some(&wanted) {
                edits = edits.min(self.rows[above - width + i - 1] + 1);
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
    use crate::table::tests::{seeded, stored};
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
