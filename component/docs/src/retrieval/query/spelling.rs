//! Mends the words of a query that the sets being searched hardly have.
//!
//! ```text
//! timeuot               timeout                 one slip
//! dependencyinjection   dependency injection    run together
//! autenticacion         authentication          two slips, in a long word only
//! ```

use crate::sources::vocabulary::{REFERENCE_PAGES, TRUSTED_FREQUENCY, Vocabulary};
use index::dotnet::is_diagnostic_code;
use index::vectors;

/// Mending is the slow step, so a query of gibberish gets only this many tries.
const MAX_TRIES: usize = 6;
const MIN_LETTERS: usize = 4;
const MIN_LETTERS_FOR_TWO_SLIPS: usize = 8;
/// A Spanish word that the glossary lacks is often two letters from its English cognate.
const MIN_SPANISH_LETTERS_FOR_TWO_SLIPS: usize = 6;

const MIN_PIECE_LETTERS: usize = 2;
const MAX_PIECE_LETTERS: usize = 24;
/// Pieces that are shorter than this on average are mere scraps.
const MIN_MEAN_PIECE_LETTERS: f32 = 3.5;
const MIN_PIECE_FREQUENCY: f32 = 20.0;
/// Nearly any two letters are a word on a few pages.
const MIN_SHORTEST_PIECE_FREQUENCY: f32 = 300.0;
/// What each further piece of a run-together word costs, in log probability.
const SPLIT_COST: f32 = 3.0;

/// Corrects the words of one query.
pub struct Speller<'a> {
    vocabulary: &'a Vocabulary<'a>,
    /// The words of the team's own pages.
    team: &'a Vocabulary<'a>,
    is_spanish: bool,
    tries_left: usize,
}

/// What a word was probably meant to be.
pub struct Correction {
    /// One word, or those that were run together.
    pub words: Vec<String>,
    /// Some page has the word as it was typed, so it may have been meant after all.
    pub is_original_known: bool,
}

impl<'a> Speller<'a> {
    /// `words` are the whole query's, folded.
    pub fn new(
        words: &[String],
        is_spanish: bool,
        vocabulary: &'a Vocabulary<'a>,
        team: &'a Vocabulary<'a>,
    ) -> Self {
        // A build line is printed, not typed, so its odd words are names or another language.
        let is_printed = words.iter().any(|word| is_diagnostic_code(word));
        Self {
            vocabulary,
            team,
            is_spanish,
            tries_left: if is_printed { 0 } else { MAX_TRIES },
        }
    }

    /// Corrects a word, whose stem is `term`, if it looks like a slip.
    pub fn correct(&mut self, word: &str, term: &str) -> Option<Correction> {
        let is_plain = word.len() >= MIN_LETTERS && word.bytes().all(|b| b.is_ascii_lowercase());
        if self.tries_left == 0 || !is_plain {
            return None;
        }
        let is_english = !self.is_spanish && vectors::row(term).is_some();
        if is_english {
            return None;
        }
        let frequency = self.vocabulary.term_frequency(term);
        // Beside Microsoft's thousands of pages, every word of the team's own language is rare.
        if frequency >= TRUSTED_FREQUENCY || (!self.is_spanish && self.team.frequency(word) > 0.0) {
            return None;
        }
        self.tries_left -= 1;
        Some(Correction {
            words: self.mend(word)?,
            is_original_known: frequency > 0.0,
        })
    }

    fn mend(&self, word: &str) -> Option<Vec<String>> {
        let vocabulary = self.vocabulary;
        let one_slip = vocabulary.respell(word, 1);
        let mended = one_slip.or_else(|| split(word, |piece| vocabulary.frequency(piece)));
        let min_letters = if self.is_spanish {
            MIN_SPANISH_LETTERS_FOR_TWO_SLIPS
        } else {
            MIN_LETTERS_FOR_TWO_SLIPS
        };
        if mended.is_some() || word.len() < min_letters {
            return mended;
        }
        vocabulary.respell(word, 2)
    }
}

/// The best way found to split the start of a word.
#[derive(Clone, Copy, Default)]
struct Split {
    log_probability: f32,
    last_piece_start: usize,
}

/// The likeliest run of common words that an ASCII word is made of.
fn split(word: &str, frequency_of: impl Fn(&str) -> f32) -> Option<Vec<String>> {
    // For each length, the best split of that much of the word.
    let mut best = vec![Some(Split::default())];
    for end in 1..=word.len() {
        let ending_with = |start: usize| {
            let before = best[start]?;
            let piece = &word[start..end];
            if piece.len() < MIN_PIECE_LETTERS || piece.len() == word.len() {
                return None;
            }
            let frequency = frequency_of(piece);
            let log_share = (frequency / REFERENCE_PAGES).ln();
            is_common(piece, frequency).then_some(Split {
                log_probability: before.log_probability + log_share - SPLIT_COST,
                last_piece_start: start,
            })
        };
        let splits = (end.saturating_sub(MAX_PIECE_LETTERS)..end).filter_map(ending_with);
        let likeliest = splits.max_by(|a, b| a.log_probability.total_cmp(&b.log_probability));
        best.push(likeliest);
    }

    let mut pieces = Vec::new();
    let mut end = word.len();
    while end > 0 {
        let start = best[end]?.last_piece_start;
        pieces.push(word[start..end].to_owned());
        end = start;
    }
    pieces.reverse();
    let are_scraps = (word.len() as f32) < MIN_MEAN_PIECE_LETTERS * pieces.len() as f32;
    (!are_scraps).then_some(pieces)
}

fn is_common(piece: &str, frequency: f32) -> bool {
    if piece.len() == MIN_PIECE_LETTERS {
        frequency >= MIN_SHORTEST_PIECE_FREQUENCY
    } else {
        frequency >= MIN_PIECE_FREQUENCY
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_split_into_common_words_that_are_not_scraps() {
        let frequency = |piece: &str| match piece {
            "data" | "base" | "database" | "context" | "to" | "do" => 1000.0,
            "db" => 100.0,
            "rare" => 5.0,
            _ => 0.0,
        };
        let cases = [
            ("databasecontext", Some("database context")),
            ("database", Some("data base")),
            ("tocontext", Some("to context")),
            ("dbcontext", None),
            ("rarecontext", None),
            ("todo", None),
        ];
        for (word, expected) in cases {
            let pieces = split(word, frequency).map(|pieces| pieces.join(" "));
            assert_eq!(pieces.as_deref(), expected, "{word}");
        }
    }
}
