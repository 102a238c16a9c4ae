//! Understands a query: translates it, mends its spelling, and finds what the documentation calls
//! the things that it describes. The library, the guide and Learn are all searched with the result.

mod filler;
pub mod intent;
mod lexicon;
mod vocabulary;

pub use filler::{is_filler, terms_of};
pub use vocabulary::Vocabulary;

use index::text::{self, stem};
use index::vectors;
use std::cell::LazyCell;
use std::collections::BTreeSet;

const MAX_WORDS: usize = 48;
/// Mending is the slow step, so a query of gibberish gets only this many tries.
const MAX_MENDED: usize = 6;
/// The weight of a camel-case part, beside its whole word.
const PART_WEIGHT: f32 = 0.4;
/// A word on this many pages of the reference corpus is English, whatever it means in Spanish.
const ENGLISH_FREQUENCY: f32 = 30.0;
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
const SPANISH_MARKS: [&str; 13] = [
    "de", "la", "el", "en", "un", "una", "que", "los", "las", "para", "con", "como", "del",
];

pub struct Term {
    pub text: String,
    pub weight: f32,
    /// The terms of its other translations.
    pub others: Vec<String>,
}

/// Terms that can stand in for a run of the query's own.
pub struct Related {
    pub of: Vec<String>,
    pub options: Vec<Vec<String>>,
}

#[derive(Default)]
pub struct Query {
    pub terms: Vec<Term>,
    pub related: Vec<Related>,
    /// The query in corrected English, folded.
    pub words: Vec<String>,
    /// The words as typed that were corrected.
    pub mended: Vec<String>,
    pub was_spanish: bool,
    /// It quotes a dotted name, as the messages of exceptions do.
    quotes_a_type: bool,
    /// Diagnostic codes, folded.
    pub codes: Vec<String>,
}

impl Query {
    pub fn understand(typed: &str, vocabulary: &Vocabulary) -> Self {
        let words: Vec<_> = text::words(intent::without_build_noise(typed))
            .take(MAX_WORDS)
            .map(text::fold)
            .collect();
        let mut query = Self {
            was_spanish: is_spanish(&words, vocabulary),
            ..Self::default()
        };
        query.quotes_a_type = typed
            .split('\'')
            .skip(1)
            .step_by(2)
            .any(|quoted| quoted.contains('.') && !quoted.contains([' ', '/']));
        let has_code = words.iter().any(|word| text::is_diagnostic_code(word));
        let is_all_filler = words.iter().all(|word| is_filler(word));
        // The documentation says where a word's camel-case parts are, so a query's own case is irrelevant.
        let known = vocabulary.words(&words);
        let (mut rest, mut tries) = (words.as_slice(), 0..MAX_MENDED);
        while let Some(word) = rest.first() {
            let phrase = |len| Some((len, translate(&rest[..len], vocabulary)?));
            if let Some((len, options)) = (1..=rest.len().min(5))
                .rev()
                .filter(|_| query.was_spanish)
                .find_map(phrase)
            {
                query.add_translation(&options, vocabulary);
                rest = &rest[len..];
                continue;
            }
            let breaks = known[words.len() - rest.len()].breaks;
            rest = &rest[1..];
            let names_syntax = !matches!(word.as_str(), "a" | "an" | "the")
                && rest
                    .first()
                    .is_some_and(|next| SYNTAX_NOUNS.contains(&next.as_str()));
            if is_filler(word) && !is_all_filler && !names_syntax {
                query.words.push(word.clone());
                continue;
            }
            let (term, parts) = (stem(word), text::parts(word, breaks));
            let frequency = LazyCell::new(|| vocabulary.term_frequency(&term));
            // A build line is printed, not typed, so its odd words are names or another language.
            let is_suspect = !has_code
                && parts.is_empty()
                && word.len() > 3
                && word.bytes().all(|b| b.is_ascii_lowercase())
                && (query.was_spanish || vectors::row(&term).is_none())
                && *frequency < 3.0;
            let mended = if is_suspect && tries.next().is_some() {
                mend(word, query.was_spanish, vocabulary)
            } else {
                None
            };
            if mended.is_none() || *frequency > 0.0 {
                query.add(term, 1.0, &[]);
            }
            match mended {
                Some(mended) => {
                    mended
                        .into_iter()
                        .for_each(|word| query.add_word(word, &[], vocabulary));
                    query.mended.push(word.clone());
                }
                None => {
                    terms_of(parts)
                        .into_iter()
                        .for_each(|part| query.add(part, PART_WEIGHT, &[]));
                    query.words.push(word.clone());
                }
            }
        }
        query.codes = query
            .terms
            .iter()
            .map(|term| term.text.clone())
            .filter(|term| text::is_diagnostic_code(term))
            .collect();
        let terms = terms_of(&query.words);
        let runs = (1..=4).flat_map(|len| terms.windows(len));
        query.related = runs
            .filter_map(|run| {
                Some(Related {
                    options: lexicon::related(run)?,
                    of: run.to_vec(),
                })
            })
            .collect();
        query
    }

