//! What some sets know of words: how common each is, and what a mistyped one meant.

use index::format::pages::{PageSet, Word};
use std::collections::BTreeMap;

/// A frequency is a count of pages in a corpus of this size, so that a threshold holds for any library.
pub const REFERENCE_PAGES: f32 = 16_000.0;
/// A rarer word may itself be a slip.
pub const TRUSTED_FREQUENCY: f32 = 3.0;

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
