//! What the sets being searched know of words: how common each is, and what a mistyped one meant.

use index::pages::{PageSet, Word};
use std::collections::BTreeMap;

/// Thresholds are page counts in a corpus of this size, and scale with the real one.
const REFERENCE_PAGES: f32 = 16_000.0;
/// What each further piece of a run-together word costs, in log probability.
const SPLIT_COST: f32 = 3.0;

/// A damaged set counts as knowing nothing here; ranking is where its damage is reported.
pub struct Vocabulary<'a>(pub Vec<&'a PageSet>);

impl Vocabulary<'_> {
    fn scale(&self) -> f32 {
        REFERENCE_PAGES / self.0.iter().map(|set| set.pages()).sum::<u32>().max(1) as f32
    }

    /// For each word, its pages in all sets, and its breaks in the set where it is commonest.
    pub fn words(&self, words: &[impl AsRef<str>]) -> Vec<Word> {
        let mut all = vec![(Word::default(), 0); words.len()];
        for found in self.0.iter().filter_map(|set| set.words(words).ok()) {
            for ((all, most), word) in all
                .iter_mut()
                .zip(found)
                .filter_map(|(all, word)| Some((all, word?)))
            {
                all.pages += word.pages;
                if word.pages >= *most {
                    (all.breaks, *most) = (word.breaks, word.pages);
                }
            }
        }
        all.into_iter().map(|(word, _)| word).collect()
    }

    /// How many pages of the reference corpus would have this word.
    pub fn frequency(&self, word: &str) -> f32 {
        self.words(&[word])[0].pages as f32 * self.scale()
    }

    pub fn term_frequency(&self, term: &str) -> f32 {
        self.0
            .iter()
            .filter_map(|set| set.pages_with(term).ok())
            .sum::<u32>() as f32
            * self.scale()
    }

    /// The commonest word within `limit` slips.
    pub fn respell(&self, word: &str, limit: u8) -> Option<Vec<String>> {
        let mut pages = BTreeMap::<String, u32>::new();
        for near in self
            .0
            .iter()
            .filter_map(|set| set.words_near(word, limit).ok())
            .flatten()
        {
            *pages.entry(near.key).or_default() += near.value.pages;
        }
        let plausible = pages.into_iter().filter(|(near, pages)| {
            near != word
                && *pages as f32 * self.scale() >= 3.0
                && near.bytes().all(|b| b.is_ascii_lowercase())
        });
        plausible
            .max_by_key(|(_, pages)| *pages)
            .map(|(near, _)| vec![near])
    }

    /// The likeliest run of common words that an ASCII word is made of, unless they are mere scraps.
    pub fn split(&self, word: &str) -> Option<Vec<String>> {
        // For each length: the best score of that much of the word, and where its last piece starts.
        let mut best = vec![Some((0.0, 0))];
        for end in 1..=word.len() {
            let ways = (end.saturating_sub(24)..end - 1)
                .filter(|start| end - start < word.len())
                .filter_map(|start| {
                    let (before, frequency) = (best[start]?.0, self.frequency(&word[start..end]));
                    let is_common = frequency >= if end - start > 2 { 20.0 } else { 300.0 };
                    is_common.then(|| {
                        (
                            before + (frequency / REFERENCE_PAGES).ln() - SPLIT_COST,
                            start,
                        )
                    })
                });
            best.push(ways.max_by(|a: &(f32, usize), b| a.0.total_cmp(&b.0)));
        }
        let (mut pieces, mut end) = (Vec::new(), word.len());
        while end > 0 {
            let start = best[end]?.1;
            pieces.insert(0, word[start..end].to_owned());
            end = start;
        }
        (7 * pieces.len() <= 2 * word.len()).then_some(pieces)
    }
}
