//! Understands a query: translates it, mends its spelling, and finds what the documentation calls
//! the things that it describes. The library, the guide and Learn are all searched with the result.
//!
//! ```text
//! typed   How to configure HttpClient timeuot
//! words   how to configure httpclient timeout
//! terms   configur, httpclient, http (0.4), client (0.4), timeout
//! ```

pub mod intent;
pub mod language;
pub mod native;
pub mod paste;
pub mod phrases;
mod spanish;
mod spelling;
mod terms;
pub mod upgrade;

pub use terms::{Query, Related, Term};

use crate::lexicon;
use crate::sources::vocabulary::Vocabulary;
use crate::text::filler::{is_filler, terms_of};
use index::dotnet::is_diagnostic_code;
use index::text;
use spelling::Speller;

const MAX_WORDS: usize = 48;
/// The most terms in a key of the thesaurus.
const MAX_RELATED_TERMS: usize = 4;
const WORD_WEIGHT: f32 = 1.0;
/// The weight of a camel-case part, beside its whole word.
const PART_WEIGHT: f32 = 0.4;
/// Before one of these, a stop word is the subject: "is operator".
const SYNTAX_NOUNS: [&str; 7] = [
    "operator",
    "keyword",
    "statement",
    "loop",
    "modifier",
    "clause",
    "expression",
];

/// Whether a text has more words than [`understand`] reads.
pub fn has_unread_words(typed: &str) -> bool {
    text::words(typed).count() > MAX_WORDS
}

/// Reads a query with the help of what the sets being searched know of words. `team` has the words of the
/// private ones among them.
pub fn understand(typed: &str, vocabulary: &Vocabulary, team: &Vocabulary) -> Query {
    let words = text::words(typed);
    let words: Vec<_> = words.take(MAX_WORDS).map(text::fold).collect();
    let was_spanish = spanish::is_spanish(&words, vocabulary);

    let mut builder = Builder {
        vocabulary,
        speller: Speller::new(&words, was_spanish, vocabulary, team),
        query: Query {
            was_spanish,
            quotes_a_type: quotes_a_type(typed),
            ..Query::default()
        },
    };
    builder.add_typed_words(&words);

    let mut query = builder.query;
    query.codes = diagnostic_codes(&query.terms);
    query.related = related(&query.words);
    query
}

/// A query whose terms and words are being added.
struct Builder<'a> {
    vocabulary: &'a Vocabulary<'a>,
    speller: Speller<'a>,
    query: Query,
}

impl Builder<'_> {
    fn add_typed_words(&mut self, words: &[String]) {
        let is_all_filler = words.iter().all(|word| is_filler(word));
        // The documentation says where a word's camel-case parts are, so a query's own case is irrelevant.
        let known = self.vocabulary.words(words);
        let mut at = 0;
        while let Some(word) = words.get(at) {
            if self.query.was_spanish
                && let Some(phrase) = spanish::first_phrase(&words[at..], self.vocabulary)
            {
                self.add_translation(&phrase.translations);
                at += phrase.len;
                continue;
            }
            let is_subject =
                !is_filler(word) || is_all_filler || names_syntax(word, words.get(at + 1));
            if is_subject {
                self.add_typed_word(word, known[at].breaks);
            } else {
                self.query.words.push(word.clone());
            }
            at += 1;
        }
    }

    /// Adds a word that may be misspelt.
    fn add_typed_word(&mut self, word: &str, breaks: u64) {
        if !word.is_ascii() {
            self.add_word_of_other_script(word);
            return;
        }
        let term = text::stem(word);
        let parts = text::parts(word, breaks);
        if parts.is_empty()
            && let Some(correction) = self.speller.correct(word, &term)
        {
            if correction.is_original_known {
                self.add_term(term, WORD_WEIGHT, &[]);
            }
            for corrected in correction.words {
                self.add_word(corrected, &[]);
            }
            self.query.mended.push(word.into());
            return;
        }
        self.query.names_api |= parts.len() > 1;
        self.add_term(term, WORD_WEIGHT, &[]);
        self.add_parts(parts);
        self.query.words.push(word.into());
    }

    /// However many terms it has, together they count as one word, since English pages have none of them.
    fn add_word_of_other_script(&mut self, word: &str) {
        let terms = native::terms_of_run(word);
        let total_weight: f32 = terms.iter().map(|term| term.weight).sum();
        for term in terms {
            let weight = WORD_WEIGHT * term.weight / total_weight;
            self.add_term(term.text, weight, &term.alternatives);
        }
        self.query.words.push(word.into());
    }

    /// Adds the best translation's words, with the terms of the others as their alternatives.
    fn add_translation(&mut self, translations: &[String]) {
        let Some((best, others)) = translations.split_first() else {
            return;
        };
        let is_new = |word: &&str| !best.split(' ').any(|own| own == *word);
        let other_words = others.iter().flat_map(|other| other.split(' '));
        let alternatives = terms_of(other_words.filter(is_new));
        for word in best.split(' ') {
            self.add_word(word.into(), &alternatives);
        }
    }

    /// Adds a word that is known to be good English.
    fn add_word(&mut self, word: String, alternatives: &[String]) {
        if !is_filler(&word) {
            self.add_term(text::stem(&word), WORD_WEIGHT, alternatives);
        }
        let breaks = self.vocabulary.words(&[&word])[0].breaks;
        self.add_parts(text::parts(&word, breaks));
        self.query.words.push(word);
    }

    fn add_parts(&mut self, parts: Vec<&str>) {
        for term in terms_of(parts) {
            self.add_term(term, PART_WEIGHT, &[]);
        }
    }

    fn add_term(&mut self, text: String, weight: f32, alternatives: &[String]) {
        if !self.query.has_term(&text) {
            self.query.terms.push(Term {
                text,
                weight,
                alternatives: alternatives.to_vec(),
            });
        }
    }
}

