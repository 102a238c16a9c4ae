//! What some sets know of words: how common each is, and what a mistyped one meant.

use index::format::pages::{PageSet, Word};
use index::text;
use std::collections::{BTreeMap, BTreeSet};

/// A frequency is a count of pages in a corpus of this size, so that a threshold holds for any library.
pub const REFERENCE_PAGES: f32 = 16_000.0;
/// A rarer word may itself be a slip.
pub const TRUSTED_FREQUENCY: f32 = 3.0;
/// Two forms of a word share at least this many first letters, and differ in at most this many last ones.
const MIN_STEM_LETTERS: usize = 5;
const MAX_ENDING_LETTERS: u8 = 2;

/// A damaged set counts as knowing nothing here; ranking is where its damage is reported.
pub struct Vocabulary<'a>(pub Vec<&'a PageSet>);

impl Vocabulary<'_> {
    /// Turns a count of pages in these sets into a frequency.
    fn scaled(&self, pages: u32) -> f32 {
        let all_pages: u32 = self.0.iter().map(|set| set.pages()).sum();
        pages as f32 * (REFERENCE_PAGES / all_pages.max(1) as f32)
    }

    /// For each word, its pages in all sets, and its breaks in the set where it is commonest.
    pub fn words(&self, words: &[impl AsRef<str>]) -> Vec<Word> {
        #[derive(Clone, Default)]
        struct Tally {
            word: Word,
            most_in_one_set: u32,
        }

        let mut tallies = vec![Tally::default(); words.len()];
        for in_set in self.0.iter().filter_map(|set| set.words(words).ok()) {
            for (tally, found) in tallies.iter_mut().zip(in_set) {
                let Some(found) = found else { continue };
                tally.word.pages += found.pages;
                if found.pages >= tally.most_in_one_set {
                    tally.word.breaks = found.breaks;
                    tally.most_in_one_set = found.pages;
                }
            }
        }
        tallies.into_iter().map(|tally| tally.word).collect()
    }

    /// How many pages of the reference corpus would have this word as it is written.
    pub fn frequency(&self, word: &str) -> f32 {
        self.scaled(self.words(&[word])[0].pages)
    }

    /// How many pages of the reference corpus would have a word with this stem.
    pub fn term_frequency(&self, term: &str) -> f32 {
        let counts = self.0.iter().filter_map(|set| set.pages_with(term).ok());
        self.scaled(counts.sum())
    }

    /// The terms of the words that differ from this one only in a short ending. That stands in for a stemmer where
    /// the language is unknown: `verbindung` and `verbindungen`, or `renuevo` and `renuevan`.
    pub fn inflections(&self, word: &str) -> BTreeSet<String> {
        let mut terms = BTreeSet::new();
        if word.len() < MIN_STEM_LETTERS || !word.bytes().all(|b| b.is_ascii_lowercase()) {
            return terms;
        }
        for set in &self.0 {
            let all_near = set.words_near(word, MAX_ENDING_LETTERS).unwrap_or_default();
            for near in all_near {
                let is_word = near.value.pages > 0;
                if is_word && differ_only_in_ending(word, &near.key) {
                    terms.insert(text::stem(&near.key));
                }
            }
        }
        terms
    }

    /// The commonest other word within `limit` slips, as a phrase of one word.
    pub fn respell(&self, word: &str, limit: u8) -> Option<Vec<String>> {
        let mut pages_by_word = BTreeMap::<String, u32>::new();
        for set in &self.0 {
            for near in set.words_near(word, limit).unwrap_or_default() {
                *pages_by_word.entry(near.key).or_default() += near.value.pages;
            }
        }
        let plausible = pages_by_word.into_iter().filter(|(near, pages)| {
            near != word
                && self.scaled(*pages) >= TRUSTED_FREQUENCY
                && near.bytes().all(|b| b.is_ascii_lowercase())
        });
        let (commonest, _) = plausible.max_by_key(|(_, pages)| *pages)?;
        Some(vec![commonest])
    }
}

fn differ_only_in_ending(one: &str, other: &str) -> bool {
    let pairs = one.bytes().zip(other.bytes());
    let shared = pairs.take_while(|(a, b)| a == b).count();
    let ending = one.len().max(other.len()) - shared;
    shared >= MIN_STEM_LETTERS && ending <= usize::from(MAX_ENDING_LETTERS)
}

#[cfg(test)]
mod tests {
    use super::differ_only_in_ending;

    #[test]
    fn an_inflection_has_a_long_stem_and_a_short_ending() {
        let cases = [
            ("verbindung", "verbindungen", true),
            ("renuevo", "renuevan", true),
            ("daten", "datei", false),
            ("verbindung", "verwindung", false),
        ];
        for (one, other, expected) in cases {
            assert_eq!(differ_only_in_ending(one, other), expected, "{other}");
        }
    }
}
