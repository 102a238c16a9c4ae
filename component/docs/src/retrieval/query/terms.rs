//! A query, once it is understood.

use crate::note::Note;

/// A stemmed word to search for.
pub struct Term {
    /// The stem.
    pub text: String,
    /// How much it counts, where a whole word counts 1.
    pub weight: f32,
    /// If it is a translation, the terms of the other translations.
    pub alternatives: Vec<String>,
}

/// An entry of the thesaurus: terms that can stand in for a run of the query's own.
pub struct Related {
    /// That run.
    pub of: Vec<String>,
    /// The terms of each other name for the same thing.
    pub options: Vec<Vec<String>>,
}

/// What a query asks for, in the documentation's own words.
#[derive(Default)]
pub struct Query {
    /// Its terms in order, each once.
    pub terms: Vec<Term>,
    /// What the thesaurus has for them.
    pub related: Vec<Related>,
    /// The query in corrected English, folded.
    pub words: Vec<String>,
    /// The words as typed that were corrected.
    pub mended: Vec<String>,
    /// It was translated.
    pub was_spanish: bool,
    /// It quotes a dotted name, as the messages of exceptions do.
    pub quotes_a_type: bool,
    /// It has a word that the documentation writes in camel case.
    pub names_api: bool,
    /// Diagnostic codes, folded.
    pub codes: Vec<String>,
}

impl Query {
    /// Whether this stem is one of its own terms.
    pub fn has_term(&self, text: &str) -> bool {
        self.terms.iter().any(|term| term.text == text)
    }

    /// Every term that ranking may need, sorted, each once.
    pub fn all_terms(&self) -> Vec<&String> {
        let mut all = Vec::new();
        for term in &self.terms {
            all.push(&term.text);
            all.extend(&term.alternatives);
        }
        for entry in &self.related {
            all.extend(&entry.of);
            all.extend(entry.options.iter().flatten());
        }
        all.sort_unstable();
        all.dedup();
        all
    }

    /// Tells the caller what was searched for, if that is not what was typed.
    pub fn note(&self) -> Option<Note> {
        self.is_reworded()
            .then(|| Note::SearchedFor(self.words.join(" ")))
    }

    /// Whether it was translated or respelt.
    pub fn is_reworded(&self) -> bool {
        self.was_spanish || !self.mended.is_empty()
    }
}