/// Whether a stop word is here the name of a piece of syntax, as `is` is in "is operator".
fn names_syntax(word: &str, next: Option<&String>) -> bool {
    let is_article = matches!(word, "a" | "an" | "the");
    !is_article && next.is_some_and(|next| SYNTAX_NOUNS.contains(&next.as_str()))
}

/// Whether a dotted name stands in single quotes, as in the messages of exceptions.
fn quotes_a_type(typed: &str) -> bool {
    let mut quoted = typed.split('\'').skip(1).step_by(2);
    quoted.any(|name| name.contains('.') && !name.contains([' ', '/']))
}

fn diagnostic_codes(terms: &[Term]) -> Vec<String> {
    let codes = terms.iter().filter(|term| is_diagnostic_code(&term.text));
    codes.map(|term| term.text.clone()).collect()
}

/// The thesaurus's entry for each run of the words' terms that has one, shortest runs first.
fn related(words: &[String]) -> Vec<Related> {
    let terms = terms_of(words);
    let runs = (1..=MAX_RELATED_TERMS).flat_map(|len| terms.windows(len));
    let entry = |run: &[String]| {
        let options = lexicon::related(run)?;
        Some(Related {
            of: run.to_vec(),
            options,
        })
    };
    runs.filter_map(entry).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn without_library(typed: &str) -> Query {
        understand(typed, &Vocabulary(Vec::new()), &Vocabulary(Vec::new()))
    }

    #[test]
    fn filler_is_a_term_only_where_it_is_the_subject() {
        let cases: [(&str, &[&str]); 5] = [
            ("How to sort a List", &["sort", "list"]),
            ("list List LIST", &["list"]),
            ("the for loop", &["for", "loop"]),
            ("the loop", &["loop"]),
            ("as is", &["as", "is"]),
        ];
        for (typed, expected) in cases {
            let query = without_library(typed);
            let terms: Vec<_> = query.terms.iter().map(|term| term.text.as_str()).collect();
            assert_eq!(terms, expected, "{typed}");
        }
    }

    #[test]
    fn diagnostic_codes_are_folded() {
        assert_eq!(without_library("fix CS0246").codes, ["cs0246"]);
    }

    #[test]
    fn a_quoted_type_has_a_dot_and_is_no_path_or_sentence() {
        let cases = [
            ("Unable to resolve 'Shop.IStore'", true),
            ("Unable to resolve 'IStore'", false),
            ("Could not find 'bin/app.dll'", false),
            ("It said 'No. Try again'", false),
        ];
        for (typed, expected) in cases {
            assert_eq!(quotes_a_type(typed), expected, "{typed}");
        }
    }
}