    fn add(&mut self, text: String, weight: f32, others: &[String]) {
        if !self.terms.iter().any(|term| term.text == text) {
            self.terms.push(Term {
                text,
                weight,
                others: others.to_vec(),
            });
        }
    }

    fn add_word(&mut self, word: String, others: &[String], vocabulary: &Vocabulary) {
        terms_of([&word])
            .into_iter()
            .for_each(|term| self.add(term, 1.0, others));
        terms_of(text::parts(&word, vocabulary.words(&[&word])[0].breaks))
            .into_iter()
            .for_each(|part| self.add(part, PART_WEIGHT, &[]));
        self.words.push(word);
    }

    fn add_translation(&mut self, options: &[String], vocabulary: &Vocabulary) {
        let Some((best, others)) = options.split_first() else {
            return;
        };
        let others = terms_of(
            others
                .iter()
                .flat_map(|option| option.split(' '))
                .filter(|word| !best.split(' ').any(|own| own == *word)),
        );
        best.split(' ')
            .for_each(|word| self.add_word(word.into(), &others, vocabulary));
    }

    /// Every term that ranking may need, sorted.
    pub fn texts(&self) -> Vec<&String> {
        let own = self
            .terms
            .iter()
            .flat_map(|term| [&term.text].into_iter().chain(&term.others));
        let related = self
            .related
            .iter()
            .flat_map(|entry| entry.options.iter().flatten().chain(&entry.of));
        own.chain(related)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect()
    }

    /// The corrected English, with a space at each end so that whole phrases can be looked for.
    pub fn padded(&self) -> String {
        format!(" {} ", self.words.join(" "))
    }

    /// Tells the caller what was searched for, if that is not what was typed.
    pub fn note(&self) -> Option<String> {
        (self.was_spanish || !self.mended.is_empty())
            .then(|| format!("Searched for: {}.", self.words.join(" ")))
    }
}

/// Whether the Spanish glossary has this folded word, in any inflection.
pub fn is_in_glossary(word: &str) -> bool {
    let word = [word.to_owned()];
    lexicon::spanish(&word).is_some() || lexicon::inflected_spanish(&word).is_some()
}

fn translate(words: &[String], vocabulary: &Vocabulary) -> Option<lexicon::Options> {
    lexicon::spanish(words).or_else(|| match words {
        [word] if vocabulary.frequency(word) >= ENGLISH_FREQUENCY => None,
        _ => lexicon::inflected_spanish(words),
    })
}

fn is_spanish(words: &[String], vocabulary: &Vocabulary) -> bool {
    let (mut spanish, mut english) = (0, 0);
    for one in words.chunks(1) {
        let is_listed = lexicon::spanish(one).is_some();
        // A small library lacks many English words, and some share a stem with a Spanish one.
        let is_inflected =
            || vectors::row(&stem(&one[0])).is_none() && lexicon::inflected_spanish(one).is_some();
        let is_mark = SPANISH_MARKS.contains(&one[0].as_str());
        spanish += usize::from(
            (is_listed || is_inflected())
                && (is_mark || vocabulary.frequency(&one[0]) < ENGLISH_FREQUENCY),
        );
        english += usize::from(is_filler(&one[0]) && !is_listed);
    }
    spanish > english && (spanish >= 2 || 2 * spanish > words.len())
}

fn mend(word: &str, is_spanish: bool, vocabulary: &Vocabulary) -> Option<Vec<String>> {
    // A Spanish word that the glossary lacks is often two letters from its English cognate.
    let is_long = word.len() >= if is_spanish { 6 } else { 8 };
    vocabulary
        .respell(word, 1)
        .or_else(|| vocabulary.split(word))
        .or_else(|| vocabulary.respell(word, 2).filter(|_| is_long))
}
