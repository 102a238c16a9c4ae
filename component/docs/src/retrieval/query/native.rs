//! Reads a query as it was typed, for pages that are in its own language. Nothing is translated or respelt.
//!
//! ```text
//! typed   Wie erneuere ich Zertifikate?
//! terms   wie (0.25), erneuer or erneuert, ich (0.25), zertifik or zertifikaten
//! ```

use super::terms::{Query, Term};
use super::{WORD_WEIGHT, diagnostic_codes, spanish};
use crate::lexicon;
use crate::sources::vocabulary::{TRUSTED_FREQUENCY, Vocabulary};
use crate::text::filler::is_filler;
use index::{text, vectors};
use std::slice;

/// A Chinese word has about two terms for each of its characters.
const MAX_TERMS: usize = 96;
/// With these, a Chinese word of two characters counts about as much as an English word.
const TELLING_GRAM_WEIGHT: f32 = 0.6;
const OTHER_GRAM_WEIGHT: f32 = 0.15;
/// In every language, most of the words that are this short are articles, pronouns and prepositions.
const SHORT_WORD_LETTERS: usize = 3;
const SHORT_WORD_WEIGHT: f32 = 0.25;
/// Looking for inflections is the slow step, so only this many words get it.
const MAX_INFLECTED_WORDS: usize = 12;

/// Whether a folded word is English, a number, or one of the commoner names of .NET.
pub fn is_english(word: &str) -> bool {
    let is_number = !word.contains(char::is_alphabetic);
    is_number || is_filler(word) || vectors::row(&text::stem(word)).is_some()
}

/// The language that a query seems to be in.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Tongue {
    /// Most of its words are English, or are on Microsoft's pages.
    English,
    /// It can be translated, and so has two readings.
    Spanish,
    /// Another language, or just names that only the team uses.
    Other,
}

impl Tongue {
    /// `microsoft` has the words of Microsoft's pages and of the guide.
    pub fn of(typed: &str, microsoft: &Vocabulary) -> Self {
        let words: Vec<_> = text::tokens(typed)
            .take(MAX_TERMS)
            .map(text::fold)
            .collect();
        if spanish::is_spanish(&words, microsoft) {
            return Self::Spanish;
        }
        let is_foreign = |word: &&String| {
            !is_english(word) && microsoft.term_frequency(&text::stem(word)) < TRUSTED_FREQUENCY
        };
        // Folding has taken the accents off, so what is left outside ASCII is nearly always another script.
        let has_other_script = words.iter().any(|word| !word.is_ascii());
        if has_other_script || 2 * words.iter().filter(is_foreign).count() >= words.len() {
            Self::Other
        } else {
            Self::English
        }
    }
}

/// `own` has the words of the pages that will be searched.
pub fn understand(typed: &str, tongue: Tongue, own: &Vocabulary) -> Query {
    let mut query = Query::default();
    for (place, run) in text::runs(typed).enumerate() {
        let word = text::fold(run);
        if is_filler(&word) || (tongue == Tongue::Spanish && is_spanish_function_word(&word)) {
            continue;
        }
        for mut term in terms_of_run(run) {
            if place < MAX_INFLECTED_WORDS {
                let inflections = own.inflections(&word).into_iter();
                term.alternatives
                    .extend(inflections.filter(|other| *other != term.text));
            }
            if query.terms.len() < MAX_TERMS && !query.has_term(&term.text) {
                query.terms.push(term);
            }
        }
        query.words.push(word);
    }
    query.codes = diagnostic_codes(&query.terms);
    query
}

fn is_spanish_function_word(word: &String) -> bool {
    lexicon::spanish(slice::from_ref(word)).is_some_and(|translations| translations.is_empty())
}

/// The terms of a word of any language, or of a run of text that has no spaces.
pub fn terms_of_run(run: &str) -> Vec<Term> {
    let word = text::fold(run);
    let term = |stem: String, weight: f32| {
        // Sets that 0.1.0 indexed have each word of another script whole, and unstemmed.
        let is_needed = !word.is_ascii() && word != stem;
        Term {
            alternatives: Vec::from_iter(is_needed.then(|| word.clone())),
            text: stem,
            weight,
        }
    };
    if !run.starts_with(text::is_unspaced) {
        let is_short = word.chars().count() <= SHORT_WORD_LETTERS;
        let weight = if is_short {
            SHORT_WORD_WEIGHT
        } else {
            WORD_WEIGHT
        };
        return vec![term(text::stem(&word), weight)];
    }
    let of_gram = |gram: text::Gram| {
        let weight = if gram.is_telling {
            TELLING_GRAM_WEIGHT
        } else {
            OTHER_GRAM_WEIGHT
        };
        term(text::fold(gram.text), weight)
    };
    text::grams(run).into_iter().map(of_gram).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_or_two_leave_a_query_english() {
        let cases = [
            ("how to deploy zorblax", Tongue::English),
            ("sort a list", Tongue::English),
            ("¿Cómo leer un archivo?", Tongue::Spanish),
            ("Zertifikat erneuern", Tongue::Other),
            ("configure the HttpClient timeout 超时", Tongue::Other),
        ];
        for (typed, tongue) in cases {
            assert_eq!(
                Tongue::of(typed, &Vocabulary(Vec::new())),
                tongue,
                "{typed}"
            );
        }
    }

    #[test]
    fn nothing_is_translated_and_spanish_loses_its_function_words() {
        let query = understand(
            "¿Cómo leer el json?",
            Tongue::Spanish,
            &Vocabulary(Vec::new()),
        );
        assert_eq!(query.words, ["leer", "json"]);
        assert_eq!(query.note(), None);
    }

    #[test]
    fn a_word_is_also_looked_for_as_the_first_release_indexed_it() {
        for run in ["сертификаты", "连接池"] {
            for term in terms_of_run(run) {
                assert_eq!(term.alternatives, [run]);
            }
        }
        assert!(terms_of_run("certificates")[0].alternatives.is_empty());
    }
}
